"""Read a previous build or export as a source: its rows, tools, holdout values and derived-row constraints.

Stored targets are canonical, so they are validated but never rewritten. Augmented rows and sequences derive from
other rows of their split. Reassigning them would leak data, even though none is a near-duplicate of another.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel

from commandset.errors import InputError, quote_value
from commandset.files.annotations import parse_augmentation_column, parse_spans_column
from commandset.files.column_mapping import normalize_column
from commandset.files.intake import UnvalidatedTool
from commandset.files.limits import MAX_PARQUET_ROWS
from commandset.files.options import ReadOptions
from commandset.files.sources import RowSource
from commandset.limits import MAX_NESTING
from commandset.schema.json_values import canonicalize_value, to_json
from commandset.schema.string_columns import strip_strings, validate_strings
from commandset.schema.target import to_call_list
from commandset.schema.target_batch import are_canonical
from commandset.schema.tool import Tool, find_schema_error
from commandset.spec.loader import DatasetSpec
from commandset.spec.models import HoldoutSpec
from commandset.spec.value_lists import find_integral_floats
from commandset.storage.dataset import DatasetDirectory
from commandset.storage.manifest import (
    MANIFEST_FILE,
    AuditFinding,
    DatasetManifest,
    DerivedRowCounts,
    ToolInfo,
    compute_file_digest,
    parse_manifest,
    parse_metadata,
)
from commandset.utils.arrays import Mask, get_evenly_spaced_indices, has_flagged_byte, is_in_sorted, to_utf8
from commandset.utils.resources import map_in_threads
from commandset.utils.row_schema import (
    ANNOTATION_TYPES,
    CHUNK_ROWS,
    ROW_SCHEMA,
    create_constant_column,
    normalize_split_name,
)

DATASET_EXPORT_FILE = "export.json"
_SCHEMA_REF = re.compile(r'"\$(ref|dynamicRef)": "')


def _are_compact_targets(targets: list[str]) -> bool:
    """Validate `targets` as one JSON array. A random delimiter proves that each is one complete value."""
    delimiter = uuid4().hex
    text = "[" + f',"{delimiter}",'.join([*targets, "0"]) + "]"
    values = json.loads(text)
    if values[1::2] != [delimiter] * len(targets) or to_json(values) != text:
        return False
    for target, value in zip(targets, values[:-1:2], strict=True):
        if len(target) > 2 * MAX_NESTING and target.count("{") + target.count("[") > MAX_NESTING:
            canonicalize_value(value)  # Raises if the value is nested too deeply.
    calls = [call for value in values[:-1:2] for call in to_call_list(value) or [{}]]
    return all(next(iter(call), None) == "tool" and isinstance(call["tool"], str) for call in calls)


def _is_valid_shard_batch(batch: pa.RecordBatch) -> bool:
    """Return whether `batch` is well formed. A manifest is untrusted, so matching digests do not prove that."""
    with suppress(InputError, ValueError, TypeError, KeyError, RecursionError):
        batch.validate(full=True)
        if any(batch[name].type != pa.string() or batch[name].null_count for name in ("text", "target")):
            return False
        texts, targets = batch["text"], batch["target"].unique()
        unverified_targets = targets.filter(~are_canonical(targets, {}))
        return (
            pc.min(pc.binary_length(texts)).as_py() > 0
            and validate_strings(strip_strings(texts)).equals(texts)
            and _are_compact_targets(unverified_targets.to_pylist())
            and validate_strings(unverified_targets).equals(unverified_targets)
        )
    return False


def read_shard_batches(shard: Path, annotations: Sequence[str] = ()) -> Iterator[pa.RecordBatch]:
    """Yield the validated texts and targets of `shard`, which must match its digest, and any of its `annotations`."""

    def validate_batch(batch: pa.RecordBatch) -> pa.RecordBatch:
        if not _is_valid_shard_batch(batch):
            raise InputError("this shard contains malformed rows. Build it again.", shard)
        texts, targets = batch["text"], batch["target"]
        for index, name in enumerate(batch.column_names[2:], 2):
            column, is_invalid = (
                parse_spans_column(batch[name], texts, texts, targets)
                if name == "spans"
                else parse_augmentation_column(batch[name])
            )
            if is_invalid.any():
                text = quote_value(texts[int(is_invalid.argmax())].as_py())
                raise InputError(f"the row {text} has a malformed `{name}` value. Build it again.", shard)
            batch = batch.set_column(index, name, column)
        return batch

    try:
        with pq.ParquetFile(shard) as file:
            columns = ["text", "target", *(name for name in annotations if name in file.schema_arrow.names)]
            yield from map_in_threads(validate_batch, file.iter_batches(CHUNK_ROWS, columns=columns))
    except pa.ArrowException as error:
        raise InputError(f"this shard cannot be read ({error}). Build it again.", shard) from None


def _read_shard_tables(shard: RowSource) -> Iterator[pa.Table]:
    name, line = str(shard.content).encode(errors="backslashreplace").decode(), 1
    ignored_columns = set(map(normalize_column, shard.options.ignore_columns))
    for batch in read_shard_batches(shard.content, [key for key in ANNOTATION_TYPES if key not in ignored_columns]):
        row_count = len(batch)
        columns = {
            "split": pa.repeat(shard.split, row_count),
            "source": create_constant_column(name, row_count),
            "line": np.arange(line, line + row_count),
        }
        table = pa.table({"text": batch["text"], "target": batch["target"], **columns}, ROW_SCHEMA)
        for annotation in batch.column_names[2:]:
            table = table.append_column(annotation, batch[annotation])
        yield shard.label_augmented_rows(table)
        line += row_count


def _find_augmented_rows(shard: Path, manifest: DatasetManifest) -> Mask | None:
    """Return which rows of `shard` are augmented, if its build records that only by their indices in train.

    Return None if the indices cannot be trusted: `shard` was modified, or an earlier shard is missing.
    """
    train, name, augmented_count = manifest.splits.get("train"), f"data/{shard.name}", sum(manifest.widened.values())
    if not (train and augmented_count and name in train.files) or "augmentation" in manifest.features:
        return None
    with suppress(OSError, pa.ArrowException):
        paths = [shard.absolute().parent.parent / file for file in train.files[: train.files.index(name) + 1]]
        *earlier_counts, row_count = (pq.read_metadata(path).num_rows for path in paths)
        start, original_count = sum(earlier_counts), train.rows - augmented_count
        if start + row_count <= train.rows <= MAX_PARQUET_ROWS * len(train.files) and (
            compute_file_digest(shard) == manifest.files[name] and "augmentation" not in pq.read_schema(shard).names
        ):
            original_indices = get_evenly_spaced_indices(original_count, train.rows)
            return ~is_in_sorted(np.arange(start, start + row_count), original_indices)
    return None


def read_built_tables(dataset: DatasetDirectory, options: ReadOptions | None = None) -> Iterator[pa.Table]:
    """Yield the rows of `dataset`. If any shard has been modified, read all of them as ordinary data files."""
    files = [(split, name) for split, info in dataset.manifest.splits.items() for name in info.files]
    is_unchanged = all(
        (dataset.path / name).is_file() and compute_file_digest(dataset.path / name) == dataset.manifest.files[name]
        for _, name in files
    )
    for split, name in files:
        shard = RowSource(dataset.path / name, options or ReadOptions(), normalize_split_name(split))
        shard = replace(shard, is_augmented=_find_augmented_rows(shard.content, dataset.manifest))
        yield from _read_shard_tables(shard) if is_unchanged else shard.read_tables({})


class IntegralFloatCollector:
    """Collects the argument values that contain an integer serialized as a float, such as 1.0."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, dict[str, Any]]] = {}

    def add_targets(self, targets: pa.Array | pa.ChunkedArray) -> None:
        data, offsets = to_utf8(targets)
        candidates = targets.filter(has_flagged_byte((data[:-1] == ord(".")) & (data[1:] == ord("0")), offsets))
        candidates = candidates.filter(pc.match_substring_regex(candidates, r"\d\.0[,}\]]"))
        for target in candidates.unique().to_pylist():
            for call in to_call_list(json.loads(target)):
                for arg, value in call.items():
                    if not isinstance(value, str) and ".0" in (text := to_json(value)):
                        self._values.setdefault(call["tool"], {}).setdefault(arg, {})[text] = value

    def get_values_by_tool(self) -> dict[str, dict[str, list[Any]]]:
        return {
            tool: {arg: list(values.values()) for arg, values in args.items()} for tool, args in self._values.items()
        }


