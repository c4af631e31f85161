"""Read CSV and TSV files. The delimiter is the one that yields a header, regardless of the file's suffix."""

import csv
import io
import re
from collections.abc import Container, Iterator
from itertools import chain
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from commandset.errors import InputError, quote_value
from commandset.files.base import (
    ColumnBatch,
    NumberedRecords,
    RecordSection,
    create_record_length_error,
    open_text_file,
    read_text_block,
    should_use_batch,
)
from commandset.files.column_mapping import UnknownFormatError, matches_record_format
from commandset.files.header import (
    HEADER_SCAN_ROWS,
    CellRow,
    TableHeader,
    build_cell_batch,
    find_header,
    is_blank_row,
    iter_body_records,
)
from commandset.files.limits import CHUNK_BYTES
from commandset.files.options import ReadOptions
from commandset.files.type_inference import is_value_in_text
from commandset.limits import MAX_RECORD_BYTES
from commandset.schema.string_columns import matches_pattern, strip_strings

DELIMITERS = ",;\t|"
_QUOTING_HINT = 'Put the whole cell in quotes and double those inside it: "say ""hi"", please".'
_SampleRow = tuple[int, list[str], str]  # line, cells and raw text


def parse_csv_block(block: str, line: int, header: TableHeader, delimiter: str) -> ColumnBatch | None:
    """Parse `block`, which starts at `line`, with Arrow. Return None unless every line is a complete data row."""
    # Arrow drops a byte-order mark, and handles some other delimiters differently or not at all.
    if block[0] == "\ufeff" or delimiter not in DELIMITERS:
        return None
    data, names = (block if block[-1] == "\n" else block + "\n").encode(), header.columns
    line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    if not should_use_batch(row_count := len(line_ends)) or np.diff(line_ends, prepend=-1).max() > MAX_RECORD_BYTES:
        return None
    # Unlike `csv`, Arrow would ignore an unmatched quote, and keep a space before a cell.
    escaped_delimiter = re.escape(delimiter)
    cell_pattern = rf'"(?:[^"\n]|"")*"|[^ "{escaped_delimiter}\n][^{escaped_delimiter}\n]*|'
    if not matches_pattern(pa.array([data]), rf"(?:(?:{cell_pattern})[{escaped_delimiter}\n])*")[0]:
        return None
    column_ids = list(map(str, range(len(names))))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=column_ids),
            pyarrow.csv.ParseOptions(delimiter=delimiter),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(column_ids, pa.string())),
        )
    except pa.ArrowException:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    required_indices = (header.text_index, header.call_index)
    if len(table) != row_count or any(_has_non_data_cells(columns[index], header) for index in required_indices):
        return None
    return build_cell_batch(line + np.arange(row_count), names, columns)


def _has_non_data_cells(column: pa.Array, header: TableHeader) -> bool:
    """Return whether `column` may have a cell of a blank row or a second header, which `iter_body_records` handles."""
    non_data_values = pa.array([*header.non_data_values, *(name.strip().lower() for name in header.names)])
    cells = strip_strings(column)
    max_length = pc.max(pc.binary_length(non_data_values))
    short_cells = cells.filter(pc.less_equal(pc.binary_length(cells), max_length)).unique()
    return pc.any(pc.is_in(pc.utf8_lower(short_cells), non_data_values), min_count=0).as_py()


def read_delimited(source: str, options: ReadOptions) -> Iterator[RecordSection]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_BYTES))
    header, delimiter = _detect_header(source, options)
    if len(header.names) == 1 and not options.needs_labels:
        delimiter = "\x00"  # A single-column log has no delimiter, so its commas are text.
    records = _CsvBodyReader(source, options, header, delimiter).iter_records()
    yield RecordSection(records, is_typed=False, uses_semicolons=delimiter == ";")


