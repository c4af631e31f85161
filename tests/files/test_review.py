"""Importing review files, as marked by reviewers and saved by spreadsheets. These tests need no model."""

import csv
import json

import pandas as pd
import pytest

import commandset
from commandset import InputError
from commandset.files.reading import read_file
from helpers import get_call_by_text, get_split_by_text, make_row, read_splits, run_cli, write_rows

CHECK_COLUMN = "checked (x or no)"
HEADER = ["text", "target", CHECK_COLUMN, "confidence", "times", "model-labelled"]
CORRECTION_HEADER = ["text", "old label", "target", CHECK_COLUMN]
STOP, DOCK, WAVE = (json.dumps({"tool": tool}, separators=(",", ":")) for tool in ("stop", "dock", "wave"))


def write_csv_file(path, rows, header=HEADER, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def make_review_row(text, mark, target=STOP, proposal=STOP):
    return [text, target, mark, "0.5", "1", proposal]


def read_targets(path):
    return {row["text"]: row["target"] for table in read_file(path) for row in table.to_pylist()}


def build_dataset(tmp_path, *sources, **options):
    result = commandset.build(*sources, output=tmp_path / "out", **options)
    return read_splits(result.folder), result.report["build"]


def test_only_checked_rows_are_imported(tmp_path):
    checks = ["x", " X ", "ｘ", "Yes", "y", "TRUE", "true", "1", "1.0", "✓", "✔️", "✅", "OK.", "ja", "WAHR", "Sí"]
    rejections = ["no", "N", "FALSE", "0", "nein", "Falsch", "❌", "✗", "-", "skip"]
    marks = [*checks, *rejections, "", "  ", "☐"]
    review = write_csv_file(tmp_path / "r.csv", [make_review_row(f"halt {n}", mark) for n, mark in enumerate(marks)])
    splits, statistics = build_dataset(tmp_path, review)
    assert set(get_call_by_text(splits)) == {f"halt {n}" for n in range(len(checks))}
    assert statistics["reviews"] == [
        {"source": "r.csv", "checked": 16, "changed": 0, "rejected": 10, "unchecked": 3, "replaced": 0}
    ]


@pytest.mark.parametrize("mark", ["?", "x?", "maybe", "not ok", "2", "AB", "2027-01-02", "×", "."])
def test_unknown_mark_is_rejected_with_line_number(tmp_path, mark):
    review = write_csv_file(tmp_path / "r.csv", [make_review_row("halt", "x"), make_review_row("whoa", mark)])
    result = run_cli("build", review, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert f"r.csv, line 3: the mark {mark!r} is unclear" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("flags", [[], ["--skip-unusable"]])
def test_only_checked_rows_require_valid_target(tmp_path, flags):
    rows = [make_review_row("hm", "", ""), make_review_row("#NAME?", "no", "{oops"), make_review_row("whoa", "x", "")]
    result = run_cli("build", write_csv_file(tmp_path / "r.csv", rows), *flags, "-o", tmp_path / "out")
    assert "r.csv, line 4: the row 'whoa' is checked but has no target" in result.stderr


def test_formula_error_in_text_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*spreadsheet error #NAME\?"):
        read_targets(write_csv_file(tmp_path / "r.csv", [make_review_row("#NAME?", "x")]))


def test_summary_card_and_report_count_excluded_rows(tmp_path):
    rows = [
        make_review_row("park", "x", DOCK),
        make_review_row("halt", "x"),
        make_review_row("hm", ""),
        make_review_row("hi", "no", WAVE),
    ]
    summary = run_cli("build", write_csv_file(tmp_path / "r.csv", rows), "-o", tmp_path / "out").stdout
    assert "Rows taken: 2 checked. Rows left out: 1 unchecked and so still model-labelled, 1 rejected." in summary
    assert "1 had a changed target, first on line 5" in summary
    card, page = ((tmp_path / "out" / name).read_text(encoding="utf-8") for name in ("README.md", "report.html"))
    assert "taken: 2, of which 1 had the proposal changed" in card
    assert "1 unchecked and so still model-labelled" in card
    assert "1 unchecked and so still model-labelled" in page


def test_audit_logs_excluded_rows(tmp_path, caplog):
    commandset.audit(write_csv_file(tmp_path / "r.csv", [make_review_row("halt", "x"), make_review_row("hm", "")]))
    assert "1 unchecked and so still model-labelled" in caplog.text


def test_unchecked_review_is_rejected_only_as_sole_source(tmp_path):
    review = write_csv_file(tmp_path / "r.csv", [make_review_row("halt", "")])
    for load in (lambda: build_dataset(tmp_path, review), lambda: read_targets(review)):
        with pytest.raises(InputError, match=r"r\.csv: no row is checked"):
            load()
    splits, statistics = build_dataset(tmp_path, review, [make_row("park", "dock")])
    assert set(get_call_by_text(splits)) == {"park"}
    assert statistics["reviews"][0]["unchecked"] == 1


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (["TEXT", "Target", " Checked (X or no) "], [["halt", STOP, "x"], ["hm", STOP, ""]]),
        (["notes", CHECK_COLUMN, "target", "text"], [["ask; later", "", STOP, "hm"], ["", "x", STOP, "halt"]]),
        (["text", "target", "checked", "model-labelled"], [["halt", STOP, "x"], ["hm", STOP]]),
        (HEADER, [["halt", STOP, "x", "0,52", "01.01.1900", STOP], [""] * 6, make_review_row("hm", "")]),
    ],
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_review_tolerates_header_and_delimiter_changes(tmp_path, header, rows, delimiter):
    assert read_targets(write_csv_file(tmp_path / "r.csv", rows, header, delimiter=delimiter)) == {"halt": STOP}


def test_review_is_detected_after_pandas_round_trip(tmp_path):
    data_frame = pd.DataFrame({"text": ["halt", "hm"], "target": STOP, CHECK_COLUMN: [1, None], "split": "train"})
    data_frame.to_parquet(tmp_path / "r.parquet")
    data_frame.to_json(tmp_path / "r.jsonl", orient="records", lines=True)
    for source in (data_frame, data_frame.to_dict("records"), tmp_path / "r.parquet", tmp_path / "r.jsonl"):
        assert set(get_call_by_text(build_dataset(tmp_path, source)[0])) == {"halt"}


def test_review_without_check_column_is_rejected(tmp_path):
    with pytest.raises(InputError, match="needs exactly one column"):
        read_targets(write_csv_file(tmp_path / "r.csv", [["halt", STOP, STOP]], ["text", "target", "model-labelled"]))


def test_plain_checked_column_does_not_filter_rows(tmp_path):
    rows = [["halt", STOP, "x"], ["'=whoa", STOP, ""], ["messages", WAVE, ""]]
    path = write_csv_file(tmp_path / "r.csv", rows, ["text", "target", "checked"])
    assert set(read_targets(path)) == {"halt", "'=whoa", "messages"}


def test_targets_accept_tool_names_and_curly_quotes(tmp_path):
    raw_targets = {"a": "None", "b": "[]", "c": "get_battery", "d": "{“tool”:“move_to”,“bay”:3}"}
    raw_targets["e"] = '{"tool":"say","text":"“hi”"}'
    review = write_csv_file(
        tmp_path / "r.csv", [make_review_row(text, "x", target) for text, target in raw_targets.items()]
    )
    calls = get_call_by_text(build_dataset(tmp_path, "default", review)[0])
    assert [calls[text] for text in raw_targets] == [
        {"tool": "none"},
        {"tool": "none"},
        {"tool": "get_battery"},
        {"tool": "move_to", "bay": 3, "speed": 0.4},
        {"tool": "say", "text": "“hi”"},
    ]
    for typo in ("get_batery", '{"tool":"move_to","bay":?}'):
        with pytest.raises(InputError, match=r"r\.csv, line 2: .* is not JSON"):
            build_dataset(tmp_path, "default", write_csv_file(tmp_path / "r.csv", [make_review_row("a", "x", typo)]))


def test_correction_replaces_label_and_preserves_split(tmp_path):
    original = write_rows(
        tmp_path / "old.jsonl", [make_row("park", split="test"), make_row("hello"), make_row("halt"), make_row("bye")]
    )
    rows = [["park", STOP, DOCK, "x"], ["hello", STOP, WAVE, ""], ["halt", STOP, WAVE, "no"]]
    splits, statistics = build_dataset(tmp_path, write_csv_file(tmp_path / "r.csv", rows, CORRECTION_HEADER), original)
    tools = {text: call["tool"] for text, call in get_call_by_text(splits).items()}
    assert tools == {"park": "dock", "hello": "stop", "halt": "stop", "bye": "stop"}
    assert get_split_by_text(splits)["park"] == "test"
    assert (statistics["reviews"][0]["replaced"], statistics["read"], statistics["written"]) == (1, 4, 4)


def test_correcting_generated_row_preserves_all_splits(tmp_path, default_directory):
    before = read_splits(default_directory)
    mislabelled = next(row for row in before["test"] if row["tool"] == "move_to")
    review = write_csv_file(
        tmp_path / "r.csv", [[mislabelled["text"], mislabelled["target"], "get_battery", "x"]], CORRECTION_HEADER
    )
    after, _ = build_dataset(tmp_path, "default", review)
    assert get_split_by_text(after) == get_split_by_text(before)
    assert get_call_by_text(after) == get_call_by_text(before) | {mislabelled["text"]: {"tool": "get_battery"}}


def test_old_label_matches_with_or_without_defaults(tmp_path):
    without_defaults, with_defaults = '{"tool":"move_to","bay":3}', '{"tool":"move_to","bay":3,"speed":0.4}'
    for spec, label, old_label in (["default"], with_defaults, without_defaults), ([], without_defaults, with_defaults):
        review = write_csv_file(tmp_path / "r.csv", [["park", old_label, DOCK, "x"]], CORRECTION_HEADER)
        splits, _ = build_dataset(tmp_path, *spec, [{"text": "park", "target": label}], review)
        assert get_call_by_text(splits)["park"] == {"tool": "dock"}


def test_later_review_corrects_earlier_review(tmp_path):
    first = write_csv_file(
        tmp_path / "1.csv", [["park", STOP, WAVE, "x"], ["charge", "", WAVE, "x"]], CORRECTION_HEADER
    )
    second = write_csv_file(
        tmp_path / "2.csv", [["park", WAVE, DOCK, "x"], ["charge", WAVE, DOCK, "x"]], CORRECTION_HEADER
    )
    splits, _ = build_dataset(tmp_path, [make_row("park")], first, second)
    assert get_call_by_text(splits) == {"park": {"tool": "dock"}, "charge": {"tool": "dock"}}


@pytest.mark.parametrize(
    "rows",
    [[["park", WAVE, DOCK, "x"]], [["park", "", DOCK, "x"]], [["park", STOP, DOCK, "x"], ["park", STOP, WAVE, "x"]]],
    ids=["stale_old_label", "no_old_label", "conflicting_corrections"],
)
def test_unmatched_correction_raises_conflict(tmp_path, rows):
    with pytest.raises(InputError, match=r"r\.csv, line 2: 'park' means"):
        build_dataset(tmp_path, [make_row("park")], write_csv_file(tmp_path / "r.csv", rows, CORRECTION_HEADER))


def test_column_flags_do_not_apply_to_review_files(tmp_path):
    original = write_csv_file(tmp_path / "old.csv", [["zurück", "stop", "train"]], ["Said", "Intent", "Set"], "cp1252")
    flags = {"text_column": "Said", "tool_column": "Intent", "split_column": "Set", "encoding": "cp1252"}
    for encoding in ("utf-8-sig", "cp1252"):
        review = write_csv_file(tmp_path / "r.csv", [["zurück", STOP, DOCK, "x"]], CORRECTION_HEADER, encoding)
        assert get_call_by_text(build_dataset(tmp_path, original, review, **flags)[0]) == {"zurück": {"tool": "dock"}}
