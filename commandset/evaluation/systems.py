"""Represent an evaluated system: its predictions, its tools and an index of its training set."""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from commandset.errors import InputError, format_location, quote_value, suggest_name
from commandset.evaluation.metrics import MAX_EXAMPLE_ROWS, Prediction, ScoredPrediction
from commandset.evaluation.records import (
    RawRecord,
    create_lenient_tools,
    is_path,
    iter_raw_records,
    normalize_text_cell,
)
from commandset.files.base import is_blank
from commandset.files.chat import parse_messages
from commandset.files.column_mapping import ARGUMENTS_FORMAT
from commandset.files.options import ReadOptions
from commandset.files.sources import resolve_row_sources
from commandset.schema.json_values import describe_value
from commandset.schema.target import ToolCall, canonicalize_target, parse_target, to_call_list, to_target_value
from commandset.schema.tool import Tool, get_no_action_tool, get_tool_role
from commandset.splitting.delexicalization import hash_delexicalized_rows
from commandset.storage.manifest import ToolInfo
from commandset.utils.arrays import get_sorted_unique, is_in_sorted
from commandset.utils.hashing import Hashes, hash_with_seed
from commandset.utils.normalization import hash_normalized, normalize_texts

_EVAL_BATCH_SIZE = 500
_CONFIDENCE_COLUMN = "confidence"
_MISSING_PREDICTION = Prediction(None, "", failure_reason="unanswered")
# Unlike `to_json`, this encoder accepts NaN, so that an output that contains it is reported unchanged.
_to_json_with_nan = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def sample_table(table: pa.Table, size: int | None) -> pa.Table:
    """Return a deterministic sample of `size` rows in their original order, or all rows if `size` is None."""
    return table if size is None else table.take(np.sort(np.argsort(hash_with_seed(np.arange(len(table))))[:size]))


@dataclass(frozen=True)
class TrainingSetIndex:
    """Sorted hashes of a system's training rows. A field is None if it is unknown."""

    dataset_name: str | None = None
    languages: Sequence[str] = ()
    normalized_hashes: Hashes | None = None
    delexicalized_hashes: Hashes | None = None

    @classmethod
    def from_tables(cls, tables: Iterable[pa.Table], name: str, languages: Sequence[str]) -> Self:
        pairs = [
            (hash_normalized(normalize_texts(rows["text"])), hash_delexicalized_rows(rows, languages))
            for rows in tables
        ]
        return cls(name, languages, *(get_sorted_unique(np.concatenate(hashes)) for hashes in zip(*pairs, strict=True)))

    def get_seen_flags(self, rows: pa.Table) -> tuple[list[Any], list[Any]]:
        """Return, for each of `rows`, whether its text and its delexicalized text were seen, or None if unknown."""
        unknown = [None] * len(rows)
        if self.normalized_hashes is None:
            return unknown, unknown
        is_text_seen = is_in_sorted(hash_normalized(normalize_texts(rows["text"])), self.normalized_hashes)
        if self.delexicalized_hashes is None:
            return is_text_seen.tolist(), unknown
        is_delexicalized_seen = is_in_sorted(hash_delexicalized_rows(rows, self.languages), self.delexicalized_hashes)
        return is_text_seen.tolist(), (is_text_seen | is_delexicalized_seen).tolist()


class PredictionValidator:
    """Validates a third-party system's outputs against `tool_infos`, as `Predictor` does for a native model.

    If `tool_infos` is empty, a call of any name is valid, and the tools are the labels' `label_tool_names`.
    """

    def __init__(self, tool_infos: Mapping[str, ToolInfo], label_tool_names: Iterable[str]) -> None:
        self.tools = create_lenient_tools(tool_infos) or {name: Tool(name) for name in label_tool_names}
        self._known_tools = {
            name: info.as_tool(name) if info.declared else self.tools[name] for name, info in tool_infos.items()
        }
        # A correct output usually equals its label, so caching parses each distinct string only once.
        self._parse_target_cached = cache(self._parse_target)
        self._parse_content_cached = cache(lambda content: self._parse_message({"content": content}))

    def parse_calls(self, target: Any) -> list[ToolCall] | None:
        """Return the calls in `target`, or None if it is invalid."""
        return self._parse_target_cached(target) if isinstance(target, str) else self._parse_target(target)

    def _parse_target(self, target: Any) -> list[ToolCall] | None:
        with suppress(InputError):
            calls = parse_target(target, self._known_tools)
            if get_tool_role(name := calls[0]["tool"], self.tools) == "none":
                # An output without a call does not contain the name of the labels' no-action tool.
                renamed_call = calls[0] | {"tool": get_no_action_tool(self.tools)}
                return calls if name in self.tools else parse_target(renamed_call, self._known_tools)
            if not self._known_tools or all(call["tool"] in self._known_tools for call in calls):
                return calls
        return None

    def _parse_message(self, message: Mapping[str, Any]) -> list[ToolCall] | None:
        with suppress(InputError, RecursionError):
            messages = [{"role": "user", "content": ""}, {**message, "role": "assistant"}]
            return self.parse_calls(parse_messages(messages)[1])
        return None

    def parse_prediction(self, message: Mapping[str, Any] | str, output: str, confidence: float | None) -> Prediction:
        """Parse `message`, an assistant message or its content, in any call format that chat files support."""
        calls = self._parse_content_cached(message) if isinstance(message, str) else self._parse_message(message)
        return Prediction(calls, output, confidence, None if calls else "invalid")


