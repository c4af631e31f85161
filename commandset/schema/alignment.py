"""Alignment of a call's argument values with spans of the text.

`align_rows` finds the spans of plain rows, which no template or annotation supplies. `ValueAligner.bind_spans` then
determines how each span, from any source, yields its value.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from commandset.runtime.grammar import COPY_LOWERCASE, COPY_TEXT
from commandset.runtime.preprocessing import NumberParser, TokenizedText, WordSequence
from commandset.schema.json_values import KeyPath, collect_leaves
from commandset.schema.spans import Span
from commandset.schema.target import ToolCall, to_call_list

_SlotKey = tuple[str, str]  # a tool name and an argument name

# Below this rate, the numbers of an argument match the text only by coincidence, as a default of 1 does.
_MIN_ALIGNMENT_RATE = 0.15
_MIN_VALUES_PER_FACTOR = 3  # distinct numbers
_MAX_ALIGNED_TEXT_LENGTH = 5000  # Alignment time is quadratic in the text length.
MAPPED = "mapped"  # The copy kind of a span from which no rule derives the value, as "quickly" for 0.8.


class ValueSpan(NamedTuple):
    call_index: int
    key_path: KeyPath  # the argument name, then the keys and indices into its value
    first_index: int  # `first_index` and `last_index` are inclusive word indices. They are -1 for a MAPPED span.
    last_index: int
    copy_kind: str  # COPY_TEXT, COPY_LOWERCASE, MAPPED, or the factor from the number in the text to the value


def _list_argument_scalars(calls: Sequence[ToolCall]) -> list[tuple[int, KeyPath, Any]]:
    """Return the call index, key path and value of each string and number in the arguments of `calls`."""
    return [
        (call_index, key_path, value)
        for call_index, call in enumerate(calls)
        for key_path, value in collect_leaves(call)
        if key_path[0] != "tool" and (isinstance(value, str) or type(value) in (int, float))
    ]


def _find_word_spans(words: WordSequence, text: str, value: str) -> Iterator[tuple[int, int]]:
    start = text.find(value) if value else -1
    while start >= 0:
        if start in words.starts and start + len(value) in words.ends:
            yield words.starts.index(start), words.ends.index(start + len(value))
        start = text.find(value, start + 1)


class ValueAligner:
    """Aligns values with text spans. It learns unit factors from a sample: 300 seconds may appear as "5 minutes"."""

    def __init__(self, sample: Iterable[tuple[TokenizedText, Sequence[ToolCall]]]) -> None:
        value_counts: Counter[_SlotKey] = Counter()
        ratios: dict[_SlotKey, dict[Decimal, list[Decimal]]] = defaultdict(lambda: defaultdict(list))
        for text, calls in sample:
            for call_index, key_path, value in _list_argument_scalars(calls):
                if not isinstance(value, str) and value:  # Zero matches under every factor.
                    slot, expected = (calls[call_index]["tool"], str(key_path[0])), Decimal(str(value))
                    value_counts[slot] += 1
                    text_numbers = {number.value for number in text.numbers}
                    for number in [expected] if expected in text_numbers else filter(None, text_numbers):
                        ratios[slot][expected / number].append(number)
        self._factors: dict[_SlotKey, list[Decimal]] = {}
        self._alignment_rates: dict[_SlotKey, float] = {}
        for slot, by_ratio in ratios.items():
            factors = [
                ratio
                for ratio, numbers in by_ratio.items()
                if ratio == 1
                or (ratio and len(set(numbers)) >= _MIN_VALUES_PER_FACTOR and len(numbers) > value_counts[slot] / 20)
            ]
            self._alignment_rates[slot] = sum(len(by_ratio[ratio]) for ratio in factors) / value_counts[slot]
            # Ten distinct numbers do not all match by coincidence, however low the rate is.
            if self._alignment_rates[slot] >= _MIN_ALIGNMENT_RATE or len(set(by_ratio.get(Decimal(1), ()))) > 9:
                self._factors[slot] = sorted(factors, key=lambda ratio: ratio != 1)

    def _find_candidates(self, text: TokenizedText, slot: _SlotKey, value: Any) -> list[tuple[int, int, str]]:
        words = text.words
        if not isinstance(value, str):
            expected = Decimal(str(value))
            return [
                (number.first_index, number.last_index, f"{factor.normalize():f}")
                for factor in self._factors.get(slot, () if value else [Decimal(1)])
                for number in text.numbers
                if number.value * factor == expected
            ]
        candidates = [(*span, COPY_TEXT) for span in _find_word_spans(words, words.text, value)]
        if not candidates and len(lowercase := words.text.lower()) == len(words.text):
            return [(*span, COPY_LOWERCASE) for span in _find_word_spans(words, lowercase, value)]
        return candidates

    def find_spans(self, text: TokenizedText, calls: Sequence[ToolCall]) -> list[ValueSpan]:
        """Return the span of each value of `calls` that occurs in `text`. Spans of the same call never overlap."""

        def get_priority(entry: tuple[int, KeyPath, Any]) -> tuple[int, float]:
            call_index, key_path, value = entry
            # Longer strings are aligned first, so that "york" does not take a word of "new york".
            if isinstance(value, str):
                return call_index, -len(value)
            return call_index, -self._alignment_rates.get((calls[call_index]["tool"], str(key_path[0])), 0)

        spans: list[ValueSpan] = []
        call_by_word: dict[int, int] = {}
        for call_index, key_path, value in sorted(_list_argument_scalars(calls), key=get_priority):
            candidates = self._find_candidates(text, (calls[call_index]["tool"], str(key_path[0])), value)
            if len(candidates) > 1 or call_by_word:
                calls_by_span = {
                    span: {call_by_word[index] for index in range(span[0], span[1] + 1) if index in call_by_word}
                    for span in candidates
                }
                # A call reuses the words of an earlier one ("take the cup and wash it") only as a last resort.
                candidates = [span for span in candidates if call_index not in calls_by_span[span]]
                candidates.sort(key=lambda span: bool(calls_by_span[span]))
            if candidates:
                # If a string occurs twice, the later occurrence is more likely the value: "say say", "play the play".
                first, last, copy_kind = candidates[-1 if len(calls) == 1 and isinstance(value, str) else 0]
                spans.append(ValueSpan(call_index, key_path, first, last, copy_kind))
                call_by_word.update(dict.fromkeys(range(first, last + 1), call_index))
        return spans

    def find_unambiguous(self, text: TokenizedText, calls: Sequence[ToolCall]) -> list[ValueSpan] | None:
        """Return the result of `find_spans`, or None if the values of `calls` align with `text` in several ways."""
        spans, words = self.find_spans(text, calls), text.words
        aligned = {(span.call_index, span.key_path): {(span.first_index, span.last_index)} for span in spans}
        bounds = [(span.first_index, span.last_index) for span in spans]
        lowercase = words.text.lower()
        for call_index, key_path, value in _list_argument_scalars(calls):
            candidates = self._find_candidates(text, (calls[call_index]["tool"], str(key_path[0])), value)
            occurrences = {(first, last) for first, last, _ in candidates}
            if isinstance(value, str) and len(lowercase) == len(words.text):
                occurrences.update(_find_word_spans(words, lowercase, value.lower()))
            selected = aligned.get((call_index, key_path), set())
            # An occurrence inside a longer value, as "york" in "new york", is not a second alignment.
            if selected and any(
                not any(start <= first and last <= end and end - start > last - first for start, end in bounds)
                for first, last in occurrences - selected
            ):
                return None
            if not selected and not occurrences.isdisjoint(bounds):
                return None
        return spans

    def _get_copy_kind(self, text: TokenizedText, slot: _SlotKey, value: Any, first: int, last: int) -> str | None:
        """Return the rule by which the words from `first` to `last` yield `value`, or None if there is none."""
        if isinstance(value, str):
            surface_form = text.words.get_span_text(first, last)
            return COPY_TEXT if surface_form == value else COPY_LOWERCASE if surface_form.lower() == value else None
        factors = self._factors.get(slot, [Decimal(1)])
        kinds = {
            f"{factor.normalize():f}"
            for number in text.numbers
            if (number.first_index, number.last_index) == (first, last)
            for factor in ([*factors, Decimal(1)] if value else factors)
            if number.value * factor == Decimal(str(value))
        }
        return kinds.pop() if len(kinds) == 1 else None

    def bind_spans(self, text: TokenizedText, calls: Sequence[ToolCall], spans: Iterable[Span]) -> list[ValueSpan]:
        """Return a `ValueSpan` for each of `spans`: the first unbound value of its argument that its words yield."""
        starts, ends, bound = text.words.starts, text.words.ends, list[ValueSpan]()
        unbound = _list_argument_scalars(calls) if spans else []
        for span in spans:
            call_index, argument = span["call"], span["argument"]
            slot, result = (calls[call_index]["tool"], argument), ValueSpan(call_index, (argument,), -1, -1, MAPPED)
            if span["start"] in starts and span["end"] in ends:
                first, last = starts.index(span["start"]), ends.index(span["end"])
                for position, (index, key_path, value) in enumerate(unbound):
                    is_candidate = index == call_index and key_path[0] == argument
                    if is_candidate and (kind := self._get_copy_kind(text, slot, value, first, last)):
                        result = ValueSpan(call_index, key_path, first, last, kind)
                        del unbound[position]
                        break
            bound.append(result)
        return bound


def _get_context(text: TokenizedText, calls: Sequence[ToolCall], first: int, last: int) -> tuple[str, ...]:
    """Return the tool name and the words from `first` to `last`, with one more word on each side."""
    return calls[0]["tool"], *text.words.lowercased[max(0, first - 1) : last + 2]


def align_rows(texts: Sequence[str], targets: Sequence[str], number_parser: NumberParser) -> list[list[Span] | None]:
    """Return the spans of each row of `texts` and `targets`, or None where the alignment is in doubt.

    A number that fills no argument in one row is a literal wherever it has the same context. So "arm 2 load
    a pair" with a count of 2 has no spans, given "arm 2 load a dozen".
    """
    rows = {
        index: (TokenizedText(text, number_parser), to_call_list(json.loads(target)))
        for index, (text, target) in enumerate(zip(texts, targets, strict=True))
        if len(text) <= _MAX_ALIGNED_TEXT_LENGTH
    }
    aligner = ValueAligner(rows.values())
    aligned = {index: spans for index, row in rows.items() if (spans := aligner.find_unambiguous(*row)) is not None}
    literals = {
        _get_context(*rows[index], number.first_index, number.last_index)
        for index, spans in aligned.items()
        for number in rows[index][0].numbers
        if not any(span.first_index <= number.last_index and number.first_index <= span.last_index for span in spans)
    }
    result: list[list[Span] | None] = [None] * len(texts)
    for index, spans in aligned.items():
        if literals.isdisjoint(_get_context(*rows[index], span.first_index, span.last_index) for span in spans):
            starts, ends = rows[index][0].words.starts, rows[index][0].words.ends
            result[index] = [
                Span(call=call_index, argument=str(key_path[0]), start=starts[first], end=ends[last])
                for call_index, key_path, first, last, _ in sorted(spans, key=lambda span: span.first_index)
            ]
    return result
