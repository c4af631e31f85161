"""Converts texts to network inputs: word segmentation, number parsing and feature extraction."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

# Texts must not contain the PAD, END and UNK characters, or surrogates.
UNENCODABLE_PATTERN = re.compile("[\x00-\x02\ud800-\udfff]")
# In scripts without spaces between words, each character is one word.
UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
# Combining accents and vowel signs are part of a word, although `re` does not match them as letters.
_DIACRITICS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0971-\u0dff"
# A sequence of letters, a sequence of digits, or any other single non-whitespace character.
WORD_PATTERN = re.compile(rf"[^\W\d_{UNSPACED_SCRIPTS}]+(?:[{_DIACRITICS}]+[^\W\d_{UNSPACED_SCRIPTS}]*)*|\d+|\S")
_NUMERAL_PATTERN = re.compile(r"\d{1,3}(?:[.,]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)?|[.,]\d+")

_MAX_NUMBER_WORDS = 12  # words in one spelled-out number
MAX_NGRAMS_PER_WORD = 20
SHAPE_FEATURE_COUNT = 36  # 6 word shapes x (attached or not) x (outside, at the start of or inside a number)
NUMBER_FEATURE_OFFSET = 12  # Shape features from this value upwards belong to the words of a number.


class WordSequence:
    """The words of `text`, verbatim and lowercased, with their offsets. A copied value always spans whole words."""

    __slots__ = ("ends", "lowercased", "starts", "surface_forms", "text")

    def __init__(self, text: str) -> None:
        matches = list(WORD_PATTERN.finditer(text))
        self.text = text
        self.surface_forms = [match[0] for match in matches]
        self.lowercased = [word.lower() for word in self.surface_forms]
        self.starts = [match.start() for match in matches]
        self.ends = [match.end() for match in matches]

    def __len__(self) -> int:
        return len(self.surface_forms)

    def get_span_text(self, first_index: int, last_index: int) -> str:
        return self.text[self.starts[first_index] : self.ends[last_index]]

    def is_attached(self, index: int) -> bool:
        """Return whether a word exists at `index` and follows the previous word without whitespace."""
        return 0 < index < len(self.surface_forms) and self.starts[index] == self.ends[index - 1]


class NumberSpan(NamedTuple):
    first_index: int  # Both are inclusive word indices.
    last_index: int
    value: Decimal


def _combine_number_parts(parts: list[int]) -> int:
    """Add `parts` such as [2000, 500], and concatenate the digits of `parts` such as [1, 0, 5]."""
    total = parts[0]
    for previous, part in pairwise(parts):
        is_addend = part > 0 and previous > 0 and total % 10 ** len(str(part)) == 0
        total = total + part if is_addend else int(f"{total}{part}")
    return total


@dataclass(frozen=True)
class NumberParser:
    """Parses numbers in digits or in words. Spellings are lowercase, without spaces and hyphens.

    The network only points at a number, so unseen numbers parse too and none is rounded into a tool's range.
    """

    spelled: dict[str, int] = field(default_factory=dict)
    minus: list[str] = field(default_factory=list)
    point: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # "and" in "one hundred and five"
    zeros: list[str] = field(default_factory=list)  # "oh" in "one oh five"
    halves: list[str] = field(default_factory=list)  # "and a half"
    decimal_mark: str = "."

    @cached_property
    def _prefixes(self) -> set[str]:
        return {spelling[:length] for spelling in self.spelled for length in range(1, len(spelling) + 1)}

    def _match_spelling(self, words: WordSequence, start: int) -> tuple[int, int] | None:
        """Return the end index and value of the longest spelling that begins at word `start`."""
        match, prefix = None, ""
        for index in range(start, min(start + _MAX_NUMBER_WORDS, len(words))):
            word = words.lowercased[index]
            if word == "-" and prefix and words.is_attached(index):
                continue
            prefix += word
            if prefix not in self._prefixes:
                break
            if prefix in self.spelled:
                match = index + 1, self.spelled[prefix]
        return match

    def _parse_parts(self, words: WordSequence, index: int, *, is_fraction: bool = False) -> tuple[int, list[int]]:
        """Return the end index and values of the consecutive spellings that begin at word `index`."""
        parts: list[int] = []
        while index < len(words) and len(parts) < _MAX_NUMBER_WORDS:
            word = words.lowercased[index]
            is_link = word in self.links and parts and parts[-1] >= 100 and parts[-1] % 100 == 0
            if match := self._match_spelling(words, index + bool(is_link)):
                index, value = match
                parts.append(value)
            elif word in self.zeros and (parts or is_fraction) and (match := self._match_spelling(words, index + 1)):
                index = match[0]
                parts += [0, match[1]]
            else:
                break
        return index, parts

    def _parse_number_words(self, words: WordSequence, start: int) -> tuple[int, Decimal] | None:
        end, parts = self._parse_parts(words, start)
        value = Decimal(_combine_number_parts(parts)) if parts else None
        if end < len(words) and words.lowercased[end] in self.point:
            fraction_end, fraction_parts = self._parse_parts(words, end + 1, is_fraction=True)
            if fraction_parts:
                return fraction_end, Decimal(f"{value or 0}.{''.join(map(str, fraction_parts))}")
        return None if value is None else (end, value)

    def _parse_numeral(self, words: WordSequence, start: int) -> tuple[int, Decimal] | None:
        if not words.lowercased[start][0].isdecimal() and words.is_attached(start):
            return None  # The dot in "no.5" is punctuation.
        if not (match := _NUMERAL_PATTERN.match(words.text, words.starts[start])) or len(match[0]) > 100:
            return None
        *groups, last_group = re.split("[.,]", match[0])
        separator = match[0][-len(last_group) - 1] if groups else ""
        # A thousands separator needs exactly three digits after it: 1,200 has one, but 20,5 and 0,125 do not.
        is_decimal = separator == self.decimal_mark or len(last_group) != 3 or groups in ([""], ["0"])
        value = Decimal("".join(groups) + ("." if groups and is_decimal else "") + last_group)
        return words.ends.index(match.end(), start) + 1, value

    def find_numbers(self, words: WordSequence) -> list[NumberSpan]:
        """Return the numbers in `words`, from left to right."""
        numbers: list[NumberSpan] = []
        lowercased, prefixes, index = words.lowercased, self._prefixes, 0
        while index < len(lowercased):
            word, match = lowercased[index], None
            if word[0].isdecimal() or word == ".":
                match = self._parse_numeral(words, index)
            elif word in prefixes or word in self.point:
                match = self._parse_number_words(words, index)
            if not match:
                index += 1
                continue
            end, value = match
            for length in (1, 2, 3):
                if end + length <= len(lowercased) and "".join(lowercased[end : end + length]) in self.halves:
                    end, value = end + length, value + Decimal("0.5")
                    break
            previous_word = lowercased[index - 1] if index else ""
            # A dash is a sign in "to -5", but punctuation in "bay-5" and "bay - 5".
            is_sign = previous_word in ("-", "−") and words.is_attached(index) and not words.is_attached(index - 1)
            if is_sign or previous_word in self.minus:
                index, value = index - 1, -value
            numbers.append(NumberSpan(index, end - 1, value))
            index = end
        return numbers


def extract_char_ngrams(word: str) -> list[str]:
    """Return the character n-grams of the lowercase `word`, whole word first. A typo changes only a few of them."""
    padded = f" {word} "
    if word.isdecimal():
        return [padded, f"{len(word)} digits"]
    trigrams = [padded[start : start + 3] for start in range(len(padded) - 2)] if len(word) > 1 else []
    return [padded, *(padded[:size] for size in (2, 5, 6) if size < len(padded)), *trigrams][:MAX_NGRAMS_PER_WORD]


def _get_word_shape(word: str) -> int:
    if word.islower():
        return 0
    if word.isupper():
        return 1 if len(word) > 1 else 2
    if word[0].isupper():
        return 2
    return 3 if word.isdecimal() else 4 if word[0].isalpha() else 5


def _encode_subwords(words: WordSequence, tokenizer: Any) -> tuple[list[int], list[int]]:
    """Return the subword ids of `words`, and the index of each word's first subword."""
    encoding = tokenizer.encode(words.text)
    if hasattr(encoding, "char_to_token"):
        return encoding.ids, [encoding.char_to_token(start) or 0 for start in words.starts]
    # tokenizers 1.0 has no offsets. A word's index equals that of the end token in the encoding of the preceding text.
    prefix_encodings = (tokenizer.encode(words.text[:start].rstrip()) for start in words.starts)
    return encoding.ids, [min(len(prefix), len(encoding)) - 1 for prefix in prefix_encodings]


