"""Collects the statistics for the audit and the report in one pass over the splits.

Argument values are counted by hash, to limit memory use.
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from char_tokenizer.codec import to_code_points
from char_tokenizer.format import SEPARATOR
from commandset.reporting.span_samples import SpanSampler
from commandset.schema.argument_table import JSON_TYPES, ParsedTargets, get_json_type_ids
from commandset.schema.json_values import canonicalize_value, to_json
from commandset.splitting.delexicalization import hash_delexicalized_texts, hash_masked_texts, mask_argument_values
from commandset.storage.manifest import ArgumentCoverage, ArgumentSummary, SampleRow, UnseenCharacters
from commandset.storage.row_store import SplitIndex, TableLoader
from commandset.utils.arrays import (
    Indices,
    Mask,
    compute_encoded_lengths,
    get_sorted_unique,
    group_indices_by_label,
    is_in_sorted,
    mark_run_starts,
    to_utf8,
)
from commandset.utils.hashing import Hashes, hash_strings
from commandset.utils.normalization import hash_normalized, normalize_texts
from commandset.utils.resources import map_in_threads

HASH_KINDS = ("exact", "normalized", "template", "wording", "target")
_TOP_VALUE_COUNT = 8
_MAX_UNSEEN_EXAMPLES = 5
_SAMPLES_PER_TOOL = 2

HashCounts = tuple[Hashes, Indices]
HoldoutValues = Iterable[Mapping[str, list[Any]]]  # one mapping of argument -> values per holdout split


def _merge_counts(parts: list[HashCounts]) -> HashCounts:
    hashes, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(hashes)
    starts = np.flatnonzero(mark_run_starts(hashes[order]))
    return hashes[order[starts]], np.add.reduceat(counts[order], starts)


@dataclass(frozen=True)
class ValueCounts:
    """Value counts of one argument in one chunk."""

    tool: str
    argument_name: str
    types: list[int]
    counts: HashCounts
    top_values: dict[int, str]  # hash -> value, for the most frequent values


def group_by_argument(parsed_targets: ParsedTargets) -> Iterator[tuple[str, str, Indices]]:
    """Yield each (tool, argument) pair in `parsed_targets`, with the indices of its argument entries."""
    entries, name_count = parsed_targets.entries, len(parsed_targets.entries.names)
    pair_ids = parsed_targets.call_tool_ids[entries.call_indices] * name_count + entries.name_ids
    for pair_id, indices in group_indices_by_label(pair_ids):
        yield parsed_targets.tool_names[pair_id // name_count], entries.names[pair_id % name_count], indices


def count_argument_values(parsed_targets: ParsedTargets) -> list[ValueCounts]:
    entries = parsed_targets.entries
    hashes, types = hash_strings(entries.values), get_json_type_ids(entries.values)
    value_counts = []
    for tool, name, indices in group_by_argument(parsed_targets):
        value_ids, counts = np.unique(entries.value_ids[indices], return_counts=True)
        top_ids = value_ids[np.argsort(-counts, kind="stable")[:_TOP_VALUE_COUNT]]
        value_counts.append(
            ValueCounts(
                tool=tool,
                argument_name=name,
                types=np.flatnonzero(np.bincount(types[value_ids])).tolist(),
                counts=(hashes[value_ids], counts),
                top_values=dict(zip(hashes[top_ids].tolist(), entries.values.take(top_ids).to_pylist(), strict=True)),
            )
        )
    return value_counts


@dataclass
class _ValueCounter:
    types: set[int] = field(default_factory=set)
    counts: dict[str, list[HashCounts]] = field(default_factory=dict)  # by split
    top_values: dict[int, str] = field(default_factory=dict)

    def add_counts(self, split: str, values: ValueCounts) -> None:
        self.types.update(values.types)
        self.top_values |= values.top_values
        parts = self.counts.setdefault(split, [])
        parts.append(values.counts)
        if len(parts) > 32 and sum(len(hashes) for hashes, _ in parts[1:]) > len(parts[0][0]):
            parts[:] = [_merge_counts(parts)]

    def build_summary(self) -> ArgumentSummary:
        splits = {split: _merge_counts(parts) for split, parts in self.counts.items()}
        train_hashes = splits["train"][0] if "train" in splits else np.empty(0, np.uint64)
        top_hashes = np.fromiter(self.top_values, np.uint64)
        totals = np.zeros(len(top_hashes), np.int64)
        coverage = {}
        for split, (hashes, counts) in splits.items():
            unseen = 0 if split == "train" else int((~is_in_sorted(hashes, train_hashes)).sum())
            coverage[split] = ArgumentCoverage(rows=int(counts.sum()), distinct=len(hashes), unseen_in_train=unseen)
            totals += counts.take(np.searchsorted(hashes, top_hashes), mode="clip") * is_in_sorted(top_hashes, hashes)
        top = sorted(zip(self.top_values.values(), totals.tolist(), strict=True), key=lambda pair: (-pair[1], pair[0]))
        return ArgumentSummary(
            types=sorted(JSON_TYPES[type_id] for type_id in self.types),
            splits=coverage,
            top=[[value, count] for value, count in top[:_TOP_VALUE_COUNT]],
        )


class ValueCoverage:
    def __init__(self) -> None:
        self._counters: dict[tuple[str, str], _ValueCounter] = defaultdict(_ValueCounter)

    def add_counts(self, split: str, value_counts: list[ValueCounts]) -> None:
        for values in value_counts:
            self._counters[values.tool, values.argument_name].add_counts(split, values)

    def build_summary(self) -> dict[str, dict[str, ArgumentSummary]]:
        by_tool: dict[str, dict[str, ArgumentSummary]] = {}
        for (tool, name), counter in sorted(self._counters.items()):
            by_tool.setdefault(tool, {})[name] = counter.build_summary()
        return by_tool


def find_unseen_characters(vocabulary: Collection[str], strings: pa.Array | pa.ChunkedArray) -> set[str]:
    # Remove in-vocabulary ASCII bytes before decoding, which usually leaves nothing to decode.
    known_ascii = "".join(filter(str.isascii, vocabulary)).encode()
    remainder = to_utf8(strings)[0].tobytes().translate(None, known_ascii).decode()
    return set(map(chr, np.flatnonzero(np.bincount(to_code_points(remainder))).tolist())).difference(vocabulary)


def _count_occurrences(characters: set[str], strings: pa.ChunkedArray) -> tuple[int, Mask]:
    """Return the total count of `characters` in `strings`, and a mask of the rows that contain any."""
    is_match = np.isin(to_code_points(to_utf8(strings)[0].tobytes().decode()), list(map(ord, characters)), kind="table")
    ends = np.cumsum(pc.utf8_length(strings).to_numpy())
    return int(is_match.sum()), np.diff(np.searchsorted(np.flatnonzero(is_match), ends), prepend=0) > 0


class UnseenCharacterCounter:
    """Counts the characters of one split that would be encoded as UNK."""

    def __init__(self, vocabulary: Collection[str]) -> None:
        self.vocabulary = vocabulary
        self.summary = UnseenCharacters(characters=[], count=0, rows=0, unproducible_targets=0, examples=[])
        self.example_indices: list[int] = []  # row indices within the split

    def add_rows(self, table: pa.Table, start: int) -> None:
        characters = set().union(*(find_unseen_characters(self.vocabulary, table[name]) for name in ("text", "target")))
        if not characters:
            return
        text_count, text_mask = _count_occurrences(characters, table["text"])
        target_count, target_mask = _count_occurrences(characters, table["target"])
        summary = self.summary
        summary["characters"] = sorted(characters.union(summary["characters"]))
        summary["count"] += text_count + target_count
        summary["rows"] += int((text_mask | target_mask).sum())
        summary["unproducible_targets"] += int(target_mask.sum())
        examples = table["target"].filter(target_mask).unique()[:_MAX_UNSEEN_EXAMPLES].to_pylist()
        summary["examples"] = list(dict.fromkeys(summary["examples"] + examples))[:_MAX_UNSEEN_EXAMPLES]
        indices = (start + np.flatnonzero(text_mask | target_mask)).tolist()
        self.example_indices = (self.example_indices + indices)[:_MAX_UNSEEN_EXAMPLES]


def find_holdout_rows(parsed_targets: ParsedTargets, holdout_values: HoldoutValues) -> Indices:
    """Return the indices of the rows whose calls contain any of `holdout_values`."""
    leaves, rows = parsed_targets.get_leaf_entries(), [np.empty(0, np.int64)]
    for arg, values in (item for split in holdout_values for item in split.items()):
        if arg in leaves.names:
            json_values = [to_json(canonicalize_value(value)) for value in values]
            literals = pa.array([*json_values, *(f"{literal}.0" for literal in json_values)], pa.string())
            is_holdout = pc.is_in(leaves.values, literals).to_numpy(zero_copy_only=False)
            rows.append(leaves.row_indices[is_holdout[leaves.value_ids] & (leaves.name_ids == leaves.names.index(arg))])
    return get_sorted_unique(np.concatenate(rows))


class ChunkStatistics:
    """Statistics of one chunk that do not depend on other chunks."""

    def __init__(self, split: str, shard_index: int, load_table: TableLoader, languages: Sequence[str]) -> None:
        self.split, self.shard_index, table = split, shard_index, load_table()
        texts, targets = table["text"], table["target"]
        self.table, self.parsed_targets, normalized = table, ParsedTargets(targets), normalize_texts(texts)
        masked = mask_argument_values(normalized, self.parsed_targets)
        self.hashes = (  # in the order of HASH_KINDS
            hash_strings(texts),
            hash_normalized(normalized),
            hash_masked_texts(masked),
            hash_delexicalized_texts(masked, languages),
            hash_strings(targets),
        )
        self.value_counts = count_argument_values(self.parsed_targets)
        lengths, counts = np.unique(compute_encoded_lengths(table), return_counts=True)
        self.length_counts = dict(zip(lengths.tolist(), counts.tolist(), strict=True))


@dataclass
class SplitStatistics:
    hashes: dict[str, Hashes]  # hash kind -> one hash per row
    unseen_counter: UnseenCharacterCounter
    row_count: int = 0
    multi_call_row_count: int = 0
    tool_counts: Counter[str] = field(default_factory=Counter)  # rows that contain a call of each tool
    samples: dict[str, list[SampleRow]] = field(default_factory=lambda: defaultdict(list))  # by first tool


class DatasetStatistics:
    """Accumulates statistics over each split's shards, train first. A `vocabulary` of None is fitted on train."""

    def __init__(
        self,
        splits: SplitIndex,
        vocabulary: Collection[str] | None = None,
        holdout_values: HoldoutValues = (),
        languages: Sequence[str] = (),
    ) -> None:
        self.split_index, self.holdout_values, self.languages = splits, holdout_values, languages
        self.holdout_leak_indices: list[int] = []  # indices of the training rows that contain a holdout value
        self.should_fit_vocabulary = vocabulary is None
        self.vocabulary = set(SEPARATOR if vocabulary is None else vocabulary)
        self.splits = {
            name: SplitStatistics(
                {kind: np.empty(size, np.uint64) for kind in HASH_KINDS}, UnseenCharacterCounter(self.vocabulary)
            )
            for name, size in splits.sizes.items()
        }
        self.length_counts: Counter[int] = Counter()
        self.call_counts: Counter[str] = Counter()  # by tool
        self.coverage = ValueCoverage()
        self.span_sampler = SpanSampler()
        self.row_count = 0

    def scan_all_chunks(self, on_progress: Callable[[int], None] = lambda row_count: None) -> DatasetStatistics:
        for _ in self.scan_chunks():
            on_progress(self.row_count)
        return self

    def scan_chunks(self) -> Iterator[ChunkStatistics]:
        """Accumulate and yield each chunk. All shards share one thread pool, which works while the next one loads."""
        chunks = (
            partial(ChunkStatistics, name, shard_index, loader, self.languages)
            for name in self.splits
            for shard_index, shard in enumerate(self.split_index.iter_shards(name))
            for loader in self.split_index.get_chunk_loaders(shard)
        )
        for chunk in map_in_threads(operator.call, chunks):
            self._add_chunk(chunk.split, chunk)
            yield chunk

    def _add_chunk(self, name: str, chunk: ChunkStatistics) -> None:
        split, texts, targets = self.splits[name], chunk.table["text"], chunk.table["target"]
        for kind, hashes in zip(HASH_KINDS, chunk.hashes, strict=True):
            split.hashes[kind][split.row_count : split.row_count + len(texts)] = hashes
        if (name == "train" or "train" not in self.splits) and self.should_fit_vocabulary:
            for strings in (texts, targets):
                self.vocabulary |= find_unseen_characters(self.vocabulary, strings)
        else:
            split.unseen_counter.add_rows(chunk.table, split.row_count)
        if name == "train" and self.holdout_values:
            leak_indices = split.row_count + find_holdout_rows(chunk.parsed_targets, self.holdout_values)
            self.holdout_leak_indices += leak_indices.tolist()
        self.length_counts.update(chunk.length_counts)
        self.coverage.add_counts(name, chunk.value_counts)

        parsed_targets, tools = chunk.parsed_targets, chunk.parsed_targets.tool_names
        for counter, tool_ids in (
            (split.tool_counts, parsed_targets.get_row_tool_pairs()[1]),
            (self.call_counts, parsed_targets.call_tool_ids),
        ):
            counter.update(dict(zip(tools, np.bincount(tool_ids).tolist(), strict=True)))
        split.multi_call_row_count += int(parsed_targets.is_list.sum())
        for tool_id, tool in enumerate(tools):
            if missing_count := _SAMPLES_PER_TOOL - len(split.samples[tool]):
                for index in np.flatnonzero(parsed_targets.row_tool_ids == tool_id)[:missing_count].tolist():
                    text, target = texts[index].as_py(), targets[index].as_py()
                    split.samples[tool].append(SampleRow(split=name, tool=tool, text=text, target=target))
        self.span_sampler.add_rows(chunk.table, parsed_targets.row_tool_ids, chunk.hashes[0])
        split.row_count += len(texts)
        self.row_count += len(texts)
