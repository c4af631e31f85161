"""Build targets from a `tool` column and one column per argument."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.files.base import ColumnBatch, RecordSection, cast_to_string, is_string_column
from commandset.files.column_detection import MAX_SAMPLE_ROWS, UndeclaredColumn, reject_metadata_columns
from commandset.files.column_mapping import ArgumentColumn, ColumnMapping, normalize_column
from commandset.files.row_chunk import RowChunk
from commandset.files.type_inference import (
    AMBIGUOUS_THOUSANDS,
    CELL_ERRORS,
    CELL_KIND_PATTERNS,
    ColumnProfile,
    infer_allowed_types,
    parse_cell,
    reject_ambiguous_thousands,
    reject_error_cell,
)
from commandset.schema.json_values import canonicalize_value, describe_value, to_json
from commandset.schema.string_columns import (
    as_mask,
    as_string_array,
    get_column_value,
    join_segments,
    matches_pattern,
    strip_strings,
    to_json_strings,
    transform_where,
)
from commandset.schema.target import NESTED_ARGUMENT_KEYS
from commandset.schema.target_batch import serialize_values
from commandset.schema.tool import Tool
from commandset.utils.arrays import Indices, Mask, group_indices_by_label, is_duplicated, join_elementwise, to_utf8
from commandset.utils.row_schema import validate_string

# A cell class is an equivalence class under all type inference rules, so one cell represents all its members.
# The class of a typed value is the first byte of its JSON, or that of "0" for a number. Words share one class,
# lists and objects another, and plain numbers have one per notation. Any other cell is a singleton class.
WORD_CLASS, STRUCTURE_CLASS, NUMBER_CLASSES, _FIRST_SINGLETON_CLASS = 128, 129, range(256, 768), 768
_PLAIN_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:[.,](?:\d{0,20}[1-9]|0))?"
_EXPLICIT_TYPES = {"text": {"string"}, "number": {"number"}, "boolean": {"boolean"}}


@dataclass(frozen=True)
class ArgumentCells:
    """The non-empty cells of a chunk's argument columns, flattened in row order."""

    tools: pa.Array  # one per row of the chunk; null where the row has a target instead
    arguments: list[ArgumentColumn]
    # The remaining fields have one entry per cell.
    row_indices: Indices
    argument_indices: Indices
    is_typed: Mask  # whether the value is not a string, and so is stored as JSON
    texts: pa.Array

    def get_value(self, index: int) -> Any:
        """Return cell `index`. An invalid list or object stays text, to be rejected later with its line."""
        text = self.texts[index].as_py()
        with suppress(InputError):
            return canonicalize_value(json.loads(text)) if self.is_typed[index] else text
        return text

    def classify_cells(self) -> tuple[Indices, Indices]:
        """Return the class and the dictionary code of each cell."""
        encoded = self.texts.dictionary_encode()
        unique_texts, codes = encoded.dictionary, encoded.indices.to_numpy().astype(np.int64)
        data, offsets = to_utf8(unique_texts)
        typed_classes = np.where(data[offsets[:-1]] <= ord("9"), ord("0"), data[offsets[:-1]])
        string_classes = typed_classes if self.is_typed.all() else _classify_strings(unique_texts)
        return np.where(self.is_typed, typed_classes[codes], string_classes[codes]), codes


@dataclass
class CellGroup:
    """The non-empty cells of one tool in one column of a chunk."""

    tool: str
    argument: ArgumentColumn
    key: str  # shared by all columns that map to this argument
    cells_by_class: list[tuple[int, Indices]]  # each class with its cell indices, in order of first occurrence


@dataclass
class ProfiledChunk:
    cells: ArgumentCells
    tools: pa.Array  # the dictionary-encoded tool name of each row
    groups: list[CellGroup]


def _classify_strings(cells: pa.Array) -> Indices:
    classes = _FIRST_SINGLETON_CLASS + np.arange(len(cells))
    is_number = matches_pattern(cells, _PLAIN_NUMBER)
    classes[is_number] = _classify_numbers(cells.filter(is_number))
    other_indices, other_cells = np.flatnonzero(~is_number), cells.filter(~is_number)
    is_error = as_mask(pc.is_in(other_cells, pa.array(CELL_ERRORS)))
    is_word = ~matches_pattern(other_cells, "|".join(CELL_KIND_PATTERNS.values())) & ~is_error
    is_structure = matches_pattern(other_cells.filter(~is_word), CELL_KIND_PATTERNS["structure"])
    classes[other_indices[is_word]] = WORD_CLASS
    classes[other_indices[~is_word][is_structure]] = STRUCTURE_CLASS
    return classes


