"""Derives commands from the name and description of a tool: `start_mower` is also asked for as "start mower"."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import pyarrow as pa

from commandset.augmentation.base import build_row_table
from commandset.augmentation.lexicon import Lexicon
from commandset.augmentation.templates import HoldoutPhrasingMatcher, RowTemplate, RowTemplateIndex
from commandset.errors import InputError
from commandset.schema.json_values import to_json
from commandset.schema.target import canonicalize_target
from commandset.schema.tool import Tool, get_tool_role, to_word_phrase

_MAX_DESCRIPTION_WORDS = 7


def _iter_phrases(name: str, description: str, lexicon: Lexicon) -> Iterator[str]:
    """Yield the words of `name` and `description`, where they are a complete imperative."""
    for phrase in (to_word_phrase(name), description.strip().removesuffix(".").lower()):
        words = phrase.split()
        is_plain = 0 < len(words) <= _MAX_DESCRIPTION_WORDS and all(map(str.isalpha, words))
        is_plain &= lexicon.get_words("description_words").isdisjoint(words)
        if is_plain and words[0] in lexicon.verbs and words[-1] not in lexicon.function_words:
            yield phrase


def _get_bare_target(name: str, index: RowTemplateIndex, tools: Mapping[str, Tool]) -> str | None:
    """Return the target that calls `name` without a value, if its schema, or else a training row, allows one."""
    if name in tools:
        with suppress(InputError):
            return canonicalize_target({"tool": name}, tools)
    target = to_json({"tool": name})
    return target if any(template.target == target for template in index.by_tool.get(name, ())) else None


def add_tool_name_templates(
    index: RowTemplateIndex, tools: Mapping[str, Tool], lexicon: Lexicon, holdout_matcher: HoldoutPhrasingMatcher
) -> pa.Table:
    """Add templates to `index` for the tools that need no argument, and return them as rows.

    A phrase is skipped if it is held out, or if a phrasing of another call has the same content words.
    """
    texts, targets = list[str](), list[str]()
    phrasings = [(template.target, set(lexicon.extract_stems(template.text))) for template in index.templates]
    for name in dict.fromkeys([*index.by_tool, *tools]):
        if get_tool_role(name, tools) == "none" or not (target := _get_bare_target(name, index, tools)):
            continue
        for phrase in _iter_phrases(name, tools[name].description if name in tools else "", lexicon):
            stems = set(lexicon.extract_stems(phrase))
            is_ambiguous = any(other != target and stems == other_stems for other, other_stems in phrasings)
            if stems and not is_ambiguous and not holdout_matcher.matches_text(phrase):
                index.by_tool[name].append(RowTemplate(phrase, target, name, [], [], [], target, False, ""))
                texts.append(phrase)
                targets.append(target)
    return build_row_table(texts, targets)
