"""Joins several commands into one row whose target is the list of their calls."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commandset.augmentation.base import build_row_table
from commandset.augmentation.collector import AugmentedRowCollector
from commandset.augmentation.lexicon import Lexicon
from commandset.augmentation.speech_style import TextTargetPair
from commandset.augmentation.templates import TRAILING_PUNCTUATION, StratifiedSample
from commandset.schema.spans import mark_spans, shift_call_indices
from commandset.schema.target import concatenate_targets
from commandset.schema.tool import get_tool_role
from commandset.spec.loader import SAMPLED_SPLITS, DatasetSpec
from commandset.spec.models import SequencesSpec
from commandset.storage.row_store import SplitIndex
from commandset.utils.hashing import SeededRandom

_JOINER_POOL_SIZE = 500
_DEFAULT_SEQUENCE_FRACTION = 0.15  # of the joinable rows, if the spec sets no `rows`


class CommandJoiner:
    """Joins commands with the joiners of `config`, or else those of the language pack, or else a comma."""

    def __init__(self, lexicon: Lexicon, config: SequencesSpec, rng: SeededRandom) -> None:
        self.rng = rng
        weights = [1 / (count - 1) ** 2 for count in config.step_counts]  # Shorter sequences are more frequent.
        self.draw_length = rng.create_item_sampler(config.step_counts, weights)
        # Sampling strips leading and trailing spaces, so sentinel letters preserve them.
        templates = [f"x{joiner}x" for joiner in lexicon.pack.get("joiners", [])]
        sampled = [
            text[1:-1] for text in lexicon.sentence_sampler.sample_sentences(templates, _JOINER_POOL_SIZE, "joiners")
        ]
        self._joiners = [lexicon.pad_joiner(joiner) for joiner in config.joiners] or sampled or [", "]
        self._word_joiners = [joiner for joiner in self._joiners if any(map(str.isalpha, joiner))] or self._joiners

    def join_commands(self, steps: Sequence[TextTargetPair]) -> TextTargetPair:
        """Join `steps`, whose texts are marked, and renumber the calls of their spans."""
        text, call_count, previous_tool = "", 0, ""
        for step_text, target in steps:
            # With only a comma between them, a second call of one tool reads as a correction of the first.
            tool = target.partition(",")[0]
            joiners, previous_tool = self._word_joiners if tool == previous_tool else self._joiners, tool
            text += self.rng.choose_item(joiners) + shift_call_indices(step_text, call_count) if text else step_text
            call_count += len(json.loads(target)) if target[0] == "[" else 1
        return text, concatenate_targets([target for _, target in steps])


def _to_step(row: dict[str, Any]) -> tuple[TextTargetPair, bool]:
    """Return the marked text of `row` without end punctuation, its target, and whether its spans are known."""
    text, target, spans = row["text"], row["target"], row.get("spans")
    marked = None if spans is None else mark_spans(text, spans)
    # Trailing punctuation is kept only if it is the end of a value.
    stripped = (marked or text).rstrip(TRAILING_PUNCTUATION) if f'{text[-1]}"' not in target else ""
    return (stripped or marked or text, target), marked is not None


def _generate_sequences(joiner: CommandJoiner, rows_by_tool: list[list[dict[str, Any]]], count: int) -> pa.Table:
    choose_item, rows, has_spans = joiner.rng.choose_item, [], []
    for _ in range(count):
        steps = [_to_step(choose_item(choose_item(rows_by_tool))) for _ in range(joiner.draw_length())]
        rows.append(joiner.join_commands([step for step, _ in steps]))
        has_spans.append(all(is_known for _, is_known in steps))
    table = build_row_table(*zip(*rows, strict=True))
    return table.set_column(2, "spans", pc.if_else(has_spans, table["spans"], None))


def compute_sequence_count(config: SequencesSpec, command_count: int) -> int:
    return int(_DEFAULT_SEQUENCE_FRACTION * command_count) + 1 if config.rows is None else config.rows


def add_sequences(
    collector: AugmentedRowCollector, splits: SplitIndex, spec: DatasetSpec, lexicon: Lexicon, seed: int
) -> int:
    """Add sequences and return their count. Each of `splits` joins only its own rows, so that no phrasing leaks."""
    config, rng = spec.model.sequences, SeededRandom(seed, "sequences")
    assert config
    steps_by_split, sizes = {}, {}
    # Train is last, so that it absorbs the shortfall of a small split.
    for split in (name for name in reversed(SAMPLED_SPLITS) if name in splits.row_indices):
        sample = StratifiedSample(splits, split, seed)
        action_tools = [name for name in sample.rows_by_tool if get_tool_role(name, spec.tools) != "none"]
        single_calls = [[row for row in sample.rows_by_tool[name] if row["target"][0] == "{"] for name in action_tools]
        if any(single_calls):
            steps_by_split[split] = list(filter(None, single_calls))
            sizes[split] = sum(sample.row_counts[name] for name in action_tools)
    if "train" not in steps_by_split:
        raise spec.document.create_error("there are no commands to join. Remove `sequences`.", ("sequences",))
    total = compute_sequence_count(config, sum(sizes.values()))
    joiner, added_count = CommandJoiner(lexicon, config, rng), 0
    for split, rows_by_tool in steps_by_split.items():
        quota = total - added_count if split == "train" else total * sizes[split] // sum(sizes.values())
        added_count += collector.add_rows(split, "sequences", partial(_generate_sequences, joiner, rows_by_tool), quota)
    if config.rows and added_count < total:
        message = f"`sequences.rows` is {total:,}, but only {added_count:,} distinct sequences were found. Reduce it."
        raise spec.document.create_error(message, ("sequences", "rows"))
    return added_count
