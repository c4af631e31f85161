import json
import shutil

import pytest

import commandset
from commandset import InputError
from helpers import REPO_ROOT, make_row, run_cli, write_file, write_rows

MODEL_DIRECTORY = REPO_ROOT / "tests" / "fixtures" / "format-1" / "model"  # Predicts "open gate 3" correctly.


def get_counts(scores, *keys):
    return [(scores[key]["count"], scores[key]["rows"]) for key in keys]


def evaluate_rows(source, model=MODEL_DIRECTORY, **options):
    return commandset.evaluate(model, source, **options)["splits"]["all"]


@pytest.mark.parametrize(
    "table", ["text,tool,Gate\nopen gate 3,open,3", "text,tool,gate\n" + "open gate 3,open,03\n" * 4]
)
def test_evaluate_applies_model_schemas_and_deduplicates_texts(tmp_path, table):
    assert get_counts(evaluate_rows(write_file(tmp_path / "rows.csv", table)), "exact_match") == [(1, 1)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,tool,gate,shift\nopen gate 3,open,3,late", "'shift'"),
        ("text,tool,gate\nopen gate 3,open,north", "line 2"),
        ("text,tool,gate\nopen gate 3,Open,3", "is spelt 'open'"),
    ],
)
def test_evaluate_rejects_rows_that_build_rejects(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        evaluate_rows(write_file(tmp_path / "rows.csv", table))


def test_conflict_error_suggests_working_option(tmp_path):
    rows = [
        make_row("open gate 3", "open", gate=3),
        make_row("open it", "open", gate=1),
        make_row("open it", "open", gate=2),
    ]
    path = write_rows(tmp_path / "rows.jsonl", rows)
    assert "--on-conflict drop" in run_cli("evaluate", MODEL_DIRECTORY, path).stderr
    assert "== all: 1 rows" in run_cli("evaluate", MODEL_DIRECTORY, path, "--on-conflict", "drop").stdout


@pytest.mark.parametrize(("declared", "unreachable_args"), [(True, {"gate": 40}), (False, {"side": "left"})])
def test_unreachable_targets_are_scored_and_counted(tmp_path, declared, unreachable_args):
    model = shutil.copytree(MODEL_DIRECTORY, tmp_path / "model")
    metadata = json.loads((model / "commandset.json").read_bytes())
    metadata["tools"]["open"]["declared"] = declared
    metadata["tools"]["open"]["parameters"]["properties"]["gate"]["maximum"] = 12
    write_file(model / "commandset.json", json.dumps(metadata))
    rows = [
        make_row("open gate 3", "open", gate=3),
        make_row("open the far one", "open", **unreachable_args),
        make_row("sing", "sing"),
    ]
    scores = evaluate_rows(rows, model)
    assert (get_counts(scores, "exact_match"), scores["out_of_reach"]) == ([(1, 3)], 2)
    assert scores["false_actions"]["rows"] == 1


def test_parse_calls_requires_every_call_valid():
    parse_calls = commandset.Predictor(MODEL_DIRECTORY).parse_calls
    assert parse_calls('[{"tool":"open","gate":1},{"tool":"open","gate":2}]') == [
        {"tool": "open", "gate": gate, "width": 1.0} for gate in (1, 2)
    ]
    assert parse_calls('[{"tool":"open","gate":1},{"tool":"sing"}]') is None


def test_format_1_model_skips_overlap_and_probes():
    rows = [make_row("open gate 3", "open", gate=3)]
    result = commandset.evaluate(MODEL_DIRECTORY, rows)
    assert result["splits"]["all"]["wording_in_training"] is None
    assert all("train it again" in probe["skipped"] for probe in result["probes"].values())
    assert (
        "Wording in train: unknown"
        in run_cli("evaluate", MODEL_DIRECTORY, MODEL_DIRECTORY.parent / "dataset", "--limit", 2).stdout
    )


def test_train_overlap_masks_digits_and_number_words(small_model):
    texts = ["go to bay 77", "Go to bay seventy-seven!", "bay 77 awaits you"]
    scores = evaluate_rows([make_row(text, "move_to", bay=77) for text in texts], small_model, probes=False)
    assert get_counts(scores, "wording_in_training") == [(2, 3)]
    assert scores["exact_match_new_wording"]["rows"] == 1


def test_stored_scores_match_card_and_stored_probes(small_model, tmp_path):
    stored_scores = json.loads((small_model / "commandset.json").read_bytes())["scores"]
    assert stored_scores["splits"]["test"]["wording_in_training"]["rate"] == 1
    card = (small_model / "README.md").read_text(encoding="utf-8")
    assert "100% (only repeats trained wordings)" in card and "| unrelated speech | 150 |" in card
    probes = commandset.evaluate(small_model, [make_row("freeze", "emergency_stop")])["probes"]
    assert {name: scores.get("exact_match") for name, scores in probes.items()} == {
        name: scores.get("exact_match") for name, scores in stored_scores["probes"].items()
    }
    # This model has no no-action tool, and was not trained on multi-call rows.
    assert probes["negated_commands"]["false_actions"]["count"] > 0
    assert "skipped" in probes["several_steps"]


@pytest.mark.parametrize("name", ["probes.json", "wordings.npy"])
def test_evaluate_rejects_damaged_model_files(small_model, tmp_path, name):
    model = shutil.copytree(small_model, tmp_path / "model")
    (model / name).write_text('{"several_steps": {"rows": [["a", "b"]]}}')
    with pytest.raises(InputError, match=name):
        evaluate_rows([make_row("freeze", "emergency_stop")], model)


def test_threshold_table_matches_withheld_counts(small_model):
    texts = ["go to bay 4", "bay 4", "4", "over to 4 now", "dock 4 would be nice", "say bay 4", "стой"]
    rows = [make_row(text, "move_to", bay=4) for text in texts]
    table = {row["min_confidence"]: row for row in evaluate_rows(rows, small_model, probes=False)["thresholds"]}
    for threshold in (0, 0.99):
        scores = evaluate_rows(rows, small_model, min_confidence=threshold, probes=False)
        prediction_count = sum(map(bool, commandset.predict(small_model, texts, min_confidence=threshold)))
        assert get_counts(scores, "invalid", "withheld") == [(1, 7), (6 - prediction_count, 7)]
        assert get_counts(table[threshold], "accuracy") == [(scores["exact_match"]["count"], prediction_count)]
    assert prediction_count < 6


def test_evaluate_compares_model_with_predictions_and_itself(small_model, default_directory, tmp_path):
    rows = [make_row("go to bay 4", "move_to", bay=4), make_row("go to bay 5", "move_to", bay=5)]
    predictions = write_rows(tmp_path / "answers.jsonl", [rows[0], make_row("go to bay 5", "move_to", bay=6)])
    comparison = evaluate_rows(rows, small_model, against=predictions, min_confidence=0, limit=2)["against"]
    assert (comparison["fixed"], comparison["broken"], comparison["p_value"]) == (1, 0, 1)
    stdout = run_cli("evaluate", small_model, default_directory, "--limit", 3, "--against", small_model).stdout
    assert stdout.count("1.000  the same") == 4 + 5
