"""Finds the rows whose target or text contains a held-out argument value."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError
from commandset.generation.compiler import TemplateCompiler
from commandset.generation.grammar import (
    ExpansionIndices,
    RenderContext,
    collapse_spaces,
    get_index_dtype,
    separate_marked_spans,
)
from commandset.generation.value_nodes import (
    RANGE_NUMBER_PATTERN,
    NumberRangeNode,
    apply_replacements,
    filter_digit_replacements,
    format_decimal,
)
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.json_values import canonicalize_value, to_json
from commandset.spec.language_packs import get_number_speller
from commandset.spec.loader import DatasetSpec
from commandset.spec.value_lists import TEXT_AS_VALUE
from commandset.spec.yaml_document import PlainScalar, resolve_scalars
from commandset.utils.arrays import Indices, Mask, as_contiguous, has_non_ascii, to_utf8
from commandset.utils.normalization import DIGIT_DECODING_TABLE, normalize_texts, split_normalized, to_normalized_array
from commandset.utils.row_schema import CHUNK_ROWS

Phrase = tuple[bytes, ...]  # normalized words
ArgumentValueKey = tuple[str, Phrase]  # an argument name and the key of its value

_MAX_ENTRY_EXPANSIONS = 10_000  # per list entry that is a template
_MAX_TERMS_PER_PATTERN = 2000
_SEARCH_TERM_PATTERN = re.compile(r"[0-9]+|[^\W\d_]+")
_MAX_ENCLOSING_WORDS = 16  # length of a number that may contain a held-out number


def to_phrases(texts: pa.Array | Iterable[str]) -> list[Phrase]:
    """Return the normalized words of each of `texts`. A number is a separate word, also in "bay-17" and "17th"."""
    texts = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts, pa.string())
    if not len(texts):
        return []
    if (to_utf8(texts)[0] == ord("-")).any():  # The pattern is slow to compile, and few texts need it.
        texts = pc.replace_substring_regex(texts, r"([\pL\pN])-(\pN)", r"\1 \2")
    texts = pc.replace_substring_regex(texts, r"(^|\s)[-−]?\.\p{Nd}+|[-−]?\p{Nd}+([.．]\p{Nd}+)*", r" \0 ")
    return [tuple(row.split()) for row in split_normalized(normalize_texts(texts))]


def compute_value_keys(values: list[str]) -> list[Phrase]:
    """Return a case-insensitive key for each of the JSON `values`. 57, "57" and 57.0 have the same key."""
    texts = [value[1:-1] if value[0] == '"' else value.removesuffix(".0") for value in values]
    return [phrase or (text.encode(),) for phrase, text in zip(to_phrases(texts), texts, strict=True)]


def serialize_spec_value(raw_value: Any) -> str:
    return to_json(canonicalize_value(resolve_scalars(raw_value)))


class SurfaceFormIndex:
    """Looks up the surface forms that the value lists of a spec give to a value."""

    def __init__(self, spec: DatasetSpec) -> None:
        self._spec, self._compiler = spec, TemplateCompiler(spec)
        self._spellings = [{}, *(spelling for values in spec.model.lists.values() for spelling in values.spellings)]
        self.get_number_forms, self.get_list_forms = cache(self._build_number_forms), cache(self._build_list_forms)
        self.get_number_range = cache(self._build_number_range)
        self._number_phrases: dict[str, list[Phrase]] = {}

    def _build_number_forms(self, digits: str) -> list[str]:
        """Return the number in digits and in words, even if no list spells it out, because rows from files may."""
        forms = {apply_replacements(digits, filter_digit_replacements(spelling)) for spelling in self._spellings}
        with suppress(InputError):  # The language may have no words for it.
            word_forms = get_number_speller(self._spec.model.primary_language)(digits)
            forms |= {apply_replacements(form, spelling) for form in word_forms for spelling in self._spellings}
        return list(forms)

    def get_number_phrases(self, numbers: set[str]) -> dict[str, list[Phrase]]:
        """Return the normalized forms by number. `numbers` is a batch because normalization has a fixed cost."""
        uncached = {digits: self.get_number_forms(digits) for digits in numbers if digits not in self._number_phrases}
        phrases = iter(to_phrases([form for forms in uncached.values() for form in forms]))
        self._number_phrases |= {digits: [next(phrases) for _ in forms] for digits, forms in uncached.items()}
        return self._number_phrases

    def _build_number_range(self, list_name: str) -> NumberRangeNode | None:
        value_list = self._spec.lists.get_list(list_name)
        return NumberRangeNode(value_list.raw_spec) if value_list and value_list.raw_spec.range else None

    def _build_list_forms(self, list_name: str) -> dict[Phrase, list[str]]:
        """Return the surface forms of the list's entries by value key. A range has no entries."""
        value_list = self._spec.lists.get_list(list_name)
        pairs = []
        for entry_index, entry in enumerate(value_list.entries if value_list else []):
            texts = [entry.surface_form]
            if entry.is_template:
                node = self._compiler.compile_template(entry.surface_form, ("lists", list_name, "values", entry_index))
                dtype = get_index_dtype(node.expansion_count)
                indices: ExpansionIndices = np.arange(min(node.expansion_count, _MAX_ENTRY_EXPANSIONS)).astype(dtype)
                texts = collapse_spaces(node.render_batch(indices, RenderContext()).text).to_pylist()
            pairs += [(text, PlainScalar(text) if entry.value is TEXT_AS_VALUE else entry.value) for text in texts]
        forms = defaultdict(list)
        keys = compute_value_keys([serialize_spec_value(value) for _, value in pairs])
        for (text, _), key in zip(pairs, keys, strict=True):
            forms[key].append(text)
        return dict(forms)

    def get_value_forms(self, list_name: str, value: Any, key: Phrase) -> list[str]:
        """Return the surface forms of `value` in the list `list_name`, or [] if the list does not contain it."""
        if not (number_range := self.get_number_range(list_name)):
            return self.get_list_forms(list_name).get(key, [])
        if type(value) not in (int, float):
            return []
        unscaled = Decimal(str(value)) / number_range.multiplier
        return [] if number_range.find_index(unscaled) is None else self.get_number_forms(format_decimal(unscaled))

    def get_small_number_forms(self) -> list[str]:
        """Return the forms of the numbers nearest to zero, for the ranges whose forms can have several words."""
        names = [name for name, values in self._spec.model.lists.items() if values.words or values.spellings]
        numbers = {digits for node in map(self.get_number_range, names) if node for digits in node.near_zero_digits}
        return [form for digits in numbers for form in self.get_number_forms(digits)]


