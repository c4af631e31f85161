"""Generate probe rows from a dataset's commands and the phrases that a language pack withholds from training."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import chain, takewhile
from typing import Any

import numpy as np

from commandset.augmentation.lexicon import Lexicon
from commandset.augmentation.slot_values import NumberValueGenerator, ValueKindCatalog, get_slot_schema
from commandset.augmentation.speech_style import TextTargetPair, to_format_strings
from commandset.augmentation.templates import (
    PLACEHOLDER_PATTERN,
    PLACEHOLDERS,
    RowTemplate,
    RowTemplateIndex,
    Slot,
    SlotValue,
    compute_template_weights,
)
from commandset.augmentation.tool_keywords import ToolKeywordIndex
from commandset.errors import InputError
from commandset.runtime.grammar import COPY_LOWERCASE, COPY_TEXT
from commandset.schema.alignment import MAPPED
from commandset.schema.argument_table import JSON_TYPES, ParsedTargets, get_json_type_ids
from commandset.schema.json_values import to_json
from commandset.schema.target import SEQUENCE_TOOL_NAME, canonicalize_target, concatenate_targets
from commandset.schema.tool import Tool, get_no_action_tool, get_tool_role
from commandset.storage.dataset import DatasetDirectory
from commandset.utils.arrays import get_sorted_unique
from commandset.utils.hashing import SeededRandom

_ValueSampler = Callable[[], SlotValue]

_ATTEMPTS_PER_PROBE = 600
_MIN_DISTINCT_FRACTION = 0.5  # An undeclared argument is open-ended if this fraction of its values is distinct.
_MAX_STOP_WORDS = 3
_MIN_MESSAGE_WORDS = 5
_MESSAGE_KINDS = {"message", "task"}
_SLOT_VALUE_TYPES = [JSON_TYPES.index(name) for name in ("integer", "number", "string")]


class ProbeUnavailableError(Exception):
    """The dataset does not support a probe. The message is stored as `ProbeSet.skipped`."""


def _get_value_key(argument: str, json_value: str) -> str:
    """Return the key under which `json_value` counts as seen: globally for a string, per `argument` for a number."""
    is_number = json_value[0] in "-0123456789"
    return f"{argument}:{float(json_value)}" if is_number else json_value.lower()


def collect_train_value_keys(dataset: DatasetDirectory) -> set[str]:
    """Return the key of every string and number in the train targets of `dataset`."""
    keys: set[str] = set()
    for rows in dataset.iter_tables("train"):
        leaves = ParsedTargets(rows["target"].unique()).get_leaf_entries()
        values = leaves.values.to_pylist()
        is_slot_value = np.isin(get_json_type_ids(leaves.values), _SLOT_VALUE_TYPES)[leaves.value_ids]
        pair_ids = get_sorted_unique((leaves.value_ids * len(leaves.names) + leaves.name_ids)[is_slot_value])
        keys.update(
            _get_value_key(leaves.names[name_id], values[value_id])
            for value_id, name_id in (divmod(pair_id, len(leaves.names)) for pair_id in pair_ids.tolist())
        )
    return keys


class ProbeGenerator:
    """Builds probe rows from `row_templates`. The larger `all_templates` provides each tool's keywords."""

    def __init__(
        self,
        row_templates: RowTemplateIndex,
        all_templates: RowTemplateIndex,
        tools: Mapping[str, Tool],
        declared_tools: Mapping[str, Tool],
        lexicon: Lexicon,
        train_value_keys: Container[str],
    ) -> None:
        self.tools, self.declared_tools, self.lexicon = tools, declared_tools, lexicon
        self.keyword_index, self.rng = ToolKeywordIndex(all_templates, tools, lexicon), SeededRandom("probes")
        self._values_by_slot, self._train_value_keys = row_templates.values_by_slot, train_value_keys
        self._ambiguous_tools = all_templates.ambiguous_tools | row_templates.ambiguous_tools
        self._targets_by_text: dict[str, set[str]] = defaultdict(set)
        for template in chain.from_iterable(all_templates.by_tool.values()):
            self._targets_by_text[template.text.lower()].add(template.target)
        templates = [template for group in row_templates.by_tool.values() for template in group if not template.is_list]
        self._stop_templates = [template for template in templates if get_tool_role(template.tool, tools) == "stop"]
        self._command_templates = [template for template in templates if get_tool_role(template.tool, tools) is None]

    @property
    def _probe_phrases(self) -> dict[str, Any]:
        if "probes" not in self.lexicon.pack:
            raise ProbeUnavailableError("there is no language pack for the rows' language")
        return self.lexicon.pack["probes"]

    @property
    def _no_action_target(self) -> str:
        return to_json({"tool": get_no_action_tool(self.tools)})

    @cached_property
    def _seen_values_by_slot(self) -> dict[Slot, list[SlotValue]]:
        return {
            slot: [value for value in values if self._is_seen_value(slot, value)]
            for slot, values in self._values_by_slot.items()
        }

    @cached_property
    def _kinds_by_slot(self) -> dict[Slot, set[str]]:
        """Map each text slot to the language pack's value kinds that match it."""
        catalog = ValueKindCatalog(self.lexicon, 0)
        return {
            slot: set(catalog.match_kinds(slot, [value.surface_form for value in values]))
            for slot, values in self._values_by_slot.items()
            if slot.kind in (COPY_TEXT, COPY_LOWERCASE)
        }

    def _sample_sentences(self, pack_templates: Sequence[str], is_allowed: Callable[[str], bool]) -> list[str]:
        sentences = self.lexicon.sentence_sampler.sample_sentences(pack_templates, _ATTEMPTS_PER_PROBE, "probes")
        if not (allowed := [text for text in sentences if is_allowed(re.sub(r"\$\w+", " ", text))]):
            raise ProbeUnavailableError("each of the language pack's sentences for it has a word that a tool uses")
        return allowed

    def _create_template_sampler(self, templates: Sequence[RowTemplate], skip_reason: str) -> Callable[[], RowTemplate]:
        """Return a sampler that is uniform over the tools, or raise with `skip_reason` if `templates` is empty."""
        if not templates:
            raise ProbeUnavailableError(skip_reason)
        samplers = []
        for tool in dict.fromkeys(template.tool for template in templates):
            group = [template for template in templates if template.tool == tool]
            samplers.append(self.rng.create_item_sampler(group, compute_template_weights(group, self.lexicon)))
        return lambda: self.rng.choose_item(samplers)()

    def _is_seen_value(self, slot: Slot, value: SlotValue) -> bool:
        return _get_value_key(slot.key_path[-1], value.json_value) in self._train_value_keys

    def _can_replace_values(self, template: RowTemplate) -> bool:
        """Return whether replacing the values of `template` leaves the rest of its call unchanged.

        That is false for "play {song}" if "play {artist}" exists, and for a text that consists only of values.
        """
        return (
            template.tool not in self._ambiguous_tools
            and len(self._targets_by_text[template.text.lower()]) == 1
            and bool(PLACEHOLDER_PATTERN.sub("", template.text).strip())
        )

    def _fill_template(
        self, template: RowTemplate, overrides: Mapping[int, SlotValue] | None = None, *, strip_politeness: bool = False
    ) -> TextTargetPair:
        """Fill `template` with values seen in training, except at the slot indices in `overrides`.

        `strip_politeness` removes the polite prefix before the slots are filled, so that it cannot remove a value.
        """
        text = self.lexicon.strip_politeness(template.text) if strip_politeness else template.text
        target = template.target
        for index, (slot, value) in enumerate(zip(template.slots, template.original_values, strict=True)):
            if overrides and index in overrides:
                value = overrides[index]
            elif slot and self._seen_values_by_slot[slot] and self._can_replace_values(template):
                value = self.rng.choose_item(self._seen_values_by_slot[slot])
            text = text.replace(PLACEHOLDERS[index], value.surface_form)
            target = target.replace(PLACEHOLDERS[index], value.json_value)
        return text, target

    def _iter_unseen_rows(self, samplers: Mapping[Slot, _ValueSampler], skip_reason: str) -> Iterator[TextTargetPair]:
        """Yield rows in which one slot has a value from `samplers` that is not in the training set."""
        # Adjacent slots are excluded, because only their values mark the boundary between them.
        adjacent_slots = re.compile(rf"{PLACEHOLDER_PATTERN.pattern}\s*{PLACEHOLDER_PATTERN.pattern}")
        templates = [
            template
            for template in filter(self._can_replace_values, self._command_templates)
            if not adjacent_slots.search(template.text) and samplers.keys() & template.slots
        ]
        sample_template = self._create_template_sampler(templates, skip_reason)
        for _ in range(_ATTEMPTS_PER_PROBE):
            template = sample_template()
            candidates = [(index, slot) for index, slot in enumerate(template.slots) if slot and slot in samplers]
            index, slot = self.rng.choose_item(candidates)
            if not self._is_seen_value(slot, value := samplers[slot]()):
                yield self._fill_template(template, {index: value})

    def _iter_open_slots(self, *, is_text: bool) -> Iterator[tuple[Slot, list[SlotValue], Mapping[str, Any]]]:
        """Yield the text slots if `is_text`, otherwise the number slots, whose schemas do not enumerate values."""
        for slot, values in self._values_by_slot.items():
            schema = get_slot_schema(slot, self.declared_tools.get(slot.tool))
            is_open = slot.kind != MAPPED and not schema.keys() & {"enum", "const", "format"}
            if is_open and (slot.kind in (COPY_TEXT, COPY_LOWERCASE)) == is_text:
                yield slot, values, schema

    def _create_text_sampler(self, slot: Slot, values: list[SlotValue]) -> _ValueSampler | None:
        forms, extract_stems = [value.surface_form for value in values], self.lexicon.extract_stems
        if slot.tool not in self.declared_tools and len(set(forms)) < max(3, _MIN_DISTINCT_FRACTION * len(forms)):
            return None
        kinds, all_groups = self._kinds_by_slot[slot], self._probe_phrases["values"]
        groups = [group for group in all_groups.values() if kinds & set(group["kinds"])] or [all_groups["things"]]
        keywords = self.keyword_index.get_other_tool_keywords(slot.tool)
        candidates = [text for group in groups for text in group["values"] if keywords.isdisjoint(extract_stems(text))]

        def sample_text() -> SlotValue:
            reference, text = self.rng.choose_item(forms), self.rng.choose_item(candidates)
            # Copy the leading function words of the existing value, such as "to the".
            prefix = list(takewhile(lambda word: word in self.lexicon.function_words, reference.split()[:-1]))
            if extract_stems(text.split()[0]) and not kinds & _MESSAGE_KINDS:
                text = " ".join([*prefix, text])
            text = text.lower() if reference.islower() else text
            return SlotValue(text, to_json(text.lower() if slot.kind == COPY_LOWERCASE else text))

        return sample_text if candidates else None

    def generate_unseen_values(self) -> Iterator[TextTargetPair]:
        samplers = {
            slot: sampler
            for slot, values, _ in self._iter_open_slots(is_text=True)
            if (sampler := self._create_text_sampler(slot, values))
        }
        return self._iter_unseen_rows(samplers, "no command spells out the value of an argument that takes any text")

    def _create_number_sampler(self, slot: Slot, values: list[SlotValue], schema: Mapping[str, Any]) -> _ValueSampler:
        max_value = max(Decimal(value.json_value) for value in values)
        # If the schema has no maximum, numbers above the training range are valid too.
        bounded_schema = {"maximum": max_value + abs(max_value), **schema}
        generator = NumberValueGenerator(values, slot, bounded_schema, self.lexicon, self.rng)

        def sample_number() -> SlotValue:
            surface_form, number = generator()
            return SlotValue(surface_form, json.dumps(number))

        return sample_number

    def generate_unseen_numbers(self) -> Iterator[TextTargetPair]:
        open_slots = self._iter_open_slots(is_text=False)
        samplers = {slot: self._create_number_sampler(slot, values, schema) for slot, values, schema in open_slots}
        if not (rows := list(self._iter_unseen_rows(samplers, "no command says a number"))):
            raise ProbeUnavailableError("train already has every number that was drawn from the schemas' ranges")
        return iter(rows)

    def generate_unrelated_speech(self) -> Iterator[TextTargetPair]:
        tool_stems = self.keyword_index.description_stems | self.keyword_index.all_keywords
        pack_templates = [
            sentence
            for topic in self._probe_phrases["unrelated"].values()
            if tool_stems.isdisjoint(self.lexicon.extract_stems(" ".join(topic["keywords"])))
            for sentence in topic["sentences"]
        ]
        sentences = self._sample_sentences(pack_templates, self.keyword_index.is_unrelated)
        return ((text, self._no_action_target) for text in sentences)

    def _is_negatable(self, template: RowTemplate) -> bool:
        """Return whether `template` is a single clause with more than a verb: "don't move" is a stop command."""
        verb, _, rest = self.lexicon.strip_politeness(template.text).partition(" ")
        is_simple = "!" not in self.lexicon.extract_stems(template.text) and not re.search("[,;.:!?]", rest)
        return (
            verb.lower() in self.lexicon.verbs
            and is_simple
            and bool(self.lexicon.extract_stems(rest) or PLACEHOLDER_PATTERN.search(rest))
        )

    def generate_negated_commands(self) -> Iterator[TextTargetPair]:
        sentences = self._sample_sentences(self._probe_phrases["negations"], self.keyword_index.is_neutral)
        templates = list(filter(self._is_negatable, self._command_templates))
        sample_template = self._create_template_sampler(templates, "no command opens with a known verb")
        for format_string in to_format_strings(sentences):
            verb, _, rest = self._fill_template(sample_template(), strip_politeness=True)[0].partition(" ")
            verb = verb.lower()
            fields = self.lexicon.verbs[verb] | {"command": f"{verb} {rest}", "verb": verb, "rest": rest}
            # The dataset may contain a negative command such as "do not follow me".
            if not self.keyword_index.is_negative_command(f"{min(self.lexicon.negators)} {verb} {rest}"):
                yield format_string.format_map(fields), self._no_action_target

    def generate_stop_in_speech(self) -> Iterator[TextTargetPair]:
        stop_tools = [name for name in self.tools if get_tool_role(name, self.tools) == "stop"]
        if not stop_tools:
            raise ProbeUnavailableError("no tool has the role 'stop'")
        templates = [template for template in self._stop_templates if len(template.text.split()) <= _MAX_STOP_WORDS]
        stop_rows = list(map(self._fill_template, templates))
        if not stop_rows and len(stop_tools) == 1:
            try:
                stop_rows = [(self._probe_phrases["stop"], canonicalize_target({"tool": stop_tools[0]}, self.tools))]
            except InputError:
                reason = "the tool that stops needs arguments, and no held-out row shows them"
                raise ProbeUnavailableError(reason) from None
        if not stop_rows:
            raise ProbeUnavailableError("several tools stop, and no held-out row shows which words are whose")
        keywords = set.intersection(*map(self.keyword_index.get_other_tool_keywords, stop_tools))
        sentences = self._sample_sentences(
            self._probe_phrases["stops_in_speech"], lambda text: keywords.isdisjoint(self.lexicon.extract_stems(text))
        )
        for format_string in to_format_strings(sentences):
            text, target = self.rng.choose_item(stop_rows)
            yield format_string.format(stop=text), target

    def _is_message_slot(self, slot: Slot | None) -> bool:
        if slot not in self._kinds_by_slot:
            return False
        is_long = any(value.surface_form.count(" ") >= _MIN_MESSAGE_WORDS - 1 for value in self._values_by_slot[slot])
        return is_long or bool(self._kinds_by_slot[slot] & _MESSAGE_KINDS)

    def _can_be_first_step(self, template: RowTemplate) -> bool:
        """Return False if `template` ends in a message slot, which could also contain the text that follows."""
        placeholder = PLACEHOLDER_PATTERN.match(template.text[-1])
        return not (placeholder and self._is_message_slot(template.slots[PLACEHOLDERS.index(placeholder[0])]))

    def generate_several_steps(self) -> Iterator[TextTargetPair]:
        if SEQUENCE_TOOL_NAME in self.declared_tools:
            raise ProbeUnavailableError(f"the dataset has its own tool for several steps, {SEQUENCE_TOOL_NAME!r}")
        sentences = self._sample_sentences(self._probe_phrases["steps"], self.keyword_index.is_neutral)
        templates, skip_reason = self._command_templates, "no command can be followed by another"
        sample_first = self._create_template_sampler(list(filter(self._can_be_first_step, templates)), skip_reason)
        sample_second = self._create_template_sampler(templates, skip_reason)
        for format_string in to_format_strings(sentences):
            first_text, first_target = self._fill_template(sample_first(), strip_politeness=True)
            second_text, second_target = self._fill_template(sample_second(), strip_politeness=True)
            if first_target != second_target:
                text = format_string.format(first=first_text, second=second_text)
                yield text, concatenate_targets([first_target, second_target])
