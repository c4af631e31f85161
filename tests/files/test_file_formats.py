import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from file_helpers import (
    collect_rows,
    get_column,
    get_text_target_pairs,
    rewrite_zip_parts,
    serialize_grid,
    to_csv_bytes,
    to_jsonl_bytes,
    to_parquet_bytes,
    to_xlsx_bytes,
    write_and_read,
)

import commandset
from commandset.errors import InputError
from commandset.files.intake import Intake
from commandset.files.options import ReadOptions
from commandset.files.reading import read_file
from commandset.utils.row_schema import CHUNK_ROWS

FORMATS = ["csv", "tsv", "xlsx", "jsonl", "json", "parquet"]
STOP, MOVE = '{"tool":"stop"}', '{"tool":"move","bay":4,"speed":0.7}'
CLEAN_CSV = "text,tool,bay,speed\nhalt,stop,,\ngo 4 at 0.7,move,4,0.7\n"
EXPECTED_ROWS = [("halt", STOP), ("go", MOVE)]
RECORDS = [{"text": text, "target": json.loads(target)} for text, target in EXPECTED_ROWS]


@pytest.mark.parametrize("suffix", FORMATS)
def test_texts_are_preserved_and_targets_canonicalized(tmp_path, suffix):
    texts = ["None", "NA", "007", "2027-01-02", "a\n=>b", 'say "hi", then; go', "x" * 5000, " cafe\u0301 "]
    target = ' { "speed": 0.7, "tool": "move", "bay": 4 }'
    grid = [["bay", "Text", " target ", "split"], *(["wrong", text, target, "Test-OOD"] for text in texts)]
    grid[1][3] = ""
    rows = write_and_read(tmp_path, f"a.{suffix.upper()}", serialize_grid(grid, suffix))
    assert get_text_target_pairs(rows) == [(text, MOVE) for text in [*texts[:-1], "café"]]
    assert get_column(rows, "split") == [None] + ["test_ood"] * 7
    assert set(get_column(rows, "source")) == {str(tmp_path / f"a.{suffix.upper()}")}


