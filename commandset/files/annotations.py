"""Validate the `spans` and `augmentation` columns of a source, and convert them to `ANNOTATION_TYPES`.

A source's offsets refer to its own text. They are converted to offsets into the trimmed NFC text of the row.
"""

import json
import unicodedata
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.files.base import MALFORMED_ANNOTATION, InvalidRecordError, is_blank, is_string_column
from commandset.files.chat import to_python_value
from commandset.schema.json_values import describe_value
from commandset.schema.spans import Span
from commandset.schema.string_columns import ColumnLike, as_mask, parse_json_column, strip_strings, validate_strings
from commandset.schema.target import ToolCall, to_call_list
from commandset.utils.arrays import Mask
from commandset.utils.row_schema import SPANS_TYPE, validate_string

_INTEGER_FIELDS = ("call", "start", "end")
_MAX_CALL_INDEX = 2**31 - 1


def _create_annotation_error(column: str, problem: str) -> InvalidRecordError:
    hint = f"Correct it, or pass --ignore-column {column}. An argument's column is named 'args.{column}'."
    return InvalidRecordError(MALFORMED_ANNOTATION, f"{problem} {hint}")


def _to_list(values: ColumnLike) -> list[Any]:
    return values.to_pylist() if isinstance(values, pa.Array) else list(values)


def _parse_rows(parse_row: Callable[..., Any], data_type: pa.DataType, *columns: ColumnLike) -> tuple[pa.Array, Mask]:
    """Return the result of `parse_row` for each row of `columns`, and a mask of the rows for which it raises."""
    results, is_invalid = [], np.zeros(len(columns[0]), bool)
    for index, cells in enumerate(zip(*map(_to_list, columns), strict=True)):
        try:
            results.append(parse_row(*cells))
        except InputError:
            results.append(None)
            is_invalid[index] = True
    return pa.array(results, data_type), is_invalid


def parse_augmentation(value: Any) -> str | None:
    """Return the augmentation kind in the cell `value`, or None if the cell is blank."""
    if is_blank(value):
        return None
    if not isinstance(value, str):
        problem = f"the augmentation is {describe_value(value)}; expected a name, or null for an original row."
        raise _create_annotation_error("augmentation", problem)
    return validate_string(value.strip(), "augmentation")


def parse_augmentation_column(values: ColumnLike) -> tuple[pa.Array, Mask]:
    """Apply `parse_augmentation` to each of `values`. Return the column and a mask of the invalid rows."""
    if not (isinstance(values, pa.Array) and is_string_column(values)):
        return _parse_rows(parse_augmentation, pa.string(), values)
    kinds = validate_strings(strip_strings(values.cast(pa.string()).fill_null("")))
    return pc.if_else(pc.equal(kinds, ""), None, kinds), as_mask(kinds.is_null())


