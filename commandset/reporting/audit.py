"""Builds the audit result (leaks, conflicts, missing tools) and the dataset report from dataset statistics."""

import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, combinations

import numpy as np

from char_tokenizer.format import RESERVED
from commandset.reporting.statistics import DatasetStatistics
from commandset.splitting.conflicts import find_target_conflicts
from commandset.storage.manifest import AuditResult, DatasetReport, LeakCounts, SampleRow
from commandset.storage.row_store import RowReference, UnresolvedFinding, resolve_findings
from commandset.utils.arrays import is_in_sorted
from commandset.utils.hashing import Hashes

MAX_FINDINGS_PER_KIND = 10  # per split
_MAX_REPORT_SAMPLES = 400


class _SplitAuditor:
    def __init__(self, statistics: DatasetStatistics) -> None:
        self.row_indices, self.statistics = statistics.split_index.row_indices, statistics
        self.findings: list[UnresolvedFinding] = []

    def get_hashes(self, split: str, kind: str) -> Hashes:
        return self.statistics.splits[split].hashes[kind]

    def get_row_reference(self, split: str, index: int) -> RowReference:
        return int(self.row_indices[split][index]), split

    def count_overlap(self, splits: list[str], other_split: str, kinds: tuple[str, ...]) -> dict[str, dict[str, int]]:
        """Count the rows of each of `splits` that occur in `other_split`, cumulatively over the hash `kinds`."""
        is_matched = {split: np.zeros(len(self.row_indices[split]), bool) for split in splits}
        counts: dict[str, dict[str, int]] = {split: {} for split in splits}
        for kind in kinds:
            other_hashes = self.get_hashes(other_split, kind)
            sorted_hashes = np.sort(other_hashes)
            for split in splits:
                hashes = self.get_hashes(split, kind)
                is_new_match = is_in_sorted(hashes, sorted_hashes) & ~is_matched[split]
                for index in np.flatnonzero(is_new_match)[:MAX_FINDINGS_PER_KIND].tolist():
                    match = int(np.argmax(other_hashes == hashes[index]))
                    references = [self.get_row_reference(split, index), self.get_row_reference(other_split, match)]
                    self.findings.append((kind, references))
                is_matched[split] |= is_new_match
                counts[split][kind] = int(is_matched[split].sum())
        return counts

    def count_conflicts(self) -> int:
        names = list(self.row_indices)
        offsets = np.cumsum([0, *map(len, self.row_indices.values())])
        exact, normalized, targets = (
            np.concatenate([self.get_hashes(name, kind) for name in names])
            for kind in ("exact", "normalized", "target")
        )
        conflicts, examples = find_target_conflicts(
            self.statistics.split_index.store,
            np.concatenate(list(self.row_indices.values())),
            exact=exact,
            normalized=normalized,
            targets=targets,
            max_count=MAX_FINDINGS_PER_KIND,
        )
        for indices in examples:
            split_ids = np.searchsorted(offsets, indices, side="right") - 1
            split_names = [names[split_id] for split_id in split_ids]
            references = list(map(self.get_row_reference, split_names, indices - offsets[split_ids], strict=True))
            self.findings.append(("conflict", references))
        return len(conflicts)


