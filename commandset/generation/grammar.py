"""Grammar nodes that count, sample and render a template's expansions by index, without enumerating them.

An expansion index is a mixed-radix number in which the last choice varies fastest. All methods take index arrays.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, TypeGuard

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from commandset.schema.spans import SPAN_END, SPAN_START, strip_span_markers
from commandset.schema.tool import Tool
from commandset.utils.arrays import (
    Indices,
    from_utf8,
    group_indices_by_label,
    invert_grouping,
    join_elementwise,
    to_utf8,
)
from commandset.utils.hashing import Hashes, hash_with_seed

ExpansionIndices = NDArray[Any]  # int64, or Python integers where int64 would overflow


# No space precedes closing punctuation or follows opening punctuation. The point in ".5" is not closing punctuation.
_CLOSING_PUNCTUATION = r"^[,.!?:;)\]”’…，。、！？：；）」]+( |$|[^\x00-\x7f])"
_match_closing_punctuation = re.compile(_CLOSING_PUNCTUATION).match
_OPENING_PUNCTUATION = re.compile(r"[(\[¿¡（「]$| [\"“‘„]$")
_QUOTES = ('"', "“", "‘", "„")


def get_index_dtype(count: int) -> type:
    return np.int64 if count < 2**62 else object


@dataclass(frozen=True)
class RenderContext:
    """Rendering options. Without a `tool`, nodes render text but no argument values."""

    tool: Tool | None = None
    arg: str | None = None  # the argument that the current list fills
    use_markers: bool = False  # whether to wrap list values in span markers


@dataclass(frozen=True)
class RenderedBatch:
    text: pa.Array
    values: dict[str, pa.Array] = field(default_factory=dict)  # JSON by argument name, null where a row has none


class GrammarNode(ABC):
    expansion_count: int
    max_length: int  # in characters
    can_be_empty = False
    can_start_with_closer = False  # whether an expansion can start with closing punctuation, such as a comma
    node_count = 1  # size of the subtree, counting a shared node once per reference
    depth = 0
    slots: tuple[Any, ...] = ()  # the distinct `SlotNode`s in the subtree
    required_slots: frozenset[str] = frozenset()  # slot names that every expansion fills
    duplicate_slots: frozenset[str] = frozenset()  # slot names that some expansion fills twice

    @property
    def structure_key(self) -> Hashable:
        """A key that is equal for nodes that are interchangeable in `render_node_group`."""
        return self

    @abstractmethod
    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch: ...

    def sample_indices(self, random_bits: Hashes) -> ExpansionIndices:
        """Return one index per element of `random_bits`, choosing uniformly among the branches of each choice."""
        return (random_bits % np.uint64(self.expansion_count)).astype(np.int64)

    def validate_values(self, tool: Tool, arg: str) -> None:  # noqa: B027
        """Raise `InputError` if a value of this node violates the schema of `arg`."""

    def aggregate_children(self, children: list[GrammarNode]) -> None:
        self.node_count = 1 + sum(child.node_count for child in children)
        self.depth = 1 + max(child.depth for child in children)
        self.slots = tuple(dict.fromkeys(slot for child in children for slot in child.slots))
        self.duplicate_slots = frozenset().union(*(child.duplicate_slots for child in children))


class LiteralNode(GrammarNode):
    """A choice among literal strings."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        self.expansion_count, self.max_length = len(texts), max(map(len, texts))
        self.can_be_empty = not all(map(str.strip, texts))
        self.can_start_with_closer = any(map(_match_closing_punctuation, texts))

    @property
    def structure_key(self) -> Hashable:
        text = self.texts[0]
        trims_spaces = self.expansion_count == 1 and (text.startswith('"') or _OPENING_PUNCTUATION.search(" " + text))
        return self.expansion_count, self.can_start_with_closer, text if trims_spaces else ""

    @cached_property
    def text_array(self) -> pa.Array:
        return pa.array(self.texts, pa.string())

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        return RenderedBatch(self.text_array.take(indices))


