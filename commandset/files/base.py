"""Types and helpers shared by all readers: record sections, column batches, invalid records and text decoding."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.files import limits
from commandset.files.limits import CHUNK_BYTES
from commandset.files.options import ReadOptions
from commandset.limits import MAX_RECORD_BYTES
from commandset.schema.json_values import MAX_EXACT_INTEGER, to_json
from commandset.schema.string_columns import join_segments, to_json_strings
from commandset.utils.arrays import Indices, join_elementwise

# (line, record) pairs. A record maps column names to values, or is a `ColumnBatch` that represents many records.
NumberedRecords = Iterable[tuple[int, Any]]
FileReader = Callable[[str, ReadOptions], Iterator["RecordSection"]]  # takes the file's path

# Causes of an `InvalidRecordError`. The values appear in the build summary and are keys in `report.json`.
UNLABELLED = "unlabelled"
NO_TEXT = "no text"
NO_CALL = "no call"
MULTIPLE_TURNS = "several turns"
FAILED_CALL = "failed call"
MALFORMED_CALL = "malformed call"
MALFORMED_ANNOTATION = "malformed annotation"
MALFORMED_TOOLS = "malformed tools"
SCHEMA_MISMATCH = "call does not fit its tools"

_SCALAR_TYPES = (pa.string(), pa.large_string(), pa.bool_(), pa.float64(), pa.null())
_READ_SIZE = 2**20


@dataclass(frozen=True)
class RecordSection:
    """The records of a file, sheet or JSON key. They must be consumed before the next section is requested."""

    records: NumberedRecords = ()
    label: str = ""  # such as "sheet 'Monday'"; empty for a whole file
    split: str | None = None  # the split inferred from the section's name
    skip_reason: str = ""  # why the section has no records, as the final clause of a note
    is_typed: bool = True  # False if the format cannot distinguish the number 4 from the string "4"
    uses_semicolons: bool = False  # Locales with a decimal comma save CSV with semicolons.


def format_section_location(source: str, label: str) -> str:
    return f"{source}, {label}" if label else source


class InvalidRecordError(InputError):
    """A record yields no valid row. Unlike other input errors, it is counted by `cause` and reading continues."""

    def __init__(self, cause: str, problem: str) -> None:
        super().__init__(problem)
        self.cause = cause


class ExcludedRecordError(Exception):
    """A record is flagged as excluded from training. The message is the cause shown in the build summary."""


def is_blank(value: object) -> bool:
    """Return whether `value` is None, only whitespace, or NaN, which is how pandas marks a missing value."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and value != value)


