"""Samples observed and synthetic values for slots, and substitutes them into the text and target of templates."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import compress, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from commandset.augmentation.base import ObjectArray, map_arrays, to_object_array
from commandset.augmentation.lexicon import Lexicon
from commandset.augmentation.templates import PLACEHOLDERS, RowTemplate, RowTemplateIndex, Slot, SlotValue
from commandset.augmentation.tool_keywords import ToolKeywordIndex
from commandset.errors import InputError
from commandset.runtime.grammar import COPY_LOWERCASE, COPY_TEXT, scale_number
from commandset.schema.alignment import MAPPED
from commandset.schema.json_values import to_json
from commandset.schema.spans import SPAN_END, SPAN_START
from commandset.schema.tool import Tool, create_validator, get_constraints, to_word_phrase
from commandset.spec.language_packs import find_rbnf_language, get_number_speller
from commandset.utils.arrays import Indices, Mask, group_indices_by_label
from commandset.utils.hashing import SeededRandom
from commandset.utils.resources import memoize_function

_KIND_SAMPLE_SIZE = 300  # values per kind of the language pack
_POOL_SIZE = 3000  # pack values per slot
# An argument name alone does not determine a kind: this many of the observed values must also belong to it.
_MIN_SHARED_VALUES, _MIN_SHARED_FRACTION = 2, 0.25
_FREE_TEXT_KIND = "message"
_MIN_SPELL_OUT_RATE = 0.2  # Speech recognition writes numbers as words, even if the rows never do.
_MAX_MAGNITUDE = Decimal(10**9)
# Limits on cached synthetic values, per slot and in total. The oldest are evicted first.
_MAX_CACHED_PER_SLOT, _MAX_CACHED_VALUES = 20_000, 500_000
_CACHE_MISS_RATE = 0.3  # Synthesis is slow, so all but this fraction of synthetic values come from the cache.
_DECLARED_SYNTHETIC_RATE = 0.6
_SYNTHETIC_NUMBER_RATE = 0.7
_SELF_CORRECTION_RATE = 0.03  # the fraction of values that follow a retracted value


def _get_head_word(value: str) -> str:
    return value.lower().rsplit(" ", 1)[-1]


def _get_digit_format(value: str) -> str:
    """Return a pattern such as "9:9" or "a-9" for a `value` with digits, and "" for any other."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", value)) if any(map(str.isdigit, value)) else ""