@dataclass
class EvaluatedSystem:
    name: str
    predict_batch: Callable[[Sequence[str]], list[Prediction]]
    parse_calls: Callable[[Any], list[ToolCall] | None]  # returns None for a target that violates the schemas
    tools: Mapping[str, Tool]
    training_index: TrainingSetIndex
    min_confidence: float | None = None
    extra_results: dict[str, Any] = field(default_factory=dict)  # merged into the result of `evaluate`
    applies_threshold: bool = False  # whether `predict_batch` already applies `min_confidence`

    def mark_stop_tools(self, names: Collection[str]) -> None:
        for name in names:
            if name not in self.tools:
                hint = suggest_name(name, self.tools)
                raise InputError(f"--stop names {quote_value(name)}, which is not a tool. {hint}")
        self.tools = {name: replace(tool, role="stop") if name in names else tool for name, tool in self.tools.items()}

    def normalize_target(self, target: str) -> ToolCall | list[ToolCall] | None:
        """Return `target` with the system's default arguments, or None if it violates the system's schemas."""
        calls = self.parse_calls(target)
        if not calls and get_tool_role(to_call_list(json.loads(target))[0]["tool"], self.tools) == "none":
            calls = self.parse_calls("[]")  # The system and the labels may name the no-action tool differently.
        return to_target_value(calls) if calls else None

    def count_unreachable_targets(self, rows: pa.Table) -> int:
        """Return the number of `rows` whose target violates the system's schemas."""
        target_counts = Counter(rows["target"].to_pylist())
        return sum(count for target, count in target_counts.items() if self.normalize_target(target) is None)

    def _apply_threshold(self, prediction: Prediction) -> Prediction:
        if self.applies_threshold or prediction.failure_reason:
            return prediction
        is_accepted = prediction.get_max_threshold(self.tools) >= (self.min_confidence or 0)
        return prediction if is_accepted else prediction._replace(failure_reason="withheld")

    def score_rows(self, rows: pa.Table, on_progress: Callable[[int], None] = lambda _: None) -> list[ScoredPrediction]:
        """Predict and score `rows`, calling `on_progress` with the size of each finished batch."""
        texts, targets = rows["text"].to_pylist(), rows["target"].to_pylist()
        expected = {target: self.normalize_target(target) or json.loads(target) for target in set(targets)}
        predictions: list[Prediction] = []
        for start in range(0, len(texts), _EVAL_BATCH_SIZE):
            predictions += map(self._apply_threshold, self.predict_batch(texts[start : start + _EVAL_BATCH_SIZE]))
            on_progress(len(predictions) - start)
        columns = (texts, targets, predictions, *self.training_index.get_seen_flags(rows))
        return [
            ScoredPrediction(text, expected[target], prediction, self.tools, *seen_flags)
            for text, target, prediction, *seen_flags in zip(*columns, strict=True)
        ]


class _PredictionRecord(NamedTuple):
    output: str
    confidence: float | None
    location: str
    line_number: int


def _parse_confidence(record: RawRecord) -> float | None:
    cell = record.extra_cell
    if is_blank(cell):
        return None
    with suppress(ValueError, TypeError, OverflowError):
        if not isinstance(cell, bool) and 0 <= float(cell) <= 1:
            return float(cell)
    message = f"the confidence is {describe_value(cell)}. Give a number from 0 to 1, or omit it."
    raise InputError(message, record.location, record.line_number)


def _serialize_output(target: Any) -> str:
    if is_blank(target):
        return "null"
    if isinstance(target, str):
        return target.strip()
    with suppress(TypeError, ValueError, RecursionError):
        return _to_json_with_nan(target)
    return describe_value(target)


