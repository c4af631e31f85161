"""Compute the metrics that `evaluate --json` reports from predictions and their labels."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

import numpy as np

from commandset.schema.json_values import canonicalize_value, to_json
from commandset.schema.target import ToolCall, are_equal_values, to_call_list, to_target_value
from commandset.schema.tool import Tool, get_tool_role

# Why a row has no prediction: the output failed validation, the system abstained, or a prediction file lacks the text.
FailureReason = Literal["invalid", "withheld", "unanswered"]

MAX_EXAMPLE_ROWS = 20  # per list of examples in a result
_CONFIDENCE_THRESHOLDS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_SIGNIFICANCE_LEVEL = 0.05
# In descending order of severity.
_ERROR_TYPES = (
    "missed stop",
    "false action",
    "wrong tool",
    "wrong arguments",
    "wrong order",
    "left out",
    "invalid",
    "withheld",
    "unanswered",
)


class Prediction(NamedTuple):
    calls: list[ToolCall] | None  # A withheld prediction keeps the calls that were below the threshold.
    output: str  # the system's raw output
    confidence: float | None = None
    failure_reason: FailureReason | None = None

    def get_max_threshold(self, tools: Mapping[str, Tool]) -> float:
        """Return the highest threshold that accepts this prediction. Stops pass any: a missed stop is costly."""
        if not self.calls:
            return -math.inf
        return math.inf if get_tool_role(self.calls[0]["tool"], tools) == "stop" else self.confidence or 0


def _is_equal_value(left: Any, right: Any) -> bool:
    """Compare `left` and `right` by identity and repr first, because `are_equal_values` is slow."""
    return left is right or repr(left) == repr(right) or are_equal_values(left, right)


@dataclass(slots=True)
class ScoredPrediction:
    """One row's prediction, compared with its label."""

    text: str
    expected: ToolCall | list[ToolCall]
    prediction: Prediction
    tools: Mapping[str, Tool]  # the evaluated system's tools
    # Whether the training set contains the text, and its delexicalized form. None if unknown.
    is_text_seen: bool | None = None
    is_delexicalized_seen: bool | None = None

    # Precomputed, because most metrics use them.
    predicted_calls: list[ToolCall] = field(init=False)
    is_correct: bool = field(init=False)
    expected_tools: list[str] = field(init=False)  # one name per call, in order
    predicted_tools: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.predicted_calls = [] if self.prediction.failure_reason else self.prediction.calls or []
        self.expected_tools = [call["tool"] for call in to_call_list(self.expected)]
        self.predicted_tools = [call["tool"] for call in self.predicted_calls]
        self.is_correct = self.has_correct_tools and _is_equal_value(
            to_target_value(self.predicted_calls), self.expected
        )

    @property
    def has_correct_tools(self) -> bool:
        return self.predicted_tools == self.expected_tools

    @property
    def predicts_action(self) -> bool:
        return any(get_tool_role(name, self.tools) != "none" for name in self.predicted_tools)

    @property
    def expects_no_action(self) -> bool:
        """Return whether every expected tool has the role `none` or is unknown to the system."""
        return all(name not in self.tools or get_tool_role(name, self.tools) == "none" for name in self.expected_tools)

    @property
    def expects_stop(self) -> bool:
        return any(get_tool_role(name, self.tools) == "stop" for name in self.expected_tools)

    @property
    def misses_stop(self) -> bool:
        return self.expects_stop and all(get_tool_role(name, self.tools) != "stop" for name in self.predicted_tools)

    @property
    def error_type(self) -> str:
        """Return the most severe error type that applies to this misprediction."""
        if self.misses_stop:
            return "missed stop"
        if self.prediction.failure_reason:
            return self.prediction.failure_reason
        predicted, expected = Counter(self.predicted_tools), Counter(self.expected_tools)
        if self.predicts_action and predicted - expected:
            return "false action" if self.expects_no_action else "wrong tool"
        if expected - predicted:
            return "left out"
        return "wrong order" if all(_is_equal_value(*pair) for pair in self.align_calls()) else "wrong arguments"

    def align_calls(self) -> list[tuple[ToolCall, ToolCall | None]]:
        """Pair each expected call with a predicted call, so that one error does not invalidate the whole list.

        Equal calls are paired first, then calls of the same tool, then the remaining calls in order.
        """
        expected, predicted = list(to_call_list(self.expected)), list(self.predicted_calls)
        if self.is_correct or len(expected) == len(predicted) == 1:
            return list(zip(expected, predicted, strict=True))
        pairs: list[tuple[ToolCall, ToolCall | None]] = []
        for is_match in (_is_equal_value, lambda left, right: left["tool"] == right["tool"]):
            unpaired = []
            for call in expected:
                match_index = next((index for index, other in enumerate(predicted) if is_match(call, other)), None)
                if match_index is None:
                    unpaired.append(call)
                else:
                    pairs.append((call, predicted.pop(match_index)))
            expected = unpaired
        return pairs + list(zip_longest(expected, predicted[: len(expected)]))


