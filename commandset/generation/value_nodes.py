"""Grammar nodes for value lists and number ranges, which render both a text and an argument value."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.generation.grammar import (
    ChoiceNode,
    ExpansionIndices,
    GrammarNode,
    LiteralNode,
    RenderContext,
    RenderedBatch,
    collapse_spaces,
)
from commandset.limits import MAX_INFLECTED_NUMBERS
from commandset.schema.json_values import canonicalize_value, to_json
from commandset.schema.spans import FILLER_SPAN, SPAN_END, SPAN_START, VALUE_SPAN, get_span_label
from commandset.schema.tool import IntegralFloats, Tool, get_constraints
from commandset.spec.language_packs import NumberSpeller, get_number_speller
from commandset.spec.models import ListSpec
from commandset.spec.yaml_document import PlainScalar, resolve_scalars
from commandset.utils.arrays import join_elementwise
from commandset.utils.hashing import Hashes, hash_with_seed

RANGE_NUMBER_PATTERN = re.compile(r"-?[0-9]{1,16}(\.[0-9]{1,6})?")  # a number as a range renders it


def serialize_argument(raw_value: Any, tool: Tool, arg: str) -> str:
    """Validate the spec's `raw_value` against the schema of `arg`, and return its JSON for the target."""
    return to_json(tool.validate_argument(arg, canonicalize_value(resolve_scalars(raw_value, tool.args.get(arg)))))


