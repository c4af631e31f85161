import csv
import gzip
import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import commandset
from commandset import InputError
from helpers import make_row, read_splits, run_cli, write_file, write_rows

ROWS = [make_row(f"dig bed {bed}", "dig", bed=bed) for bed in range(1, 5)] + [
    make_row("whoa", "halt"),
    make_row("hello", "None"),
]


def get_counts(scores, *keys):
    return [(scores[key]["count"], scores[key]["rows"]) for key in keys]


def score_predictions(predictions, source=ROWS, **options):
    return commandset.evaluate(source, predictions=predictions, **options)["splits"]["all"]


def test_predictions_match_by_text_and_report_unmatched(tmp_path):
    predictions = [
        {"text": "hello", "target": []},
        {"text": " dig bed 2 ", "target": {"bed": 2.0, "tool": "dig"}},
        {"text": "dig bed 1", "target": '{"tool":"dig",'},
        {"text": "dig bed 3", "target": None},
        make_row("dig bed 9", "dig", bed=9),
        make_row("whoa", "dig", bed=1),
    ]
    files = write_rows(tmp_path / "predictions.jsonl", predictions), write_rows(tmp_path / "rows.jsonl", ROWS)
    result = json.loads(run_cli("evaluate", "--predictions", *files, "--stop", "halt", "--json").stdout)
    keys = ("exact_match", "invalid", "withheld", "unanswered", "missed_stops", "false_actions")
    assert get_counts(result["splits"]["all"], *keys) == [(2, 6), (1, 6), (1, 6), (1, 6), (1, 1), (0, 1)]
    assert result["splits"]["all"]["wording_in_training"] is None
    examples = {
        key: [(row["text"], row.get("line")) for row in summary["examples"]]
        for key, summary in result["predictions"].items()
    }
    assert examples == {"missing": [("dig bed 4", None)], "extra": [("dig bed 9", 5)], "unparsable": [("dig bed 1", 3)]}
    assert "- line 3: 'dig bed 1' -> " in run_cli("evaluate", "--predictions", *files).stdout


@pytest.mark.parametrize(
    ("output", "is_correct"),
    [
        ({"name": "dig", "arguments": '{"bed": 1}'}, True),
        ([{"type": "function", "function": {"name": "dig", "arguments": {"bed": 1}}}], True),
        ('<tool_call>{"name": "dig", "arguments": {"bed": 1}}</tool_call>', True),
        ('```json\n{"tool": "dig", "bed": 1}\n```', True),
        *((output, False) for output in ("Sure!", 7, {"bed": 1}, "[" * 9999, '{"tool":"dig","bed":NaN}', "\x01\ud800")),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_any_output_format_is_scored(tmp_path, output, is_correct):
    predictions, source = [{"text": "dig bed 1", "target": output}], write_rows(tmp_path / "rows.jsonl", ROWS[:1])
    scores = score_predictions(predictions, source, mistakes=tmp_path / "mistakes.csv")
    assert get_counts(scores, "exact_match", "invalid") == [(is_correct, 1), (not is_correct, 1)]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("text,target\nwhoa,[]\nwhoa,x", (), "line 3: 'whoa' has a different prediction in .*line 2"),
        ("text,target,confidence\nwhoa,[],97", (), "line 2: the confidence is '97'"),
        ("text,target\nhello,[]\n,[]", (), "line 3: the text is ''"),
        ("text,answer\nwhoa,[]", (), "line 1: the columns are"),
        ("text,target", (), "contains no predictions"),
        ("text,target\nWhoa!,[]", (), "none of its texts"),
        ("text,target\nwhoa,[]", {"min_confidence": 0.5}, "line 2: this prediction has no `confidence`"),
        ("text,target\nwhoa,[]", {"stops": ["holt"]}, "Did you mean 'halt'"),
        ("text,target\nwhoa,[]", {"by": "shift"}, "--by names 'shift'"),
    ],
)
def test_invalid_input_error_names_line(tmp_path, table, options, message):
    with pytest.raises(InputError, match=message):
        score_predictions(write_file(tmp_path / "predictions.csv", table), **dict(options))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_confidence_threshold_exempts_stop_calls(tmp_path, suffix):
    table = {
        "text": ["dig bed 1", "dig bed 2", "hello", "whoa"],
        "tool": ["dig", "dig", "dig", "halt"],
        "bed": [1, 3, 1, None],
        "confidence": [0.97, 0.85, 0.4, 0.1],
    }
    file = tmp_path / f"predictions.{suffix}"
    if suffix == "csv":
        pa.table(table).to_pandas().to_csv(file, index=False)
    else:
        pq.write_table(pa.table(table), file)
    scores = score_predictions(file, stops=["halt"], min_confidence=0.9)
    assert get_counts(scores, "exact_match", "withheld", "missed_stops") == [(2, 6), (2, 6), (0, 1)]
    by_threshold = {
        row["min_confidence"]: get_counts(row, "coverage", "accuracy", "false_actions") for row in scores["thresholds"]
    }
    assert (by_threshold[0], by_threshold[0.5]) == ([(4, 6), (2, 4), (1, 1)], [(3, 6), (2, 3), (0, 1)])


