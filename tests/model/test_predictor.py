"""Predictions of a trained model: call lists, copied and typed values, abstention and confidence."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import commandset
from commandset.schema.target import parse_target
from helpers import run_cli, write_file

pytestmark = pytest.mark.slow  # The model needs 170 training steps.

SPEC = """
lists:
  bed: {range: [1, 40], words: true, exclude: [23]}
  minutes: {range: [1, 9], multiplier: 60}
  x: {range: [-9, 9]}
  crop: [basil, mint, tomatoes]
  remark: {wildcard: true}
tools:
  water:
    args: {bed: {type: integer, minimum: 1, maximum: 40}, seconds: {type: integer, default: 30}}
    sentences: ["water bed {bed} [for {minutes:seconds} minutes]"]
    rows: 300
  pick:
    args: {crop: {enum: [basil, mint, tomatoes]}}
    sentences: ["[please] (pick|harvest|cut) [the|some] {crop} [now]"]
  note: {args: {remark: string}, sentences: ["note {remark}"], rows: 300}
  halt: {role: stop, sentences: ["[please] (halt|stop|freeze) [now|there|moving]"]}
  none: {sentences: ["(i like|who planted|do not pick) {crop:_}", "(hello|thanks) [there|robot]"]}
sequences: {rows: 400, joiners: [then]}
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("greenhouse")
    aim_rows = [
        {"text": f"aim at {x} {y}", "target": {"tool": "aim", "at": [x, y]}} for x in range(-4, 9) for y in range(9)
    ]
    dataset_directory = commandset.build(
        write_file(directory / "spec.yaml", SPEC), aim_rows, output=directory / "data"
    ).folder
    return commandset.train(dataset_directory, output=directory / "model", steps=170).folder


@pytest.fixture(scope="module")
def predictor(model):
    return commandset.Predictor(model)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("water bed twenty-three", {"tool": "water", "bed": 23, "seconds": 30}),
        ("water bed 4 for 15 minutes", {"tool": "water", "bed": 4, "seconds": 900}),
        ("aim at -37 12", {"tool": "aim", "at": [-37, 12]}),
        ("pick the Mint", {"tool": "pick", "crop": "mint"}),
        ("note Quixotic zebras", {"tool": "note", "remark": "Quixotic zebras"}),
        (
            "pick basil then water bed 2",
            [{"tool": "pick", "crop": "basil"}, {"tool": "water", "bed": 2, "seconds": 30}],
        ),
        ("i like mint", {"tool": "none"}),
    ],
)
def test_predictor_decodes_unseen_values_and_call_lists(predictor, text, target):
    assert predictor([text]) == [target]


@pytest.mark.parametrize(
    "text",
    [
        "water bed 41",
        "water bed fifty seven",
        "water bed -3",
        "water bed 2.5",
        "pick the turnips",
        "полей грядку 4",
        " ",
    ],
)
def test_predict_abstains_without_valid_call(model, text):
    assert commandset.predict(model, text, min_confidence=0) == [None]


@given(
    st.lists(
        st.sampled_from(["water", "bed", "7", "99", "then", "pick", "mint", "note", "aim", "at", "zz", "?"]), max_size=9
    )
)
def test_engine_returns_only_valid_calls(predictor, words):
    (answer,) = predictor.engine([" ".join(words)], 0)
    assert answer.calls is None or parse_target(answer.calls, predictor.tools) == answer.calls


def test_min_confidence_suppresses_all_calls_except_stop(model):
    lines = run_cli("predict", model, "water bed 4", "stop", "--json", "--min-confidence", 1).stdout.splitlines()
    water, stop = map(json.loads, lines)
    assert water["calls"] is None and 0.7 < water["confidence"] < 1
    assert stop["calls"] == [{"tool": "halt"}]
    assert json.loads(run_cli("predict", model, "water bed 4", "--json").stdout)["calls"][0]["bed"] == 4


def test_garbled_command_has_lower_confidence(predictor):
    clear, garbled = predictor.answers(["water bed 4", "4 bed mint 7 hello water the"])
    assert garbled.confidence < clear.confidence - 0.1


def test_batch_predictions_match_single_predictions(predictor):
    texts = ["stop", "water bed 3", "note a b c d e f then pick some basil now", ""]
    assert predictor(texts) == [predictor([text])[0] for text in texts]
