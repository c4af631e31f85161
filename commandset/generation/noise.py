"""Inject typos, punctuation changes and case changes into a generated text without changing its meaning."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from commandset.schema.json_values import collect_string_values
from commandset.schema.spans import FILLER_SPAN, SPAN_END, SPAN_PATTERN, SPAN_START

_SPAN_REGEX = re.compile(SPAN_PATTERN)
_WORD = re.compile(r"[^\W\d_]+")
_WORD_WITH_CAPITAL = re.compile("(?<![a-z])[a-z]*+[A-Z][a-zA-Z]*")
_LONG_WORD = re.compile(r"(?<![\w'’])[^\W\d_]{4,}(?![\w'’])")
_PUNCTUATION = re.compile(r"[,;:.!?](?!\d)|['’\"¿¡]")
# Only trailing punctuation and apostrophes may be removed. Punctuation between words can invert the meaning, as in
# "don't, stop", and a question mark can be the only difference between a question and a command.
_OPTIONAL_PUNCTUATION = re.compile(r"[,.!](?=[,.!?]*$)|¡|(?<=[^\W\d_])['’](?=[^\W\d_])")
_QUOTED_TEXT = re.compile(r"""(?<!\w)(["'])(.+?)\1(?!\w)""")
_UNIT_SYMBOL = re.compile(r"(?:(?<=\d)|(?<=\d ))(?:[A-ZΩ]|μ[a-z])")
_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_ADJACENT_KEYS = {
    key: row[max(index - 1, 0) : index] + row[index + 1 : index + 2]
    for row in _KEYBOARD_ROWS
    for index, key in enumerate(row)
}

_Marker = tuple[int, str]  # A character offset, and the span marker that belongs there.

# An edit mask is a string with one of these codes for each character of a text.
_EDITABLE, _CASE_ONLY, _PROTECTED = "a", "c", "n"
_CASE_ONLY_RUN = re.compile(f"{_CASE_ONLY}+")
_EDIT_MASK_RUN = re.compile(f"{_PROTECTED}+|[^{_PROTECTED}]+")


@lru_cache(4096)
def _get_target_strings(target: str) -> list[str]:
    return list(filter(None, collect_string_values(json.loads(target))))


def _build_edit_mask(marked_text: str, target: str) -> tuple[str, str, list[_Marker]]:
    """Return `marked_text` without markers, an edit mask that protects the strings in `target`, and the markers."""
    segments = _SPAN_REGEX.split(marked_text)  # text, label, value, text, ...
    text, mask, markers = segments[0], _EDITABLE * len(segments[0]), list[_Marker]()
    for label, value, suffix in zip(segments[1::3], segments[2::3], segments[3::3], strict=True):
        if label != FILLER_SPAN:
            markers += [(len(text), SPAN_START + label), (len(text) + len(value), SPAN_END)]
        text += value + suffix
        mask += (_EDITABLE if label == FILLER_SPAN else _CASE_ONLY) * len(value) + _EDITABLE * len(suffix)
    for value in _get_target_strings(target):
        start = text.find(value)
        while start >= 0:
            end = start + len(value)
            mask = mask[:start] + _PROTECTED * len(value) + mask[end:]
            start = text.find(value, end)
    return text, mask, markers


def _has_mixed_case(word: str) -> bool:
    """Return whether `word` is a symbol or name such as mW, kHz or mmHg."""
    return word[1:] != word[1:].lower() and not word.isupper()


@lru_cache(4096)
def _is_typo_safe(word: str) -> bool:
    """Return whether `word` is alphabetic. In a caseless script one character can be a whole word, such as "not"."""
    return all(letter.lower() != letter.upper() for letter in word) and not _has_mixed_case(word)


class NoiseInjector:
    """Adds noise to texts. `vocabulary` is all the literal text of the spec."""

    def __init__(self, vocabulary: Collection[str], languages: Iterable[str] = ()) -> None:
        text = " ".join(vocabulary)
        # Without its apostrophe, "can't" is one typo away from its opposite.
        self._known_words = {*re.findall(r"\w+", text.lower()), "can"}
        # If the spec has both "mm" and "Mm", only their case distinguishes them.
        variant_counts = Counter(entry.lower() for entry in set(map(str.strip, vocabulary)))
        self._case_sensitive_entries = {entry for entry, count in variant_counts.items() if count > 1}
        is_turkic = any(language[:2] in ("tr", "az") and not language[2:3].isalpha() for language in languages)
        self._has_dotless_i = is_turkic or "ı" in text or "İ" in text
        self._random_bits = 0
        self._markers: list[_Marker] = []

    def _choose_option(self, options: Any) -> Any:
        self._random_bits, index = divmod(self._random_bits, len(options))
        return options[index]

    def apply_noise(self, marked_text: str, target: str, kinds: Collection[str], random_bits: int) -> str:
        """Return `marked_text` with the `kinds` of noise and its value markers. `random_bits` fix every choice."""
        self._random_bits = random_bits
        text, mask, self._markers = _build_edit_mask(marked_text, target)
        if "typos" in kinds:
            text, mask = self._inject_typo(text, mask)
        if "punctuation" in kinds:
            text, mask = self._modify_punctuation(text, mask)
        if "case" in kinds and len(cased := self._modify_case(text, mask)) == len(text):
            text = cased
        for offset, marker in reversed(self._markers):
            text = text[:offset] + marker + text[offset:]
        return unicodedata.normalize("NFC", text.strip())

    def _shift_markers(self, edit_start: int, length_change: int) -> None:
        self._markers = [(offset + length_change * (offset > edit_start), marker) for offset, marker in self._markers]

    def _inject_typo(self, text: str, mask: str) -> tuple[str, str]:
        spans = [
            match.span()
            for match in _LONG_WORD.finditer(text)
            if not mask[match.start() : match.end()].strip(_EDITABLE) and _is_typo_safe(match[0])
        ]
        if not spans:
            return text, mask
        start, end = self._choose_option(spans)
        word = text[start:end]
        index = self._choose_option(range(1, len(word)))
        head, letter, tail = word[:index], word[index], word[index + 1 :]
        typos = [
            head + tail,
            head + letter * 2 + tail,
            head[:-1] + letter + head[-1] + tail,
            head + self._choose_option(_ADJACENT_KEYS.get(letter, letter)) + tail,
        ]
        # A typo that spells another word of the spec could turn "lock" into "dock".
        typo = self._choose_option([typo for typo in typos if typo.lower() not in self._known_words] or [word])
        self._shift_markers(start, len(typo) - len(word))
        return text[:start] + typo + text[end:], mask[:start] + _EDITABLE * len(typo) + mask[end:]

    def _modify_punctuation(self, text: str, mask: str) -> tuple[str, str]:
        has_punctuation = any(mask[match.start()] == _EDITABLE for match in _PUNCTUATION.finditer(text))
        if text[-1].isalnum() and (not has_punctuation or self._choose_option((True, False))):
            suffix = self._choose_option((".", ".", ".", "!", "!", "!!", "..."))
            return text + suffix, mask + _EDITABLE * len(suffix)
        removable = [match.start() for match in _OPTIONAL_PUNCTUATION.finditer(text)]
        for match in _QUOTED_TEXT.finditer(text):
            if not mask[match.start(2) : match.end(2)].strip(_PROTECTED):  # The target copies the quoted text.
                removable += [match.start(), match.end(2)]
        for index in sorted(set(removable), reverse=True):
            if mask[index] == _EDITABLE:
                self._shift_markers(index, -1)
                text, mask = text[:index] + text[index + 1 :], mask[:index] + mask[index + 1 :]
        return text, mask

    def _to_upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self._has_dotless_i else text).upper()

    def _to_lower(self, text: str) -> str:
        return (text.replace("I", "ı").replace("İ", "i") if self._has_dotless_i else text).lower()

    def _is_case_sensitive(self, match: re.Match[str]) -> bool:
        word = match[0]
        return (
            _has_mixed_case(word)
            # Uppercasing turns "Maße" and "µm" into different words.
            or self._to_lower(self._to_upper(word)) != self._to_lower(word)
            # After a number, a short word with a capital or a Greek letter is a unit, such as MW or μs.
            or (len(word) <= 3 and bool(_UNIT_SYMBOL.match(match.string, match.start())))
        )

    def _modify_case(self, text: str, mask: str) -> str:
        style = self._choose_option(("sentence", "sentence", "upper", "title"))
        spans = (match.span() for match in _CASE_ONLY_RUN.finditer(mask))
        protected = [(start, end) for start, end in spans if text[start:end].lower() in self._case_sensitive_entries]
        # In ASCII text, only a word with a capital can be case-sensitive.
        word_pattern = _WORD_WITH_CAPITAL if text.isascii() else _WORD
        protected += [match.span() for match in word_pattern.finditer(text) if self._is_case_sensitive(match)]
        for start, end in protected:
            mask = mask[:start] + _PROTECTED * (end - start) + mask[end:]
        segments = []
        for run in _EDIT_MASK_RUN.finditer(mask):
            segment = text[run.start() : run.end()]
            if run[0][0] == _PROTECTED:
                pass
            elif text != text.lower() and style == "sentence":
                segment = self._to_lower(segment)
            elif style == "upper":
                segment = self._to_upper(segment)
            elif style == "title":
                segment = " ".join(self._to_upper(word[:1]) + word[1:] for word in segment.split(" "))
            elif run.start() == 0:
                segment = self._to_upper(segment[0]) + segment[1:]
            segments.append(segment)
        return "".join(segments)
