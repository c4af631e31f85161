"""Adds random words, nonsense values and misspellings to rows, without changing what their spans mean.

A model needs these to ignore unknown words and to copy unknown values. They are not sentences that a person would
say, so `train` adds them to its own rows, and a dataset has them only with `widen: {noise: N}`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, override

import pyarrow as pa
import pyarrow.compute as pc

from commandset.augmentation.base import build_row_table
from commandset.augmentation.lexicon import TOKEN_PATTERN, Lexicon, build_alternation
from commandset.augmentation.slot_values import (
    SlotSamplerRegistry,
    SlotValueSampler,
    TextValueGenerator,
    ValueKindCatalog,
)
from commandset.augmentation.templates import RowTemplateIndex, Slot
from commandset.augmentation.tool_keywords import ToolKeywordIndex
from commandset.generation.noise import NoiseInjector
from commandset.runtime.grammar import COPY_LOWERCASE, TEXT_COPY_KINDS
from commandset.runtime.preprocessing import WORD_PATTERN
from commandset.schema.spans import SPAN_END, SPAN_PATTERN, SPAN_START, get_labelled_argument, mark_spans
from commandset.schema.target import serialize_target, to_call_list
from commandset.schema.tool import Tool, get_tool_role
from commandset.utils.hashing import SeededRandom

_SPAN_REGEX = re.compile(SPAN_PATTERN)
_POOL_SIZE = 6000
_CARRIER_WORD_RATE = 0.25
_RANDOM_SENTENCE_RATE = 0.25  # of no-action rows
_WORD_EDIT_RATE = 0.25  # The chance of one more edit, repeatedly.
_RANDOM_SUFFIX_RATE = 0.25  # of rows without values
_TYPO_RATE = 0.07
_TYPO_KINDS = (("typos",), ("typos",), ("typos",), ("case",), ("case",), ("punctuation",), ("typos", "case"))


def _copy_case(word: str, reference: str) -> str:
    if reference.isupper() and len(reference) > 1:
        return word.upper()
    return word[:1].upper() + word[1:] if reference[:1].isupper() else word.lower() if reference.islower() else word


class _NonsenseValueGenerator(TextValueGenerator):
    """Also draws from every kind that the argument name suggests, and scrambles the words of observed values."""

    random_words: list[str]
    carrier_words: list[str]  # the words around the values in the tool's templates

    @override
    def __bool__(self) -> bool:
        return True

    @override
    def _draw_pack_values(self, slot: Slot, kinds: list[str], catalog: ValueKindCatalog) -> list[str]:
        values = [value for kind in kinds for value in catalog.draw_values(kind, _POOL_SIZE // 2 // len(kinds), *slot)]
        # If the observed values confirm a kind, such as countries, an unknown word is more likely another argument's.
        self._pack_rate = (
            0.85 if not self.is_free_text and catalog.draw_similar_values(slot, self.values, kinds) else 0.5
        )
        phrases = self.lexicon.pack.get("noise_phrases", []) * self.is_free_text
        return values + self.lexicon.sentence_sampler.sample_sentences(phrases, _POOL_SIZE, *slot)

    def _generate_word(self, reference: str) -> str:
        choose_item, uniform = self.rng.choose_item, self.rng.draw_uniform()
        if not reference.isalpha():
            # A code such as A-17 keeps its format.
            return "".join(choose_item("0123456789") if char.isdigit() else char for char in reference)
        observed_word = choose_item(choose_item(self.values).split())
        if uniform < 0.7:
            is_observed = uniform < 0.3 and self.lexicon.extract_stems(observed_word)
            return _copy_case(observed_word if is_observed else choose_item(self.random_words), reference)
        head, tail = observed_word if uniform < 0.85 else choose_item(self.random_words), choose_item(self.random_words)
        word = head[: 1 + self.rng.draw_index(len(head))] + tail[self.rng.draw_index(len(tail)) :]
        return _copy_case(word[: max(len(reference), 2) + 3].lower(), reference)

    def _scramble_words(self, words: list[str]) -> list[str]:
        draw_uniform, extract_stems = self.rng.draw_uniform, self.lexicon.extract_stems
        if replaceable := [i for i, word in enumerate(words) if extract_stems(word) or any(map(str.isdigit, word))]:
            forced_index = self.rng.choose_item(replaceable)
            for i in replaceable:
                words[i] = self._generate_word(words[i]) if i == forced_index or draw_uniform() < 0.4 else words[i]
            if draw_uniform() < 0.15 and words[forced_index].isalpha() and self.lexicon.pack:
                words.insert(forced_index, self._generate_word(words[forced_index]))
        return words

    @override
    def __call__(self) -> tuple[str, Any]:
        rng, words = self.rng, self.rng.choose_item(self.values).split()
        is_from_pack = self.pack_values and rng.draw_uniform() < self._pack_rate
        words = self._choose_pack_value(words).split(" ") if is_from_pack else self._scramble_words(words)
        if self.is_free_text and self.carrier_words and len(words) > 1 and rng.draw_uniform() < _CARRIER_WORD_RATE:
            # Free text may contain the words that elsewhere introduce it, and must still be copied whole.
            words.insert(1 + rng.draw_index(len(words) - 1), rng.choose_item(self.carrier_words))
        return " ".join(words), " ".join(words)


class _NonsenseSamplerRegistry(SlotSamplerRegistry):
    def __init__(
        self,
        index: RowTemplateIndex,
        tools: Mapping[str, Tool],
        keywords: ToolKeywordIndex,
        rng: SeededRandom,
        seed: int,
    ) -> None:
        lexicon, self._index = keywords.lexicon, index
        lists = ["{noun}", "{noun}", "{plural}", "{adjective}", "{verb}", "{first_name}"] * bool(lexicon.pack)
        self._random_words = lexicon.sentence_sampler.sample_sentences(lists, 8000, seed, "words")
        super().__init__(index, tools, keywords, rng, seed)

    @override
    def _create_text_generator(self, slot: Slot, values: list[str]) -> TextValueGenerator:
        generator = _NonsenseValueGenerator(slot, values, self._catalog, self._keyword_index.lexicon, self._rng)
        generator.random_words = self._random_words or " ".join(values).split()
        carrier_text = " ".join(template.text for template in self._index.by_tool.get(slot.tool, ()))
        generator.carrier_words = sorted(set(TOKEN_PATTERN.findall(carrier_text.lower())))
        return generator


def _is_protected_word(word: str, lexicon: Lexicon) -> bool:
    """Return whether adding or changing `word` could change a call: a number, negator, particle or date."""
    word_sets = lexicon.number_words, lexicon.negators, lexicon.particles, lexicon.date_words
    return word.isdigit() or any(word in words for words in word_sets)


class RowNoiser:
    """Adds noise to rows of the tools of `index`. It inserts only text for which `is_allowed` is true."""

    def __init__(
        self,
        index: RowTemplateIndex,
        tools: Mapping[str, Tool],
        keyword_index: ToolKeywordIndex,
        is_allowed: Callable[[str], bool],
        rng: SeededRandom,
        seed: int,
    ) -> None:
        self._tools, self._keyword_index, self._is_allowed, self._rng = tools, keyword_index, is_allowed, rng
        self._lexicon = lexicon = keyword_index.lexicon
        pack, sample_sentences = lexicon.pack, lexicon.sentence_sampler.sample_sentences
        self._samplers: dict[tuple[str, str], tuple[Slot, SlotValueSampler]] = {
            (slot.tool, slot.key_path[0]): (slot, sampler)
            for slot, sampler in _NonsenseSamplerRegistry(index, tools, keyword_index, rng, seed).samplers.items()
            if slot.kind in TEXT_COPY_KINDS and len(slot.key_path) == 1 and sampler.synthesize_value
        }
        self._random_words = [
            word
            for word in sample_sentences(["{word}"] * bool(pack), _POOL_SIZE, seed, "strays")
            if self._is_neutral_word(word) and lexicon.generic_stems.isdisjoint(lexicon.extract_stems(word) or ["!"])
        ]
        self._sample_sentence = pack and lexicon.sentence_sampler.create_sampler(pack["noise_sentences"], seed, "noise")
        self._correction_pattern = re.compile(rf"\b(?:{build_alternation(pack.get('correction_words', ()))})\b")
        links = filter(keyword_index.is_neutral, pack.get("noise_links", ()))
        self._suffix_prefixes = [[], [], *map(str.split, links)]
        self._homophones: dict[str, list[str]] = defaultdict(list)
        for group in pack.get("homophones", ()):
            for word in group:
                if not _is_protected_word(word, lexicon):
                    self._homophones[word] += [other for other in filter(self._is_neutral_word, group) if other != word]
        self._phonetic_pairs = [pair[::step] for pair in pack.get("sound_slips", ()) for step in (1, -1)]
        self._injector = NoiseInjector([*keyword_index.all_keywords, *lexicon.negators], [lexicon.language_code])

    def _is_neutral_word(self, word: str) -> bool:
        is_protected = any(_is_protected_word(part, self._lexicon) for part in WORD_PATTERN.findall(word.lower()))
        return not is_protected and self._keyword_index.is_neutral(word) and self._is_allowed(word)

    def _mishear_word(self, word: str) -> str:
        if homophones := self._homophones.get(word):
            return self._rng.choose_item(homophones)
        if len(word) > 4 and word.isalpha() and not _is_protected_word(word.lower(), self._lexicon):
            for old, new in (self._rng.choose_item(self._phonetic_pairs) for _ in range(12)):
                if old in word[1:]:
                    variant = word[0] + word[1:].replace(old, new, 1)
                    has_same_stem = self._lexicon.stem_word(variant) == self._lexicon.stem_word(word)
                    return variant if has_same_stem or self._is_neutral_word(variant) else word
        return word

    def _edit_word(self, segments: list[str], *, has_free_text: bool) -> None:
        """Mishear, repeat or insert one word in a literal of `segments`. No word is inserted next to a value."""
        rng = self._rng
        position = 3 * rng.draw_index(len(segments) // 3 + 1)
        words, uniform = segments[position].split(" "), rng.draw_uniform()
        index = rng.draw_index(len(words))
        if uniform < 0.35:
            words[index] = self._mishear_word(words[index])
        elif (position and index < 2) or (position < len(segments) - 1 and index == len(words) - 1):
            return
        elif uniform < 0.42 and not _is_protected_word(words[index].lower(), self._lexicon):
            words.insert(index, words[index])
        elif not (has_free_text and (index or position)):  # Near free text, a random word could be part of it.
            words.insert(index, rng.choose_item(self._random_words))
        segments[position] = " ".join(words)

    def _replace_values(self, segments: list[str], calls: list[Any]) -> tuple[bool, bool]:
        """Replace values in `segments` and `calls`. Return whether any changed, and whether any is free text."""
        is_changed = has_free_text = False
        for position in range(1, len(segments), 3):
            call_index, argument = get_labelled_argument(segments[position])
            call, surface_form = calls[call_index], segments[position + 1]
            if not (entry := self._samplers.get((call["tool"], argument))):
                continue
            slot, sampler = entry
            has_free_text |= sampler.is_free_text
            is_copied = call[argument] == (surface_form.lower() if slot.kind == COPY_LOWERCASE else surface_form)
            if (
                is_copied
                and sampler.synthesize_value
                and (value := sampler.synthesize_value())
                and self._is_allowed(value.surface_form)
            ):
                segments[position + 1], call[argument] = value.surface_form, json.loads(value.json_value)
                is_changed = True
        return is_changed, has_free_text

    def _add_row_noise(self, marked_text: str, target: str) -> tuple[str, str]:
        rng, calls = self._rng, to_call_list(json.loads(target))
        is_no_action = get_tool_role(calls[0]["tool"], self._tools) == "none" and len(calls) == 1
        if is_no_action and len(calls[0]) == 1 and self._sample_sentence and rng.draw_uniform() < _RANDOM_SENTENCE_RATE:
            sentence = self._sample_sentence()
            if sentence and self._keyword_index.is_unrelated(sentence) and self._is_allowed(sentence):
                marked_text = sentence
        segments = _SPAN_REGEX.split(marked_text)  # literal, label, value, literal, ...
        is_changed, has_free_text = self._replace_values(segments, calls)
        target = serialize_target(calls) if is_changed else target
        # A damaged "i mean" or "rather than" leaves it unclear which value is meant.
        has_correction = len(segments) > 1 and bool(self._correction_pattern.search(marked_text))
        while self._random_words and not has_correction and rng.draw_uniform() < _WORD_EDIT_RATE:
            self._edit_word(segments, has_free_text=has_free_text)
        if self._random_words and len(segments) == 1 and rng.draw_uniform() < _RANDOM_SUFFIX_RATE:
            suffix = rng.choose_items(self._random_words, 1 + rng.draw_index(2))
            segments[0] = " ".join([segments[0].rstrip(".!?"), *rng.choose_item(self._suffix_prefixes), *suffix])
        segments[1::3] = [SPAN_START + label for label in segments[1::3]]
        segments[2::3] = [value + SPAN_END for value in segments[2::3]]
        marked_text = "".join(segments)
        if not has_correction and rng.draw_uniform() < (_TYPO_RATE if self._lexicon.pack else 0.4):
            random_bits = int(rng.draw_uniform() * 2**53)
            marked_text = (
                self._injector.apply_noise(marked_text, target, rng.choose_item(_TYPO_KINDS), random_bits)
                or marked_text
            )
        return marked_text, target

    def add_noise(self, rows: pa.Table) -> pa.Table:
        """Return the `text`, `target` and `spans` of `rows` with noise. A row without usable spans is unchanged."""
        noisy_rows, is_noisy = [], []
        for row in rows.select(["text", "target", "spans"]).to_pylist():
            marked_text = None if row["spans"] is None else mark_spans(row["text"], row["spans"])
            noisy_rows.append(
                self._add_row_noise(marked_text, row["target"]) if marked_text else (row["text"], row["target"])
            )
            is_noisy.append(bool(marked_text))
        table = build_row_table((text for text, _ in noisy_rows), (target for _, target in noisy_rows))
        return table.set_column(2, "spans", pc.if_else(pa.array(is_noisy, pa.bool_()), table["spans"], rows["spans"]))