class ValueKindCatalog:
    """The value kinds of a language pack, such as cities and foods."""

    def __init__(self, lexicon: Lexicon, seed: int) -> None:
        self._lexicon, self._seed = lexicon, seed
        self._kinds = lexicon.pack.get("value_kinds", {})
        self._samples: dict[str, list[str]] = {}

    def get_sample(self, kind: str) -> list[str]:
        if kind not in self._samples:
            self._samples[kind] = self.draw_values(kind, _KIND_SAMPLE_SIZE, kind)
        return self._samples[kind]

    def draw_values(self, kind: str, count: int, *seed_parts: object) -> list[str]:
        return self._lexicon.sentence_sampler.sample_sentences(
            self._kinds[kind]["values"], count, self._seed, *seed_parts
        )

    def match_kinds(self, slot: Slot, values: Sequence[str]) -> list[str]:
        """Return the kinds that match the argument name of `slot`, or that contain many of `values`."""
        heads = set(map(_get_head_word, values))
        *_, last_word = name_words = to_word_phrase(slot.key_path[-1]).split() or [""]
        scores = {}
        for kind, definition in self._kinds.items():
            kind_heads, names = set(map(_get_head_word, self.get_sample(kind))), definition["names"]
            # "name" is uninformative in `room_name`, so it counts only if it is the whole argument name.
            is_named = any(word in names for word in name_words if word != "name" or len(name_words) == 1)
            scores[kind] = len(heads & kind_heads) / len(heads) + is_named * (0.4 if last_word in names else 0.25)
        max_score = max(scores.values(), default=0)
        return [kind for kind, score in scores.items() if score >= max(0.25, 0.7 * max_score)]

    def draw_similar_values(self, slot: Slot, values: Sequence[str], kinds: Sequence[str]) -> list[str]:
        """Return values of those `kinds` that `values` really show, in a format that one of `values` has."""
        heads, formats = set(map(_get_head_word, values)), set(map(_get_digit_format, values))
        similar = []
        for kind in kinds:
            candidates = self.draw_values(kind, _POOL_SIZE // len(kinds), *slot)
            shared_count = len(heads.intersection(map(_get_head_word, candidates)))
            if shared_count >= max(_MIN_SHARED_VALUES, _MIN_SHARED_FRACTION * len(heads)):
                similar += [value for value in candidates if _get_digit_format(value) in formats]
        return similar


class TextValueGenerator:
    """Draws values of the pack's kinds that the observed `values` of `slot` show. It is false if there are none."""

    def __init__(
        self, slot: Slot, values: list[str], catalog: ValueKindCatalog, lexicon: Lexicon, rng: SeededRandom
    ) -> None:
        self.values, self.lexicon, self.rng = values, lexicon, rng
        kinds = catalog.match_kinds(slot, values)
        self.is_free_text = _FREE_TEXT_KIND in kinds or sum(value.count(" ") for value in values) > 4 * len(values)
        self.is_lower_case = all(value == value.lower() for value in values)
        self.pack_values = self._draw_pack_values(slot, kinds, catalog)

    def __bool__(self) -> bool:
        return bool(self.pack_values)

    def _draw_pack_values(self, slot: Slot, kinds: list[str], catalog: ValueKindCatalog) -> list[str]:
        if _FREE_TEXT_KIND not in kinds or not any(" " in value for value in self.values):
            return catalog.draw_similar_values(slot, self.values, kinds)
        phrases = self.lexicon.sentence_sampler.sample_sentences(self.lexicon.pack["phrases"], _POOL_SIZE, *slot)
        return catalog.draw_values(_FREE_TEXT_KIND, _POOL_SIZE, *slot) + phrases

    def _choose_pack_value(self, reference_words: list[str]) -> str:
        value, extract_stems = self.rng.choose_item(self.pack_values), self.lexicon.extract_stems
        # If the observed value starts with function words such as "to the", the new value does too.
        prefix_length = next((i for i, word in enumerate(reference_words) if extract_stems(word)), 0)
        if prefix_length and not self.is_free_text and reference_words[0].islower() and extract_stems(value.split()[0]):
            value = " ".join([*reference_words[:prefix_length], value])
        return value.lower() if self.is_lower_case and self.rng.draw_uniform() < 0.6 else value

    def __call__(self) -> tuple[str, Any]:
        text = self._choose_pack_value(self.rng.choose_item(self.values).split())
        return text, text


class NumberValueGenerator:
    """Synthesizes numbers with the step size of `values`, within the bounds of `schema` or else of `values`."""

    def __init__(
        self, values: Sequence[SlotValue], slot: Slot, schema: Mapping[str, Any], lexicon: Lexicon, rng: SeededRandom
    ) -> None:
        factor = slot.kind
        self.scale_factor, self.lexicon, self.rng = factor, lexicon, rng
        unscaled = sorted({Decimal(value.json_value) / Decimal(factor) for value in values})
        unit = Decimal(10) ** max(-6, min(0, *(int(number.normalize().as_tuple().exponent) for number in unscaled)))
        # A few integers may all be multiples of ten by chance.
        self.step = unit * (math.gcd(*(int(n / unit) for n in unscaled)) if len(unscaled) > 3 or unit < 1 else 1)
        low, high = (
            Decimal(str(schema[bound])) / Decimal(factor) if bound in schema and Decimal(factor) > 0 else observed
            for bound, observed in (("minimum", unscaled[0]), ("maximum", unscaled[-1]))
        )
        self.min_multiple = math.ceil(max(low, -_MAX_MAGNITUDE) / self.step)
        self.max_multiple = math.floor(min(high, _MAX_MAGNITUDE) / self.step)
        observed_rate = sum(not any(map(str.isdigit, value.surface_form)) for value in values) / len(values)
        can_spell = ((lexicon.pack and not slot.is_attached) or observed_rate) and find_rbnf_language(
            lexicon.language_code
        )
        self.spell_out_rate = min(0.6, max(observed_rate, _MIN_SPELL_OUT_RATE)) if can_spell else 0
        has_comma = any("," in value.surface_form for value in values) and unit < 1
        self.decimal_mark = "," if has_comma else "."

    def __call__(self) -> tuple[str, Any]:
        number = (self.min_multiple + self.rng.draw_index(self.max_multiple - self.min_multiple + 1)) * self.step
        digits = f"{number.normalize():f}"
        text = digits.replace(".", self.decimal_mark)
        if self.rng.draw_uniform() < self.spell_out_rate and number >= 0 and "." not in digits:
            with suppress(InputError):
                text = get_number_speller(self.lexicon.language_code)(digits)[0]
                text = text.replace("-", " ") if self.rng.draw_uniform() < 0.6 else text
        return text, scale_number(number, self.scale_factor)


def get_slot_schema(slot: Slot, tool: Tool | None) -> Mapping[str, Any]:
    schema: Any = {"properties": tool.args if tool else {}}
    for key in slot.key_path:
        schema = schema.get("properties", {}).get(key, {})
        while isinstance(schema, dict) and "items" in schema:
            schema = schema["items"]
        if not isinstance(schema, dict):
            return {}
    return schema


class SlotValueSampler(NamedTuple):
    draw_values: Callable[[int], ObjectArray]  # takes a count and returns `SlotValue` objects
    is_free_text: bool = False
    synthesize_value: Callable[[], SlotValue | None] | None = None  # returns None where an observed value should stay


class SlotSamplerRegistry:
    """Provides a sampler per slot: observed values, mixed with synthetic ones if the schema allows others."""

    def __init__(
        self,
        index: RowTemplateIndex,
        tools: Mapping[str, Tool],
        keywords: ToolKeywordIndex,
        rng: SeededRandom,
        seed: int,
    ) -> None:
        self._tools, self._keyword_index, self._rng = tools, keywords, rng
        self._value_dependent_slots = index.value_dependent_slots
        self._cache_size = min(_MAX_CACHED_PER_SLOT, 1 + _MAX_CACHED_VALUES // max(1, len(index.values_by_slot)))
        self._catalog = ValueKindCatalog(keywords.lexicon, seed)
        # Arguments with the same key path pool their values across tools.
        self._texts_by_path: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for slot, values in index.values_by_slot.items():
            if slot.kind in (COPY_TEXT, COPY_LOWERCASE):
                self._texts_by_path[slot.key_path] += [value.surface_form for value in values]
        self.samplers = {
            slot: self._create_sampler(slot, values)
            for slot, values in index.values_by_slot.items()
            if slot.tool not in index.ambiguous_tools
        }

    def _create_mixed_sampler(
        self, draw_observed: Callable[[int], ObjectArray], synthesize: Callable[[], SlotValue | None], rate: float
    ) -> Callable[[int], ObjectArray]:
        """Return a sampler that replaces the fraction `rate` of the values of `draw_observed` with synthetic ones."""
        rng, cached = self._rng, list[SlotValue]()

        def draw_values(count: int) -> ObjectArray:
            values, indices = draw_observed(count), rng.sample_indices(count, rate)
            is_miss = rng.draw_uniforms(len(indices)) < _CACHE_MISS_RATE
            is_miss[:1] |= not cached
            # A cache hit reuses one of the values that were synthesized before its position.
            cache_sizes = len(cached) + np.cumsum(is_miss)
            chosen = np.where(is_miss, cache_sizes - 1, (rng.draw_uniforms(len(indices)) * cache_sizes).astype(int))
            cached.extend([synthesize() or value for value in values[indices[is_miss]]])
            values[indices] = to_object_array(map(cached.__getitem__, chosen.tolist()))
            del cached[: -self._cache_size]
            return values

        return draw_values

    def _create_text_generator(self, slot: Slot, values: list[str]) -> TextValueGenerator:
        return TextValueGenerator(slot, values, self._catalog, self._keyword_index.lexicon, self._rng)

    def _create_sampler(self, slot: Slot, values: list[SlotValue]) -> SlotValueSampler:
        counts, tool = Counter(values), self._tools.get(slot.tool)
        # The square root oversamples rare values.
        observed, sampler = to_object_array(counts), self._rng.create_index_sampler(n**0.5 for n in counts.values())

        def draw_observed(count: int) -> ObjectArray:
            return observed[sampler(count)]

        schema, lexicon = get_slot_schema(slot, tool), self._keyword_index.lexicon
        if slot.kind == MAPPED or schema.keys() & {"enum", "const", "format"}:
            return SlotValueSampler(draw_observed)
        is_text, is_free_text = slot.kind in (COPY_TEXT, COPY_LOWERCASE), False
        excluded: set[str] = set()
        if is_text:
            texts = self._texts_by_path[slot.key_path]
            distinct = list(dict.fromkeys(value.surface_form for value in values))
            # The fraction of singletons estimates the probability that the next value is unseen (Good, 1953).
            unseen_rate = sum(count == 1 for count in Counter(texts).values()) / len(texts)
            is_open = tool and slot not in self._value_dependent_slots
            rate = _DECLARED_SYNTHETIC_RATE if is_open else 0.03 + 0.6 * unseen_rate
            generator: Any = self._create_text_generator(slot, distinct)
            is_free_text = generator.is_free_text
            if not generator:
                return SlotValueSampler(draw_observed, is_free_text)
            # A value must not turn "bring the {item}" into a command of another tool.
            excluded = set() if is_free_text else self._keyword_index.get_other_tool_keywords(slot.tool)
            excluded -= {stem for text in distinct for stem in lexicon.extract_stems(text)}
        else:
            rate = _SYNTHETIC_NUMBER_RATE
            generator = NumberValueGenerator(values, slot, schema, lexicon, self._rng)
        is_constrained = bool(get_constraints(schema).keys() - {"type"})
        is_top_level = tool is not None and tool.args.get(slot.key_path[0]) is schema
        find_error = create_validator(schema) if is_constrained and not is_top_level else lambda value: None

        def validate_candidate(candidate: tuple[str, Any]) -> SlotValue | None:
            text, value = candidate
            if isinstance(value, str):
                text = unicodedata.normalize("NFC", text)
                value = text.lower() if slot.kind == COPY_LOWERCASE else text
            if not text or (excluded and not excluded.isdisjoint(lexicon.extract_stems(text))) or find_error(value):
                return None
            # Any text is valid for an unconstrained string, and validating it would dominate the run time.
            if tool and is_top_level and (is_constrained or not isinstance(value, str)):
                try:
                    value = tool.validate_argument(slot.key_path[0], value)
                except InputError:
                    return None
            return SlotValue(text, to_json(value))

        # Numbers recur often enough to memoize, and texts do not.
        validate = validate_candidate if is_text else memoize_function(validate_candidate, self._cache_size)
        draw_values = self._create_mixed_sampler(draw_observed, lambda: validate(generator()), rate)
        return SlotValueSampler(
            draw_values, is_free_text, lambda: validate(generator()) if self._rng.draw_uniform() < rate else None
        )


def _mark_values(values: ObjectArray, labels: Iterable[str]) -> ObjectArray:
    pairs = zip(values, labels, strict=False)
    return to_object_array([f"{SPAN_START}{label}{value.surface_form}{SPAN_END}" for value, label in pairs])


class SlotFiller:
    """Fills placeholders. Its methods take `template_ids`, which index `templates`, and one phrasing for each."""

    def __init__(
        self, templates: Sequence[RowTemplate], samplers: Mapping[Slot, SlotValueSampler], rng: SeededRandom
    ) -> None:
        self._rng, self._samplers = rng, dict(enumerate(samplers.values(), start=1))
        id_by_slot: dict[Slot | None, int] = {slot: i for i, slot in enumerate(samplers, start=1)}
        self._targets = to_object_array(template.target for template in templates)
        self.placeholder_counts = np.array([len(template.slots) for template in templates], int)
        # By template and placeholder. Sampler id 0 keeps the original value.
        self._sampler_ids = np.zeros((len(templates), self.placeholder_counts.max(initial=0)), int)
        self._original_values = np.empty(self._sampler_ids.shape, object)
        self._labels = np.empty(self._sampler_ids.shape, object)
        for template_id, template in enumerate(templates):
            self._labels[template_id, : len(template.slots)] = template.span_labels
            for position, slot in enumerate(template.slots):
                self._sampler_ids[template_id, position] = id_by_slot.get(slot, 0)
                self._original_values[template_id, position] = template.original_values[position]
        is_free_text = np.array([False, *(sampler.is_free_text for sampler in samplers.values())])[self._sampler_ids]
        self._free_text_suffixes = to_object_array(tuple(compress(PLACEHOLDERS, row)) for row in is_free_text.tolist())

    def has_free_text_suffix(self, template_ids: Indices, texts: ObjectArray) -> Mask:
        """Return a mask of the `texts` that end in a free-text slot, which would absorb any appended words."""
        return np.fromiter(map(str.endswith, texts, self._free_text_suffixes[template_ids], strict=False), bool)

    def fill_slots(
        self, template_ids: Indices, texts: ObjectArray, corrections: Sequence[str] = ()
    ) -> tuple[ObjectArray, ObjectArray]:
        """Return `texts` with marked values, and the targets. `corrections` have the fields {wrong} and {right}."""
        texts, targets, counts = texts.copy(), self._targets[template_ids], self.placeholder_counts[template_ids]
        for position, placeholder in enumerate(PLACEHOLDERS[: counts.max(initial=0)]):
            rows = np.flatnonzero(counts > position)
            values, reparanda = self._original_values[template_ids[rows], position], list[tuple[int, SlotValue]]()
            for sampler_id, indices in group_indices_by_label(self._sampler_ids[template_ids[rows], position]):
                if sampler := self._samplers.get(sampler_id):
                    values[indices] = sampler.draw_values(len(indices))
                    if corrections and not sampler.is_free_text:
                        corrected = indices[self._rng.sample_indices(len(indices), _SELF_CORRECTION_RATE)]
                        reparanda += zip(corrected, sampler.draw_values(len(corrected)), strict=True)
            marked = _mark_values(values, self._labels[template_ids[rows], position])
            for i, reparandum in reparanda:
                if reparandum.json_value != values[i].json_value:
                    marked[i] = self._rng.choose_item(corrections).format(
                        wrong=reparandum.surface_form, right=marked[i]
                    )
            texts[rows] = map_arrays(str.replace, texts[rows], repeat(placeholder), marked)
            json_values = map(attrgetter("json_value"), values)
            targets[rows] = map_arrays(str.replace, targets[rows], repeat(placeholder), json_values)
        return texts, targets
