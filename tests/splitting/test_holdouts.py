import re

import pyarrow as pa
import pytest
from bay_rows import SPEC, VERBS

import commandset
from commandset.generation.generator import load_spec
from commandset.splitting.holdout_values import HoldoutValueMatcher
from helpers import build_spec, get_call_by_text, get_split_by_text, make_row, read_splits, write_file, write_rows


def test_value_holdout_matches_target_not_columns(tmp_path):
    file_rows = [
        make_row("the far one", "go", bay=57) | {"bay": 3},
        make_row("the near one", "go", bay=3) | {"bay": 57},
        make_row("mine", "go", split="train", bay=57),
        make_row("text", "inspect", bay="57"),
        make_row("float", "visit", bay=57.0),
        make_row("nested", "plan", steps=[{"tool": "go", "bay": 57}]),
        make_row("other argument", "visit", aisle=57),
    ]
    spec = SPEC + "holdout: {test_ood: {args: {bay: [57]}}}"
    splits = build_spec(tmp_path, spec, write_rows(tmp_path / "logged.jsonl", file_rows))
    generated = {f"{verb} to bay {bay}" for verb in VERBS[1:-1].split("|") for bay in ("57", "fifty-seven")}
    assert {row["text"] for row in splits["test_ood"]} == generated | {"the far one", "mine", "text", "float", "nested"}


def test_phrasing_holdout_includes_all_values(tmp_path):
    splits = build_spec(tmp_path, SPEC + "holdout: {test_phrasing: {phrasings: 0.2}}")
    holdout_texts = [row["text"] for row in splits["test_phrasing"] if row["tool"] == "go"]
    assert (len({text.split()[0] for text in holdout_texts}), len(holdout_texts)) == (2, 80)
    assert {row["tool"] for row in splits["test_phrasing"]} == {"go", "say"}  # The other tools have one phrasing.
    assert commandset.audit(tmp_path / "out")["leaks"]["test_phrasing"]["template"] == 0


def test_value_holdout_overrides_phrasing_and_preassigned_splits(tmp_path):
    spec = (
        SPEC
        + "  visit:\n    args: {bay: integer}\n"
        + "    sentences: ['see {bay}', {text: 'visit {bay}', split: test_phrasing}]\n"
    )
    splits = build_spec(tmp_path, spec + "holdout: {test_phrasing: {phrasings: 0.2}, test_ood: {args: {bay: [57]}}}")
    split_by_text = get_split_by_text(splits)
    assert {split_by_text[text] for text, call in get_call_by_text(splits).items() if call.get("bay") == 57} == {
        "test_ood"
    }
    assert split_by_text["visit 58"] == "test_phrasing"


@pytest.mark.parametrize("seed", range(4))
def test_file_rows_do_not_change_phrasing_holdout(tmp_path, seed):
    spec = SPEC + "holdout: {test_phrasing: {phrasings: 0.1}}"
    before = get_split_by_text(build_spec(tmp_path, spec, seed=seed))
    file_rows = [make_row(f"{verb} bay 3", "go", bay=3) for verb in "abcdefghijklmnopqrst"]
    after = get_split_by_text(build_spec(tmp_path, spec, file_rows, seed=seed))
    assert {text for text in after if after[text] == "test_phrasing"} == {
        text for text in before if before[text] == "test_phrasing"
    }


