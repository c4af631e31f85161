"""Finds conflicts: near-duplicate texts whose targets differ in more than the strings that they copy from the text."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from commandset.storage.row_store import RowStore
from commandset.utils.arrays import Indices, get_sorted_unique, is_in_sorted, mark_run_starts
from commandset.utils.hashing import Hashes
from commandset.utils.normalization import find_conflicts, hash_normalized, normalize_texts


def _get_structure(value: Any) -> Any:
    """Return a key that is equal for JSON values that can be compared member by member, or None for a scalar."""
    if isinstance(value, dict):
        return frozenset(value), value.get("tool")
    return len(value) if isinstance(value, list) else None


def _iter_differences(values: list[Any]) -> Iterator[list[Any]]:
    """Yield the members of `values` at each innermost path where they are not all equal."""
    first, structure = values[0], _get_structure(values[0])
    if all(value == first for value in values):
        return
    if structure is None or any(_get_structure(value) != structure for value in values):
        yield values
        return
    for key in first if isinstance(first, dict) else range(len(first)):
        yield from _iter_differences([value[key] for value in values])


def _find_conflicting_pairs(table: pa.Table, group_starts: Indices) -> list[list[int]]:
    """Return the indices of two conflicting rows for each group of near-duplicates in `table` that has a conflict."""
    texts = table["text"].to_pylist()
    # Numbers are parsed as bytes, because Python compares 1, 1.0 and True as equal.
    decoder = json.JSONDecoder(parse_int=str.encode, parse_float=str.encode)
    targets = list(map(decoder.decode, table["target"].to_pylist()))
    differences = [
        (start, values)
        for start, end in pairwise([*group_starts.tolist(), len(table)])
        for values in _iter_differences(targets[start:end])
    ]
    strings = list({value for _, values in differences for value in values if isinstance(value, str)} | {""})
    hashes = dict(zip(strings, hash_normalized(normalize_texts(pa.array(strings, pa.string()))).tolist(), strict=True))
    pairs: dict[int, list[int]] = {}
    for start, values in differences:
        rows = list(enumerate(values, start))
        keys = [hashes[value] if isinstance(value, str) and value in texts[row] else None for row, value in rows]
        if None in keys:
            row, uncopied_value = rows[keys.index(None)]
            pairs[start] = [row, next(other for other, value in rows if value != uncopied_value)]
        elif len(set(keys)) > 1:
            pairs[start] = [start, next(row for row, key in enumerate(keys, start) if key != keys[0])]
    return list(pairs.values())


def find_target_conflicts(
    store: RowStore, store_indices: Indices, *, exact: Hashes, normalized: Hashes, targets: Hashes, max_count: int
) -> tuple[Hashes, list[Indices]]:
    """Return the sorted `normalized` hashes that have a conflict, and example rows for the first `max_count`.

    The arrays have one element per row, and the examples index them. Rows are loaded from `store` only for the groups
    that have several `targets` although each `exact` text has one.
    """
    suspect_hashes, _ = find_conflicts(normalized, targets, 0)
    if not len(suspect_hashes):
        return suspect_hashes, []
    rows = np.flatnonzero(is_in_sorted(normalized, suspect_hashes))
    exact_conflicts, exact_examples = find_conflicts(exact[rows], targets[rows], max_count)
    examples = [rows[example] for example in exact_examples]
    conflicts = get_sorted_unique(normalized[rows[is_in_sorted(exact[rows], exact_conflicts)]])

    rows = rows[~is_in_sorted(normalized[rows], conflicts)]
    if len(rows):
        rows = np.sort(rows[np.unique(exact[rows], return_index=True)[1]])
        rows = rows[np.argsort(normalized[rows], kind="stable")]
        table, order = store.gather_rows(store_indices[rows], ["text", "target"])
        pairs = _find_conflicting_pairs(table.take(order), np.flatnonzero(mark_run_starts(normalized[rows])))
        pair_rows = np.sort(rows[np.array(pairs, np.int64).reshape(-1, 2)])
        conflicts = np.sort(np.append(conflicts, normalized[pair_rows[:, 0]]))
        examples += list(pair_rows)
    return conflicts, sorted(examples, key=lambda example: example[0])[:max_count]
