"""Sample the expansions of a tool's sentences without replacement, and render them as row tables."""

import math
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError
from commandset.generation.compiler import CompiledSentence
from commandset.generation.grammar import (
    ExpansionIndices,
    GrammarNode,
    RenderContext,
    RenderedBatch,
    collapse_spaces,
    get_index_dtype,
    merge_rendered_groups,
    render_node_group,
)
from commandset.schema.spans import strip_span_markers
from commandset.schema.target_batch import serialize_targets
from commandset.utils.arrays import Indices, get_sorted_unique, group_indices_by_label, is_in_sorted, to_utf8
from commandset.utils.hashing import apply_splitmix64, derive_seed, hash_with_seed
from commandset.utils.row_schema import CHUNK_ROWS, create_constant_column

SentenceSample = tuple[CompiledSentence, ExpansionIndices]

_MAX_BATCH_CHARACTERS = 32 * 2**20
_MAX_SAMPLING_ROUNDS = 4  # rounds of random sampling before the strided walk replaces duplicates


def _group_by_structure(sentences: Iterable[CompiledSentence]) -> list[list[int]]:
    """Return the indices of `sentences`, in groups that can be sampled and rendered together."""
    groups: dict[Hashable, list[int]] = {}
    for index, sentence in enumerate(sentences):
        groups.setdefault(sentence.structure_key, []).append(index)
    return list(groups.values())


