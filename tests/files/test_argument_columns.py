"""Type inference and metadata detection for files with one column per argument."""

import datetime
import json
import re

import pyarrow as pa
import pytest
from file_helpers import (
    get_column,
    rewrite_zip_parts,
    serialize_grid,
    to_csv_bytes,
    to_jsonl_bytes,
    to_parquet_bytes,
    to_xlsx_bytes,
    write_and_read,
)

from commandset.errors import InputError
from commandset.schema.tool import Tool
from commandset.utils.row_schema import CHUNK_ROWS


def read_values(directory, cells, suffix="csv", header="x", schema=None, delimiter=","):
    grid = [["text", "tool", header], *([f"go {cell}", "move", cell] for cell in cells)]
    content = to_csv_bytes(grid, delimiter) if suffix == "csv" else serialize_grid(grid, suffix)
    rows = write_and_read(directory, f"a.{suffix}", content, [Tool("move", args={"x": schema})] if schema else [])
    return repr([json.loads(row["target"]).get("x") for row in rows])  # repr distinguishes 1, 1.0 and True


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([4, None, -2, "12", 4.0], [4, None, -2, 12, 4]),
        (["0.50", "1.25", "2.00", "3.10"], [0.5, 1.25, 2, 3.1]),
        ([0.7, 1, 1e-7], [0.7, 1, 1e-7]),
        (["007", "None", "NA", "2027-01-02", "null"], ["007", "None", "NA", "2027-01-02", "null"]),
        ([datetime.date(2027, 1, 2)], ["2027-01-02"]),
        (["5120", "40E2", "6e1"], ["5120", "40E2", "6e1"]),
        (["5120", "4e+2", "1.5E3"], [5120, 400, 1500]),
        ([True, "FALSE", "true", "WAHR"], [True, False, True, True]),
        (["hello", 42, "good night"], ["hello", "42", "good night"]),
        (['["a", "b"]', "a", "[laughs]", '{"z":1}'], [["a", "b"], "a", "[laughs]", {"z": 1}]),
    ],
)
def test_inferred_types_match_across_csv_and_xlsx(tmp_path, suffix, cells, expected):
    assert read_values(tmp_path, cells, suffix) == repr(expected)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([4, "kitchen"], r"line 3: .*mixes 'kitchen' with '4' \(line 2\).*'x:text'"),
        ([4, 5, "n/a", "-"], "line 4: .*mixes 'n/a'"),
        ([*range(10), "four", "5 or 6"], "line 12: .*mixes 'four'"),
        ([4, "TRUE"], "line 3: .*mixes 'TRUE'"),
        (["1,200"], "line 2: .*'1,200'"),
        (["1.500", "20"], "line 2: .*thousands separator"),
        (["1.234", "300"], "line 2: .*thousands separator"),
        (["0.5", "2e3"], "line 3: .*code or a number"),
        (["0,7"], "line 2: .*decimal comma"),
        (["a", "#N/A"], "line 3: .*spreadsheet error #N/A"),
        (["['a', 'b']"], "line 2: .*not JSON"),
    ],
)
def test_ambiguous_column_type_is_rejected(tmp_path, suffix, cells, message):
    with pytest.raises(InputError, match=message):
        read_values(tmp_path, cells, suffix)


def test_column_type_is_inferred_per_tool(tmp_path):
    rows = write_and_read(tmp_path, "a.csv", "text,tool,to\ndock 4,dock,4\nsee kitchen,visit,kitchen\n")
    assert get_column(rows, "target") == ['{"tool":"dock","to":4}', '{"tool":"visit","to":"kitchen"}']


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("header", "schema", "cells", "expected"),
    [
        ("x:text", None, [42, 0.7, "[1]"], ["42", "0.7", "[1]"]),
        ("x : Number", None, ["007", "0,7", "2E3"], [7, 0.7, 2000]),
        ("X", {"type": "string"}, [42], ["42"]),
        ("args.x", {"type": "integer"}, ["007", 4.0], [7, 4]),
        ("x", {"enum": ["1", "2"]}, [1], ["1"]),
        ("x", {"type": ["integer", "string"]}, [4, "kitchen", "007"], [4, "kitchen", "007"]),
        ("x", {"type": "boolean"}, ["yes", 0, True], [True, False, True]),
        ("x", {"type": "number", "default": 0.4}, [None], [0.4]),
    ],
)
def test_schema_or_header_determines_type(tmp_path, suffix, header, schema, cells, expected):
    assert read_values(tmp_path, cells, suffix, header, schema) == repr(expected)