ELEVATOR_SPEC = """
lists:
  floor: {range: [1, 120], words: true, spellings: [{"-": " "}]}
  minutes: {range: [1, 30], words: true, multiplier: 60}
  spot: [Lobby, lobby bar, roof]
  pace: {values: [{in: "[very] gently", out: 0.2}, {in: flat out, out: 1.0}]}
tools:
  ride:
    args: {floor: integer, speed: {type: number, default: 0.5}}
    sentences: ["ride to {floor} [{pace:speed}]"]
  shuttle: {args: {start: integer}, sentences: ["shuttle from {floor:start}"]}
  wait: {args: {seconds: integer}, sentences: ["wait {minutes:seconds} minutes"]}
  visit: {args: {spot: string}, sentences: ["visit the {spot}"]}
  none: {sentences: ["i like {spot}s"]}
holdout:
  test_ood: {args: {floor: [17, 20], spot: [lobby], speed: [0.2]}}
"""
HOLDOUT_ROWS = [
    make_row("the usual one", "ride", floor=17),
    make_row("from the usual one", "shuttle", start=20),
    make_row("downstairs", "visit", spot="LOBBY"),
    make_row("not 17!", "none"),
    make_row("not Seventeen", "none"),
    make_row("not floor17, nor floor-20", "none"),
    make_row("不去17楼", "none"),
    make_row("the lobby's door", "none"),
    make_row("i like the lobby bar", "none"),
    make_row("the lobby annex", "visit", spot="lobby annex"),
    make_row("the eastern one", "visit", spot="east_lobby"),
    make_row("never go very gently", "none"),
    make_row("17, no, 18", "ride", floor=18),
    make_row("not 17, wait 17 minutes", "wait", seconds=1020),
    make_row("say it is on 17", "say", words="it is on 17"),
    {"text": "two things", "target": '[{"tool":"visit","spot":"roof"},{"tool":"ride","floor":20}]'},
]
NON_HOLDOUT_ROWS = [
    make_row("not 170, 117, 1.17, 17.5 or -17", "none"),
    make_row("not twenty-one, twenty two or one hundred seventeen", "none"),
    make_row("ride to nine thousand seventeen", "ride", floor=9017),
    make_row("wait seventeen minutes", "wait", seconds=1020),
    make_row("a lobbyist", "none"),
    make_row("the lobbyist", "visit", spot="lobbyist"),
]


def test_matcher_finds_values_in_target_or_text(tmp_path):
    matcher = HoldoutValueMatcher(load_spec(write_file(tmp_path / "spec.yaml", ELEVATOR_SPEC)))
    table = pa.Table.from_pylist(HOLDOUT_ROWS + NON_HOLDOUT_ROWS)
    assert table.filter(matcher.match_rows(table)).to_pylist() == HOLDOUT_ROWS
    assert not len(matcher.match_rows(table.slice(0, 0)))
    assert not HoldoutValueMatcher(load_spec(write_file(tmp_path / "bare.yaml", "name: x"))).match_rows(table).any()


def test_holdout_value_occurs_in_no_other_split(tmp_path):
    split_by_text = get_split_by_text(build_spec(tmp_path, ELEVATOR_SPEC, HOLDOUT_ROWS + NON_HOLDOUT_ROWS))
    holdout_texts = {text for text, split in split_by_text.items() if split == "test_ood"}
    floors = ("17", "seventeen", "20", "twenty")
    assert {text for text in holdout_texts if "gently" not in text} == {
        *(f"ride to {floor}{pace}" for floor in floors for pace in ("", " flat out")),
        *(f"shuttle from {floor}" for floor in floors),
        "visit the Lobby",
        "visit the lobby bar",
        "i like Lobbys",
        "i like lobby bars",
        *(row["text"] for row in HOLDOUT_ROWS if "gently" not in row["text"]),
    }
    assert {split for text, split in split_by_text.items() if "gently" in text} == {"test_ood"}


def test_holdout_applies_to_argument_with_related_name(tmp_path):
    spec = """
    tools:
      ride: {args: {floor: integer}, sentences: ["ride to {6..8:floor}"]}
      fetch: {args: {from_floor: integer}, sentences: ["fetch from {5..9:from_floor}"]}
      wait: {args: {seconds: integer}, sentences: ["wait {1..9:seconds}"]}
    holdout: {test_ood: {args: {floor: [7]}}}
    """
    assert {row["text"] for row in build_spec(tmp_path, spec)["test_ood"]} == {"ride to 7", "fetch from 7"}


def test_starter_spec_confines_holdout_rooms(tmp_path):
    commandset.build(commandset.init(tmp_path / "robot.yaml"), output=tmp_path / "out", widen=False)
    pattern = re.compile(r"\b(17|28|33|seventeen|twenty.eight|thirty.three)\b", re.IGNORECASE)
    split_by_text = get_split_by_text(read_splits(tmp_path / "out"))
    assert {split for text, split in split_by_text.items() if pattern.search(text)} == {"test_ood"}