def _classify_numbers(numbers: pa.Array) -> Indices:
    lengths = pc.binary_length(numbers).to_numpy()
    point_offsets, comma_offsets = (pc.find_substring(numbers, mark).to_numpy() for mark in ".,")
    mark_offsets = np.maximum(point_offsets, comma_offsets)
    scales = np.where(mark_offsets < 0, 0, lengths - mark_offsets - 1)  # digits after the decimal mark
    may_be_thousands = scales == 3
    may_be_thousands[scales == 3] = matches_pattern(numbers.filter(scales == 3), AMBIGUOUS_THOUSANDS.pattern)
    is_hundreds = (mark_offsets < 0) & (lengths == 3) & ~as_mask(pc.starts_with(numbers, "-"))
    is_integral_float = (scales == 1) & as_mask(pc.ends_with(numbers, "0"))
    flags = 8 * (comma_offsets >= 0) + 4 * may_be_thousands + 2 * is_hundreds + is_integral_float
    return NUMBER_CLASSES.start + 16 * scales + flags


def extract_batch_cells(batch: ColumnBatch, mapping: ColumnMapping) -> ArgumentCells:
    """Return the argument cells of `batch`, or raise `RecordFallbackError`."""
    columns = [batch.columns[argument.column] for argument in mapping.arguments]
    texts = [
        strip_strings(cast_to_string(column)) if is_string_column(column) else batch.serialize_column(column)
        for column in columns
    ]
    row_count = len(batch.lines)
    return _collect_nonempty_cells(
        cast_to_string(batch.columns[mapping.call]),
        list(mapping.arguments),
        np.tile(np.arange(row_count), len(columns)),
        np.repeat(np.arange(len(columns)), row_count),
        np.repeat(np.array([not is_string_column(column) for column in columns], bool), row_count),
        pa.concat_arrays([pa.array([], pa.string()), *texts]),
    )


def extract_record_cells(chunk: RowChunk) -> ArgumentCells:
    """Move the tool names and argument values out of `chunk`, setting the targets of their rows to None."""
    argument_ids: dict[ArgumentColumn, int] = {}
    tools: list[str | None] = [None] * len(chunk.lines)
    row_parts, argument_parts, values = [], [], list[Any]()
    for mapping, rows in chunk.rows_by_mapping.items():
        ids = [argument_ids.setdefault(argument, len(argument_ids)) for argument in mapping.arguments]
        row_parts.append(np.repeat(rows, len(ids)))
        argument_parts.append(np.tile(np.array(ids, np.int64), len(rows)))
        values += chain.from_iterable(chunk.targets[row][1] for row in rows)
        for row in rows:
            tools[row], chunk.targets[row] = chunk.targets[row][0], None
    chunk.rows_by_mapping.clear()
    row_indices, argument_indices = np.concatenate(row_parts), np.concatenate(argument_parts)
    is_typed = np.zeros(len(values), np.bool_)
    for index, value in enumerate(values):
        if value is None or type(value) is str:
            continue
        if not (type(value) in (int, float) and abs(value) < 1e15):
            with chunk.locate_errors(row_indices[index]):
                values[index] = value = _to_json_value(value)
        is_typed[index] = value is not None and not isinstance(value, str)
    typed_indices = np.flatnonzero(is_typed).tolist()
    for index, text in zip(typed_indices, serialize_values([values[index] for index in typed_indices]), strict=True):
        values[index] = text
    texts = strip_strings(_to_string_array(values, row_indices, chunk))
    tool_names = _to_string_array(tools, np.arange(len(tools)), chunk)
    return _collect_nonempty_cells(tool_names, list(argument_ids), row_indices, argument_indices, is_typed, texts)


def _to_json_value(value: Any) -> Any:
    # pandas represents a missing value as NaN or NaT.
    is_missing = isinstance(value, float | np.floating | date) and value != value
    return None if is_missing else canonicalize_value(value, depth=2)


