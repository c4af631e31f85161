"""Generates no-action rows: small talk, out-of-domain requests, and hard negatives that use the tools' keywords."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pyarrow as pa

from commandset.augmentation.base import ObjectArray, map_arrays, to_object_array
from commandset.augmentation.speech_style import SpeechStyleAugmenter, render_command, to_format_strings
from commandset.augmentation.templates import TemplateSampler

_POOL_SIZE = 1500
_NEGATION_POOL_SIZE = 8000
_PARAPHRASE_RATES = {"negations": 0.7, "reports": 0.3}


class NegativeSampleGenerator:
    """Generates rows with the no-action `target`. `command_sampler` samples the templates of action tools."""

    def __init__(
        self,
        style: SpeechStyleAugmenter,
        command_sampler: TemplateSampler,
        target: str,
        stop_tool: str | None,
        seed: int,
    ) -> None:
        self.speech_style, self.command_sampler, self.target = style, command_sampler, target
        self.keyword_index, self.lexicon, self.rng = style.keyword_index, style.lexicon, style.rng
        pack, templates = self.lexicon.pack, self.lexicon.sentence_sampler
        self._formats = {
            key: to_format_strings(templates.sample_sentences(pack[key], _POOL_SIZE, seed, key))
            for key in ("reports", "mentions")
        }
        # If there is a tool `postpone`, "postpone watering the roses" is a command and not a negation.
        negations = templates.sample_sentences(pack["negations"], _NEGATION_POOL_SIZE, seed, "negations")
        self._formats["negations"] = to_format_strings(list(filter(style.is_neutral_phrase, negations)))
        topics = self.keyword_index.find_unrelated_topics()
        requests = [text for topic in topics for text in pack["topics"][topic]["sentences"]]
        self._sample_request = templates.create_sampler(requests or pack["chatter"], seed, "requests")
        self._sample_chatter = templates.create_sampler(pack["chatter"], seed, "chatter")
        self._sample_stop_mention = templates.create_sampler(pack["stop_mentions"], seed, "stop_mentions")
        self._non_stop_keywords = self.keyword_index.get_other_tool_keywords(stop_tool or "")
        template_ids = command_sampler(_POOL_SIZE)
        phrasings = zip(template_ids.tolist(), style.template_texts[template_ids], strict=True)
        self._noun_phrases = [(i, phrase) for i, text in phrasings if (phrase := self._find_noun_phrase(text))]
        # Each generator takes a number of attempts. A failed attempt yields None or "".
        self._generator_weights: dict[Callable[[int], Iterable[str | None]], int] = {
            self._generate_unrelated_requests: 50,
            lambda count: filter(self._is_unrelated, (self._sample_chatter() for _ in range(count))): 30,
            lambda count: (self._generate_stop_mention() for _ in range(count)): 5 * bool(stop_tool),
            partial(self._generate_embedded_commands, "negations"): 25 * bool(self._formats["negations"]),
            partial(self._generate_embedded_commands, "reports"): 10,
            self._generate_mentions: 5 * bool(self._noun_phrases),
        }

    def _find_noun_phrase(self, text: str) -> str | None:
        """Return the first phrase of `text` that consists of an article and a keyword of a tool."""
        words, lexicon = text.split(" "), self.lexicon
        for start in (i for i, word in enumerate(words) if word in lexicon.articles):
            end = start + 1
            while end < len(words) and lexicon.extract_stems(words[end]) and words[end] not in lexicon.particles:
                end += 1
            # A second word may be a complement, and "we like the lights brighter" is a request.
            if end == start + 2 and not self.keyword_index.is_unrelated(phrase := " ".join(words[start:end])):
                return phrase
        return None

    def _is_unrelated(self, text: str) -> bool:
        return self.keyword_index.is_unrelated(text) and not self.speech_style.holdout_matcher.matches_text(text)

    def _generate_unrelated_requests(self, count: int) -> ObjectArray:
        """Return requests for other machines. They get the same additions as commands, so those predict no label."""
        style = self.speech_style
        texts = to_object_array(filter(self._is_unrelated, (self._sample_request() for _ in range(count))))
        is_imperative = np.array([text.partition(" ")[0] in self.lexicon.verbs for text in texts], bool)
        rows = self.rng.sample_indices(len(texts), 0.4 * is_imperative)
        texts[rows] = map_arrays(style.rewrite_as_request, texts[rows])
        texts[is_imperative] = style.add_closers_and_asides(texts[is_imperative])
        return texts

    def _generate_stop_mention(self) -> str | None:
        """Return a text that contains a stop word but is not a stop command, such as "bus stop"."""
        text = self._sample_stop_mention()
        is_unrelated = self._non_stop_keywords.isdisjoint(self.lexicon.extract_stems(text))
        return text if is_unrelated and not self.speech_style.holdout_matcher.matches_text(text) else None

    def _embed_command(self, key: str, template_id: int, command: str) -> str:
        style = self.speech_style
        forms = style.get_verb_forms(command)
        if not forms or style.templates[template_id].is_list or "!" in self.lexicon.extract_stems(forms["command"]):
            return ""
        if key == "reports" and style.has_first_person(command):  # "i brought me a towel" is no report.
            return ""
        text = render_command(self.rng.choose_item(self._formats[key]), forms)
        return "" if self.keyword_index.is_negative_command(text) or style.holdout_matcher.matches_text(text) else text

    def _generate_embedded_commands(self, key: str, count: int) -> ObjectArray:
        """Return commands that are negated or only reported, as `key` is "negations" or "reports"."""
        ids, filler = self.command_sampler(count), self.speech_style.slot_filler
        # A paraphrase is often acceptable only as a terse command, and not inside a longer sentence.
        commands = self.speech_style.template_texts[ids]
        paraphrased = self.rng.sample_indices(count, _PARAPHRASE_RATES[key])
        commands[paraphrased] = self.speech_style.paraphrase_templates(ids[paraphrased])
        texts = map_arrays(partial(self._embed_command, key), ids.tolist(), commands)
        if key == "negations":
            # In "say hello, not really", the words after the free-text value may be part of it.
            texts[filler.has_free_text_suffix(ids, commands) & ~filler.has_free_text_suffix(ids, texts)] = ""
        return filler.fill_slots(ids[texts != ""], texts[texts != ""])[0]

    def _generate_mentions(self, count: int) -> ObjectArray:
        phrases, formats = self.rng.choose_items(self._noun_phrases, count), self._formats["mentions"]
        texts = to_object_array(self.rng.choose_item(formats).format(thing=phrase) for _, phrase in phrases)
        return self.speech_style.slot_filler.fill_slots(np.array([i for i, _ in phrases], int), texts)[0]

    def __call__(self, count: int) -> pa.Table:
        style, weights = self.speech_style, self._generator_weights
        counts = np.bincount(self.rng.create_index_sampler(weights.values())(count)).tolist()
        batches = (generate_texts(attempts) for generate_texts, attempts in zip(weights, counts, strict=False))
        texts = to_object_array(text for batch in batches for text in batch if text)
        return style.build_rows(style.add_openers(texts), [self.target] * len(texts), has_values=False)