class StoredTools(BaseModel):
    """Everything that determines how a build serialized its targets. The fields are keys of `export.json`."""

    tools: dict[str, ToolInfo] = {}
    whole_floats: dict[str, dict[str, list[Any]]] = {}  # by tool and argument: the values serialized like 1.0

    @classmethod
    def from_dataset(cls, dataset: DatasetDirectory) -> StoredTools:
        collector = IntegralFloatCollector()
        for table in read_built_tables(dataset, ReadOptions(ignore_columns=tuple(ANNOTATION_TYPES))):
            collector.add_targets(table["target"])
        return cls(tools=dataset.manifest.tools, whole_floats=collector.get_values_by_tool())

    def to_tools(self, source: Path) -> dict[str, Tool]:
        return {name: self._create_tool(name, info, source) for name, info in self.tools.items()}

    def _create_tool(self, name: str, info: ToolInfo, source: Path) -> Tool:
        has_ref = _SCHEMA_REF.search(json.dumps(info.parameters))
        if problem := "it has a `$ref`. Build it again." if has_ref else find_schema_error(info.parameters):
            raise InputError(f"the stored schema of {quote_value(name)} is not valid: {problem}", source)
        if not info.declared:
            return UnvalidatedTool.from_schema(name, info.parameters | {"required": []}, info.description)
        integral_floats = {arg: find_integral_floats(values) for arg, values in self.whole_floats.get(name, {}).items()}
        return replace(info.as_tool(name), integral_floats=integral_floats)