@pytest.mark.parametrize(
    ("suffix", "lines"), [("csv", [2, 4]), ("xlsx", [2, 3]), ("jsonl", [1, 2]), ("json", [2, 6]), ("parquet", [1, 2])]
)
def test_rows_and_errors_report_record_start_line(tmp_path, suffix, lines):
    grid = [["text", "target"], ["two\nlines", STOP], ["halt", STOP]]
    assert get_column(write_and_read(tmp_path, f"a.{suffix}", serialize_grid(grid, suffix)), "line") == lines
    grid[2][1] = '{"tool":'
    with pytest.raises(InputError, match=rf"a\.{suffix}, line {lines[1]}: .* is not JSON"):
        write_and_read(tmp_path, f"a.{suffix}", serialize_grid(grid, suffix))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (" ", STOP, "text is empty"),
        ("a\x01", STOP, "reserved"),
        ("go", "", "'go' has no target"),
        ("go", "stop", "--tool-column"),
        ("go", '{"bay":4}', "names no tool"),
        ("go", json.dumps(STOP), "names no tool"),
        ("go", '{"tool":"move","bay":4,"bay":5}', "occurs twice"),
        ("go", '{"tool":"move","bay":NaN}', "nan"),
        ("go", '{"tool":"move","bay":"\\u0002"}', "reserved"),
        ("go", '{"tool":"move","bay":"\\ud800"}', "surrogate"),
        ("go", '{"tool":"move","bay":4} and more', "not JSON"),
    ],
)
def test_invalid_row_is_rejected_with_line(tmp_path, suffix, text, target, message):
    grid = [["text", "target"], ["a", '{"tool":"move","bay":1}'], [text, target], ["b", STOP]]
    with pytest.raises(InputError, match=message) as exception_info:
        write_and_read(tmp_path, f"a.{suffix}", serialize_grid(grid, suffix))
    assert exception_info.value.line == (3 if suffix == "csv" else 2)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN_CSV,
        CLEAN_CSV.replace("\n", "\r\n"),
        CLEAN_CSV.replace("\n", "\r"),
        CLEAN_CSV.strip(),
        CLEAN_CSV.replace(",", ";"),
        CLEAN_CSV.replace(",", "\t"),
        CLEAN_CSV.replace(",", ", "),
        CLEAN_CSV.replace(",", ";").replace(";0.7", ";0,7"),
        "Exported by:,move\nRobot log,May 2027,,\n" + CLEAN_CSV,
        "sep=;\n" + CLEAN_CSV.replace(",", ";"),
        "Commands, logged; in May\n\n" + CLEAN_CSV,
        CLEAN_CSV.replace("\n", "\n\n,,,\n  \n"),
        CLEAN_CSV.replace("\n", ",\n"),
        CLEAN_CSV.replace("stop,,", "stop"),
        CLEAN_CSV.replace("text,tool,bay,speed", " Text ,TOOL,Bay,SPEED"),
        CLEAN_CSV.replace("go ", "text,tool,bay,speed\ngo "),
        ",text,tool,bay,speed\n0,halt,stop,,\n1,go 4 at 0.7,move,4.0,7E-01\n",
        "text,tool,bay,speed\nhalt,stop,,,\ngo 4 at 0.7,move,4,0.7,\n",
    ],
)
def test_csv_dialects_yield_same_rows(tmp_path, content):
    assert get_text_target_pairs(write_and_read(tmp_path, "a.csv", content)) == [("halt", STOP), ("go 4 at 0.7", MOVE)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,tool\n"go,move\nhalt,stop\n', "line 2: a quote .* not closed"),
        ('text,tool\nwait,stop\n"go,move\nhalt,stop\nsay 5",stop\n', "line 3: a quote .* 2 line"),
        ('text,tool,bay\n"go,move,4\ncut 5",cut,\n', "line 2: a quote .* 1 line"),
        ("text,tool,bay\nhalt,stop,\nnow, halt,stop,\n", "line 3: .* 4 cells and the header has 3"),
        (f"text,target\ngo,{MOVE}\n", "line 2: .* Put the whole cell in quotes"),
        ("text,tool,\nhalt,stop,4\n", "line 2: '4' is in column 3, which has no name"),
        ("text,tool,Text\nhi,say,hi\n", "line 1: .* twice.*args.text"),
        ("text,tool,bay,bay\ngo,move,1,2\n", "line 1: .*'bay' occurs twice"),
        ("Log\ncommand,intent\ngo,move\n", "line 2: the columns are .'command', 'intent'.*--text-column"),
        (f"go,{STOP}\ntext,target\nhalt,{STOP}\n", "line 1: .* above the header"),
        (CLEAN_CSV + "Total,,4,\n", "line 4: the row 'Total' has no tool"),
        ("dock now,dock,1\ntext,tool,bay\ngo,move,4\n", "line 1: .* above the header"),
        ("Log\nhalt,Stop\ntext,tool,bay\nwait,Stop,\n", "line 2: .* above the header"),
        (CLEAN_CSV + "text,tool,room\nin,enter,5\n", "line 4: .* second header"),
        (CLEAN_CSV + "Tool,Room,Text,a,b\nenter,5,in,,\n", "line 4: .* second header"),
        (CLEAN_CSV + "run, please,move,4\n", "line 4: .*has the tool 'please'"),
        ("text,tool,bay,speed\ngo 3,move,3\nrun at 1.5,move,1,5\n", "line 3: .*1,5 may be one number"),
        ("text,tool\n#NAME?,stop\n", "line 2: .* spreadsheet error"),
        ("text,tool,split\nhalt,stop,all\n", "line 2: 'all' cannot name a split"),
    ],
)
def test_ambiguous_or_misaligned_csv_is_rejected(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        write_and_read(tmp_path, "a.csv", content)


def test_short_rows_and_tool_values_are_not_misaligned(tmp_path):
    content = "text,tool,bay,args.speed\ngo 3,move,3\nrush to 4,move,4,2\nno more,cancel,move\nhalt, stop\n"
    assert get_column(write_and_read(tmp_path, "a.csv", content), "target")[1:] == [
        '{"tool":"move","bay":4,"speed":2}',
        '{"tool":"cancel","bay":"move"}',
        STOP,
    ]


def test_tsv_quotes_are_literal_unless_enclosing_cell(tmp_path):
    rows = write_and_read(tmp_path, "a.tsv", 'text\ttool\n"halt" now\tstop\n"a\t""b"""\tstop\nwait\tstop\n')
    assert (get_column(rows, "text"), get_column(rows, "line")) == (['"halt" now', 'a\t"b"', "wait"], [2, 3, 4])


def test_csv_cell_may_contain_newline(tmp_path):
    rows = write_and_read(tmp_path, "a.csv", 'text,tool,args.message,split\r\n\r\n"hi,\r\nyou",say,"two\r\nlines",\r\n')
    assert get_text_target_pairs(rows) == [("hi,\nyou", '{"tool":"say","message":"two\\nlines"}')]


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl"])
def test_encoding_is_never_detected_automatically(tmp_path, suffix):
    text = f"text,target\nhalt,{STOP}\ncafé,{STOP}"
    if suffix != "csv":
        text = f'\n{{"text":"halt","target":{STOP}}}\n{{"text":"café","target":{STOP}}}'
    for encoding, location in [("cp1252", ", line 3"), ("utf-16", ", line 1"), ("utf-16-be", "")]:
        with pytest.raises(InputError, match=f"{suffix}{location}.*--encoding"):
            write_and_read(tmp_path, f"a.{suffix}", text.encode(encoding))
        assert write_and_read(tmp_path, f"a.{suffix}", text.encode(encoding), encoding=encoding)[1]["text"] == "café"
    for unknown_encoding in ("latin-99", "base64"):
        with pytest.raises(InputError, match="--encoding"):
            write_and_read(tmp_path, f"a.{suffix}", text, encoding=unknown_encoding)


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps({"version": 1, "tools": [{"name": "stop"}], "data": RECORDS}),
        "\r\n\r\n".join("\ufeff" + json.dumps(record, indent=2) for record in RECORDS),
        to_jsonl_bytes([{"Text": "halt", "tool": "stop"}, {"target": MOVE, "text": "go"}]),
    ],
)
def test_json_structure_is_detected_from_content(tmp_path, suffix, content):
    assert get_text_target_pairs(write_and_read(tmp_path, f"a.{suffix}", content)) == EXPECTED_ROWS


