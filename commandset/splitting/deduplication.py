"""Groups near-duplicate rows so that they share a split, and drops exact duplicates and conflicting rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from commandset.errors import InputError, format_location, quote_value
from commandset.splitting.conflicts import find_target_conflicts
from commandset.splitting.row_index import UNASSIGNED, RowIndex, SplitIds
from commandset.storage.row_store import RowStore, UnresolvedFinding, resolve_findings
from commandset.utils.arrays import (
    Indices,
    Mask,
    get_run_start_indices,
    get_sorted_unique,
    is_in_sorted,
    mark_run_starts,
)
from commandset.utils.hashing import Hashes, hash_with_seed
from commandset.utils.normalization import find_conflicts

MAX_REPORTED_CASES = 1000  # applies separately to conflicts and to near-duplicates
_MAX_REPORTED_DUPLICATES = 20
_MAX_DROPPED_CONFLICT_SHARE = 0.002

# None refuses a conflict, unless no exact text has two targets and at most `_MAX_DROPPED_CONFLICT_SHARE` of the rows
# are involved. Any large corpus has a few near-duplicates with different labels.
type ConflictPolicy = Literal["refuse", "drop"] | None


@dataclass
class DuplicateGroups:
    """The retained rows, grouped by normalized text and ordered by `seeded_hash`."""

    row_indices: Indices
    is_group_start: Mask  # per row
    seeded_hash: Hashes  # per group, ascending
    requested_split: SplitIds  # per group
    dropped_counts: dict[str, int]
    cases: list[UnresolvedFinding]


def validate_conflict_policy(on_conflict: str | None) -> None:
    if on_conflict not in (None, "refuse", "drop"):
        raise InputError(f"on_conflict must be 'refuse' or 'drop', got {quote_value(on_conflict)}.")


def check_conflicting_texts(
    index: RowIndex, store: RowStore, on_conflict: ConflictPolicy
) -> tuple[Hashes, list[UnresolvedFinding]]:
    """Return the sorted exact hashes of the texts in conflict, and examples, or raise as `on_conflict` says."""
    rows = np.flatnonzero(index.exact_hash)
    exact, normalized = index.exact_hash[rows], index.normalized_hash[rows]
    hashes, examples = find_target_conflicts(
        store, rows, exact=exact, normalized=normalized, targets=index.target_hash[rows], max_count=MAX_REPORTED_CASES
    )
    cases = [("conflict", list(map(index.get_row_reference, rows[example].tolist()))) for example in examples]
    is_conflicting = is_in_sorted(normalized, hashes)
    if cases and on_conflict is None:
        exact_conflicts, _ = find_conflicts(exact[is_conflicting], index.target_hash[rows[is_conflicting]], 0)
        is_rare = is_conflicting.sum() <= _MAX_DROPPED_CONFLICT_SHARE * len(store)
        on_conflict = "drop" if is_rare and not len(exact_conflicts) else "refuse"
    if cases and on_conflict == "refuse":
        first, second, *_ = resolve_findings(store, cases[:1])[0]["rows"]
        first_meaning, explanation = quote_value(first["target"], 200), ""
        if first["text"] != second["text"]:
            first_meaning = f"{quote_value(first['text'])} means {first_meaning}"
            explanation = " Texts that differ only in case, spacing or punctuation count as one."
        remainder = f" {len(hashes) - 1:,} more texts have conflicting targets." if len(hashes) > 1 else ""
        raise InputError(
            f"{quote_value(second['text'])} means {quote_value(second['target'], 200)} here, "
            f"but {first_meaning} at {format_location(first['source'], first['line'])}.{explanation}{remainder} "
            "Correct one of them, or pass --on-conflict drop to leave both out.",
            second["source"],
            second["line"],
        )
    return get_sorted_unique(exact[is_conflicting]), cases


def group_near_duplicates(
    index: RowIndex, store: RowStore, seed: int, *, accepts_duplicates: Mask, on_conflict: ConflictPolicy
) -> DuplicateGroups:
    """Group rows by normalized text. `accepts_duplicates` marks the split ids that unassigned group members join."""
    conflict_hashes, cases = check_conflicting_texts(index, store, on_conflict)
    hashes = hash_with_seed(index.normalized_hash, seed)
    rows = np.argsort(hashes)
    if cases:
        rows = rows[~is_in_sorted(index.exact_hash, conflict_hashes)[rows]]
    hashes = hashes[rows]
    is_start = mark_run_starts(hashes)
    split_ids = index.requested_split[rows]
    is_kept = np.ones(len(rows), bool)
    dropped_counts = {"conflicts": len(store) - len(rows)}

    # Most groups have one row, so only the others are processed. The row that requests the highest split id
    # represents its group, and a row that requests another split is dropped.
    positions = np.flatnonzero(~(is_start & np.append(is_start[1:], True))) if len(rows) else rows
    members = rows[positions]
    order = np.lexsort((members, index.exact_hash[members], ~index.requested_split[members], hashes[positions]))
    members = members[order]
    representatives = members[get_run_start_indices(is_start[positions])]
    row_split, group_split = index.requested_split[members], index.requested_split[representatives]
    is_rejected = (row_split != group_split) & ~((row_split == UNASSIGNED) & accepts_duplicates[group_split])

    # Among the accepted rows, the first with each exact text is kept.
    accepted = np.flatnonzero(~is_rejected)
    accepted = accepted[np.argsort(index.exact_hash[members[accepted]], kind="stable")]
    is_first = mark_run_starts(index.exact_hash[members[accepted]])
    duplicates, originals = accepted[~is_first], accepted[get_run_start_indices(is_first)][~is_first]

    rows[positions], split_ids[positions] = members, group_split
    is_kept[positions[is_rejected]] = is_kept[positions[duplicates]] = False
    for kind, dropped_rows, kept_rows, max_cases in (
        ("twin", members[is_rejected], representatives[is_rejected], MAX_REPORTED_CASES),
        ("repeat", members[duplicates], members[originals], _MAX_REPORTED_DUPLICATES),
    ):
        dropped_counts[f"{kind}s"] = len(dropped_rows)
        cases += [
            (kind, [index.get_row_reference(int(dropped_rows[i])), index.get_row_reference(int(kept_rows[i]))])
            for i in np.argsort(dropped_rows)[:max_cases]
        ]
    return DuplicateGroups(
        rows[is_kept], is_start[is_kept], hashes[is_start], split_ids[is_start], dropped_counts, cases
    )
