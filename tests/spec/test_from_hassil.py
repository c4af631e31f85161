import json

import hassil
import pytest
import yaml

import commandset
from benchmarks.home_assistant import build_home_lists, classify_rows
from helpers import get_call_by_text, read_splits, run_cli, write_file

ENGLISH_INTENTS = r"""
language: en
skip_words: [please, kindly, right now]
expansion_rules:
  start: (start|begin)
  bed: "[the ]{bed} bed"
lists:
  bed: {values: [herb, {in: "(veg|vegetable)", out: vegetable}, "rose[s]"]}
  minutes: {range: {from: 1, to: 12, multiplier: 60}}
  warmth: {range: {from: 18, to: 20, fractions: halves}}
  less: {range: {from: 10, to: 30, step: 10, multiplier: -1, words: false}}
  remark: {wildcard: true}
  machine:
    values:
      - {in: mower, out: mower_1, context: {kind: cutter}}
      - {in: "hedge trimmer", out: trimmer_1, context: {kind: cutter}}
      - {in: pump, out: pump_1, context: {kind: water}}
      - {in: St. Elmo, out: St. Elmo, context: {kind: lamp}}
intents:
  Water:
    data:
      - sentences: ["<start> watering <bed> [for {minutes:seconds} minutes]"]
        slots: {seconds: 600}
        response: watering
      - sentences: ["<start> <bed> right now", "(<bed>;quickly) mist {1..3:bursts} times"]
        expansion_rules: {start: (soak|drench)}
        lists: {bed: {values: [{in: north, out: 7}]}}
  Heat:
    data:
      - sentences: ["heat to {warmth} degrees", "cool by {less:change}%[ less]"]
      - sentences: ["heat this room"]
        requires_context: {area: {slot: true}}
  Run:
    data:
      - sentences: ["run the {machine}"]
        requires_context: {kind: cutter}
      - sentences: ["wake {machine}"]
        excludes_context: {kind: [cutter, water]}
      - sentences: ["check the {machine}"]
        requires_context: {kind: {slot: true}}
      - sentences: ["light {name} [in <area>]"]
        requires_context: {domain: [light, switch]}
  Note:
    data:
      - sentences: ["jot down {remark}", "{remark} is worth a note"]
"""
CHINESE_INTENTS = """
language: zh-CN
settings: {ignore_whitespace: true}
skip_words: [麻烦, 麻烦你]
lists:
  level: {range: {from: 1, to: 20}}
intents:
  Dim:
    data:
      - sentences: ["[把]{area}[的]灯笼调到{level}[档]", "你来点光"]
"""


def import_and_build(directory, *texts):
    sources = [write_file(directory / f"in{n}.yaml", text) for n, text in enumerate(texts)]
    result = run_cli("init", directory / "spec.yaml", "--from", *sources)
    assert result.exit_code == 0, result.stderr
    commandset.build(directory / "spec.yaml", output=directory / "out", widen=False)
    return " ".join(result.stdout.split()), read_splits(directory / "out")


@pytest.fixture(scope="module")
def english_import(tmp_path_factory):
    directory = tmp_path_factory.mktemp("english")
    return directory, *import_and_build(directory, ENGLISH_INTENTS)


def assert_hassil_agrees(directory, text, splits):
    intents = hassil.Intents.from_dict(yaml.safe_load(text))
    rules = {"area": hassil.parse_sentence("{area}")}
    intents.expansion_rules = rules | intents.expansion_rules
    rows = [row for rows in splits.values() for row in rows]
    results = zip(rows, classify_rows(rows, intents, build_home_lists(directory / "spec.yaml")), strict=True)
    assert len(rows) >= 200
    assert [(row, matches) for row, (verdict, matches) in results if verdict != "first"] == []


def test_hassil_recognizes_every_imported_row(english_import):
    assert_hassil_agrees(english_import[0], ENGLISH_INTENTS, english_import[2])


def test_hassil_recognizes_rows_in_unspaced_script(tmp_path):
    assert_hassil_agrees(tmp_path, CHINESE_INTENTS, import_and_build(tmp_path, CHINESE_INTENTS)[1])


