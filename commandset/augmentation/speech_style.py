"""Adds features of spoken language to templates: request forms, openers, asides, fillers and self-corrections."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from commandset.augmentation.base import ObjectArray, build_row_table, map_arrays, to_object_array
from commandset.augmentation.lexicon import TOKEN_PATTERN
from commandset.augmentation.paraphrase import Paraphraser
from commandset.augmentation.slot_values import SlotFiller
from commandset.augmentation.templates import PLACEHOLDER_PATTERN, RowTemplate
from commandset.schema.spans import SPAN_END, SPAN_START
from commandset.utils.arrays import Indices, Mask
from commandset.utils.hashing import SeededRandom
from commandset.utils.resources import memoize_function

TextTargetPair = tuple[str, str]

_POOL_SIZES = {"openers": 2000, "closers": 1000, "requests": 3000, "asides": 6000, "fillers": 100, "corrections": 200}
_VARIABLE_PATTERN = re.compile(r"\$([a-z]+)")
_END_PUNCTUATION = (".", ".", ".", ".", "!")
_FILLER_RATE = 0.06
_COMMAND_CACHE_SIZE = 50_000


def to_format_strings(sentences: Sequence[str]) -> list[str]:
    """Convert `sentences` with $name variables to strings for `str.format_map`."""
    return [_VARIABLE_PATTERN.sub(r"{\1}", text.replace("{", "{{").replace("}", "}}")) for text in sentences]


def render_command(format_string: str, forms: Mapping[str, str]) -> str:
    """Fill `format_string` from `forms`, and remove the extra space that an empty `forms["rest"]` leaves."""
    text = format_string.format_map(forms)
    return text if forms["rest"] else text.replace("  ", " ").replace(" ,", ",").strip()


class SpeechStyleAugmenter:
    """Renders templates as spoken rows. Its methods take `template_ids`, which index `templates`."""

    def __init__(
        self,
        templates: Sequence[RowTemplate],
        paraphraser: Paraphraser,
        filler: SlotFiller,
        rng: SeededRandom,
        seed: int,
    ) -> None:
        self.templates, self.slot_filler, self.rng = to_object_array(templates), filler, rng
        self._paraphraser, self.holdout_matcher = paraphraser, paraphraser.holdout_matcher
        self.lexicon, self.keyword_index = paraphraser.lexicon, paraphraser.keyword_index
        self.template_texts = to_object_array(template.text for template in templates)
        self._end_punctuation = to_object_array(template.end_punctuation for template in templates)
        pack, sample_sentences = self.lexicon.pack, self.lexicon.sentence_sampler.sample_sentences
        self.phrase_pools: dict[str, list[str]] = {}
        is_neutral = memoize_function(self.is_neutral_phrase)
        for key, count in _POOL_SIZES.items():
            self.phrase_pools[key] = list(filter(is_neutral, sample_sentences(pack.get(key, []), count, seed, key)))
        # After "room fifty", the closer "one more time" would change the number.
        self.phrase_pools["closers"] = [
            text if text[0] in ",.!" else f" {text}"
            for text in self.phrase_pools["closers"]
            if text.partition(" ")[0] not in self.lexicon.number_words
        ]
        for key in ("requests", "asides", "corrections"):
            self.phrase_pools[key] = to_format_strings(self.phrase_pools[key])
        self._separated_closers = [closer for closer in self.phrase_pools["closers"] if closer[0] != " "]
        self._is_action = np.array([template.tool in self.keyword_index.keywords_by_tool for template in templates])
        self._leading_asides = [aside for aside in self.phrase_pools["asides"] if aside.endswith("{command}")]
        patterns = "|".join(pack.get("ungrammatical", ()))
        self._ungrammatical_pattern = patterns.replace("$start", SPAN_START + ".").replace("$end", SPAN_END)
        self._noun_verbs, self._finite_verbs = map(self.lexicon.get_words, ("noun_verbs", "finite_verbs"))
        self._question_pattern = re.compile(pack.get("question_pattern", "(?!)"))
        self.get_verb_forms = memoize_function(self._compute_verb_forms, _COMMAND_CACHE_SIZE)
        self._first_person_words = self.lexicon.get_words("first_person")
        second_person = self.lexicon.get_words("second_person")
        # "let's bring me a towel" is no request, so a command with "me" gets only requests that address the listener.
        self._direct_requests = [
            request for request in self.phrase_pools["requests"] if second_person & set(TOKEN_PATTERN.findall(request))
        ]

    def is_neutral_phrase(self, phrase: str) -> bool:
        """Return whether `phrase`, without its variables, has no tool keyword and no held-out phrasing."""
        text = _VARIABLE_PATTERN.sub(" ", phrase)
        return self.keyword_index.is_neutral(text) and not self.holdout_matcher.matches_text(text)

    def rewrite_as_request(self, command: str) -> str:
        """Rewrite an imperative `command` as a request such as "could you ...". Return other texts unchanged."""
        requests = self._direct_requests if self.has_first_person(command) else self.phrase_pools["requests"]
        forms = self.get_verb_forms(command) if requests else None
        return render_command(self.rng.choose_item(requests), forms) if forms else command

    def has_first_person(self, command: str) -> bool:
        return not self._first_person_words.isdisjoint(command.split(" "))

    def _compute_verb_forms(self, command: str) -> dict[str, str] | None:
        """Return the fields for `render_command`, or None if `command` is not an imperative."""
        verb, _, rest = command.partition(" ")
        forms, next_word = self.lexicon.verbs.get(verb.lower()), rest.partition(" ")[0]
        is_verbless = verb.lower() in self._noun_verbs and (next_word == "to" or next_word in self.lexicon.particles)
        if not forms or is_verbless or next_word in self.lexicon.negators or next_word in self._finite_verbs:
            return None
        return forms | {"command": verb.lower() + command[len(verb) :], "verb": verb.lower(), "rest": rest}

    def _insert_filler(self, text: str) -> str:
        """Insert a filler such as "um" between two words of `text`, neither of which has a placeholder."""
        words = text.split(" ")
        index = self.rng.draw_index(len(words))
        if not any(map(PLACEHOLDER_PATTERN.search, words[max(0, index - 1) : index + 1])):
            words.insert(index, self.rng.choose_item(self.phrase_pools["fillers"]))
        return " ".join(words)

    def paraphrase_templates(self, template_ids: Indices) -> ObjectArray:
        """Return one paraphrase for each of `template_ids`, with its placeholders unfilled."""
        # Sorting by template keeps its cached paraphrases in the CPU cache.
        order, texts = np.argsort(template_ids, kind="stable"), np.empty(len(template_ids), object)
        texts[order] = map_arrays(self._paraphraser.paraphrase_template, self.templates[template_ids[order]])
        return texts

    def add_speech_variation(self, template_ids: Indices, phrasings: ObjectArray) -> ObjectArray:
        """Return `phrasings` with some rewritten as requests, and some with a filler."""
        sample_indices, texts = self.rng.sample_indices, phrasings.copy()
        rows = sample_indices(len(texts), 0.4)
        requests, is_open_ended = (
            map_arrays(self.rewrite_as_request, texts[rows]),
            self.slot_filler.has_free_text_suffix,
        )
        extends_value = is_open_ended(template_ids[rows], texts[rows]) & ~is_open_ended(template_ids[rows], requests)
        texts[rows[~extends_value]] = requests[~extends_value]
        rows = sample_indices(len(texts), _FILLER_RATE * bool(self.phrase_pools["fillers"]))
        texts[rows] = map_arrays(self._insert_filler, texts[rows])
        return texts

    def _sample_pool(
        self, pool: Sequence[str], count: int, rate: float | NDArray[np.floating]
    ) -> tuple[Indices, ObjectArray]:
        """Sample indices below `count` at `rate`, and an entry of `pool` for each. An empty `pool` yields none."""
        indices = self.rng.sample_indices(count, rate * bool(pool))
        return indices, self.rng.choose_items(pool, len(indices))

    def add_openers(self, texts: ObjectArray) -> ObjectArray:
        rows, openers = self._sample_pool(self.phrase_pools["openers"], len(texts), 0.22)
        texts = texts.copy()
        texts[rows] = openers + " " + texts[rows]
        return texts

    def add_closers_and_asides(
        self, texts: ObjectArray, is_open_ended: Mask | None = None, *, aside_rate: float = 0.18
    ) -> ObjectArray:
        """Add a closer or an aside to some commands of `texts`. `is_open_ended` marks those that end in free text."""
        texts, count, pools = texts.copy(), len(texts), self.phrase_pools
        is_open_ended = np.zeros(count, bool) if is_open_ended is None else is_open_ended
        # After free text, only a closer with its own punctuation is clearly no part of the value.
        for pool, rate in ((pools["closers"], 0.25 * ~is_open_ended), (self._separated_closers, 0.1 * is_open_ended)):
            for row, closer in zip(*self._sample_pool(pool, count, rate), strict=True):
                if closer.split()[-1] not in texts[row]:  # A second "please" or "now" is unnatural.
                    texts[row] += closer
        for pool, is_eligible in ((pools["asides"], ~is_open_ended), (self._leading_asides, is_open_ended)):
            rows, asides = self._sample_pool(pool, count, aside_rate * is_eligible)
            texts[rows] = map_arrays(lambda aside, text: aside.format(command=text), asides, texts[rows])
        return texts

    def build_rows(
        self,
        marked_texts: ObjectArray,
        targets: Iterable[str],
        endings: ObjectArray | None = None,
        *,
        has_values: bool = True,
    ) -> pa.Table:
        """Return the grammatical `marked_texts` as rows, some with a capital or an end mark (from `endings`)."""
        rng, texts, rate = self.rng, marked_texts.copy(), 0.3 * bool(self.lexicon.pack)
        rows = rng.sample_indices(len(texts), rate)
        rows = rows[~np.fromiter(map(str.endswith, texts[rows], repeat((".", "!", "?", ","))), bool)]
        defaults = rng.choose_items(_END_PUNCTUATION, len(rows))
        defaults[np.fromiter(map(self._question_pattern.search, texts[rows]), bool)] = "?"
        texts[rows] += defaults if endings is None else np.where(endings[rows] == "", defaults, endings[rows])
        rows = rng.sample_indices(len(texts), rate)
        texts[rows] = to_object_array([text[:1].upper() + text[1:] for text in texts[rows]])
        table = build_row_table(texts, targets, has_values=has_values)
        if not self._ungrammatical_pattern:
            return table
        matches = pc.match_substring_regex(pa.array(texts, pa.string()), self._ungrammatical_pattern, ignore_case=True)
        return table.filter(pc.invert(matches))

    def generate_substitution_rows(self, template_ids: Indices) -> pa.Table:
        """Return rows with the original phrasings of `template_ids` and resampled values."""
        texts, targets = self.slot_filler.fill_slots(template_ids, self.template_texts[template_ids])
        return self.build_rows(texts, targets, self._end_punctuation[template_ids])

    def generate_spoken_rows(self, template_ids: Indices) -> pa.Table:
        phrasings = self.add_speech_variation(template_ids, self.paraphrase_templates(template_ids))
        texts, targets = self.slot_filler.fill_slots(template_ids, phrasings, self.phrase_pools["corrections"])
        is_action = self._is_action[template_ids]
        is_open_ended = self.slot_filler.has_free_text_suffix(template_ids, phrasings)
        texts[is_action] = self.add_closers_and_asides(texts[is_action], is_open_ended[is_action])
        texts = self.add_openers(texts)
        return self.build_rows(texts, targets, self._end_punctuation[template_ids])