def format_row_count(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


class InvalidRecordCounter:
    """Counts one source's invalid records by cause, so that none is dropped silently, and keeps the first of each."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first_errors: dict[str, tuple[int, str, str]] = {}  # cause -> (line, source, problem)

    def add_error(self, error: InvalidRecordError, source: str, line: int) -> None:
        self.counts[error.cause] += 1
        first_error = self._first_errors.get(error.cause)
        # Errors arrive out of order: some are detected as a record is read, others only when its chunk is full.
        if not first_error or (source == first_error[1] and line < first_error[0]):
            self._first_errors[error.cause] = (line, source, error.problem)

    def format_causes(self) -> str:
        return ", ".join(
            f"{cause} {count:,} ({'first at ' * (count > 1)}line {self._first_errors[cause][0]})"
            for cause, count in self.counts.most_common()
        )

    def create_error(self, valid_count: int) -> InputError:
        """Return an error with the earliest problem and the counts by cause. `valid_count` counts the valid rows."""
        (line, source, problem), count = min(self._first_errors.values()), self.counts.total()
        hint = "Pass --skip-unusable to skip such rows." if valid_count else "No row would be left."
        if not self.counts.keys().isdisjoint((MALFORMED_TOOLS, SCHEMA_MISMATCH)):
            hint += " With --ignore-column tools, calls are not checked against the rows' tools."
        summary = f"Unusable: {count:,} of {format_row_count(count + valid_count)}: {self.format_causes()}."
        return InputError(f"{problem} {summary} {hint}", source, line)


@dataclass(frozen=True)
class ColumnBatch:
    """Many records as Arrow columns, which a reader yields instead of individual records where it can.

    Columns are faster but lossy: they cannot distinguish a missing key from a null, or 4 from 4.0. Every ambiguous
    row is therefore read again from its original record, through `take_records`.
    """

    lines: Indices
    columns: Mapping[str, pa.Array]  # of types that satisfy `is_json_type`
    take_records: Callable[[Sequence[int]], Iterable[Mapping]]
    has_ambiguous_nulls: bool = False  # whether a null struct field may be an explicit null instead of a missing key

    def iter_records(self, row_indices: Indices | None = None) -> NumberedRecords:
        """Return the original records at `row_indices`, or all of them, with their lines."""
        row_indices = np.arange(len(self.lines)) if row_indices is None else row_indices
        return zip(self.lines[row_indices].tolist(), self.take_records(row_indices.tolist()), strict=True)

    def serialize_column(self, column: pa.Array) -> pa.Array:
        """Return `column`, a column or field of this batch, as JSON text. Raise `RecordFallbackError` if ambiguous."""
        if self.has_ambiguous_nulls and pa.types.is_nested(column.type):
            raise RecordFallbackError
        return _serialize_column(column)


class RecordFallbackError(Exception):
    """A batch cannot be interpreted from its columns, and must be read record by record."""


def should_use_batch(row_count: int) -> bool:
    return row_count >= limits.MIN_BATCH_ROWS


def flatten_batches(records: NumberedRecords) -> NumberedRecords:
    """Yield `records` with each `ColumnBatch` expanded into individual records."""
    for line, record in records:
        if type(record) is ColumnBatch:
            yield from record.iter_records()
        else:
            yield line, record


def is_json_type(data_type: pa.DataType) -> bool:
    """Return whether JSON can represent the values of `data_type`."""
    if pa.types.is_struct(data_type):
        has_unique_names = len(set(data_type.names)) == len(data_type.names)
        return has_unique_names and all(is_json_type(field.type) for field in data_type)
    if pa.types.is_list(data_type):
        return is_json_type(data_type.value_type)
    return data_type in _SCALAR_TYPES or pa.types.is_integer(data_type)


def is_string_column(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string(), pa.null())


def cast_to_string(column: pa.Array) -> pa.Array:
    """Return `column` as `pa.string()`. Raise `RecordFallbackError` if it is not a string column."""
    if not is_string_column(column):
        raise RecordFallbackError
    return column.cast(pa.string())


def _serialize_column(column: pa.Array) -> pa.Array:
    """Return each value of `column` as JSON text. Null values stay null, and null struct fields are omitted."""
    data_type = column.type
    if pa.types.is_struct(data_type):
        members = [
            join_elementwise(f",{to_json(name)}:", _serialize_column(field)).fill_null("")
            for name, field in zip(data_type.names, column.flatten(), strict=True)
        ]
        body = pc.ascii_ltrim(join_elementwise(pa.repeat("", len(column)), *members), ",")
        return pc.if_else(column.is_valid(), join_elementwise("{", body, "}"), None)
    if pa.types.is_list(data_type):
        offsets = np.append(0, np.cumsum(column.value_lengths().fill_null(0)))
        body = join_segments(_serialize_column(column.flatten()).fill_null("null"), offsets, ",")
        return pc.if_else(column.is_valid(), join_elementwise("[", body, "]"), None)
    # A larger float may be an integer that lost precision. NaN and infinity also fail this comparison.
    if data_type == pa.float64() and not pc.all(pc.less(pc.abs(column), float(MAX_EXACT_INTEGER)), min_count=0).as_py():
        raise RecordFallbackError
    return to_json_strings(cast_to_string(column)) if is_string_column(column) else column.cast(pa.string())


@contextmanager
def open_text_file(source: str, encoding: str) -> Iterator[TextIO]:
    """Open `source` as `encoding` with universal newlines, skip a BOM, and raise decoding errors as `InputError`."""
    try:
        file = Path(source).open(encoding=encoding)  # noqa: SIM115
    except LookupError:
        problem = f"--encoding {quote_value(encoding)} is unknown. Name one such as utf-8, cp1252 or utf-16."
        raise InputError(problem) from None
    with file:
        # --encoding applies to all files of a build, and would silently turn a UTF-8 file's ü into Ã¼.
        if not codecs.lookup(encoding).name.startswith("utf") and _is_non_ascii_utf8(source):
            raise InputError(
                f"it is UTF-8, and would be decoded incorrectly as {encoding}. Omit --encoding, "
                "or give each file its own `encoding` under `files` in a spec.",
                source,
            )
        try:
            prefix = file.read(4)
            if "\x00" in prefix:
                raise InputError(f"it is not {encoding} text. {_get_encoding_hint(source)}", source)
            file.seek(0)
            file.read(prefix.startswith("\ufeff"))
            yield file
        except UnicodeDecodeError as error:
            invalid_bytes = error.object[error.start : error.end][:8]
            problem = f"the bytes {invalid_bytes!r} are not valid {encoding}. {_get_encoding_hint(source)}"
            raise InputError(problem, source, _find_undecodable_line(source, encoding)) from None
        except UnicodeError as error:
            raise InputError(f"it is not {encoding} text ({error}). {_get_encoding_hint(source)}", source) from None


def read_text_block(file: TextIO) -> str:
    """Read about `BLOCK_LINES` whole lines of `file`. The last is truncated only if it exceeds `MAX_RECORD_BYTES`."""
    sample = file.read(limits.BLOCK_LINES)
    size = min(limits.BLOCK_LINES * len(sample) // (sample.count("\n") + 1), CHUNK_BYTES)
    return "".join([sample, file.read(size), file.readline(MAX_RECORD_BYTES + 1)])


def create_record_length_error(source: str, line: int) -> InputError:
    problem = f"the record is longer than the limit of {MAX_RECORD_BYTES:,} characters."
    return InputError(f"{problem} Shorten it, or close its quotes and brackets.", source, line)


def _is_non_ascii_utf8(source: str) -> bool:
    with suppress(UnicodeError), Path(source).open(encoding="utf-8") as file:
        return sum(not block.isascii() for block in iter(lambda: file.read(_READ_SIZE), "")) > 0
    return False


def _get_encoding_hint(source: str) -> str:
    with Path(source).open("rb") as file:
        signature = file.read(4)
    if signature.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "It starts with a UTF-16 byte-order mark: pass --encoding utf-16, or save it as UTF-8."
    if signature in (b"PK\x03\x04", b"PAR1"):
        return "It has the signature of a workbook or a Parquet file: end its name in .xlsx or .parquet."
    return "Name its encoding with --encoding (Excel's plain CSV is often cp1252), or save it as UTF-8."


def _find_undecodable_line(source: str, encoding: str) -> int | None:
    line = 1
    with suppress(UnicodeError), Path(source).open(encoding=encoding, errors="replace") as file:
        while block := file.read(_READ_SIZE):
            valid_prefix, replacement, _ = block.partition("\ufffd")
            line += valid_prefix.count("\n")
            if replacement:
                return line
    return None