def test_json_keys_assign_splits(tmp_path):
    content = json.dumps({"train": RECORDS[:1], "val": [], "test": RECORDS[1:]})
    assert get_column(write_and_read(tmp_path, "a.json", content), "split") == ["train", "test"]
    assert get_column(write_and_read(tmp_path, "a.json", content, resplit=True), "split") == [None, None]


def test_wrapper_object_keys_are_all_reported(tmp_path):
    document = {"about": {"by": [{"name": "{x}"}]}, "train": RECORDS[:1], "test": {"rows": RECORDS[1:]}}
    (path := tmp_path / "a.json").write_text(json.dumps(document, indent=1))
    rows = collect_rows(read_file(path, intake=Intake(notes := [])))
    assert (get_text_target_pairs(rows), get_column(rows, "split"), get_column(rows, "line")) == (
        EXPECTED_ROWS,
        ["train", "test"],
        [10, 19],
    )
    assert notes == [
        "a.json, key 'about' was skipped: it holds no rows.",
        "a.json, key 'train' was taken as the split train, with 1 row.",
        "a.json, key 'test.rows' was taken as the split test, with 1 row.",
    ]
    for extra_keys in ({"test": ["go"]}, {"test": {"text": ["go"], "tool": ["move"]}}, {"more": [{"said": "go"}]}):
        with pytest.raises(InputError, match=f"key '{next(iter(extra_keys))}'"):
            write_and_read(tmp_path, "a.json", json.dumps({"data": RECORDS} | extra_keys))


def test_json_array_error_reports_record_line(tmp_path):
    lines = ["[", *[json.dumps(RECORDS[0]) + ","] * 3, '{"text": "a", "text": "b"}', "]"]
    for last_record, message in [(lines[4], "occurs twice"), ('{"text" "a"}', "not valid JSON")]:
        with pytest.raises(InputError, match=f"line 5: .*{message}"):
            write_and_read(tmp_path, "a.json", "\n".join([*lines[:4], last_record, "]"]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text":"a","text":"b","target":"{\\"tool\\":\\"stop\\"}"}', "occurs twice"),
        ('{"text":"\\udc00","target":"{\\"tool\\":\\"stop\\"}"}', "surrogate"),
        ('{"text":7,"target":"{\\"tool\\":\\"stop\\"}"}', "not a string"),
        ('{"text":"a","target":"x",}', "last comma"),
        ('{"text":"a"', "not valid JSON"),
        ('{"text":"a"}', "the columns are"),
        ('"halt"', "is not a row"),
    ],
)
def test_invalid_jsonl_line_is_rejected(tmp_path, line, message):
    valid_lines = to_jsonl_bytes([{"text": "halt", "target": STOP}] * 3)
    with pytest.raises(InputError, match=f"line 4: .*{message}"):
        write_and_read(tmp_path, "a.jsonl", valid_lines + line.encode() + b"\n" + valid_lines)


