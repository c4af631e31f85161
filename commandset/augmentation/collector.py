"""Filters derived rows for leaks and conflicts, one chunk at a time, and stores only the accepted rows."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.augmentation.base import RowGenerator
from commandset.splitting.delexicalization import hash_delexicalized_rows
from commandset.splitting.holdout_values import HoldoutValueMatcher
from commandset.storage.row_store import SplitIndex
from commandset.utils.arrays import Indices, Mask, get_evenly_spaced_indices, get_sorted_unique, is_in_sorted
from commandset.utils.hashing import Hashes, KeySet, hash_strings, hash_with_seed
from commandset.utils.normalization import compute_text_hashes, find_conflicts
from commandset.utils.row_schema import CHUNK_ROWS, create_constant_column

_MIN_ACCEPTANCE_RATE = 0.2  # Below this rate, a generator is considered exhausted.
_EMPTY_HASHES = np.empty(0, np.uint64)


class _StoredRows(NamedTuple):
    """The store indices and text hashes of accepted rows."""

    indices: Indices
    exact_hash: Hashes
    normalized_hash: Hashes

    def filter_rows(self, is_kept: Mask) -> _StoredRows:
        return _StoredRows(self.indices[is_kept], self.exact_hash[is_kept], self.normalized_hash[is_kept])


_EMPTY_ROWS = _StoredRows(np.empty(0, np.int64), _EMPTY_HASHES, _EMPTY_HASHES)


def _hash_rows(table: pa.Table) -> np.ndarray:
    """Return the exact text hash, normalized text hash and target hash of each row of `table`."""
    return np.stack([*compute_text_hashes(table["text"]), hash_strings(table["target"])], 1)


def _hash_pairs(normalized_hash: Hashes, target_hash: Hashes) -> Hashes:
    return normalized_hash ^ hash_with_seed(target_hash)


class AugmentedRowCollector:
    """Adds derived rows to `splits`. No added row has a held-out value, or a phrasing of `phrasing_splits`."""

    def __init__(
        self,
        splits: SplitIndex,
        value_matcher: HoldoutValueMatcher,
        phrasing_splits: Collection[str],
        on_progress: Callable[[int], None],
        languages: list[str],
    ) -> None:
        self._store, self._value_matcher, self._on_progress = splits.store, value_matcher, on_progress
        self._hash_phrasings = partial(hash_delexicalized_rows, languages=languages)
        shards = (shard for name in phrasing_splits for shard in splits.iter_shards(name))
        phrasings = (self._hash_phrasings(load()) for shard in shards for load in splits.get_chunk_loaders(shard))
        self._holdout_phrasings = get_sorted_unique(np.concatenate([_EMPTY_HASHES, *phrasings]))
        self.added_row_count = 0

        exact, normalized, target = self._store.compute_column(_hash_rows).T
        # Each part of a split is a pair of row indices and exact text hashes.
        self._parts = {name: [(rows, exact[rows])] for name, rows in splits.row_indices.items()}
        self._split_hashes = {name: KeySet(normalized[rows]) for name, rows in splits.row_indices.items()}
        kept = np.concatenate(list(splits.row_indices.values()))
        self._exact_hashes = KeySet(exact[kept])
        self._pair_hashes = KeySet(_hash_pairs(normalized[kept], target[kept]))
        # Dropped rows must not return: they were near-duplicates of held-out rows, or had conflicting targets.
        self._rejected = KeySet(get_sorted_unique(normalized[~is_in_sorted(normalized, np.sort(normalized[kept]))]))
        self._rejected.add_keys(find_conflicts(normalized[kept], target[kept], 0)[0])

    def add_rows(
        self, split: str, kind: str, generate_rows: RowGenerator, max_rows: int, required_rows: pa.Table | None = None
    ) -> int:
        """Add up to `max_rows` rows to `split`, starting with `required_rows`, and return the number added."""
        parts = [
            self._accept_rows(split, kind, required_rows[:max_rows], max_rows)[0] if required_rows else _EMPTY_ROWS
        ]
        row_count, attempts_per_row, is_exhausted = len(parts[0].indices), 1.15, False
        while row_count < max_rows and not is_exhausted:
            attempts = min(CHUNK_ROWS, int((max_rows - row_count) * attempts_per_row) + 20)
            rows, valid_count = self._accept_rows(split, kind, generate_rows(attempts), max_rows - row_count)
            parts.append(rows)
            row_count += len(rows.indices)
            attempts_per_row = 1.2 * attempts / max(1, valid_count)
            is_exhausted = valid_count < _MIN_ACCEPTANCE_RATE * attempts
            if row_count == max_rows or is_exhausted:
                # If two chunks gave one text different targets, the earlier is no more likely to be correct.
                parts = [part.filter_rows(~self._rejected.contains_keys(part.normalized_hash)) for part in parts]
                row_count = sum(len(part.indices) for part in parts)
            self._on_progress(self.added_row_count + row_count)
        indices = np.concatenate([part.indices for part in parts])
        self._parts[split].append((indices, np.concatenate([part.exact_hash for part in parts])))
        self.added_row_count += row_count
        return row_count

    def _accept_rows(self, split: str, kind: str, table: pa.Table, max_rows: int) -> tuple[_StoredRows, int]:
        """Store up to `max_rows` valid rows of `table`. Return them, and the number of valid rows before the limit."""
        if not len(table):
            return _EMPTY_ROWS, 0
        # Noise can empty a text that consisted only of punctuation.
        is_rejected = self._value_matcher.match_rows(table) | (pc.binary_length(table["text"]).to_numpy() == 0)
        if len(self._holdout_phrasings):
            is_rejected |= is_in_sorted(self._hash_phrasings(table), self._holdout_phrasings)
        if is_rejected.all():
            return _EMPTY_ROWS, 0
        table = table.filter(~is_rejected)
        exact, normalized, target = _hash_rows(table).T
        pairs = _hash_pairs(normalized, target)

        self._rejected.add_keys(find_conflicts(normalized, target, 0)[0])
        is_conflict = self._split_hashes[split].contains_keys(normalized) & ~self._pair_hashes.contains_keys(pairs)
        self._rejected.add_keys(normalized[is_conflict])
        is_rejected = self._exact_hashes.contains_keys(exact) | self._rejected.contains_keys(normalized)
        for name in self._split_hashes.keys() - {split}:
            is_rejected |= self._split_hashes[name].contains_keys(normalized)
        candidates = np.flatnonzero(~is_rejected)
        # One row per text is kept, in hash order, so that truncation to `max_rows` is unbiased.
        valid = candidates[np.unique(hash_with_seed(exact[candidates]), return_index=True)[1]]
        if not len(kept := valid[:max_rows]):
            return _EMPTY_ROWS, 0

        self._exact_hashes.add_keys(exact[kept])
        self._split_hashes[split].add_keys(normalized[kept])
        self._pair_hashes.add_keys(pairs[kept])
        table = table.take(kept).append_column("source", create_constant_column(kind, len(kept)))
        table = table.append_column("augmentation", pa.repeat(kind, len(kept)))
        indices = self._store.add_table(table.append_column("line", pa.array(np.zeros(len(kept), np.int32))))
        return _StoredRows(indices, exact[kept], normalized[kept]), len(valid)

    def finalize_splits(self, seed: int, augmented_row_count: int) -> dict[str, Indices]:
        """Return the row indices by split. A split that grew is shuffled, so that any slice has every kind of row.

        The last `augmented_row_count` rows added to train are augmented. The others are spaced evenly among them.
        """
        del self._exact_hashes, self._split_hashes, self._pair_hashes  # The shuffle needs their memory.
        rows_by_split = {}
        for name, parts in self._parts.items():
            rows = np.concatenate([indices for indices, _ in parts])
            if len(rows) > len(parts[0][0]):
                order = np.argsort(np.concatenate([hash_with_seed(exact, seed, "mix") for _, exact in parts]))
                original_count = len(rows) - augmented_row_count * (name == "train")
                is_original = np.zeros(len(rows), bool)
                is_original[get_evenly_spaced_indices(original_count, len(rows))] = True
                order[is_original], order[~is_original] = order[order < original_count], order[order >= original_count]
                rows = rows[order]
            rows_by_split[name] = rows
        return rows_by_split
