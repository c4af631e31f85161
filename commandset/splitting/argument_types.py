"""Rejects an undeclared argument that is a number in some rows and a numeric string in others."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, format_location, quote_value
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.json_values import to_json
from commandset.storage.row_store import RowStore
from commandset.utils.arrays import get_sorted_unique, to_utf8
from commandset.utils.resources import map_in_threads

_NUMERIC_STRING_PATTERN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
ArgumentPath = tuple[str, ...]  # a tool name, then the keys that lead to a value; array indices are omitted


def _has_number_after(prefixes: str, table: pa.Table) -> bool:
    """Return whether a digit or minus sign follows one of the characters `prefixes` in a target of `table`."""
    data = to_utf8(table["target"])[0]
    is_number_start = (data[1:] - np.uint8(ord("0")) < 10) | (data[1:] == ord("-"))
    return any((is_number_start & (data[:-1] == ord(prefix))).any() for prefix in prefixes)


def _collect_numeric_leaves(table: pa.Table) -> set[tuple[str, str, bool]]:
    """Return the tool name and innermost key of each number and numeric string in `table`, and which is a string."""
    targets = ParsedTargets(table["target"])
    leaves, found = targets.get_leaf_entries(), set[tuple[str, str, bool]]()
    name_count = len(leaves.names)
    pair_ids = targets.call_tool_ids[leaves.call_indices] * name_count + leaves.name_ids
    for is_string, pattern in ((False, "^[-0-9]"), (True, f'^"{_NUMERIC_STRING_PATTERN.pattern}"$')):
        is_match = pc.match_substring_regex(leaves.values, pattern).to_numpy(zero_copy_only=False)
        found.update(
            (targets.tool_names[pair_id // name_count], leaves.names[pair_id % name_count], is_string)
            for pair_id in get_sorted_unique(pair_ids[is_match[leaves.value_ids]]).tolist()
        )
    return found


def _find_suspect_tools(store: RowStore, declared_names: Collection[str]) -> set[str]:
    """Return the tools outside `declared_names` in which one key, at any depth, has numbers and numeric strings."""
    for prefixes in ('"', ":,["):  # Most datasets lack numeric strings or numbers, and need no parsing.
        if not any(_has_number_after(prefixes, table) for _, table in store.iter_chunks()):
            return set()
    parts = map_in_threads(_collect_numeric_leaves, (table for _, table in store.iter_chunks()))
    found = {leaf for part in parts for leaf in part if leaf[0] not in declared_names}
    return {tool for tool, key, is_string in found if is_string and (tool, key, False) in found}


def _iter_numeric_values(value: Any, path: ArgumentPath) -> Iterator[tuple[ArgumentPath, Any]]:
    """Yield the path and the value of each number and numeric string in `value`."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _iter_numeric_values(member, (*path, key))
    elif isinstance(value, list):
        for item in value:
            yield from _iter_numeric_values(item, path)
    elif type(value) in (int, float) or (isinstance(value, str) and _NUMERIC_STRING_PATTERN.fullmatch(value)):
        yield path, value


def _iter_calls(store: RowStore, tool_names: set[str]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yield each call to one of `tool_names`, with its row."""
    for _, table in store.iter_chunks():
        for row in table.select(["target", "source", "line"]).to_pylist():
            target = json.loads(row["target"])
            calls = target if isinstance(target, list) else [target]
            yield from ((call, row) for call in calls if call["tool"] in tool_names)


def validate_argument_types(store: RowStore, tool_names: Collection[str], declared_names: Collection[str]) -> None:
    """Reject an argument of a tool outside `declared_names` that has both numbers and numeric strings in `store`."""
    if all(name in declared_names for name in tool_names):
        return
    if not (suspect_tools := _find_suspect_tools(store, declared_names)):
        return
    first_occurrences: dict[ArgumentPath, tuple[Any, dict[str, Any]]] = {}
    for call, row in _iter_calls(store, suspect_tools):
        for path, value in _iter_numeric_values(call, (call["tool"],)):
            first_value, first_row = first_occurrences.setdefault(path, (value, row))
            if isinstance(value, str) != isinstance(first_value, str):
                raise InputError(
                    f"the argument {quote_value('.'.join(path[1:]))} of {quote_value(path[0])} is "
                    f"{_describe_value(value)} here, but {_describe_value(first_value)} at "
                    f"{format_location(first_row['source'], first_row['line'])}. Use one type in every row, "
                    "or declare the argument in a spec, whose type then applies to CSV and spreadsheet cells.",
                    row["source"],
                    row["line"],
                )


def _describe_value(value: str | float) -> str:
    return f"the {'string' if isinstance(value, str) else 'number'} {to_json(value)[:100]}"