def _extract_search_term(phrase: Phrase) -> str:
    """Return the longest run of letters or digits in `phrase`, or else "", which matches every row."""
    text = b" ".join(phrase).translate(DIGIT_DECODING_TABLE).decode()
    return max(_SEARCH_TERM_PATTERN.findall(text), key=len, default="")


def _normalize_for_search(strings: pa.Array) -> pa.Array:
    """Normalize the letters and digits of `strings`. For ASCII strings, lowercasing is sufficient."""
    lowercased, is_non_ascii = pc.ascii_lower(strings), has_non_ascii(strings)
    if not is_non_ascii.any():
        return lowercased
    non_ascii = strings.filter(is_non_ascii).dictionary_encode()
    normalized = to_normalized_array(normalize_texts(non_ascii.dictionary).translate(DIGIT_DECODING_TABLE))
    return pc.replace_with_mask(lowercased, is_non_ascii, normalized.take(non_ascii.indices))


class PhrasePrefilter:
    """A fast regular-expression search that excludes most rows before the slow, exact match."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        terms = sorted({*map(_extract_search_term, phrases)})
        terms = [rf"(?:^|\D){term}(?:\D|$)" if term.isdigit() else term for term in terms]
        self._patterns = [
            "|".join(terms[start : start + _MAX_TERMS_PER_PATTERN])
            for start in range(0, len(terms), _MAX_TERMS_PER_PATTERN)
        ]

    def match_candidates(self, strings: pa.Array | pa.ChunkedArray) -> Mask:
        """Return a mask of the `strings` that contain one of the phrases, with some false positives."""
        normalized = _normalize_for_search(as_contiguous(strings)).view(pa.binary())
        is_candidate = np.zeros(len(strings), bool)
        for pattern in self._patterns:
            is_candidate |= pc.match_substring_regex(normalized, pattern).to_numpy(zero_copy_only=False)
        return is_candidate


def is_text_value(value: Any) -> bool:
    """Return whether `value` is a string other than a number in digits."""
    return isinstance(value, str) and not RANGE_NUMBER_PATTERN.fullmatch(value)


@dataclass(eq=False)
class HoldoutValue:
    arg: str
    value: Any
    is_in_value_list: bool = False  # whether a list of the spec can assign it to `arg`
    is_found: bool = False  # whether any row searched so far contains it


class HoldoutValueMatcher:
    """Matches rows against the values of the holdout `holdout_name`, or of all holdouts by default.

    A target matches if a call assigns the value to the holdout's argument, or to another that the same list fills.
    A text matches if it contains a surface form of the value as whole words, in any case. Both also match if the value
    is part of a longer one ("york" in "new york"). A number has two exceptions: part of a longer number ("seven" in
    "twenty-seven"), and a number that the call assigns to an argument with another range and an unrelated name (if
    bay 7 is held out, "wait 7 seconds" does not match, but `from_bay` 7 does).
    """

    def __init__(self, spec: DatasetSpec, holdout_name: str | None = None) -> None:
        self._surface_forms = SurfaceFormIndex(spec)
        self._values_by_argument: dict[ArgumentValueKey, list[HoldoutValue]] = defaultdict(list)
        self._values_by_phrase: dict[Phrase, list[HoldoutValue]] = defaultdict(list)
        # Each of these arguments in a call accounts for one occurrence of the value in the text.
        self._exemptions: dict[HoldoutValue, set[ArgumentValueKey]] = {}
        self.values: list[HoldoutValue] = []
        holdouts = [spec.model.holdout[holdout_name]] if holdout_name else spec.model.holdout.values()
        if holdout_items := [item for holdout in holdouts for item in holdout.args.items()]:
            self._args_by_list = defaultdict[str, set[str]](set)
            for tool in spec.model.tools:
                for arg, names in spec.lists.get_lists_by_argument(tool).items():
                    for name in names:
                        self._args_by_list[name].add(arg)
            defaults = [item for tool in spec.tools.values() for item in tool.defaults.items()]
            keys = compute_value_keys([to_json(value) for _, value in defaults])
            self._defaults = {(arg, key) for (arg, _), key in zip(defaults, keys, strict=True)}
        for arg, values in holdout_items:
            lists = {name for name, args in self._args_by_list.items() if arg in args}
            lists |= {arg} & spec.model.lists.keys()
            for raw_value in values:
                self._add_value(arg, raw_value, lists)
        self._holdout_args = {arg for arg, _ in self._values_by_argument}
        self._text_value_key_lengths = {
            len(key) for (_, key), values in self._values_by_argument.items() if is_text_value(values[0].value)
        }
        self._target_prefilter = PhrasePrefilter(key for _, key in self._values_by_argument)
        self._text_prefilter = PhrasePrefilter(self._values_by_phrase)

    def _add_value(self, arg: str, raw_value: Any, lists: set[str]) -> None:
        holdout = HoldoutValue(arg, canonicalize_value(resolve_scalars(raw_value)))
        self.values.append(holdout)
        # An unquoted 1.10 is the number 1.1, but the string "1.10" for a string argument.
        keys = set(compute_value_keys([serialize_spec_value(raw_value), to_json(str(raw_value))]))
        arguments, forms = {(arg, key) for key in keys}, list[str]()
        for name in lists:
            for key in keys:
                if list_forms := self._surface_forms.get_value_forms(name, holdout.value, key):
                    forms += list_forms
                    # A default that happens to equal the value did not come from the list.
                    arguments |= {(other, key) for other in self._args_by_list.get(name, ())} - self._defaults
        holdout.is_in_value_list = bool(forms)
        if not forms and type(holdout.value) in (int, float):
            forms = self._surface_forms.get_number_forms(format_decimal(Decimal(str(holdout.value))))
        elif isinstance(holdout.value, str) and (not forms or is_text_value(holdout.value)):
            forms.append(holdout.value)
        for argument in arguments:
            self._values_by_argument[argument].append(holdout)
        for phrase in set(filter(None, to_phrases(forms))):
            self._values_by_phrase[phrase].append(holdout)
        self._exemptions[holdout] = set(self._iter_exemptions(arg, forms, lists)) - self._defaults - arguments

    def _iter_exemptions(self, holdout_arg: str, forms: list[str], lists: set[str]) -> Iterator[ArgumentValueKey]:
        """Yield the arguments and values that ranges outside `lists` assign for a number in `forms`."""
        for number in map(Decimal, set(filter(RANGE_NUMBER_PATTERN.fullmatch, forms))):
            for name, args in self._args_by_list.items():
                number_range = None if name in lists else self._surface_forms.get_number_range(name)
                if number_range and number_range.find_index(number) is not None:
                    (key,) = compute_value_keys([format_decimal(number * number_range.multiplier)])
                    yield from ((arg, key) for arg in args if holdout_arg not in arg.split("_"))

    def match_rows(self, table: pa.Table) -> Mask:
        """Return a mask of the rows of `table` whose `text` or canonical `target` contains a held-out value."""
        mask = np.zeros(len(table), bool)
        if self.values:
            for start in range(0, len(table), CHUNK_ROWS):
                chunk, is_match = table.slice(start, CHUNK_ROWS), mask[start : start + CHUNK_ROWS]
                if len(candidates := np.flatnonzero(self._target_prefilter.match_candidates(chunk["target"]))):
                    is_match[candidates[self._match_targets(chunk["target"].take(candidates))]] = True
                if len(candidates := np.flatnonzero(~is_match & self._text_prefilter.match_candidates(chunk["text"]))):
                    is_match[candidates] = self._match_texts(chunk.take(candidates))
        return mask

    def _match_targets(self, targets: pa.ChunkedArray) -> Indices:
        leaves = ParsedTargets(targets).get_leaf_entries()
        names = leaves.names
        indices = np.flatnonzero(np.array([name in self._holdout_args for name in names], bool)[leaves.name_ids])
        pairs, inverse = np.unique(
            leaves.value_ids[indices] * len(names) + leaves.name_ids[indices], return_inverse=True
        )
        value_ids, name_ids = np.divmod(pairs, max(1, len(names)))
        keys = compute_value_keys(leaves.values.take(value_ids).to_pylist())
        matches = [self._values_by_argument.get((names[i], key), []) for i, key in zip(name_ids, keys, strict=True)]
        for holdout in chain.from_iterable(matches):
            holdout.is_found = True
        is_match = [
            bool(values) or self._contains_text_value(names[name_id], key)
            for values, name_id, key in zip(matches, name_ids, keys, strict=True)
        ]
        return leaves.row_indices[indices[np.array(is_match, bool)[inverse]]]

    def _contains_text_value(self, arg: str, key: Phrase) -> bool:
        """Return whether `key`, the key of a value of `arg`, contains a held-out text value as whole words."""
        return any(
            is_text_value(holdout.value)
            for length in self._text_value_key_lengths
            for start in range(len(key) - length + 1)
            for holdout in self._values_by_argument.get((arg, key[start : start + length]), ())
        )

    def _match_texts(self, table: pa.Table) -> Mask:
        texts = to_phrases(separate_marked_spans(table["marked"]) if "marked" in table.column_names else table["text"])
        lengths = {len(phrase) for phrase in self._values_by_phrase}
        spans = [
            [(i, i + n) for n in lengths for i in range(len(text) - n + 1) if text[i : i + n] in self._values_by_phrase]
            for text in texts
        ]
        is_match = np.array(list(map(bool, spans)))
        if len(rows := np.flatnonzero(is_match)):
            for row, (arguments, phrases) in zip(rows, self._parse_targets(table["target"].take(rows)), strict=True):
                is_match[row] = self._has_holdout_mention(texts[row], spans[row], arguments, phrases)
        return is_match

    def _parse_targets(self, targets: pa.ChunkedArray) -> list[tuple[list[ArgumentValueKey], set[Phrase]]]:
        """Return each target's arguments, and the phrases of its numbers."""
        leaves = ParsedTargets(targets).get_leaf_entries()
        values = leaves.values.to_pylist()
        keys = compute_value_keys(values)
        digits = [value.removesuffix(".0") if RANGE_NUMBER_PATTERN.fullmatch(value) else "" for value in values]
        number_phrases = self._surface_forms.get_number_phrases(set(digits) - {""})
        parsed: list[tuple[list[ArgumentValueKey], set[Phrase]]] = [([], set()) for _ in range(len(targets))]
        for row, name_id, value_id in zip(
            leaves.row_indices.tolist(), leaves.name_ids.tolist(), leaves.value_ids.tolist(), strict=True
        ):
            arguments, phrases = parsed[row]
            arguments.append((leaves.names[name_id], keys[value_id]))
            phrases.update(number_phrases.get(digits[value_id], ()))
        return parsed

    def _has_holdout_mention(
        self, text: Phrase, spans: list[tuple[int, int]], arguments: list[ArgumentValueKey], phrases: set[Phrase]
    ) -> bool:
        """Return whether one of `spans` in `text` refers to a held-out value, given the output of `_parse_targets`."""
        counts = Counter(
            value
            for start, end in spans
            for value in self._values_by_phrase[text[start:end]]
            if is_text_value(value.value)
            or not any(p in phrases or p in self._number_phrases for p in _iter_enclosing_phrases(text, start, end))
        )
        mentioned = [value for value in counts if counts[value] > sum(a in self._exemptions[value] for a in arguments)]
        for value in mentioned:
            value.is_found |= value.is_in_value_list
        return bool(mentioned)

    @cached_property
    def _number_phrases(self) -> set[Phrase]:
        """Return the surface forms of the spec's small numbers."""
        return set(to_phrases(self._surface_forms.get_small_number_forms()))


def _iter_enclosing_phrases(text: Phrase, start: int, end: int) -> Iterable[Phrase]:
    """Yield the word sequences of `text` that strictly contain `text[start:end]`."""
    for first in range(max(0, end - _MAX_ENCLOSING_WORDS), start + 1):
        for last in range(end + (first == start), min(len(text), first + _MAX_ENCLOSING_WORDS) + 1):
            yield text[first:last]
