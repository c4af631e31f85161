import json
import random

import jsonschema
import pytest
import yaml

import commandset
from helpers import get_call_by_text, read_splits, run_cli, write_file, write_rows


def make_definition(name, description="", required=(), /, **properties):
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


SPOT_SCHEMA = {"type": "object", "properties": {"row": {"type": "integer"}}, "required": ["row"]}
TOOLS = [
    make_definition(
        "setVentAngle",
        "Opens the roof vent. Angles are in degrees.",
        ["angle"],
        angle={"type": "integer", "minimum": 0, "maximum": 90, "multipleOf": 15, "description": "0 is shut"},
        side={"type": "string", "enum": ["north_side", "on", "007"], "default": "on"},
    ),
    make_definition("leave_note", "", ["text"], text={"type": "string"}, urgent={"type": "boolean", "default": None}),
    make_definition("visit", "", ["spots"], spots={"type": "array", "items": SPOT_SCHEMA}),
    make_definition("park"),
]


def import_and_build(directory, tools):
    result = run_cli("init", directory / "spec.yaml", "--from", write_file(directory / "tools.json", json.dumps(tools)))
    assert result.exit_code == 0, result.stderr
    commandset.build(directory / "spec.yaml", output=directory / "out", widen=False)
    spec = yaml.safe_load((directory / "spec.yaml").read_text(encoding="utf-8"))
    return " ".join(result.stdout.split()), spec, get_call_by_text(read_splits(directory / "out"))


def assert_calls_match_schemas(tools, calls):
    schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in tools}
    for call in calls.values():
        jsonschema.validate({key: value for key, value in call.items() if key != "tool"}, schemas[call["tool"]])


def test_imported_schemas_produce_buildable_spec(tmp_path):
    stdout, spec, calls = import_and_build(tmp_path, TOOLS)
    vent_tool = spec["tools"]["setVentAngle"]
    assert spec["widen"] is True
    assert spec["lists"]["angle"] == {"range": [0, 90], "step": 15, "words": True}
    assert spec["lists"]["text"] == {"wildcard": True}
    assert vent_tool["description"] == "Opens the roof vent. Angles are in degrees."
    assert vent_tool["args"]["angle"]["description"] == "0 is shut"
    assert "marked DRAFT" in stdout
    assert (tmp_path / "spec.yaml").read_text().count("# DRAFT") == len(TOOLS)
    assert_calls_match_schemas(TOOLS, calls)
    assert calls["please park"] == {"tool": "park"}
    assert any("open the roof vent with angle" in text for text in calls)
    assert {call["side"] for call in calls.values() if "side" in call} == {"north_side", "on", "007"}
    assert {call.get("urgent", "absent") for call in calls.values()} == {True, False, "absent"}
    assert {call["tool"] for call in calls.values()} == set(spec["tools"])


def test_import_reads_tools_column(tmp_path):
    answers = [{"name": "park", "arguments": {}}]
    rows = [{"query": f"rest {n}", "tools": [tool, TOOLS[-1]], "answers": answers} for n, tool in enumerate(TOOLS)]
    for source in (write_rows(tmp_path / "a.jsonl", rows), write_file(tmp_path / "b.json", json.dumps(rows))):
        spec = commandset.init(source.with_suffix(".yaml"), sources=[source])
        assert {row["tool"] for row in commandset.show(spec)} == {tool["function"]["name"] for tool in TOOLS}


def test_import_escapes_yaml_and_template_syntax(tmp_path):
    special_strings = [
        "a: b # c",
        "(x|y) [z] {n} <r>",
        "null",
        "1e3",
        "0..9",
        "$home",
        "\x1b[2J",
        "😀\x85é\\",
        "- ---",
        "50%[a]",
    ]
    tools = [
        make_definition(text, f"{text}\nfiles: [x]", ["a b"], **{"a b": {"enum": special_strings}, text: {}})
        for text in special_strings
    ]
    _, spec, calls = import_and_build(tmp_path, tools)
    assert {name: tool["description"] for name, tool in spec["tools"].items()} == {
        text: f"{text}\nfiles: [x]" for text in special_strings
    }
    assert {call["tool"] for call in calls.values()} == {call["a b"] for call in calls.values()} == set(special_strings)


def test_import_reports_unsupported_arguments(tmp_path):
    code_schema = {"type": "string", "pattern": "^Q[0-9]{7}$"}
    tools = [
        make_definition("scan", "", ["code"], code=code_schema),
        make_definition("grab", "", ["tool"], tool={"enum": ["saw"]}),
    ]
    stdout, spec, calls = import_and_build(tmp_path, tools)
    assert "1 ('scan.code')" in stdout
    assert "1 ('tool')" in stdout
    assert "sentences" not in spec["tools"]["scan"]
    assert calls["grab saw"] == {"tool": "grab", "tool_value": "saw"}


def test_inferred_ranges_satisfy_schema_bounds(tmp_path):
    rng, tools = random.Random(0), []
    for index in range(40):
        low = rng.choice([-(2**31), -90, -0.25, 0, 0.001, 7, 1900])
        bounds = {
            rng.choice(["minimum", "exclusiveMinimum"]): low,
            rng.choice(["maximum", "exclusiveMaximum"]): low + rng.choice([3, 12.5, 360, 2**64]),
        }
        schema = {
            "type": rng.choice(["integer", "number"]),
            **dict(rng.sample(list(bounds.items()), rng.randint(0, 2))),
        }
        tools.append(make_definition(f"dial_{'xyzwv'[index % 5]}_{'abcdefgh'[index // 5]}", "", ["n"], n=schema))
    _, spec, calls = import_and_build(tmp_path, tools)
    assert len({call["tool"] for call in calls.values()}) == len(spec["tools"]) == 40
    assert_calls_match_schemas(tools, dict(list(calls.items())[::10]))


def test_import_never_overwrites_existing_file(tmp_path):
    spec, source = (
        write_file(tmp_path / "spec.yaml", "existing"),
        write_file(tmp_path / "tools.json", json.dumps(TOOLS)),
    )
    result = run_cli("init", spec, "--from", source)
    assert (result.exit_code, spec.read_text()) == (2, "existing")


@pytest.mark.parametrize(
    ("name", "text", "expected_message"),
    [
        ("a.json", '{"name": "t", "parameters": {"$ref": "b.json"}}', "points outside the document"),
        ("a.json", '{"tools": [', "a.json"),
        ("a.json", "[]", "a.json"),
        ("a.csv", "text,tool\nhalt,stop\n", "defines no tool"),
        ("a.yaml", "nlu: []", "commandset build"),
        ("a.yaml", "tools: {stop: {sentences: [stop]}}", "defines no tool"),
        ("a.txt", "stop", "a.txt"),
    ],
)
def test_import_rejects_unsupported_files(tmp_path, name, text, expected_message):
    result = run_cli("init", tmp_path / "spec.yaml", "--from", write_file(tmp_path / name, text))
    assert (result.exit_code, expected_message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "spec.yaml").exists()
