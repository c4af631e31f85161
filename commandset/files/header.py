"""Find the header in rows of cells, from CSV or a workbook, and convert the rows below it to records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa

from commandset.errors import InputError, quote_value
from commandset.files import limits
from commandset.files.base import ColumnBatch, NumberedRecords, should_use_batch
from commandset.files.column_mapping import (
    ARGUMENTS_FORMAT,
    KNOWN_COLUMNS,
    UnknownFormatError,
    matches_record_format,
    normalize_column,
    resolve_columns,
)
from commandset.files.limits import MAX_COLUMNS, MAX_TITLE_ROWS
from commandset.files.options import ReadOptions
from commandset.files.type_inference import classify_cell
from commandset.utils.arrays import Indices

CellRow = tuple[int, list[str]]  # a line number and its cells
HEADER_SCAN_ROWS = 2 * MAX_TITLE_ROWS  # rows to pass to `find_header`: the title rows and the first data rows
_MAX_BATCH_CELLS = 500_000
_IDENTIFIER = re.compile(r"[a-z]\w*|\w+_\w+|\w*[a-z][A-Z]\w*")  # stop, Move_to or TurnOn, but not May
# Column names that other programs use. They identify a second header in the middle of a file.
_TEXT_COLUMN_ALIASES = {"text", "utterance", "command", "sentence", "query", "input", "phrase"}
_CALL_COLUMN_ALIASES = {"tool", "intent", "label", "action", "function", "output"}


@dataclass(frozen=True)
class TableHeader:
    line: int
    names: list[str]
    text_index: int  # the indices of the two required columns
    call_index: int
    has_arguments: bool

    @property
    def columns(self) -> list[str]:
        """Return `names`, with blank ones named as pandas names them, so that a pandas round trip changes nothing."""
        return [name if name.strip() else f"Unnamed: {index}" for index, name in enumerate(self.names)]

    @property
    def non_data_values(self) -> set[str]:
        """Return the text and call cell values that may indicate a blank row or a second header."""
        return {"", *KNOWN_COLUMNS, *map(normalize_column, self.names), *_CALL_COLUMN_ALIASES}


def is_blank_row(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def find_header(rows: Sequence[CellRow], options: ReadOptions, location: str) -> TableHeader:
    """Return the first of `rows` that matches a record format. Title rows may precede it, but data rows may not."""
    # If no row matches, report the error of the row with the most non-blank cells, which is the likeliest header.
    best_error, max_cell_count = UnknownFormatError("it holds no rows. Add some, or leave it out.", location), 0
    for index, (line, cells) in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        if len(cells) > MAX_COLUMNS:
            problem = f"the row has {len(cells):,} columns; the limit is {MAX_COLUMNS:,}. Remove some."
            raise InputError(problem, location, line)
        try:
            mapping = resolve_columns(tuple(cells), options)
        except UnknownFormatError as error:
            if (cell_count := sum(bool(cell.strip()) for cell in cells)) > max_cell_count:
                best_error, max_cell_count = UnknownFormatError(error.problem, location, line), cell_count
        except InputError as error:
            raise error.with_location(location, line) from None
        else:
            text_index, call_index = cells.index(mapping.text), cells.index(mapping.call)
            header = TableHeader(line, cells, text_index, call_index, mapping.format is ARGUMENTS_FORMAT)
            _reject_data_above_header(header, rows[:index], rows[index + 1 :], location)
            return header
    raise best_error


def _is_plausible_data_row(cells: list[str], header: TableHeader, body_rows: Sequence[CellRow]) -> bool:
    """Return whether `cells` could be a data row whose tool does not occur in `body_rows`."""
    if not header.has_arguments or len(cells) <= max(header.text_index, header.call_index):
        return False
    text, tool = cells[header.text_index].strip(), cells[header.call_index].strip()
    # A title row is often shorter than the header. An initial capital then distinguishes it from a command.
    if not text or not _IDENTIFIER.fullmatch(tool) or (len(cells) < len(header.names) and text[0].isupper()):
        return False
    for index, cell in enumerate(cells):
        types = {classify_cell(row[index].strip()) for _, row in body_rows if len(row) > index and row[index].strip()}
        if types == {"number"} and cell.strip() and classify_cell(cell.strip()) == "word":
            return False
    return True


def _reject_data_above_header(
    header: TableHeader, title_rows: Sequence[CellRow], body_rows: Sequence[CellRow], location: str
) -> None:
    tools = {cells[header.call_index].strip() for _, cells in body_rows if len(cells) > header.call_index}
    for line, cells in title_rows:
        values = [cell.strip() for cell in cells if cell.strip()]
        if re.search(r'"(tool|role)"', "".join(cells)) or (
            len(values) > 1
            and not values[0].endswith(":")
            and (tools.intersection(values) or _is_plausible_data_row(cells, header, body_rows))
        ):
            problem = f"the row {quote_value(values)} looks like data, but is above the header on line {header.line}."
            raise InputError(f"{problem} Move it below, or remove it.", location, line)


def iter_body_records(
    header: TableHeader, rows: Iterable[CellRow], options: ReadOptions, location: str
) -> NumberedRecords:
    """Return one record for each data row in `rows`, keyed by the column names of `header`."""
    names = header.columns
    return ((line, _build_record(names, cells)) for line, cells in _iter_data_rows(header, rows, options, location))


def iter_body_batches(
    header: TableHeader, rows: Iterable[CellRow], options: ReadOptions, location: str
) -> NumberedRecords:
    """Yield as `iter_body_records` does, but with a `ColumnBatch` for each long block of `rows` that fit `header`."""
    names, rows = header.columns, _iter_data_rows(header, rows, options, location)
    while block := list(islice(rows, min(limits.BLOCK_LINES, _MAX_BATCH_CELLS // len(names)))):
        lines, cells_by_row = zip(*block, strict=True)
        if should_use_batch(len(block)) and max(map(len, cells_by_row)) == len(names):
            columns = [pa.array(column, pa.string()) for column in zip(*cells_by_row, strict=True)]
            if all(isinstance(column, pa.Array) for column in columns):  # A column over 2 GiB is a ChunkedArray.
                yield lines[0], build_cell_batch(np.array(lines), names, columns)
                continue
        yield from ((line, _build_record(names, cells)) for line, cells in block)


def build_cell_batch(lines: Indices, names: list[str], columns: list[pa.Array]) -> ColumnBatch:
    def take_records(row_indices: Sequence[int]) -> Iterable[dict[str, str]]:
        cells_by_column = (column.take(pa.array(row_indices, pa.int64())).to_pylist() for column in columns)
        return (_build_record(names, cells) for cells in zip(*cells_by_column, strict=True))

    return ColumnBatch(lines, dict(zip(names, columns, strict=True)), take_records)


def _build_record(names: list[str], cells: Sequence[str]) -> dict[str, str]:
    record = dict(zip(names, cells))  # noqa: B905 (the `strict` keyword would slow every row)
    if len(cells) > len(names):
        record |= {f"Unnamed: {index}": cells[index] for index in range(len(names), len(cells))}
    return record


def _iter_data_rows(
    header: TableHeader, rows: Iterable[CellRow], options: ReadOptions, location: str
) -> Iterator[CellRow]:
    """Yield `rows` padded to the width of `header`, skipping blank rows and duplicates of the header."""
    names, non_data_values = list(map(normalize_column, header.names)), header.non_data_values
    width, text_index, call_index = len(names), header.text_index, header.call_index
    for line, cells in rows:
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
        text, call = cells[text_index], cells[call_index]
        if call.strip().casefold() in non_data_values or text.strip().casefold() in non_data_values:
            if is_blank_row(cells) or (
                list(map(normalize_column, cells[:width])) == names and is_blank_row(cells[width:])
            ):
                continue
            has_aliases = (
                normalize_column(text) in _TEXT_COLUMN_ALIASES and normalize_column(call) in _CALL_COLUMN_ALIASES
            )
            # The word "messages" alone is a valid header, but in the text column it is a command.
            if has_aliases or (matches_record_format(cells, options) and not matches_record_format([text], options)):
                raise InputError(
                    f"the row {quote_value(cells)} is a second header, which differs from the one on line "
                    f"{header.line}. Move it and the rows below it to a separate file.",
                    location,
                    line,
                )
        yield line, cells
