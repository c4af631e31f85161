"""Assigns rows to leak-free splits: holdouts first, then train, val and test, then noise."""

import operator
import random
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.generation.noise import NoiseInjector
from commandset.generation.sampling import normalize_nfc
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.spans import SPAN_PATTERN, append_spans, extract_spans, strip_span_markers
from commandset.spec.loader import DatasetSpec
from commandset.spec.models import SplitSpec
from commandset.splitting.argument_types import validate_argument_types
from commandset.splitting.deduplication import ConflictPolicy, DuplicateGroups, group_near_duplicates
from commandset.splitting.delexicalization import VALUE_MASK, hash_masked_texts, mask_argument_values
from commandset.splitting.holdout_values import HoldoutValue, HoldoutValueMatcher
from commandset.splitting.row_index import (
    TEST,
    TRAIN,
    UNASSIGNED,
    VAL,
    RowIndex,
    SplitIds,
    build_row_index,
    validate_split_count,
    validate_tool_spellings,
)
from commandset.storage.manifest import BuildStatistics
from commandset.storage.row_store import RowStore, SplitIndex, resolve_findings
from commandset.utils.arrays import (
    Indices,
    Mask,
    get_sorted_unique,
    group_indices_by_label,
    is_duplicated,
    is_in_sorted,
)
from commandset.utils.hashing import Hashes, hash_strings, hash_with_seed, to_unit_interval
from commandset.utils.normalization import compute_text_hashes, find_conflicts, hash_normalized, normalize_texts


@dataclass(frozen=True)
class SplitResult:
    """Split assignments and row counts returned by `split_rows`."""

    split_index: SplitIndex
    statistics: BuildStatistics
    preassigned_split_names: set[str]  # the splits that sources requested
    sampled_split_names: set[str]  # the splits that received rows from the split method
    tool_names: set[str]  # the tools that the source rows call
    clean_row_indices: dict[str, Indices]  # the rows of each split before noise


def assign_shuffled_splits(
    groups: DuplicateGroups, index: RowIndex, fractions: SplitSpec, seed: int
) -> tuple[Indices, SplitIds]:
    """Shuffle the unassigned `groups` from input order and slice them. Return ordered rows and their split ids."""
    split_ids = groups.requested_split.copy()
    sort_keys = np.minimum.reduceat(groups.row_indices, np.flatnonzero(groups.is_group_start))
    unassigned = np.flatnonzero(split_ids == UNASSIGNED)
    order = unassigned[np.argsort(sort_keys[unassigned])].tolist()
    random.Random(seed).shuffle(order)
    train_end = max(1, int(fractions.train_fraction * len(order)))
    val_end = max(train_end, int(round(fractions.train_fraction + fractions.val, 12) * len(order)))
    split_ids[order[:train_end]], split_ids[order[train_end:val_end]], split_ids[order[val_end:]] = TRAIN, VAL, TEST
    sort_keys[order] = np.arange(-len(order), 0)
    group_ids = np.cumsum(groups.is_group_start) - 1
    row_order = np.argsort(sort_keys[group_ids], kind="stable")
    return groups.row_indices[row_order], split_ids[group_ids[row_order]]


def assign_stable_splits(
    groups: DuplicateGroups, index: RowIndex, fractions: SplitSpec, seed: int
) -> tuple[Indices, SplitIds]:
    """Assign `groups` by hash, the lowest to val and the highest to test. Return ordered rows and their split ids."""
    uniforms = to_unit_interval(groups.seeded_hash)
    sampled = np.full(len(uniforms), TRAIN, np.uint8)
    sampled[uniforms < fractions.val], sampled[uniforms >= 1 - fractions.test] = VAL, TEST
    del uniforms
    split_ids = np.where(groups.requested_split == UNASSIGNED, sampled, groups.requested_split)
    group_ids = np.cumsum(groups.is_group_start, dtype=np.int32) - 1
    required = [TRAIN, *[VAL] * bool(fractions.val), *[TEST] * bool(fractions.test)]
    pairs = _get_group_tool_pairs(groups, group_ids, index)
    # A move for one tool can leave another without a group in val or test, so repeat until nothing moves.
    while _ensure_tool_coverage(split_ids, groups, pairs, index.tool_names, required):
        pass
    return groups.row_indices, split_ids[group_ids]


