"""Generates stop commands, both standalone and embedded in other speech."""

import numpy as np
import pyarrow as pa

from commandset.augmentation.base import ObjectArray, map_arrays, to_object_array
from commandset.augmentation.speech_style import SpeechStyleAugmenter, to_format_strings
from commandset.augmentation.templates import RowTemplate, TemplateSampler
from commandset.utils.arrays import Indices
from commandset.utils.resources import memoize_function

_CONTEXT_POOL_SIZE = 6000


class StopCommandGenerator:
    """Generates rows with the target of `stop_template`, which has no slots. `command_sampler` covers other tools."""

    def __init__(
        self,
        style: SpeechStyleAugmenter,
        stop_template: RowTemplate,
        command_sampler: TemplateSampler | None,
        seed: int,
    ) -> None:
        self.speech_style, self.stop_template, self.command_sampler = style, stop_template, command_sampler
        self.lexicon, self.rng = style.lexicon, style.rng
        pack, templates = self.lexicon.pack, self.lexicon.sentence_sampler
        self._other_keywords = style.keyword_index.get_other_tool_keywords(stop_template.tool)
        self._sample_stop = templates.create_sampler(pack["stops"], seed, "stops")
        contexts = templates.sample_sentences(pack["stops_in_speech"], _CONTEXT_POOL_SIZE, seed, "stops_in_speech")
        self._contexts = to_format_strings(contexts)
        self._is_stop = memoize_function(self._check_stop_phrase)
        self.stop_phrases = [
            text for text in pack["stop_words"] if self._is_stop(text) and not style.holdout_matcher.matches_text(text)
        ]

    def _check_stop_phrase(self, text: str) -> bool:
        """Return False if `text` belongs to another tool, such as one for "wait" or "pause the music"."""
        index, stems = self.speech_style.keyword_index, self.lexicon.extract_stems(text)
        has_stop_keyword = "!" in stems or not index.keywords_by_tool[self.stop_template.tool].isdisjoint(stems)
        checks = (index.is_label_preserved(self.stop_template, text), self._other_keywords.isdisjoint(stems[:1]))
        return any(checks) if has_stop_keyword else all(checks)

    def _insert_retractions(self, texts: ObjectArray, indices: Indices) -> None:
        """Replace `texts[indices]` with a command followed by a stop, as in "go to bay 4, no, stop"."""
        style, choose_item = self.speech_style, self.rng.choose_item
        if self.command_sampler and self.stop_phrases and (corrections := style.phrase_pools["corrections"]):
            ids = self.command_sampler(len(indices))
            is_usable = ~style.slot_filler.has_free_text_suffix(ids, style.template_texts[ids])
            commands, _ = style.slot_filler.fill_slots(ids[is_usable], style.template_texts[ids[is_usable]])
            texts[indices[is_usable]] = [
                choose_item(corrections).format(wrong=text, right=choose_item(self.stop_phrases)) for text in commands
            ]

    def __call__(self, count: int) -> pa.Table:
        style, rng = self.speech_style, self.rng
        texts = to_object_array(filter(self._is_stop, (self._sample_stop() for _ in range(count))))
        is_embedded = rng.draw_uniforms(len(texts)) < 0.5
        indices = rng.sample_indices(len(texts), 0.15 * ~is_embedded)
        texts[indices] = map_arrays(style.rewrite_as_request, texts[indices])
        texts[~is_embedded] = style.add_closers_and_asides(texts[~is_embedded], aside_rate=0)
        indices = np.flatnonzero(is_embedded)
        texts[indices] = [rng.choose_item(self._contexts).format(stop=text) for text in texts[indices]]
        self._insert_retractions(texts, rng.sample_indices(len(texts), 0.06 * ~is_embedded))
        texts = to_object_array(text for text in texts if not style.holdout_matcher.matches_text(text))
        return style.build_rows(style.add_openers(texts), [self.stop_template.target] * len(texts), has_values=False)