def _to_string_array(values: Sequence[Any], row_indices: Indices, chunk: RowChunk) -> pa.Array:
    strings = as_string_array(values)
    if strings.null_count > values.count(None):
        index = next(index for index, value in enumerate(values) if value is not None and not strings[index].is_valid)
        with chunk.locate_errors(row_indices[index]):
            validate_string(values[index], "value")
    return strings


def _collect_nonempty_cells(
    tools: pa.Array, arguments: list[ArgumentColumn], rows: Indices, columns: Indices, is_typed: Mask, texts: pa.Array
) -> ArgumentCells:
    indices = np.flatnonzero(as_mask(pc.not_equal(texts, "")))
    indices = indices[np.argsort(rows[indices], kind="stable")]
    return ArgumentCells(tools, arguments, rows[indices], columns[indices], is_typed[indices], texts.take(indices))


class CellSerializer:
    """Serializes cells as JSON. Call `convert_cells` for each cell class, then `to_json_array`."""

    def __init__(self, chunk: RowChunk, cells: ArgumentCells) -> None:
        self._chunk, self._cells = chunk, cells
        self._is_string, self._has_comma, self._is_replaced = np.zeros((3, len(cells.row_indices)), bool)
        self._replacements = np.empty(len(cells.row_indices), object)

    def convert_cells(
        self, cell_class: int, indices: Indices, types: set[str], decimal_marks: set[str], *, keep_strings: bool
    ) -> None:
        """Convert the cells at `indices`, which all belong to `cell_class`, to one of `types`.

        If the first stays a string or is a plain number, so do the others. Otherwise each one is parsed.
        """
        first = self._cells.get_value(indices[0])
        if self._cells.is_typed[indices[0]]:
            if isinstance(first, int | float) and "string" in types and types.isdisjoint(("number", "boolean")):
                texts = self._cells.texts.take(indices).to_pylist()
                self._replace_cells(indices, [to_json(to_json(canonicalize_value(json.loads(text)))) for text in texts])
        elif keep_strings or isinstance(value := self._parse_value(first, indices[0], types, decimal_marks), str):
            self._is_string[indices] = True
        elif cell_class in NUMBER_CLASSES and type(value) in (int, float):
            self._has_comma[indices] = "," in first
        else:
            texts, json_by_text = self._cells.texts.take(indices).to_pylist(), {first: json.dumps(value)}
            for index, text in zip(indices.tolist(), texts, strict=True):
                if text not in json_by_text:
                    json_by_text[text] = json.dumps(self._parse_value(text, index, types, decimal_marks))
            self._replace_cells(indices, list(map(json_by_text.__getitem__, texts)))

    def to_json_array(self) -> pa.Array:
        texts = transform_where(self._cells.texts, self._is_string, to_json_strings)
        texts = transform_where(texts, self._has_comma, lambda numbers: pc.replace_substring(numbers, ",", "."))
        replacements = self._replacements[self._is_replaced]
        return transform_where(texts, self._is_replaced, lambda _: pa.array(replacements, pa.string()))

    def _replace_cells(self, indices: Indices, texts: list[str]) -> None:
        self._is_replaced[indices], self._replacements[indices] = True, texts

    def _parse_value(self, text: str, index: int, types: set[str], decimal_marks: set[str]) -> Any:
        try:
            reject_error_cell(text)
            if "number" in types:
                reject_ambiguous_thousands(text, decimal_marks, self._chunk.section.uses_semicolons)
            return parse_cell(text, types)
        except InputError as error:
            column = self._cells.arguments[self._cells.argument_indices[index]].column
            with self._chunk.locate_errors(self._cells.row_indices[index]):
                raise InputError(f"in the column {quote_value(column)}, {error.problem}") from None


