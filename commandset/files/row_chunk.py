"""A chunk of parsed rows, and its validation and conversion to a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.files.annotations import (
    parse_augmentation,
    parse_augmentation_column,
    parse_spans_column,
    validate_spans,
)
from commandset.files.base import MALFORMED_CALL, NO_TEXT, UNLABELLED, InvalidRecordError, RecordSection, is_blank
from commandset.files.column_mapping import ColumnMapping
from commandset.files.intake import InlineToolRegistry
from commandset.files.split_detection import unwrap_split_value
from commandset.files.type_inference import CELL_ERRORS, reject_error_cell
from commandset.schema.json_values import describe_value
from commandset.schema.string_columns import as_mask, as_string_array, get_column_value, strip_strings, validate_strings
from commandset.schema.target import canonicalize_target
from commandset.schema.target_batch import canonicalize_targets
from commandset.schema.tool import Tool
from commandset.utils.arrays import Mask
from commandset.utils.row_schema import ROW_SCHEMA, create_constant_column, normalize_split_name, validate_string

_INVALID_SPLIT = ""  # sentinel for a value that is not a valid split name


@dataclass
class RowChunk:
    """Rows awaiting validation. Columns are lists when built from records, and Arrow arrays when from a batch."""

    location: str
    section: RecordSection
    lines: Any = field(default_factory=list)
    texts: Any = field(default_factory=list)
    targets: Any = field(default_factory=list)
    splits: Any = field(default_factory=list)
    # The cells of each annotation column, by name. A list is shorter than `lines` if the last rows lack the column.
    annotations: defaultdict[str, Any] = field(default_factory=lambda: defaultdict(list))
    inline_tools: list[Mapping[str, Tool]] = field(default_factory=list)  # from each row's `tools` column
    has_model_outputs: bool = False  # whether any row's record format sets `is_model_output`
    # Indices of the rows with argument columns. Their targets temporarily hold a tool name and the cell values.
    rows_by_mapping: defaultdict[ColumnMapping, list[int]] = field(default_factory=lambda: defaultdict(list))

    @contextmanager
    def locate_errors(self, row_index: int) -> Iterator[None]:
        """Attach the location and line of `row_index` to any `InputError` raised in the block."""
        try:
            yield
        except InputError as error:
            raise error.with_location(self.location, int(self.lines[row_index])) from None

    def annotate_last_row(self, name: str, value: Any) -> None:
        """Set the cell of the annotation column `name` in the row that was appended last."""
        cells = self.annotations[name]
        cells += [*[None] * (len(self.lines) - 1 - len(cells)), value]

    def to_table(self, source: str, tools: Mapping[str, Tool], registry: InlineToolRegistry) -> tuple[pa.Table, Mask]:
        """Return all rows and a mask of those that may be invalid. `validate_row` reports the actual error."""
        texts = validate_strings(strip_strings(as_string_array(self.texts)))
        targets = canonicalize_targets(self.targets, {**registry.unvalidated, **tools})
        splits = self._parse_splits()
        is_valid = as_mask(pc.not_equal(texts, "")) & as_mask(targets.is_valid())
        is_valid &= ~as_mask(pc.equal(splits, _INVALID_SPLIT))
        if not self.section.is_typed and as_mask(pc.starts_with(texts, "#")).any():
            is_valid &= ~as_mask(pc.is_in(texts, pa.array(CELL_ERRORS)))
        if any(self.inline_tools):
            is_valid &= ~registry.find_suspect_rows(targets, self.inline_tools, tools)
        sources = create_constant_column(source, len(self.lines))
        columns = [texts, targets, splits, sources, np.asarray(self.lines, np.int32)]
        table = pa.Table.from_arrays(columns, schema=ROW_SCHEMA)
        for name in sorted(self.annotations):
            cells = self.annotations[name]
            if len(cells) < len(table):
                cells += [None] * (len(table) - len(cells))
            column, is_invalid = (
                parse_spans_column(cells, self.texts, texts, targets)
                if name == "spans"
                else parse_augmentation_column(cells)
            )
            table, is_valid = table.append_column(name, column), is_valid & ~is_invalid
        return table, ~is_valid

    def validate_row(self, row_index: int, tools: Mapping[str, Tool], registry: InlineToolRegistry) -> None:
        """Raise `InputError` if the row at `row_index` is invalid. Call `to_table` first."""
        target = get_column_value(self.targets, row_index)
        if self.inline_tools and self.inline_tools[row_index]:
            registry.validate_target(target, self.inline_tools[row_index], tools)
        text = self._parse_text(source_text := get_column_value(self.texts, row_index))
        target = _parse_target(target, text, {**registry.unvalidated, **tools}, is_model_output=self.has_model_outputs)
        self._parse_split(get_column_value(self.splits, row_index))
        cells = {name: get_column_value(column, row_index) for name, column in self.annotations.items()}
        parse_augmentation(cells.get("augmentation"))
        validate_spans(cells.get("spans"), source_text, target)

    def count_unassigned_rows(self) -> int:
        """Return the number of rows without an explicit split."""
        if isinstance(self.splits, pa.Array):
            return int(np.count_nonzero(~as_mask(pc.not_equal(self.splits, ""))))
        return sum(split is None or (type(split) is str and not split) for split in self.splits)

    def _parse_text(self, value: Any) -> str:
        if value is not None and not isinstance(value, str):
            raise InputError(f"the text is {describe_value(value)}, which is not a string. Put it in quotes.")
        if not (text := (value or "").strip()):
            raise InvalidRecordError(NO_TEXT, "the text is empty. Fill it in, or remove the row.")
        if not self.section.is_typed:
            reject_error_cell(text)
        return validate_string(text, "text")

    def _parse_split(self, value: Any) -> str | None:
        value = unwrap_split_value(value)
        if isinstance(value, str):
            reject_error_cell(value)
            return normalize_split_name(value) if value.strip() else self.section.split
        if value is None or (isinstance(value, float) and np.isnan(value)):
            return self.section.split
        problem = f"the split {describe_value(value)} is not a name."
        raise InputError(f"{problem} Write one such as 'test', or pass --resplit.")

    def _parse_splits(self) -> pa.Array:
        def iter_split_names(values: Iterable[Any]) -> Iterator[str | None]:
            for value in values:
                try:
                    yield self._parse_split(value)
                except InputError:
                    yield _INVALID_SPLIT

        strings = as_string_array(self.splits)
        if strings is not self.splits and strings.null_count > sum(split is None for split in self.splits):
            return pa.array(iter_split_names(self.splits), pa.string())
        encoded = strings.fill_null("").dictionary_encode()
        return pa.array(iter_split_names(encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)


def _parse_target(value: Any, text: str, tools: Mapping[str, Tool], *, is_model_output: bool) -> str:
    if is_blank(value):
        problem = f"the row {quote_value(text)} has no target. Fill it in, or remove the row."
        raise InvalidRecordError(UNLABELLED, problem)
    if is_model_output:
        try:
            canonicalize_target(value, {})
        except InputError as error:
            raise InvalidRecordError(MALFORMED_CALL, error.problem) from None
    elif isinstance(value, str):
        reject_error_cell(value)
        if value.strip()[0].isalnum():
            raise InputError(
                f'the target {quote_value(value)} is not JSON. Write it like {{"tool":"stop"}}. '
                "If this column contains only tool names, name it with --tool-column."
            )
    return canonicalize_target(value, tools)
