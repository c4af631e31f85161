"""Bracket slot annotations, and Rasa YAML and JSON files."""

import json
import time

import datasets
import pytest
from file_helpers import collect_rows, get_column, to_csv_bytes, to_jsonl_bytes, write_and_read

import commandset
from commandset.errors import InputError
from commandset.files.reading import read_rows
from helpers import get_call_by_text, get_split_by_text, read_splits, run_cli, write_file


def get_text_call_pairs(rows):
    return [(row["text"], json.loads(row["target"])) for row in rows]


def build_massive_record(annotation, plain_text=None, intent="garden_water", **extra_columns):
    record = {"id": "7", "locale": "xx", "scenario": "garden", "intent": intent, "utt": plain_text}
    return record | {"annot_utt": annotation, **extra_columns}


@pytest.mark.parametrize(
    ("annotation", "plain_text", "text", "slots"),
    [
        ("water the [plant : ferns]", None, "water the ferns", {"plant": "ferns"}),
        ("water at [time : 5:30]", "water at 5:30", "water at 5:30", {"time": "5:30"}),
        ("water [bed:4]", None, "water 4", {"bed": "4"}),
        ("[plant : ivy] and [plant : figs]", None, "ivy and figs", {"plant": ["ivy", "figs"]}),
        ("[date : 明天] 浇 [plant : 花]", "明天浇花", "明天浇花", {"date": "明天", "plant": "花"}),
        ("Water on [date : Monday]", "water on monday", "water on monday", {"date": "monday"}),
        ("water [bed : four]", "water 4", "water four", {"bed": "four"}),
    ],
)
def test_slot_value_is_text_span(annotation, plain_text, text, slots):
    rows = collect_rows(read_rows([build_massive_record(annotation, plain_text)]))
    assert get_text_call_pairs(rows) == [(text, {"tool": "garden_water", **slots})]


def test_massive_partitions_and_class_labels_are_decoded(tmp_path):
    rows = [
        build_massive_record(f"water [bed : {index}]", partition=name)
        for index, name in enumerate(["train", "dev", "test"])
    ]
    datasets.Dataset.from_list(rows).class_encode_column("intent").to_parquet(tmp_path / "a.parquet")
    splits = read_splits(commandset.build(tmp_path / "a.parquet", output=tmp_path / "out").folder)
    assert get_split_by_text(splits) == {"water 0": "train", "water 1": "val", "water 2": "test"}
    assert get_call_by_text(splits)["water 1"] == {"tool": "garden_water", "bed": "1"}


def test_slurp_tool_joins_scenario_and_action(tmp_path):
    record = {"sentence": "mow it", "sentence_annotation": "mow [lawn : it]", "intent": "mow", "entities": []}
    rows = write_and_read(tmp_path, "a.jsonl", to_jsonl_bytes([record | {"scenario": "garden", "action": "mow"}]))
    assert get_text_call_pairs(rows) == [("mow it", {"tool": "garden_mow", "lawn": "it"})]


def test_hwu64_irrelevant_rows_are_skipped_and_counted(tmp_path):
    grid = [["userid", "scenario", "intent", "status", "answer_annotation", "answer"]]
    grid += [["1", "garden", "set", "null", "water at [time : five]", "Water at 5."]]
    grid += [["2", "garden", "set", "IRR_XL", "null", "asdf"], ["3", "garden", "set", "", "null", "?"]]
    (tmp_path / "all.csv").write_bytes(to_csv_bytes(grid, ";"))
    result = commandset.build(tmp_path / "all.csv", output=tmp_path / "out", skip_unusable=True)
    assert get_call_by_text(read_splits(result.folder)) == {"water at five": {"tool": "garden_set", "time": "five"}}
    assert result.report["build"]["unusable"] == {"no text": 1, "the status marks the answer as irrelevant": 1}


@pytest.mark.parametrize("annotation", ["water [ferns]", "water [plant : ferns", "[a : [b : c]]", "water [plant : ]"])
def test_malformed_slot_annotation_is_rejected(annotation):
    with pytest.raises(InputError, match=r"line 2: .*malformed annotation 1"):
        collect_rows(read_rows([build_massive_record("water"), build_massive_record(annotation)]))


RASA_YAML = """\
version: "3.1"
nlu:
- intent: no
  examples: |
    - no
    # not an example

    - 007
- intent: ferry
  metadata: {by: team}
  examples: |
    - take [gauze](item) from [A]{"entity": "ward", "role": "from"} to [B]{"entity": "ward", "role": "to"}
    - take [Plasters](item) and [tape](item) [now]
    - take [the drip]{"entity": "item", "value": "saline"}
    - bring [the drip](item)
    - take [two](count:2) [swabs][{"entity": "item"}, {"entity": "size", "value": 1}]
- intent: ferry
  examples:
  - text: |
      take [gloves](item)
    metadata: {mood: calm}
- synonym: bandage
  examples: |
    - plasters
- regex: ward
  examples: |
    - [A-Z](\\d)
- lookup: item
  examples: |
    - mask
"""