def rank_mispredictions(rows: list[ScoredPrediction]) -> list[ScoredPrediction]:
    """Return the incorrect `rows`, sorted by severity and then by text length."""
    mispredictions = (row for row in rows if not row.is_correct)
    return sorted(mispredictions, key=lambda row: (_ERROR_TYPES.index(row.error_type), len(row.text)))


def _compute_wilson_interval(count: int, total: int) -> tuple[float, float]:
    z = 1.96
    center = (count + z * z / 2) / (total + z * z)
    margin = z * math.sqrt(count * (total - count) / total + z * z / 4) / (total + z * z)
    return max(0, center - margin), min(1, center + margin)


def compute_rate(count: int, total: int) -> dict[str, Any]:
    """Return `count` / `total` with its 95% Wilson interval."""
    if not total:
        return {"count": 0, "rows": 0, "rate": None, "interval": None}
    interval = [round(bound, 4) for bound in _compute_wilson_interval(count, total)]
    return {"count": count, "rows": total, "rate": count / total, "interval": interval}


def _compute_flag_rate(flags: Sequence[bool]) -> dict[str, Any]:
    return compute_rate(sum(flags), len(flags))


def compute_f1(correct_count: int, predicted_count: int, expected_count: int) -> dict[str, Any]:
    """Return F1, precision and recall. F1 is 2J / (1 + J) for the Jaccard index J, which gives its interval."""
    f1 = compute_rate(correct_count, predicted_count + expected_count - correct_count)
    if f1["rows"]:
        jaccard_interval = _compute_wilson_interval(correct_count, f1["rows"])
        f1["rate"] = 2 * correct_count / (predicted_count + expected_count)
        f1["interval"] = [round(2 * bound / (1 + bound), 4) for bound in jaccard_interval]
    precision, recall = compute_rate(correct_count, predicted_count), compute_rate(correct_count, expected_count)
    return f1 | {"precision": precision, "recall": recall}


def compute_mcnemar_p_value(fixed_count: int, broken_count: int) -> float:
    """Return the two-sided p-value of McNemar's exact test for the discordant `fixed_count` and `broken_count`."""
    total, k = fixed_count + broken_count, np.arange(min(fixed_count, broken_count))
    # The binomial coefficients overflow a float, so they are computed in log space.
    log_coefficients = np.cumsum(np.log(np.append(1, (total - k) / (k + 1))))
    return min(1.0, 2 * float(np.exp(log_coefficients - total * math.log(2)).sum()))


def _count_slots(calls: list[ToolCall]) -> Counter[tuple[str, str]]:
    return Counter(
        (arg, to_json(canonicalize_value(value))) for call in calls for arg, value in call.items() if arg != "tool"
    )


