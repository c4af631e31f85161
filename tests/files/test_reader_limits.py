import numpy as np
import pyarrow as pa
import pytest
from file_helpers import (
    collect_rows,
    rewrite_zip_parts,
    to_jsonl_bytes,
    to_parquet_bytes,
    to_xlsx_bytes,
    write_and_read,
)
from fuzz_files import run_fuzz_case

from commandset.errors import InputError
from commandset.files.reading import read_rows
from commandset.limits import MAX_RECORD_BYTES, MAX_ROW_CHARACTERS

STOP = '{"tool":"stop"}'
VALID_LINE = to_jsonl_bytes([{"text": "halt", "target": STOP}]).decode()
SHEET_PART = "xl/worksheets/sheet1.xml"
NAMESPACE = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
WORKBOOK = to_xlsx_bytes([["text", "tool"], ["halt", "stop"]])


@pytest.mark.parametrize(
    ("name", "prefix", "repeated", "message"),
    [
        ("a.csv", "", "x", "line 1: .*longer than"),
        ("a.csv", "text,tool\nhalt,stop\n", ",", "line 3: .*longer than"),
        ("a.csv", 'text,tool\nhalt,stop\n"', "x" * 99 + "\n", "line 3: .*longer than"),
        ("a.csv", "text,tool\nhalt,stop\n", '"' + "x" * 99 + '\n",', "line 3: .*longer than"),
        ("a.jsonl", VALID_LINE + '{"text":"', "x", "line 2: .*longer than"),
        ("a.jsonl", VALID_LINE + '{"text":[', "1234567,", "line 2: .*longer than"),
        ("a.jsonl", VALID_LINE + '{"text":', "[", "line 2: .*nested deeper"),
        ("a.json", "", '{"a":', "line 1: .*nested deeper"),
        ("a.json", '[{"id":', "9", "line 1: .*digits"),
    ],
)
@pytest.mark.slow
def test_oversized_record_is_rejected(tmp_path, name, prefix, repeated, message):
    with pytest.raises(InputError, match=message):
        write_and_read(tmp_path, name, prefix + repeated * (7 * MAX_RECORD_BYTES // len(repeated)))


def test_long_unused_column_is_accepted(tmp_path):
    assert len(write_and_read(tmp_path, "a.csv", "text,target,log\n" + f"halt,{STOP},{'x' * 3_000_000}\n" * 9)) == 9


def test_too_many_columns_are_rejected(tmp_path):
    with pytest.raises(InputError, match="3,002 columns"):
        write_and_read(tmp_path, "a.csv", "text,tool" + "," * 3000 + "\nhalt,stop\n")


def test_python_values_over_limits_are_rejected():
    cyclic_list = []
    cyclic_list.append(cyclic_list)
    for value, message in [(cyclic_list, "nested deeper"), (10**5000, "digits"), ("x" * MAX_ROW_CHARACTERS, "limit")]:
        rows = [{"text": "go", "target": {"tool": "move", "to": destination}} for destination in (1, value)]
        with pytest.raises(InputError, match=f"line 2: .*{message}"):
            collect_rows(read_rows(rows))
    for value in (cyclic_list, 10**5000, "x" * (MAX_ROW_CHARACTERS + 1)):
        with pytest.raises(InputError, match="line 1: the text"):
            collect_rows(read_rows([{"text": value, "target": STOP}]))


def build_workbook_with_rows(rows, **parts):
    return rewrite_zip_parts(
        WORKBOOK, {SHEET_PART: lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>"), **parts}
    )


def test_workbook_decompression_bombs_are_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr("commandset.files.limits.MAX_DECOMPRESSED_BYTES", 2**22)
    with pytest.raises(InputError, match="decompresses to more"):
        write_and_read(tmp_path, "a.xlsx", build_workbook_with_rows(b" " * 2**23))
    strings = {"xl/sharedStrings.xml": lambda _: b"<sst %s><si><t>%s</t></si></sst>" % (NAMESPACE, b"x" * 2**20)}
    content_type = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    override_xml = b'<Override PartName="/xl/sharedStrings.xml" ContentType="%s"/></Types>' % content_type
    strings["[Content_Types].xml"] = lambda xml: xml.replace(b"</Types>", override_xml)
    with pytest.raises(InputError, match="decompresses to more"):
        write_and_read(
            tmp_path, "a.xlsx", build_workbook_with_rows(b'<row><c t="s"><v>0</v></c></row>' * 100, **strings)
        )


@pytest.mark.parametrize(
    "rows",
    [b'<row><c r="XFD1048576"><v>1</v></c></row>', b'<row r="1000000">' + b"<c/>" * 900 + b"<c><v>1</v></c></row>"],
    ids=["by reference", "by position"],
)
def test_distant_cell_is_rejected_before_allocation(tmp_path, rows):
    with pytest.raises(InputError, match="far from the table"):
        write_and_read(tmp_path, "a.xlsx", build_workbook_with_rows(rows))


@pytest.mark.parametrize("nested", [False, True])
def test_parquet_dictionary_bomb_is_rejected(tmp_path, nested):
    repeated_strings = pa.DictionaryArray.from_arrays(np.zeros(500_000, np.int32), ["x" * 90_000])
    target = pa.StructArray.from_arrays([repeated_strings], ["tool"]) if nested else repeated_strings
    table = pa.table({"text": ["go"] * len(repeated_strings), "target": target})
    content = to_parquet_bytes(table, store_schema=False, write_statistics=False)
    with pytest.raises(InputError, match="decompresses to more"):
        write_and_read(tmp_path, "a.parquet", content)


def test_delta_encoded_parquet_respects_size_limit(tmp_path, monkeypatch):
    table = pa.table({"text": ["x" * 50_000] * 100, "target": [STOP] * 100})
    content = to_parquet_bytes(table, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")
    assert len(write_and_read(tmp_path, "a.parquet", content)) == 100
    monkeypatch.setattr("commandset.files.limits.MAX_DECOMPRESSED_BYTES", 2**20)
    with pytest.raises(InputError, match="decompresses to more"):
        write_and_read(tmp_path, "a.parquet", content)


def test_corrupt_parquet_footer_never_aborts_process(tmp_path):
    content = to_parquet_bytes(pa.table({"text": ["halt"], "target": [{"tool": "stop"}]}), store_schema=False)
    footer_offset = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    problems = []
    for offset in range(footer_offset, len(content)):
        for xor_mask in (2, 16):
            try:
                write_and_read(
                    tmp_path,
                    "a.parquet",
                    content[:offset] + bytes([content[offset] ^ xor_mask]) + content[offset + 1 :],
                )
            except InputError as error:
                problems.append(error.problem)
    assert any("histogram" in problem for problem in problems)


@pytest.mark.slow
def test_fuzzed_files_yield_rows_or_input_error(tmp_path):
    outcomes = {
        outcome for case_index in range(1000) for outcome in run_fuzz_case(0, case_index, tmp_path, build_rate=0.05)
    }
    assert {"csv exact", "xlsx rejected", "parquet accepted", "built"} <= outcomes