def _get_group_tool_pairs(groups: DuplicateGroups, group_ids: np.ndarray, index: RowIndex) -> tuple[Indices, Indices]:
    """Return the sorted, distinct (group id, tool id) pairs of all calls in `groups`, as two arrays."""
    tool_count = np.int64(len(index.tool_names))
    pairs = group_ids * tool_count + index.tool_id[groups.row_indices]
    if len(index.extra_call_row):
        group_by_row = np.full(len(index.tool_id), -1)  # A dropped row is in no group.
        group_by_row[groups.row_indices] = group_ids
        extra_groups = group_by_row[index.extra_call_row]
        pairs = np.append(pairs, (extra_groups * tool_count + index.extra_call_tool_id)[extra_groups >= 0])
    return np.divmod(get_sorted_unique(pairs), tool_count)


def _ensure_tool_coverage(
    split_ids: SplitIds, groups: DuplicateGroups, pairs: tuple[Indices, Indices], names: list[str], required: list[int]
) -> bool:
    """Move the fewest groups that put every tool in every `required` split, and return whether any moved.

    A tool with too few groups gets all of them in train. `split_ids` is updated in place.
    """
    pair_group, pair_tool = pairs
    initial_ids = split_ids.copy()
    counts = np.zeros((len(names), TEST + 1), np.int64)  # group counts by tool and split
    for split_id in (TRAIN, VAL, TEST):
        counts[:, split_id] = np.bincount(pair_tool[split_ids[pair_group] == split_id], minlength=len(names))
    has_enough = counts.sum(axis=1) >= len(required)
    is_uncovered = (counts[:, required] == 0).any(axis=1)
    movable = np.flatnonzero(is_uncovered[pair_tool] & (groups.requested_split == UNASSIGNED)[pair_group])

    def move_group(group: int, destination: int) -> bool:
        tools = pair_tool[slice(*np.searchsorted(pair_group, [group, group + 1]))]
        is_last = counts[tools, split_ids[group]] == 1
        # Train has priority: only a move into train may remove a tool's last group from another split.
        if (is_last & has_enough[tools]).any() and (destination != TRAIN or counts[tools, TRAIN].all()):
            return False
        if destination != TRAIN and not has_enough[tools].all():
            return False
        counts[tools, split_ids[group]] -= 1
        counts[tools, destination] += 1
        split_ids[group] = destination
        return True

    for tool, indices in sorted(group_indices_by_label(pair_tool[movable]), key=lambda entry: names[entry[0]]):
        ascending = pair_group[movable[indices]].tolist()
        if not has_enough[tool]:
            for group in ascending:
                move_group(group, TRAIN)
            continue
        # Val takes the group with the lowest hash, test the highest and train the most central, because added
        # rows seldom change which groups those are.
        central = sorted(
            ascending, key=lambda i: (counts[tool, split_ids[i]] == 1, abs(int(groups.seeded_hash[i]) - 2**63))
        )
        for destination in required:
            for group in {TRAIN: central, VAL: ascending, TEST: ascending[::-1]}[destination]:
                if counts[tool, destination] or move_group(group, destination):
                    break
    return bool((split_ids != initial_ids).any())


SPLIT_METHODS = {"stable": assign_stable_splits, "shuffle": assign_shuffled_splits}


def _hash_phrasings(table: pa.Table) -> Hashes:
    if "marked" in table.column_names:
        return hash_normalized(normalize_texts(pc.replace_substring_regex(table["marked"], SPAN_PATTERN, VALUE_MASK)))
    masked = mask_argument_values(normalize_texts(table["text"]), ParsedTargets(table["target"]), include_names=False)
    return hash_masked_texts(masked)


def _select_phrasing_holdout(fraction: float, phrasings: Hashes, index: RowIndex, store: RowStore) -> Mask:
    """Select the unassigned rows of `fraction` of each tool's `phrasings`: at least one of several, and never all."""
    is_generated = store.compute_column(lambda table: np.full(len(table), "marked" in table.column_names))
    unassigned = np.flatnonzero(index.requested_split == UNASSIGNED)
    chosen = [phrasings[:0]]
    for _, indices in group_indices_by_label(index.tool_id[unassigned]):
        rows = unassigned[indices]
        # Adding rows from files must not change which phrasings are held out. The fraction therefore applies to
        # the spec's phrasings only. If those are too few, each phrasing is decided independently by its hash.
        candidates = get_sorted_unique(phrasings[rows[is_generated[rows]]])
        count = round(fraction * len(candidates))
        if len(candidates) < 2:
            candidates = get_sorted_unique(phrasings[rows])
            count = int((to_unit_interval(candidates) < fraction).sum())
        chosen.append(candidates[: min(len(candidates) - 1, max(1, count))])
    return (index.requested_split == UNASSIGNED) & is_in_sorted(phrasings, get_sorted_unique(np.concatenate(chosen)))