def test_cell_violating_schema_is_rejected(tmp_path):
    for cell, message in [("kitchen", "not of type number"), (41, "maximum of 40"), (1.5, "'integer'")]:
        with pytest.raises(InputError, match=f"line 3: .*{message}"):
            read_values(tmp_path, [1, cell, 2], schema={"type": "integer", "maximum": 40})


def test_column_missing_from_schema_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*--ignore-column 'y'"):
        read_values(tmp_path, [1], header="y", schema={"type": "integer"})


def test_decimal_commas_are_parsed_only_when_unambiguous(tmp_path):
    assert read_values(tmp_path, ["0,7", "1,250", "3"], delimiter=";") == "[0.7, 1.25, 3]"
    assert read_values(tmp_path, ["1.125", "0.7"], delimiter=";") == "[1.125, 0.7]"
    for cells in (["1,250"], ["1.250", "0,7"], ["1.250", "300"], ["1.125"]):
        with pytest.raises(InputError, match=r"line 2: .*thousands separator"):
            read_values(tmp_path, cells, delimiter=";")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_argument_blank_for_entire_chunk_is_preserved(tmp_path, suffix):
    assert read_values(tmp_path, [None] * (CHUNK_ROWS + 9) + [0.7], suffix).endswith("None, 0.7]")


def test_last_chunk_affects_type_of_first_chunk(tmp_path):
    assert read_values(tmp_path, [42] + [None] * CHUNK_ROWS + ["hello", "bye"]).startswith("['42', None")


def test_metadata_columns_are_excluded_from_targets(tmp_path):
    for name in ("Remarks", "id"):
        content = f"text,tool,{name}\nhalt,stop,1\ngo,move,2\n"
        with pytest.raises(InputError, match=f"--ignore-column '{name}'"):
            write_and_read(tmp_path, "a.csv", content)
        assert write_and_read(tmp_path, "a.csv", content, ignore_columns=name)[0]["target"] == '{"tool":"stop"}'


def test_argument_names_are_derived_from_headers(tmp_path):
    rows = write_and_read(
        tmp_path,
        "a.csv",
        "Text,Tool,source,args.notes,timeRange\nhalt,stop\nget it from the hall now,take,hall,hot,now\n",
    )
    assert rows[1]["target"] == '{"tool":"take","notes":"hot","source":"hall","timeRange":"now"}'


def make_grid(header, *lines):
    return [line.split(",") for line in (f"text,tool,{header}", *lines)]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize(
    "grid",
    [
        make_grid("shift", "lift it,lift,early", "halt,stop,late"),
        make_grid("seen", "lift it,lift,2027-03-01", "drop it,drop,", "let go,drop,2027-03-02"),
        make_grid("score", "lift it,lift,0.93", "halt,stop,0.81"),
        make_grid("nr", "lift 1,lift,1", "lift 7,lift,2", "drop it,drop,3", "halt,stop,"),
        make_grid("nr", "lift it,lift,11", "raise it,lift,12", "up,lift,13"),
        make_grid("by whom", "lift it,lift,kim", "raise it,lift,", "halt,stop,lee", "charge,dock,"),
        make_grid("job", "lift it,lift,J-204", "halt,stop,J-230", "charge,dock,", "raise it,lift,J-231"),
        make_grid("heard", "lift it,lift,2027-03-01 08:15:42", "raise it,lift,2027-03-01 08:16:07"),
        make_grid("clip", "lift it,lift,rec/a7.wav", "raise it,lift,rec/c2.wav"),
        make_grid("raw", "lift it,lift,Lift it.", "halt,stop,Halt!"),
        make_grid("speed", "lift it,lift,Op 7", "halt,stop,Op 9"),
        make_grid("latency_ms", "lift 4,lift,1310", "lift 9,lift,870"),
        make_grid("speed", "creep up,lift,0.2", "race up,lift,0.9"),
        make_grid("level", "up to one,lift,1", "up to two,lift,2"),
        make_grid("accepted", "lift it,lift,true", "raise it,lift,false"),
        make_grid("raw", "lift it,lift,Lift it."),
        make_grid("hint", "lift it,lift,ask again", "raise it,lift,", "halt,stop,"),
    ],
)
def test_metadata_column_is_rejected_unless_ignored_or_prefixed(tmp_path, suffix, grid):
    name, file = grid[0][2], f"a.{suffix}"
    with pytest.raises(InputError, match=f"--ignore-column '{name}', or name it 'args.{name}'"):
        write_and_read(tmp_path, file, serialize_grid(grid, suffix))
    assert (
        write_and_read(tmp_path, file, serialize_grid(grid, suffix), ignore_columns=name)[0]["target"]
        == '{"tool":"lift"}'
    )
    renamed = [["text", "tool", f"args.{name}"], *grid[1:]]
    assert name in json.loads(write_and_read(tmp_path, file, serialize_grid(renamed, suffix))[0]["target"])


