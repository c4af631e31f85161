import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from commandset import InputError
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.target import are_equal_values, canonicalize_target, to_call_list
from commandset.schema.tool import Tool

GO = Tool.from_schema(
    "go",
    {"properties": {"bay": {"type": "integer"}, "speed": {"multipleOf": 0.1, "default": 0.5}}, "required": ["bay"]},
)
STOP, BAY_4 = {"tool": "stop"}, {"tool": "go", "bay": 4, "speed": 0.5}
TOOLS = {"run": Tool("run", args={"arguments": {}}), "idle": Tool("idle", role="none")}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ([], {"tool": "none"}),
        ([STOP], STOP),
        ([{"bay": 4.0, "tool": "go"}, STOP], [BAY_4, STOP]),
        ({"tool": "sequence", "calls": [STOP, {"tool": "go", "bay": 4}]}, [STOP, BAY_4]),
        ({"tool": "go", "arguments": {"bay": 4}}, BAY_4),
        ({"tool": "lift", "parameters": {"to": 2.0, "by": 1}}, {"tool": "lift", "by": 1, "to": 2}),
        ({"tool": "go", "bay": 4, "speed": 0.3}, BAY_4 | {"speed": 0.3}),
    ],
)
def test_equivalent_targets_have_same_canonical_form(target, expected):
    assert canonicalize_target(target, {"go": GO}) == json.dumps(expected, separators=(",", ":"))


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ([STOP, {"tool": "go", "bay": "four"}], "violates its schema"),
        ({"tool": "sequence", "calls": [STOP, {"tool": "go"}]}, "needs the argument 'bay'"),
        ([STOP, {"tool": "None"}], "cannot be one of several"),
        ([STOP, 7], "names no tool"),
        ({"tool": "go", "bay": 4, "speed": 0.35}, "not a multiple of 0.1"),
        ({"tool": "go", "bay": 4, "arguments": {"bay": 5}}, "twice"),
    ],
)
def test_invalid_call_is_rejected(target, message):
    with pytest.raises(InputError, match=message):
        canonicalize_target(target, {"go": GO})


def test_declared_argument_is_not_unwrapped():
    target = '{"tool":"run","arguments":{"fast":true}}'
    assert canonicalize_target(target, TOOLS) == target


def test_empty_target_uses_declared_no_action_tool():
    assert canonicalize_target("[]", TOOLS) == '{"tool":"idle"}'


def test_value_equality_uses_canonical_form():
    assert are_equal_values({"tool": "go", "a": 1, "b": 2}, {"tool": "go", "b": 2.0, "a": 1})
    assert not are_equal_values({"tool": "go", "a": 1}, {"tool": "go", "a": True})
    assert not are_equal_values([STOP, BAY_4], [BAY_4, STOP])


SPECIAL_TEXT = st.text('ab,:"\\[]{}é', max_size=4)
VALUES = st.recursive(
    st.integers(-9, 9) | st.none() | SPECIAL_TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(SPECIAL_TEXT, inner, max_size=2),
    max_leaves=4,
)
CALLS = st.builds(
    lambda tool, args: {"tool": tool, **args},
    st.sampled_from(["go", "},{", "[x"]),
    st.dictionaries(SPECIAL_TEXT, VALUES, max_size=3),
)


def collect_scalars(value):
    if isinstance(value, dict | list):
        items = [item for key, item in value.items() if key != "tool"] if isinstance(value, dict) else value
        return [scalar for item in items for scalar in collect_scalars(item)]
    return [value]


@given(st.lists(st.lists(CALLS, min_size=1, max_size=3), min_size=1, max_size=5))
def test_parsed_targets_match_json_parser(rows):
    targets = [canonicalize_target(calls, {}) for calls in rows]
    parsed = [to_call_list(json.loads(target)) for target in targets]
    parsed_targets = ParsedTargets(pa.array(targets))

    calls = [{"tool": parsed_targets.tool_names[tool]} for tool in parsed_targets.call_tool_ids]
    entries = parsed_targets.entries
    for call, name, value in zip(entries.call_indices, entries.name_ids, entries.value_ids, strict=True):
        calls[call][entries.names[name]] = json.loads(entries.values[value].as_py())
    assert list(zip(parsed_targets.call_row_indices, calls, strict=True)) == [
        (row, call) for row, row_calls in enumerate(parsed) for call in row_calls
    ]
    assert [parsed_targets.tool_names[tool] for tool in parsed_targets.row_tool_ids] == [
        row_calls[0]["tool"] for row_calls in parsed
    ]

    leaves = parsed_targets.get_leaf_entries()
    leaf_values = [json.loads(value) for value in leaves.values.take(leaves.value_ids).to_pylist()]
    assert list(zip(leaves.row_indices, leaf_values, strict=True)) == [
        (row, scalar) for row, row_calls in enumerate(parsed) for scalar in collect_scalars(row_calls)
    ]