@pytest.mark.parametrize("content", [RASA_YAML, "\ufeff" + RASA_YAML.replace("\n", "\r\n")])
def test_rasa_yaml_yields_examples_with_lines(tmp_path, content):
    rows = write_and_read(tmp_path, "nlu.yml", content)
    assert get_text_call_pairs(rows) == [
        ("no", {"tool": "no"}),
        ("007", {"tool": "no"}),
        ("take gauze from A to B", {"tool": "ferry", "item": "gauze", "ward_from": "A", "ward_to": "B"}),
        ("take Plasters and tape [now]", {"tool": "ferry", "item": ["bandage", "tape"]}),
        ("take the drip", {"tool": "ferry", "item": "saline"}),
        ("bring the drip", {"tool": "ferry", "item": "saline"}),
        ("take two swabs", {"tool": "ferry", "count": "2", "item": "swabs", "size": 1}),
        ("take gloves", {"tool": "ferry", "item": "gloves"}),
    ]
    assert get_column(rows, "line") == [5, 8, 12, 13, 14, 15, 16, 19]


def test_rasa_yaml_is_distinguished_from_spec(tmp_path):
    rasa_file = write_file(tmp_path / "rows.yaml", RASA_YAML)
    spec = write_file(tmp_path / "nlu.yml", "tools:\n  halt: {sentences: [halt, freeze]}\n")
    result = run_cli("build", spec, f"test={rasa_file}", "-o", tmp_path / "out")
    assert "each `regex` and `lookup` item was skipped" in result.stdout
    split_by_text = get_split_by_text(read_splits(tmp_path / "out"))
    assert (split_by_text["halt"], split_by_text["take gloves"]) == ("train", "test")


def test_rasa_project_shares_synonyms_between_files(tmp_path):
    (data_directory := tmp_path / "bot" / "data").mkdir(parents=True)
    write_file(data_directory / "nlu.yml", "nlu:\n- intent: ferry\n  examples: |\n    - take [plasters](item)\n")
    write_file(data_directory / "synonyms.yml", "nlu:\n- synonym: bandage\n  examples: |\n    - plasters\n")
    write_file(data_directory.parent / "domain.yml", "intents: [ferry]\n")
    result = commandset.build(data_directory.parent, output=tmp_path / "out")
    assert get_call_by_text(read_splits(result.folder)) == {"take plasters": {"tool": "ferry", "item": "bandage"}}


def test_rasa_json_applies_synonyms_and_reports_unlabelled(tmp_path):
    entity = {"start": 5, "end": 13, "value": "plasters ", "entity": "item"}
    examples = [{"text": "take plasters", "intent": "ferry", "entities": [entity]}]
    examples += [{"text": "hello", "intent": "greet"}, {"text": "hmm"}]
    synonyms = [{"value": "bandage", "synonyms": ["Plasters"]}]
    content = json.dumps({"rasa_nlu_data": {"entity_synonyms": synonyms, "common_examples": examples}}, indent=1)
    with pytest.raises(InputError, match="line 28: the row 'hmm' has no intent"):
        write_and_read(tmp_path, "a.json", content)
    assert get_text_call_pairs(write_and_read(tmp_path, "a.json", content, skip_unusable=True)) == [
        ("take plasters", {"tool": "ferry", "item": "bandage"}),
        ("hello", {"tool": "greet"}),
    ]


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("- intent: a\n  examples: |\n    - go\n    on\n", "line 5: 'on' is not an example"),
        ("- intent: a\n  examples: >\n    - go\n    - on\n", "line 3: `>` joins"),
        ("- intent: a\n  example: |\n    - go\n", "line 2: the item has the keys"),
        ("- intent: a\n  examples: '- go'\n  examples: '- on'\n", "line 4: the key 'examples' occurs twice"),
        ("- intent: a\n  examples: &x '- go'\n- intent: b\n  examples: *x\n", "an alias repeats"),
        ("- intent: a\n  examples: |\n    - [go]{entity: b}\n", "line 4: .*entity that cannot be read"),
        ("- intent: a\n  examples: |\n    - [go](b\n", "line 4: .*entity that cannot be read"),
        ("- intent: a\n  examples: |\n    - [saw](tool)\n", "line 4: the call has 'tool' twice"),
        ("- " * 5000 + "a", "nested deeper"),
        (
            "- {intent: a, examples: '- [x](b)'}\n- {synonym: y, examples: '- x'}\n- {synonym: z, examples: '- x'}",
            "'x' is a synonym of both 'y' and 'z'",
        ),
    ],
    ids=range(10),
)
def test_malformed_rasa_yaml_is_rejected(tmp_path, items, message):
    with pytest.raises(InputError, match=message):
        write_and_read(tmp_path, "nlu.yml", f"nlu:\n{items}")


@pytest.mark.parametrize("fragment", ["[", "[a", "[a:", "[a](", "[a]{", "[a][{", "[a][ "])
def test_unclosed_brackets_take_linear_time(tmp_path, fragment):
    start = time.process_time()
    with pytest.raises(InputError):
        write_and_read(tmp_path, "nlu.yml", f"nlu:\n- intent: a\n  examples: |\n    - {fragment * 200_000}\n")
    with pytest.raises(InputError):
        collect_rows(read_rows([build_massive_record(fragment * 200_000)]))
    assert time.process_time() - start < 5
