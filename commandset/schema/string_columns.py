"""Column-wise counterparts of `json_values` for Arrow string arrays. A string that fails validation becomes null."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError
from commandset.limits import MAX_ROW_CHARACTERS
from commandset.schema.json_values import to_json
from commandset.utils.arrays import Indices, Mask, from_utf8, has_flagged_byte, join_elementwise, to_utf8
from commandset.utils.row_schema import validate_string

type ColumnLike = Sequence[Any] | pa.Array
_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")
_WHITESPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))


def as_string_array(values: ColumnLike) -> pa.Array:
    """Return `values` as an Arrow array, with null for each that is not a string or not encodable as UTF-8."""
    if isinstance(values, pa.Array):
        return values
    if set(map(type, values)) <= {str, type(None)}:
        with suppress(UnicodeError):
            return pa.array(values, pa.string())
    strings = [value if isinstance(value, str) and not _SURROGATE_PATTERN.search(value) else None for value in values]
    return pa.array(strings, pa.string())


def get_column_value(values: ColumnLike, row: int) -> Any:
    return values[row].as_py() if isinstance(values, pa.Array) else values[row]


def as_mask(flags: pa.Array) -> Mask:
    """Return `flags` as a NumPy mask, with null as false."""
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def matches_pattern(strings: pa.Array, pattern: str) -> Mask:
    """Return whether each of `strings` fully matches the RE2 `pattern`."""
    return as_mask(pc.match_substring_regex(strings, f"^(?:{pattern})$"))


def strip_strings(strings: pa.Array) -> pa.Array:
    """Apply `str.strip` to each of `strings`."""
    return pc.utf8_trim(strings, _WHITESPACE)


def transform_where(strings: pa.Array, mask: Mask, transform: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply `transform` to only those `strings` that `mask` selects."""
    if len(mask) and mask.all():
        return transform(strings)
    return pc.replace_with_mask(strings, mask, transform(strings.filter(mask))) if mask.any() else strings


def make_elementwise(transform: Callable[[str], str]) -> Callable[[pa.Array], pa.Array]:
    """Return a column function that applies `transform` to each string, with null where it raises `InputError`."""

    def try_transform(string: str | None) -> str | None:
        try:
            return None if string is None else transform(string)
        except InputError:
            return None

    return lambda strings: pa.array(list(map(try_transform, strings.to_pylist())), pa.string())


def validate_strings(strings: pa.Array) -> pa.Array:
    """Apply `validate_string` to each of `strings`."""
    data, offsets = to_utf8(strings)
    needs_validation = has_flagged_byte(data <= 2, offsets) | (np.diff(offsets) > MAX_ROW_CHARACTERS)
    # Every character from U+0300 up has a lead byte of at least 0xCC, and NFC changes no text without one.
    if data.max(initial=0) >= 0xCC and not unicodedata.is_normalized("NFC", str(data.data, "utf-8")):
        needs_validation |= has_flagged_byte(data >= 0xCC, offsets)
    return transform_where(
        strings, needs_validation, make_elementwise(lambda string: validate_string(string, "string"))
    )


def to_json_strings(strings: pa.Array) -> pa.Array:
    """Apply `to_json` to each of `strings`."""
    data, offsets = to_utf8(strings)
    has_controls = has_flagged_byte(data < 32, offsets)
    for char in '\\"':
        escape = partial(pc.replace_substring, pattern=char, replacement="\\" + char)
        strings = transform_where(strings, has_flagged_byte(data == ord(char), offsets) & ~has_controls, escape)
    strings = transform_where(strings, has_controls, make_elementwise(lambda text: to_json(text)[1:-1]))
    return join_elementwise('"', strings, '"')


def parse_json_column(texts: pa.Array) -> list[Any]:
    """Parse `texts`, which must all be valid JSON."""
    return json.loads(f"[{','.join(texts.to_pylist())}]")


def join_segments(strings: pa.Array, bounds: Indices, separator: str) -> pa.Array:
    """Join the `strings` between consecutive `bounds` with `separator`. A segment that contains null is null."""
    if separator or strings.null_count:
        return pc.binary_join(pa.ListArray.from_arrays(bounds.astype(np.int32), strings), separator)
    data, offsets = to_utf8(strings)
    return from_utf8(data, offsets[bounds])
