import json
import re

import pyarrow.parquet as pq
import pytest

import commandset
from commandset.model.training_noise import add_training_noise
from helpers import build_rows, build_spec, make_row, read_splits, write_file

PORTER_SPEC = """
split: {val: 0, test: 0}
lists:
  floor: {range: [1, 12], words: true}
  area: {values: {cafeteria: canteen, staff restaurant: canteen, loading dock: dock}}
  part: [quoin, tympan, frisket, brayer]
tools:
  carry:
    args: {part: string, source: integer, destination: integer}
    sentences: ["carry the {part} from floor {floor:source} to floor {floor:destination}"]
  visit: {args: {area: string}, sentences: ["go to the {area}"]}
holdout:
  test_ood: {args: {part: [brayer], source: [7]}}
"""
OWN_PARTS = {"quoin", "tympan", "frisket"}


def get_span_texts(row):
    return {span["argument"]: row["text"][span["start"] : span["end"]] for span in row["spans"]}


def get_calls(rows, tool):
    return [(row, call) for row in rows if (call := json.loads(row["target"]))["tool"] == tool]


@pytest.fixture(scope="module")
def porter_build(tmp_path_factory):
    directory = tmp_path_factory.mktemp("porter")
    spec = write_file(directory / "spec.yaml", PORTER_SPEC + "widen: {rows: 4000}")
    result = commandset.build(spec, output=directory / "out")
    return result, read_splits(result.folder)["train"]


def test_spans_column_is_opt_in(tmp_path):
    assert "spans" not in build_spec(tmp_path, PORTER_SPEC)["train"][0]
    rows = build_spec(tmp_path, PORTER_SPEC, spans=True)["train"]
    assert "augmentation" not in rows[0]
    equal_rows = [row for row, call in get_calls(rows, "carry") if call["source"] == call["destination"]]
    assert equal_rows
    for row in equal_rows:
        starts = {span["argument"]: span["start"] for span in row["spans"]}
        assert starts["part"] < starts["source"] < starts["destination"]


def test_aligner_leaves_ambiguous_row_without_spans(tmp_path):
    rows = [
        make_row(f"fill tray {tray} with {pots} pots", "fill", tray=tray, pots=pots) for tray, pots in ((2, 5), (4, 4))
    ]
    by_text = {row["text"]: row for row in build_spec(tmp_path, "spans: true", {"train": rows})["train"]}
    assert get_span_texts(by_text["fill tray 2 with 5 pots"]) == {"tray": "2", "pots": "5"}
    assert by_text["fill tray 4 with 4 pots"]["spans"] is None


def test_mapped_list_keeps_its_mapping(porter_build):
    _, rows = porter_build
    pairs = {(get_span_texts(row)["area"].lower(), call["area"]) for row, call in get_calls(rows, "visit")}
    assert pairs == {("cafeteria", "canteen"), ("staff restaurant", "canteen"), ("loading dock", "dock")}


def test_values_of_unknown_kind_are_not_invented(porter_build):
    _, rows = porter_build
    assert {call["part"] for _, call in get_calls(rows, "carry")} == OWN_PARTS


