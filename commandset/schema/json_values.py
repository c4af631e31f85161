"""Strict parsing, canonicalization, serialization and traversal of JSON values."""

import json
import math
import reprlib
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

from commandset.errors import InputError, quote_value
from commandset.limits import MAX_NESTING
from commandset.utils.row_schema import validate_string

KeyPath = tuple[str | int, ...]  # the object keys and array indices that lead to a nested value


to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode

MAX_INTEGER_DIGITS = 4300  # Python's limit on int-to-string conversion
_INTEGER_LIMIT = 10**MAX_INTEGER_DIGITS
MAX_EXACT_INTEGER = 2**53  # A float represents every integer up to this magnitude exactly.


def describe_value(value: Any) -> str:
    """Return a short representation of `value`, of any size or depth, for an error message."""
    try:
        return quote_value(value) if isinstance(value, str) else reprlib.repr(value)[:120]
    except ValueError:
        return "a huge integer"


def _build_unique_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise InputError(f"the key {quote_value(key)} occurs twice in one object. Keep one.")
            seen.add(key)
    return members


STRICT_JSON_DECODER = json.JSONDecoder(object_pairs_hook=_build_unique_dict)


def describe_json_error(error: ValueError | RecursionError) -> str:
    """Return the reason for `error`, raised by `STRICT_JSON_DECODER`, without its location."""
    if isinstance(error, RecursionError):
        return f"nested deeper than {MAX_NESTING} levels"
    if isinstance(error, json.JSONDecodeError):
        return error.msg.removesuffix(" at").removesuffix(" starting")
    return f"an integer of over {MAX_INTEGER_DIGITS:,} digits"


def parse_json(text: str) -> Any:
    try:
        return STRICT_JSON_DECODER.decode(text)
    except InputError:
        raise
    except RecursionError as error:
        raise InputError(f"{quote_value(text, 40)} is {describe_json_error(error)}. Flatten it.") from None
    except ValueError as error:
        location = f" at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f"{quote_value(text)} is not JSON ({describe_json_error(error)}{location}). "
            'Write it like {"tool":"move_to","bay":4}.'
        ) from None


def canonicalize_value(value: Any, depth: int = 1) -> Any:
    """Return `value` as JSON data with NFC strings, integral floats as integers and sorted keys, `tool` first."""
    if isinstance(value, str):
        return validate_string(value, "value")
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"the call contains {value}, which is not valid JSON. Use a finite number or null.")
    if isinstance(value, int) and abs(value) >= _INTEGER_LIMIT:
        raise InputError(f"the call contains an integer of over {MAX_INTEGER_DIGITS:,} digits. Write it as text.")
    if isinstance(value, float) and value.is_integer() and abs(value) <= MAX_EXACT_INTEGER:
        return int(value)
    if value is None or isinstance(value, int | float):
        return value
    if depth > MAX_NESTING:
        raise InputError(f"the call is nested deeper than {MAX_NESTING} levels. Flatten it.")
    if isinstance(value, list | tuple):
        return [canonicalize_value(item, depth + 1) for item in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        members = _build_unique_dict([(validate_string(key, "key"), item) for key, item in value.items()])
        keys = sorted(members, key=lambda key: (key != "tool", key))
        return {key: canonicalize_value(members[key], depth + 1) for key in keys}
    if isinstance(value, date | time) and value == value:  # pandas' NaT is a date that is unequal to itself.
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, Decimal) and value.is_finite():
        return canonicalize_value(int(value) if value == value.to_integral_value() else float(value))
    if hasattr(value, "tolist"):  # NumPy scalars and arrays
        if getattr(value, "dtype", None) in ("float16", "float32"):
            value = value.astype(str).astype(float)  # Converting through text keeps a 32-bit 0.7 as 0.7.
        return canonicalize_value(value.tolist(), depth + 1)
    raise InputError(f"the call contains {describe_value(value)}, which is not a JSON value. Write it as text.")


def collect_leaves(container: Any, key_path: KeyPath = ()) -> list[tuple[KeyPath, Any]]:
    """Return the key path and value of each scalar in the dict or list `container`, in depth-first order."""
    leaves = []
    for key, value in container.items() if isinstance(container, dict) else enumerate(container):
        if isinstance(value, (dict, list)):
            leaves += collect_leaves(value, (*key_path, key))
        else:
            leaves.append(((*key_path, key), value))
    return leaves


def collect_string_values(calls: Any) -> list[str]:
    """Return the strings at any depth of `calls`, a parsed call or list of calls, except tool names."""
    return [value for key_path, value in collect_leaves(calls) if isinstance(value, str) and "tool" not in key_path]
