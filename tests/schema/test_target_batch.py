import json
import random
from copy import copy
from datetime import date

import pyarrow as pa
from hypothesis import example, given, settings
from hypothesis import strategies as st

from commandset.errors import InputError
from commandset.schema.string_columns import to_json_strings
from commandset.schema.target import canonicalize_target
from commandset.schema.target_batch import canonicalize_targets
from commandset.schema.tool import Tool

TOOLS = {
    "ranged": Tool(
        "ranged",
        args={"b": {"type": "integer", "minimum": -1, "maximum": 3}, "a": {"type": "number", "default": 1.0}},
        integral_floats={"a": (((), {1}),)},
    ),
    "worded": Tool("worded", args={"a": {"type": "string", "maxLength": 2}, "b": {"enum": [0, 2, "a"]}}),
}
SCALAR_STRATEGIES = [
    st.integers(-2, 4),
    st.sampled_from([0.0, 1.0, 1.5, 2.0, -0.0]),
    st.text('ae\u0301:"%\\\n', max_size=3),
    st.booleans(),
]
ANY_VALUE = st.recursive(
    st.one_of(*SCALAR_STRATEGIES, st.none(), st.floats(), st.just(10**400), st.just("\x01")),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ba"), inner),
    max_leaves=3,
)


@st.composite
def generate_targets(draw):
    keys = draw(st.lists(st.sampled_from(["a", "b", "a", "b", "%s", "e\u0301"]), max_size=2))
    columns = {key: draw(st.sampled_from([*SCALAR_STRATEGIES, ANY_VALUE])) for key in keys}
    columns["tool"] = st.just(draw(st.sampled_from(["free%", *TOOLS])))
    calls = draw(st.lists(st.fixed_dictionaries(columns), min_size=2, max_size=5))
    if draw(st.booleans()):
        call_strategy = st.sampled_from([*calls, {"tool": "None"}, {"tool": "worded"}, {"tool": "x", "args": {"a": 1}}])
        calls = draw(st.lists(call_strategy | st.lists(call_strategy, max_size=3), min_size=2, max_size=4))
    return list(map(draw(st.sampled_from([copy, json.dumps])), calls))


def canonicalize_or_none(target):
    try:
        return canonicalize_target(target, TOOLS)
    except InputError:
        return None


@settings(max_examples=400)
@given(generate_targets())
@example([{"tool": "free", "a": ""}, {"tool": "free", "a": "\n\u0301"}])
def test_batch_matches_single_target_canonicalization(chunk):
    assert canonicalize_targets(chunk, TOOLS).to_pylist() == list(map(canonicalize_or_none, chunk))


JSON_FRAGMENTS = [
    r"0",
    r"-0",
    r"1",
    r"01",
    r"2",
    r"4",
    r"1.0",
    r"2.00",
    r"-0.0",
    r"0.5",
    r"0.50",
    r".5",
    r"1.",
    r"+1",
    r"1e0",
    r"1E+2",
    r"0.0001",
    r"0.00001",
    r"1234567.12345678",
    r"1e999",
    r"NaN",
    r"0.30000000000000004",
    r"9007199254740993",
    r"9007199254740993.0",
    r"true",
    r"True",
    r"null",
    r'""',
    r'"a"',
    r'"\u0061"',
    r'"e\u0301"',
    r'"\ud800"',
    r'"\ud83d\ude42"',
    r'"\u0001"',
    r'"\/"',
    r'"\\"',
    r'"\""',
    r'"\x"',
    r'"a,b:{"',
    r"[]",
    r"[1,]",
    r"[1}",
    r'[1.0,"]"]',
    r"{}",
    r'{"b":1,"a":2}',
    r'{"a":1,"a":2}',
    r"[[[[1]]]]",
    r'{"tool":"none"}',
    r'"none"',
    r'"\u006eone"',
    r'"sequence"',
    r'"ranged"',
]


def generate_call_text(rng):
    members = [(key, rng.choice(JSON_FRAGMENTS)) for key in rng.sample(["a", "b", "\\u0061", "args"], rng.randrange(3))]
    members.append(("tool", rng.choice(['"free"', '"ranged"', '"worded"', rng.choice(JSON_FRAGMENTS)])))
    rng.shuffle(members)
    whitespace = rng.choice(["", "", " ", "\n\t"])
    return (
        "{"
        + ",".join(f'{whitespace}"{key}"{whitespace}:{whitespace}{value}{whitespace}' for key, value in members)
        + "}"
    )


def test_batch_matches_reference_for_json_variants():
    rng, chunk = random.Random(0), []
    for _ in range(6000):
        target = rng.choice(["{}", "{}", " {} ", "[{}]", "[{}, {}]"]).format(
            generate_call_text(rng), generate_call_text(rng)
        )
        index = rng.randrange(10 * len(target))
        chunk.append(target[:index] + target[index + 1 :])
    expected = list(map(canonicalize_or_none, chunk))
    assert 1000 < expected.count(None) < 5000
    assert canonicalize_targets(chunk, TOOLS).to_pylist() == expected


def test_batch_rejects_values_that_json_coerces():
    chunk = [{"tool": "free", "a": value} for value in ({4: 1}, {None: 1}, {1}, {"4": (1, 2)}, date(2027, 1, 2))]
    for targets in (chunk, chunk[:2] + chunk[3:], [{"tool": "free", "a": [1, "\0", 2]}, chunk[3]]):
        assert canonicalize_targets(targets, TOOLS).to_pylist() == list(map(canonicalize_or_none, targets))


def test_fast_path_validates_noncanonical_targets():
    edge_cases = [*JSON_FRAGMENTS, '"e\u0301"', '"\t"', '"a","a":"b"', '1,"a":2']
    for tool in ("free", "ranged", "a.b ü"):
        chunk = [f'{{"tool":"{tool}","b":{value}}}' for value in [*range(1100), *edge_cases]]
        assert canonicalize_targets(chunk, TOOLS).to_pylist() == list(map(canonicalize_or_none, chunk))


@given(st.lists(st.none() | st.text('a"\\\n\x1f/é'), max_size=8))
def test_to_json_strings_matches_json_dumps(strings):
    expected = [None if string is None else json.dumps(string, ensure_ascii=False) for string in strings]
    assert to_json_strings(pa.array(strings, pa.string())).to_pylist() == expected