@pytest.mark.parametrize(
    "grid",
    [
        make_grid("bay,speed", "go to 3 at 0.40,move,3,0.4", "dock at 7,dock,7,"),
        make_grid("room", "light the Living Room,light,living_room", "heat the hall,heat,hall"),
        make_grid("user", "call Kim,call,Kim", "page Lee,page,Lee"),
        make_grid("notes", "write down buy oil,write,buy oil", "halt,stop,"),
        make_grid("gain", "gain 0.25,tune,2.5E-01"),
        make_grid("bay", "bay one,move,1", "bay 2,move,2", "halt,stop,"),
        make_grid("ort", "去厨房,go,厨房", "打扫卧室,clean,卧室"),
        make_grid("room", "to the cafe\u0301,go,caf\xe9"),
        make_grid("mode", "test mode,switch,test", "go training,switch,train"),
    ],
)
def test_unambiguous_argument_columns_need_no_flag(tmp_path, grid):
    assert list(json.loads(write_and_read(tmp_path, "a.csv", to_csv_bytes(grid))[0]["target"]))[1:] == grid[0][2:]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("value", "placeholder"), [("3", "-"), ("3", "None"), ("3", "k.A."), ("3", "<NA>"), ("hall", "N/A")]
)
def test_placeholder_only_column_is_rejected(tmp_path, suffix, value, placeholder):
    grid = make_grid("to", f"go to {value},move,{value}", f"halt,stop,{placeholder}")
    message = f"for 'stop', the column 'to' holds only placeholders such as '{placeholder}'"
    with pytest.raises(InputError, match=message):
        write_and_read(tmp_path, f"a.{suffix}", serialize_grid(grid, suffix))


@pytest.mark.parametrize(
    "lines",
    [
        ["go to 3,move,3,2027-03-01", "go to 8,move,8,2027-03-02"],
        ["go to 3,move,3,Kim", "go to 8,move,8,Lee"],
        ["go to 3,move,3,early", "go to 8,move,8,late", "mop 8,clean,8,late"],
    ],
)
def test_metadata_next_to_mentioned_argument_is_rejected(tmp_path, lines):
    with pytest.raises(InputError, match="--ignore-column 'extra', or"):
        write_and_read(tmp_path, "a.csv", to_csv_bytes(make_grid("bay,extra", *lines)))


def test_exponent_notation_absent_from_text_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*'2e3', which may be a code.*'args.ms:number'"):
        write_and_read(tmp_path, "a.csv", "text,tool,args.ms\nwait a bit,wait,2e3\n")
    [row] = write_and_read(tmp_path, "a.csv", "text,tool,args.ms:number\nwait a bit,wait,2e3\n")
    assert row["target"] == '{"tool":"wait","ms":2000}'


@pytest.mark.parametrize("number_format", ["0%", "0 %", "0\xa0%", r"0.0\ %", '#,##0" "%', "0%;[Red]-0%", '0.00"%"'])
def test_percent_format_scales_value_unless_quoted(tmp_path, number_format):
    grid = [["text", "tool", "args.power"], ["throttle down", "throttle", 0.35]]
    workbook = to_xlsx_bytes(grid, edit=lambda sheet: setattr(sheet["C2"], "number_format", number_format))
    [row] = write_and_read(tmp_path, "a.xlsx", workbook)
    assert json.loads(row["target"])["power"] == (0.35 if '"%"' in number_format else "35%")