def test_split_key_in_later_record_is_preserved(tmp_path):
    records = [{"text": "halt", "target": STOP}] * 5 + [{"text": "go", "target": MOVE, "Split": "test"}]
    assert get_column(write_and_read(tmp_path, "a.jsonl", to_jsonl_bytes(records)), "split") == [None] * 5 + ["test"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_options_map_custom_column_names(tmp_path, suffix):
    grid = [
        ["Said", "intent", "text", "target", "fold", "who"],
        ["say hi in the hall", "say", "hi", "hall", "dev", "me"],
    ]
    content, name = serialize_grid(grid, suffix), f"a.{suffix}"
    options = {"text_column": "said", "tool_column": "intent", "ignore_columns": ["WHO"]}
    [row] = write_and_read(tmp_path, name, content, split_column="fold", **options)
    assert (row["text"], row["split"]) == ("say hi in the hall", "dev")
    assert row["target"] == '{"tool":"say","target":"hall","text":"hi"}'
    assert write_and_read(tmp_path, name, content, split_column="fold", resplit=True, **options) == [
        row | {"split": None}
    ]
    with pytest.raises(InputError, match="--split-column names 'flod'"):
        write_and_read(tmp_path, name, content, split_column="flod", **options)
    with pytest.raises(InputError, match="--text-column names 'siad'"):
        write_and_read(tmp_path, name, content, text_column="siad")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", ""),
        ("a.csv", "text,target\n,\n"),
        ("a.json", "[]"),
        ("a.jsonl", "\n"),
        ("a.xlsx", to_xlsx_bytes([])),
        ("a.parquet", to_parquet_bytes(pa.table({"text": ["a"], "target": [STOP]})[:0])),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_empty_file_is_rejected(tmp_path, name, content):
    with pytest.raises(InputError, match="holds no rows"):
        write_and_read(tmp_path, name, content)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json", "parquet"])
def test_large_files_are_read_completely_in_chunks(tmp_path, suffix):
    row_count = 2 * CHUNK_ROWS + 5
    grid = [
        ["text", "target"],
        *([f"go {index} {'.' * 90}", f'{{"tool":"move","bay":{index}}}'] for index in range(row_count)),
    ]
    (path := tmp_path / f"a.{suffix}").write_bytes(serialize_grid(grid, suffix))
    tables = list(read_file(path))
    assert max(map(len, tables)) < 1.5 * CHUNK_ROWS
    table = pa.concat_tables(tables)
    assert table["target"].to_pylist() == [row[1] for row in grid[1:]]
    first_line, step = {"csv": (2, 1), "json": (2, 4)}.get(suffix, (1, 1))
    assert table["line"].to_pylist() == list(range(first_line, first_line + step * row_count, step))


def test_parquet_accepts_small_and_empty_row_groups(tmp_path):
    table = pa.table({"text": ["halt", "go"], "target": [STOP, MOVE]})
    with pq.ParquetWriter(tmp_path / "a.parquet", table.schema) as writer:
        for row_group in (table[:0], table[:1], table[:0], table[1:]):
            writer.write_table(row_group)
    assert (
        get_text_target_pairs(write_and_read(tmp_path, "b.parquet", (tmp_path / "a.parquet").read_bytes()))
        == EXPECTED_ROWS
    )


def test_workbook_sheets_are_read_with_splits(tmp_path):
    sheets = {
        "Notes": [["Logged in May"], ["One row a command"]],
        "Monday": [[], [None, "Log"], [None, "text", "tool"], [None, "halt", "stop"]],
        "Empty": [],
        "Test": [["target", "text"], [MOVE, "go"]],
    }
    rows = write_and_read(tmp_path, "a.xlsx", to_xlsx_bytes(sheets=sheets))
    assert (get_text_target_pairs(rows), get_column(rows, "split"), get_column(rows, "line")) == (
        EXPECTED_ROWS,
        [None, "test"],
        [4, 2],
    )
    sheets["More"] = [["wait", "stop"]]
    with pytest.raises(InputError, match=r"sheet 'More', line 1.*--sheet"):
        write_and_read(tmp_path, "a.xlsx", to_xlsx_bytes(sheets=sheets))
    assert (
        get_text_target_pairs(write_and_read(tmp_path, "a.xlsx", to_xlsx_bytes(sheets=sheets), sheet="monday"))
        == EXPECTED_ROWS[:1]
    )
    with pytest.raises(InputError, match="--sheet names 'Friday'"):
        write_and_read(tmp_path, "a.xlsx", to_xlsx_bytes(sheets=sheets), sheet="Friday")


@pytest.mark.filterwarnings("error")
def test_wrong_dimension_and_extension_raise_no_warning(tmp_path):
    extension = b'<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"/></extLst></worksheet>'

    def edit_sheet_xml(xml):
        assert b'"A1:B3"' in xml
        return xml.replace(b'"A1:B3"', b'"A1"').replace(b"</worksheet>", extension)

    content = rewrite_zip_parts(
        to_xlsx_bytes([["text", "target"], *EXPECTED_ROWS]), {"xl/worksheets/sheet1.xml": edit_sheet_xml}
    )
    assert get_text_target_pairs(write_and_read(tmp_path, "a.xlsx", content)) == EXPECTED_ROWS


def test_hidden_sheet_is_read_only_by_name(tmp_path):
    sheets = {"Old": [["text", "tool"], ["halt", "move"]], "New": [["text", "tool"], ["halt", "stop"]]}
    content = to_xlsx_bytes(sheets=sheets, edit=lambda sheet: setattr(sheet, "sheet_state", "hidden"))
    assert get_column(write_and_read(tmp_path, "a.xlsx", content, sheet="old"), "target") == ['{"tool":"move"}']
    assert (
        get_text_target_pairs(collect_rows(read_file(tmp_path / "a.xlsx", intake=Intake(notes := []))))
        == EXPECTED_ROWS[:1]
    )
    assert notes == [
        "a.xlsx, sheet 'Old' was skipped: it is hidden, and only --sheet reads such a sheet.",
        "a.xlsx, sheet 'New' was read, with 1 row.",
    ]


@pytest.mark.parametrize("rows", [[["Text"], ["wait"]], [["wait"], ["hold on"]]])
def test_unlabelled_sheet_is_rejected(tmp_path, rows):
    content = to_xlsx_bytes(sheets={"Done": [["text", "tool"], ["halt", "stop"]], "Stops": rows})
    with pytest.raises(InputError, match=r"sheet 'Stops', line 1.*hide it"):
        write_and_read(tmp_path, "a.xlsx", content)


def test_unassigned_sheet_with_train_sheet_is_rejected(tmp_path):
    content = to_xlsx_bytes(sheets={name: [["text", "tool"], [name, "stop"]] for name in ("Training", "Abnahme")})
    with pytest.raises(InputError, match=r"sheet 'Abnahme' has no split but the other rows are in train.*--resplit"):
        write_and_read(tmp_path, "a.xlsx", content)
    assert get_column(write_and_read(tmp_path, "a.xlsx", content, resplit=True), "split") == [None, None]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(("role", "call"), [("target", STOP), ("tool", "stop")])
def test_unmapped_split_column_error_has_working_hints(tmp_path, suffix, role, call):
    content = serialize_grid([["text", role, "fold"], ["halt", call, "train"], ["wait", call, "eval"]], suffix)
    with pytest.raises(InputError, match=r"--split-column 'fold', or pass --ignore-column 'fold'"):
        write_and_read(tmp_path, f"a.{suffix}", content)
    assert get_column(write_and_read(tmp_path, f"a.{suffix}", content, split_column="fold"), "split") == [
        "train",
        "eval",
    ]
    assert get_column(write_and_read(tmp_path, f"a.{suffix}", content, ignore_columns="fold"), "target") == [STOP] * 2


def test_ignored_split_column_is_not_argument(tmp_path):
    with pytest.raises(InputError, match="--ignore-column 'fold'"):
        write_and_read(tmp_path, "a.csv", "text,tool,fold\nhalt,stop,train\nwait,stop,test\n", resplit=True)


def test_build_notes_describe_each_sheet(tmp_path):
    sheets = {name: [["text", "tool"], [f"halt {index}", "stop"]] for index, name in enumerate(["Dev team", "Test"])}
    (tmp_path / "a.xlsx").write_bytes(to_xlsx_bytes(sheets=sheets))
    notes = commandset.build(tmp_path / "a.xlsx", output=tmp_path / "out").report["build"]["notes"]
    assert "a.xlsx, sheet 'Dev team' was read, with 1 row." in notes
    assert "a.xlsx, sheet 'Test' was taken as the split test, with 1 row." in notes


def test_nested_split_key_is_detected(tmp_path):
    content = to_jsonl_bytes([RECORDS[0] | {"meta": {"split": name}} for name in ("train", "test")])
    with pytest.raises(InputError, match="--split-column 'meta'"):
        write_and_read(tmp_path, "a.jsonl", content)
    assert get_column(write_and_read(tmp_path, "a.jsonl", content, split_column="meta"), "split") == ["train", "test"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"text,tool", "cannot be read as a workbook"),
        ("a.parquet", b"text,tool", "cannot be read as Parquet"),
        ("a.docx", to_csv_bytes([["text"]]), "does not end in .csv"),
    ],
)
def test_wrong_file_format_is_rejected(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        write_and_read(tmp_path, name, content)


def test_utf8_file_rejects_legacy_encoding(tmp_path):
    (tmp_path / "a.csv").write_text("text,tool\ngrün,go\n", encoding="utf-8")
    with pytest.raises(InputError, match="would be decoded incorrectly as cp1252"):
        list(read_file(tmp_path / "a.csv", ReadOptions(encoding="cp1252")))


def test_reordered_second_header_is_rejected(tmp_path):
    (tmp_path / "a.csv").write_text("text,tool,a,b\ngo,go,1,2\ntext,tool,b,a\nrun,go,2,1\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"line 3: .* is a second header"):
        list(read_file(tmp_path / "a.csv"))


def test_parquet_list_of_nulls_is_read(tmp_path):
    targets = [{"tool": "move", "via": [None] * 3, "speed": 0.5}]
    target_type = pa.struct({"tool": pa.string(), "via": pa.list_(pa.null()), "speed": pa.float32()})
    content = to_parquet_bytes(pa.table({"text": ["go"], "target": pa.array(targets, target_type)}))
    [row] = write_and_read(tmp_path, "a.parquet", content)
    assert row["target"] == '{"tool":"move","speed":0.5,"via":[null,null,null]}'


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb'<c (r="\w+")( [^>]*)>', rb"<c\2 \1>", xml).replace(b'"', b"'"),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
    ],
    ids=["no references", "reordered attributes", "namespace prefix"],
)
def test_noncanonical_cell_xml_keeps_number_formats(tmp_path, rewrite):
    grid = [["text", "tool", "code"], ["dial 007", "dial", 7]]
    workbook = to_xlsx_bytes(grid, edit=lambda sheet: setattr(sheet["C2"], "number_format", "000"))
    [row] = write_and_read(tmp_path, "a.xlsx", rewrite_zip_parts(workbook, {"xl/worksheets/sheet1.xml": rewrite}))
    assert row["target"] == '{"tool":"dial","code":"007"}'


