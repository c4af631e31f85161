"""Files long enough to be read as column batches, with one outlier row near the end."""

import json

import pyarrow as pa
import pytest
from file_helpers import (
    collect_rows,
    get_column,
    get_text_target_pairs,
    to_csv_bytes,
    to_jsonl_bytes,
    to_parquet_bytes,
    write_and_read,
)

from commandset.errors import InputError
from commandset.files.intake import Intake
from commandset.files.options import LogReadOptions, ReadOptions
from commandset.files.reading import read_file, read_record_sections

ROW_COUNT, OUTLIER_INDEX = 900, 777
PARAMETERS = {"type": "object", "properties": {"bay": {"type": "integer", "maximum": 5000}}}
TOOLS = [{"type": "function", "function": {"name": "move", "parameters": PARAMETERS}}]


def build_rows_with_outlier(build_row, outlier):
    return [outlier if bay == OUTLIER_INDEX else build_row(bay) for bay in range(ROW_COUNT)]


def build_chat_record(bay, *arguments, **extra_columns):
    calls = [{"function": {"name": "move", "arguments": value}} for value in arguments or [f'{{"bay": {bay}}}']]
    reply = {"role": "assistant", "content": None, "tool_calls": calls}
    return {"messages": [{"role": "user", "content": f"to {bay}"}, reply], **extra_columns}


@pytest.mark.parametrize(
    ("outlier", "target"),
    [
        ({"tool": "move", "bay": None}, '{"tool":"move","bay":null}'),
        ({"tool": "move", "bay": 2**53 + 1, "far": 0.5}, '{"tool":"move","bay":9007199254740993,"far":0.5}'),
        ({"tool": "move", "day": "2027-01-02"}, '{"tool":"move","day":"2027-01-02"}'),
        ({"tool": "move", "bay": "4"}, '{"tool":"move","bay":"4"}'),
        ({"tool": "move", "via": [1.0, {"a": "é\n"}]}, '{"tool":"move","via":[1,{"a":"é\\n"}]}'),
    ],
)
def test_outlier_target_is_preserved_in_batch(tmp_path, outlier, target):
    targets = build_rows_with_outlier(lambda bay: {"bay": bay / 2, "tool": "move"}, outlier)
    rows = write_and_read(tmp_path, "a.jsonl", to_jsonl_bytes({"text": "go", "target": value} for value in targets))
    assert get_column(rows, "target")[OUTLIER_INDEX : OUTLIER_INDEX + 2] == [target, '{"tool":"move","bay":389}']
    assert get_column(rows, "line") == list(range(1, ROW_COUNT + 1))


@pytest.mark.parametrize(
    ("outlier", "message"),
    [
        ('{"text":null,"text":"go","target":"[]"}', "occurs twice"),
        ('{"text":"go","target":"[]","level":Inf}', "not valid JSON"),
        ('{"text":"go \\udc00","target":"[]"}', "surrogate"),
        ('{"text":4,"target":"[]"}', "not a string"),
        ('{"text":"go"}', "the columns are"),
        ('{"text":"go","target":"[]","split":"all"}', "cannot name a split"),
        ('{"text":"go","target":"[]","fold":"test"}', "look like splits"),
    ],
)
def test_jsonl_batch_error_reports_line(tmp_path, outlier, message):
    lines = build_rows_with_outlier(
        lambda bay: json.dumps({"text": f"to {bay}", "target": "[]", "level": 0.5}), outlier
    )
    with pytest.raises(InputError, match=f"line {OUTLIER_INDEX + 3}: .*{message}"):
        write_and_read(tmp_path, "a.jsonl", "\n".join([*lines[:5], "", "", *lines[5:]]))


@pytest.mark.parametrize(
    ("outlier", "message"),
    [
        ('"to" 7,move,7', "not closed"),
        ("to, 7,move,7", "has 4 cells"),
        ("Utterance,Intent,Bay", "second header"),
        ("to 7,move,seven", "mixes 'seven'"),
        ("to 7,,7", "has no tool"),
        ("#N/A,move,7", "spreadsheet error"),
    ],
)
def test_csv_batch_error_reports_line(tmp_path, outlier, message):
    lines = build_rows_with_outlier(lambda bay: f"to {bay},move,{bay}", outlier)
    with pytest.raises(InputError, match=f"line {OUTLIER_INDEX + 2}: .*{message}"):
        write_and_read(tmp_path, "a.csv", "\n".join(["text,tool,bay", *lines]))