def _map_unique_values(values: pa.Array, convert: Callable[[Any], str]) -> pa.Array:
    encoded = values.dictionary_encode()
    return pa.array(map(convert, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)


def _serialize_texts(texts: pa.Array, tool: Tool, arg: str) -> pa.Array:
    """Serialize each of `texts` as an unquoted YAML scalar, whose type the schema of `arg` determines."""
    return _map_unique_values(texts, lambda text: serialize_argument(PlainScalar(text), tool, arg))


class ValueListNode(LiteralNode):
    """A choice among literal strings, each with an argument value."""

    def __init__(self, texts: list[str], values: list[Any]) -> None:
        super().__init__(texts)
        self.values = values
        self.can_start_with_closer = False
        self._json_by_argument: dict[tuple[str, str], pa.Array] = {}
        self._json_by_schema: dict[tuple[str, IntegralFloats | None], pa.Array] = {}

    @property
    def structure_key(self) -> Hashable:
        return self

    def validate_values(self, tool: Tool, arg: str) -> None:
        if (tool.name, arg) in self._json_by_argument:
            return
        # Arguments with the same constraints and number format share one array, across all tools.
        key = to_json(get_constraints(tool.args[arg])), tool.integral_floats.get(arg)
        if key not in self._json_by_schema:
            json_values = [serialize_argument(value, tool, arg) for value in self.values]
            self._json_by_schema[key] = pa.array(json_values, pa.string())
        self._json_by_argument[tool.name, arg] = self._json_by_schema[key]

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        texts, tool, arg = self.text_array.take(indices), context.tool, context.arg
        if tool and arg:
            return RenderedBatch(texts, {arg: self._json_by_argument[tool.name, arg].take(indices)})
        return RenderedBatch(texts)


class WrapperNode(GrammarNode):
    """Base class of the nodes that have the same expansions as their `inner` node."""

    def __init__(self, inner: GrammarNode) -> None:
        self.inner = inner
        self.expansion_count, self.max_length = inner.expansion_count, inner.max_length
        self.can_be_empty = inner.can_be_empty
        self.node_count, self.depth = inner.node_count + 1, inner.depth + 1

    def sample_indices(self, random_bits: Hashes) -> ExpansionIndices:
        return self.inner.sample_indices(random_bits)


class ConstantValueNode(WrapperNode):
    """A template whose expansions all have the same value."""

    def __init__(self, inner: GrammarNode, value: Any) -> None:
        super().__init__(inner)
        self.value_node = ValueListNode([""], [value])

    def validate_values(self, tool: Tool, arg: str) -> None:
        self.value_node.validate_values(tool, arg)

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        values = self.value_node.render_batch(np.zeros(len(indices), np.int64), context).values
        return RenderedBatch(collapse_spaces(self.inner.render_batch(indices, RenderContext()).text), values)


class TextValueNode(WrapperNode):
    """A template whose value is its rendered text."""

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        texts = collapse_spaces(self.inner.render_batch(indices, RenderContext()).text)
        tool, arg = context.tool, context.arg
        if not tool or not arg:
            return RenderedBatch(texts)
        if get_constraints(tool.args[arg]) not in ({}, {"type": "string"}):
            return RenderedBatch(texts, {arg: _serialize_texts(texts, tool, arg)})
        return RenderedBatch(texts, {arg: _map_unique_values(texts, lambda text: to_json(canonicalize_value(text)))})


class SlotNode(WrapperNode):
    """A `{list}` or `{list:name}` reference. It fills the argument `name` if the tool has one."""

    def __init__(self, inner: GrammarNode, list_name: str, name: str, *, has_mapped_values: bool) -> None:
        super().__init__(inner)
        self.list_name, self.name, self.has_mapped_values = list_name, name, has_mapped_values
        self.is_explicit = name != list_name
        self.slots, self.required_slots = (self,), frozenset([name])

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        arg = self.name if context.tool and self.name in context.tool.args else None
        rendered = self.inner.render_batch(indices, replace(context, arg=arg))
        if not context.use_markers:
            return rendered
        label = get_span_label(0, arg) if arg else VALUE_SPAN if self.has_mapped_values else FILLER_SPAN
        marked_texts = join_elementwise(SPAN_START + label, rendered.text, SPAN_END)
        if self.can_be_empty:
            marked_texts = pc.if_else(pc.equal(rendered.text, ""), "", marked_texts)
        return RenderedBatch(marked_texts, rendered.values)


def format_decimal(number: Decimal) -> str:
    return f"{number.normalize():f}" if number else "0"


def apply_replacements(text: str, replacements: Mapping[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def filter_digit_replacements(replacements: Mapping[str, str]) -> dict[str, str]:
    """Return the `replacements` that apply to digits. One for "-" targets "twenty-one" and must not change -5."""
    return {old: new for old, new in replacements.items() if not old.strip("0123456789.")}


def _are_integers(*numbers: Decimal) -> bool:
    return all(number == int(number) for number in numbers)


class NumberRangeNode(GrammarNode):
    """A range rendered in digits. It is never enumerated, so its size does not affect memory use."""

    max_length = 24

    def __init__(self, list_spec: ListSpec) -> None:
        assert list_spec.range
        self.start, end = list_spec.range
        self.step, self.multiplier = list_spec.step, list_spec.multiplier
        self._step_count = int((end - self.start) // self.step) + 1
        self._excluded_steps = sorted({step for step in map(self._find_step, list_spec.exclude) if step is not None})
        self.expansion_count = self._step_count - len(self._excluded_steps)
        if not 0 < self.expansion_count < 2**62:
            raise InputError(f"this range has {self.expansion_count:,} numbers. Change `range`, `step` or `exclude`.")
        # For each excluded number, the expansion index of the next included one.
        self._gap_indices = np.array(self._excluded_steps, np.int64) - np.arange(len(self._excluded_steps))

    def _find_step(self, number: Decimal) -> int | None:
        step = (number - self.start) / self.step
        return int(step) if 0 <= step < self._step_count and _are_integers(step) else None

    def find_index(self, number: Decimal) -> int | None:
        """Return the expansion index of `number`, or None if the range does not contain it."""
        step = self._find_step(number)
        if step is None or not self._excluded_steps:
            return step
        return None if step in self._excluded_steps else step - int(np.searchsorted(self._excluded_steps, step))

    @cached_property
    def near_zero_indices(self) -> ExpansionIndices:
        """The indices of the `MAX_INFLECTED_NUMBERS` numbers nearest to zero, which are few enough to enumerate."""
        first = int(-self.start / self.step) - MAX_INFLECTED_NUMBERS // 2
        first = max(0, min(first, self.expansion_count - MAX_INFLECTED_NUMBERS))
        return np.arange(first, min(first + MAX_INFLECTED_NUMBERS, self.expansion_count))

    @cached_property
    def near_zero_digits(self) -> list[str]:
        return self.render_digits(self.near_zero_indices).to_pylist()

    def render_digits(self, indices: ExpansionIndices, factor: Decimal = Decimal(1)) -> pa.Array:
        start, step, gaps = self.start * factor, self.step * factor, self._gap_indices
        steps = indices + np.searchsorted(gaps, indices, side="right") if len(gaps) else indices
        if _are_integers(start, step):
            return pa.array(int(start) + steps * int(step)).cast(pa.string())
        return _map_unique_values(pa.array(steps), lambda step_count: format_decimal(start + step_count * step))

    def validate_values(self, tool: Tool, arg: str) -> None:
        last_index = self.expansion_count - 1
        for digits in self.render_digits(np.array([0, min(1, last_index), last_index]), self.multiplier):
            serialize_argument(PlainScalar(digits.as_py()), tool, arg)

    def render_values(self, indices: ExpansionIndices, digits: pa.Array, context: RenderContext) -> dict[str, pa.Array]:
        tool, arg = context.tool, context.arg
        if not tool or not arg:
            return {}
        digits = digits if self.multiplier == 1 else self.render_digits(indices, self.multiplier)
        is_integral = _are_integers(self.start * self.multiplier, self.step * self.multiplier)
        # If the schema has only bounds, the endpoints that `validate_values` checked imply that all values are valid.
        if is_integral and tool.args[arg].get("type") != "string" and tool.has_interval_schema(arg):
            return {arg: digits}
        return {arg: _serialize_texts(digits, tool, arg)}

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        digits = self.render_digits(indices)
        return RenderedBatch(digits, self.render_values(indices, digits, context))


class NumberWordsNode(GrammarNode):
    """A range rendered by `speller`, with `replacements` applied.

    The first indices are the canonical forms. Inflected forms (other genders and cases) follow, ordered by number.
    All nodes of one list share `digits_by_form`, which maps each form rendered so far to its number.
    """

    max_length = 200

    def __init__(
        self,
        range_node: NumberRangeNode,
        speller: NumberSpeller,
        replacements: Mapping[str, str],
        digits_by_form: dict[str, str],
    ) -> None:
        self.range_node, self._speller = range_node, speller
        self._replacements, self._digits_by_form = replacements, digits_by_form
        near_zero = zip(range_node.near_zero_indices.tolist(), range_node.near_zero_digits, strict=True)
        inflections = [(index, form) for index, digits in near_zero for form in self.get_surface_forms(digits)[1:]]
        self._inflected_indices = np.array([index for index, _ in inflections], np.int64)
        self._inflected_forms = pa.array([form for _, form in inflections], pa.string())
        self.expansion_count = range_node.expansion_count + len(inflections)
        for digits in range_node.render_digits(np.array([0, range_node.expansion_count - 1])).to_pylist():
            self.get_surface_forms(digits)  # Reject an endpoint that has no words, even if it is never sampled.

    def get_surface_forms(self, digits: str) -> list[str]:
        forms = [apply_replacements(form, self._replacements) for form in self._speller(digits)]
        for form in forms:
            if (other_digits := self._digits_by_form.setdefault(" ".join(form.casefold().split()), digits)) != digits:
                raise InputError(
                    f"{other_digits} and {digits} are both spelt {quote_value(form)}. "
                    "Change `spellings` or `forms`, or put one of the numbers under `exclude`."
                )
        return list(dict.fromkeys(forms))

    def list_known_forms(self) -> list[tuple[str, int]]:
        """Return the text and index of each form rendered so far, since the speller has no inverse."""
        offset = self.range_node.expansion_count
        forms = [(form, index) for index, form in enumerate(self._inflected_forms.to_pylist(), offset)]
        for digits in set(self._digits_by_form.values()):
            if (index := self.range_node.find_index(Decimal(digits))) is not None:
                forms.append((self.get_surface_forms(digits)[0], index))
        return forms

    def validate_values(self, tool: Tool, arg: str) -> None:
        self.range_node.validate_values(tool, arg)

    def sample_indices(self, random_bits: Hashes) -> ExpansionIndices:
        """Sample a number and then one of its forms, so that numbers with many forms are not overrepresented."""
        indices = self.range_node.sample_indices(random_bits)
        starts, ends = np.searchsorted(self._inflected_indices, [indices, indices + 1])
        form_ids = (hash_with_seed(random_bits, "form") % (ends - starts + 1).astype(np.uint64)).astype(np.int64)
        return np.where(form_ids == 0, indices, self.range_node.expansion_count + starts + form_ids - 1)

    def render_batch(self, indices: ExpansionIndices, context: RenderContext) -> RenderedBatch:
        is_inflected = indices >= self.range_node.expansion_count
        form_ids, indices = indices[is_inflected] - self.range_node.expansion_count, indices.copy()
        indices[is_inflected] = self._inflected_indices[form_ids]
        digits = self.range_node.render_digits(indices)
        texts = _map_unique_values(digits, lambda number: self.get_surface_forms(number)[0])
        if len(form_ids):
            texts = pc.replace_with_mask(texts, is_inflected, self._inflected_forms.take(form_ids))
        return RenderedBatch(texts, self.range_node.render_values(indices, digits, context))


def build_range_node(list_spec: ListSpec, language: str) -> GrammarNode:
    """Build the node for the range in `list_spec`. If it has digits and words, each gets half of the samples."""
    range_node, digits_by_form = NumberRangeNode(list_spec), dict[str, str]()
    digit_nodes, word_nodes = list[GrammarNode](), list[GrammarNode]()
    if list_spec.words != "only":
        digit_nodes.append(range_node)
        for replacements in map(filter_digit_replacements, list_spec.spellings):
            if any(apply_replacements(digits, replacements) != digits for digits in range_node.near_zero_digits):
                digits_by_form |= {digits: digits for digits in range_node.near_zero_digits}
                digit_nodes.append(NumberWordsNode(range_node, lambda digits: [digits], replacements, digits_by_form))
    if list_spec.words:
        speller = get_number_speller(language, tuple(list_spec.forms))
        variants = [variant for variant in list_spec.spellings if variant != filter_digit_replacements(variant)]
        word_nodes += [NumberWordsNode(range_node, speller, variant, digits_by_form) for variant in [{}, *variants]]
    branches = [nodes[0] if len(nodes) == 1 else ChoiceNode(nodes) for nodes in (digit_nodes, word_nodes) if nodes]
    return branches[0] if len(branches) == 1 else ChoiceNode(branches)
