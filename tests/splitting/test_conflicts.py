import json

import pytest

import commandset
from commandset import InputError
from helpers import build_rows, build_spec, get_call_by_text, make_row, read_splits, run_cli, write_file


def make_sequence_row(text, *words):
    return {"text": text, "target": json.dumps([{"tool": "print", "label": word} for word in words])}


CONFLICTING_GROUPS = {
    "number": [make_row("open valve 2", "open", valve=2), make_row("Open valve 2.", "open", valve=12)],
    "tool": [make_row("lift it", "lift"), make_row("Lift it?", "none")],
    "copied_tool": [make_row("Lift or drop", "Lift"), make_row("lift or drop", "drop")],
    "missing_argument": [make_row("vent now", "vent", when="now"), make_row("Vent now", "vent")],
    "boolean": [make_row("fan 1", "fan", state=1), make_row("Fan 1", "fan", state=True)],
    "other_word": [make_row("red to blue", "paint", color="red"), make_row("Red to blue", "paint", color="blue")],
    "swapped_case": [make_row("print Ada", "print", label="ada"), make_row("print ada", "print", label="Ada")],
    "call_count": [make_sequence_row("print a, a", "a", "a"), make_sequence_row("Print a a", "a", "a", "a")],
    "copy_and_number": [
        make_row("print Ada 2", "print", label="Ada", copies=2),
        make_row("print ada 2", "print", label="ada", copies=3),
    ],
}
CONSISTENT_GROUPS = {
    "case": [make_row(f"print {word}", "print", label=word) for word in ("Ada", "ada", "ADA")],
    "punctuation": [make_row(f"print {word}", "print", label=word) for word in ("on-call", "on call", 'on "call"!')],
    "nested": [make_row(f"tag {word}", "tag", item={"names": [word], "count": 1}) for word in ("Élan", "élan")],
    "second_call": [make_sequence_row(f"print x, {word}", "x", word) for word in ("Ada", "ada")],
    "same_target": [make_row(text, "print", label="Ada") for text in ("print ada", "PRINT ADA")],
}


@pytest.mark.parametrize("name", CONFLICTING_GROUPS)
def test_near_duplicates_with_different_meanings_conflict(tmp_path, name):
    rows = [make_row("wave", "wave"), *CONFLICTING_GROUPS[name]]
    with pytest.raises(InputError, match=r"3: .* here, but .* 2\. Texts that differ only in case"):
        build_rows(tmp_path, rows)
    result = commandset.audit_splits({"train": rows})
    assert (result["ok"], result["conflicts"]) == (False, 1)
    assert list(get_call_by_text(build_rows(tmp_path, rows, on_conflict="drop"))) == ["wave"]


@pytest.mark.parametrize("name", CONSISTENT_GROUPS)
def test_near_duplicates_that_copy_their_text_do_not_conflict(tmp_path, name):
    rows = CONSISTENT_GROUPS[name]
    assert len(build_rows(tmp_path, rows + rows)["train"]) == len(rows)
    assert commandset.audit(tmp_path / "out")["ok"]


def test_conflict_names_the_two_rows_that_disagree(tmp_path):
    rows = [*CONSISTENT_GROUPS["case"], make_row("Print ada", "print", label="Bob")]
    (finding,) = commandset.audit_splits({"train": rows})["findings"]
    assert [row["text"] for row in finding["rows"]] == ["print Ada", "Print ada"]


def test_cli_reports_and_drops_near_duplicate_conflict(tmp_path):
    table = "text,tool,valve\nopen valve 2,open,2\nopen valve 5,open,5\nOPEN VALVE 2,open,2\nopen valve 2!,open,20\n"
    file = write_file(tmp_path / "valves.csv", table)
    result = run_cli("build", file, "-o", tmp_path / "out")
    assert result.exit_code == 2 and not (tmp_path / "out").exists()
    assert all(part in result.stderr for part in ("valves.csv, line 5", "valves.csv, line 2", "--on-conflict drop"))
    assert run_cli("audit", file).exit_code == 1
    assert run_cli("build", file, "-o", tmp_path / "out", "--on-conflict", "drop").exit_code == 0
    assert list(get_call_by_text(read_splits(tmp_path / "out"))) == ["open valve 5"]
    assert json.loads((tmp_path / "out" / "report.json").read_text())["build"]["conflicts"] == 3


def test_near_duplicate_templates_conflict(tmp_path):
    with pytest.raises(InputError, match=r"line 3: 'Lift!' means .* 'lift' means .* line 2"):
        build_spec(tmp_path, "tools:\n  lift: {sentences: [lift]}\n  drop: {sentences: ['Lift!']}")


def test_rare_near_duplicate_conflict_is_dropped_and_counted(tmp_path):
    rows = [make_row(f"go to bay {bay}", "go", bay=bay) for bay in range(1200)]
    result = commandset.build([*rows, make_row("Go to bay 4!", "go", bay=14)], output=tmp_path / "rare")
    assert (result.report["build"]["conflicts"], result.report["build"]["written"]) == (2, 1199)
    for text, on_conflict in (("Go to bay 4!", "refuse"), ("go to bay 4", None)):
        with pytest.raises(InputError, match="--on-conflict drop"):
            build_rows(tmp_path, [*rows, make_row(text, "go", bay=14)], on_conflict=on_conflict)