def test_padded_tool_cell_is_not_misaligned(tmp_path):
    rows = write_and_read(tmp_path, "a.csv", "text,tool\nhalt, stop \nwait,stop\nonward,go\n")
    assert get_column(rows, "target") == [STOP, STOP, '{"tool":"go"}']


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (5 / 1440, "[Red]mm:ss", "05:00"),
        (0.3125, "[Red]h:mm:ss", "07:30:00"),
        (-0.25, "h:mm", "-06:00"),
        (-1.5, "[h]:mm;[Red]-[h]:mm", "-36:00"),
        (-5 / 1440, "mm:ss", "-05:00"),
        (-0.25, r"0.00\ \s", "-0.25"),
        (-0.25, "[White]0.00_s", "-0.25"),
        (1e20, "[h]:mm", "1e+20"),
    ],
)
def test_time_formats_keep_sign_and_fields(tmp_path, value, code, text):
    grid = [["text", "tool", "time:text"], ["wait", "wait", value]]
    workbook = to_xlsx_bytes(grid, edit=lambda sheet: setattr(sheet["C2"], "number_format", code))
    assert json.loads(write_and_read(tmp_path, "a.xlsx", workbook)[0]["target"])["time"] == text


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"])
def test_malformed_workbook_xml_is_rejected(tmp_path, part):
    workbook = to_xlsx_bytes([["text", "tool"], ["go if a or b", "go"], ["halt", "stop"]])
    corruptions = {
        "xl/worksheets/sheet1.xml": lambda xml: xml.replace(b'<c r="A3"', b'<x <c r="A3"'),
        "xl/sharedStrings.xml": lambda xml: xml.replace(b"a or b", b"a <b"),
    }
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        write_and_read(tmp_path, "a.xlsx", rewrite_zip_parts(workbook, {part: corruptions[part]}))
