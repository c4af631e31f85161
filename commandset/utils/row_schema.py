"""The Arrow schema of the rows that pass between stages, and validation of their strings."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from commandset.errors import InputError, quote_value
from commandset.limits import MAX_ROW_CHARACTERS
from commandset.runtime.preprocessing import UNENCODABLE_PATTERN

ROW_SCHEMA = pa.schema(
    [
        ("text", pa.string()),  # trimmed, NFC, never empty
        ("target", pa.string()),  # canonical JSON
        ("split", pa.string()),  # the split that the source requests, or null
        ("source", pa.dictionary(pa.int32(), pa.string())),  # the file path as the user gave it
        ("line", pa.int32()),  # 1-based; the row number if the source has no lines
    ]
)

SPANS_TYPE = pa.list_(
    pa.struct([("call", pa.int32()), ("argument", pa.string()), ("start", pa.int32()), ("end", pa.int32())])
)
# A table of rows may have these columns too. A missing column is equivalent to nulls.
ANNOTATION_TYPES = {
    "augmentation": pa.string(),  # the kind of augmentation that made the row; null for an original row
    "spans": SPANS_TYPE,  # where the text has each argument's value, in text order; null if unknown
}

CHUNK_ROWS = 32_768  # small enough that a chunk's bytes fit in the CPU cache


def select_columns(table: pa.Table, names: Sequence[str]) -> pa.Table:
    """Return the columns `names` of `table`, with nulls for a column of ANNOTATION_TYPES that it lacks."""
    for name in ANNOTATION_TYPES.keys() & set(names) - set(table.column_names):
        table = table.append_column(name, pa.nulls(len(table), ANNOTATION_TYPES[name]))
    return table.select(names)


def create_constant_column(value: str, row_count: int) -> pa.Array:
    """Return a dictionary-encoded column that repeats `value` `row_count` times."""
    return pa.DictionaryArray.from_arrays(np.zeros(row_count, np.int32), pa.array([value], pa.string()))


def validate_string(value: str, description: str) -> str:
    """Return `value` in NFC. Raise `InputError`, naming it as `description`, if it is too long or unencodable."""
    if len(value) > MAX_ROW_CHARACTERS:
        raise InputError(
            f"the {description} {quote_value(value, 40)} has {len(value):,} characters; "
            f"the limit is {MAX_ROW_CHARACTERS:,}. Shorten it."
        )
    if match := UNENCODABLE_PATTERN.search(value):
        reason = "reserved for PAD, END or UNK" if match[0] < " " else "half of a surrogate pair"
        raise InputError(f"the {description} {quote_value(value)} contains {match[0]!r}, which is {reason}. Remove it.")
    return unicodedata.normalize("NFC", value)


def normalize_split_name(value: str) -> str:
    """Return `value` as a split name that `datasets` accepts: lowercase, with underscores as separators."""
    name = re.sub(r"[\s-]+", "_", value.strip().lower())
    if name == "all" or not re.fullmatch(r"[a-z0-9_]{1,64}", name):
        raise InputError(
            f"{quote_value(value)} cannot name a split. Use up to 64 ASCII letters, digits and '_', and not 'all'."
        )
    return name
