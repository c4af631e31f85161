"""The build stage after splitting: adds command sequences to train, val and test, then augmented rows to train."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, chain, cycle, pairwise
from math import fsum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.augmentation.base import RowGenerator, build_row_table, to_object_array
from commandset.augmentation.collector import AugmentedRowCollector
from commandset.augmentation.lexicon import Lexicon
from commandset.augmentation.negatives import NegativeSampleGenerator
from commandset.augmentation.noise import RowNoiser
from commandset.augmentation.paraphrase import Paraphraser
from commandset.augmentation.sequences import CommandJoiner, add_sequences, compute_sequence_count
from commandset.augmentation.slot_values import SlotFiller, SlotSamplerRegistry
from commandset.augmentation.speech_style import SpeechStyleAugmenter
from commandset.augmentation.stop_commands import StopCommandGenerator
from commandset.augmentation.templates import (
    HoldoutPhrasingMatcher,
    RowTemplateIndex,
    SlotValue,
    StratifiedSample,
    TemplateSampler,
    compute_template_weights,
)
from commandset.augmentation.tool_keywords import ToolKeywordIndex
from commandset.augmentation.tool_names import add_tool_name_templates
from commandset.errors import InputError
from commandset.runtime.grammar import COPY_TEXT
from commandset.schema.json_values import to_json
from commandset.schema.target import canonicalize_target
from commandset.schema.tool import Tool, get_no_action_tool, get_tool_role
from commandset.spec.language_packs import create_number_parser, list_pack_languages
from commandset.spec.loader import SAMPLED_SPLITS, DatasetSpec
from commandset.spec.models import AugmentationSpec, SequencesSpec
from commandset.spec.value_lists import generate_wildcard_phrases
from commandset.splitting.holdout_values import HoldoutValueMatcher
from commandset.splitting.splitter import SplitResult
from commandset.storage.row_store import SplitIndex
from commandset.utils.hashing import SeededRandom

# "talk" is last: it has the most variety, so it absorbs the quota that the other kinds could not fill.
AUGMENTATION_WEIGHTS = {"values": 16, "no_command": 28, "stops": 8, "sequences": 12, "noise": 20, "talk": 44}
_MAX_OVERSAMPLING_FRACTION = 0.25  # of all augmented rows
# Above this fraction of no-action rows, a model learns to predict no action whenever it is uncertain.
_MAX_NEGATIVE_FRACTION = 0.28
_KEYWORD_PARAPHRASE_COUNT = 4000
# A tool with fewer templates gets fewer rows. Otherwise one outlier row would weigh as much as a whole tool.
_FULL_WEIGHT_TEMPLATE_COUNT = 30


class Augmenter:
    """Provides `row_generators` and `required_rows` for each kind that the templates and the language support."""

    def __init__(
        self,
        index: RowTemplateIndex,
        tools: Mapping[str, Tool],
        lexicon: Lexicon,
        holdout_matcher: HoldoutPhrasingMatcher,
        joiner: CommandJoiner | None,
        seed: int,
    ) -> None:
        self.template_index, self.lexicon, self.rng = index, lexicon, SeededRandom(seed, "widen")
        self._tools, self._seed, templates = tools, seed, index.templates
        keyword_index = ToolKeywordIndex(index, tools, lexicon)
        paraphraser = Paraphraser(lexicon, keyword_index, holdout_matcher, self.rng)
        by_tool = index.by_tool
        self._weights = {name: compute_template_weights(templates, lexicon) for name, templates in by_tool.items()}
        self._offsets = dict(zip(by_tool, accumulate(map(len, by_tool.values()), initial=0), strict=False))
        action_tools = [name for name in by_tool if get_tool_role(name, tools) != "none"]
        stop_tools = [name for name in tools if name in action_tools and get_tool_role(name, tools) == "stop"]
        command_tools = [name for name in action_tools if name not in stop_tools]
        # Words introduced by paraphrasing identify a tool as much as the words of its training rows do.
        for name in command_tools if lexicon.pack else ():
            ids = self._create_weighted_sampler({name: 1})(max(50, _KEYWORD_PARAPHRASE_COUNT // len(command_tools)))
            stems = [lexicon.extract_stems(paraphraser.paraphrase_template(templates[i])) for i in ids]
            keyword_index.update_keywords(name, stems)
        registry = SlotSamplerRegistry(index, tools, keyword_index, self.rng, seed)
        slot_filler = SlotFiller(templates, registry.samplers, self.rng)
        self.speech_style = style = SpeechStyleAugmenter(templates, paraphraser, slot_filler, self.rng, seed)

        self.row_generators: dict[str, RowGenerator] = {}
        self.required_rows: dict[str, pa.Table] = {}
        tools_with_slots = list(dict.fromkeys(slot.tool for slot in registry.samplers if slot.tool in by_tool))
        if slot_tool_sampler := self._create_sampler(tools_with_slots):
            self.row_generators["values"] = lambda count: style.generate_substitution_rows(slot_tool_sampler(count))
        if joiner and (step_sampler := self._create_sampler(action_tools, rare_tools=stop_tools)):
            self.row_generators["sequences"] = lambda count: self._generate_sequences(joiner, step_sampler, count)
        if not lexicon.pack or not (all_tool_sampler := self._create_sampler(list(by_tool))):
            return
        self.row_generators["talk"] = lambda count: style.generate_spoken_rows(all_tool_sampler(count))
        # Of several stop tools, the first that the spec declares gets the pack's stop phrases.
        stop_templates = (template for name in stop_tools for template in by_tool[name])
        stop = next((template for template in stop_templates if not template.slots and not template.is_list), None)
        command_sampler = self._create_sampler(command_tools)
        if stop:
            self.row_generators["stops"] = generator = StopCommandGenerator(style, stop, command_sampler, seed)
            phrases = generator.stop_phrases
            self.required_rows["stops"] = build_row_table(phrases, [stop.target] * len(phrases))
        if action_sampler := command_sampler or self._create_sampler(stop_tools):
            all_tools = {name: Tool(name) for name in by_tool} | dict(tools)
            try:
                target = canonicalize_target({"tool": get_no_action_tool(all_tools)}, tools)
            except InputError as error:
                raise InputError(f"`widen` cannot generate `no_command` rows: {error.problem}") from None
            self.row_generators["no_command"] = NegativeSampleGenerator(
                style, action_sampler, target, stop.tool if stop else None, seed
            )

    def _create_sampler(self, tools: Sequence[str], rare_tools: Sequence[str] = ()) -> TemplateSampler | None:
        """Return a sampler that weights `tools` about evenly, regardless of their row counts."""
        if not tools:
            return None
        sizes = {name: min(len(self.template_index.by_tool[name]), _FULL_WEIGHT_TEMPLATE_COUNT) for name in tools}
        weights = {name: sizes[name] ** 0.5 / (5 if name in rare_tools else 1) for name in tools}
        return self._create_weighted_sampler(weights)

    def _create_weighted_sampler(self, tool_weights: Mapping[str, float]) -> TemplateSampler:
        ids = np.concatenate([self._offsets[name] + np.arange(len(self._weights[name])) for name in tool_weights])
        scales = {name: weight / fsum(self._weights[name]) for name, weight in tool_weights.items()}
        sampler = self.rng.create_index_sampler(w * scales[name] for name in tool_weights for w in self._weights[name])
        return lambda count: ids[sampler(count)]

    def _generate_sequences(self, joiner: CommandJoiner, step_sampler: TemplateSampler, count: int) -> pa.Table:
        style, offsets = self.speech_style, np.cumsum([0, *(joiner.draw_length() for _ in range(count))])
        template_ids = step_sampler(offsets[-1])
        phrasings = style.paraphrase_templates(template_ids)
        # Speakers use polite forms in the first step, and seldom in later ones.
        is_polite = self.rng.draw_uniforms(len(template_ids)) < 0.2
        is_polite[offsets[:-1]] = True
        phrasings[is_polite] = style.add_speech_variation(template_ids[is_polite], phrasings[is_polite])
        steps = list(zip(*style.slot_filler.fill_slots(template_ids, phrasings), strict=True))
        rows = [joiner.join_commands(steps[start:end]) for start, end in pairwise(offsets.tolist())]
        texts, targets = map(to_object_array, zip(*rows, strict=True))
        is_open_ended = style.slot_filler.has_free_text_suffix(
            template_ids[offsets[1:] - 1], phrasings[offsets[1:] - 1]
        )
        texts = style.add_openers(style.add_closers_and_asides(texts, is_open_ended, aside_rate=0.05))
        # A command that is said twice in a row may be one restated call, and not two.
        step_targets = to_object_array(target for _, target in steps)
        is_repeat = np.append(False, step_targets[1:] == step_targets[:-1])
        is_repeat[offsets[:-1]] = False
        is_kept = ~np.logical_or.reduceat(is_repeat, offsets[:-1])
        return style.build_rows(texts[is_kept], targets[is_kept])

    def create_noiser(self, is_allowed: Callable[[str], bool] = bool) -> RowNoiser:
        """Return a noiser that inserts only words, values and sentences for which `is_allowed` is true."""
        keyword_index = self.speech_style.keyword_index
        return RowNoiser(self.template_index, self._tools, keyword_index, is_allowed, self.rng, self._seed)

    def create_noise_generator(self) -> RowGenerator:
        """Return a generator of rows of the other kinds with noise. A row that the noise left unchanged is dropped."""
        noiser, generators = self.create_noiser(), dict(self.row_generators)
        generators.setdefault("talk", self.create_row_generator(dict.fromkeys(self.template_index.by_tool, 1)))
        total_weight = sum(AUGMENTATION_WEIGHTS[kind] for kind in generators)

        def generate_rows(count: int) -> pa.Table:
            counts = {kind: 1 + count * AUGMENTATION_WEIGHTS[kind] // total_weight for kind in generators}
            rows = pa.concat_tables(generators[kind](counts[kind]) for kind in generators)
            noisy_rows = noiser.add_noise(rows)
            return noisy_rows.filter(pc.not_equal(noisy_rows["text"], rows["text"]))

        return generate_rows

    def create_row_generator(self, tool_weights: Mapping[str, int]) -> RowGenerator:
        """Return a generator of rows whose tools are distributed in proportion to `tool_weights`."""
        style, sampler = self.speech_style, self._create_weighted_sampler(tool_weights)
        generate_rows = style.generate_spoken_rows if self.lexicon.pack else style.generate_substitution_rows
        return lambda count: generate_rows(sampler(count))


def compute_max_augmented_rows(config: AugmentationSpec) -> int:
    """Return the maximum number of augmented rows: `config.rows`, unless explicit sizes per kind determine it."""
    sizes = [getattr(config, kind) for kind in (*AUGMENTATION_WEIGHTS, "balance")]
    explicit_total = sum(size for size in sizes if size is not True)
    return max(config.rows, explicit_total) if any(size is True for size in sizes) else explicit_total


def compute_oversampling_counts(config: AugmentationSpec, row_counts: Mapping[str, int]) -> dict[str, int]:
    """Return extra rows by tool, smallest tools first: up to a third of the largest, unless `balance` is a count."""
    largest = max(row_counts.values(), default=0)
    budget, high = int(config.balance), largest + int(config.balance)
    if config.balance is True:
        budget, high = int(_MAX_OVERSAMPLING_FRACTION * config.rows), largest // 3
    low = 0
    while low < high:
        middle = (low + high + 1) // 2
        if sum(max(0, middle - count) for count in row_counts.values()) <= budget:
            low = middle
        else:
            high = middle - 1
    return {tool: low - count for tool, count in row_counts.items() if count < low}


def compute_row_quota(config: AugmentationSpec, kind: str, pending_kinds: Collection[str], added_count: int) -> int:
    """Return the number of rows to generate for `kind`, one of `pending_kinds`, after `added_count` rows."""
    sizes = {name: getattr(config, name) for name in pending_kinds}
    if sizes[kind] is not True:
        return int(sizes[kind])
    remaining = max(0, config.rows - added_count - sum(size for size in sizes.values() if size is not True))
    total_weight = sum(AUGMENTATION_WEIGHTS[name] for name, size in sizes.items() if size is True)
    quota = remaining * AUGMENTATION_WEIGHTS[kind] // total_weight
    return min(quota, int(_MAX_NEGATIVE_FRACTION * config.rows)) if kind == "no_command" else quota


def _validate_default_language(sample: StratifiedSample, lexicon: Lexicon) -> None:
    """Reject a `sample` that is not English, so that English phrases are not mixed into another language."""
    if not lexicon.matches_language(row["text"] for rows in sample.rows_by_tool.values() for row in rows[:300]):
        raise InputError(
            "widening needs to know the rows' language, and they do not look English. "
            "Name it with --language, or with `language` in the spec."
        )


def _get_phrasing_holdout_splits(spec: DatasetSpec, splits: SplitIndex) -> list[str]:
    """Return the names of the `splits` whose phrasings must not occur in any other split."""
    model = spec.model
    preassigned = {sentence.split or "train" for tool in model.tools.values() for sentence in tool.sentences}
    names = [name for name, holdout in model.holdout.items() if holdout.phrasings]
    return [name for name in [*names, *sorted(preassigned - set(SAMPLED_SPLITS))] if name in splits.row_indices]


def _build_template_index(
    sample: StratifiedSample, lexicon: Lexicon, mapped_arguments: Collection[tuple[str, str]]
) -> RowTemplateIndex:
    rows = chain.from_iterable(sample.rows_by_tool.values())
    return RowTemplateIndex(rows, create_number_parser([lexicon.language_code]), mapped_arguments)


def _replace_wildcard_values(index: RowTemplateIndex, spec: DatasetSpec, lexicon: Lexicon, seed: int) -> None:
    """Replace the random phrases of the wildcard lists of `spec` with natural ones, among the values of `index`."""
    names = [name for name, list_spec in spec.model.lists.items() if list_spec.wildcard and lexicon.pack]
    random_phrases = {phrase for name in names for phrase in generate_wildcard_phrases(spec.model, name)}
    for slot, values in index.values_by_slot.items():
        random_indices = [i for i, value in enumerate(values) if value.surface_form in random_phrases]
        if random_indices and slot.kind == COPY_TEXT and slot.tool in spec.tools:
            phrases = lexicon.sentence_sampler.sample_sentences(lexicon.pack["phrases"], len(values), seed, "wildcard")
            for i, phrase in zip(random_indices, cycle(phrases), strict=False):
                with suppress(InputError):
                    value = spec.tools[slot.tool].validate_argument(slot.key_path[0], phrase)
                    values[i] = SlotValue(phrase, to_json(value))


def _iter_augmentation_notes(augmenter: Augmenter, config: AugmentationSpec, counts: dict[str, int]) -> Iterator[str]:
    if not augmenter.lexicon.pack:
        yield (
            f"There is no language pack for {augmenter.lexicon.language_code!r}, so widening added no paraphrases, "
            f"`stops` rows or `no_command` rows. There are packs for: {', '.join(list_pack_languages())}."
        )
    elif config.stops and "stops" not in augmenter.row_generators:
        yield (
            "Widening added no stop commands. If a tool stops your robot, give it `role: stop` in a spec, "
            "and a sentence that needs no arguments."
        )
    requests = [(f"`{kind}` rows", counts[kind], getattr(config, kind)) for kind in counts]
    if "rows" in config.model_fields_set:
        requests.append(("rows", sum(counts.values()), min(config.rows, compute_max_augmented_rows(config))))
    for label, added_count, requested_count in requests:
        if requested_count is not True and added_count < requested_count:
            yield (
                f"Widening made {added_count:,} of the {requested_count:,} {label} that were requested, because few "
                "distinct rows remained. Add sentences or values to get more."
            )


def _augment_train_split(
    collector: AugmentedRowCollector,
    splits: SplitIndex,
    spec: DatasetSpec,
    mapped_arguments: Collection[tuple[str, str]],
    lexicon: Lexicon,
    seed: int,
) -> tuple[dict[str, int], list[str]]:
    """Add augmented rows to train through `collector`. Return the row counts by kind, and notes for the user."""
    config, sample = spec.model.widen, StratifiedSample(splits, "train", seed)
    assert config
    if not spec.model.language:
        _validate_default_language(sample, lexicon)
    index = _build_template_index(sample, lexicon, mapped_arguments)
    _replace_wildcard_values(index, spec, lexicon, seed)
    holdout_templates = [
        template
        for name in _get_phrasing_holdout_splits(spec, splits)
        for template in _build_template_index(StratifiedSample(splits, name, seed), lexicon, mapped_arguments).templates
    ]
    holdout_matcher = HoldoutPhrasingMatcher(holdout_templates, index.templates, lexicon)
    sequences = spec.model.sequences or (SequencesSpec(steps=[2, 3]) if sample.has_call_lists else None)
    joiner = CommandJoiner(lexicon, sequences, SeededRandom(seed, "widened sequences")) if sequences else None
    name_rows = add_tool_name_templates(index, spec.tools, lexicon, holdout_matcher)
    augmenter = Augmenter(index, spec.tools, lexicon, holdout_matcher, joiner, seed)
    augmenter.required_rows["talk"] = name_rows
    if config.noise and index.by_tool:
        augmenter.row_generators["noise"] = augmenter.create_noise_generator()

    sizes = {name: sample.row_counts[name] for name in index.by_tool if get_tool_role(name, spec.tools) != "none"}
    counts = dict.fromkeys([*AUGMENTATION_WEIGHTS, "balance"], 0)
    if oversampling_counts := compute_oversampling_counts(config, sizes):
        generator = augmenter.create_row_generator(oversampling_counts)
        counts["balance"] = collector.add_rows("train", "balance", generator, sum(oversampling_counts.values()))
    kinds = [kind for kind in AUGMENTATION_WEIGHTS if kind in augmenter.row_generators]
    for position, kind in enumerate(kinds):
        quota = compute_row_quota(config, kind, kinds[position:], sum(counts.values()))
        generator = augmenter.row_generators[kind]
        counts[kind] = collector.add_rows("train", kind, generator, quota, augmenter.required_rows.get(kind))
    notes = list(_iter_augmentation_notes(augmenter, config, counts))
    return {kind: count for kind, count in counts.items() if count}, notes


def compute_max_derived_rows(split_result: SplitResult, spec: DatasetSpec) -> int:
    """Return the maximum number of rows that `add_derived_rows` adds, which is the total for a progress bar."""
    model, row_count = spec.model, sum(split_result.split_index.sizes.get(name, 0) for name in SAMPLED_SPLITS)
    sequence_count = compute_sequence_count(model.sequences, row_count) if model.sequences else 0
    return sequence_count + (compute_max_augmented_rows(model.widen) if model.widen else 0)


def add_derived_rows(
    split_result: SplitResult,
    spec: DatasetSpec,
    mapped_arguments: Collection[tuple[str, str]],
    seed: int,
    on_progress: Callable[[int], None],
) -> SplitResult:
    """Return a new result with the sequences and augmented rows of `spec`. `on_progress` receives the running count.

    The rows are appended to the shared row store. The index and statistics of `split_result` are not modified.
    """
    model, splits, statistics = spec.model, split_result.split_index, split_result.statistics.copy()
    on_progress(0)
    lexicon = Lexicon(model.primary_language)
    collector = AugmentedRowCollector(
        splits, HoldoutValueMatcher(spec), _get_phrasing_holdout_splits(spec, splits), on_progress, model.language
    )
    if model.sequences:
        statistics["sequences"] = add_sequences(collector, splits, spec, lexicon, seed)
    if model.widen:
        clean_splits = replace(splits, row_indices=split_result.clean_row_indices)  # No typo becomes a template.
        statistics["widened"], notes = _augment_train_split(
            collector, clean_splits, spec, mapped_arguments, lexicon, seed
        )
        statistics["notes"] = [*statistics["notes"], *notes]  # `+=` would extend the list in `split_result`.
    statistics["read"] += collector.added_row_count
    statistics["written"] += collector.added_row_count
    rows_by_split = collector.finalize_splits(seed, augmented_row_count=sum(statistics["widened"].values()))
    return replace(split_result, split_index=replace(splits, row_indices=rows_by_split), statistics=statistics)