def _validate_values_found(name: str, values: list[HoldoutValue]) -> None:
    """Reject any of `values` that no row contains, because it may be misspelt.

    A list value may merely be unsampled with this seed, so it passes if another value of its argument was found.
    """
    found_args = {value.arg for value in values if value.is_found}
    for value in values:
        if not value.is_found and not (value.is_in_value_list and value.arg in found_args):
            raise InputError(
                f"in the holdout {quote_value(name)}, {quote_value(value.value)} matches nothing: no row assigns it to "
                f"{quote_value(value.arg)}. Correct the value or the argument's name, or add `optional: true`."
            )


def _select_holdout_rows(name: str, index: RowIndex, store: RowStore, spec: DatasetSpec, seed: int) -> Mask:
    holdout = spec.model.holdout[name]
    if holdout.phrasings:
        phrasings = hash_with_seed(store.compute_column(_hash_phrasings), seed, name)
        is_selected = _select_phrasing_holdout(holdout.phrasings, phrasings, index, store)
        if not is_selected.any() and not holdout.optional:
            raise InputError(
                f"holdout {quote_value(name)} matches nothing: no tool has more than one phrasing. "
                "Give a tool two or more phrasings."
            )
        return is_selected
    matcher = HoldoutValueMatcher(spec, name)
    is_selected = store.compute_column(matcher.match_rows)
    if not holdout.optional:
        _validate_values_found(name, matcher.values)
    return is_selected


def assign_holdouts(index: RowIndex, store: RowStore, spec: DatasetSpec, seed: int) -> None:
    """Set `index.requested_split` of each row that a holdout of `spec` matches to the first such holdout."""
    is_assigned = np.zeros(len(store), bool)
    # Holdouts with `args` come first, because a held-out value must not occur in any other split.
    for name in sorted(spec.model.holdout, key=lambda name: not spec.model.holdout[name].args):
        with spec.document.attach_location(("holdout", name)):
            is_selected = _select_holdout_rows(name, index, store, spec, seed)
            index.requested_split[is_selected & ~is_assigned] = index.split_names.index(name)
            is_assigned |= is_selected
            if is_assigned.all():
                raise InputError(
                    f"holdout {quote_value(name)} matches everything, and leaves no row to train on. Hold out less."
                )


def add_noise(
    rows: Indices, index: RowIndex, store: RowStore, noise: NoiseInjector, rates: dict[str, float], seed: int
) -> Indices:
    """Return `rows` with some generated rows replaced by noisy copies, which are added to `store`.

    This runs after split assignment, so that noise cannot cause a leak.
    """
    is_eligible = np.zeros(len(store), bool)
    is_eligible[rows] = True
    # Where near-duplicates have different targets, their case or punctuation determines the target.
    is_eligible &= ~is_in_sorted(index.normalized_hash, find_conflicts(index.normalized_hash, index.target_hash, 0)[0])
    parts, text_hashes = [], store.compute_column(lambda table: hash_strings(table["text"]))
    for chunk_rows, table in store.iter_chunks():
        if "marked" not in table.column_names:
            continue
        # Seeded by the text, so that a row's noise does not depend on other rows.
        hashes = text_hashes[chunk_rows]
        hits = np.array([to_unit_interval(hash_with_seed(hashes, seed, kind)) < rate for kind, rate in rates.items()])
        indices = np.flatnonzero(hits.any(axis=0) & is_eligible[chunk_rows])
        if not len(indices):
            continue
        chosen = table.take(indices)
        kinds = ([kind for kind, hit in zip(rates, row, strict=True) if hit] for row in hits.T[indices].tolist())
        seeds = hash_with_seed(hashes[indices], seed, "noise").tolist()
        pairs = chosen["marked"].to_pylist(), chosen["target"].to_pylist()
        marked = pa.array(map(noise.apply_noise, *pairs, kinds, seeds, strict=True), pa.string())
        noisy = chosen.drop_columns("marked").set_column(0, "text", normalize_nfc(strip_span_markers(marked)))
        if "spans" in noisy.column_names:
            # The markers of a row that a review has corrected belong to its old target.
            marked_spans = extract_spans(chosen["marked"].combine_chunks()).to_pylist()
            is_current = list(map(operator.eq, marked_spans, chosen["spans"].to_pylist(), strict=True))
            noisy = append_spans(noisy.drop_columns("spans"), pc.if_else(is_current, marked, ""))
        has_text = noisy["text"].to_numpy() != ""
        parts.append(
            (indices + chunk_rows.start, store.add_table(noisy), *compute_text_hashes(noisy["text"]), has_text)
        )
    if not parts:
        return rows

    clean_rows, noisy_rows, exact, normalized, has_text = map(np.concatenate, zip(*parts, strict=True))
    # A noisy text is discarded if it equals another row, or if the noise made it a near-duplicate of one.
    is_new = ~is_in_sorted(exact, np.sort(text_hashes)) & ~is_duplicated(exact)
    has_no_collision = (normalized == index.normalized_hash[clean_rows]) | (
        ~is_in_sorted(normalized, np.sort(index.normalized_hash)) & ~is_duplicated(normalized)
    )
    is_accepted = has_text & is_new & has_no_collision
    replacements = np.arange(len(is_eligible))
    replacements[clean_rows[is_accepted]] = noisy_rows[is_accepted]
    return replacements[rows]