def _detect_header(source: str, options: ReadOptions) -> tuple[TableHeader, str]:
    """Return the header of `source` and its delimiter. The earliest header is preferred, then the widest."""
    lines: list[str] = []
    with open_text_file(source, options.encoding) as file:
        while len(lines) < HEADER_SCAN_ROWS and sum(map(len, lines)) < CHUNK_BYTES // 2:
            lines.append(file.readline(MAX_RECORD_BYTES + 1))
            if len(lines[-1]) > MAX_RECORD_BYTES:
                raise create_record_length_error(source, len(lines))
    sep_directive = re.fullmatch(r'"?sep=([^\w"\n])"?[,;\t]*\n', lines[0], re.IGNORECASE)
    # The most frequent delimiter is tried first, so it wins a tie and its error is the one reported.
    delimiters = sorted(DELIMITERS, key=lambda character: -sum(character in line for line in lines))
    candidates, errors = [], []
    for delimiter in sep_directive[1] if sep_directive else delimiters:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            candidates.append((find_header([(reader.line_num, row) for row in reader], options, source), delimiter))
        except UnknownFormatError as error:
            errors.append(error)
        except csv.Error:
            errors.append(UnknownFormatError(f"a quote near the top is not closed. {_QUOTING_HINT}", source))
    if not candidates:
        raise errors[0]
    return min(candidates, key=lambda candidate: (candidate[0].line, -len(candidate[0].names)))


