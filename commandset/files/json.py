"""Read JSON and JSON Lines. The content decides the structure: a record sequence, an array, or arrays under keys."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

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
from commandset.files.column_mapping import matches_record_format, normalize_column
from commandset.files.nlu import iter_rasa_json_records
from commandset.files.options import ReadOptions
from commandset.files.split_detection import infer_split_name
from commandset.limits import MAX_RECORD_BYTES
from commandset.schema.json_values import STRICT_JSON_DECODER, describe_json_error

_TOOLS_KEY = '"tools":'
_SAMPLE_STEP = 100
_MAX_FAILURES = 3  # After Arrow fails on this many blocks, it is not tried on the rest of the file.
_MAX_SCHEMA_CHARACTERS = 10_000  # Arrow allocates a column for every key, however few records have it.
_PARSE_ERRORS = (pa.ArrowException, ValueError, TypeError, OverflowError, RecursionError)
_WHITESPACE = " \t\n\ufeff"  # Concatenated files keep their byte-order marks.
_NON_WHITESPACE = re.compile(f"[^{_WHITESPACE}]")
_UP_TO_BRACE = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"|[^"{}]++)*+[{}]')


class _LineIndex:
    """The non-empty lines of a block. `indices` holds their 0-based positions among all lines."""

    def __init__(self, data: bytes) -> None:
        self.data, self._bytes = data, np.frombuffer(data, np.uint8)
        newlines = np.flatnonzero(self._bytes == ord("\n"))
        starts, ends = np.append(0, newlines + 1), np.append(newlines, len(data))
        self.indices = np.flatnonzero(starts < ends)
        self._starts, self._ends = starts[self.indices], ends[self.indices]

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: int) -> bytes:
        return self.data[self._starts[index] : self._ends[index]]

    def parse_records(self, row_indices: Iterable[int]) -> Iterator[dict]:
        return (json.loads(self[index].decode()) for index in row_indices)

    def validate_boundaries(self) -> None:
        """Require each line to start and end with a brace, so that no record continues on the next line."""
        is_braced = (self._bytes[self._starts] == ord("{")) & (self._bytes[self._ends - 1] == ord("}"))
        if not is_braced.all() or (self._ends - self._starts).max() > MAX_RECORD_BYTES:
            raise ValueError("A line is not one record.")


class JsonBlockParser:
    """Parses the blocks of one JSON Lines file with Arrow, extending its schema as new keys appear.

    The schema is always explicit, because Arrow's own inference would parse the string 2027-01-02 as a timestamp.
    """

    def __init__(self) -> None:
        self._schema = pa.schema([])
        self._failure_count = 0

    def parse_block(self, block: str, line: int) -> ColumnBatch | None:
        """Parse `block`, which starts at `line`. Return None unless each non-empty line is one valid record."""
        if self._failure_count >= _MAX_FAILURES:
            return None
        lines = _LineIndex(block.encode())
        if not should_use_batch(len(lines)):
            return None
        with suppress(*_PARSE_ERRORS):
            lines.validate_boundaries()
            compact_block, tools = _extract_tool_lists(block) if _TOOLS_KEY.encode() in lines[0] else (None, None)
            compact_lines = _LineIndex(compact_block.encode()) if compact_block else lines
            columns = self._infer_and_parse(compact_lines)
            if tools is not None:
                if columns["tools"].cast(pa.int64()) != tools.indices:
                    raise ValueError("`tools` is not a top-level key of every record.")
                columns["tools"] = tools
            has_ambiguous_nulls = any(map(pa.types.is_nested, self._schema.types)) and b"null" in compact_lines.data
            return ColumnBatch(line + lines.indices, columns, lines.parse_records, has_ambiguous_nulls)
        self._failure_count += 1
        return None

    def _infer_and_parse(self, lines: _LineIndex) -> dict[str, pa.Array]:
        """Parse `lines` with the current schema, extending it on failure from a sample and then from all records."""
        with suppress(pa.ArrowInvalid):
            return self._parse_columns(lines.data, len(lines))
        sample = range(0, len(lines), _SAMPLE_STEP)
        self._extend_schema(list(lines.parse_records(sample)))
        with suppress(pa.ArrowInvalid):
            return self._parse_columns(lines.data, len(lines))
        # Fail early if Arrow cannot parse even the sample, as when a key has values of two types.
        self._parse_columns(b"\n".join(lines[index] for index in sample), len(sample))
        self._extend_schema(list(lines.parse_records(range(len(lines)))))
        return self._parse_columns(lines.data, len(lines))

    def _parse_columns(self, data: bytes, row_count: int) -> dict[str, pa.Array]:
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(self._schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)  # Arrow's parser accepts a lone surrogate.
        if len(table) != row_count or not all(map(_is_finite, table.columns)):
            raise ValueError("Arrow reads the block differently from `json`.")
        return {name: table[name].combine_chunks() for name in table.column_names}

    def _extend_schema(self, records: list[dict]) -> None:
        schema = pa.unify_schemas([self._schema, pa.schema(pa.infer_type(records))], promote_options="permissive")
        if sum(len(str(field)) for field in schema) > _MAX_SCHEMA_CHARACTERS:
            raise ValueError("The records have too many keys.")
        self._schema = schema


def _is_finite(column: pa.Array | pa.ChunkedArray) -> bool:
    """Return whether all floats in `column` are finite. Arrow accepts `Inf` and `-NaN`, which `json` rejects."""
    if pa.types.is_struct(column.type):
        return all(map(_is_finite, column.flatten()))
    if pa.types.is_list(column.type):
        return _is_finite(pc.list_flatten(column))
    return column.type != pa.float64() or pc.all(pc.is_finite(column), min_count=0).as_py()


def _extract_tool_lists(block: str) -> tuple[str | None, pa.DictionaryArray | None]:
    """Return `block` with each `tools` list replaced by an integer id, and the lists as dictionary-encoded JSON text.

    A list is often most of its line and identical in many lines, so each distinct list is parsed only once.
    """
    lines = list(filter(None, block.split("\n")))
    first_record = json.loads(lines[0])
    if not isinstance(first_record.get("tools"), list):
        return None, None
    keys = list(first_record)
    # The list ends at the next key, or else at the end of the record.
    next_key = next((f'"{key}":' for key in keys[keys.index("tools") + 1 :]), "")
    id_by_text: dict[str, int] = {}
    compact_lines, ids = [], []
    for line in lines:
        start = line.index(_TOOLS_KEY) + len(_TOOLS_KEY)
        end = line.rindex(",", start, line.index(next_key, start)) if next_key else -1
        ids.append(id_by_text.setdefault(line[start:end], len(id_by_text)))
        compact_lines.append(f"{line[:start]}{ids[-1]}{line[end:]}")
    if not all(isinstance(STRICT_JSON_DECODER.decode(text), list) for text in id_by_text):
        raise ValueError("A `tools` value is not a list.")
    return "\n".join(compact_lines), pa.DictionaryArray.from_arrays(pa.array(ids, pa.int64()), list(id_by_text))


def read_json(source: str, options: ReadOptions) -> Iterator[RecordSection]:
    values = _iter_top_level_values(source, options)
    for line, value, text in values:
        if isinstance(value, dict) and "rasa_nlu_data" in value and not _is_record(value, options):
            locator = _RecordLocator(value, text, source, line)
            yield RecordSection(iter_rasa_json_records(value["rasa_nlu_data"], locator.locate_records, source))
        elif _is_wrapper_object(value, options):
            yield from _iter_key_sections(value, (), _RecordLocator(value, text, source, line), options)
        else:
            yield RecordSection(_iter_records(chain([(line, value, text)], values), source))


def _iter_top_level_values(source: str, options: ReadOptions) -> Iterator[tuple[int, Any, str]]:
    """Yield (line, value, text) for each top-level value of `source`. A multi-line value is loaded entirely.

    After the first record, values are yielded as a `ColumnBatch` where possible.
    """
    line, decode, block_parser, has_records = 1, STRICT_JSON_DECODER.raw_decode, JsonBlockParser(), False
    with open_text_file(source, options.encoding) as file:
        while text := read_text_block(file) if has_records else file.readline(MAX_RECORD_BYTES + 1):
            if has_records and (batch := block_parser.parse_block(text, line)):
                yield line, batch, ""
                line = int(batch.lines[-1]) + len(text) - len(text.rstrip("\n"))
                continue
            end = 0
            while match := _NON_WHITESPACE.search(text, end):
                line, start = line + text.count("\n", end, match.start()), match.start()
                try:
                    value, end = decode(text, start)
                except (ValueError, RecursionError) as error:
                    if not (continuation := _read_continuation(error, text, start, file, source, line)):
                        raise _create_syntax_error(error, text, start, source, line) from None
                    text, end = text[start:] + continuation, 0
                else:
                    has_records = has_records or _is_record(value, options)
                    yield line, value, text[start:end]
                    line += text.count("\n", start, end)
            line += text.count("\n", end)


def _read_continuation(error: Exception, text: str, start: int, file: TextIO, source: str, line: int) -> str:
    """Return more of `file` if `error` may be due only to reaching the end of `text`, and "" otherwise."""
    if not isinstance(error, json.JSONDecodeError) or "\n" in text[error.pos :].strip():
        return ""
    if len(text) - start <= MAX_RECORD_BYTES:
        return file.read(4 * (len(text) - start) + 2**16) + file.readline(2**16)
    # Only an array of records, or an object that contains one, may exceed MAX_RECORD_BYTES.
    if not re.search(r"\[\s*\{", text[start : start + MAX_RECORD_BYTES]):
        raise create_record_length_error(source, line) from None
    return file.read()


def _create_syntax_error(
    error: ValueError | RecursionError, text: str, start: int, source: str, line: int
) -> InputError:
    if isinstance(error, InputError):  # a duplicate key, for which the parser reports no position
        for object_start, object_end, object_line in _iter_object_spans(text, start, line):
            try:
                json.loads(text[object_start:object_end], object_pairs_hook=STRICT_JSON_DECODER.object_pairs_hook)
            except InputError:
                return error.with_location(source, object_line)
        return error.with_location(source, line)
    reason, position = describe_json_error(error), getattr(error, "pos", start)
    if not text[position:].strip():
        line += text.count("\n", start, len(text.rstrip()))
        problem = f"the file ends before its JSON does ({reason}). Complete or remove the last record."
        return InputError(problem, source, line)
    if "trailing comma" in reason:
        reason = "nothing follows the last comma"
    elif text[position] in "/#":
        reason = "comments are not allowed"
    excerpt_start = max(text.rfind("\n", 0, position) + 1, position - 40)
    excerpt = quote_value(text[excerpt_start : position + 40].partition("\n")[0])
    # The parser detects a truncated JSON Lines record only on the following line.
    line_offset = text.count("\n", start, position)
    line_note = f" on line {line + 1}" if line_offset == 1 else ""
    problem = f"this is not valid JSON: {reason[0].lower()}{reason[1:]}, near {excerpt}{line_note}. Correct it."
    return InputError(problem, source, line if line_note else line + line_offset)


def _iter_object_spans(text: str, offset: int, line: int) -> Iterator[tuple[int, int, int]]:
    """Yield the start, end and first line of each object in `text` from `offset`, in post-order."""
    open_objects = []
    while match := _UP_TO_BRACE.match(text, offset):
        line, offset = line + text.count("\n", offset, match.end()), match.end()
        if text[offset - 1] == "{":
            open_objects.append((offset - 1, line))
        elif open_objects:
            start, first_line = open_objects.pop()
            yield start, offset, first_line


def _iter_parsed_objects(value: dict | list) -> Iterator[dict]:
    """Yield the objects in `value` in post-order, as `_iter_object_spans` finds them in its text."""
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, (dict, list)):
            yield from _iter_parsed_objects(item)
    if isinstance(value, dict):
        yield value


class _RecordLocator:
    """Finds the line numbers of the records in a parsed value, which the parser does not report."""

    def __init__(self, value: Any, text: str, source: str, line: int) -> None:
        self._source, self._line = source, line
        self._spans = zip(_iter_parsed_objects(value), _iter_object_spans(text, 0, line), strict=True)

    def locate_records(self, items: list[Any]) -> NumberedRecords:
        """Yield each of `items` with its line. Items must be requested in document order."""
        for item in items:
            for candidate, (start, end, self._line) in self._spans if isinstance(item, dict) else ():  # noqa: B020
                if candidate is item:
                    if end - start > MAX_RECORD_BYTES:
                        raise create_record_length_error(self._source, self._line)
                    break
            yield self._line, item


def _iter_records(values: Iterator[tuple[int, Any, str]], source: str) -> NumberedRecords:
    for line, value, text in values:
        if isinstance(value, list):
            yield from _RecordLocator(value, text, source, line).locate_records(value)
        elif len(text) > MAX_RECORD_BYTES:
            raise create_record_length_error(source, line)
        else:
            yield line, value


def _is_record(value: Any, options: ReadOptions) -> bool:
    return isinstance(value, dict) and matches_record_format(tuple(value), options)


def _contains_records(value: Any, options: ReadOptions) -> bool:
    if isinstance(value, dict):
        return any(_contains_records(item, options) for item in value.values())
    return isinstance(value, list) and any(_is_record(item, options) for item in value)


def _is_wrapper_object(value: Any, options: ReadOptions) -> bool:
    return isinstance(value, dict) and not _is_record(value, options) and _contains_records(value, options)


def _iter_key_sections(
    wrapper: dict, key_path: tuple[str, ...], locator: _RecordLocator, options: ReadOptions
) -> Iterator[RecordSection]:
    """Yield a section for each list of records in `wrapper`, such as {"train": [...], "test": {"rows": [...]}}."""
    for key, value in wrapper.items():
        label = f"key {quote_value('.'.join([*key_path, key]))}"
        split = next(filter(None, map(infer_split_name, [key, *reversed(key_path)])), None)
        if not isinstance(value, dict | list) or not value:
            continue
        items = value if isinstance(value, list) else [value]
        if key == "tools" or normalize_column(key) in map(normalize_column, options.ignore_columns):
            yield RecordSection(label=label, skip_reason="it is not among the rows")
        elif isinstance(value, dict) and _is_wrapper_object(value, options):
            yield from _iter_key_sections(value, (*key_path, key), locator, options)
        # Yield anything that may be records. Items that are not records are rejected later, with their line.
        elif split or _contains_records(items, options) or (items is value and isinstance(value[0], dict | list)):
            yield RecordSection(locator.locate_records(items), label, split)
        else:
            yield RecordSection(label=label, skip_reason="it holds no rows")