def test_json_extension_columns_are_decoded(tmp_path):
    def read_targets(**columns):
        table = pa.table({"text": ["lift 6", "play jazz"], **columns})
        return get_column(write_and_read(tmp_path, "a.parquet", to_parquet_bytes(table)), "target")

    tools, values = ["lift", "play"], pa.array(["6", '"jazz"'], pa.json_())
    expected = ['{"tool":"lift","x":6}', '{"tool":"play","x":"jazz"}']
    assert read_targets(tool=tools, x=values) == expected
    assert read_targets(target=pa.array(expected, pa.json_())) == expected
    assert read_targets(target=pa.StructArray.from_arrays([pa.array(tools), values], ["tool", "x"])) == expected
    assert read_targets(tool=tools, x=pa.ListArray.from_arrays([0, 1, 2], values))[1] == '{"tool":"play","x":["jazz"]}'
    with pytest.raises(InputError, match="line 2: in the column 'x'"):
        read_targets(tool=tools, x=pa.array(["6", "jazz"], pa.json_()))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("roll to 4,gently,move,4", "'gently', and then 'move'"),
        ("hey there, stand still,stop", "'stand still' after a space"),
        ("utterance,intent,room", "a second header"),
    ],
)
def test_misaligned_row_or_second_header_is_rejected(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        write_and_read(tmp_path, "a.csv", f"text,tool,bay,speed\nroll to 3,move,3,0.4\n{line}\n")


def test_multi_cell_title_is_distinguished_from_short_row(tmp_path):
    body = "\ntext,tool,bay\nroll to 3,move,3\n"
    for title in ("Dock commands,v2,draft", "Exported by,kim,2027-01-02", "Site,north"):
        assert get_column(write_and_read(tmp_path, "a.csv", title + body), "text") == ["roll to 3"]
    with pytest.raises(InputError, match=r"line 1: .*looks like data"):
        write_and_read(tmp_path, "a.csv", "halt,stop" + body)


def test_split_flag_or_nested_split_key_is_detected(tmp_path):
    def make_jsonl(*extras):
        return to_jsonl_bytes([{"text": "go", "target": {"tool": "go"}} | extra for extra in extras])

    with pytest.raises(InputError, match=r"line 2: .*'is_test' is true"):
        write_and_read(tmp_path, "a.jsonl", make_jsonl({"is_test": False}, {"is_test": True}))
    nested = make_jsonl({"info": {"set": "train"}}, {"info": {"set": "test"}})
    with pytest.raises(InputError, match="--split-column 'info'"):
        write_and_read(tmp_path, "a.jsonl", nested)
    assert get_column(write_and_read(tmp_path, "a.jsonl", nested, split_column="info"), "split") == ["train", "test"]
    assert len(write_and_read(tmp_path, "a.jsonl", make_jsonl({"status": "valid", "valid": True}))) == 1


def test_json_string_or_null_arguments_are_unwrapped(tmp_path):
    records = [{"text": "go", "target": {"tool": "go", "arguments": value}} for value in ('{"bay":2}', None)]
    rows = write_and_read(tmp_path, "a.jsonl", to_jsonl_bytes(records))
    assert get_column(rows, "target") == ['{"tool":"go","bay":2}', '{"tool":"go"}']


def test_significant_trailing_zero_is_not_dropped(tmp_path):
    with pytest.raises(InputError, match=r"'3.20', whose trailing zero.*'build:text'"):
        write_and_read(tmp_path, "a.csv", "text,tool,build\nflash 3.20,flash,3.20\n")
    with pytest.raises(InputError, match=r"line 2: .*'2.10', whose trailing zero"):
        read_values(tmp_path, ["2.10", "2.9"], header="build")
    [row] = write_and_read(tmp_path, "a.csv", "text,tool,build:text\nflash 3.20,flash,3.20\n")
    assert row["target"] == '{"tool":"flash","build":"3.20"}'


def test_record_keys_merge_across_case_and_quoting(tmp_path):
    extras = [{"Level": 1}, {"level": "5"}, {"level": 7.0}]
    rows = write_and_read(
        tmp_path, "a.jsonl", to_jsonl_bytes([{"text": "up 1, 5 or 7", "tool": "lift"} | extra for extra in extras])
    )
    assert get_column(rows, "target") == [f'{{"tool":"lift","level":{level}}}' for level in (1, 5, 7)]


def test_mixed_json_types_are_rejected(tmp_path):
    with pytest.raises(InputError, match="mixes 'top' with 1"):
        read_values(tmp_path, [1, "top"], "jsonl")


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (datetime.time(0, 2, 5), "mm:ss", "02:05"),
        (datetime.time(0, 2), "m:ss", "2:00"),
        (datetime.time(19, 30), "h:mm AM/PM", "19:30"),
        (datetime.timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
        (datetime.timedelta(minutes=90), "[mm]:ss", "90:00"),
    ],
)
def test_time_cell_follows_number_format(tmp_path, value, number_format, expected):
    grid = [["text", "tool", "args.span"], ["wait", "wait", value]]
    [row] = write_and_read(
        tmp_path, "a.xlsx", to_xlsx_bytes(grid, edit=lambda sheet: setattr(sheet["C2"], "number_format", number_format))
    )
    assert json.loads(row["target"])["span"] == expected