class SequenceNode(GrammarNode):
    """A concatenation of items, at least one of which is not a single literal."""

    def __init__(self, items: list[GrammarNode]) -> None:
        self.items = items
        self.aggregate_children(items)
        self.expansion_count = math.prod(item.expansion_count for item in items)
        self.max_length = sum(item.max_length for item in items)
        self.can_be_empty = all(item.can_be_empty for item in items)
        first_nonempty = next((index for index, item in enumerate(items) if not item.can_be_empty), len(items))
        self.can_start_with_closer = any(item.can_start_with_closer for item in items[: first_nonempty + 1])
        self.required_slots = frozenset().union(*(item.required_slots for item in items))
        seen_names: set[str] = set()
        for item in items:
            slot_names = {slot.name for slot in item.slots}
            self.duplicate_slots |= slot_names & seen_names
            seen_names |= slot_names

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        return render_node_group([self], np.zeros(len(indices), np.int64), indices, context)

    def sample_indices(self, random_bits: Hashes) -> ExpansionIndices:
        indices: ExpansionIndices = np.zeros(len(random_bits), get_index_dtype(self.expansion_count))
        for position, item in enumerate(self.items):
            if item.expansion_count > 1:
                item_indices = item.sample_indices(hash_with_seed(random_bits, position))
                indices = indices * item.expansion_count + item_indices.astype(indices.dtype, copy=False)
        return indices


class ChoiceNode(GrammarNode):
    """Alternative branches, each of which occupies a contiguous range of indices."""

    def __init__(self, branches: list[GrammarNode]) -> None:
        self.branches = branches
        self.aggregate_children(branches)
        *offsets, self.expansion_count = accumulate((branch.expansion_count for branch in branches), initial=0)
        self.branch_offsets: ExpansionIndices = np.array(offsets, get_index_dtype(self.expansion_count))
        self.max_length = max(branch.max_length for branch in branches)
        self.can_be_empty = any(branch.can_be_empty for branch in branches)
        self.can_start_with_closer = any(branch.can_start_with_closer for branch in branches)
        self.required_slots = frozenset.intersection(*(branch.required_slots for branch in branches))

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        groups = group_indices_by_label(np.searchsorted(self.branch_offsets, indices, side="right") - 1)
        batches = []
        for branch_id, rows in groups:
            branch = self.branches[branch_id]
            local_indices = indices[rows] - self.branch_offsets[branch_id]
            batches.append(branch.render_batch(local_indices.astype(get_index_dtype(branch.expansion_count)), context))
        return merge_rendered_groups(batches, groups)

    def sample_indices(self, random_bits: Hashes) -> ExpansionIndices:
        return self._sample_branches((random_bits % np.uint64(len(self.branches))).astype(np.int64), random_bits)

    def _sample_branches(self, branch_ids: ExpansionIndices, random_bits: Hashes) -> ExpansionIndices:
        indices = self.branch_offsets[branch_ids]
        for branch_id, rows in group_indices_by_label(branch_ids):
            if (branch := self.branches[branch_id]).expansion_count > 1:
                local_indices = branch.sample_indices(hash_with_seed(random_bits[rows], "branch"))
                indices[rows] += local_indices.astype(indices.dtype, copy=False)
        return indices

    def validate_values(self, tool: Tool, arg: str) -> None:
        for branch in self.branches:
            branch.validate_values(tool, arg)


class MixedListNode(ChoiceNode):
    """A list of literal entries and templates. Each literal entry is sampled as often as each template."""

    def __init__(self, literals: LiteralNode, templates: list[GrammarNode]) -> None:
        super().__init__([literals, *templates])

    def sample_indices(self, random_bits: Hashes) -> ExpansionIndices:
        literal_count = self.branches[0].expansion_count
        entry_ids = (random_bits % np.uint64(literal_count + len(self.branches) - 1)).astype(np.int64)
        indices = self._sample_branches(np.maximum(0, entry_ids - literal_count + 1), random_bits)
        return np.where(entry_ids < literal_count, entry_ids, indices)


def is_single_literal(node: GrammarNode) -> TypeGuard[LiteralNode]:
    return type(node) is LiteralNode and node.expansion_count == 1


def _get_sequence_items(node: GrammarNode) -> list[GrammarNode]:
    return node.items if isinstance(node, SequenceNode) else [node]


def get_structure_key(node: GrammarNode) -> Hashable:
    """Return a key that `node` shares with the nodes that differ from it only in their literal text."""
    return type(node) is SequenceNode, *(item.structure_key for item in _get_sequence_items(node))