class TokenizedText:
    """The words and numbers of `text`, and its subwords if a pretrained encoder's `tokenizer` is passed."""

    __slots__ = ("first_subword_indices", "numbers", "subword_ids", "words")

    def __init__(self, text: str, number_parser: NumberParser, tokenizer: Any = None) -> None:
        self.words = words = WordSequence(text)
        self.numbers: list[NumberSpan] = number_parser.find_numbers(words)
        self.subword_ids, self.first_subword_indices = _encode_subwords(words, tokenizer) if tokenizer else ([], [])

    def get_shape_features(self) -> list[int]:
        """Return a feature id below SHAPE_FEATURE_COUNT for each word."""
        words = self.words
        features = [
            _get_word_shape(word) + 6 * (start == previous_end)
            for word, start, previous_end in zip(words.surface_forms, words.starts, [-1, *words.ends], strict=False)
        ]
        for number in self.numbers:
            for index in range(number.first_index, number.last_index + 1):
                features[index] += NUMBER_FEATURE_OFFSET * (1 if index == number.first_index else 2)
        return features


def pad_sequences(sequences: Sequence[Sequence[int]], pad_value: int = 0, width: int | None = None) -> np.ndarray:
    array = np.full((len(sequences), width or max(map(len, sequences))), pad_value, np.int64)
    for row, sequence in enumerate(sequences):
        array[row, : len(sequence)] = sequence
    return array


