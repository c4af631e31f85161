"""Detect texts that a sentence can also generate with a different target, even if that row was not sampled.

Each alternative is returned as a row, which deduplication then rejects or drops like any other conflict.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from decimal import Decimal
from functools import cache, reduce
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.generation.compiler import CompiledSentence
from commandset.generation.grammar import ChoiceNode, GrammarNode, LiteralNode, SequenceNode, get_index_dtype
from commandset.generation.sampling import SentenceSample, render_rows
from commandset.generation.value_nodes import (
    RANGE_NUMBER_PATTERN,
    ConstantValueNode,
    NumberRangeNode,
    NumberWordsNode,
    SlotNode,
    ValueListNode,
    WrapperNode,
)
from commandset.schema.argument_table import ParsedTargets
from commandset.utils.arrays import (
    Indices,
    as_contiguous,
    as_uint64_windows,
    get_sorted_unique,
    is_in_sorted,
    mark_run_starts,
    to_utf8,
)
from commandset.utils.hashing import Hashes, hash_strings, hash_with_seed

MatchKey = tuple[int, tuple[Any, ...]]  # the end offset of a match, and the values that it binds
PartialMatches = dict[MatchKey, int]  # one expansion index for each key
LiteralTable = dict[bool, dict[int, dict[str, list[tuple[int, bool]]]]]
MatchCandidates = list[tuple[CompiledSentence, Indices]]  # sentences, each with the rows to match against it

_BATCH_BYTES = 64 * 2**20  # Rows are searched in batches, since each search has a fixed cost.
# The cost of matching grows with a sentence's node count. Small sentences are matched against every text, large
# ones against as many as _MAX_MATCH_COST allows, and the largest against none.
_MAX_FULL_SCAN_NODES, _MAX_MATCHED_NODES = 100, 2000
_MAX_MATCH_COST = 5_000_000  # text count times node count
# Sentences often match the texts of their own tool, nearly always with the same target. They are therefore matched
# against a sample of this size, and against all of those texts only if the sample has a conflict.
_GENERATED_SAMPLE_SIZE, _FILE_SAMPLE_SIZE = 5000, 50_000
_MAX_ALTERNATION_LENGTH = 50_000  # A longer alternation is replaced by a wildcard.
_MAX_PATTERN_BYTES = 200_000  # RE2's limit is about three times this.
_MAX_UNFILTERED_TEXTS = 20  # Matching this many texts costs about as much as compiling a sentence's pattern.
_MAX_UNINDEXED_SENTENCES = 30  # Scanning with this many patterns costs about as much as building an n-gram index.

_NGRAM_BYTES = 5  # An index entry is 64 bits: an n-gram, then the row index in the other three bytes.
_ROW_BITS = 64 - 8 * _NGRAM_BYTES
_MAX_LOOKUP_TEXTS = 200  # A longer list is assumed to match every row.
_MAX_UNINTERSECTED_ROWS = 4  # Matching this few rows is faster than filtering them further.
_MAX_CACHED_ROWS = 2**24


class AmbiguityDetector:
    """Finds the unsampled rows of `sentences` that conflict with a stream of tables.

    Call `observe_table` for each table, then `flush_batch`. The tables must all be generated or all be from files.
    """

    def __init__(self, sentences: list[CompiledSentence], *, use_markers: bool) -> None:
        self._sentences, self._use_markers = sentences, use_markers
        self._batch: list[pa.Table] = []
        self._batch_bytes = 0

    def observe_table(self, table: pa.Table) -> list[pa.Table]:
        """Buffer `table`. If that fills the batch, return its conflicting rows, so that memory use is bounded."""
        if self._sentences and len(table):
            generated_columns = ["tool", "sentence"] if "sentence" in table.column_names else []
            self._batch.append(table.select(["text", "target", *generated_columns]))
            self._batch_bytes += self._batch[-1].nbytes
        return self.flush_batch() if self._batch_bytes > _BATCH_BYTES else []

    def flush_batch(self) -> list[pa.Table]:
        """Return the generated rows that conflict with the buffered tables, and clear the buffer."""
        batch, self._batch, self._batch_bytes = self._batch, [], 0
        if not batch:
            return []
        return _ConflictSearch(self._sentences, pa.concat_tables(batch), use_markers=self._use_markers).find_new_rows()


def _hash_text_target_pairs(table: pa.Table) -> Hashes:
    return hash_strings(table["text"]) ^ hash_with_seed(hash_strings(table["target"]), "target")


class _ConflictSearch:
    """Searches one batch. Generated rows have `tool` and `sentence` columns, and rows from files do not."""

    def __init__(self, sentences: list[CompiledSentence], table: pa.Table, *, use_markers: bool) -> None:
        self._sentences, self._table, self._use_markers = sentences, table.combine_chunks(), use_markers
        self._texts = as_contiguous(self._table["text"])
        self._is_generated = "sentence" in table.column_names
        if self._is_generated:
            tools = self._table["tool"].chunk(0)
            self._tool_ids, tool_names = tools.indices.to_numpy(), tools.dictionary.to_pylist()
            self._sentence_ids = table["sentence"].to_numpy()
        else:
            targets = ParsedTargets(self._table["target"])
            self._tool_ids, tool_names = np.where(targets.is_list, len(table), targets.row_tool_ids), targets.tool_names
            self._sentence_ids = np.full(len(table), -1)
        self._tool_id_by_name = {name: tool_id for tool_id, name in enumerate(tool_names)}
        self._index = NgramIndex(self._texts) if len(sentences) > _MAX_UNINDEXED_SENTENCES else None
        self._prefilter, self._matcher = RegexPrefilter(), TemplateMatcher()
        node_counts = (sentence.node.node_count for sentence in sentences)
        cost_per_text = sum(count for count in node_counts if _MAX_FULL_SCAN_NODES < count <= _MAX_MATCHED_NODES)
        self._large_sentence_stride = len(table) * cost_per_text // _MAX_MATCH_COST + 1

    def find_new_rows(self) -> list[pa.Table]:
        """Return the conflicting rows that the batch does not already contain, as at most one table."""
        matchable = (sentence for sentence in self._sentences if sentence.node.node_count <= _MAX_MATCHED_NODES)
        groups = groupby(matchable, lambda sentence: sentence.tool.name)
        if not (tables := [table for _, sentences in groups for table in self._search_tool(list(sentences))]):
            return []
        conflicts = pa.concat_tables(tables).drop_columns("sentence")
        hashes, first_rows = np.unique(_hash_text_target_pairs(conflicts), return_index=True)
        new_rows = first_rows[~is_in_sorted(hashes, np.sort(_hash_text_target_pairs(self._table)))]
        return [conflicts.take(np.sort(new_rows))] if len(new_rows) else []

    def _search_tool(self, sentences: list[CompiledSentence]) -> Iterator[pa.Table]:
        tool_id = self._tool_id_by_name.get(sentences[0].tool.name, -1)
        other_tools: MatchCandidates = []
        samples: MatchCandidates = []
        for sentence in sentences:
            rows = self._find_candidates(sentence, tool_id)
            is_same_tool = self._tool_ids[rows] == tool_id
            other_tools.append((sentence, rows[~is_same_tool]))
            samples.append((sentence, self._sample_rows(sentence, rows[is_same_tool])))
        yield from self._iter_conflicts(other_tools)
        ambiguous_ids = {i for table in self._iter_conflicts(samples) for i in table["sentence"].unique().to_pylist()}
        for sentence in sentences:
            if sentence.global_index in ambiguous_ids:
                rows = self._find_candidates(sentence, tool_id)
                yield from self._iter_conflicts([(sentence, rows[self._tool_ids[rows] == tool_id])])

    def _find_candidates(self, sentence: CompiledSentence, tool_id: int) -> Indices:
        """Return the rows whose text `sentence` generated or may be able to generate."""
        rows = self._index.find_candidate_rows(sentence.node) if self._index else np.arange(len(self._table))
        if sentence.node.node_count > _MAX_FULL_SCAN_NODES:
            rows = rows[rows % self._large_sentence_stride == 0]
        if not sentence.tool.args:
            rows = rows[self._tool_ids[rows] != tool_id]
        if len(rows) <= _MAX_UNFILTERED_TEXTS:
            return rows
        is_same_sentence = self._sentence_ids[rows] == sentence.global_index
        if (~is_same_sentence).sum() <= _MAX_UNFILTERED_TEXTS:
            return rows
        pattern = self._prefilter.get_pattern(sentence.node)
        if len(pattern.encode()) > _MAX_PATTERN_BYTES:
            return rows
        texts = self._texts if len(rows) == len(self._texts) else self._texts.take(rows)
        is_match = pc.match_substring_regex(texts.view(pa.binary()), f"(?s)^(?:{pattern})$")
        return rows[is_same_sentence | is_match.to_numpy(zero_copy_only=False)]

    def _sample_rows(self, sentence: CompiledSentence, rows: Indices) -> Indices:
        if not self._is_generated:
            return rows[:: (len(self._table) - 1) // _FILE_SAMPLE_SIZE + 1]
        quota = _GENERATED_SAMPLE_SIZE // len(self._sentences) + 1
        is_same_sentence = self._sentence_ids[rows] == sentence.global_index
        strata = rows[is_same_sentence], rows[~is_same_sentence]
        return np.concatenate([stratum[:: len(stratum) // quota + 1] for stratum in strata])

    def _iter_conflicts(self, candidates: MatchCandidates) -> Iterator[pa.Table]:
        samples: list[SentenceSample] = []
        matched_rows: list[int] = []
        for sentence, rows in candidates:
            indices = []
            for row in rows.tolist():
                matches = self._matcher.find_indices(sentence.node, self._texts[row].as_py(), sentence.tool.args)
                # A single match with the sentence that generated the row is the row itself.
                if len(matches) > 1 or self._sentence_ids[row] != sentence.global_index:
                    indices += matches
                    matched_rows += [row] * len(matches)
            if indices:
                samples.append((sentence, np.array(indices, get_index_dtype(sentence.node.expansion_count))))
        if samples:
            rendered = pa.concat_tables(render_rows(samples, use_markers=self._use_markers))
            observed = self._table.take(matched_rows)
            is_same_text = pc.equal(rendered["text"], observed["text"])
            is_conflict = pc.and_(is_same_text, pc.not_equal(rendered["target"], observed["target"]))
            if pc.any(is_conflict).as_py():
                yield rendered.filter(is_conflict)


class TemplateMatcher:
    """Maps a text to expansion indices. It is lenient about spaces, so callers must render and compare each match."""

    def __init__(self) -> None:
        self._get_literal_table = cache(self._build_literal_table)

    def find_indices(self, node: GrammarNode, text: str, args: Container[str]) -> list[int]:
        """Return one expansion index of `node` that matches `text` for each distinct binding of `args`."""
        self._text, self._args = f" {text} ", args
        self._memo: dict[tuple[GrammarNode, int], PartialMatches] = {}
        return [index for (end, _), index in self._match_node(node, 1).items() if end > len(text)]

    def _match_node(self, node: GrammarNode, start: int) -> PartialMatches:
        if (node, start) not in self._memo:
            self._memo[node, start] = dict(self._iter_matches(node, start))
        return self._memo[node, start]

    def _iter_matches(self, node: GrammarNode, start: int) -> Iterator[tuple[MatchKey, int]]:
        if isinstance(node, LiteralNode | NumberWordsNode):
            for end, index in self._match_literals(node, start):
                yield (end, (node, index) if isinstance(node, ValueListNode | NumberWordsNode) else ()), index
        elif isinstance(node, SequenceNode):
            prefixes: PartialMatches = {(start, ()): 0}
            for item in node.items:
                prefixes = {
                    (end, prefix_values + values): prefix_index * item.expansion_count + index
                    for (prefix_end, prefix_values), prefix_index in prefixes.items()
                    for (end, values), index in self._match_node(item, prefix_end).items()
                }
                if not prefixes:
                    return
            yield from prefixes.items()
        elif isinstance(node, ChoiceNode):
            for offset, branch in zip(node.branch_offsets.tolist(), node.branches, strict=True):
                for key, index in self._match_node(branch, start).items():
                    yield key, offset + index
        elif isinstance(node, NumberRangeNode):
            match = RANGE_NUMBER_PATTERN.match(self._text, start)
            for end in range(start + 1, match.end() + 1) if match else ():
                digits = self._text[start:end]
                if digits[-1].isdigit() and (number_index := node.find_index(Decimal(digits))) is not None:
                    yield (end, (node, number_index)), number_index
        elif isinstance(node, WrapperNode):
            for (end, values), index in self._match_node(node.inner, start).items():
                if isinstance(node, SlotNode):
                    yield (end, (node.name, values) if node.name in self._args else ()), index
                else:
                    yield (end, (node,) if isinstance(node, ConstantValueNode) else (self._text[start:end],)), index

    def _build_literal_table(self, node: LiteralNode | NumberWordsNode) -> LiteralTable:
        """Return `table[has_leading_space][length][stripped_text]`, a list of `(index, has_trailing_space)`."""
        table: Any = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
        entries = (
            node.list_known_forms()
            if isinstance(node, NumberWordsNode)
            else zip(node.texts, range(node.expansion_count), strict=True)
        )
        for text, index in entries:
            stripped_text = re.sub(" +", " ", text.strip(" "))
            table[text.startswith(" ")][len(stripped_text)][stripped_text].append((index, text.endswith(" ")))
        return table

    def _match_literals(self, node: LiteralNode | NumberWordsNode, start: int) -> Iterator[tuple[int, int]]:
        for has_leading_space, by_length in self._get_literal_table(node).items():
            offset = self._skip_space(start) if has_leading_space else start
            for length, by_text in by_length.items() if offset else ():
                for index, has_trailing_space in by_text.get(self._text[offset : offset + length], ()):
                    if end := self._skip_space(offset + length) if has_trailing_space else offset + length:
                        yield end, index

    def _skip_space(self, offset: int) -> int:
        """Return the end of a template space at `offset`, or 0 inside a word. Rendering may have removed the space."""
        neighbors = self._text[offset - 1 : offset + 1]
        return offset + 1 if neighbors[1:] == " " else 0 if neighbors.isalnum() else offset


class RegexPrefilter:
    """Builds regular expressions that match a superset of a node's expansions."""

    def __init__(self) -> None:
        self.get_pattern = cache(self._build_pattern)

    def _build_pattern(self, node: GrammarNode) -> str:
        if isinstance(node, SequenceNode):
            return "".join(map(self.get_pattern, node.items))
        if isinstance(node, WrapperNode):
            return self.get_pattern(node.inner)
        if isinstance(node, NumberRangeNode):
            return "[-.0-9]+"
        if isinstance(node, ChoiceNode):
            patterns = list(map(self.get_pattern, node.branches))
        elif isinstance(node, LiteralNode) and node.expansion_count < _MAX_ALTERNATION_LENGTH:
            patterns = [" ?".join(map(re.escape, text.split(" "))) for text in node.texts]
        else:
            return ".*"
        return f"(?:{'|'.join(patterns)})" if sum(map(len, patterns)) <= _MAX_ALTERNATION_LENGTH else ".*"