def _join_rendered_items(items: list[GrammarNode], texts: list[Any], *, in_quotes: bool = False) -> pa.Array:
    """Concatenate `texts`, removing the spaces that an omitted optional item leaves next to punctuation."""
    head, closing_quote_index = texts[:1], None
    for index, (previous, item) in enumerate(pairwise(items), 1):
        if is_single_literal(previous):
            is_opener = _OPENING_PUNCTUATION.search(" " * (index == 1) + previous.texts[0])
            if is_opener or (previous.texts[0] in _QUOTES and closing_quote_index != index - 1):
                prefix = join_elementwise(*head)
                suffix = _join_rendered_items(items[index:], texts[index:], in_quotes=previous.texts[0].endswith('"'))
                # A quote after an optional item is an opening quote only in rows where no word is adjacent to it.
                should_trim = True if is_opener else pc.match_substring_regex(prefix, "(^| ).$")
                return join_elementwise(prefix, pc.if_else(should_trim, pc.ascii_ltrim(suffix, " "), suffix))
        elif in_quotes and is_single_literal(item) and item.texts[0].startswith('"'):
            head, in_quotes, closing_quote_index = [pc.ascii_rtrim(join_elementwise(*head), " ")], False, index
        elif item.can_start_with_closer:
            prefix, is_closer = join_elementwise(*head), pc.match_substring_regex(texts[index], _CLOSING_PUNCTUATION)
            head = [pc.if_else(is_closer, pc.ascii_rtrim(prefix, " "), prefix)]
        head.append(texts[index])
    return join_elementwise(*head)


def render_node_group(
    nodes: list[GrammarNode], node_ids: Indices, indices: ExpansionIndices, context: RenderContext
) -> RenderedBatch:
    """Render expansion `indices[n]` of `nodes[node_ids[n]]` as row n. All `nodes` must have one structure key."""
    texts, values = [], dict[str, pa.Array]()
    columns: list[tuple[Any, ...]] = list(zip(*map(_get_sequence_items, nodes), strict=True))
    for column in reversed(columns):
        item, is_shared = column[0], len(set(column)) == 1
        if is_shared and is_single_literal(item) and len(columns) > 1:
            texts.append(item.texts[0])
            continue
        radix = item.expansion_count
        quotients = indices // radix
        item_indices, indices = (indices - quotients * radix).astype(get_index_dtype(radix), copy=False), quotients
        if is_shared:
            rendered = item.render_batch(item_indices, context)
        else:
            literals = pa.array([text for node in column for text in node.texts], pa.string())
            rendered = RenderedBatch(literals.take(node_ids * radix + item_indices))
        texts.append(rendered.text)
        values |= rendered.values
    return RenderedBatch(_join_rendered_items(_get_sequence_items(nodes[0]), texts[::-1]), values)


def merge_rendered_groups(batches: list[RenderedBatch], groups: list[tuple[int, Indices]]) -> RenderedBatch:
    """Merge `batches` into the original row order, given the `groups` from `group_indices_by_label`."""
    if len(batches) == 1:
        return batches[0]
    order = invert_grouping(groups)

    def merge_arrays(arrays: list[pa.Array]) -> pa.Array:
        return pa.concat_arrays(arrays).take(order)

    values = {
        arg: merge_arrays([batch.values.get(arg, pa.nulls(len(batch.text), pa.string())) for batch in batches])
        for arg in {arg for batch in batches for arg in batch.values}
    }
    return RenderedBatch(merge_arrays([batch.text for batch in batches]), values)


def separate_marked_spans(marked_texts: pa.Array) -> pa.Array:
    """Strip the markers from `marked_texts`, inserting a space where a letter adjoins a span, as in "{room}s"."""
    marked_texts = pc.replace_substring_regex(marked_texts, rf"(\pL){SPAN_START}.", r"\1 ")
    return strip_span_markers(pc.replace_substring_regex(marked_texts, rf"{SPAN_END}(\pL)", r" \1"))


def collapse_spaces(texts: pa.Array) -> pa.Array:
    """Trim `texts` and collapse the runs of spaces that omitted optional items leave."""
    texts = pc.ascii_trim_whitespace(texts)
    data, offsets = to_utf8(texts)
    is_space = data == ord(" ")
    repeated = np.flatnonzero(is_space[1:] & is_space[:-1])
    if not len(repeated):
        return texts
    return from_utf8(np.delete(data, repeated), offsets - np.searchsorted(repeated, offsets))