def read_shard_metadata(file: Path, name: str) -> bytes | None:
    """Return the content of the metadata file `name` if it lists `file` as a shard, or else None."""
    metadata_path = file.absolute().parent.parent / name
    if file.suffix != ".parquet" or not metadata_path.is_file():
        return None
    content = metadata_path.read_bytes()
    is_listed = b'"package_version"' in content and f'"data/{file.name}"'.encode(errors="replace") in content
    return content if is_listed else None


def load_exported_tools(file: Path) -> dict[str, Tool]:
    """Return the tools of the export that contains `file`, or an empty dict if there is none."""
    content, path = read_shard_metadata(file, DATASET_EXPORT_FILE), file.parent.parent / DATASET_EXPORT_FILE
    return parse_metadata(StoredTools, content, path).to_tools(path) if content else {}


def merge_stored_tools(sources: Iterable[RowSource]) -> dict[str, Tool]:
    """Return the stored tools of `sources`. On a name collision, the first source takes precedence."""
    return {name: tool for source in reversed(list(sources)) for name, tool in source.tools.items()}


def merge_source_builds(spec: DatasetSpec, sources: list[RowSource]) -> DatasetSpec:
    """Return `spec` with the tools, holdouts and language of `sources` added, unless it defines them itself."""
    stored_tools: Mapping[str, Tool] = merge_stored_tools(sources)
    tools = {name: tool for name, tool in stored_tools.items() if not isinstance(tool, UnvalidatedTool)}
    tools = {name: tool for name, tool in tools.items() if name not in spec.tools}
    holdouts, language = dict(spec.model.holdout), spec.model.language
    for source in sources:
        if source.dataset and (manifest := source.dataset.manifest):
            language = language or manifest.language
            info = manifest.splits.get(source.split or "")
            # New rows with a holdout value must stay out of train, as in the source build.
            if source.split and info and info.held_out and not source.dataset.split:
                holdouts.setdefault(source.split, HoldoutSpec(args=info.held_out, optional=True))
    model = spec.model.model_copy(update={"holdout": holdouts, "language": language})
    return replace(spec, model=model, tools=spec.tools | tools)


def attach_derived_counts(source: RowSource) -> RowSource:
    """Pin `source` to its split if it is a shard with derived rows, even if it was passed as a single file."""
    path, manifest = source.content, source.dataset.manifest if source.dataset else None
    if not manifest and (content := read_shard_metadata(path, MANIFEST_FILE)):
        manifest = parse_manifest(content, path.parent.parent / MANIFEST_FILE)
    if manifest:
        counts = manifest.derived_row_counts
        source = replace(source, is_augmented=_find_augmented_rows(path, manifest))
    elif content := read_shard_metadata(path, DATASET_EXPORT_FILE):
        counts = parse_metadata(DerivedRowCounts, content, path.parent.parent / DATASET_EXPORT_FILE)
    else:
        return source
    shard_split = path.name.partition("-")[0]
    counts = DerivedRowCounts(widened=counts.widened * (shard_split == "train"), sequences=counts.sequences)
    if counts.widened and (source.options.resplit or source.split not in (None, "train")):
        raise InputError(
            "these training rows were augmented from one another, so they cannot be used for evaluation. "
            "Keep their split, or build from the original sources with --no-widen.",
            path,
        )
    if counts.sequences and source.options.resplit:
        raise InputError(
            "some of these rows are sequences of the others, so new splits would leak. "
            "Keep their splits, or build from the original sources.",
            path,
        )
    has_derived_rows = counts.widened or counts.sequences
    return replace(source, split=source.split or shard_split, derived_counts=counts) if has_derived_rows else source


def reject_leaked_steps(sources: Iterable[RowSource], dropped_rows: Iterable[AuditFinding]) -> None:
    """Raise `InputError` if a near-duplicate in `dropped_rows` may remain in train as a step of a sequence."""
    sequence_sources = {str(source.content) for source in sources if source.derived_counts.sequences}
    for dropped, kept in (finding["rows"] for finding in dropped_rows if finding["kind"] == "twin"):
        if dropped["source"] in sequence_sources and dropped["split"] == "train" and dropped["target"][0] == "{":
            raise InputError(
                f"{quote_value(kept['text'])} is for {kept['split']}, but an earlier build has it in train, "
                "where sequences may have it as a step. Pass the original sources of that build instead.",
                kept["source"],
                kept["line"],
            )