def test_cached_zero_requires_calculated_workbook(tmp_path):
    workbook = to_xlsx_bytes([["text", "tool", "level"], ["down to 0", "lift", "=1-1"]])
    workbook = rewrite_zip_parts(
        workbook, {"xl/worksheets/sheet1.xml": lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", xml)}
    )
    with pytest.raises(InputError, match=r"line 2: .*formula"):
        write_and_read(tmp_path, "a.xlsx", workbook)
    assert write_and_read(tmp_path, "a.xlsx", workbook, ignore_columns="level")[0]["target"] == '{"tool":"lift"}'
    workbook = rewrite_zip_parts(workbook, {"xl/workbook.xml": lambda xml: xml.replace(b'fullCalcOnLoad="1"', b"")})
    assert write_and_read(tmp_path, "a.xlsx", workbook)[0]["target"] == '{"tool":"lift","level":0}'


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("name", ["arguments", "Parameters"])
def test_arguments_column_is_unpacked(tmp_path, suffix, name):
    grid = [["text", "tool", name], ["go", "move", '{"bay": 4}'], ["halt", "stop", "{}"]]
    rows = write_and_read(tmp_path, f"a.{suffix}", serialize_grid(grid, suffix))
    assert get_column(rows, "target") == ['{"tool":"move","bay":4}', '{"tool":"stop"}']


def test_workbook_cells_are_read_as_displayed(tmp_path):
    def format_sheet(sheet):
        sheet["D2"].number_format, sheet["E2"].number_format = "000", "0%"
        sheet.merge_cells("C2:C3")

    grid = [
        [None, "text", "tool", "args.code", "args.level", "args.at", "args.sum"],
        [None, 42, "set", 7, 0.07, datetime.time(7, 30), 0.1 + 0.2],
    ]
    rows = write_and_read(tmp_path, "a.xlsx", to_xlsx_bytes([*grid, [None, "again"]], edit=format_sheet))
    assert get_column(rows, "text") == ["42", "again"]
    assert get_column(rows, "target") == [
        '{"tool":"set","at":"07:30:00","code":"007","level":"7%","sum":0.3}',
        '{"tool":"set"}',
    ]


def test_uncalculated_formula_is_rejected(tmp_path):
    for cells, line in [(["=1+1", 4], 2), (["=1+1"], 2)]:
        with pytest.raises(InputError, match=f"line {line}: .*formula"):
            read_values(tmp_path, cells, "xlsx")


def test_typed_columns_preserve_values(tmp_path):
    arrow_table = pa.table(
        {
            "text": ["bay 4, code 42, 2027-01-02, level 1, speed 0.7", "level 0.5"],
            "tool": pa.array(["set", "set"]).dictionary_encode(),
            "bay": [4.0, None],  # as pandas stores integers with blanks
            "code": ["42", None],
            "day": [datetime.date(2027, 1, 2), None],
            "level": [1.0, 0.5],
            "speed": pa.array([0.7, float("nan")], pa.float32()),
        }
    )
    assert get_column(write_and_read(tmp_path, "a.parquet", to_parquet_bytes(arrow_table)), "target") == [
        '{"tool":"set","bay":4,"code":"42","day":"2027-01-02","level":1,"speed":0.7}',
        '{"tool":"set","level":0.5}',
    ]


@pytest.mark.parametrize("names", [["ada"], ["ada", "bo", "night shift"], ["Ольга", "李明", None]])
@pytest.mark.parametrize("has_bay", [False, True])
def test_single_tool_file_rejects_unmentioned_words(tmp_path, names, has_bay):
    grid = [["text", "tool", "who", "bay"]]
    grid += [[f"{('go', 'roll')[n % 2]} to {7 * n}", "move", names[n % len(names)], 7 * n] for n in range(12)]
    content = to_csv_bytes([row[: 3 + has_bay] for row in grid])
    with pytest.raises(InputError, match=r"--ignore-column 'who', or name it 'args.who'"):
        write_and_read(tmp_path, "a.csv", content)
    assert "who" not in write_and_read(tmp_path, "a.csv", content, ignore_columns="who")[0]["target"]
