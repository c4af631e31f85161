"""The word tables of a language pack."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import Any

from commandset.runtime.preprocessing import UNSPACED_SCRIPTS
from commandset.spec.language_packs import PackTemplateSampler, read_language_pack
from commandset.utils.resources import memoize_function

TOKEN_PATTERN = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_MIN_GENERIC_STEM_TOPICS = 5
_MIN_KNOWN_WORD_FRACTION = 0.3  # English rows have a much higher fraction of words from the English pack.


def build_alternation(phrases: Any) -> str:
    """Return a pattern that matches the longest of `phrases`, or nothing if `phrases` is empty."""
    return "|".join(map(re.escape, sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase)))) or "(?!)"


class Lexicon:
    """Lookup tables for the language `code`. They are empty if the language has no pack."""

    def __init__(self, code: str) -> None:
        self.language_code, self.pack = code, read_language_pack(code)
        self.sentence_sampler = PackTemplateSampler(code)
        self.function_words = self.get_words("function_words") - self.get_words("particles")
        self.negators, self.particles = self.get_words("negators"), self.get_words("particles")
        self.articles, self.number_words = self.get_words("articles"), self.get_words("number_words")
        self.date_words = self.get_words("other_days")
        self._suffixes = sorted(self.get_words("endings"), key=lambda suffix: (-len(suffix), suffix))
        self._politeness_pattern = re.compile(rf"(?i)(?:(?:{build_alternation(self.get_words('leading'))})[,:]? )*")
        columns = self.pack.get("verb_forms", [])
        conjugations = [dict(zip(columns, verb.split(), strict=True)) for verb in self.pack.get("verbs", ())]
        self.verbs = {forms[column]: forms for column in self.pack.get("imperatives", ()) for forms in conjugations}
        self._get_word_stems = memoize_function(self._compute_word_stems)

    def get_words(self, key: str) -> set[str]:
        return {word.lower() for word in self.pack.get(key, ())}

    def stem_word(self, word: str) -> str:
        for suffix in self._suffixes:
            if word.endswith(suffix) and len(word) - len(suffix) >= 3:
                word = word[: -len(suffix)]
                break
        # The doubled letter of "dimming" is not part of the stem "dim".
        return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word

    def _compute_word_stems(self, word: str) -> tuple[str, ...]:
        """Return the stems of a whitespace-delimited `word`: "follow-up" has two."""
        return tuple(
            "!" if token in self.negators else self.stem_word(token)
            for token in TOKEN_PATTERN.findall(word.lower())
            if token in self.negators or (token not in self.function_words and token not in self.number_words)
        )

    def extract_stems(self, text: str) -> list[str]:
        """Return the stems of the content words of `text`, in order. Every negator has the stem "!"."""
        return list(chain.from_iterable(map(self._get_word_stems, text.split())))

    def matches_language(self, texts: Iterable[str]) -> bool:
        words = [word for text in texts for word in TOKEN_PATTERN.findall(text.lower())]
        return sum(map(self.known_words.__contains__, words)) >= _MIN_KNOWN_WORD_FRACTION * len(words)

    def strip_politeness(self, text: str) -> str:
        """Remove the politeness phrases that precede the verb of `text`."""
        return self._politeness_pattern.sub("", text, count=1) or text

    def pad_joiner(self, joiner: str) -> str:
        """Add spaces to `joiner`: "and then" becomes " and then ", and ", then" becomes ", then "."""
        if joiner != joiner.strip() or re.search(f"[{UNSPACED_SCRIPTS}，、]", joiner):
            return joiner
        return f"{' ' * joiner[:1].isalnum()}{joiner} "

    @cached_property
    def known_words(self) -> set[str]:
        lists = [words for words in self.pack.get("lists", {}).values() if isinstance(words, list)]
        return self.function_words.union(self.verbs, *lists)

    @cached_property
    def politeness_stems(self) -> set[str]:
        """Return the stems of phrases such as "would you mind", which can precede any command."""
        return set(self.extract_stems(re.sub(r"<.*?>|\{.*?\}|\$\w+", " ", " ".join(self.pack.get("requests", ())))))

    @cached_property
    def generic_stems(self) -> set[str]:
        """Return the stems, such as "make", that occur in many topics and therefore identify no tool."""
        topic_counts = Counter(
            stem
            for topic in self.pack.get("topics", {}).values()
            for stem in set(self.extract_stems(re.sub(r"<.*?>|\{.*?\}", " ", " ".join(topic["sentences"]))))
        )
        frequent = {stem for stem, count in topic_counts.items() if count >= _MIN_GENERIC_STEM_TOPICS}
        return frequent | self.politeness_stems | set(map(self.stem_word, self.particles)) | {"!"}