def normalize_offsets(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the offsets of `text[start:end]` in the trimmed NFC `text`, or None if it is no substring of that."""
    if not 0 <= start < end <= len(text):
        return None
    trimmed = text.strip()
    indent = len(text) - len(text.lstrip())
    start, end = max(start - indent, 0), min(end - indent, len(trimmed))
    if start >= end:
        return None
    if unicodedata.is_normalized("NFC", trimmed):
        return start, end
    parts = [unicodedata.normalize("NFC", part) for part in (trimmed[:start], trimmed[start:end], trimmed[end:])]
    if "".join(parts) != unicodedata.normalize("NFC", trimmed):  # An offset is inside a composed character.
        return None
    return len(parts[0]), len(parts[0]) + len(parts[1])


def _parse_span(entry: Any, text: str) -> Span:
    fields = entry if isinstance(entry, Mapping) else {}
    numbers = [fields.get(name) for name in _INTEGER_FIELDS]
    are_integers = all(type(item) is int or (isinstance(item, Integral) and type(item) is not bool) for item in numbers)
    if not (are_integers and isinstance(fields.get("argument"), str) and 0 <= fields["call"] <= _MAX_CALL_INDEX):
        example = '{"call":0,"argument":"room","start":10,"end":15}'
        raise _create_annotation_error("spans", f"{describe_value(entry)} is not a span like {example}.")
    call_index, start, end = (int(fields[name]) for name in _INTEGER_FIELDS)
    if not (offsets := normalize_offsets(text, start, end)):
        problem = (
            f"the span {describe_value(entry)} does not select whole characters of {quote_value(text)}; "
            f"expected 0 <= start < end <= {len(text)}."
        )
        raise _create_annotation_error("spans", problem)
    argument = validate_string(fields["argument"], "argument")
    return {"call": call_index, "argument": argument, "start": offsets[0], "end": offsets[1]}


def _parse_spans(value: Any, text: Any) -> list[Span] | None:
    """Return the spans in the cell `value`, normalized and in text order, or None if they are unknown."""
    if is_blank(value) or not isinstance(text, str):
        return None
    try:
        entries = to_python_value(value)
    except InputError:
        entries = value
    if entries is None:
        return None
    if not isinstance(entries, list | tuple):
        raise _create_annotation_error("spans", f"the spans are {describe_value(value)}; expected a JSON list.")
    return sorted((_parse_span(entry, text) for entry in entries), key=lambda span: span["start"])


def _has_argument(calls: list[ToolCall], call_index: int, argument: str) -> bool:
    return call_index < len(calls) and argument != "tool" and argument in calls[call_index]


def validate_spans(value: Any, text: str, target: str) -> None:
    """Raise `InputError` unless the cell `value` has valid spans for the source `text` and the canonical `target`."""
    calls = to_call_list(json.loads(target))
    for span in _parse_spans(value, text) or ():
        if not _has_argument(calls, span["call"], span["argument"]):
            problem = (
                f"a span names the argument {quote_value(span['argument'])} of call {span['call']} (counted from 0), "
                f"which the target {quote_value(target)} does not have."
            )
            raise _create_annotation_error("spans", problem)


def _cast_normalized_spans(values: pa.Array, texts: pa.Array) -> pa.Array | None:
    """Return `values` as `SPANS_TYPE` if `_parse_spans` would change none of them, and None otherwise."""
    if values.type in (pa.null(), pa.list_(pa.null())):
        return None if values.type != pa.null() and len(values.flatten()) else values.cast(SPANS_TYPE)
    if not (pa.types.is_list(values.type) and pa.types.is_struct(values.type.value_type)):
        return None
    fields = dict(zip(values.type.value_type.names, values.flatten().flatten(), strict=True))
    if fields.keys() != {"argument", *_INTEGER_FIELDS} or any(field.null_count for field in fields.values()):
        return None
    if not is_string_column(fields["argument"]) or not all(
        pa.types.is_integer(fields[name].type) for name in _INTEGER_FIELDS
    ):
        return None
    calls, starts, ends = (fields[name].to_numpy() for name in _INTEGER_FIELDS)
    arguments, counts = fields["argument"].cast(pa.string()), values.value_lengths().fill_null(0).to_numpy()
    rows = np.repeat(np.arange(len(values)), counts)
    lengths = pc.utf8_length(texts).fill_null(0).to_numpy()
    is_in_range = (calls >= 0) & (calls <= _MAX_CALL_INDEX) & (starts >= 0) & (starts < ends) & (ends <= lengths[rows])
    is_sorted = (starts[1:] >= starts[:-1]) | (rows[1:] != rows[:-1])
    if not (is_in_range.all() and is_sorted.all() and validate_strings(arguments).equals(arguments)):
        return None
    columns = [calls.astype(np.int32), arguments, starts.astype(np.int32), ends.astype(np.int32)]
    entries = pa.StructArray.from_arrays(columns, fields=list(SPANS_TYPE.value_type))
    offsets = np.append(0, np.cumsum(counts)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, entries, SPANS_TYPE, mask=values.is_null())


def _find_missing_arguments(spans: pa.Array, targets: pa.Array) -> Mask:
    """Return a mask of the rows with a span whose call or argument is not in the row's canonical target."""
    is_missing = np.zeros(len(spans), bool)
    rows = np.repeat(np.arange(len(spans)), spans.value_lengths().fill_null(0).to_numpy())
    if not len(rows):
        return is_missing
    call_indices, arguments, *_ = spans.flatten().flatten()
    encoded_targets, encoded_arguments = targets.fill_null("[]").dictionary_encode(), arguments.dictionary_encode()
    calls = list(map(to_call_list, parse_json_column(encoded_targets.dictionary)))
    has_argument = map(
        _has_argument,
        map(calls.__getitem__, encoded_targets.indices.to_numpy()[rows].tolist()),
        call_indices.to_numpy().tolist(),
        map(encoded_arguments.dictionary.to_pylist().__getitem__, encoded_arguments.indices.to_numpy().tolist()),
        strict=True,
    )
    is_missing[rows[~np.fromiter(has_argument, bool, len(rows))]] = True
    return is_missing


def parse_spans_column(
    values: ColumnLike, source_texts: ColumnLike, texts: pa.Array, targets: pa.Array
) -> tuple[pa.Array, Mask]:
    """Return the `spans` column for the cells `values`, and a mask of the rows that `validate_spans` rejects.

    `values` refer to `source_texts`, of which `texts` is the trimmed NFC form. `targets` are canonical or null.
    """
    is_columnar = isinstance(values, pa.Array) and isinstance(source_texts, pa.Array) and texts.equals(source_texts)
    if is_columnar and (spans := _cast_normalized_spans(values, texts)) is not None:
        return spans, _find_missing_arguments(spans, targets)
    spans, is_invalid = _parse_rows(_parse_spans, SPANS_TYPE, values, source_texts)
    return spans, is_invalid | _find_missing_arguments(spans, targets)
