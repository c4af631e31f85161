"""Builds and validates the per-row hashes, tools and requested splits that deduplication and splitting use."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from commandset.errors import InputError, quote_value
from commandset.files.split_detection import canonicalize_split
from commandset.limits import MAX_SPLITS
from commandset.schema.argument_table import ParsedTargets
from commandset.storage.row_store import RowReference, RowStore, resolve_findings
from commandset.utils.arrays import Indices, is_duplicated, mark_run_starts, to_utf8
from commandset.utils.hashing import Hashes, hash_strings
from commandset.utils.normalization import hash_normalized, normalize_texts
from commandset.utils.resources import map_in_threads
from commandset.utils.row_schema import CHUNK_ROWS

# Split ids. Among near-duplicates the highest id takes precedence, so no test row moves to train.
UNASSIGNED, TRAIN, VAL, TEST = range(4)
SplitIds = NDArray[np.uint8]
_TYPO_CHECK_LENGTHS = range(6, 100)  # Shorter names, such as `top` and `stop`, are often one edit apart by chance.


@dataclass
class RowIndex:
    normalized_hash: Hashes
    # Only a row with a near-duplicate can be a duplicate or a conflict. For other rows, the next two are zero.
    exact_hash: Hashes
    target_hash: Hashes
    tool_id: NDArray[np.int32]  # of each row's first call
    requested_split: SplitIds  # set by the row's source or by a holdout, else UNASSIGNED
    # The row index and the tool id of each call after the first in a list of calls.
    extra_call_row: Indices
    extra_call_tool_id: NDArray[np.int32]
    tool_names: list[str]  # by tool id
    split_names: list[str]  # by split id
    preassigned_split_names: set[str] = field(default_factory=set)  # the splits that sources request

    def get_row_reference(self, row: int) -> RowReference:
        return row, self.split_names[self.requested_split[row]] or None


def validate_split_count(
    names: Collection[str],
    source: object = None,
    hint: str = "If the split column means something else, pass --resplit.",
) -> None:
    if len(names) > MAX_SPLITS:
        example = quote_value(max(names, key=len))
        raise InputError(f"there are more than {MAX_SPLITS} splits, such as {example}. {hint}", source)


def _concat_small_tables(tables: Iterable[pa.Table]) -> Iterable[pa.Table]:
    """Concatenate consecutive small `tables`, such as those of small tools, because each chunk has a fixed cost."""
    pending: list[pa.Table] = []
    row_count = 0
    for table in tables:
        if pending and (table.schema != pending[0].schema or row_count + len(table) > CHUNK_ROWS):
            yield pa.concat_tables(pending).combine_chunks()
            pending, row_count = [], 0
        pending.append(table)
        row_count += len(table)
    if pending:
        yield pa.concat_tables(pending).combine_chunks()


def _assign_ids(names: list[str], ids: dict[str, int]) -> NDArray[np.int32]:
    return np.array([ids.setdefault(name, len(ids)) for name in names], np.int32)


def _extract_calls(table: pa.Table) -> tuple[Indices, Indices, list[str]]:
    """Return the row index and the tool id of every call in `table`, and the tool names by id."""
    data, offsets = to_utf8(table["target"])
    if "tool" in table.column_names and (data[offsets[:-1]] == ord("{")).all():
        # Generated rows have a `tool` column, which avoids parsing the targets.
        tools = table["tool"].chunk(0)
        return np.arange(len(table)), tools.indices.to_numpy(), tools.dictionary.to_pylist()
    targets = ParsedTargets(table["target"])
    return targets.call_row_indices, targets.call_tool_ids, targets.tool_names


def _extract_calls_and_hashes(table: pa.Table) -> tuple[pa.Table, tuple[Indices, Indices, list[str]], Hashes]:
    return table, _extract_calls(table), hash_normalized(normalize_texts(table["text"]))


def _hash_near_duplicates(normalized_hash: Hashes, store: RowStore) -> np.ndarray:
    """Return the `exact_hash` and `target_hash` arrays of a `RowIndex`."""
    rows, hashes = np.flatnonzero(is_duplicated(normalized_hash)), np.zeros((2, len(normalized_hash)), np.uint64)
    for load_table in store.get_row_loaders(rows, ["text", "target"]):
        table = load_table()
        table_rows, rows = np.split(rows, [len(table)])
        hashes[:, table_rows] = [hash_strings(strings) for strings in table.columns]
    return hashes


def build_row_index(tables: Iterable[pa.Table], store: RowStore, holdouts: list[str]) -> RowIndex:
    """Add `tables` to `store` and index them. Split ids run: train, val, test, `holdouts`, other splits by name."""
    validate_split_count(holdouts)
    tool_ids: dict[str, int] = {}
    split_ids = {name: split_id for split_id, name in enumerate(["", "train", "val", "test", *holdouts])}
    fixed_count, preassigned = len(split_ids), set[str]()
    columns: list[list[np.ndarray]] = [[] for _ in range(5)]
    chunks = map_in_threads(_extract_calls_and_hashes, _concat_small_tables(tables))
    for table, (call_row, tool_codes, tool_names), normalized in chunks:
        requested = np.zeros(len(table), np.uint8)
        if table["split"].null_count < len(table):
            split_column = pc.fill_null(table["split"].chunk(0), "").dictionary_encode()
            requested_names = list(map(canonicalize_split, split_column.dictionary.to_pylist()))
            preassigned.update(filter(None, requested_names))
            validate_split_count(sorted(preassigned), table["source"][0])
            requested = _assign_ids(requested_names, split_ids)[split_column.indices.to_numpy()].astype(np.uint8)
        call_tool, is_first = _assign_ids(tool_names, tool_ids)[tool_codes], mark_run_starts(call_row)
        parts: list[np.ndarray] = [normalized, call_tool[is_first], requested]
        parts += [call_row[~is_first] + len(store), call_tool[~is_first]]
        for column, part in zip(columns, parts, strict=True):
            column.append(part)
        store.add_table(table.drop_columns([name for name in ("tool", "split") if name in table.column_names]))
    if not len(store):
        raise InputError("there are no rows to build from. Give a tool some `sentences`, or name a data file.")

    # Each column's parts are released as soon as they are concatenated, to limit peak memory.
    normalized, tool_id, requested, extra_row, extra_tool_id = (np.concatenate(columns.pop(0)) for _ in range(5))
    exact, target = _hash_near_duplicates(normalized, store)
    split_names = [*list(split_ids)[:fixed_count], *sorted(list(split_ids)[fixed_count:])]
    requested = np.array([split_names.index(name) for name in split_ids], np.uint8)[requested]
    return RowIndex(
        normalized,
        exact,
        target,
        tool_id,
        requested,
        extra_row,
        extra_tool_id,
        list(tool_ids),
        split_names,
        preassigned,
    )


def _generate_typos(name: str) -> set[str]:
    """Return every variant of `name` with one letter deleted or two adjacent letters transposed."""
    letter_indices = [i for i, char in enumerate(name) if char.isalpha()]
    deletions = {name[:i] + name[i + 1 :] for i in letter_indices}
    swap_indices = (i for i in letter_indices if name[i + 1 : i + 2].isalpha())
    return deletions | {name[:i] + name[i + 1] + name[i] + name[i + 2 :] for i in swap_indices}


def validate_tool_spellings(
    index: RowIndex, store: RowStore, declared_names: Collection[str], spec_names: Collection[str] = ()
) -> None:
    """Reject a tool outside `declared_names` that is another's variant spelling: a model would learn both calls.

    Two names are variants if they are equal after normalization, or if one is in `spec_names` and the other is one
    insertion, deletion or transposition away. Substitutions do not count, because of pairs like `move_x` and `move_y`.
    """
    if all(name in declared_names for name in index.tool_names):
        return
    names = [*declared_names, *index.tool_names]
    hashes = dict(zip(names, hash_normalized(normalize_texts(pa.array(names, pa.string()))).tolist(), strict=True))
    canonical_by_hash = {hashes[name]: name for name in sorted(declared_names)}
    checked_names = {name for name in spec_names if len(name) in _TYPO_CHECK_LENGTHS}
    name_by_typo = {typo: name for name in sorted(checked_names) for typo in _generate_typos(name)}
    tool_ids = np.append(index.tool_id, index.extra_call_tool_id)
    # Most frequent first, so that the error reports the rare spelling.
    for tool_id in np.argsort(-np.bincount(tool_ids), kind="stable").tolist():
        if (name := index.tool_names[tool_id]) in declared_names:
            continue
        canonical = canonical_by_hash.setdefault(hashes[name], name)
        if canonical == name and len(name) < _TYPO_CHECK_LENGTHS.stop:
            canonical = name_by_typo.get(name) or min(checked_names & _generate_typos(name), default=name)
        if canonical != name:
            first_row = int(np.append(np.arange(len(store)), index.extra_call_row)[tool_ids == tool_id].min())
            row = resolve_findings(store, [("tool", [(first_row, None)])])[0]["rows"][0]
            raise InputError(
                f"the tool {quote_value(name)} is spelt {quote_value(canonical)} elsewhere. "
                "Use one spelling, or declare both tools in a spec.",
                row["source"],
                row["line"],
            )