def test_starter_spec_holdouts_survive_augmentation(tmp_path):
    spec = commandset.init(tmp_path / "robot.yaml")
    spec.write_text(spec.read_text().replace("widen: true", "widen: {rows: 4000}"))
    report = commandset.build(spec, output=tmp_path / "out").report
    assert report["wordings_in_train"]["test_phrasing"] == 0 < report["sizes"]["test_phrasing"]
    assert report["tools_by_split"]["test_phrasing"].keys() == report["tools"].keys()
    assert report["several_calls"]["train"] and report["build"]["widened"]
    split_by_text = get_split_by_text(read_splits(tmp_path / "out"))
    assert {split for text, split in split_by_text.items() if "a blanket" in text.lower()} <= {
        "test_values",
        "test_ood",
    }


def test_unmatched_holdout_value_raises_unless_optional(tmp_path):
    rows = [make_row(f"go to the {spot}", "go", spot=spot) for spot in ("Roof", "roof top", "yard", "shed")]
    spec = "holdout: {test_ood: {args: {spot: [roof, yrad]}, optional: %s}}"
    with pytest.raises(commandset.InputError, match="'yrad' matches nothing"):
        build_spec(tmp_path, spec % "false", rows)
    holdout_rows = build_spec(tmp_path, spec % "true", rows)["test_ood"]
    assert {row["text"] for row in holdout_rows} == {"go to the Roof", "go to the roof top"}


def test_holdout_value_found_only_inside_longer_value_raises(tmp_path):
    rows = [make_row(f"fly to {city}", "fly", city=city) for city in ("new delhi", "lima")]
    with pytest.raises(commandset.InputError, match="'delhi' matches nothing"):
        build_spec(tmp_path, "holdout: {test_ood: {args: {city: [delhi]}}}", rows)


def test_augmented_train_split_has_no_holdout_value(tmp_path):
    spec = """
    widen: {rows: 5000}
    lists: {zone: [hall, pantry, porch, north hall, basement, patio]}
    tools: {mop: {args: {zone: string}, sentences: ["[now] (mop|wash|scrub) the {zone}"]}}
    holdout: {test_ood: {args: {zone: [hall, basement]}}}
    """
    splits = build_spec(tmp_path, spec)
    pattern = re.compile(r"\b(hall|basement)\b", re.IGNORECASE)
    assert not [row for row in splits["train"] if pattern.search(row["text"] + row["target"])]
    assert "mop the north hall" in {row["text"] for row in splits["test_ood"]}
    assert commandset.audit(tmp_path / "out")["ok"]


def test_typos_do_not_produce_holdout_value(tmp_path):
    spec = """
    noise: {typos: 1.0}
    tools: {start: {sentences: ["start {1..400}"]}, visit: {args: {spot: string}}}
    holdout: {test_ood: {args: {spot: [star]}}}
    """
    build_spec(tmp_path, spec, [make_row("visit the star", "visit", spot="star")])
    assert commandset.audit(tmp_path / "out")["ok"]


def test_audit_finds_holdout_value_inside_longer_value_or_text(tmp_path):
    rows = [make_row(f"fly to {city}", "fly", city=city) for city in ("delhi", "lima", "oslo")]
    build_spec(tmp_path, "holdout: {test_ood: {args: {city: [delhi]}}}", rows)
    leaked_rows = [make_row("the capital", "fly", city="New Delhi"), make_row("i left Delhi", "none")]
    file = write_rows(tmp_path / "extra.jsonl", [*leaked_rows, make_row("a delhiite", "none")])
    result = commandset.audit(tmp_path / "out", f"train={file}")
    assert (result["ok"], result["held_out_in_train"]) == (False, 2)
    findings = [finding for finding in result["findings"] if finding["kind"] == "held_out"]
    assert [finding["rows"][0]["text"] for finding in findings] == ["the capital", "i left Delhi"]