class FeatureExtractor:
    """Builds encoder inputs with the vocabulary `char_ngrams`, or with a pretrained encoder's `tokenizer`."""

    def __init__(self, char_ngrams: Sequence[str], tokenizer: Any = None) -> None:
        self._ngram_ids = {ngram: ngram_id for ngram_id, ngram in enumerate(char_ngrams, start=1)}
        self.tokenizer = tokenizer

    def encode_ngrams(self, words: Sequence[str]) -> np.ndarray:
        ids = [[self._ngram_ids.get(ngram, 0) for ngram in extract_char_ngrams(word)] for word in words]
        return pad_sequences(ids, width=MAX_NGRAMS_PER_WORD)

    def build_subword_inputs(self, texts: Sequence[TokenizedText], width: int) -> dict[str, np.ndarray]:
        return {
            "subword_ids": pad_sequences([text.subword_ids for text in texts], -1),
            "first_subword_indices": pad_sequences([text.first_subword_indices for text in texts], width=width),
        }

    def build_inputs(self, texts: Sequence[TokenizedText]) -> dict[str, np.ndarray]:
        """Encode `texts`. `ngram_ids` has one row per unique word, and `word_ids` indexes it, with 0 for padding."""
        vocabulary = {"": 0}
        word_ids = pad_sequences(
            [[vocabulary.setdefault(word, len(vocabulary)) for word in text.words.lowercased] for text in texts]
        )
        inputs = {"word_ids": word_ids, "shape_features": pad_sequences([text.get_shape_features() for text in texts])}
        if self.tokenizer:
            return inputs | self.build_subword_inputs(texts, word_ids.shape[1])
        return inputs | {"ngram_ids": self.encode_ngrams(list(vocabulary))}
