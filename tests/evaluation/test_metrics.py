import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commandset.evaluation.metrics import (
    Prediction,
    ScoredPrediction,
    compute_f1,
    compute_mcnemar_p_value,
    compute_metrics,
    compute_rate,
)
from commandset.schema.target import to_call_list
from commandset.schema.tool import Tool

GO, LIFT, HALT, NONE = ({"tool": "go", "bay": 4, "speed": 0.2}, {"tool": "lift"}, {"tool": "halt"}, {"tool": "None"})
LOOKUP = {"tool": "bus_stop_lookup"}
TOOLS = {name: Tool(name) for name in ("go", "lift", "None", "bus_stop_lookup")} | {"halt": Tool("halt", role="stop")}


def score_pairs(*pairs, tools=TOOLS):
    def create_prediction(predicted):
        return Prediction(to_call_list(predicted), "") if predicted else Prediction(None, "", failure_reason="invalid")

    return compute_metrics(
        [
            ScoredPrediction(str(index), expected, create_prediction(predicted), tools)
            for index, (expected, predicted) in enumerate(pairs)
        ]
    )


def get_counts(scores, *keys):
    return [(scores[key]["count"], scores[key]["rows"]) for key in keys]


def get_misprediction_indices(scores):
    return [int(misprediction["text"]) for misprediction in scores["mistakes"]]


def test_metrics_match_known_values():
    scores = score_pairs((GO, GO), (GO, GO | {"bay": 9}), (GO, None), (GO, GO), (NONE, GO), (NONE, NONE), (HALT, NONE))
    keys = ("exact_match", "argument_accuracy", "invalid", "false_actions")
    assert get_counts(scores, *keys) == [(3, 7), (5, 6), (1, 7), (1, 2)]
    assert scores["macro_average"] == pytest.approx((2 / 4 + 1 / 2 + 0) / 3)
    assert scores["confusion"]["go"] == {"go": 3, "(invalid)": 1}
    assert get_counts(scores["unasked"], "go") == [(1, 3)]
    assert get_misprediction_indices(scores) == [6, 4, 1, 2]
    assert compute_rate(8, 10)["interval"] == pytest.approx([0.4902, 0.9433], abs=1e-4)


def test_call_lists_require_order_and_score_each_call():
    other_bay = GO | {"bay": 9}
    scores = score_pairs(
        ([GO, LIFT], [GO, LIFT]),
        ([GO, LIFT], [LIFT, GO]),
        ([GO, other_bay], other_bay),
        (LIFT, [GO, LIFT]),
        ([GO, HALT], [other_bay, LIFT]),
    )
    assert get_counts(scores, "exact_match", "several_calls") == [(1, 5), (1, 4)]
    assert get_counts(scores["tools"], "go", "lift", "halt") == [(1, 4), (1, 3), (0, 1)]
    assert get_counts(scores["arguments"], "go.bay") == [(3, 4)]
    assert scores["confusion"] == {"go": {"go": 4, "(missing)": 1}, "halt": {"lift": 1}, "lift": {"lift": 3}}
    assert get_counts(scores["unasked"], "go", "lift") == [(1, 1), (1, 2)]
    assert get_misprediction_indices(scores) == [4, 3, 1, 2]


def test_roles_determine_false_actions_and_severity():
    assert get_misprediction_indices(score_pairs((LOOKUP, NONE), (GO, LIFT), (HALT, NONE))) == [2, 1, 0]
    wait = {"tool": "wait"}
    tools = TOOLS | {"wait": Tool("wait", role="none")}
    assert get_counts(score_pairs((wait, GO), (wait, wait), (GO, wait), tools=tools), "false_actions") == [(1, 2)]


def test_integer_equals_float_but_not_boolean():
    call = LIFT | {"by": 1}
    assert get_misprediction_indices(score_pairs((call, LIFT | {"by": 1.0}), (call, LIFT | {"by": True}))) == [1]


def test_tool_slot_and_stop_metrics_match_known_values():
    scores = score_pairs((GO, GO | {"bay": 9}), (GO, LIFT | {"bay": 4}), ([GO, HALT], [HALT, GO]), (HALT, None))
    assert get_counts(scores, "tool_accuracy", "missed_stops") == [(1, 4), (1, 2)]
    assert get_counts(scores["slot_f1"], "precision", "recall") == [(4, 5), (4, 6)]
    assert scores["slot_f1"]["rate"] == pytest.approx(8 / 11)
    kinds = [misprediction["kind"] for misprediction in scores["mistakes"]]
    assert kinds == ["missed stop", "wrong tool", "wrong arguments", "wrong order"]


@given(st.integers(0, 60), st.integers(0, 60))
def test_mcnemar_matches_exact_binomial_test(fixed, broken):
    tail = sum(math.comb(fixed + broken, k) for k in range(min(fixed, broken) + 1)) / 2 ** (fixed + broken)
    assert compute_mcnemar_p_value(fixed, broken) == pytest.approx(min(1, 2 * tail))


def test_mcnemar_handles_million_rows():
    assert compute_mcnemar_p_value(500_980, 499_020) == pytest.approx(0.05, abs=0.001)


@given(st.integers(0, 50), st.integers(0, 50), st.integers(1, 50))
def test_f1_interval_is_nonempty_and_contains_rate(correct, spurious, missed):
    f1 = compute_f1(correct, correct + spurious, correct + missed)
    low, high = f1["interval"]
    assert low <= f1["rate"] < high <= 1