def test_quoted_cell_spans_block_boundary(tmp_path, monkeypatch):
    monkeypatch.setattr("commandset.files.limits.BLOCK_LINES", 300)
    texts = build_rows_with_outlier("to {}".format, "and so\n" * 2000 + "on")
    rows = write_and_read(tmp_path, "a.csv", to_csv_bytes([["text", "target"], *([text, "[]"] for text in texts * 2)]))
    assert get_column(rows, "text") == texts * 2
    assert rows[-1]["line"] == 2 * (ROW_COUNT + 2000) + 1


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_nonstandard_conversations_keep_row_order(tmp_path, suffix):
    records = build_rows_with_outlier(build_chat_record, build_chat_record(0, '{"bay":1}', "{}"))
    records[300] = build_chat_record(0, '{"bay":1},{"tool":"other"}', "{}")
    records[301]["messages"].append({"role": "assistant", "content": '{"tool":"beep"}'})
    records[302]["messages"].insert(0, {"role": "user", "content": "hello"})
    path, intake = tmp_path / f"a.{suffix}", Intake()
    path.write_bytes(to_jsonl_bytes(records) if suffix == "jsonl" else to_parquet_bytes(pa.Table.from_pylist(records)))
    rows = collect_rows(read_file(path, ReadOptions(skip_unusable=True), intake=intake))
    assert get_column(rows, "line") == [line for line in range(1, ROW_COUNT + 1) if line not in (301, 303)]
    assert get_text_target_pairs(rows)[300] == ("to 301", '[{"tool":"move","bay":301},{"tool":"beep"}]')
    assert rows[OUTLIER_INDEX - 2]["target"] == '[{"tool":"move","bay":1},{"tool":"move"}]'
    assert intake.unusable == {"malformed call": 1, "several turns": 1}


@pytest.mark.parametrize("tools_first", [False, True])
@pytest.mark.parametrize(
    "outlier",
    [
        build_chat_record(5001, tools=TOOLS),
        build_chat_record(4, tools=[{"name": "stop"}]),
        build_chat_record(4, tools=[{"name": "move", "parameters": {"bay": {"type": "str"}}}]),
    ],
)
def test_batch_rows_are_validated_against_inline_tools(tmp_path, outlier, tools_first):
    records = build_rows_with_outlier(lambda bay: build_chat_record(bay, tools=TOOLS), outlier)
    content = to_jsonl_bytes(dict(sorted(record.items(), reverse=tools_first)) for record in records)
    with pytest.raises(InputError, match=f"line {OUTLIER_INDEX + 1}: .*Unusable: 1 of 900 rows: call does not fit"):
        write_and_read(tmp_path, "a.jsonl", content)


def test_skipped_row_tools_are_not_merged(tmp_path):
    outlier = build_chat_record(4, tools=[{"name": "move", "parameters": {"bay": {"type": "str"}}}, {"name": "fly"}])
    outlier["messages"][1] = {"role": "assistant", "content": "Which bay?"}
    (path := tmp_path / "a.jsonl").write_bytes(
        to_jsonl_bytes(build_rows_with_outlier(lambda bay: build_chat_record(bay, tools=TOOLS), outlier))
    )
    list(read_file(path, ReadOptions(skip_unusable=True), intake=(intake := Intake())))
    tools = intake.offered.merge_tools()
    assert {name: tool.args for name, tool in tools.items()} == {"move": PARAMETERS["properties"]}


def test_list_argument_error_reports_line(tmp_path):
    records = [{"text": f"via a{bay}", "tool": "move", "via": [f"a{bay}"]} for bay in range(ROW_COUNT)]
    records[5]["via"] = ["\x01"]
    with pytest.raises(InputError, match=r"a.jsonl, line 6: .*reserved"):
        write_and_read(tmp_path, "a.jsonl", to_jsonl_bytes(records))


def test_single_column_log_preserves_commas(tmp_path):
    texts = [f"go on, to {bay}" for bay in range(ROW_COUNT)]
    (path := tmp_path / "log.csv").write_text("\n".join(["text", *texts]))
    assert [
        record["text"] for section in read_record_sections(path, LogReadOptions()) for _, record in section.records
    ] == texts


def test_space_delimiter_is_independent_of_file_length(tmp_path):
    lines = ["sep= ", "text tool args.bay args.speed", *(f"to{bay} move  {bay}" for bay in range(ROW_COUNT))]
    short_rows, long_rows = (
        write_and_read(tmp_path, "a.csv", "\n".join(file_lines)) for file_lines in (lines[:9], lines)
    )
    assert short_rows == long_rows[:7]
