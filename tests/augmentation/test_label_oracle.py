"""Widened rows of random specs agree with the oracle of fuzz_labels.py, which detects corrupted rows."""

import json
from functools import cache

import pytest
from fuzz_labels import FuzzCase, Sentence, Slot, build_rows, check_row, format_row, format_spec, generate_case

SEEDS = [2, 7, 10]

CASE = FuzzCase(
    spec={"lists": {"bays": {"range": [0, 40]}, "minutes": {"range": [0, 40], "multiplier": 60}}},
    sentences={
        "zorvakix": Sentence(
            tool="move_cart",
            verb="move",
            slots={
                "quilbemou": Slot("bay", "bays", "quilbemou", "before"),
                "plimtydra": Slot("seconds", "minutes", "plimtydra", "after"),
                "jaskakix": Slot(None, "bays", "jaskakix", "before"),
            },
            implicit_arguments={"seconds": 30},
        )
    },
    holdout=("bay", "bays", 9),
)


@cache
def build_case(seed):
    case = generate_case(seed)
    return case, build_rows(case)


def create_row(text, arguments, span_texts):
    """Return a training row of `CASE`, with a span on the first occurrence of each of `span_texts`."""
    spans = [
        {"call": 0, "argument": argument, "start": text.index(value), "end": text.index(value) + len(value)}
        for argument, value in span_texts.items()
    ]
    return {"split": "train", "text": text, "target": json.dumps({"tool": "move_cart", **arguments}), "spans": spans}


def list_error_kinds(case, row):
    return {error.split(":")[0] for error in check_row(case, row).errors}


@pytest.mark.parametrize("seed", SEEDS)
def test_widened_rows_agree_with_oracle(seed):
    case, rows = build_case(seed)
    verdicts = [(row, check_row(case, row)) for row in rows]
    wrong_rows = [format_row(row, verdict.errors) for row, verdict in verdicts if verdict.errors]
    assert not wrong_rows, "\n".join([*wrong_rows, format_spec(case)])
    decided = [verdict.is_decided for row, verdict in verdicts if row["augmentation"] and row["tool"] != "none"]
    assert len(decided) > 100
    assert sum(decided) > 0.8 * len(decided)


def test_oracle_detects_swapped_arguments_with_swapped_spans():
    corrupted_count = 0
    for case, rows in map(build_case, SEEDS):
        for row in rows:
            call = json.loads(row["target"])
            if isinstance(call, list) or len(row["spans"] or []) < 2 or not check_row(case, row).is_decided:
                continue
            first_span, second_span, *other_spans = row["spans"]
            first, second = first_span["argument"], second_span["argument"]
            if call[first] == call[second]:
                continue
            target = json.dumps(call | {first: call[second], second: call[first]})
            spans = [first_span | {"argument": second}, second_span | {"argument": first}, *other_spans]
            assert "label" in list_error_kinds(case, row | {"target": target, "spans": spans}), format_row(row)
            corrupted_count += 1
    assert corrupted_count > 50


@pytest.mark.parametrize(
    "phrase",
    [
        "4, no, twenty-one",
        "twenty-one, not 4",
        "twenty-one instead of 4",
        "not 4, twenty-one",
        "um 4 i mean twenty-one",
    ],
)
def test_oracle_resolves_self_correction(phrase):
    text = f"move the zorvakix to quilbemou {phrase}"
    verdict = check_row(CASE, create_row(text, {"bay": 21, "seconds": 30}, {"bay": "twenty-one"}))
    assert verdict.is_decided
    assert not verdict.errors
    assert list_error_kinds(CASE, create_row(text, {"bay": 4, "seconds": 30}, {"bay": "4"})) == {"label"}


@pytest.mark.parametrize(
    ("text", "arguments", "span_texts", "expected_kind"),
    [
        ("move zorvakix quilbemou 4 jaskakix 5", {"bay": 5, "seconds": 30}, {"bay": "5"}, "label"),
        ("move zorvakix quilbemou 4 for 2 plimtydra", {"bay": 4, "seconds": 2}, {"bay": "4", "seconds": "2"}, "label"),
        ("move zorvakix quilbemou 4", {"bay": 4, "seconds": 60}, {"bay": "4"}, "label"),
        ("move zorvakix quilbemou 4 then move zorvakix quilbemou 5", {"bay": 4, "seconds": 30}, {"bay": "4"}, "label"),
        ("don't move zorvakix quilbemou 4", {"bay": 4, "seconds": 30}, {"bay": "4"}, "label"),
        ("move zorvakix near dock 4 to quilbemou 4", {"bay": 4, "seconds": 30}, {"bay": "4"}, "span"),
        ("move zorvakix quilbemou 4", {"bay": 4, "seconds": 30}, {}, "span"),
        ("move zorvakix quilbemou nine, no, 4", {"bay": 4, "seconds": 30}, {"bay": "4"}, "holdout"),
    ],
    ids=["discarded", "multiplier", "default", "sequence", "negation", "literal", "missing_span", "holdout"],
)
def test_oracle_detects_corrupted_row(text, arguments, span_texts, expected_kind):
    assert list_error_kinds(CASE, create_row(text, arguments, span_texts)) == {expected_kind}