def _parse_text(record: RawRecord) -> str:
    text = record.cells[record.column_mapping.text]
    if not isinstance(text, str) or not text.strip():
        message = f"the text is {describe_value(text)}. Give the input command as a non-empty string."
        raise InputError(message, record.location, record.line_number)
    return normalize_text_cell(text)


def _iter_prediction_records(
    source: Any, options: ReadOptions, tool_infos: Mapping[str, ToolInfo]
) -> Iterator[tuple[str, _PredictionRecord]]:
    records = list(iter_raw_records(source, options, _CONFIDENCE_COLUMN))
    targets: Iterable[Any]
    if records and records[0].column_mapping.format is ARGUMENTS_FORMAT:
        # Argument columns cannot represent a malformed call, so the validating reader can build the targets.
        options = replace(options, ignore_columns=[_CONFIDENCE_COLUMN], resplit=True)
        (row_source,) = resolve_row_sources([source], options)
        tables = row_source.read_tables(create_lenient_tools(tool_infos))
        targets = chain.from_iterable(table["target"].to_pylist() for table in tables)
    else:
        targets = (record.cells[record.column_mapping.call] for record in records)
    for record, target in zip(records, targets, strict=True):
        if record.column_mapping.format.text_column != "text" or record.column_mapping.format.parser:
            message = "predictions need the columns `text` and `target`. Put each prediction in `target`."
            raise InputError(message, record.location, record.line_number)
        text, output = _parse_text(record), _serialize_output(target)
        yield text, _PredictionRecord(output, _parse_confidence(record), record.location, record.line_number)


def _canonicalize_output(output: str) -> str:
    with suppress(InputError):
        return canonicalize_target(output, {})
    return output


class PredictionFile:
    """Rows of `text`, `target` and optionally `confidence`.

    A malformed prediction is scored as the system's error. A malformed file raises `InputError`.
    """

    def __init__(self, source: Any, options: ReadOptions, tool_infos: Mapping[str, ToolInfo]) -> None:
        self.name = os.fspath(source) if is_path(source) else "rows"
        self.records: dict[str, _PredictionRecord] = {}
        for text, record in _iter_prediction_records(source, options, tool_infos):
            first = self.records.setdefault(text, record)
            is_identical = first.output == record.output
            if not is_identical and _canonicalize_output(first.output) != _canonicalize_output(record.output):
                first_location = format_location(first.location, first.line_number)
                message = f"{quote_value(text)} has a different prediction in {first_location}. Keep one."
                raise InputError(message, record.location, record.line_number)
        if not self.records:
            raise InputError("it contains no predictions. Write rows of `text` and `target`.", self.name)

    def get_argument_names(self) -> set[str]:
        predictions = self.get_predictions(list(self.records), PredictionValidator({}, ()))
        return {arg for prediction in predictions for call in prediction.calls or () for arg in call}

    def require_confidences(self) -> None:
        for record in self.records.values():
            if record.confidence is None and record.output != "null":
                message = "this prediction has no `confidence`. Add one, or omit --min-confidence."
                raise InputError(message, record.location, record.line_number)

    def get_predictions(self, texts: Sequence[str], validator: PredictionValidator) -> list[Prediction]:
        def parse_record(record: _PredictionRecord) -> Prediction:
            if record.output == "null":
                return Prediction(None, record.output, record.confidence, "withheld")
            return validator.parse_prediction(record.output, record.output, record.confidence)

        return [parse_record(self.records[text]) if text in self.records else _MISSING_PREDICTION for text in texts]

    def get_diagnostics(
        self, scored_texts: Sequence[str], source_texts: Collection[str], validator: PredictionValidator
    ) -> dict[str, Any]:
        """Report missing, extra and unparsable predictions. `source_texts` includes texts that are not scored."""

        def summarize_records(texts: list[str]) -> dict[str, Any]:
            records = ((text, self.records[text]) for text in texts[:MAX_EXAMPLE_ROWS])
            examples = [{"text": text, "line": record.line_number, "output": record.output} for text, record in records]
            return {"count": len(texts), "examples": examples}

        missing = [text for text in scored_texts if text not in self.records]
        predictions = zip(scored_texts, self.get_predictions(scored_texts, validator), strict=True)
        invalid = {text for text, prediction in predictions if prediction.failure_reason == "invalid"}
        return {
            "missing": {"count": len(missing), "examples": [{"text": text} for text in missing[:MAX_EXAMPLE_ROWS]]},
            "extra": summarize_records([text for text in self.records if text not in source_texts]),
            "unparsable": summarize_records([text for text in self.records if text in invalid]),
        }
