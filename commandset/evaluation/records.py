"""Read and write the rows of an evaluation: labelled splits, raw records and the mispredictions file."""

import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.evaluation.metrics import ScoredPrediction, describe_misprediction, rank_mispredictions
from commandset.files.arrow import iter_python_records
from commandset.files.base import ExcludedRecordError, RecordSection, format_section_location
from commandset.files.column_mapping import ColumnMapping, normalize_column, resolve_columns
from commandset.files.file_discovery import read_split_tables
from commandset.files.intake import Intake, UnvalidatedTool
from commandset.files.options import ReadOptions
from commandset.files.reading import read_record_sections
from commandset.files.review import encode_cell_text, write_csv
from commandset.files.sources import SourceLike
from commandset.schema.json_values import describe_value, to_json
from commandset.schema.target import to_call_list
from commandset.schema.tool import Tool
from commandset.splitting.deduplication import ConflictPolicy, check_conflicting_texts
from commandset.splitting.row_index import build_row_index, validate_tool_spellings
from commandset.storage.atomic_write import write_atomically
from commandset.storage.manifest import ToolInfo
from commandset.storage.row_store import RowStore
from commandset.utils.arrays import is_in_sorted
from commandset.utils.hashing import hash_strings

DEFAULT_SPLIT_NAME = "all"  # for rows without an explicit split
_BLANK_GROUP = "(blank)"
_MISPREDICTION_COLUMNS = ("split", "kind", "text", "expected", "output", "confidence", "withheld")
# The leading bytes that distinguish a previous mispredictions file from the user's files.
_FILE_SIGNATURES = {".csv": ("\ufeff" + ",".join(_MISPREDICTION_COLUMNS)).encode(), ".jsonl": b'{"split": '}


class RawRecord(NamedTuple):
    location: str
    line_number: int
    cells: Mapping[str, Any]
    column_mapping: ColumnMapping
    extra_cell: Any  # the cell of the requested column, or None


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def normalize_text_cell(cell: str) -> str:
    """Normalize `cell` in the same way as the row parser normalizes a text."""
    return unicodedata.normalize("NFC", cell.strip())


def iter_raw_records(source: Any, options: ReadOptions, column: str) -> Iterator[RawRecord]:
    """Yield the records of `source` without validating their targets, each with its cell in `column`."""
    # The readers return only columns that have a role, so `column` is passed as the split column.
    ignored_columns = [name for name in options.ignore_columns if normalize_column(name) != normalize_column(column)]
    options = replace(options, split_column=column, ignore_columns=ignored_columns, resplit=False)
    source_name = os.fspath(source) if is_path(source) else "rows"
    for section in (
        read_record_sections(source, options)
        if is_path(source)
        else [RecordSection(iter_python_records(source, source_name, options))]
    ):
        location = format_section_location(source_name, section.label)
        for line_number, cells in section.records:
            try:
                if not isinstance(cells, Mapping):
                    raise InputError(f"{describe_value(cells)} is not a row. Write an object with `text` and `target`.")
                mapping = resolve_columns(tuple(cells), options)
            except InputError as error:
                raise error.with_location(location, line_number) from None
            yield RawRecord(location, line_number, cells, mapping, cells[mapping.split] if mapping.split else None)


def _format_group_name(value: Any) -> str:
    with suppress(TypeError, ValueError):
        value = value if value is None or isinstance(value, str) else to_json(value)
    return ("" if value is None else str(value)).strip() or _BLANK_GROUP


def _read_column_groups(source: Any, options: ReadOptions, column: str) -> dict[str, set[str]]:
    groups_by_text: dict[str, set[str]] = defaultdict(set)
    has_column = False
    for _, _, cells, mapping, value in iter_raw_records(source, options, column):
        has_column |= mapping.split is not None
        with suppress(InputError, ExcludedRecordError):  # `load_labelled_splits` has already handled invalid records.
            groups_by_text[normalize_text_cell(str(mapping.parse_record(cells)[0]))].add(_format_group_name(value))
    return groups_by_text if has_column else {}


def get_groups_by_text(
    source: Any, options: ReadOptions, tables: Mapping[str, pa.Table], column: str
) -> dict[str, set[str]]:
    """Map each text to its values in `column` of `source`, or else to the values of that key in its calls."""
    is_table = Path(source).is_file() if is_path(source) else not isinstance(source, Mapping)
    is_role = normalize_column(column) in ("tool", "text", "target")
    column_groups = _read_column_groups(source, options, column) if is_table and not is_role else {}
    groups_by_text: dict[str, set[str]] = {}
    for table in tables.values():
        for text, target in zip(table["text"].to_pylist(), table["target"].to_pylist(), strict=True):
            values = {_format_group_name(call[column]) for call in to_call_list(json.loads(target)) if column in call}
            groups_by_text[text] = column_groups.get(text) or values or {_BLANK_GROUP}
    if not column_groups and all(groups == {_BLANK_GROUP} for groups in groups_by_text.values()):
        raise InputError(
            f"--by names {quote_value(column)}, which is not an extra column of a single file, `tool`, or an argument. "
            "Name one of those.",
            source if is_path(source) else None,
        )
    return groups_by_text


