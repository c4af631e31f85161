"""Tests `label` with a trained model, and building a dataset from its review files."""

import csv
import gzip
import json
import random
import unicodedata

import openpyxl
import pandas as pd
import pytest

import commandset
from commandset import InputError
from commandset.files.reading import read_file
from helpers import get_call_by_text, get_split_by_text, make_row, read_splits, run_cli, write_rows

CHECK_COLUMN = "checked (x or no)"
BATTERY_TARGET = '{"tool":"get_battery"}'
parametrize_suffixes = pytest.mark.parametrize("suffix", ["csv", "xlsx"])


def read_review_rows(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [{name: "" if cell is None else cell for name, cell in zip(header, row, strict=True)} for row in rows]


def edit_review(path, get_updates, output_path=None):
    """Apply `get_updates(row)` to each row of `path`, and save it to `output_path`, whose suffix sets the format."""
    rows, output_path = [row | get_updates(row) for row in read_review_rows(path)], output_path or path
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    if output_path.suffix == ".csv":
        with output_path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows(table)
        return output_path
    workbook = openpyxl.load_workbook(path) if path.suffix == ".xlsx" else openpyxl.Workbook()
    for line, values in enumerate(table, 1):
        for column, value in enumerate(values, 1):
            workbook.active.cell(line, column, str(value)).data_type = "s"
    workbook.save(output_path)
    return output_path


@parametrize_suffixes
def test_checked_review_rows_build_dataset(small_model, tmp_path, suffix):
    log, path = tmp_path / "robot.log", tmp_path / "new" / f"review.{suffix}"
    log.write_bytes("\ufeffgo to bay 4\r\n\r\n  go to bay 4 \nwobble the flange\n你好吗\ngo to bay 4".encode())
    summary = run_cli("label", small_model, log, "-o", path).stdout
    assert "Lines without a label: 5, of which 3 are distinct." in summary
    assert "no prediction for 1" in summary
    assert "model-labelled" in summary
    rows = read_review_rows(path)
    assert [(row["text"], int(row["times"]), row[CHECK_COLUMN], row["where"]) for row in rows] == [
        ("你好吗", 1, "", f"{log}, line 5"),
        ("wobble the flange", 1, "", f"{log}, line 4"),
        ("go to bay 4", 3, "", f"{log}, line 1"),
    ]
    answers = commandset.Predictor(small_model, min_confidence=0).answers([row["text"] for row in rows])
    assert [json.loads(row["target"] or "null") for row in rows] == [answer.target for answer in answers]
    assert [float(row["confidence"]) for row in rows] == pytest.approx(
        [answer.confidence for answer in answers], abs=1e-3
    )
    assert [row["model-labelled"] for row in rows] == [row["target"] for row in rows]

    updates_by_text = {"go to bay 4": {CHECK_COLUMN: "x"}, "你好吗": {CHECK_COLUMN: "x", "target": "none"}}
    result = commandset.build(
        edit_review(path, lambda row: updates_by_text.get(row["text"], {})), output=tmp_path / "out"
    )
    assert get_call_by_text(read_splits(result.folder)) == {
        "go to bay 4": {"tool": "move_to", "bay": 4, "speed": 0.4},
        "你好吗": {"tool": "none"},
    }
    assert [(counts["changed"], counts["unchecked"]) for counts in result.report["build"]["reviews"]] == [(1, 1)]
    assert not any("was skipped" in note for note in result.report["build"]["notes"])


def test_workbook_has_review_formatting_and_validation(small_model, tmp_path):
    texts = ["=1+1", "@all", "007", "1/2", "'tis", "TRUE"]
    commandset.label(small_model, texts, output=tmp_path / "r.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "r.xlsx")
    sheet = workbook.active
    assert {(cell.value, cell.data_type, cell.number_format) for cell in sheet["A"][1:]} == {
        (text, "s", "@") for text in texts
    }
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:G7")
    assert sheet.column_dimensions["B"].width > 40
    assert {str(rule.sqref): rule.formula1 for rule in sheet.data_validations.dataValidation} == {
        "B2:B7": "calls!$A$1:$A$4",
        "C2:C7": '"x,no"',
    }
    assert ('{"tool":"move_to","bay":?,"speed":0.4}',) in workbook["calls"].values


def test_csv_escapes_only_formulas_and_convertible_values(small_model, tmp_path):
    escaped_texts = ["=1+1", "+5 m", "-x", "@all", "'tis", "007", "1/2", "1e5", "5 pm", "May 5", "$5", "true", "#N/A"]
    plain_texts = ["bay 4", "marker 5", "2 metres", "may I pass", "a=b; c"]
    commandset.label(small_model, escaped_texts + plain_texts, output=tmp_path / "r.csv")
    assert {row["text"] for row in read_review_rows(tmp_path / "r.csv")} == {
        *("'" + text for text in escaped_texts),
        *plain_texts,
    }


@parametrize_suffixes
def test_any_text_survives_round_trip(small_model, tmp_path, suffix):
    fragments = [*"=+-@'\"#,;|\\_ \t\r\n\x03\x0b\x1b\x7f\x85\xa0\u2028\ufeff\ufffe\uffff<&é\u0301😀你“", "\r\n"]
    fragments += ["007", "1/2", "e5", "TRUE", "#N/A", "text", "target", "messages", "x", "u001b", "u005c"]
    fragments += ["_x001B_", "_x005F_", "x005F", "_x1_", "\\u001b", "sep=;", '{"tool":"stop"}', "say "]
    rng = random.Random(13)
    log_lines = fragments + ["".join(rng.choices(fragments, k=rng.randint(2, 6))) for _ in range(500)]
    texts = {unicodedata.normalize("NFC", text.strip()) for text in log_lines} - {""}
    path = commandset.label(small_model, log_lines, output=tmp_path / f"r.{suffix}").file
    for name in ("reviewed.csv", "reviewed.xlsx"):
        reviewed_path = edit_review(
            path, lambda row: {CHECK_COLUMN: "x", "target": row["target"] or "none"}, tmp_path / name
        )
        assert sorted(text for table in read_file(reviewed_path) for text in table["text"].to_pylist()) == sorted(texts)


@parametrize_suffixes
def test_any_label_survives_round_trip(small_model, tmp_path, suffix):
    message = "a\x1b\x85\uffff\r\\_x001B_ x005F_ “b” \\u001b"
    labelled_source = [make_row("go to bay 4", "say", text=message)]
    path = commandset.label(small_model, labelled_source, output=tmp_path / f"r.{suffix}").file
    edit_review(path, lambda row: {CHECK_COLUMN: "x", "target": row["old label"]})
    assert [json.loads(table["target"][0].as_py())["text"] for table in read_file(path)] == [message]


def test_all_log_formats_yield_same_lines(small_model, tmp_path):
    log_lines = ["go to bay 4, slowly", "a;b;c", "a;b", "go to bay 4, slowly"]
    dataframe = pd.DataFrame({"time": [1, 2, 3, 4, 5], "Text": [*log_lines, None]})
    dataframe.to_csv(tmp_path / "a.csv", sep=";")
    dataframe.to_excel(tmp_path / "b.xlsx", index=False)
    dataframe.to_parquet(tmp_path / "c.parquet")
    dataframe.to_json(tmp_path / "d.jsonl", orient="records", lines=True)
    dataframe.assign(target="").to_csv(tmp_path / "e.csv", index=False)
    (tmp_path / "f.csv").write_text("\n".join(["text", *log_lines]))
    (tmp_path / "g.json").write_text(json.dumps(log_lines))
    (tmp_path / "h.json").write_text(json.dumps({"heard": [{"text": text} for text in log_lines]}))
    (tmp_path / "i.log.1.gz").write_bytes(gzip.compress("\r".join(log_lines).encode()))
    sources = [*sorted(tmp_path.iterdir()), dataframe, iter(log_lines)]
    path = commandset.label(small_model, *sources, output=tmp_path / "r.csv").file
    assert {row["text"]: int(row["times"]) for row in read_review_rows(path)} == {
        log_lines[0]: 22,
        "a;b;c": 11,
        "a;b": 11,
    }


def test_read_options_apply_to_logs(small_model, tmp_path):
    (tmp_path / "log.csv").write_text("heard,tool\nzurück,say\n", encoding="cp1252")
    flags = ["--text-column", "heard", "--ignore-column", "tool", "--encoding", "cp1252"]
    run_cli("label", small_model, tmp_path / "log.csv", *flags, "-o", tmp_path / "r.csv")
    assert [(row["text"], row.get("old label")) for row in read_review_rows(tmp_path / "r.csv")] == [("zurück", None)]


@parametrize_suffixes
def test_disputed_label_is_listed_and_correctable(small_model, tmp_path, suffix):
    rows = [make_row("go to bay 4", "move_to", bay=4), make_row("go to bay 7", "move_to", bay=1, split="test")]
    rows += [make_row("你好吗", "get_battery")]
    labelled_source, path = write_rows(tmp_path / "old.jsonl", rows), tmp_path / f"r.{suffix}"
    summary = run_cli("label", small_model, labelled_source, "-o", path).stdout
    assert "Labelled rows: 3, of which the model disputes 1." in summary
    [disputed_row] = read_review_rows(path)
    assert [disputed_row[name] for name in ("text", "old label", "target", "split", "where")] == [
        "go to bay 7",
        '{"tool":"move_to","bay":1,"speed":0.4}',
        '{"tool":"move_to","bay":7,"speed":0.4}',
        "test",
        f"{labelled_source}, line 2",
    ]
    edit_review(path, lambda row: {CHECK_COLUMN: "ok"})
    for sources in ([labelled_source], [rows[:1]]):
        splits = read_splits(commandset.build(*sources, path, output=tmp_path / "out").folder)
        assert (get_call_by_text(splits)["go to bay 7"]["bay"], get_split_by_text(splits)["go to bay 7"]) == (7, "test")


def test_label_accepts_mixed_and_conflicting_rows(small_model, tmp_path):
    rows = [make_row("go to bay 4", "move_to", bay=4), make_row("go to bay 4", "get_battery"), {"text": "go to bay 5"}]
    rows += [{"text": "go to bay 6", "target": None}]
    path = commandset.label(small_model, write_rows(tmp_path / "a.jsonl", rows), output=tmp_path / "r.csv").file
    first, *others = ((row["text"], row["old label"]) for row in read_review_rows(path))
    assert (first, sorted(others)) == (("go to bay 4", BATTERY_TARGET), [("go to bay 5", ""), ("go to bay 6", "")])


def test_undisputed_dataset_writes_no_file(small_model, default_directory, tmp_path):
    result = run_cli("label", small_model, default_directory, "--min-confidence", "1", "-o", tmp_path / "r.xlsx")
    assert "Labelled rows: 1,056, of which the model disputes 0." in result.stdout
    assert "It was trained on 773 of them" in result.stdout
    assert (result.exit_code, list(tmp_path.iterdir())) == (0, [])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.log", b"halt\nab\x01c\n", r"a.log, line 2: the text 'ab\x01c' contains"),
        ("a.log", b"halt\nzur\xfcck\n", "a.log, line 2: the bytes"),
        ("a.log", b"\n \n", "a.log: it contains no lines"),
        ("a.log", b"halt\n" + b"a" * 40_000, "a.log, line 2: 'aaa"),
        ("a.log", None, "a.log: there is no such file"),
        ("a.doc", b"halt", "does not end in .txt or .log"),
        ("a.csv", b"time,heard\n1,halt\n", "a.csv, line 1: the columns are ['time', 'heard'], and none is `text`"),
        ("a.jsonl", b'{"text":"halt"}\n{"text":7}\n', "a.jsonl, line 2: the text is 7"),
        ("a.jsonl", b'{"text":"halt"}\n{"text":"a","target":"{"}\n', "a.jsonl, line 2: '{' is not JSON"),
    ],
    ids=range(9),
)
def test_invalid_log_is_rejected_without_output(small_model, tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    result = run_cli("label", small_model, tmp_path / name, "-o", tmp_path / "new" / "r.xlsx")
    assert result.exit_code == 2
    assert message in result.stderr
    assert {path.name for path in tmp_path.iterdir()} <= {name}


def test_existing_file_is_never_overwritten(small_model, tmp_path):
    path = tmp_path / "r.csv"
    for progress in (lambda *_: path.write_text("my marks"), None):
        with pytest.raises(InputError, match="already exists"):
            commandset.label(small_model, ["halt"], output=path, progress=progress)
        assert (path.read_text(), list(tmp_path.iterdir())) == ("my marks", [path])
    with pytest.raises(InputError, match=r"Try 'r\.xlsx'"):
        commandset.label(small_model, ["halt"], output=tmp_path / "r.ods")
