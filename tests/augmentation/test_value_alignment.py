"""Augmented labels, checked against a regular expression that reads each argument from the text."""

import json
import re

import pytest

from helpers import build_spec

NUMBER_PATTERN = r"(\d+)"
SITE_PATTERN = "(dock|yard|shed|barn|gate)"
SPEC_PREFIX = """
widen: {rows: 1500, no_command: false}
lists:
  n: {range: [1, 9]}
  site: [dock, yard, shed, barn, gate]
  amount: {values: {a pair: 2, a dozen: 12}}
tools:
  move:
"""
# Each case has its arguments, its sentences, and for each argument the pattern whose group is its value.
CASES = {
    "equal numbers": (
        "{shelf: integer, count: integer}",
        ["stack {n:count} crates on shelf {n:shelf}", "load shelf {n:shelf} with {n:count} crates"],
        {"count": rf"(?:stack|with) {NUMBER_PATTERN} crates", "shelf": rf"shelf {NUMBER_PATTERN}(?: with|$)"},
    ),
    "equal strings": (
        "{origin: string, goal: string}",
        ["tow the cart from {site:origin} to {site:goal}", "tow it to {site:goal} from {site:origin}"],
        {"origin": rf"from {SITE_PATTERN}(?: to|$)", "goal": rf"\bto {SITE_PATTERN}(?: from|$)"},
    ),
    "discarded number": (
        "{steps: integer}",
        ["climb {n:steps} steps", "climb {n:_}, sorry, {n:steps} steps"],
        {"steps": rf"(?:climb|sorry,) {NUMBER_PATTERN} steps"},
    ),
    "literal number": (
        "{count: integer}",
        ["crane 3 lift {n:count} beams"],
        {"count": rf"lift {NUMBER_PATTERN} beams"},
    ),
    "default equal to a value": (
        "{shelf: integer, count: {type: integer, default: 1}}",
        ["stack {n:count} crates on shelf {n:shelf}", "stack crates on shelf {n:shelf}"],
        {"count": rf"stack {NUMBER_PATTERN} crates", "shelf": rf"on shelf {NUMBER_PATTERN}$"},
    ),
}


def build_train_calls(directory, arguments, sentences):
    spec = f"{SPEC_PREFIX}    args: {arguments}\n    sentences: {json.dumps(sentences)}\n"
    return [(row["text"].lower(), json.loads(row["target"])) for row in build_spec(directory, spec)["train"]]


@pytest.mark.parametrize(("arguments", "sentences", "patterns"), CASES.values(), ids=CASES)
def test_augmented_target_matches_text(arguments, sentences, patterns, tmp_path):
    checks = [
        (text, match[1], str(call[name]))
        for text, call in build_train_calls(tmp_path, arguments, sentences)
        for name, pattern in patterns.items()
        if (match := re.search(pattern, text))
    ]
    assert len(checks) > 100
    assert [text for text, expected, actual in checks if actual != expected] == []


def test_literal_equal_to_mapped_value_is_not_substituted(tmp_path):
    sentences = ["crane 2 lift {n:count} beams", "crane 2 lift {amount:count} of beams"]
    rows = build_train_calls(tmp_path, "{count: integer}", sentences)
    crane_numbers = [number for text, _ in rows for number in re.findall(rf"crane {NUMBER_PATTERN} lift", text)]
    assert len(crane_numbers) > 100 and set(crane_numbers) == {"2"}
