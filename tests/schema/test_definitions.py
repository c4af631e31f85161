import json
from enum import Enum

import pytest
from pydantic import BaseModel, Field

from commandset import InputError
from commandset.schema.definitions import parse_tool_definitions
from commandset.schema.target import canonicalize_target

SCHEMA = {
    "type": "object",
    "properties": {"bed": {"type": "integer"}, "litres": {"type": "number", "default": 2}},
    "required": ["bed"],
}
WATER = {"name": "water", "description": "Water a bed.", "parameters": SCHEMA}
WATER_METADATA = {"name": "water", "description": "Water a bed."}
GEMINI = {"bed": {"type": "INTEGER"}, "litres": {"type": "NUMBER", "default": 2}}
XLAM = {"bed": {"type": "int"}, "litres": {"type": "float, optional", "default": 2}}


def parse_tool(properties, **keywords):
    parameters = {"type": "object", "properties": properties, **keywords}
    return parse_tool_definitions([{"name": "t", "parameters": parameters}])["t"]


@pytest.mark.parametrize("wrap", [lambda value: value, json.dumps])
@pytest.mark.parametrize(
    "value",
    [
        WATER,
        [WATER],
        [json.dumps(WATER)],
        [{"type": "function", "function": WATER}],
        [{"type": "function", **WATER, "strict": False}],
        [{**WATER_METADATA, "parameters": json.dumps(SCHEMA)}],
        [{**WATER_METADATA, "input_schema": SCHEMA}],
        {"jsonrpc": "2.0", "result": {"tools": [{**WATER_METADATA, "title": "Water", "inputSchema": SCHEMA}]}},
        {"title": "water", "description": "Water a bed.", **SCHEMA},
        [
            {
                "functionDeclarations": [
                    {**WATER_METADATA, "parameters": {**SCHEMA, "type": "OBJECT", "properties": GEMINI}}
                ]
            }
        ],
        [{**WATER_METADATA, "parameters": {**SCHEMA, "type": "dict", "properties": XLAM}}],
        [{**WATER_METADATA, "parameters": XLAM}],
    ],
)
def test_all_definition_formats_parse_to_same_tool(value, wrap):
    (tool,) = parse_tool_definitions(wrap(value)).values()
    assert (tool.name, tool.description, tool.required) == ("water", "Water a bed.", ("bed",))
    assert tool.args == SCHEMA["properties"]


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        ("str, optional, default='x'", {"type": "string"}),
        ("List[int]", {"type": "array", "items": {"type": "integer"}}),
        ("List[Tuple[int, int]], optional", {"type": "array"}),
        ("Callable[[float], float]", {}),
        ("any", {}),
    ],
)
def test_type_hint_converts_to_json_schema(name, schema):
    assert parse_tool({"a": {"type": name}}).args["a"] == schema


def test_xlam_arguments_allow_keyword_names():
    parameters = {name: {"type": "str"} for name in ("type", "properties", "required")}
    assert parse_tool_definitions({"name": "t", "parameters": parameters})["t"].required == tuple(parameters)


def test_pydantic_schema_parses_to_tool():
    class Grip(Enum):
        SOFT, FIRM = "soft", "firm"

    class Spot(BaseModel):
        shelf: int

    class Fetch(BaseModel):
        spot: Spot
        grip: Grip = Grip.SOFT
        second: Grip | None = None
        tries: int | None = Field(None, ge=1)

    tools = parse_tool_definitions(Fetch.model_json_schema())
    assert tools["Fetch"].required == ("spot",)
    call = {"tool": "Fetch", "spot": {"shelf": 2}}
    assert canonicalize_target(call, tools) == '{"tool":"Fetch","spot":{"shelf":2},"grip":"soft"}'
    assert canonicalize_target(call | {"second": None}, tools).endswith('"second":null}')
    for invalid_arguments in ({"tries": 0}, {"second": "limp"}, {"spot": {}}):
        with pytest.raises(InputError, match="violates its schema"):
            canonicalize_target(call | invalid_arguments, tools)


def test_invalid_default_is_dropped():
    tool = parse_tool({"a": {"type": "integer", "default": ""}})
    assert (tool.defaults, tool.required) == ({}, ())


def test_merged_definitions_accept_calls_of_both():
    other = {"properties": {"bed": {"type": "string"}, "hose": {"type": "string"}}, "required": ["hose"]}
    tools = parse_tool_definitions([WATER, {"name": "water", "parameters": other}])
    for target in ('{"tool":"water","bed":3}', '{"tool":"water","bed":"herbs","hose":"long"}'):
        assert json.loads(canonicalize_target(target, tools)) == json.loads(target)


EXPONENTIAL_DEFS = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 9} for n in range(8)} | {"d8": {}}


@pytest.mark.parametrize(
    ("schema", "defs", "message"),
    [
        ({"$ref": "other.json#/a"}, {}, "points outside the document"),
        ({"$ref": "#/$defs/a"}, {"a": {"items": {"$ref": "#/$defs/a"}}}, "is recursive"),
        ({"$ref": "#"}, {}, "is recursive"),
        ({"$ref": "#/$defs/b"}, {}, "cannot be resolved"),
        ({"$ref": "#/$defs/d0"}, EXPONENTIAL_DEFS, "exceeds the limit"),
        ({"minimum": "low"}, {}, "'a' is not valid"),
    ],
)
def test_schema_error_names_tool(schema, defs, message):
    with pytest.raises(InputError, match=f"definition of 't'.*{message}"):
        parse_tool({"a": schema}, **{"$defs": defs})


@pytest.mark.parametrize("value", ["water", 3, [{"type": "function"}], {"text": "hello"}])
def test_non_definition_is_rejected(value):
    with pytest.raises(InputError, match="defines no tool"):
        parse_tool_definitions(value)