def _compute_slot_f1(rows: list[ScoredPrediction]) -> dict[str, Any]:
    correct_count = predicted_count = expected_count = 0
    for row in rows:
        expected, predicted = to_call_list(row.expected), row.predicted_calls
        slot_count = sum(map(len, expected)) - len(expected)  # Every key except "tool" is a slot.
        correct_count += slot_count if row.is_correct else (_count_slots(expected) & _count_slots(predicted)).total()
        predicted_count += sum(map(len, predicted)) - len(predicted)
        expected_count += slot_count
    return compute_f1(correct_count, predicted_count, expected_count)


def compute_summary_metrics(rows: list[ScoredPrediction]) -> dict[str, Any]:
    """Return the main metrics. They quote none of the `rows`, so a model's metadata and card can contain them."""
    seen_flags = [row.is_delexicalized_seen for row in rows if row.is_delexicalized_seen is not None]
    unseen_rows = [row for row in rows if row.is_delexicalized_seen is False]
    return {
        "rows": len(rows),
        "wording_in_training": _compute_flag_rate(seen_flags) if seen_flags else None,
        "exact_match": _compute_flag_rate([row.is_correct for row in rows]),
        "exact_match_new_wording": _compute_flag_rate([row.is_correct for row in unseen_rows]),
        "tool_accuracy": _compute_flag_rate([row.has_correct_tools for row in rows]),
        "slot_f1": _compute_slot_f1(rows),
        "false_actions": _compute_flag_rate([row.predicts_action for row in rows if row.expects_no_action]),
        "missed_stops": _compute_flag_rate([row.misses_stop for row in rows if row.expects_stop]),
        "invalid": _compute_flag_rate([row.prediction.failure_reason == "invalid" for row in rows]),
        "withheld": _compute_flag_rate([row.prediction.failure_reason == "withheld" for row in rows]),
        "unanswered": _compute_flag_rate([row.prediction.failure_reason == "unanswered" for row in rows]),
    }


def _compute_call_metrics(rows: list[ScoredPrediction]) -> dict[str, Any]:
    """Return the metrics that are computed per call instead of per row."""
    argument_flags: dict[str, list[bool]] = defaultdict(list)
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for expected, predicted in row.align_calls():
            tool = expected["tool"]
            confusion[tool][predicted["tool"] if predicted else f"({row.prediction.failure_reason or 'missing'})"] += 1
            if predicted and predicted["tool"] == tool:
                for name in (expected.keys() | predicted.keys()) - {"tool"}:
                    is_correct = row.is_correct or (
                        name in predicted and name in expected and _is_equal_value(predicted[name], expected[name])
                    )
                    argument_flags[f"{tool}.{name}"].append(is_correct)
    return {
        "argument_accuracy": _compute_flag_rate([flag for flags in argument_flags.values() for flag in flags]),
        "arguments": {name: _compute_flag_rate(argument_flags[name]) for name in sorted(argument_flags)},
        "confusion": {tool: dict(confusion[tool].most_common()) for tool in sorted(confusion)},
    }


def _sweep_thresholds(rows: list[ScoredPrediction], min_confidence: float | None) -> list[dict[str, Any]]:
    """Return the metrics at `min_confidence` and at each standard threshold, or [] if no row has a confidence."""
    if all(row.prediction.confidence is None for row in rows):
        return []
    unthresholded = [
        replace(row, prediction=row.prediction._replace(failure_reason=None)) if row.prediction.failure_reason else row
        for row in rows
    ]
    max_thresholds = np.array([row.prediction.get_max_threshold(row.tools) for row in unthresholded])
    flags = [(row.is_correct, row.predicts_action, row.expects_no_action) for row in unthresholded]
    is_correct, predicts_action, expects_no_action = np.array(flags).T
    table = []
    for threshold in sorted({*_CONFIDENCE_THRESHOLDS, min_confidence or 0.0}):
        is_accepted = max_thresholds >= threshold
        table.append(
            {
                "min_confidence": threshold,
                "coverage": _compute_flag_rate(is_accepted.tolist()),
                "accuracy": _compute_flag_rate(is_correct[is_accepted].tolist()),
                "false_actions": _compute_flag_rate((is_accepted & predicts_action)[expects_no_action].tolist()),
            }
        )
    return table


