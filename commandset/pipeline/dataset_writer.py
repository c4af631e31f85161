"""Write the dataset directory: shards, manifest, card, report and tokenizer."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path, PurePath
from typing import Any, Literal

import pyarrow as pa

from char_tokenizer.serialization import write_tokenizer
from commandset.errors import InputError, quote_value
from commandset.files.intake import UnvalidatedTool
from commandset.pipeline.shard_writer import SplitFileInfo, infer_column_dtypes, write_shards
from commandset.reporting.audit import build_dataset_report
from commandset.reporting.cards import merge_card, render_dataset_card
from commandset.reporting.formatting import format_names
from commandset.reporting.html_report import render_html_report
from commandset.reporting.statistics import DatasetStatistics, group_by_argument
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.definitions import merge_types
from commandset.schema.string_columns import parse_json_column
from commandset.schema.tool import Tool, get_no_action_tool, get_tool_role
from commandset.spec.loader import SAMPLED_SPLITS, DatasetSpec
from commandset.spec.yaml_document import resolve_scalars
from commandset.splitting.splitter import SplitResult
from commandset.storage.atomic_write import replace_directory, write_text
from commandset.storage.dataset import open_dataset_directory, read_card
from commandset.storage.manifest import (
    CARD_FILE,
    DATASET_FILE_PATTERN,
    MANIFEST_FILE,
    DatasetManifest,
    DatasetReport,
    SourceInfo,
    SplitInfo,
    ToolInfo,
    compute_file_digest,
    get_format_version,
    serialize_metadata,
)
from commandset.storage.row_store import RowStore
from commandset.utils.arrays import get_sorted_unique
from commandset.utils.resources import map_in_threads
from commandset.version import __version__


def compute_content_digest(statistics: DatasetStatistics, dtypes: dict[str, str]) -> str:
    """Return a digest of the rows and their order, independent of the bytes that the Parquet writer produces."""
    digest = hashlib.sha256(ascii(dtypes).encode())
    for name, split in statistics.splits.items():
        digest.update(f"{name}:{split.row_count}".encode())
        for hash_name in ("exact", "target"):
            digest.update(split.hashes[hash_name].astype("<u8", copy=False).data)
    return digest.hexdigest()


def _infer_required_arguments(tool: str, report: DatasetReport) -> tuple[str, ...]:
    return tuple(
        name
        for name, argument in report["arguments"].get(tool, {}).items()
        if sum(coverage["rows"] for coverage in argument["splits"].values()) == report["calls"][tool]
    )


def _infer_tool_info(tool: str, report: DatasetReport, description: str) -> ToolInfo:
    properties = {}
    for name, argument in report["arguments"].get(tool, {}).items():
        properties[name] = {"type": merge_types(argument["types"])}
    parameters = Tool(tool, args=properties, required=_infer_required_arguments(tool, report)).parameters
    return ToolInfo(description=description, parameters=parameters, declared=False)


def _normalize_inline_tool(tool: Tool) -> Tool:
    """Drop the argument order and defaults of `tool`: a `tools` column applies neither to targets."""
    args = {
        arg: {keyword: value for keyword, value in tool.args[arg].items() if keyword != "default"}
        for arg in sorted(tool.args)
    }
    required = tuple(arg for arg in tool.required if arg not in tool.defaults)
    return Tool(tool.name, tool.description, args, required)


def _find_violated_tools(tools: Mapping[str, Tool], table: pa.Table) -> set[str]:
    """Return the names of the `tools` whose schema rejects a value in `table`."""
    arguments, violated_tools = ParsedTargets(table["target"]), set()
    entries = arguments.entries
    for name, arg, indices in group_by_argument(arguments):
        if name in tools:
            values = parse_json_column(entries.values.take(get_sorted_unique(entries.value_ids[indices])))
            try:
                for value in () if tools[name].can_skip_validation(arg, values) else values:
                    tools[name].validate_argument(arg, value)
            except InputError:
                violated_tools.add(name)
    return violated_tools


def _filter_satisfied_tools(tools: dict[str, Tool], report: DatasetReport, store: RowStore) -> dict[str, Tool]:
    """Return the `tools` that all calls satisfy. Rows without a `tools` column have not been validated yet."""
    chunks = (table for _, table in store.iter_chunks()) if tools else ()
    violated_tools = set[str]().union(*map_in_threads(partial(_find_violated_tools, tools), chunks))
    return {
        name: tool
        for name, tool in tools.items()
        if name not in violated_tools
        and (name not in report["calls"] or set(tool.required) <= set(_infer_required_arguments(name, report)))
    }


def build_tool_infos(
    spec: DatasetSpec, report: DatasetReport, source_tools: Mapping[str, Tool], store: RowStore
) -> dict[str, ToolInfo]:
    """Return the tools declared by `spec`, then those of `source_tools`, then those inferred from the rows."""
    inline_tools = {
        name: _normalize_inline_tool(tool)
        for name, tool in source_tools.items()
        if name not in spec.tools and not isinstance(tool, UnvalidatedTool)
    }
    infos = {
        name: ToolInfo(description=tool.description, parameters=tool.parameters, declared=True, role=tool.role)
        for name, tool in (spec.tools | _filter_satisfied_tools(inline_tools, report, store)).items()
    }
    return infos | {
        name: _infer_tool_info(name, report, source_tools[name].description if name in source_tools else "")
        for name in sorted(report["calls"].keys() - infos.keys())
    }


def _get_split_origin(
    split: str, spec: DatasetSpec, split_result: SplitResult
) -> Literal["drawn", "values", "phrasings", "given"]:
    if holdout := spec.model.holdout.get(split):
        return "values" if holdout.args else "phrasings"
    pinned_splits = {sentence.split for tool in spec.model.tools.values() for sentence in tool.sentences}
    if split in pinned_splits and split not in SAMPLED_SPLITS:
        return "phrasings"
    return "drawn" if split in split_result.sampled_split_names else "given"


def build_split_info(name: str, file_info: SplitFileInfo, spec: DatasetSpec, split_result: SplitResult) -> SplitInfo:
    holdout = spec.model.holdout.get(name)
    return SplitInfo(
        rows=split_result.split_index.sizes[name],
        bytes=file_info.memory_bytes,
        file_bytes=file_info.file_bytes,
        files=list(file_info.file_digests),
        origin=_get_split_origin(name, spec, split_result),
        held_out=resolve_scalars(holdout.args) if holdout else {},
        drawn=name in split_result.sampled_split_names or bool(holdout and holdout.phrasings),
        given=name in split_result.preassigned_split_names,
    )


def sanitize_spec(spec: DatasetSpec) -> dict[str, Any] | None:
    """Return `spec` as JSON, without the directories in its file paths."""
    if not spec.document.data:
        return None
    files = [file.model_dump(exclude_unset=True) | {"path": PurePath(file.path).name} for file in spec.model.files]
    sanitized = resolve_scalars(spec.document.data) | ({"files": files} if files else {})
    for name, list_spec in spec.model.lists.items():
        if list_spec.file:
            sanitized["lists"][name]["file"] = PurePath(list_spec.file).name
    return sanitized


def collect_build_notes(
    spec: DatasetSpec, report: DatasetReport, split_result: SplitResult, source_tools: Collection[str]
) -> list[str]:
    """Return notes on missing splits, missing or undeclared tools, and characters that train lacks."""
    notes = []
    for split in ("val", "test"):
        if getattr(spec.model.split, split) and split not in report["sizes"]:
            preassigned_reason = "the rows' own splits have none (--resplit makes one)"
            reason = "there are too few rows" if split_result.sampled_split_names else preassigned_reason
            notes.append(f"There is no {split} split: {reason}.")
    sampled_row_count = sum(report["sizes"].get(split, 0) for split in SAMPLED_SPLITS)
    sampled_row_count -= sum(split_result.statistics["widened"].values())
    expected = {
        split: getattr(spec.model.split, split) * sampled_row_count
        for split in ("val", "test")
        if not split_result.preassigned_split_names
    }
    if any(rows >= 50 and not rows / 3 < report["sizes"].get(split, 0) < rows * 3 for split, rows in expected.items()):
        notes.append(
            "The splits are far from their shares. If these rows are one split of an earlier build, use another --seed."
        )
    for split in SAMPLED_SPLITS:
        # A tool that only augmentation adds is expected to occur only in train.
        if missing := [
            tool for tool in report["audit"]["missing_tools"].get(split, []) if tool in split_result.tool_names
        ]:
            notes.append(f"{split} has no row of {format_names(missing, quote_value)}.")
    called_tools = report["calls"].keys()
    if unused := [tool for tool in spec.tools if tool not in called_tools]:
        notes.append(f"No split has a row of {format_names(unused, quote_value)}.")
    undeclared = sorted(
        tool for tool in called_tools - {*spec.tools, *source_tools} if get_tool_role(tool, {}) != "none"
    )
    if spec.tools and undeclared:
        notes.append(
            f"The spec does not declare {format_names(undeclared, quote_value)}, so those calls were not checked."
        )
    for split, unseen in report["audit"]["unseen"].items():
        if unseen["count"]:
            targets = unseen["unproducible_targets"]
            notes.append(
                f"{split} has characters that train lacks ({format_names(unseen['characters'], quote_value)}). "
                f"The character tokenizer reads them as UNK, in {unseen['rows']:,} of its rows"
                + (f", and cannot write {targets:,} of its targets." if targets else ".")
            )
    return notes


def write_dataset(
    output_directory: Path,
    split_result: SplitResult,
    spec: DatasetSpec,
    *,
    seed: int,
    sources: list[SourceInfo],
    source_tools: Mapping[str, Tool],
    command: str | None,
    on_progress: Callable[[int], None],
) -> tuple[DatasetManifest, DatasetReport]:
    """Audit the splits of `split_result` and write them, atomically replacing `output_directory`."""
    model, splits = spec.model, split_result.split_index
    generated_only = all(source.is_generated for source in sources)
    dtypes = infer_column_dtypes(spec, splits.store, generated_only=generated_only)
    dtypes |= {name: "spans" if name == "spans" else "string" for name in splits.columns[2:]}
    holdout_values = [resolve_scalars(holdout.args) for holdout in model.holdout.values() if holdout.args]
    with replace_directory(output_directory, MANIFEST_FILE, DATASET_FILE_PATTERN) as staging_directory:
        statistics, file_infos = write_shards(
            splits, dtypes, holdout_values, model.language, staging_directory, on_progress
        )
        report = build_dataset_report(statistics)
        if not report["audit"]["ok"]:
            raise RuntimeError(f"The splits failed their own audit, so nothing was written: {report['audit']}")
        report["build"] = deepcopy(split_result.statistics)
        report["build"]["notes"] += collect_build_notes(spec, report, split_result, source_tools)
        for finding in report["audit"]["findings"] + report["build"]["left_out"]:
            for row in finding["rows"]:
                row["source"] = Path(row["source"]).name  # The report is published, so omit local directories.
        # The description and licence of a built-in spec apply only to its generated rows.
        card_metadata = model if generated_only or not spec.is_builtin else type(model)()
        manifest = DatasetManifest(
            format_version=get_format_version(has_call_lists=any(report["several_calls"].values())),
            package_version=__version__,
            name=model.name or Path(sources[0].name).stem,
            description=card_metadata.description,
            license=card_metadata.license,
            language=card_metadata.language,
            synthetic=generated_only if card_metadata.synthetic is None else card_metadata.synthetic,
            personal_data=card_metadata.personal_data,
            limitations=card_metadata.limitations,
            seed=seed,
            split_method=model.split.method,
            noise=model.noise.rates,
            widened=split_result.statistics["widened"],
            sequences=split_result.statistics["sequences"],
            spec=sanitize_spec(spec),
            sources=sources,
            command=command,
            features=dtypes,
            tools=build_tool_infos(spec, report, source_tools, splits.store),
            splits={name: build_split_info(name, split, spec, split_result) for name, split in file_infos.items()},
            content_digest=compute_content_digest(statistics, dtypes),
            files={file: digest for split in file_infos.values() for file, digest in split.file_digests.items()},
        )
        previous_card = read_card(output_directory)
        previous_sections = (
            open_dataset_directory(output_directory).manifest.card
            if (output_directory / MANIFEST_FILE).is_file()
            else {}
        )
        manifest.card = render_dataset_card(manifest, report, previous_card, previous_sections)
        card = merge_card(previous_card, previous_sections, manifest.card)
        write_text(staging_directory / CARD_FILE, card.text)
        write_text(staging_directory / "report.html", render_html_report(manifest, report))
        write_text(staging_directory / "report.json", serialize_metadata(report))
        tools = {name: info.as_tool(name) for name, info in manifest.tools.items()}
        write_tokenizer(
            statistics.vocabulary, staging_directory / "tokenizer", no_action_tool=get_no_action_tool(tools)
        )

        names = sorted(
            path.relative_to(staging_directory).as_posix() for path in staging_directory.rglob("*") if path.is_file()
        )
        manifest.files = {
            name: manifest.files.get(name) or compute_file_digest(staging_directory / name) for name in names
        }
        write_text(staging_directory / MANIFEST_FILE, serialize_metadata(manifest.model_dump()))
    # These notes concern the replaced card, so they are not stored in the dataset.
    report["build"]["notes"] += card.notes
    return manifest, report
