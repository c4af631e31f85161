from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from commandset.runtime.preprocessing import WordSequence
from commandset.spec.language_packs import create_number_parser


def parse_numbers(text, language="en"):
    return [number.value for number in create_number_parser([language]).find_numbers(WordSequence(text))]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("go to bay 17, then bay-5 and no.6", "en", ["17", "5", "6"]),
        ("set -2.5 or .5, not 1,200 or 007.", "en", ["-2.5", "0.5", "1200", "7"]),
        ("Fifty Seven, fifty-seven and a hundred and five", "en", ["57", "57", "105"]),
        ("room one oh five or one twelve", "en", ["105", "112"]),
        ("two thousand five hundred twenty", "en", ["2520"]),
        ("minus three point oh five, two and a half", "en", ["-3.05", "2.5"]),
        ("oh, someone is often tense", "en", []),
        ("heize auf 20,5 und fahre 1.200 mm", "de", ["20.5", "1200"]),
        ("einundzwanzig Komma fünf", "de", ["21.5"]),
        ("去五十七号", "zh", ["57"]),
    ],
)
def test_parser_finds_numerals_and_number_words(text, language, expected):
    assert parse_numbers(text, language) == list(map(Decimal, expected))


@given(st.integers(0, 99_999), st.sampled_from(["en", "es"]))
def test_spelled_number_round_trips(number, language):
    assert parse_numbers(f"x {RbnfEngine.for_language(language).format_number(number).text} x", language) == [number]