def describe_misprediction(row: ScoredPrediction) -> dict[str, Any]:
    prediction = row.prediction
    return {
        "text": row.text,
        "expected": row.expected,
        "output": prediction.output,
        "kind": row.error_type,
        "confidence": prediction.confidence,
        "withheld": to_target_value(prediction.calls) if prediction.failure_reason and prediction.calls else None,
    }


def compute_metrics(rows: list[ScoredPrediction], min_confidence: float | None = None) -> dict[str, Any]:
    """Return all metrics of `rows`. `min_confidence` is the threshold that was applied to their predictions."""
    tools = rows[0].tools
    flags_by_tool: dict[str, list[bool]] = defaultdict(list)
    for row in rows:
        for name in set(row.expected_tools):
            flags_by_tool[name].append(row.is_correct)
    tool_rates = {name: _compute_flag_rate(flags_by_tool[name]) for name in sorted(flags_by_tool)}
    spurious = Counter(name for row in rows for name in set(row.predicted_tools) if name not in row.expected_tools)
    is_training_known = rows[0].is_text_seen is not None
    return compute_summary_metrics(rows) | {
        "seen_in_training": sum(bool(row.is_text_seen) for row in rows) if is_training_known else None,
        "exact_match_unseen": _compute_flag_rate([row.is_correct for row in rows if row.is_text_seen is False]),
        "several_calls": _compute_flag_rate([row.is_correct for row in rows if isinstance(row.expected, list)]),
        "macro_average": sum(score["rate"] for score in tool_rates.values()) / len(tool_rates),
        "tools": tool_rates,
        **_compute_call_metrics(rows),
        "unasked": {
            name: compute_rate(spurious[name], len(rows) - len(flags_by_tool.get(name, ())))
            for name in tools
            if get_tool_role(name, tools) != "none"
        },
        "thresholds": _sweep_thresholds(rows, min_confidence),
        "mistakes": list(map(describe_misprediction, rank_mispredictions(rows)[:MAX_EXAMPLE_ROWS])),
    }


def compute_group_metrics(rows: list[ScoredPrediction], groups_by_text: Mapping[str, Iterable[str]]) -> dict[str, Any]:
    """Return the summary metrics of each group in `groups_by_text`, largest group first."""
    rows_by_group: dict[str, list[ScoredPrediction]] = defaultdict(list)
    for row in rows:
        for group in groups_by_text[row.text]:
            rows_by_group[group].append(row)
    groups = sorted(rows_by_group, key=lambda group: (-len(rows_by_group[group]), group))
    return {group: compute_summary_metrics(rows_by_group[group]) for group in groups}


def compare_systems(rows: list[ScoredPrediction], baseline_rows: list[ScoredPrediction], metric: str) -> dict[str, Any]:
    """Compare `rows` with `baseline_rows` pairwise. If `metric` is "false_actions", a row without an action passes."""

    def is_success(row: ScoredPrediction) -> bool:
        return not row.predicts_action if metric == "false_actions" else row.is_correct

    changed = [pair for pair in zip(rows, baseline_rows, strict=True) if is_success(pair[0]) != is_success(pair[1])]
    fixed = [pair for pair in changed if is_success(pair[0])]
    broken = [pair for pair in changed if not is_success(pair[0])]
    p_value = compute_mcnemar_p_value(len(fixed), len(broken))
    return {
        "other": compute_summary_metrics(baseline_rows),
        "fixed": len(fixed),
        "broken": len(broken),
        "p_value": p_value,
        "is_significant": p_value < _SIGNIFICANCE_LEVEL,
        "fixed_rows": _describe_changed_rows(fixed),
        "broken_rows": _describe_changed_rows(broken),
    }


def _describe_changed_rows(pairs: list[tuple[ScoredPrediction, ScoredPrediction]]) -> list[dict[str, Any]]:
    return [
        {"text": row.text, "expected": row.expected, "output": row.prediction.output, "other": other.prediction.output}
        for row, other in pairs[:MAX_EXAMPLE_ROWS]
    ]