def _iter_batches(samples: Iterable[SentenceSample]) -> Iterator[list[SentenceSample]]:
    batch: list[SentenceSample] = []
    row_count = character_count = 0
    for sentence, indices in samples:
        chunk_size = min(CHUNK_ROWS, _MAX_BATCH_CHARACTERS // sentence.max_row_length + 1)
        for start in range(0, len(indices), chunk_size):
            chunk = indices[start : start + chunk_size]
            row_count, character_count = row_count + len(chunk), character_count + len(chunk) * sentence.max_row_length
            if batch and (row_count > CHUNK_ROWS or character_count > _MAX_BATCH_CHARACTERS):
                yield batch
                batch, row_count, character_count = [], len(chunk), len(chunk) * sentence.max_row_length
            batch.append((sentence, chunk))
    if batch:
        yield batch


def _render_samples(batch: list[SentenceSample], sizes: Indices, context: RenderContext) -> RenderedBatch:
    rendered, labels = [], np.empty(len(batch), np.int64)
    for label, group in enumerate(_group_by_structure(sentence for sentence, _ in batch)):
        labels[group] = label
        nodes, indices = [batch[i][0].node for i in group], np.concatenate([batch[i][1] for i in group])
        rendered.append(render_node_group(nodes, np.repeat(np.arange(len(group)), sizes[group]), indices, context))
    if len(rendered) == 1:
        return rendered[0]
    return merge_rendered_groups(rendered, group_indices_by_label(np.repeat(labels, sizes)))


def normalize_nfc(texts: pa.Array) -> pa.Array:
    """Normalize `texts`. Each segment is in NFC, but a leading accent may combine with the preceding letter."""
    if to_utf8(texts)[0].max() < 128:
        return texts
    return pa.array([unicodedata.normalize("NFC", text.strip()) for text in texts.to_pylist()], pa.string())


def _build_table(batch: list[SentenceSample], *, use_markers: bool) -> pa.Table:
    sentences, sizes = [sentence for sentence, _ in batch], np.array([len(indices) for _, indices in batch])
    first, row_count = sentences[0], int(sizes.sum())

    def broadcast_to_rows(sentence_values: list[Any]) -> pa.Array:
        return pa.array(sentence_values, pa.string()).take(np.repeat(np.arange(len(sizes)), sizes))

    rendered = _render_samples(batch, sizes, RenderContext(first.tool, use_markers=use_markers))
    texts, values = normalize_nfc(collapse_spaces(rendered.text)), dict(rendered.values)
    for arg in {arg for sentence in sentences for arg in sentence.fixed_args}:
        fixed_values = broadcast_to_rows([sentence.fixed_args.get(arg) for sentence in sentences])
        values[arg] = pc.coalesce(values[arg], fixed_values) if arg in values else fixed_values
    splits = [sentence.raw_spec.split for sentence in sentences]
    columns = {
        "text": normalize_nfc(strip_span_markers(texts)) if use_markers else texts,
        "target": serialize_targets(first.tool, values, row_count, first.spec.tools),
        "split": broadcast_to_rows(splits) if any(splits) else pa.nulls(row_count, pa.string()),
        "source": create_constant_column(first.document.source, row_count),
        "line": np.repeat(np.array([sentence.line_number for sentence in sentences], np.int32), sizes),
        "tool": create_constant_column(first.tool.name, row_count),
        "sentence": np.repeat(np.array([sentence.global_index for sentence in sentences], np.int32), sizes),
    }
    return pa.table(columns | {"marked": texts} if use_markers else columns)


def render_rows(samples: Iterable[SentenceSample], *, use_markers: bool) -> Iterator[pa.Table]:
    """Render the `samples` of one tool in order, many sentences at a time, since each Arrow call has a fixed cost.

    The tables have the columns of `ROW_SCHEMA`, `tool`, `sentence` (its global index) and, if `use_markers`, `marked`.
    """
    for batch in _iter_batches(samples):
        try:
            table = _build_table(batch, use_markers=use_markers)
        except InputError:
            for sentence, indices in batch:  # Render each sentence alone to attach the failing one's line number.
                with sentence.document.attach_location(sentence.key_path):
                    _build_table([(sentence, indices)], use_markers=use_markers)
            raise
        yield table


def allocate_quota(total: int, capacities: Sequence[int], weights: Sequence[float]) -> list[int]:
    """Divide `total` in proportion to `weights`, redistributing whatever exceeds an item's entry in `capacities`."""
    # The arithmetic is exact. For speed, fractions are computed only per distinct value, and integers per item.
    fractions = {weight: Fraction(weight) for weight in set(weights)}
    scale = math.lcm(*(fraction.denominator for fraction in fractions.values()))
    integer_weights = {weight: int(fraction * scale) for weight, fraction in fractions.items()}
    pairs = list(zip(capacities, map(integer_weights.__getitem__, weights), strict=True))
    ratio_by_pair = {pair: Fraction(*pair) for pair in set(pairs)}
    rank_by_ratio = {ratio: rank for rank, ratio in enumerate(sorted(set(ratio_by_pair.values())))}
    rank_by_pair = {pair: rank_by_ratio[ratio] for pair, ratio in ratio_by_pair.items()}
    quotas, remaining_weight = [0] * len(pairs), sum(weight for _, weight in pairs)
    for index in sorted(range(len(pairs)), key=lambda index: rank_by_pair[pairs[index]]):
        capacity, weight = pairs[index]
        quotas[index] = min(capacity, -(-total * weight // remaining_weight))
        total -= quotas[index]
        remaining_weight -= weight
    return quotas


class _IndexSampler:
    """Samples expansion indices without replacement, for sentences that have the structure of `node`.

    Each choice is sampled independently, so that branches with few expansions are not underrepresented. After a few
    rounds, the missing indices come from a strided walk over the sentence's whole index space. Each sentence has a
    separate seed, so its sample does not depend on the other sentences.
    """

    def __init__(self, node: GrammarNode, seeds: list[tuple[object, ...]]) -> None:
        self._node, self._seeds, count = node, seeds, node.expansion_count
        self._salts = np.array([derive_seed(*seed) for seed in seeds], np.uint64)
        # A flat index is an expansion index plus the offset of its sentence.
        self._offsets: ExpansionIndices = np.arange(len(seeds) + 1).astype(get_index_dtype(count * len(seeds))) * count
        self._used: ExpansionIndices = self._offsets[:0]  # sorted flat indices
        self._draw_counts = np.zeros(len(seeds), np.int64)
        self._walk_positions: dict[int, int] = {}
        self._stride = count * 618_033_988_749 // 10**12  # The golden ratio spreads the walk most evenly.
        while math.gcd(self._stride, count) != 1:
            self._stride += 1

    def take_indices(self, quotas: list[int]) -> list[ExpansionIndices]:
        """Return `quotas[n]` unused expansion indices for each sentence n."""
        count = self._node.expansion_count
        missing = np.array([quota if quota < count else 0 for quota in quotas], np.int64)
        ends, rounds = np.cumsum(missing).tolist(), [self._used[:0]]
        while missing.any():
            flat_indices = (
                self._draw_random(missing) if len(rounds) <= _MAX_SAMPLING_ROUNDS else self._walk_all(missing)
            )
            rounds.append(flat_indices)
            self._used = np.sort(np.concatenate([self._used, flat_indices]), kind="stable")
            missing -= np.diff(np.searchsorted(flat_indices, self._offsets))
        flat_indices = np.concatenate(rounds)
        if len(quotas) > 1:
            flat_indices = flat_indices[np.argsort(flat_indices // count, kind="stable")] % count
        indices: ExpansionIndices = flat_indices.astype(get_index_dtype(count), copy=False)
        return [
            indices[end - quota : end] if quota < count else np.arange(count)
            for quota, end in zip(quotas, ends, strict=True)
        ]

    def _draw_random(self, max_counts: Indices) -> ExpansionIndices:
        """Draw `max_counts[n]` times for each sentence n, and return the distinct unused flat indices."""
        ends, chunks = np.cumsum(max_counts), []
        self._draw_counts += max_counts
        for start in range(0, total := int(ends[-1]), CHUNK_ROWS):
            draws = np.arange(start, min(start + CHUNK_ROWS, total))
            sentence_ids = np.searchsorted(ends, draws, side="right")
            random_bits = apply_splitmix64(draws + (self._draw_counts - ends)[sentence_ids], self._salts[sentence_ids])
            indices = self._node.sample_indices(random_bits).astype(self._offsets.dtype, copy=False)
            chunks.append(self._offsets[sentence_ids] + indices)
        flat_indices = get_sorted_unique(np.concatenate(chunks))
        return flat_indices[~is_in_sorted(flat_indices, self._used)]

    def _walk_all(self, max_counts: Indices) -> ExpansionIndices:
        return np.concatenate([self._walk_sentence(i, int(max_counts[i])) for i in np.flatnonzero(max_counts).tolist()])

    def _walk_sentence(self, sentence_id: int, max_count: int) -> ExpansionIndices:
        count, bounds = self._node.expansion_count, self._offsets[sentence_id : sentence_id + 2]
        used = self._used[slice(*np.searchsorted(self._used, bounds))]
        if sentence_id not in self._walk_positions:
            random_bits = int(hash_with_seed(np.zeros(1, np.uint64), "walk", *self._seeds[sentence_id])[0])
            self._walk_positions[sentence_id] = random_bits * count >> 64
        # The length grows with `used`, so that skipping all used indices takes only a few calls.
        length = min(count, min(4 * max_count, 2**20) + len(used) // 8)
        steps: ExpansionIndices = np.arange(length).astype(get_index_dtype(count * (length + 1)))
        visited = ((self._walk_positions[sentence_id] + steps * self._stride) % count).astype(used.dtype)
        unused = np.flatnonzero(~is_in_sorted(visited + bounds[0], used))[:max_count]
        last_index = int(visited[unused[-1] if len(unused) == max_count else -1])
        self._walk_positions[sentence_id] = (last_index + self._stride) % count
        return np.sort(visited[unused]) + bounds[0]


class ToolSampler:
    """Samples the expansions of one tool's `sentences` without replacement."""

    def __init__(self, sentences: list[CompiledSentence], seed: int) -> None:
        self._sentences = sentences
        self.remaining_counts = [sentence.node.expansion_count for sentence in sentences]
        # Each sentence is seeded by its text, so that adding one does not change the samples of the others.
        seeds = [(seed, sentence.tool.name, str(sentence.raw_spec.text)) for sentence in sentences]
        self._samplers = [
            (group, _IndexSampler(sentences[group[0]].node, [seeds[index] for index in group]))
            for group in _group_by_structure(sentences)
        ]

    def take_samples(self, row_count: int) -> list[SentenceSample]:
        """Return `row_count` unused expansions, or all that remain, allocated to the sentences by weight."""
        weights = [sentence.raw_spec.weight for sentence in self._sentences]
        quotas = allocate_quota(row_count, self.remaining_counts, weights)
        self.remaining_counts = [count - quota for count, quota in zip(self.remaining_counts, quotas, strict=True)]
        samples: dict[int, ExpansionIndices] = {}
        for group, sampler in self._samplers:
            samples.update(zip(group, sampler.take_indices([quotas[index] for index in group]), strict=True))
        return [(sentence, samples[index]) for index, sentence in enumerate(self._sentences)]