class _CsvBodyReader:
    """Reads the rows below the header, with Arrow where a block allows it and with `csv` otherwise."""

    def __init__(self, source: str, options: ReadOptions, header: TableHeader, delimiter: str) -> None:
        self._source, self._options, self._header, self._delimiter = source, options, header, delimiter
        self._line = header.line + 1
        # The first row for each (tool, cell count), which is enough to detect misaligned rows.
        self._samples: dict[tuple[str, int], _SampleRow] = {}

    def iter_records(self) -> NumberedRecords:
        source, header = self._source, self._header
        with open_text_file(source, self._options.encoding) as file:
            for _ in range(header.line):
                file.readline()
            while block := read_text_block(file):
                if batch := parse_csv_block(block, self._line, header, self._delimiter):
                    self._collect_samples(batch, block)
                    yield self._line, batch
                    self._line += len(batch.lines)
                else:
                    yield from iter_body_records(header, self._iter_rows(block, file), self._options, source)
        _reject_misaligned_rows(list(self._samples.values()), header, self._delimiter, source)

    def _collect_samples(self, batch: ColumnBatch, block: str) -> None:
        header = self._header
        if not header.has_arguments:
            return
        tools, width = batch.columns[header.columns[header.call_index]], len(header.names)
        if new_tools := [tool for tool in tools.unique().to_pylist() if (tool, width) not in self._samples]:
            lines = block.split("\n")
            for tool, index in zip(new_tools, pc.index_in(pa.array(new_tools), tools).to_pylist(), strict=True):
                [cells] = csv.reader([lines[index]], delimiter=self._delimiter)
                self._samples[tool, width] = (self._line + index, cells, lines[index] + "\n")

    def _iter_rows(self, block: str, file: TextIO) -> Iterator[CellRow]:
        """Yield the rows that start in `block`. A quoted cell of the last row may continue in `file`."""
        source, header, delimiter, samples = self._source, self._header, self._delimiter, self._samples
        first_line, raw_row, width = self._line, "", len(header.names)
        block_lines = io.StringIO(block).readlines()

        def iter_lines() -> Iterator[str]:
            nonlocal raw_row
            for text in chain(block_lines, iter(lambda: file.readline(MAX_RECORD_BYTES + 1), "")):
                raw_row += text
                if len(raw_row) > MAX_RECORD_BYTES:
                    raise create_record_length_error(source, line)
                yield text

        reader = csv.reader(iter_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
        while (line := first_line + reader.line_num) < first_line + len(block_lines):
            try:
                cells = next(reader)
            except csv.Error:
                if delimiter != "\t" or "\n" in raw_row[:-1]:
                    problem = "a quote that opens in this row is not closed at the end of its cell."
                    raise InputError(f"{problem} {_QUOTING_HINT}", source, line) from None
                cells = raw_row.removesuffix("\n").split("\t")  # Most programs write TSV without quoting.
            has_extra_cells = len(cells) > width and not is_blank_row(cells[width:])
            if has_extra_cells and not matches_record_format(cells, self._options):
                problem = f"has {len(cells)} cells and the header has {width}"
                raise _create_misalignment_error(problem, raw_row, source, line)
            if header.has_arguments and len(cells) > header.call_index:
                if (key := (cells[header.call_index], len(cells))) not in samples and not is_blank_row(cells):
                    samples[key] = (line, cells, raw_row)
                line_count = first_line + reader.line_num - line
                if line_count > 1 and _has_merged_rows(cells, header, delimiter, samples):
                    problem = f"a quote opens in this row and encloses the next {line_count - 1} line(s), "
                    raise InputError(f"{problem}which look like separate rows. {_QUOTING_HINT}", source, line)
            yield line, cells
            raw_row = ""
        self._line = line


def _create_misalignment_error(problem: str, raw_row: str, source: str, line: int) -> InputError:
    hint = "If a cell holds the separator, put that cell in quotes."
    return InputError(f"the row {quote_value(raw_row.strip())} {problem}. {hint}", source, line)


def _has_merged_rows(cells: list[str], header: TableHeader, delimiter: str, samples: dict) -> bool:
    """Return whether `cells` appear to span several rows, enclosed by two unrelated quotes that form valid CSV."""
    width, tools = len(header.names), {tool.strip() for tool, _ in samples} - {""}
    rows = [line.split(delimiter) for line in delimiter.join(cells).split("\n")]
    rows_with_tool = [row for row in rows if len(row) > header.call_index and row[header.call_index].strip() in tools]
    has_full_rows = width > 2 and all(len(row) == width for row in rows)
    return len(rows_with_tool) > 1 or has_full_rows or "\n" in cells[header.call_index].strip()


def _find_shifted_tool(
    cells: list[str], raw_row: str, header: TableHeader, delimiter: str, tools: Container[str]
) -> str:
    """Return a name in `tools` found right of the tool column, or "" if there is none or it may be an argument."""
    # In "go on, quickly,move_to", the comma that is followed by a space belongs to the text.
    has_leading_space = f"{delimiter} {cells[header.call_index]}{delimiter}" in raw_row
    for index, cell in enumerate(cells[header.call_index + 1 :], header.call_index + 1):
        if cell in tools and delimiter + cell in raw_row:
            # In "go to 4,quickly,move_to,4", the number from the text has shifted together with the tool.
            text = cells[header.text_index]
            has_shifted_number = any(value.isdigit() and is_value_in_text(value, text) for value in cells[index + 1 :])
            if has_leading_space or (
                has_shifted_number and not is_value_in_text(cell, text) and cell != cells[header.call_index]
            ):
                return cell
    return ""


def _reject_misaligned_rows(samples: list[_SampleRow], header: TableHeader, delimiter: str, source: str) -> None:
    """Raise `InputError` if an unquoted `delimiter` shifted cells in `samples`, where any text is a valid tool name."""
    width, text_index, call_index = len(header.names), header.text_index, header.call_index
    lengths = {len(cells) for _, cells, _ in samples}
    min_lengths = {cells[call_index]: len(cells) for _, cells, _ in sorted(samples, key=lambda row: -len(row[1]))}
    lines_with_space = [line for line, cells, raw_row in samples if f"{delimiter} {cells[call_index]}" in raw_row]
    for line, cells, raw_row in samples:
        tool, problem = cells[call_index], ""
        if len(cells) > width and len(lengths) > 1:
            problem = f"has {len(cells)} cells and the header has {width}"
        elif shifted_tool := _find_shifted_tool(cells, raw_row, header, delimiter, min_lengths):
            problem = f"has the tool {quote_value(tool)}, and then {quote_value(shifted_tool)}, the tool of other rows"
        elif " " in tool.strip() and [line] == lines_with_space and len(min_lengths) > 1:
            problem = f"has the tool {quote_value(tool)} after a space, as no other row has"
        elif (
            delimiter == ","
            and len(cells) > max(min_lengths[tool], text_index + 2, call_index + 2)
            and re.fullmatch(r"-?\d+,\d+", number := ",".join(cells[-2:]))
            and not is_value_in_text(cells[-2], cells[text_index])
            # The text may name the column and spell out its value, as in "go to bay four".
            and not is_value_in_text(header.names[min(len(cells), width) - 2], cells[text_index])
        ):
            problem = (
                f"is longer than others of its tool, so {number} may be one number. "
                "If it is two, give every row all its commas"
            )
        if problem:
            raise _create_misalignment_error(problem, raw_row, source, line)
