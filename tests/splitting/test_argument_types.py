import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import commandset
from commandset import InputError
from helpers import build_rows, build_spec, get_call_by_text, make_row, run_cli, write_file, write_rows


@pytest.mark.parametrize(
    ("first", "second"), [(2, "6"), ("2", 6), (2, "-6.5"), ([2, 3], ["6"]), ({"index": 2.5}, {"index": "6"})]
)
def test_number_and_numeric_string_raise(tmp_path, first, second):
    rows = [make_row("first", "open", valve=first), make_row("other", "shut"), make_row("last", "open", valve=second)]
    with pytest.raises(InputError, match=r"line 3: the argument 'valve.* of 'open' is the .* here, but .* line 1\."):
        commandset.build(write_rows(tmp_path / "log.jsonl", rows), output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_types_are_compared_across_formats_and_calls(tmp_path):
    numbers = write_file(tmp_path / "a.csv", "text,tool,valve\nopen valve 2,open,2\n")
    row = {"text": "shut it, open 6", "target": '[{"tool":"shut"},{"tool":"open","valve":"6"}]'}
    pq.write_table(pa.Table.from_pylist([row]), strings := tmp_path / "b.parquet")
    result = run_cli("build", numbers, strings, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert all(part in result.stderr for part in ("b.parquet", 'the string "6"', "the number 2", "a.csv, line 2"))


def test_declared_type_applies_to_cells_of_all_files(tmp_path):
    numbers = write_file(tmp_path / "a.csv", "text,tool,valve\nopen valve 2,open,2\n")
    strings = write_file(tmp_path / "b.csv", "text,tool,valve\nopen valve 6,open,6\nopen valve main,open,main\n")
    with pytest.raises(InputError, match="declare the argument in a spec"):
        commandset.build(numbers, strings, output=tmp_path / "out")
    calls = get_call_by_text(build_spec(tmp_path, "tools: {open: {args: {valve: string}}}", numbers, strings))
    assert {call["valve"] for call in calls.values()} == {"2", "6", "main"}


@pytest.mark.parametrize(
    "calls",
    [
        [("play", {"album": "1989"}), ("play", {"album": "Low"}), ("play", {"album": "21", "volume": 3})],
        [("play", {"album": "1989"}), ("rate", {"album": 4})],
        [("dim", {"level": 30}), ("dim", {"level": "max"}), ("dim", {"level": "12E3"})],
        [("link", {"source": {"id": 3}, "sink": {"id": "4"}})],
    ],
)
def test_consistent_types_are_kept(tmp_path, calls):
    rows = [make_row(f"command {index}", tool, **args) for index, (tool, args) in enumerate(calls)]
    assert get_call_by_text(build_rows(tmp_path, rows)) == get_call_by_text({"train": rows})


def test_declared_union_type_is_kept(tmp_path):
    rows = [make_row("first", "open", valve=2), make_row("last", "open", valve="6")]
    splits = build_spec(tmp_path, "tools: {open: {args: {valve: {type: [integer, string]}}}}", rows)
    assert get_call_by_text(splits) == get_call_by_text({"train": rows})
