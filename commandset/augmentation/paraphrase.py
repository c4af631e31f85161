"""Paraphrases templates with synonyms, rewrite rules and changes of word order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from string import Template
from typing import NamedTuple

from commandset.augmentation.lexicon import Lexicon
from commandset.augmentation.templates import PLACEHOLDER_PATTERN, PLACEHOLDERS, HoldoutPhrasingMatcher, RowTemplate
from commandset.augmentation.tool_keywords import ToolKeywordIndex
from commandset.utils.hashing import SeededRandom
from commandset.utils.resources import memoize_function

_ONE_WAY_MARKER = "~"  # prefixes a group member that can replace the others, but cannot be replaced
_MAX_SYNONYM_WORDS = 4
_MAX_CACHED_PER_TEMPLATE = 3000
_MAX_CACHED_PARAPHRASES = 200_000  # At this total, the caches of all templates are cleared.
_NEW_PARAPHRASE_RATE = 0.08
_TEXT_CACHE_SIZE = 50_000
_VARIABLE_PATTERN = re.compile(r"\$([xy])")


class _ParaphraseRule(NamedTuple):
    pattern: str
    literal_words: set[str]  # the words of `pattern`, without its variables
    replacements: list[str]


@cache
def _compile_pattern(pattern: str) -> re.Pattern[str]:
    parts = _VARIABLE_PATTERN.split(pattern)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (f"(?P<{name}>[^ ,;:]+(?: [^ ,;:]+){{0,4}})" for name in parts[1::2])
    return re.compile("".join(parts), re.IGNORECASE)


def _iter_replacements(groups: list[list[str]]) -> Iterator[tuple[str, list[str]]]:
    for group in groups:
        members = [member.removeprefix(_ONE_WAY_MARKER) for member in group]
        for member in group:
            if not member.startswith(_ONE_WAY_MARKER) and len(members) > 1:
                yield member, [other for other in members if other != member]


def _expand_verb_synonyms(lexicon: Lexicon) -> Iterator[list[str]]:
    """Yield the synonym groups that apply to every verb of `lexicon`, such as "stop waving" and "don't wave"."""
    for group in lexicon.pack.get("verb_synonyms", []):
        members = list(map(Template, group))
        yield from ([member.substitute(forms) for member in members] for forms in lexicon.verbs.values())


class Paraphraser:
    def __init__(
        self, lexicon: Lexicon, keywords: ToolKeywordIndex, holdout_matcher: HoldoutPhrasingMatcher, rng: SeededRandom
    ) -> None:
        self.lexicon, self.keyword_index, self.holdout_matcher, self.rng = lexicon, keywords, holdout_matcher, rng
        pack = lexicon.pack
        self._synonyms: dict[str, list[str]] = defaultdict(list)
        self._noun_synonyms: dict[str, list[str]] = defaultdict(list)
        self._verb_synonyms: dict[str, list[str]] = defaultdict(list)
        for group in [*pack.get("synonyms", []), *_expand_verb_synonyms(lexicon)]:
            verb_count = sum(member.removeprefix(_ONE_WAY_MARKER).split()[0] in lexicon.verbs for member in group)
            for member, replacements in _iter_replacements([group]):
                self._synonyms[member.lower()] += replacements
                word_class_synonyms = self._noun_synonyms if verb_count < 0.7 * len(group) else self._verb_synonyms
                word_class_synonyms[member.lower()] += replacements
        self._prepositions = lexicon.get_words("prepositions")
        self._fronted_prepositions = lexicon.get_words("fronted_prepositions")
        self._determiners = pack.get("determiners", [])
        self._phrase_boundaries = self._prepositions | lexicon.particles | lexicon.negators
        self._rules: dict[str, list[_ParaphraseRule]] = defaultdict(list)  # by longest literal word
        for member, replacements in _iter_replacements(pack.get("paraphrases", [])):
            literals = _VARIABLE_PATTERN.sub("", member).lower().split()
            self._rules[max(literals, key=len)].append(_ParaphraseRule(member, set(literals), replacements))
        self._max_lengths: dict[str, int] = {}  # word count of the longest synonym, by first word
        for first, *rest in map(str.split, self._synonyms):
            self._max_lengths[first] = min(_MAX_SYNONYM_WORDS, max(self._max_lengths.get(first, 0), 1 + len(rest)))
        self._get_synonym_spans = memoize_function(self._find_synonym_spans, _TEXT_CACHE_SIZE)
        self._get_rule_matches = memoize_function(self._find_rule_matches, _TEXT_CACHE_SIZE)
        self._get_base_text = memoize_function(self._compute_base_text)
        self._transforms = (
            (0.35, self._replace_synonym),
            (0.4, self._apply_rule),
            (0.45, self._replace_synonym),
            (0.25, self._replace_synonym),
            (0.4, self._replace_article),
            (0.07, self._reorder_phrases),
        )
        self._cache: dict[RowTemplate, list[str]] = defaultdict(list)
        self._cached_count = 0

    def _find_synonym_spans(self, text: str) -> list[tuple[int, int, list[str]]]:
        """Return (start, end, synonyms) for each word sequence of `text` that has synonyms."""
        lexicon, max_lengths = self.lexicon, self._max_lengths
        words = text.lower().split(" ")
        words = [word.rstrip(",") for word in words] if "," in text else words
        # In "turn the light on", the detached particle belongs to the verb, which cannot be replaced alone.
        has_detached_particle = not lexicon.particles.isdisjoint(words[2:]) and any(
            word in lexicon.particles and (word not in self._prepositions or not after or after in self._prepositions)
            for word, after in zip(words[2:], [*words[3:], ""], strict=False)
        )
        spans, min_start, starts_with_verb = [], int(has_detached_particle), words[0] in lexicon.verbs
        for start, word in enumerate(words):
            if start < min_start or word not in max_lengths:
                continue
            # After an article, "water" is a noun and must not become "irrigate".
            is_noun = start and (starts_with_verb or words[start - 1] in lexicon.articles)
            # Before an article or a value, the first word is a verb, and "sink" must not become "basin".
            second_word = "".join(words[1:2])
            is_verb = not start and (second_word in lexicon.articles or PLACEHOLDER_PATTERN.match(second_word))
            synonyms = self._noun_synonyms if is_noun else self._verb_synonyms if is_verb else self._synonyms
            # The longest match takes precedence, or the "turn" of "turn on" would become "rotate".
            for end in range(min(len(words), start + max_lengths[word]), start, -1):
                if replacements := synonyms.get(" ".join(words[start:end])):
                    # In "go up to the bar", the particle leads to the preposition and is not the "up" of "go up".
                    if not (end - start > 1 and self._has_dependent_particle(words, end)):
                        spans.append((start, end, replacements))
                    min_start = end
                    break
        return spans

    def _has_dependent_particle(self, words: list[str], end: int) -> bool:
        return words[end - 1] in self.lexicon.particles and end < len(words) and words[end] in self._prepositions

    def _replace_synonym(self, text: str) -> str:
        if not (spans := self._get_synonym_spans(text)):
            return text
        start, end, replacements = self.rng.choose_item(spans)
        words = text.split(" ")
        words[start:end] = [self.rng.choose_item(replacements) + "," * words[end - 1].endswith(",")]
        return " ".join(words)

    def _match_pattern(self, pattern: str, words: list[str]) -> dict[str, str] | None:
        """Return the variable bindings of `pattern`. The key "tail" has a trailing phrase such as "in the hall"."""
        # The whole text is tried first, and then each prefix that precedes a preposition.
        ends = [len(words), *(i for i in range(len(words) - 2, 0, -1) if words[i] in self._prepositions)]
        for end in ends:
            if "$" not in pattern and self._has_dependent_particle(words, end):
                continue
            if match := _compile_pattern(pattern).fullmatch(" ".join(words[:end]).rstrip(",")):
                bindings = match.groupdict()
                # A variable binds a noun phrase, which contains no preposition, particle or negator.
                if all(self._phrase_boundaries.isdisjoint(phrase.lower().split(" ")) for phrase in bindings.values()):
                    return bindings | {"tail": "".join(f" {word}" for word in words[end:])}
        return None

    def _find_rule_matches(self, text: str) -> list[tuple[dict[str, str], list[str]]]:
        words, lowercased = text.split(" "), text.lower().split(" ")
        word_set = set(lowercased)
        return [
            (bindings, rule.replacements)
            for word in dict.fromkeys(lowercased)
            for rule in self._rules.get(word, ())
            if rule.literal_words <= word_set and (bindings := self._match_pattern(rule.pattern, words))
        ]

    def _apply_rule(self, text: str) -> str:
        if not (matches := self._get_rule_matches(text)):
            return text
        bindings, replacements = self.rng.choose_item(matches)
        replacement = self.rng.choose_item(replacements)
        if set(_VARIABLE_PATTERN.findall(replacement)) != bindings.keys() - {"tail"}:
            return text
        return _VARIABLE_PATTERN.sub(lambda match: bindings[match[1]], replacement) + bindings["tail"]

    def _reorder_phrases(self, text: str) -> str:
        """Move the last prepositional phrase of `text` to the front."""
        words = text.split(" ")
        starts = [i for i in range(2, len(words) - 1) if words[i] in self._prepositions]
        if not starts or starts[-1] < len(words) - 4 or words[starts[-1]] not in self._fronted_prepositions:
            return text
        comma = "," * (self.rng.draw_uniform() < 0.5)
        return f"{' '.join(words[starts[-1] :])}{comma} {' '.join(words[: starts[-1]]).rstrip(',')}"

    def _replace_article(self, text: str) -> str:
        """Delete one article of `text`, or replace it with another determiner."""
        words = text.split(" ")
        if indices := [i for i, word in enumerate(words[:-1]) if word.lower() in self.lexicon.articles]:
            index = self.rng.choose_item(indices)
            is_replaceable = words[index] in self._determiners and not words[index + 1].endswith("s")  # "that lights"
            should_replace = is_replaceable and self.rng.draw_uniform() < 0.5
            words[index : index + 1] = [self.rng.choose_item(self._determiners)] if should_replace else []
        return " ".join(words)

    def _compute_base_text(self, template: RowTemplate) -> str:
        """Return the text of `template` without politeness phrases and with its verb in lowercase."""
        text = self.lexicon.strip_politeness(template.text)
        if not text[:2].isupper() and text.split(" ")[0].lower() in self.lexicon.verbs:
            text = text[0].lower() + text[1:]
        return text if self.keyword_index.is_label_preserved(template, text) else template.text

    def _generate_paraphrase(self, template: RowTemplate) -> str:
        if template.tool in self.keyword_index.stop_tools:
            return template.text  # The pack has its own stop phrases, and a synonym of "freeze" is not a stop.
        draw_uniform, text = self.rng.draw_uniform, self._get_base_text(template)
        for rate, transform in self._transforms:
            if (
                draw_uniform() < rate
                and (candidate := transform(text)) != text
                and self.keyword_index.is_label_preserved(template, candidate)
            ):
                text = candidate
        has_all_placeholders = sorted(PLACEHOLDER_PATTERN.findall(text)) == PLACEHOLDERS[: len(template.slots)]
        is_valid = has_all_placeholders and not self.holdout_matcher.matches_text(template.restore_fixed_words(text))
        return text if is_valid else template.text

    def paraphrase_template(self, template: RowTemplate) -> str:
        """Return a paraphrase of `template`. Paraphrasing is slow, so most calls reuse a cached result."""
        cached, draw_uniform = self._cache[template], self.rng.draw_uniform
        count = len(cached)
        if count >= _MAX_CACHED_PER_TEMPLATE or draw_uniform() * (count + 1) >= 1 + _NEW_PARAPHRASE_RATE * count:
            # Later entries have more weight, because earlier ones have already been reused more often.
            return cached[int(draw_uniform() ** 0.2 * count)]
        cached.append(text := self._generate_paraphrase(template))
        self._cached_count += 1
        if self._cached_count == _MAX_CACHED_PARAPHRASES:
            self._cache.clear()
            self._cached_count = 0
        return text