def split_rows(
    tables: Iterable[pa.Table],
    store: RowStore,
    spec: DatasetSpec,
    seed: int,
    noise: NoiseInjector,
    *,
    on_conflict: ConflictPolicy,
    inline_tool_names: Collection[str] = (),
) -> SplitResult:
    """Store and split `tables`. `inline_tool_names`, the tools that rows declare, is read once they are consumed."""
    model = spec.model
    # Near-duplicates go to the highest split id, so value holdouts are numbered last to take precedence.
    index = build_row_index(tables, store, sorted(model.holdout, key=lambda name: bool(model.holdout[name].args)))
    read_count = len(store)
    validate_tool_spellings(index, store, {*spec.tools, *inline_tool_names}, spec.tools)
    validate_argument_types(store, index.tool_names, {*spec.tools, *inline_tool_names})
    assign_holdouts(index, store, spec, seed)
    # A preassigned test split never grows: unassigned near-duplicates of its rows are dropped instead.
    is_extensible = np.array([name == "train" or name in model.holdout for name in index.split_names])
    groups = group_near_duplicates(index, store, seed, accepts_duplicates=is_extensible, on_conflict=on_conflict)
    if not len(groups.row_indices):
        raise InputError("every row has a conflicting target, so none is left. Correct the targets.")
    clean_rows, split_ids = SPLIT_METHODS[model.split.method](groups, index, model.split, seed)
    rows = add_noise(clean_rows, index, store, noise, model.noise.rates, seed) if model.noise.rates else clean_rows

    ordered_names = dict.fromkeys(["train", "val", "test", *model.holdout, *index.split_names[1:]])
    rows_by_split = {name: rows[split_ids == index.split_names.index(name)] for name in ordered_names}
    rows_by_split = {name: indices for name, indices in rows_by_split.items() if len(indices)}
    if "train" not in rows_by_split:
        raise InputError(
            f"no row is left for train: all belong to {', '.join(rows_by_split)}. "
            "Add training rows, hold out less, or pass --resplit to ignore the split column."
        )
    statistics = BuildStatistics(
        read=read_count,
        written=len(rows),
        repeats=groups.dropped_counts["repeats"],
        conflicts=groups.dropped_counts["conflicts"],
        twins=groups.dropped_counts["twins"],
        noised=int((rows != clean_rows).sum()),
        sequences=0,
        unusable={},
        widened={},
        left_out=resolve_findings(store, groups.cases),
        notes=[],
    )
    is_sampled = np.zeros(read_count, bool)
    is_sampled[groups.row_indices[groups.is_group_start][groups.requested_split == UNASSIGNED]] = True
    sampled_names = {index.split_names[i] for i in np.flatnonzero(np.bincount(split_ids[is_sampled[clean_rows]]))}
    splits = SplitIndex(store, rows_by_split)
    validate_split_count(splits.row_indices)
    clean_indices = (
        {name: clean_rows[split_ids == index.split_names.index(name)] for name in rows_by_split}
        if model.noise.rates
        else rows_by_split
    )
    return SplitResult(
        splits, statistics, index.preassigned_split_names, sampled_names, set(index.tool_names), clean_indices
    )