def build_audit_result(statistics: DatasetStatistics) -> AuditResult:
    auditor, split_index = _SplitAuditor(statistics), statistics.split_index
    eval_splits = [name for name in split_index.row_indices if name != "train"]
    conflict_count = auditor.count_conflicts()
    kinds = ("exact", "normalized", "template")
    train_overlap = auditor.count_overlap(eval_splits, "train", kinds) if "train" in split_index.row_indices else {}
    leaks = {
        split: LeakCounts(exact=counts["exact"], normalized=counts["normalized"], template=counts["template"])
        for split, counts in train_overlap.items()
    }
    shared: dict[str, dict[str, int]] = {}
    for first, second in combinations(eval_splits, 2):
        if row_count := auditor.count_overlap([second], first, ("normalized",))[second]["normalized"]:
            shared.setdefault(second, {})[first] = row_count
    for name, split in statistics.splits.items():
        auditor.findings += [
            ("unseen_character", [auditor.get_row_reference(name, row)]) for row in split.unseen_counter.example_indices
        ]
    auditor.findings += [
        ("held_out", [auditor.get_row_reference("train", row)])
        for row in statistics.holdout_leak_indices[:MAX_FINDINGS_PER_KIND]
    ]
    has_near_duplicates = shared or any(overlap["normalized"] for overlap in leaks.values())
    tools = {tool for split in statistics.splits.values() for tool in split.tool_counts}
    return AuditResult(
        ok=not (conflict_count or has_near_duplicates or statistics.holdout_leak_indices),
        sizes=split_index.sizes,
        conflicts=conflict_count,
        leaks=leaks,
        shared=shared,
        held_out_in_train=len(statistics.holdout_leak_indices),
        missing_tools={name: sorted(tools - set(split.tool_counts)) for name, split in statistics.splits.items()},
        unseen={name: split.unseen_counter.summary for name, split in statistics.splits.items()},
        findings=resolve_findings(split_index.store, auditor.findings),
    )


def _compute_percentile(lengths: dict[int, int], fraction: float) -> int:
    """Return the nearest-rank percentile: the length at index ceil(fraction * n) - 1 of the sorted lengths."""
    rank = math.ceil(fraction * sum(lengths.values()))
    return next(length for length, count in zip(lengths, accumulate(lengths.values()), strict=True) if count >= rank)


def _sort_by_frequency(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def _collect_samples(statistics: DatasetStatistics) -> list[SampleRow]:
    by_split = (
        [sample for tool in _sort_by_frequency(split.tool_counts) for sample in split.samples[tool]]
        for split in statistics.splits.values()
    )
    return [sample for samples in by_split for sample in samples[: _MAX_REPORT_SAMPLES // len(statistics.splits)]]


def _count_train_overlap(statistics: DatasetStatistics, kind: str) -> dict[str, int]:
    """Count, for each evaluation split, the rows whose hash of type `kind` also occurs in train."""
    train_hashes = np.sort(statistics.splits["train"].hashes[kind])
    eval_splits = {name: split for name, split in statistics.splits.items() if name != "train"}
    return {name: int(is_in_sorted(split.hashes[kind], train_hashes).sum()) for name, split in eval_splits.items()}


def build_dataset_report(statistics: DatasetStatistics, vocab_size: int | None = None) -> DatasetReport:
    with ThreadPoolExecutor(1) as pool:  # Both threads mostly sort, which releases the GIL.
        audit_future = pool.submit(build_audit_result, statistics)
        target_overlap = _count_train_overlap(statistics, "target")
        delexicalized_overlap = _count_train_overlap(statistics, "wording")
        arguments, audit = statistics.coverage.build_summary(), audit_future.result()
    lengths = dict(sorted(statistics.length_counts.items()))
    tools = {name: _sort_by_frequency(split.tool_counts) for name, split in statistics.splits.items()}
    token_count = sum(length * count for length, count in lengths.items())
    return DatasetReport(
        sizes=statistics.split_index.sizes,
        tools=tools["train"],
        max_len=max(lengths),
        p50_len=_compute_percentile(lengths, 0.5),
        p95_len=_compute_percentile(lengths, 0.95),
        vocab_size=vocab_size or len(RESERVED) + len(statistics.vocabulary),
        tools_by_split=tools,
        several_calls={name: split.multi_call_row_count for name, split in statistics.splits.items()},
        calls=_sort_by_frequency(statistics.call_counts),
        unk={name: unseen["count"] for name, unseen in audit["unseen"].items()},
        lengths={str(length): count for length, count in lengths.items()},
        padding_waste=round(1 - token_count / (max(lengths) * sum(lengths.values())), 4),
        targets_in_train=target_overlap,
        wordings_in_train=delexicalized_overlap,
        arguments=arguments,
        samples=_collect_samples(statistics),
        span_samples=statistics.span_sampler.get_samples(),
        audit=audit,
    )