def test_new_clock_times_are_valid(tmp_path):
    spec = """
    widen: {rows: 2000}
    split: {val: 0, test: 0}
    lists: {time: ["5:45", "8:15", "11:30", "14:05", "21:00"]}
    tools: {wake: {args: {time: string}, sentences: ["wake me at {time}"]}}
    """
    times = {call["time"] for _, call in get_calls(build_spec(tmp_path, spec)["train"], "wake")}
    assert len(times) >= 4
    assert [time for time in times if not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", time)] == []


def test_greetings_are_not_negatives_beside_greeting_tool(tmp_path):
    spec = """
    widen: {no_command: 20000, talk: false}
    tools:
      greet: {description: Say hello to a visitor., sentences: [hello, good morning]}
      dock: {sentences: [go to the charger]}
    """
    negatives = [row["text"] for row, _ in get_calls(build_spec(tmp_path, spec)["train"], "none")]
    assert len(negatives) > 5000
    assert [text for text in negatives if re.fullmatch(r"(?i)(hi|hey|howdy|hello)( there| everyone)?\W*", text)] == []


def test_tool_name_and_description_become_commands(tmp_path):
    spec = """
    widen: {rows: 500}
    tools:
      start_mower: {description: Cut the grass., sentences: [the lawn is too long]}
      water_bed: {args: {bed: integer}, sentences: [{text: soak the first bed, args: {bed: 1}}]}
    """
    tools = {row["text"]: row["tool"] for row in build_spec(tmp_path, spec)["train"]}
    assert (tools["start mower"], tools["cut the grass"]) == ("start_mower", "start_mower")
    assert tools.get("water bed") != "water_bed"


def test_wildcard_gets_natural_phrases_in_augmented_rows(tmp_path):
    spec = """
    widen: {rows: 1500, no_command: false}
    lists: {message: {wildcard: true}}
    tools: {say: {args: {message: string}, sentences: ["say {message}"]}}
    """
    calls = get_calls(build_spec(tmp_path, spec)["train"], "say")
    random_phrases = {call["message"] for row, call in calls if row["augmentation"] is None}
    new_phrases = {call["message"] for row, call in calls if row["augmentation"]}
    assert len(new_phrases) > 200 and not new_phrases & random_phrases


def assert_noise_keeps_labels(rows):
    calls = get_calls(rows, "carry")
    assert len({call["part"] for _, call in calls} - OWN_PARTS) > 30
    assert all(get_span_texts(row)["part"] == call["part"] for row, call in calls)
    assert [row["text"] for row in rows if "brayer" in row["text"].lower()] == []
    assert {call["area"] for _, call in get_calls(rows, "visit")} == {"canteen", "dock"}


def test_noise_rows_are_opt_in_and_marked(porter_build, tmp_path):
    assert "noise" not in porter_build[0].manifest.widened
    rows = build_spec(tmp_path, PORTER_SPEC + "widen: {rows: 2000, noise: 1500}")["train"]
    assert_noise_keeps_labels(noise_rows := [row for row in rows if row["augmentation"] == "noise"])
    assert len(noise_rows) == 1500


def test_training_noise_changes_only_augmented_rows(porter_build):
    result, rows = porter_build
    table = pq.read_table(next((result.folder / "data").glob("train-*")))
    noisy_rows = add_training_noise(table, result.manifest, 0).to_pylist()
    assert_noise_keeps_labels(noisy_rows)
    assert all(new["text"] == old["text"] for new, old in zip(noisy_rows, rows, strict=True) if not old["augmentation"])


def test_augmented_rows_without_split_stay_in_train(tmp_path):
    rows = [
        make_row(f"go to bay {bay}", "go", bay=bay) | {"augmentation": "talk" if bay % 2 else None}
        for bay in range(200)
    ]
    splits = build_rows(tmp_path, rows)
    assert {json.loads(row["target"])["bay"] % 2 for name in ("val", "test") for row in splits[name]} == {0}


def test_zero_does_not_give_a_sentence_the_unit_of_another(tmp_path):
    spec = """
    widen: {rows: 1000, no_command: false}
    split: {val: 0, test: 0}
    lists: {seconds: {range: [0, 40]}, minutes: {range: [0, 0], multiplier: 60}}
    tools:
      pause: {args: {seconds: integer}, sentences: ["wait {seconds} seconds", "rest for {minutes:seconds} minutes"]}
    """
    calls = get_calls(build_spec(tmp_path, spec)["train"], "pause")
    assert {call["seconds"] for row, call in calls if " minutes" in row["text"][row["spans"][0]["end"] :][:9]} == {0}


def test_two_calls_of_one_tool_are_joined_by_a_word(tmp_path):
    spec = """
    widen: {rows: 1000, no_command: false, talk: false}
    sequences: {steps: 2, joiners: [",", then]}
    language: en
    lists: {bay: {range: [1, 40]}}
    tools: {visit: {args: {bay: integer}, sentences: ["bay {bay}"]}}
    """
    texts = [row["text"] for row in build_spec(tmp_path, spec)["train"] if row["target"].startswith("[")]
    assert len(texts) > 100 and all(" then " in text for text in texts)
