"""xLAM and ShareGPT records, inline tool definitions, and invalid records."""

import json

import pyarrow as pa
import pytest
from file_helpers import (
    collect_rows,
    get_column,
    get_text_target_pairs,
    serialize_grid,
    to_jsonl_bytes,
    to_parquet_bytes,
    write_and_read,
)

import commandset
from commandset.errors import InputError
from commandset.files.options import ReadOptions
from commandset.files.reading import read_inline_tools, read_rows
from commandset.schema.tool import Tool
from helpers import get_call_by_text, get_split_by_text, read_splits, run_cli, write_rows

LIFT = {"name": "lift", "arguments": {"height": 2, "crate": "a"}}
LIFT_TARGET, HONK = '{"tool":"lift","crate":"a","height":2}', {"name": "honk", "arguments": {}}


def build_definition(name="lift", description="Raises a crate.", required=("crate",), **properties):
    properties = properties or {"height": {"type": "integer", "default": 1}, "crate": {"type": "string"}}
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": description, "parameters": parameters}


def build_xlam_record(query, *answers, tools=None):
    tools = [build_definition(), {"name": "honk"}] if tools is None else tools
    return {"id": 1, "query": query, "answers": json.dumps(answers), "tools": json.dumps(tools)}


def build_sharegpt_record(*turns):
    return {"conversations": [{"from": turn.split(":")[0], "value": turn.split(":", 1)[1]} for turn in turns]}


@pytest.mark.parametrize(
    "row",
    [
        build_xlam_record("go", LIFT, HONK),
        {"query": "go", "answers": [LIFT, HONK], "reasoning": "two steps"},
        build_sharegpt_record("human:go", f"function_call:{json.dumps([LIFT, HONK])}", "observation:{}", "gpt:Done."),
        build_sharegpt_record(
            "system:Drive.", "human:go", *(f"function_call:{json.dumps(call)}" for call in (LIFT, HONK))
        ),
        build_sharegpt_record(
            "human:go", f"gpt:<tool_call>\n{json.dumps(LIFT)}\n</tool_call>\n<tool_call>{HONK}</tool_call>"
        ),
        build_sharegpt_record(
            "human:go", f"gpt:<tool_call>\\n{LIFT}\\n</tool_call>", "tool:ok", f"gpt:{json.dumps(HONK)}"
        ),
    ],
)
def test_function_calling_formats_preserve_call_order(tmp_path, row):
    expected = [("go", f'[{LIFT_TARGET},{{"tool":"honk"}}]')]
    assert get_text_target_pairs(write_and_read(tmp_path, "a.json", json.dumps([row]))) == expected
    if "reasoning" not in row:  # Parquet cannot represent these structs.
        assert (
            get_text_target_pairs(write_and_read(tmp_path, "a.parquet", to_parquet_bytes(pa.Table.from_pylist([row]))))
            == expected
        )


def test_empty_answers_mean_no_action():
    assert get_column(collect_rows(read_rows([build_xlam_record("nice day")])), "target") == ['{"tool":"none"}']


def test_invalid_records_are_counted_by_cause(tmp_path):
    call = f"function_call:{json.dumps(LIFT)}"
    rows = [
        build_sharegpt_record("human:lift a", call),
        build_sharegpt_record("human:lift", "gpt:Which?", "human:a", call),
    ]
    rows += [
        build_sharegpt_record("human:hi", "gpt:Hello."),
        build_sharegpt_record("human:json?", 'gpt:So: ```json\n{"name":"x"}\n``` Ok.'),
    ]
    rows += [
        build_sharegpt_record("human:lift b", "function_call:{"),
        build_sharegpt_record("human:lift c"),
        build_sharegpt_record("human: ", call),
    ]
    file = write_rows(tmp_path / "chats.jsonl", rows)
    result = run_cli("build", file, "-o", tmp_path / "out")
    assert (result.exit_code, (tmp_path / "out").exists()) == (2, False)
    for fragment in ("chats.jsonl, line 2:", "6 of 7 rows", "no call 2 (first at line 3)", "--skip-unusable"):
        assert fragment in result.stderr
    assert "left out 6 rows" in run_cli("build", file, "--skip-unusable", "-o", tmp_path / "out").stdout
    counts = {"no call": 2, "several turns": 1, "malformed call": 1, "unlabelled": 1, "no text": 1}
    assert json.loads((tmp_path / "out" / "report.json").read_bytes())["build"]["unusable"] == counts
    card = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    assert "no call 2" in card and "commandset build chats.jsonl --skip-unusable" in card


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize(("name", "label"), [("tool", "stop"), ("target", '{"tool":"stop"}')])
def test_blank_cells_are_skippable_in_all_formats(tmp_path, suffix, name, label):
    content = serialize_grid([["text", name], ["hm", None], ["halt", label], [" ", label]], suffix)
    with pytest.raises(InputError, match=r"'hm' has no .* 2 of 3 rows"):
        write_and_read(tmp_path, f"a.{suffix}", content)
    assert get_column(write_and_read(tmp_path, f"a.{suffix}", content, skip_unusable=True), "text") == ["halt"]