def _filter_common_rows(rows: Indices, other_rows: Indices) -> Indices:
    if len(rows) <= _MAX_UNINTERSECTED_ROWS:
        return rows
    return rows[other_rows.take(np.searchsorted(other_rows, rows), mode="clip") == rows]


class NgramIndex:
    """A sorted index of the byte 5-grams in `texts`. Lookups return sorted row indices, with false positives."""

    def __init__(self, texts: pa.Array) -> None:
        data, offsets = to_utf8(texts)
        self._all_rows = np.arange(len(texts))
        self._entries = as_uint64_windows(data)[:-1].byteswap()
        self._entries &= np.uint64(2**64 - 2**_ROW_BITS)
        self._entries |= np.repeat(self._all_rows.astype(np.uint32), np.diff(offsets))
        self._entries.sort()
        self._cache: dict[GrammarNode, Indices] = {}  # Sentences share the nodes of rules, lists and groups.
        self._cached_row_count = 0

    def find_candidate_rows(self, node: GrammarNode) -> Indices:
        """Return the rows whose text may contain an expansion of `node`."""
        if node not in self._cache:
            if self._cached_row_count > _MAX_CACHED_ROWS:
                self._cache, self._cached_row_count = {}, 0
            rows = self._lookup_node(node)
            self._cache[node] = rows
            self._cached_row_count += 0 if rows is self._all_rows else len(rows)
        return self._cache[node]

    def _lookup_node(self, node: GrammarNode) -> Indices:
        if isinstance(node, WrapperNode):
            return self.find_candidate_rows(node.inner)
        if node.can_be_empty:
            return self._all_rows
        if isinstance(node, SequenceNode):
            return reduce(_filter_common_rows, sorted(map(self.find_candidate_rows, node.items), key=len))
        if isinstance(node, ChoiceNode):
            row_sets = list(map(self.find_candidate_rows, node.branches))
        elif isinstance(node, LiteralNode) and node.expansion_count <= _MAX_LOOKUP_TEXTS:
            row_sets = list(map(self._lookup_text, node.texts))
        else:
            return self._all_rows
        rows = max(row_sets, key=len)
        return rows if len(row_sets) == 1 or rows is self._all_rows else get_sorted_unique(np.concatenate(row_sets))

    def _lookup_text(self, text: str) -> Indices:
        """Return the rows that contain the three rarest n-grams of `text`."""
        query = " ".join(text.split()).encode()
        ngrams = [query[start : start + _NGRAM_BYTES] for start in range(max(1, len(query) - _NGRAM_BYTES + 1))]
        bounds = b"".join(ngram.ljust(8, padding) for ngram in ngrams for padding in (b"\x00", b"\xff"))
        offsets = np.searchsorted(self._entries, np.frombuffer(bounds, ">u8").astype(np.uint64)).tolist()
        rarest = sorted(zip(offsets[::2], offsets[1::2], strict=True), key=lambda span: span[1] - span[0])[:3]
        if rarest[0][1] - rarest[0][0] > len(self._all_rows):
            return self._all_rows
        postings = [self._entries[start:end].view(np.int64) & 2**_ROW_BITS - 1 for start, end in rarest]
        rows = reduce(_filter_common_rows, postings) if len(query) >= _NGRAM_BYTES else np.sort(postings[0])
        return rows[mark_run_starts(rows)]