def test_dataset_provides_schemas_roles_and_train_overlap(default_directory):
    test_rows = read_splits(default_directory)["test"]
    predictions = [{"text": row["text"], "target": row["target"].replace(',"speed":0.4', "")} for row in test_rows]
    predictions[0]["target"] = '{"tool":"fly"}'
    result = commandset.evaluate(default_directory, predictions=iter(predictions))
    assert get_counts(result["splits"]["test"], "exact_match", "invalid", "wording_in_training") == [
        (96, 97),
        (1, 97),
        (97, 97),
    ]
    assert (list(result["splits"]), result["unanswered_splits"]) == (["test"], ["train", "val", "test_ood"])
    stop_rows = [make_row("freeze it", "emergency_stop")]
    assert get_counts(
        score_predictions([make_row("freeze it", "none")], stop_rows, dataset=default_directory), "missed_stops"
    ) == [(1, 1)]


def test_scores_group_by_column_argument_or_tool(tmp_path):
    table = "text,tool,bed,Speaker\ndig bed 1,dig,1,ann\ndig bed 1,dig,1,bo\ndig bed 2,dig,2,bo\nwhoa,halt,,"
    source, predictions = (
        write_file(tmp_path / "rows.csv", table),
        [ROWS[0], make_row("dig bed 2", "dig", bed=3), ROWS[4]],
    )

    def get_group_counts(column, **options):
        groups = score_predictions(predictions, source, by=column, **options)["by"]
        return {name: get_counts(scores, "exact_match")[0] for name, scores in groups.items()}

    assert get_group_counts("speaker") == {"bo": (1, 2), "ann": (1, 1), "(blank)": (1, 1)}
    assert get_group_counts("bed", ignore_columns=["speaker"]) == {"1": (1, 1), "2": (0, 1), "(blank)": (1, 1)}
    assert get_group_counts("tool", ignore_columns=["speaker"]) == {"dig": (1, 2), "halt": (1, 1)}


def test_compressed_baseline_is_read_as_predictions(tmp_path):
    source = write_rows(tmp_path / "rows.jsonl", [make_row(f"dig bed {bed}", "dig", bed=bed) for bed in range(5)])
    (baseline := tmp_path / "old.jsonl.gz").write_bytes(gzip.compress(source.read_bytes()))
    comparison = score_predictions(source, source, against=baseline)["against"]
    assert (comparison["fixed"], comparison["broken"]) == (0, 0)


def test_prediction_files_are_compared_pairwise(tmp_path):
    rows = [make_row(f"dig bed {bed}", "dig", bed=bed) for bed in range(20)]
    source = write_rows(tmp_path / "rows.jsonl", rows)
    old, new = write_rows(tmp_path / "old.jsonl", rows[:9]), write_rows(tmp_path / "new.jsonl", rows[1:])
    comparison = score_predictions(new, source, against=old)["against"]
    assert (comparison["fixed"], comparison["broken"], comparison["is_significant"]) == (11, 1, True)
    assert comparison["p_value"] == pytest.approx(2 * 13 / 2**12)
    assert [row["text"] for row in comparison["broken_rows"]] == ["dig bed 0"]
    assert "worse" in run_cli("evaluate", "--predictions", old, source, "--against", new).stdout
    assert "may be noise" in run_cli("evaluate", "--predictions", source, source, "--against", new).stdout


def test_mispredictions_file_is_complete_and_escapes_formulas(tmp_path):
    rows = [make_row(f"=SUM({bed});-1", "dig", bed=bed) for bed in range(30)]
    predictions = [{"text": row["text"], "target": "@cmd"} for row in rows]
    for _ in range(2):  # The second run replaces the files of the first.
        for name in ("mistakes.csv", "mistakes.jsonl"):
            score_predictions(predictions, rows, mistakes=tmp_path / name)
    with (tmp_path / "mistakes.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert len(table) == 30 and (table[0]["text"], table[0]["output"]) == ("'=SUM(0);-1", "'@cmd")
    first = json.loads((tmp_path / "mistakes.jsonl").read_text().splitlines()[0])
    assert (first["text"], first["expected"], first["kind"]) == ("=SUM(0);-1", {"tool": "dig", "bed": 0}, "invalid")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mistakes.csv", "mistakes.jsonl"]


@pytest.mark.parametrize("name", ["rows.jsonl", "link.jsonl", "notes.jsonl", "mistakes.txt", "missing/mistakes.csv"])
def test_mispredictions_file_never_overwrites_other_files(tmp_path, name):
    source = write_rows(tmp_path / "rows.jsonl", ROWS)
    write_rows(tmp_path / "notes.jsonl", [{"split": "test", "text": "kind output"}])
    (tmp_path / "link.jsonl").symlink_to(source)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run_cli("evaluate", "--predictions", source, source, "--mistakes", tmp_path / name).exit_code == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_predictions_are_scored_without_torch(tmp_path):
    source = write_rows(tmp_path / "rows.jsonl", ROWS)
    code = "import sys; sys.modules['torch'] = None; from commandset.cli.app import main; main()"
    command = [sys.executable, "-c", code, "evaluate", "--predictions", source, source]
    assert "100.0%" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