def test_skip_unusable_still_reports_fatal_errors():
    options = ReadOptions(skip_unusable=True)
    with pytest.raises(InputError, match="'lift' has no argument"):
        collect_rows(
            read_rows(
                [build_xlam_record("a", HONK), build_xlam_record("b", LIFT)], "rows", options, {"lift": Tool("lift")}
            )
        )
    with pytest.raises(InputError, match="No row would be left"):
        collect_rows(read_rows([build_sharegpt_record("human:hi", "gpt:Hello.")], "rows", options))


def test_audit_logs_skipped_rows(caplog):
    assert commandset.audit([build_xlam_record("a", HONK), build_xlam_record("", HONK)], skip_unusable=True)[
        "sizes"
    ] == {"all": 1}
    assert "left out 1 row" in caplog.text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"name": "lift", "arguments": {"crate": 4}}, "violates its schema"),
        ({"name": "lift", "arguments": {}}, "needs the argument 'crate'"),
        ({"name": "lift", "arguments": {"crate": "a", "hight": 1}}, "no argument 'hight'"),
        ({"name": "drop", "arguments": {}}, "not among the row's tools"),
    ],
)
def test_call_must_match_inline_tools(tmp_path, call, message):
    content = to_jsonl_bytes([build_xlam_record("a", LIFT), build_xlam_record("b", call)])
    with pytest.raises(InputError, match=f"line 2: .*{message}.*--skip-unusable.*--ignore-column tools"):
        write_and_read(tmp_path, "a.jsonl", content)
    assert len(write_and_read(tmp_path, "a.jsonl", content, skip_unusable=True)) == 1
    assert len(write_and_read(tmp_path, "a.jsonl", content, ignore_columns="tools")) == 2


def test_inline_tools_never_rewrite_calls():
    query = {"name": "query", "arguments": {"parameters": {"a": 1}}}
    rows = [build_xlam_record("a", {"name": "lift", "arguments": {"crate": "a"}})]
    rows += [build_xlam_record("b", {"name": "lift", "arguments": {"crate": "a", "height": None}})]
    rows += [
        build_xlam_record("c", query, tools=[build_definition("query", required=(), parameters={"type": "object"})])
    ]
    rows += [{"text": "d", "target": {"tool": "fix"}, "tools": "wrench, pliers"}]
    assert get_column(collect_rows(read_rows(rows)), "target") == [
        '{"tool":"lift","crate":"a"}',
        '{"tool":"lift","crate":"a","height":null}',
        '{"tool":"query","parameters":{"a":1}}',
        '{"tool":"fix"}',
    ]


def test_definitions_with_same_name_are_merged(tmp_path):
    other_tools = [
        build_definition(required=("pallet",), pallet={"type": "integer"}),
        build_definition("Lift", required=()),
    ]
    rows = [
        build_xlam_record("a", LIFT),
        build_xlam_record("b", {"name": "lift", "arguments": {"pallet": 3}}, tools=other_tools),
    ]
    file = write_rows(
        tmp_path / "a.jsonl", [*rows, build_xlam_record("c", {"name": "Lift", "arguments": {}}, tools=other_tools)]
    )
    assert list(read_inline_tools(file)) == ["lift", "honk", "Lift"]
    result = commandset.build(file, output=tmp_path / "out")
    lift = result.manifest.tools["lift"]
    assert (lift.declared, lift.parameters["required"]) == (True, [])
    assert lift.parameters["properties"]["height"] == {"type": "integer"}
    assert list(lift.parameters["properties"]) == ["crate", "height", "pallet"]
    assert "Raises a crate." in (result.folder / "README.md").read_text(encoding="utf-8")


def test_violated_inline_schema_is_not_declared(tmp_path):
    rows = [build_xlam_record("a", LIFT), {"text": "b", "target": {"tool": "lift", "speed": 2}}]
    lift = commandset.build(rows, output=tmp_path / "out").manifest.tools["lift"]
    assert (lift.declared, lift.description) == (False, "Raises a crate.")
    assert "speed" in lift.parameters["properties"]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_metadata_assigns_split_of_null_padded_messages(tmp_path, suffix):
    tools = [build_definition(crate={"type": "STRING"}, height={"type": "INTEGER"})]
    tools += [build_definition("honk", required=(), times={"type": "INTEGER"})]

    def build_record(text, split, *calls):
        messages = [{"role": "developer", "content": "It is noon."}, {"role": "user", "content": text}]
        messages.append({"role": "assistant", "tool_calls": [{"function": call} for call in calls]})
        return {"metadata": split, "tools": [{"function": tool} for tool in tools], "messages": messages}

    table = pa.Table.from_pylist(
        [build_record("a", "train", LIFT), build_record("b", "eval", {"name": "honk", "arguments": {"times": 2}}, LIFT)]
    )
    file = tmp_path / f"a.{suffix}"
    file.write_bytes(to_parquet_bytes(table) if suffix == "parquet" else to_jsonl_bytes(table.to_pylist()))
    result = commandset.build(file, output=tmp_path / "out")
    assert get_split_by_text(splits := read_splits(result.folder)) == {"a": "train", "b": "eval"}
    assert get_call_by_text(splits)["b"] == [{"tool": "honk", "times": 2}, json.loads(LIFT_TARGET)]
    assert list(result.manifest.tools["honk"].parameters["properties"]) == ["times"]
