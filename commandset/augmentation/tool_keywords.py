"""Maps word stems to tools. The label of every augmented row is checked against this index."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import reduce
from operator import and_

from commandset.augmentation.lexicon import TOKEN_PATTERN, Lexicon, build_alternation
from commandset.augmentation.templates import PLACEHOLDER_PATTERN, RowTemplate, RowTemplateIndex
from commandset.schema.alignment import MAPPED
from commandset.schema.tool import Tool, get_tool_role, to_word_phrase
from commandset.utils.resources import memoize_function

_MAX_KEYWORDS_PER_TOOL = 60  # Real rows have many incidental words. Only the most frequent characterize a tool.
_MIN_STRONG_KEYWORD_FRACTION = 0.12  # A stem in this fraction of a tool's phrasings identifies the tool by itself.
_WORD_PATTERN = re.compile(r"\w+")


def _is_short(text: str) -> bool:
    return 0 < len(TOKEN_PATTERN.findall(text)) <= 3


class ToolKeywordIndex:
    def __init__(self, index: RowTemplateIndex, tools: Mapping[str, Tool], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._signature_bits: dict[str, int] = {}  # one bit per target signature
        self._stem_masks: dict[str, int] = defaultdict(int)  # the bits of the signatures that use each stem
        self.keywords_by_tool: dict[str, set[str]] = {}  # the stems that identify each action tool
        self.all_keywords: set[str] = set()  # excludes stop tools, which only `_stop_words` identify
        self._strong_keywords: set[str] = set()  # those that identify their tool without a second keyword
        self._stop_words: set[str] = set()
        self._stop_stems: set[str] = set()  # of all stop phrasings
        self.description_stems: set[str] = set()  # of the names and descriptions of action tools
        self._opening_words: set[str] = set()  # of short commands and tool names, such as "hello" and "thanks"
        self._negative_commands: set[frozenset[str]] = set()  # the stems of commands such as "don't move"
        self._is_keyword = memoize_function(self._check_keyword)
        self.stop_tools = {name for name in index.by_tool if get_tool_role(name, tools) == "stop"}
        for name in dict.fromkeys([*index.by_tool, *tools]):
            templates = [template for template in index.by_tool.get(name, ()) if not template.is_list]
            texts = [template.restore_fixed_words(template.text) for template in templates]
            stem_lists = list(map(lexicon.extract_stems, texts))
            for template, stems in zip(templates, stem_lists, strict=True):
                bit = self._signature_bits.setdefault(template.target_signature, 1 << len(self._signature_bits))
                for stem in stems:
                    self._stem_masks[stem] |= bit
            if get_tool_role(name, tools) == "none":
                continue
            self.keywords_by_tool[name] = set(lexicon.extract_stems(to_word_phrase(name))) - lexicon.generic_stems
            self.update_keywords(name, stem_lists)
            bare_texts = [to_word_phrase(name), *map(lexicon.strip_politeness, texts)]
            self._opening_words.update(TOKEN_PATTERN.findall(text)[0].lower() for text in bare_texts if _is_short(text))
            if name in self.stop_tools:
                self._stop_stems.update(*stem_lists, *map(lexicon.extract_stems, lexicon.get_words("stop_words")))
                # Only the uninflected word is a stop command: "it's freezing" and "we stopped" are not.
                words = (lexicon.strip_politeness(text).lower() for text in [*texts, *lexicon.get_words("stop_words")])
                self._stop_words |= {word for word in words if lexicon.stem_word(word) in self.keywords_by_tool[name]}
            else:
                description = f"{to_word_phrase(name)} {tools[name].description if name in tools else ''}"
                self.description_stems.update(lexicon.extract_stems(description))
        self._stem_masks = dict(self._stem_masks)

        # A function word that rows use as a value, such as "now" or "my", cannot be added without changing the target.
        counts = Counter(value.surface_form.lower() for values in index.values_by_slot.values() for value in values)
        forms = [
            form
            for form, count in counts.items()
            if count > 1 and form.split()[-1] in lexicon.function_words and not lexicon.extract_stems(form)
        ]
        # Nor can the text of a mapped value, such as "quickly".
        mapped_values = (values for slot, values in index.values_by_slot.items() if slot.kind == MAPPED)
        forms += {value.surface_form.lower() for values in mapped_values for value in values}
        self._value_pattern = re.compile(rf"(?i)(?<!\w)(?:{build_alternation(forms)})(?!\w)")
        self._value_endings = {word for form in forms for word in _WORD_PATTERN.findall(form)[-1:]}
        self._has_value_ending = memoize_function(self._check_value_ending)
        self._get_value_count = memoize_function(self._count_values, 50_000)
        self._get_signature_mask = memoize_function(self._compute_signature_mask)

    def _check_value_ending(self, word: str) -> bool:
        return not self._value_endings.isdisjoint(_WORD_PATTERN.findall(word.lower()))

    def _count_values(self, text: str) -> int:
        # The cached check per word avoids the pattern search for most texts.
        is_candidate = self._value_endings and any(map(self._has_value_ending, text.split()))
        return len(self._value_pattern.findall(text)) if is_candidate else 0

    def _compute_signature_mask(self, word: str) -> int:
        return reduce(and_, (self._stem_masks.get(stem, -1) for stem in self.lexicon.extract_stems(word)), -1)

    def _check_keyword(self, word: str) -> bool:
        return not self.all_keywords.isdisjoint(self.lexicon.extract_stems(word)) or self._has_stop_word(word)

    def update_keywords(self, tool: str, stem_lists: list[list[str]]) -> None:
        """Add keywords for the action tool `tool`. `stem_lists` has the stems of each additional phrasing."""
        generic, counts, sole_stems = self.lexicon.generic_stems, Counter[str](), set[str]()
        polite = self.lexicon.politeness_stems
        for stems in stem_lists:
            counts.update(dict.fromkeys(stems, 1))
            # In "get {item}" only a generic stem identifies the tool, so that stem is a keyword too.
            specific = [stem for stem in stems if stem not in generic]
            specific = specific or [stem for stem in stems if stem not in polite][:1] or stems[:1]
            if len(set(specific)) == 1:
                sole_stems.add(specific[0])
            if "!" in stems and len(set(stems)) > 1:
                self._negative_commands.add(frozenset(stems))
        frequent = {stem for stem, _ in counts.most_common(_MAX_KEYWORDS_PER_TOOL)} - {"!"}
        self.keywords_by_tool[tool] |= (frequent - generic) | (frequent & sole_stems)
        if tool not in self.stop_tools:
            self.all_keywords |= self.keywords_by_tool[tool]
            min_count = _MIN_STRONG_KEYWORD_FRACTION * len(stem_lists)
            strong = {stem for stem in frequent - generic if counts[stem] >= min_count}
            self._strong_keywords |= strong | (frequent & sole_stems)
            self._is_keyword = memoize_function(self._check_keyword)  # The cached results are stale.

    def is_label_preserved(self, template: RowTemplate, text: str) -> bool:
        """Return whether the paraphrase `text` still expresses the call of `template`, and not another call."""
        if self._value_endings and self._get_value_count(text) != self._get_value_count(template.text):
            return False
        if template.tool not in self.stop_tools and self._is_stop_like(text) and not self._is_stop_like(template.text):
            return False
        mask = reduce(and_, map(self._get_signature_mask, template.restore_fixed_words(text).split()), -1)
        return template.is_list or not mask or bool(mask & self._signature_bits[template.target_signature])

    def _is_stop_like(self, text: str) -> bool:
        """Return whether `text` has only stop stems. If "hold position" is a stop, "hold" must not label a gripper."""
        return (
            bool(self._stop_stems)
            and not PLACEHOLDER_PATTERN.search(text)
            and self._stop_stems.issuperset(self.lexicon.extract_stems(text))
        )

    def _has_stop_word(self, text: str) -> bool:
        return not self._stop_words.isdisjoint(TOKEN_PATTERN.findall(text.lower()))

    def is_neutral(self, text: str) -> bool:
        """Return whether `text` can be added to any command without changing its call."""
        return not any(map(self._is_keyword, text.split())) and not self._get_value_count(text)

    def is_unrelated(self, text: str) -> bool:
        """Return whether `text` refers to no tool. One weak keyword, such as "full", does not identify a tool."""
        if not (matched_words := " ".join(filter(self._is_keyword, text.split()))):
            return True
        stems = self.all_keywords.intersection(self.lexicon.extract_stems(matched_words))
        if not stems.isdisjoint(self._strong_keywords) or self._has_stop_word(matched_words):
            return False
        return len(stems) < 2 or all(len(stems & keywords) < 2 for keywords in self.keywords_by_tool.values())

    def is_negative_command(self, text: str) -> bool:
        """Return whether `text` contains the stems of a command that is itself a negation."""
        if not self._negative_commands:
            return False
        stems = set(self.lexicon.extract_stems(text))
        return any(command <= stems and len(stems) <= len(command) + 1 for command in self._negative_commands)

    def find_unrelated_topics(self) -> list[str]:
        """Return the pack's topics that overlap with no tool. A request on another topic might be a valid command."""
        tool_stems, topics = self.description_stems | self._strong_keywords, self.lexicon.pack.get("topics", {})
        unrelated = []
        for name, topic in topics.items():
            stems = set(self.lexicon.extract_stems(" ".join(topic["keywords"])))
            # A keyword such as "hello" is a function word, which has no stem.
            function_words = self.lexicon.function_words.intersection(topic["keywords"])
            if not (stems & tool_stems or function_words & self._opening_words) and len(stems & self.all_keywords) < 2:
                unrelated.append(name)
        return unrelated

    def get_other_tool_keywords(self, tool: str) -> set[str]:
        stop_stems = set(map(self.lexicon.stem_word, self._stop_words))
        return (self.all_keywords | stop_stems) - self.keywords_by_tool.get(tool, set())