def test_import_converts_every_hassil_feature(english_import):
    calls = get_call_by_text(english_import[2])
    assert calls["soak the north bed right now"] == {"tool": "Water", "bed": 7}
    assert calls["cool by 20% less"] == {"tool": "Heat", "change": -20}
    assert calls["wake St. Elmo"] == {"tool": "Run", "machine": "St. Elmo"}
    assert calls["check the pump"] == {"tool": "Run", "machine": "pump_1", "kind": "water"}
    assert {calls[text]["machine"] for text in calls if "run the" in text} == {"mower_1", "trimmer_1"}
    assert {call["name"] for call in calls.values() if "name" in call} >= {"example light", "sample switch"}
    assert {call.get("warmth") for call in calls.values()} >= {18, 20.5}
    assert {call.get("seconds") for call in calls.values()} >= {60, 600, 720}
    assert any(text.startswith("kindly ") for text in calls)
    assert any("for twelve minutes" in text for text in calls)


def test_import_reports_placeholders_and_dropped_keys(english_import):
    directory, stdout, _ = english_import
    assert "area, name_light, name_switch" in stdout
    assert "kept without it: 1 ('area')" in stdout
    assert "1 ('response')" in stdout
    text = (directory / "spec.yaml").read_text()
    assert "# PLACEHOLDER" in next(line for line in text.split("\n") if line.startswith("  area:"))
    spec = yaml.safe_load(text)
    assert (spec["widen"], spec["tools"]["Note"]["rows"]) == (True, {"at_most": 200})


def test_import_merges_files_and_home_lists(tmp_path):
    block = "intents: {Go: {data: [{sentences: ['%s']}]}}\n"
    first_file = "language: en\n" + block % "go to {area}" + "lists: {area: {values: [shed]}}"
    stdout, splits = import_and_build(tmp_path, first_file, block % "visit {area}" + "lists: {area: {values: [pond]}}")
    assert set(get_call_by_text(splits)) == {"go to shed", "go to pond", "visit shed", "visit pond"}
    assert "PLACEHOLDER" not in stdout


def test_import_skips_and_counts_unsupported_sentences(tmp_path):
    sentences = ["go (<lost>|home)", "a <lost>", "b <lost>", "c {gone}", "d <loop>", "[e]", "f {1..2:n} {3..4:n}"]
    data = {"language": "en", "expansion_rules": {"loop": "x <loop>"}}
    stdout, splits = import_and_build(
        tmp_path, json.dumps(data | {"intents": {"Go": {"data": [{"sentences": sentences}]}}})
    )
    assert set(get_call_by_text(splits)) == {"go home"}
    for fragment in ("no file defines: 2 ('<lost>')", "1 ('{gone}')", "1 ('<loop>')", "1 ('[e]')", "two values"):
        assert fragment in stdout


def test_import_reads_directory(tmp_path):
    (tmp_path / "en").mkdir()
    write_file(tmp_path / "en" / "a.yaml", "language: en\nintents: {Go: {data: [{sentences: [go]}]}}")
    spec = commandset.init(tmp_path / "spec.yaml", sources=tmp_path / "en")
    assert [row["text"] for row in commandset.show(spec)] == ["go"]


INTENT_PREFIX = "language: en\nintents:\n  Go:\n    data:\n      - sentences:\n          - "


@pytest.mark.parametrize(
    ("texts", "fragments"),
    [
        ([INTENT_PREFIX + "go [to"], ["in0.yaml, line 6", "never closes"]),
        ([INTENT_PREFIX + "go (\nlists:\n  n: {range: {from: 1}}"], ["line 6", "line 8", "lacks the key 'to'"]),
        ([INTENT_PREFIX + "go\nlists:\n  n: {values: [on]}"], ["line 8", "in quotes"]),
        (["language: en\nintents: {Go: {data: [{sentences: go}]}}"], ["line 2", "is a list"]),
        (["intents: {}"], ["language: en"]),
        ([INTENT_PREFIX + "go", "language: de\nlists: {}"], ["one language"]),
        ([INTENT_PREFIX + "go <where>"], ["no sentence", "<where>"]),
        (["language: en\nintents: ["], ["is not YAML"]),
    ],
)
def test_import_rejects_invalid_files(tmp_path, texts, fragments):
    sources = [write_file(tmp_path / f"in{n}.yaml", text) for n, text in enumerate(texts)]
    result = run_cli("init", tmp_path / "spec.yaml", "--from", *sources)
    assert result.exit_code == 2
    assert all(fragment in result.stderr for fragment in fragments), result.stderr
    assert not (tmp_path / "spec.yaml").exists()
