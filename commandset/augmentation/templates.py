"""Samples the rows of a split and converts them to templates, which have placeholders for their argument values."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, permutations
from typing import Any, NamedTuple

import pyarrow as pa

from commandset.augmentation.lexicon import TOKEN_PATTERN, Lexicon
from commandset.generation.sampling import allocate_quota
from commandset.runtime.grammar import TEXT_COPY_KINDS
from commandset.runtime.preprocessing import WORD_PATTERN, NumberParser, TokenizedText
from commandset.schema.alignment import MAPPED, ValueAligner, ValueSpan, align_rows
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.json_values import collect_string_values, to_json
from commandset.schema.spans import VALUE_SPAN, Span, get_span_label
from commandset.schema.target import ToolCall, serialize_target, to_call_list
from commandset.storage.row_store import SplitIndex
from commandset.utils.arrays import Indices, group_indices_by_label
from commandset.utils.hashing import hash_strings, hash_with_seed
from commandset.utils.resources import memoize_function

TemplateSampler = Callable[[int], Indices]  # samples template ids: indices into `RowTemplateIndex.templates`
_DelexicalizedWords = tuple[str, ...]

# Private-use characters that replace the values in the text and the target of a template.
PLACEHOLDERS = [chr(code) for code in range(0xE100, 0xE120)]
PLACEHOLDER_PATTERN = re.compile(f"[{PLACEHOLDERS[0]}-{PLACEHOLDERS[-1]}]")
_QUOTED_PLACEHOLDER_PATTERN = re.compile(f'"({PLACEHOLDER_PATTERN.pattern})"')
_PLACEHOLDER_MEMBER_PATTERN = re.compile(f',"[^"]*":{PLACEHOLDER_PATTERN.pattern}')
_WORD_OR_PLACEHOLDER_PATTERN = re.compile(rf"[^\W_]+|{PLACEHOLDER_PATTERN.pattern}")
TRAILING_PUNCTUATION = " .!?。！？"
_MAX_TEXT_LENGTH = 500  # characters. Longer rows are not augmented.
_MAX_SAMPLE_ROWS = 14_000


class Slot(NamedTuple):
    """An argument whose value occurs in texts. The field values seed `TextValueGenerator`, in this order."""

    tool: str
    key_path: tuple[str, ...]
    kind: str  # a `ValueSpan.copy_kind`
    is_attached: bool = False  # whether a letter is adjacent to the value, as in "bay17" and "5mm"
    context: str = ""  # For a MAPPED slot: its template and position, the only place where its values are valid.


class SlotValue(NamedTuple):
    surface_form: str
    json_value: str


@dataclass(eq=False, slots=True)
class RowTemplate:
    text: str
    target: str
    tool: str  # of the first call
    slots: list[Slot | None]  # per placeholder. None marks a fixed word, which must not change.
    original_values: list[SlotValue]  # per placeholder
    span_labels: list[str]  # per placeholder
    target_signature: str  # the tools, and the values that do not occur in the text
    is_list: bool
    end_punctuation: str

    def restore_fixed_words(self, text: str) -> str:
        """Replace the placeholders of fixed words in `text`, a phrasing of this template, with those words."""
        if None in self.slots:
            for placeholder, slot, value in zip(PLACEHOLDERS, self.slots, self.original_values, strict=False):
                text = text if slot else text.replace(placeholder, value.surface_form)
        return text


def _extract_template(
    full_text: str, calls: list[ToolCall], spans: list[Span], bound_spans: list[ValueSpan]
) -> RowTemplate | None:
    """Replace each of `spans` with a placeholder. Return None if a value cannot be replaced independently."""
    pieces, offset = [], 0
    slots: list[Slot | None] = []
    values: list[SlotValue] = []
    paths = [(span.call_index, *span.key_path) for span in bound_spans]
    has_nested_paths = any(one == other[: len(one)] for one, other in permutations(paths, 2))
    if len(spans) > len(PLACEHOLDERS) // 2 or has_nested_paths:
        return None
    for placeholder, span, (call_index, key_path, _, _, kind) in zip(PLACEHOLDERS, spans, bound_spans, strict=False):
        if span["start"] < offset:  # Two calls share these words.
            return None
        pieces += [full_text[offset : span["start"]], placeholder]
        offset = span["end"]
        parent: Any = calls[call_index]
        for key in key_path[:-1]:
            parent = parent[key]
        values.append(SlotValue(full_text[span["start"] : offset], to_json(parent[key_path[-1]])))
        keys = tuple(key for key in key_path if isinstance(key, str))
        adjacent = full_text[: span["start"]][-1:] + full_text[offset : offset + 1]
        is_attached = kind not in TEXT_COPY_KINDS and any(map(str.isalpha, adjacent))
        slots.append(Slot(calls[call_index]["tool"], keys, kind, is_attached))
        parent[key_path[-1]] = placeholder
    labels = [get_span_label(span["call"], span["argument"]) for span in spans]
    full_text = "".join([*pieces, full_text[offset:]])
    if not (text := full_text.rstrip(TRAILING_PUNCTUATION)):
        return None
    literal_words = set(map(str.lower, WORD_PATTERN.findall(text)))

    # An unaligned value may be a variant of words in the text, such as "Hello" for "hello". Those words are fixed.
    unaligned = [value.lower() for value in collect_string_values(calls) if value not in PLACEHOLDERS]
    if fixed_words := literal_words.intersection(word for value in unaligned for word in TOKEN_PATTERN.findall(value)):

        def mask_fixed_word(match: re.Match[str]) -> str:
            if match[0].lower() not in fixed_words or len(values) == len(PLACEHOLDERS):
                return match[0]
            slots.append(None)
            values.append(SlotValue(match[0], ""))
            return PLACEHOLDERS[len(values) - 1]

        text = TOKEN_PATTERN.sub(mask_fixed_word, text)
    target = "".join(_QUOTED_PLACEHOLDER_PATTERN.split(serialize_target(calls)))
    signature = _PLACEHOLDER_MEMBER_PATTERN.sub("", target)
    end_punctuation = full_text[len(full_text.rstrip(TRAILING_PUNCTUATION)) :].strip()
    labels += [VALUE_SPAN] * (len(slots) - len(labels))
    return RowTemplate(
        text, target, calls[0]["tool"], slots, values, labels, signature, len(calls) > 1, end_punctuation
    )


def _iter_row_templates(rows: Iterable[Mapping[str, Any]], number_parser: NumberParser) -> Iterator[RowTemplate]:
    """Yield the template of each of `rows` whose spans are known. Rows without a `spans` column are aligned first."""
    rows = [
        row
        for row in rows
        if len(row["text"]) + len(row["target"]) <= 2 * _MAX_TEXT_LENGTH
        and not PLACEHOLDER_PATTERN.search(row["text"] + row["target"])
    ]
    texts, targets = [row["text"] for row in rows], [row["target"] for row in rows]
    has_spans = all("spans" in row for row in rows)
    all_spans = [row["spans"] for row in rows] if has_spans else align_rows(texts, targets, number_parser)
    parsed = [(TokenizedText(row["text"], number_parser), to_call_list(json.loads(row["target"]))) for row in rows]
    aligner = ValueAligner(parsed)
    for (text, calls), spans in zip(parsed, all_spans, strict=True):
        if spans is not None and (
            template := _extract_template(text.words.text, calls, spans, aligner.bind_spans(text, calls, spans))
        ):
            yield template


def _restrict_mapped_slots(templates: list[RowTemplate], mapped_arguments: Collection[tuple[str, str]]) -> None:
    """Make each slot of `templates` MAPPED unless one rule gives all of its values, so that it gets no new value.

    Such a slot keeps to the values seen at its own position: "two" may mean 120 in one sentence and 7200 in another.
    """

    def iter_slots() -> Iterator[tuple[RowTemplate, int, Slot, str]]:
        for template in templates:
            for position, slot in enumerate(template.slots):
                if slot:
                    yield template, position, slot, f"{position}{template.text}{template.target}"

    closed_arguments, mapped_contexts, nonzero_contexts = set(mapped_arguments), set[str](), set[str]()
    for template, position, slot, context in iter_slots():
        if template.original_values[position].json_value.strip("-0."):
            nonzero_contexts.add(context)
        if slot.kind == MAPPED:
            mapped_contexts.add(context)
            if template.original_values[position].json_value.startswith('"'):
                closed_arguments.add((slot.tool, slot.key_path[0]))
    for template, position, slot, context in iter_slots():
        # Zero is zero in every unit, so it does not show which factor applies at its position.
        has_rule = context in nonzero_contexts and context not in mapped_contexts
        if not has_rule or (slot.tool, slot.key_path[0]) in closed_arguments:
            template.slots[position] = Slot(slot.tool, slot.key_path, MAPPED, context=context)


class RowTemplateIndex:
    """The distinct templates of `rows` by tool, and the observed values of each slot.

    `mapped_arguments` has the tool and name of each argument that the spec maps, whether or not `rows` show it.
    """

    def __init__(
        self,
        rows: Iterable[Mapping[str, Any]],
        number_parser: NumberParser,
        mapped_arguments: Collection[tuple[str, str]] = (),
    ) -> None:
        templates = list(_iter_row_templates(rows, number_parser))
        _restrict_mapped_slots(templates, mapped_arguments)
        self.values_by_slot: dict[Slot, list[SlotValue]] = defaultdict(list)
        distinct: dict[tuple[Any, ...], RowTemplate] = {}
        signatures_by_phrasing: dict[tuple[str, str], set[str]] = defaultdict(set)
        for template in templates:
            fixed_words = []
            for slot, value in zip(template.slots, template.original_values, strict=True):
                if slot:
                    self.values_by_slot[slot].append(value)
                else:
                    fixed_words.append(value.surface_form)
            distinct.setdefault((template.text, template.target, *fixed_words), template)
            phrasing = "".join([template.text, *fixed_words])
            signatures_by_phrasing[template.tool, phrasing].add(template.target_signature)
        # If one phrasing has several signatures, an implicit argument depends on the values, as a zone on a bay.
        self.ambiguous_tools = {tool for (tool, _), signatures in signatures_by_phrasing.items() if len(signatures) > 1}
        self.by_tool: dict[str, list[RowTemplate]] = defaultdict(list)
        slots_by_position: dict[tuple[str, int], set[Slot]] = defaultdict(set)
        for template in distinct.values():
            self.by_tool[template.tool].append(template)
            for position, slot in enumerate(template.slots):
                slots_by_position[template.text, position].update(filter(None, [slot]))
        # In "clean the {area}" and "clean the {floor}", only the value determines the argument.
        self.value_dependent_slots = {
            slot for slots in slots_by_position.values() if len({other[:2] for other in slots}) > 1 for slot in slots
        }

    @property
    def templates(self) -> list[RowTemplate]:
        return [template for templates in self.by_tool.values() for template in templates]


def compute_template_weights(templates: list[RowTemplate], lexicon: Lexicon) -> list[float]:
    """Downweight `templates` that share a two-word prefix, because one sentence with many options yields many."""
    prefixes = [tuple(lexicon.strip_politeness(template.text).lower().split()[:2]) for template in templates]
    counts = Counter(prefixes)
    return [counts[prefix] ** -0.6 for prefix in prefixes]


def _take_lowest_hashes(tables: list[pa.Table], count: int) -> pa.Table:
    return pa.concat_tables(tables).sort_by("hash").slice(0, count)


class StratifiedSample:
    """A sample of `split`, stratified by each row's first tool. `row_counts` has the counts of the whole split."""

    def __init__(self, splits: SplitIndex, split: str, seed: int) -> None:
        self.row_counts: Counter[str] = Counter()
        self.has_call_lists = False
        tables_by_tool: dict[str, list[pa.Table]] = {}
        for load_table in chain.from_iterable(map(splits.get_chunk_loaders, splits.iter_shards(split))):
            table = load_table()
            targets = ParsedTargets(table["target"])
            self.has_call_lists |= bool(targets.is_list.any())
            table = table.append_column("hash", pa.array(hash_with_seed(hash_strings(table["text"]), seed, "sample")))
            for tool_id, indices in group_indices_by_label(targets.row_tool_ids):
                name = targets.tool_names[tool_id]
                self.row_counts[name] += len(indices)
                tables = tables_by_tool.setdefault(name, [])
                tables.append(table.take(indices))
                if sum(map(len, tables)) > 2 * _MAX_SAMPLE_ROWS:
                    tables[:] = [_take_lowest_hashes(tables, _MAX_SAMPLE_ROWS)]
        names, sample_size = sorted(tables_by_tool), min(_MAX_SAMPLE_ROWS, self.row_counts.total())
        quotas = allocate_quota(sample_size, [self.row_counts[name] for name in names], [1] * len(names))
        self.rows_by_tool: dict[str, list[dict[str, Any]]] = {
            name: _take_lowest_hashes(tables_by_tool[name], max(1, quota)).to_pylist()
            for name, quota in zip(names, quotas, strict=True)
        }