def _is_mispredictions_file(path: Path) -> bool:
    with path.open("rb") as file:
        first_line = file.readline(2**20)
    has_signature = first_line.startswith(_FILE_SIGNATURES[path.suffix.lower()])
    return not first_line or (has_signature and all(name.encode() in first_line for name in _MISPREDICTION_COLUMNS))


def validate_mispredictions_path(path: Path, input_paths: Iterable[Any]) -> None:
    """Raise `InputError` unless `path` may be written. Call this first, so that a long run does not fail at its end."""
    if path.suffix.lower() not in _FILE_SIGNATURES:
        raise InputError(f"the name must end in .csv or .jsonl. Try {quote_value(path.stem + '.csv')}.", path)
    if not path.absolute().parent.is_dir():
        raise InputError("there is no such directory. Create it first.", path.parent)
    for input_path in map(os.fspath, input_paths):
        # A source may have the form SPLIT=path.
        for name in {input_path, input_path.partition("=")[2]} - {""}:
            if path.resolve().is_relative_to(Path(name).resolve()):
                raise InputError(f"this path is, or is inside, the input {quote_value(name)}. Name another file.", path)
    if os.path.lexists(path) and not (path.is_file() and _is_mispredictions_file(path)):
        raise InputError("this path exists and was not written by --mistakes. Name another file.", path)


def _format_csv_cell(value: Any) -> Any:
    if value is None or isinstance(value, float):
        return value
    return encode_cell_text(value if isinstance(value, str) else to_json(value), is_typed=False)


def write_mispredictions(path: Path, rows_by_split: Mapping[str, list[ScoredPrediction]]) -> int:
    """Write the mispredictions in `rows_by_split` to `path` atomically, and return their count."""
    descriptions = [
        {"split": split} | describe_misprediction(misprediction)
        for split, scored_rows in rows_by_split.items()
        for misprediction in rank_mispredictions(scored_rows)
    ]
    rows = [{name: description[name] for name in _MISPREDICTION_COLUMNS} for description in descriptions]
    with write_atomically(path) as temporary_path:
        if path.suffix.lower() == ".csv":
            write_csv(temporary_path, _MISPREDICTION_COLUMNS, (map(_format_csv_cell, row.values()) for row in rows))
        else:
            lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            temporary_path.write_bytes(lines.encode(errors="backslashreplace"))
        temporary_path.replace(path)
    return len(rows)


@dataclass(frozen=True)
class _TypeCheckedTool(Tool):
    """A tool that validates only argument types, because a label outside the model's range is a valid test case."""

    def validate_argument(self, arg: str, value: Any) -> Any:
        try:
            return super().validate_argument(arg, value)
        except InputError:
            if arg not in self.args:
                raise
            type_schema = {"type": self.args[arg]["type"]} if "type" in self.args[arg] else {}
            return Tool(self.name, args={arg: type_schema}).validate_argument(arg, value)


def _create_lenient_tool(name: str, info: ToolInfo) -> Tool:
    if info.declared:
        return _TypeCheckedTool.from_schema(name, info.parameters, role=info.role)
    # An inferred schema describes only the rows that it was inferred from.
    return UnvalidatedTool.from_schema(name, info.parameters | {"required": []})


def create_lenient_tools(tool_infos: Mapping[str, ToolInfo]) -> dict[str, Tool]:
    """Return tools that accept labels outside the ranges and enums of `tool_infos`."""
    return {name: _create_lenient_tool(name, info) for name, info in tool_infos.items()}


def load_labelled_splits(
    source: SourceLike, options: ReadOptions, tool_infos: Mapping[str, ToolInfo], on_conflict: ConflictPolicy
) -> dict[str, pa.Table]:
    """Read `source` as a build with `tool_infos` would, and return each split's rows, deduplicated by text."""
    tools = create_lenient_tools(tool_infos)
    tables = list(read_split_tables([source], options, tools, intake := Intake()))
    with RowStore() as store:
        row_index = build_row_index(tables, store, [])
        validate_tool_spellings(row_index, store, {*tools, *intake.offered.names})
        conflicting_hashes, _ = check_conflicting_texts(row_index, store, on_conflict)
    rows = pa.concat_tables(table.select(["text", "target", "split"]) for table in tables)
    rows = rows.filter(~is_in_sorted(row_index.exact_hash, conflicting_hashes))
    if not len(rows):
        raise InputError("every row has a conflicting target, so none is left. Correct the targets.")
    split_names = rows["split"].fill_null(DEFAULT_SPLIT_NAME)
    splits = {name: rows.filter(pc.equal(split_names, name)) for name in split_names.unique().to_pylist()}
    return {
        name: table.take(np.sort(np.unique(hash_strings(table["text"]), return_index=True)[1]))
        for name, table in splits.items()
    }
