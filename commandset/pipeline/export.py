"""Exports a dataset in a format that other trainers accept, or a model as a standalone ONNX directory."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import Field

from char_tokenizer.format import SEPARATOR
from commandset import runtime
from commandset.errors import InputError, quote_value, suggest_name
from commandset.files.built_dataset import DATASET_EXPORT_FILE, IntegralFloatCollector, StoredTools, read_shard_batches
from commandset.hub.download import resolve_model_directory
from commandset.model.environment import require_onnx
from commandset.reporting.cards import RenderedCard, merge_card, render_export_card
from commandset.schema.json_values import to_json
from commandset.storage.atomic_write import replace_directory, validate_output_directory, write_text
from commandset.storage.bio_format import BIO_SCHEMA, BioConverter
from commandset.storage.dataset import DatasetDirectory, open_dataset_directory, read_card
from commandset.storage.export_formats import XlamConverter, serialize_tool_definitions, to_chat_messages
from commandset.storage.manifest import (
    CARD_FILE,
    FORMAT_VERSION,
    DatasetManifest,
    DerivedRowCounts,
    compute_file_digest,
    parse_metadata,
    serialize_metadata,
)
from commandset.storage.model_metadata import is_model_directory, read_model_metadata
from commandset.utils.resources import map_in_threads
from commandset.version import __version__

MODEL_FORMAT = "onnx"
BIO_FORMAT = "bio"
DATASET_EXPORT_FILE_PATTERN = re.compile(r"README\.md|data/[a-z0-9_]+-\d{5}-of-\d{5}\.parquet")
ROW_GROUP_BYTES = 64 * 2**20  # `datasets` reads a whole row group at once
_DICTIONARY_COLUMNS = ["tools", "tools.list.element", "tags.list.element", "intent"]

# The formats for fine-tuning. None has a `text` column, because SFTTrainer would train on that column alone.
FEATURES_BY_FORMAT = {
    "prompt-completion": [{"name": "prompt", "dtype": "string"}, {"name": "completion", "dtype": "string"}],
    "messages": [{"name": "messages", "list": "json"}, {"name": "tools", "list": "json"}],
    "xlam": [{"name": name, "dtype": "string"} for name in ("query", "tools", "answers")],
}

_RUNTIME_PACKAGE_NAME = "commandset_portable"  # run.py imports the copy under this name.
MODEL_EXPORT_FILE_PATTERN = re.compile(
    rf"run\.py|{_RUNTIME_PACKAGE_NAME}/\w+\.py|(en|de)coder\.onnx(\.data)?|caller\.json|encoder_tokenizer\.json"
)


class ExportMetadata(StoredTools, DerivedRowCounts):
    """The contents of `export.json`. It includes the tools, so that a build can restore the exact targets."""

    format_version: int  # the dataset's version, because the targets are the same
    package_version: str
    format: str
    source_digest: str
    card: RenderedCard = Field(default_factory=dict)
    files: dict[str, str]


@dataclass(frozen=True)
class ExportResult:
    """The result of `export`.

    Attributes:
        folder: The output directory.
        format: The export format.
        sizes: The exported row count of each split. Empty for a model.
        notes: The counts of omitted rows, and warnings about the user's edits to the card.
        needs: The packages that an exported model requires. Empty for a dataset.
    """

    folder: Path
    format: str
    sizes: dict[str, int]
    notes: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)


class _Converter(NamedTuple):
    convert: Callable[[pa.Table], tuple[pa.Table, dict[str, int]]]  # also returns the omitted row count by reason
    schema: pa.Schema
    card_features: list[Any]
    extra_bytes: int  # the approximate size that the conversion adds to a row


def export(
    folder: str | PathLike[str],
    *,
    format: str,
    output: str | PathLike[str],
    progress: Callable[[str, int, int], None] | None = None,
) -> ExportResult:
    """Export a dataset's splits as a directory that `load_dataset` opens, or a model as ONNX.

    Args:
        folder: A dataset directory, or, for `onnx`, a model directory or Hub id.
        format: `prompt-completion`, `messages`, `xlam` or `bio` for a dataset, and `onnx` for a model. `bio` needs
            the `spans` column, and omits rows that have several calls, or unknown or overlapping spans.
        output: The output directory. A previous export of the same type (dataset or model) is replaced.
        progress: Called during a dataset export with the stage name, the written row count and the total row count.

    Returns:
        The output directory, with the split sizes of a dataset or the required packages of a model.

    Raises:
        InputError: If `format` is unknown or does not apply to `folder`, `folder` is invalid or cannot be converted,
            or `output` contains files but no previous export.
    """
    if format == MODEL_FORMAT:
        return ExportResult(Path(output), format, {}, needs=export_model(folder, Path(output)))
    if format not in (*FEATURES_BY_FORMAT, BIO_FORMAT):
        choices = suggest_name(format, [*FEATURES_BY_FORMAT, BIO_FORMAT, MODEL_FORMAT])
        raise InputError(f"{quote_value(format)} is not an export format. {choices}")
    if is_model_directory(folder):
        raise InputError(f"this is a model, which has no rows. Export it as {MODEL_FORMAT}.", folder)
    return _export_dataset(open_dataset_directory(folder), format, Path(output), progress)


def _export_dataset(
    dataset: DatasetDirectory, format: str, output: Path, progress: Callable[[str, int, int], None] | None
) -> ExportResult:
    manifest = dataset.manifest
    dataset.verify_files([name for split in manifest.splits.values() for name in split.files])
    converter = _create_converter(format, dataset)
    total_row_count, read_row_count = sum(split.rows for split in manifest.splits.values()), 0
    float_collector = IntegralFloatCollector()

    def iter_tables(split: str) -> Iterator[pa.Table]:
        nonlocal read_row_count
        for shard in dataset.get_shard_paths(split):
            spans = dataset.read_spans(shard) if format == BIO_FORMAT else None
            for batch in read_shard_batches(shard):
                float_collector.add_targets(batch["target"])
                table = pa.table(batch).select(["text", "target"])
                if spans is not None:
                    table, spans = table.append_column("spans", spans[: len(batch)]), spans[len(batch) :]
                yield table
                read_row_count += len(batch)
                if progress:
                    progress("Exporting", read_row_count, total_row_count)

    with replace_directory(output, DATASET_EXPORT_FILE, DATASET_EXPORT_FILE_PATTERN) as staging_directory:
        (staging_directory / "data").mkdir(exist_ok=True)
        shard_names, sizes, omitted_counts = {}, {}, dict[str, dict[str, int]]()
        for split, info in manifest.splits.items():
            name = f"data/{split}-00000-of-00001.parquet"
            if not DATASET_EXPORT_FILE_PATTERN.fullmatch(name):
                raise InputError(
                    f"{quote_value(split)} is not a valid split name. Build the dataset again.", dataset.path
                )
            row_group_size = max(ROW_GROUP_BYTES // (info.bytes // max(info.rows, 1) + converter.extra_bytes), 1)
            split_counts = _write_parquet(staging_directory / name, iter_tables(split), converter, row_group_size)
            for reason, row_count in split_counts.items():
                omitted_counts.setdefault(reason, {})[split] = row_count
            if row_count := info.rows - split_counts.total():
                shard_names[split], sizes[split] = name, row_count
            else:  # `load_dataset` fails on an empty split.
                (staging_directory / name).unlink()
        notes = _describe_omitted_rows(omitted_counts, [split for split in manifest.splits if split not in sizes])
        if not sizes:
            raise InputError(
                f"no row has a single call and known, disjoint spans. {' '.join(notes[: len(omitted_counts)])} "
                "Export as prompt-completion, which needs no spans.",
                dataset.path,
            )
        digests = {name: compute_file_digest(staging_directory / name) for name in shard_names.values()}
        rendered_card = render_export_card(
            manifest, format, converter.card_features, shard_names, digests, sizes, omitted_counts
        )
        card = merge_card(read_card(output), _read_previous_card(output / DATASET_EXPORT_FILE), rendered_card)
        write_text(staging_directory / CARD_FILE, card.text)
        metadata = ExportMetadata(
            **dict(manifest.derived_row_counts),
            tools=manifest.tools,
            whole_floats=float_collector.get_values_by_tool(),
            format_version=manifest.format_version,
            package_version=__version__,
            format=format,
            source_digest=manifest.content_digest,
            card=rendered_card,
            files={**digests, CARD_FILE: compute_file_digest(staging_directory / CARD_FILE)},
        )
        write_text(staging_directory / DATASET_EXPORT_FILE, serialize_metadata(metadata.model_dump()))
    return ExportResult(output, format, sizes, notes + card.notes)


def _describe_omitted_rows(omitted_counts: dict[str, dict[str, int]], empty_splits: list[str]) -> list[str]:
    """Return one note for each reason in `omitted_counts`, followed by one for each of `empty_splits`."""
    notes = []
    for reason, counts in omitted_counts.items():
        total, by_split = sum(counts.values()), ", ".join(f"{split} {count:,}" for split, count in counts.items())
        notes.append(f"Left out {total:,} {'row' if total == 1 else 'rows'} with {reason} ({by_split}).")
    return notes + [f"The split {split} has no rows left, so the export lacks it." for split in empty_splits]


def _to_prompt_completion(rows: pa.Table) -> pa.Table:
    # The completion has no END token, because SFTTrainer appends its tokenizer's EOS token.
    prompts = pc.binary_join_element_wise(rows["text"], SEPARATOR, "")
    return pa.table({"prompt": prompts, "completion": rows["target"]})


def _create_converter(format: str, dataset: DatasetDirectory) -> _Converter:
    if format == BIO_FORMAT:
        return _create_bio_converter(dataset)
    convert, extra_bytes = _create_fine_tuning_converter(format, dataset.manifest)
    schema = convert(pa.table({"text": ["a"], "target": ['{"tool":"a"}']})).schema
    return _Converter(lambda rows: (convert(rows), {}), schema, FEATURES_BY_FORMAT[format], extra_bytes)


def _create_bio_converter(dataset: DatasetDirectory) -> _Converter:
    """Return a converter whose labels cover every split of `dataset`."""
    if not dataset.manifest.has_spans:
        raise InputError(
            f"the {BIO_FORMAT} format needs the `spans` column, which this dataset lacks. "
            "Build it again with `commandset build --spans`, and export that.",
            dataset.path,
        )
    shards = [shard for split in dataset.manifest.splits for shard in dataset.get_shard_paths(split)]
    argument_names: set[str] = set()
    for spans in map(dataset.read_spans, shards):
        argument_names.update(pc.struct_field(pc.list_flatten(spans), "argument").unique().drop_null().to_pylist())
    convert = BioConverter(dataset.manifest.tools, argument_names)
    metadata = {"huggingface": to_json({"info": {"features": convert.get_parquet_features()}})}
    return _Converter(convert, BIO_SCHEMA.with_metadata(metadata), convert.get_card_features(), extra_bytes=128)


def _create_fine_tuning_converter(format: str, manifest: DatasetManifest) -> tuple[Callable[[pa.Table], pa.Table], int]:
    """Return a function that converts rows to `format`, and the approximate bytes that it adds per row."""
    if format == "prompt-completion":
        return _to_prompt_completion, len(SEPARATOR)
    no_action_tools = [name for name, role in manifest.roles.items() if role == "none"]
    if format == "xlam":
        return (convert := XlamConverter(manifest.tools, no_action_tools)), convert.extra_bytes
    tools = serialize_tool_definitions(
        {name: tool for name, tool in manifest.tools.items() if name not in no_action_tools}
    )
    return lambda rows: to_chat_messages(rows, tools, no_action_tools), tools.nbytes + 128


def _write_parquet(path: Path, tables: Iterable[pa.Table], converter: _Converter, row_group_size: int) -> Counter[str]:
    """Convert `tables` and write them to `path`. Return the number of omitted rows by reason."""
    omitted_counts: Counter[str] = Counter()
    # Without the stored Arrow schema, the dictionary-encoded column is read back as plain strings.
    with pq.ParquetWriter(
        path, converter.schema, store_schema=False, use_dictionary=_DICTIONARY_COLUMNS, write_statistics=False
    ) as writer:
        if converter.schema.metadata:
            writer.add_key_value_metadata(converter.schema.metadata)
        groups = (
            table.slice(start, row_group_size) for table in tables for start in range(0, len(table), row_group_size)
        )
        for group, group_counts in map_in_threads(converter.convert, groups):
            omitted_counts.update(group_counts)
            if len(group):
                writer.write_table(group)
    return +omitted_counts


def _read_previous_card(metadata_path: Path) -> RenderedCard:
    return (
        parse_metadata(ExportMetadata, metadata_path.read_bytes(), metadata_path).card
        if metadata_path.is_file()
        else {}
    )


def _verify_exported_model(directory: Path) -> None:
    """Raise InputError if the graphs in `directory` do not run, before they replace a previous export."""
    from commandset.runtime.onnx_model import ExportedModel

    try:
        ExportedModel(directory)  # The constructor runs one inference.
    except Exception as error:  # onnxruntime's errors have no common base class.
        raise InputError(
            f"the graph that torch {version('torch')} exported does not run ({quote_value(str(error), 200)}). Upgrade "
            "with `pip install --upgrade torch onnxscript`, and export again. The model need not be trained again."
        ) from None


def export_model(model: str | PathLike[str], output: Path) -> list[str]:
    """Write the ONNX graphs, settings and runtime code of `model` to `output`. Return the required packages."""
    # Imported here, because a dataset export needs no inference code.
    from commandset.runtime.inference import ENCODER_TOKENIZER_FILE, SETTINGS_FILE
    from commandset.runtime.onnx_model import ONNX_METADATA_FILE

    validate_output_directory(output, ONNX_METADATA_FILE)
    model_directory = resolve_model_directory(model)
    if read_model_metadata(model_directory).format_version == 1:
        raise InputError(
            "this model is a character GPT of format version 1, which cannot be exported. "
            "Train it again with `commandset train DIR -o MODEL`, and export that.",
            model,
        )
    require_onnx()
    from commandset.model.onnx_graphs import save_onnx_graphs
    from commandset.model.predictor import Predictor

    predictor = Predictor(model_directory)
    engine, metadata = predictor.engine, predictor.metadata
    with replace_directory(output, ONNX_METADATA_FILE, MODEL_EXPORT_FILE_PATTERN) as staging_directory:
        save_onnx_graphs(engine.backend.module, engine, staging_directory)
        shutil.copyfile(model_directory / SETTINGS_FILE, staging_directory / SETTINGS_FILE)
        if tokenizer := engine.feature_extractor.tokenizer:
            write_text(staging_directory / ENCODER_TOKENIZER_FILE, tokenizer.to_str())
        # Copy code only from this package, never from the model directory, which is untrusted.
        shutil.copyfile(Path(__file__).parents[1] / "model" / "run_template.py", staging_directory / "run.py")
        (staging_directory / _RUNTIME_PACKAGE_NAME).mkdir()
        for module in Path(runtime.__file__).parent.glob("*.py"):
            shutil.copyfile(module, staging_directory / _RUNTIME_PACKAGE_NAME / module.name)
        files = sorted(filter(Path.is_file, staging_directory.rglob("*")))
        export_metadata = {
            "format_version": FORMAT_VERSION,
            "package_version": __version__,
            **metadata.model_dump(include={"dataset", "content_digest", "seed", "steps", "base"}),
            "files": {path.relative_to(staging_directory).as_posix(): compute_file_digest(path) for path in files},
        }
        write_text(staging_directory / ONNX_METADATA_FILE, serialize_metadata(export_metadata))
        _verify_exported_model(staging_directory)
    return ["onnxruntime", "numpy", *(["tokenizers"] if tokenizer else [])]