class HoldoutPhrasingMatcher:
    """Detects a held-out phrasing inside an augmented text.

    The language pack may contain one, as a synonym or a stop phrase. With an opener or a typo, the row is not a
    near-duplicate of a held-out row, but it still teaches the sentence that the holdout tests.
    """

    def __init__(self, holdout: Iterable[RowTemplate], train: Iterable[RowTemplate], lexicon: Lexicon) -> None:
        self._value_tokens = {*PLACEHOLDERS, *lexicon.number_words}
        texts = (lexicon.strip_politeness(template.restore_fixed_words(template.text)) for template in holdout)
        self._phrasings = set(map(self._delexicalize_text, texts)) - {()}
        self._lengths_by_first_word: dict[str, set[int]] = defaultdict(set)
        for phrasing in self._phrasings:
            self._lengths_by_first_word[phrasing[0]].add(len(phrasing))
        # A held-out phrasing that is part of a training phrasing is not excluded: train already has its words.
        for template in train if self._phrasings else ():
            self._phrasings.difference_update(self._iter_ngrams(template.restore_fixed_words(template.text)))
        # A text can contain a phrasing only if it contains its longest word, which is much faster to check.
        search_terms = {max(phrasing, key=len) for phrasing in self._phrasings}
        self._has_search_term: Callable[[str], bool] = memoize_function(
            lambda word: not search_terms.isdisjoint(_WORD_OR_PLACEHOLDER_PATTERN.findall(word.lower()))
        )

    def _delexicalize_text(self, text: str) -> _DelexicalizedWords:
        """Return the words of `text`, with one placeholder for each run of placeholders and numbers."""
        words: list[str] = []
        for word in _WORD_OR_PLACEHOLDER_PATTERN.findall(text.lower()):
            if word not in self._value_tokens and not word.isdigit():
                words.append(word)
            elif words[-1:] != PLACEHOLDERS[:1]:
                words.append(PLACEHOLDERS[0])
        return tuple(words)

    def _iter_ngrams(self, text: str) -> Iterator[_DelexicalizedWords]:
        words = self._delexicalize_text(text)
        return (words[i : i + n] for i, word in enumerate(words) for n in self._lengths_by_first_word.get(word, ()))

    def matches_text(self, text: str) -> bool:
        """Return whether `text`, which may have placeholders, contains a complete held-out phrasing."""
        is_candidate = bool(self._phrasings) and any(map(self._has_search_term, text.split()))
        return is_candidate and not self._phrasings.isdisjoint(self._iter_ngrams(text))