class ArgumentColumnParser:
    """Parses argument columns in two passes over the chunks: `analyze_chunk`, then `fill_targets`."""

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._tools = tools
        self._profiles: dict[tuple[str, str], ColumnProfile] = {}  # by tool and key
        self._argument_names: dict[tuple[str, str], str] = {}  # by tool and key
        self._undeclared_columns: dict[str, UndeclaredColumn] = {}  # by key
        self._tool_counts: Counter[str] = Counter()  # by key

    def analyze_chunk(self, chunk: RowChunk, cells: ArgumentCells) -> ProfiledChunk:
        """Group `cells` by tool and column, and add each group to its column profile."""
        tools = _parse_tool_names(chunk, cells.tools).dictionary_encode()
        tool_names, tool_ids = tools.dictionary.to_pylist(), tools.indices.fill_null(-1).to_numpy()
        classes, codes = cells.classify_cells()
        groups, column_count = [], len(cells.arguments)
        labels = tool_ids[cells.row_indices] * column_count + cells.argument_indices
        for label, indices in group_indices_by_label(labels):
            tool, argument = tool_names[label // column_count], cells.arguments[label % column_count]
            with chunk.locate_errors(cells.row_indices[indices[0]]):
                key = _resolve_argument_key(argument, self._tools.get(tool), cells.get_value(indices[0]))
            by_class = [(class_id, indices[subset]) for class_id, subset in group_indices_by_label(classes[indices])]
            groups.append(CellGroup(tool, argument, key, sorted(by_class, key=lambda pair: pair[1][0])))
            self._update_profile(groups[-1], chunk, cells, codes)
            if tool not in self._tools and not argument.is_explicit and key not in NESTED_ARGUMENT_KEYS:
                self._sample_cells(groups[-1], chunk, cells, indices)
        return ProfiledChunk(cells, tools, groups)

    def _update_profile(self, group: CellGroup, chunk: RowChunk, cells: ArgumentCells, codes: Indices) -> None:
        tool, key, argument = group.tool, group.key, group.argument
        if (tool, key) not in self._profiles:
            self._profiles[tool, key] = ColumnProfile(tool, argument.column.strip())
            self._tool_counts[key] += 1
        # If records spell one key as both `Bay` and `bay`, the lowercase spelling names the argument.
        name = key if tool in self._tools or key in NESTED_ARGUMENT_KEYS else argument.name
        self._argument_names[tool, key] = max(name, self._argument_names.get((tool, key), name))
        profile = self._profiles[tool, key]
        for cell_class, indices in group.cells_by_class:
            row = cells.row_indices[indices[0]]
            context = (chunk.location, int(chunk.lines[row]), _get_row_text(chunk, row))
            add_value = profile.add_typed_value if cells.is_typed[indices[0]] else profile.add_cell
            add_value(cells.get_value(indices[0]), len(indices), context)
            if cell_class == WORD_CLASS and len(profile.words) < 2:  # A second distinct word affects the type.
                profile.add_cell(cells.get_value(indices[(codes[indices] != codes[indices[0]]).argmax()]), 0, context)

    def _sample_cells(self, group: CellGroup, chunk: RowChunk, cells: ArgumentCells, indices: Indices) -> None:
        """Sample `indices`, which are all the cells of `group`."""
        column = self._undeclared_columns.setdefault(group.key, UndeclaredColumn(group.argument.column))
        for index in indices[: MAX_SAMPLE_ROWS - column.sample_counts[group.tool]].tolist():
            row, value = int(cells.row_indices[index]), cells.get_value(index)
            cell = to_json(value) if cells.is_typed[index] else value
            column.add_sample(group.tool, cell, _get_row_text(chunk, row), chunk.location, int(chunk.lines[row]))

    def reject_metadata_columns(self, min_match_share: float) -> None:
        # Placeholders such as "-" never occur in the texts. `fill_targets` has an error for those.
        placeholder_keys = {key for (_, key), profile in self._profiles.items() if profile.has_only_placeholders}
        skipped_keys = {key for key in placeholder_keys if self._tool_counts[key] > 1}
        columns = (column for key, column in self._undeclared_columns.items() if key not in skipped_keys)
        reject_metadata_columns(columns, min_match_share)

    def fill_targets(self, chunk: RowChunk, profiled: ProfiledChunk) -> None:
        """Set the target of each row of `chunk` that has argument columns, as JSON text."""
        cells = profiled.cells
        # In a semicolon-delimited file, 0,7 in any column disambiguates 1,200.
        file_marks = {mark for profile in self._profiles.values() for mark in profile.decimal_marks}
        serializer, name_ids = CellSerializer(chunk, cells), np.zeros(len(cells.row_indices), np.int64)
        names: dict[str, int] = {}
        for group in profiled.groups:
            marks = file_marks if chunk.section.uses_semicolons else self._profiles[group.tool, group.key].decimal_marks
            types, keep_strings = self._resolve_types(group, chunk.section)
            for cell_class, indices in group.cells_by_class:
                name_ids[indices] = names.setdefault(self._argument_names[group.tool, group.key], len(names))
                serializer.convert_cells(cell_class, indices, types, marks, keep_strings=keep_strings)
        if (is_duplicate := is_duplicated(cells.row_indices * len(names) + name_ids)).any():
            name = quote_value(list(names)[name_ids[is_duplicate.argmax()]])
            with chunk.locate_errors(cells.row_indices[is_duplicate.argmax()]):
                raise InputError(f"two columns give the argument {name}. Keep one, or start both with `args.`.")
        keys = pa.array([f",{json.dumps(key)}:" for key in names], pa.string()).take(name_ids)
        offsets = np.searchsorted(cells.row_indices, np.arange(len(chunk.lines) + 1))
        members = join_segments(join_elementwise(keys, serializer.to_json_array()), offsets, "")
        tools = to_json_strings(profiled.tools.dictionary).take(profiled.tools.indices)
        targets = join_elementwise('{"tool":', tools, members, "}")
        if targets.null_count:
            targets = [new or old for new, old in zip(targets.to_pylist(), chunk.targets, strict=True)]
        chunk.targets = targets

    def _resolve_types(self, group: CellGroup, section: RecordSection) -> tuple[set[str], bool]:
        """Return the JSON types allowed for `group`, and whether its strings are kept unparsed."""
        tool, key = self._tools.get(group.tool), group.key
        declared = infer_allowed_types(tool.args.get(key) if tool else None)
        if declared := declared or _EXPLICIT_TYPES.get(group.argument.explicit_type or "", set()):
            return declared, section.is_typed and "string" in declared
        profile = self._profiles[group.tool, key]
        types = profile.infer_types(section.is_typed, section.uses_semicolons, self._tool_counts[key] > 1)
        return types | {"object"} if key in NESTED_ARGUMENT_KEYS else types, False


def _resolve_argument_key(argument: ArgumentColumn, tool: Tool | None, value: Any) -> str:
    """Return the parameter of `tool` that `argument` matches, ignoring case and separators, or else its own name."""
    name, column = argument.name, argument.column
    if unnamed := re.fullmatch(r"Unnamed: (\d{1,9})", column):
        raise InputError(
            f"{describe_value(value)} is in column {int(unnamed[1]) + 1}, which has no name. Name it, or clear it."
        )
    if tool is None:
        return name if argument.is_explicit else name.lower()
    normalized_keys = {re.sub(r"[ _-]", "", normalize_column(key)): key for key in [*NESTED_ARGUMENT_KEYS, *tool.args]}
    if key := name if name in tool.args else normalized_keys.get(re.sub(r"[ _-]", "", normalize_column(name))):
        return key
    raise InputError(
        f"the column {quote_value(column)} holds {describe_value(value)}, but {quote_value(tool.name)} has no such "
        f"argument (it has {quote_value(list(tool.args))}). If the column is one of those, give it that name. "
        f"If not, clear the cell, or pass --ignore-column {quote_value(column)}."
    )


def _parse_tool_names(chunk: RowChunk, cells: pa.Array) -> pa.Array:
    encoded, names = cells.dictionary_encode(), []
    for cell in encoded.dictionary.to_pylist():
        try:
            names.append(_parse_tool_name(cell))
        except InputError:
            with chunk.locate_errors(cells.index(cell).as_py()):
                raise
    return pa.array(names, pa.string()).take(encoded.indices)


def _parse_tool_name(cell: str) -> str:
    reject_error_cell(name := cell.strip())
    if name[0] in "{[":
        raise InputError(f"the tool {quote_value(name)} is JSON, not a name. Name its column with --target-column.")
    return unicodedata.normalize("NFC", name)


def _get_row_text(chunk: RowChunk, row_index: int) -> str:
    return text if isinstance(text := get_column_value(chunk.texts, row_index), str) else ""
