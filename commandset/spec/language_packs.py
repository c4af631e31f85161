"""Language resources: the packs (docs/widen.md lists their keys), their templates, and number words."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from commandset.errors import InputError, quote_value, suggest_name
from commandset.runtime.preprocessing import NumberParser
from commandset.utils.hashing import SeededRandom

NumberSpeller = Callable[[str], Sequence[str]]  # maps a number in digits to its spellings, the default first
# A literal, a list of alternatives, or a tuple of nodes to concatenate.
type PackNode = str | list[PackNode] | tuple[PackNode, ...]

_PACK_DIRECTORY = Path(__file__).with_name("packs")
DEFAULT_LANGUAGE = "en"

_RBNF_LANGUAGE_ALIASES = {"zh_tw": "zh_hant", "zh_hk": "zh_hant", "zh_mo": "zh_hant", "nb": "no"}
# These rulesets spell days of the month and amounts on cheques.
_EXCLUDED_RULESETS = ("numbering-days", "financial")
# From these magnitudes up, the rules misspell some numbers: Slovenian 3000 becomes "two thousand".
_MIN_MISSPELLED_NUMBERS = {"sl": 3000, "zu": 10_001}
# Other numbers are parsed as sums of these, such as "two thousand" and "fifty".
_LOOKUP_NUMBERS = [
    *range(1000),
    *range(1000, 10_000, 100),
    *range(10_000, 1_000_001, 10_000),
    *range(11_000, 100_000, 1000),
]


def list_pack_languages() -> list[str]:
    return sorted({path.parent.name for path in _PACK_DIRECTORY.glob("*/*.yaml")})


@cache
def read_language_pack(language: str, file_pattern: str = "*") -> dict[str, Any]:
    """Return the merged files matching `file_pattern` in the pack for `language` (such as `de-AT`), or else {}."""
    code = language.replace("_", "-").split("-")[0].lower()
    pack: dict[str, Any] = {}
    for path in sorted((_PACK_DIRECTORY / code).glob(f"{file_pattern}.yaml")) if code in list_pack_languages() else ():
        # The base loader parses every scalar as a string, so `on` and `no` do not become booleans.
        for key, value in yaml.load(path.read_bytes(), yaml.CBaseLoader).items():
            pack[key] = pack.get(key, {}) | value if isinstance(value, dict) else value
    return pack


def _strip_format_characters(words: str) -> str:
    """Remove the invisible line-break hints that the rules of Thai and neighbouring languages insert in `words`."""
    visible = "".join(char for char in words if unicodedata.category(char) != "Cf")
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def _get_form_name(ruleset: str) -> str:
    return ruleset.removeprefix("spellout-").removeprefix("cardinal-")


def find_rbnf_language(language: str) -> str | None:
    """Return the `unicode_rbnf` code for `language` (such as pt-BR), or None if it has no rules."""
    from unicode_rbnf import RbnfEngine

    supported = {code.lower(): code for code in RbnfEngine.get_supported_languages()}
    parts = language.lower().replace("-", "_").split("_")
    codes = ("_".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next(filter(None, (supported.get(_RBNF_LANGUAGE_ALIASES.get(code, code)) for code in codes)), None)


@cache
def get_number_speller(language: str, forms: tuple[str, ...] = ()) -> NumberSpeller:
    """Return a speller for `language` that gives every gender and case, or only `forms`. hassil uses these rules."""
    from unicode_rbnf import RbnfEngine

    if not (code := find_rbnf_language(language)):
        raise InputError(
            f"there are no number words for the language {quote_value(language)}. Use a code such as 'de'."
        )
    engine = RbnfEngine.for_language(code)
    all_forms = [_get_form_name(name) for name in engine.format_number(1).text_by_ruleset]
    for form in forms:
        if form not in all_forms:
            raise InputError(
                f"numbers in {quote_value(language)} have no form {quote_value(form)}. {suggest_name(form, all_forms)}"
            )
    selected_forms = forms or [form for form in all_forms if form not in _EXCLUDED_RULESETS]

    @cache
    def spell_number(digits: str) -> Sequence[str]:
        result = None
        if abs(Decimal(digits)) < _MIN_MISSPELLED_NUMBERS.get(code, math.inf):
            with suppress(Exception):  # The rules raise many exception types for numbers that they do not cover.
                result = engine.format_number(Decimal(digits) if "." in digits else int(digits))
        if not result:
            raise InputError(
                f"{digits} has no words in {quote_value(language)}. Remove `words`, or list the numbers under `values`."
            )
        spellings = [text for name, text in result.text_by_ruleset.items() if _get_form_name(name) in selected_forms]
        spellings = spellings if forms and spellings else [result.text, *spellings]
        return list(dict.fromkeys(map(_strip_format_characters, spellings)))

    return spell_number


def _normalize_spelling(spelling: str) -> str:
    return re.sub(r"[\s-]", "", spelling.lower())


@cache
def _build_number_lookup(language: str) -> dict[str, int]:
    lookup: dict[str, int] = {}
    for number in _LOOKUP_NUMBERS if find_rbnf_language(language) else ():
        with suppress(InputError):  # A language may have no words for some numbers.
            lookup |= dict.fromkeys(map(_normalize_spelling, get_number_speller(language)(str(number))), number)
    return lookup


def create_number_parser(languages: Sequence[str]) -> NumberParser:
    """Return a parser of the number words of `languages`. The first one determines the decimal mark."""
    languages = languages or [DEFAULT_LANGUAGE]
    conventions = [read_language_pack(language, "numbers").get("numbers", {}) for language in languages]
    spelled = {
        word: number for language in reversed(languages) for word, number in _build_number_lookup(language).items()
    }
    spelled |= {
        _normalize_spelling(word): int(number)
        for entry in conventions
        for word, number in entry.get("spelled", {}).items()
    }
    words = {
        key: [_normalize_spelling(word) for entry in conventions for word in entry.get(key, ())]
        for key in ("minus", "point", "links", "zeros", "halves")
    }
    return NumberParser(spelled, decimal_mark=conventions[0].get("decimal_mark", "."), **words)


def _render_nodes(nodes: Any, draw_uniform: Callable[[], float]) -> str:
    text = ""
    for node in nodes:
        while type(node) is list:
            node = node[int(draw_uniform() * len(node))]
        text += node if type(node) is str else _render_nodes(node, draw_uniform)
    return text


def _build_sequence(nodes: list[Any]) -> PackNode:
    if all(type(node) is str for node in nodes):
        return "".join(nodes)
    return nodes[0] if len(nodes) == 1 else tuple(nodes)


class PackTemplateSampler:
    """Samples sentences from the templates of a language pack, which use the spec's template syntax.

    It is separate from `generation/` for speed. Counting expansions and rendering them by index suits a few templates
    with many rows each. A pack has thousands of small templates, so this class parses lazily and counts nothing.
    """

    def __init__(self, language: str) -> None:
        self._language, self._pack = language, read_language_pack(language)
        self._get_template, self._get_list = cache(self._parse_template), cache(self._parse_list)

    def _parse_template(self, template: str) -> PackNode:
        import hassil  # Imported on first use, so that builds without templates start faster.

        return self._convert_expression(hassil.parse_sentence(" ".join(template.split())).expression)

    def _convert_expression(self, expression: Any) -> PackNode:
        import hassil

        if isinstance(expression, hassil.TextChunk):
            return expression.original_text
        if isinstance(expression, hassil.RuleReference):
            return self._get_template(self._pack["rules"][expression.rule_name])
        if isinstance(expression, hassil.ListReference):
            return self._get_list(expression.list_name)
        items = [self._convert_expression(item) for item in expression.items]
        return items if isinstance(expression, hassil.Alternative) else _build_sequence(items)

    def _parse_list(self, name: str) -> list[Any]:
        raw_list = {"range": re.split(r"\.\.|,", name)} if ".." in name else self._pack["lists"][name]
        if isinstance(raw_list, list):
            return raw_list
        if "sentences" in raw_list:
            return [self._get_template(template) for template in raw_list["sentences"]]
        low, high, *step = map(int, raw_list["range"])
        digits = [str(number) for number in range(low, high + 1, *step)]
        if "words" not in raw_list:
            return digits
        words = [get_number_speller(self._language)(number)[0] for number in digits]
        return words if raw_list["words"] == "only" else words + digits

    def create_sampler(self, templates: Sequence[str], *seed_parts: object) -> Callable[[], str]:
        """Return a function that renders one sentence from a uniformly sampled element of `templates`."""
        draw, get_node, count = SeededRandom(*seed_parts).draw_uniform, self._get_template, len(templates)
        return lambda: " ".join(_render_nodes([get_node(templates[int(draw() * count)])], draw).split())

    def sample_sentences(self, templates: Sequence[str], count: int, *seed_parts: object) -> list[str]:
        """Return `count` sentences, or an empty list if `templates` is empty."""
        sample_sentence = self.create_sampler(templates, *seed_parts)
        return [sample_sentence() for _ in range(count if templates else 0)]
