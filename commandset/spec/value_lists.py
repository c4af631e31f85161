"""The entries of a spec's lists, and the arguments that they fill."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from commandset.errors import InputError, quote_value
from commandset.limits import MAX_LIST_FILE_BYTES
from commandset.runtime.preprocessing import UNSPACED_SCRIPTS
from commandset.schema.json_values import KeyPath, collect_leaves, to_json
from commandset.schema.tool import IntegralFloats, Tool
from commandset.spec.language_packs import read_language_pack
from commandset.spec.models import ListSpec, SpecModel
from commandset.spec.template_syntax import find_references, is_template
from commandset.spec.yaml_document import PlainScalar, YamlDocument, read_text, resolve_scalars
from commandset.utils.hashing import SeededRandom
from commandset.utils.row_schema import validate_string

TEXT_AS_VALUE = object()  # Sentinel: the value of the entry is its rendered text.
_INLINE_RANGE = re.compile(r"(-?[0-9]{1,15})\.\.(-?[0-9]{1,15})(?:,([1-9][0-9]{0,14}))?")
_HASSIL_KEYS = {"in", "out", "context", "metadata"}  # Only Home Assistant uses the last two.
WILDCARD_PHRASE_COUNT = 1000
_WILDCARD_WORD_COUNTS = (1, 1, 2, 2, 2, 3, 3, 4, 5, 6)


def generate_wildcard_phrases(model: SpecModel, name: str) -> list[str]:
    """Return phrases for the wildcard list `name`. They share no word with `model`, so no text is ambiguous."""
    templates = [sentence.text for tool in model.tools.values() for sentence in tool.sentences]
    literals = re.sub(r"\{.*?\}|<.*?>", " ", " ".join([*templates, *model.rules.values()]))
    list_text = " ".join(str(list_spec.values or list_spec.sentences or "") for list_spec in model.lists.values())
    spec_words = set(re.findall(r"[^\W\d_]+", f"{literals} {list_text}".lower()))
    rng, pack_lists = SeededRandom("wildcard", name), read_language_pack(model.primary_language).get("lists", {})
    vocabularies = [
        [word for word in pack_lists[category] if word.lower() not in spec_words]
        for category in ("noun", "noun", "plural", "adjective", "verb", "small_word")
        if isinstance(pack_lists.get(category), list)
    ]
    letters = re.findall(r"[^\W\d_]", literals.lower()) or ["a", "b", "c"]
    if not vocabularies:
        # Without a pack, words are synthesized from the letters of the spec's sentences.
        synthetic_words = (
            "".join(rng.choose_item(letters) for _ in range(2 + rng.draw_index(6)))
            for _ in range(WILDCARD_PHRASE_COUNT)
        )
        vocabularies = [[word for word in synthetic_words if word not in spec_words]]
    separator = "" if re.match(f"[{UNSPACED_SCRIPTS}]", letters[0]) else " "
    phrases = (
        separator.join(
            rng.choose_item(rng.choose_item(vocabularies)) for _ in range(rng.choose_item(_WILDCARD_WORD_COUNTS))
        )
        for _ in range(2 * WILDCARD_PHRASE_COUNT)
    )
    return list(dict.fromkeys(phrases))[:WILDCARD_PHRASE_COUNT]


class ListEntry(NamedTuple):
    surface_form: str
    value: Any  # Unresolved, because the schema of the argument determines whether 7 is a string.
    is_template: bool = False


@dataclass(frozen=True, eq=False)
class ValueList:
    """A parsed list. `entries` come from its `values` and `file`; a range or a list of `sentences` has none."""

    raw_spec: ListSpec
    entries: list[ListEntry]
    has_mapped_values: bool  # whether it is a range, or has an entry whose value differs from its text


def _parse_surface_form(entry: Any) -> str:
    if entry is None or isinstance(entry, list | dict):
        raise InputError(
            f"the entry {quote_value(entry)} has no text. Write words, `phrase: value` or {{in: template, out: value}}."
        )
    return re.sub(" +", " ", entry.strip()) if isinstance(entry, str) else to_json(entry)


class ValueListRegistry:
    """The lists of a spec, by name. List files are relative to `directory`, and errors are recorded in `document`."""

    def __init__(self, model: SpecModel, document: YamlDocument, directory: Path) -> None:
        self._model, self._document, self._directory = model, document, directory
        self.file_paths: list[Path] = []
        self._lists = {name: self._parse_list(name, list_spec) for name, list_spec in model.lists.items()}

    def get_list(self, name: str) -> ValueList | None:
        """Return the list that `{name}` references, which may be an inline range such as 1..9, or None."""
        if name not in self._lists and (inline := _INLINE_RANGE.fullmatch(name)):
            start, end, step = (Decimal(number or 1) for number in inline.groups())
            self._lists[name] = ValueList(ListSpec.model_construct(range=(start, end), step=step), [], True)
        return self._lists.get(name)

    def get_lists_by_argument(self, tool: str) -> dict[str, list[str]]:
        """Return, for each argument of `tool`, the names of the lists that its sentences fill it from."""
        tool_spec = self._model.tools[tool]
        list_names: dict[str, list[str]] = {arg: [] for arg in tool_spec.args}
        for name, arg in sorted(self._collect_slots([sentence.text for sentence in tool_spec.sentences])):
            if arg in list_names and self.get_list(name):
                list_names[arg].append(name)
        return list_names

    def _collect_slots(self, templates: list[str]) -> set[tuple[str, str]]:
        slots, visited, pending = set[tuple[str, str]](), set[str](), list(templates)
        while pending:
            direct_slots, rules = find_references(pending.pop())
            slots |= direct_slots
            pending += [self._model.rules[rule] for rule in rules - visited if rule in self._model.rules]
            visited |= rules
        return slots

    def _parse_list(self, name: str, list_spec: ListSpec) -> ValueList:
        path: KeyPath = ("lists", name)
        entries: list[ListEntry] = []
        if isinstance(list_spec.values, dict):
            for surface_form, value in list_spec.values.items():
                with self._document.collect_errors((*path, "values", surface_form)):
                    entries.append(self._parse_mapped_entry(surface_form, value))
        else:
            for index, entry in enumerate(list_spec.values or []):
                with self._document.collect_errors((*path, "values", index)):
                    entries.append(self._parse_entry(entry))
        has_mapped_values = bool(list_spec.range) or any(
            entry.value is not TEXT_AS_VALUE and entry.value != entry.surface_form for entry in entries
        )
        if list_spec.file is not None:
            with self._document.collect_errors((*path, "file")):
                entries += self._read_file_entries(list_spec.file)
                if not entries:
                    raise InputError(f"{quote_value(list_spec.file)} has no values. Write one on each line.")
        if list_spec.wildcard:
            entries += [ListEntry(phrase, phrase) for phrase in generate_wildcard_phrases(self._model, name)]
        return ValueList(list_spec, entries, has_mapped_values)

    def _is_template(self, surface_form: str) -> bool:
        return is_template(surface_form, self._model.lists, self._model.rules)

    def _parse_mapped_entry(self, surface_form: str, value: Any) -> ListEntry:
        if value is None:
            raise InputError(f"the entry {quote_value(surface_form)} has no value. Write `phrase: value`.")
        return ListEntry(_parse_surface_form(surface_form), value, self._is_template(surface_form))

    def _parse_entry(self, entry: Any) -> ListEntry:
        if isinstance(entry, dict) and "in" in entry and entry.keys() <= _HASSIL_KEYS:
            return ListEntry(_parse_surface_form(entry["in"]), entry.get("out", TEXT_AS_VALUE), is_template=True)
        if isinstance(entry, dict) and entry.keys() == {"out"}:
            raise InputError(f"the entry {quote_value(entry)} lacks `in`. Write {{in: template, out: value}}.")
        if isinstance(entry, dict) and len(entry) == 1:
            return self._parse_mapped_entry(*next(iter(entry.items())))
        surface_form = _parse_surface_form(entry)
        if self._is_template(surface_form):
            return ListEntry(surface_form, TEXT_AS_VALUE, is_template=True)
        return ListEntry(surface_form, surface_form if type(entry) is str else PlainScalar(surface_form))

    def _read_file_entries(self, name: str) -> Iterator[ListEntry]:
        path = self._directory / name
        if not path.is_file():
            raise InputError(f"there is no file {quote_value(name)}. Paths are relative to the spec's directory.")
        self.file_paths.append(path)
        text = read_text(path, name, MAX_LIST_FILE_BYTES, "a list's file", "Keep fewer values.")
        for line_number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            try:
                surface_form = validate_string(" ".join(line.split()), "value")
            except InputError as error:
                raise error.with_location(name, line_number) from None
            if surface_form:
                yield ListEntry(surface_form, PlainScalar(surface_form))


def find_integral_floats(values: Iterable[Any]) -> IntegralFloats:
    """Return the integers that `values` give as floats, such as 1.0. Targets preserve their decimal point."""
    numbers_by_keys = defaultdict(set)
    for key_path, value in collect_leaves(resolve_scalars(list(values))):
        if isinstance(value, float) and value.is_integer():
            numbers_by_keys[tuple(key for key in key_path if isinstance(key, str))].add(int(value))
    return tuple((keys, frozenset(numbers)) for keys, numbers in numbers_by_keys.items())


def _find_range_integral_floats(list_spec: ListSpec) -> IntegralFloats:
    """Return the integers in the range of `list_spec` if it also has fractions; they are serialized as floats."""
    assert list_spec.range
    scale, sign = abs(Fraction(list_spec.multiplier)), 1 if list_spec.multiplier > 0 else -1
    start, end, step = (Fraction(number) * scale for number in (*list_spec.range, list_spec.step))
    offset = start * step.denominator
    if step.denominator == 1 or offset.denominator != 1:
        return ()  # Either every number is an integer, or none is.
    first = start + step * (-int(offset) * pow(step.numerator, -1, step.denominator) % step.denominator)
    return (((), range(sign * int(first), sign * (math.floor(end) + 1), sign * step.numerator)),)


def iter_tool_integral_floats(
    model: SpecModel, lists: ValueListRegistry, tools: Iterable[Tool]
) -> Iterator[tuple[Tool, dict[str, IntegralFloats]]]:
    """Yield each of `tools` with the integral floats of its arguments, from lists, constants and defaults."""

    @cache
    def find_list_floats(name: str) -> IntegralFloats:
        value_list = lists.get_list(name)
        assert value_list
        if value_list.raw_spec.range:
            return _find_range_integral_floats(value_list.raw_spec)
        return find_integral_floats(entry.value for entry in value_list.entries)

    for tool in tools:
        floats_by_argument = {}
        sentence_args = [sentence.args for sentence in model.tools[tool.name].sentences if sentence.args]
        for arg, names in lists.get_lists_by_argument(tool.name).items():
            constants = [tool.args[arg].get("default"), *(args[arg] for args in sentence_args if arg in args)]
            floats = sum(map(find_list_floats, names), find_integral_floats(constants))
            if floats and tool.args[arg].get("type") != "integer":
                floats_by_argument[arg] = floats
        yield tool, floats_by_argument
