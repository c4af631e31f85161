import json
import re
from pathlib import Path

import pytest

import commandset
from commandset.spec import language_packs
from commandset.spec.language_packs import PackTemplateSampler, list_pack_languages, read_language_pack
from helpers import build_rows, build_spec, get_normalized_tokens, make_row, run_cli, write_file

SPEC = """
lists:
  bed: {range: [1, 9]}
  crop: [the beans, the leeks, the peas]
  note: [lunch is ready, the gate is open]
  hose: [front, back]
sequences: {steps: [2, 2]}
tools:
  plant:
    args: {crop: string, bed: {type: integer, minimum: 1, maximum: 30}}
    sentences: ["[please] (plant|put) {crop} in bed {bed}"]
  flush:
    args: {hose: {type: string, enum: [front, back]}}
    sentences: ["[please] (open|empty) the {hose} hose"]
  announce:
    args: {message: string}
    sentences: ["[please] (announce|say) {note:message}"]
  explain:
    description: Answer a question about history.
    sentences: ["explain the (past|old days)"]
  whoa: {role: stop, sentences: ["(halt|freeze) [now]"]}
  idle: {role: none, sentences: [hello, good morning]}
"""


def parse_command(command):
    """Return the expected call for `command`. This is the reference parser for `SPEC`."""
    command = command.removeprefix("please ")
    if match := re.fullmatch(r"(?:plant|put) (.+) in bed (\d+)", command):
        return {"tool": "plant", "crop": match[1], "bed": int(match[2])}
    if match := re.fullmatch(r"(?:announce|say) (.+)", command):
        return {"tool": "announce", "message": match[1]}
    match = re.fullmatch(r"(?:open|empty) the (front|back) hose|explain the .*", command)
    return {"tool": "flush", "hose": match[1]} if match[1] else {"tool": "explain"}


@pytest.fixture(scope="module")
def train_and_probes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("garden")
    train = build_spec(directory, SPEC)["train"]
    probes = commandset.probes(directory / "out")
    return train, {name: {text: json.loads(target) for text, target in probe.rows} for name, probe in probes.items()}


def test_all_probes_are_generated_without_train_duplicates(train_and_probes):
    train, probes = train_and_probes
    assert len(probes) == 6 and all(len(rows) >= 20 for rows in probes.values())
    train_tokens = {get_normalized_tokens(row["text"]) for row in train}
    assert train_tokens.isdisjoint(get_normalized_tokens(text) for rows in probes.values() for text in rows)


def test_unseen_values_are_absent_from_train(train_and_probes):
    train, probes = train_and_probes
    for text, call in probes["unseen_values"].items():
        assert call == parse_command(text) and call["tool"] != "flush"
        assert not any(call.get("crop", call.get("message")) in row["text"] for row in train)


def test_unseen_numbers_are_in_range_and_match_text(train_and_probes):
    _, probes = train_and_probes
    assert all(9 < call["bed"] <= 30 for call in probes["unseen_numbers"].values())
    digit_rows = {text: call for text, call in probes["unseen_numbers"].items() if text[-1].isdigit()}
    assert 0 < len(digit_rows) < len(probes["unseen_numbers"])
    assert digit_rows == {text: parse_command(text) for text in digit_rows}


def test_probe_labels_follow_roles_and_avoid_tool_topics(train_and_probes):
    _, probes = train_and_probes
    for name, tool in [("unrelated_speech", "idle"), ("negated_commands", "idle"), ("stop_in_speech", "whoa")]:
        assert all(call == {"tool": tool} for call in probes[name].values())
    assert not re.search("Babylon|Vikings| war", " ".join(probes["unrelated_speech"]))
    assert not re.search("halt|freeze", " ".join(probes["negated_commands"]))
    for text, (first, second) in probes["several_steps"].items():
        assert first != second and first["tool"] != "announce"
        if " and subsequently " in text:
            assert [first, second] == list(map(parse_command, text.split(" and subsequently ")))


def test_politeness_stripping_preserves_values(tmp_path):
    things = ("pot", "pan", "lid")
    rows = [make_row(f"can you lift the {thing}", "lift", split="train", who="you", thing=thing) for thing in things]
    calls = [{"tool": "tilt"}, {"tool": "wave"}]
    build_rows(tmp_path, [*rows, {"text": "tilt and wave", "target": calls, "split": "train"}])
    steps = commandset.probes(tmp_path / "out")["several_steps"].rows
    assert steps and all(text.count("can you lift") == 2 for text, _ in steps)


def test_several_steps_requires_multi_call_train_rows(default_directory):
    assert "no training row has several calls" in commandset.probes(default_directory)["several_steps"].skipped


def test_tool_determining_value_is_not_replaced(tmp_path):
    spec = """
    lists: {song: [Yesterday, Help, Imagine], band: [Queen, Blur, Abba]}
    tools:
      song: {args: {song: string}, sentences: ["play {song}"]}
      band: {args: {band: string}, sentences: ["play {band}"]}
    """
    build_spec(tmp_path, spec)
    assert commandset.probes(tmp_path / "out")["unseen_values"].skipped


@pytest.mark.parametrize(
    ("language", "reason"),
    [("fi", "no language pack"), (None, "do not look English")],
    ids=["explicit_language", "no_language"],
)
def test_skipped_probe_reports_reason(tmp_path, language, reason):
    build_rows(tmp_path, [make_row(f"kaiva penkki {n}", "dig", bed=n) for n in range(1, 30)], language=language)
    probes = commandset.probes(tmp_path / "out")
    assert reason in probes["unrelated_speech"].skipped and reason in probes["negated_commands"].skipped
    assert bool(probes["unseen_numbers"].rows) == bool(language)


def test_german_dataset_gets_german_probes(tmp_path):
    spec = """
    language: de
    sequences: {steps: [2, 2]}
    lists: {n: {range: [1, 20]}, ding: [Mehl, Zucker, Salz]}
    tools:
      holen: {args: {ding: string, n: integer}, sentences: ["(hol|bring) {ding} aus Regal {n}"]}
      halt: {role: stop, sentences: [anhalten]}
    """
    build_spec(tmp_path, spec)
    probes = commandset.probes(tmp_path / "out")
    assert all(probe.rows for probe in probes.values())
    assert any(
        re.fullmatch(r"ich .* dir, dass du \w+ aus Regal \d+ holst", text)
        for text, _ in probes["negated_commands"].rows
    )


def test_printed_probes_can_be_scored_as_predictions(default_directory, tmp_path):
    path = write_file(tmp_path / "probes.jsonl", run_cli("probes", default_directory).stdout)
    splits = commandset.evaluate(path, predictions=path, dataset=default_directory)["splits"]
    assert [scores["exact_match"]["rate"] for scores in splits.values()] == [1] * 5
    assert splits["unrelated_speech"]["false_actions"]["rows"] == splits["stop_in_speech"]["missed_stops"]["rows"]


def collect_strings(value):
    if isinstance(value, str):
        return [value]
    return [text for item in (value.values() if isinstance(value, dict) else value) for text in collect_strings(item)]


@pytest.mark.parametrize("language", list_pack_languages())
def test_probe_phrases_are_absent_from_training_packs(language):
    pack = dict(read_language_pack(language))
    probes, sample_sentences = pack.pop("probes"), PackTemplateSampler(language).sample_sentences
    assert read_language_pack(language, "probes").keys() == {"probes"}
    files = [
        path for path in (Path(language_packs.__file__).parent / "packs" / language).iterdir() if path.stem != "probes"
    ]
    training_pack_text = " ".join(path.read_text(encoding="utf-8") for path in files).lower()
    values = collect_strings([group["values"] for group in probes["values"].values()])
    assert [value for value in values if re.search(rf"\b{value.lower()}\b", training_pack_text)] == []
    assert set(collect_strings([group["kinds"] for group in probes["values"].values()])) <= pack["value_kinds"].keys()

    unrelated = collect_strings([topic["sentences"] for topic in probes["unrelated"].values()])
    topics = collect_strings([topic["sentences"] for topic in pack["topics"].values()])
    for probe_templates, train_templates in [
        (unrelated, [*topics, *pack["chatter"]]),
        (probes["negations"], pack["negations"]),
        (probes["stops_in_speech"], pack["stops_in_speech"]),
        (probes["steps"], [f"$first{joiner}$second" for joiner in pack["joiners"]]),
    ]:
        assert set(probe_templates).isdisjoint(collect_strings(pack)) and not re.search(
            "[<{]", "".join(probe_templates)
        )
        sentence_sets = [
            set(map(get_normalized_tokens, sample_sentences(templates, 3000)))
            for templates in (probe_templates, train_templates)
        ]
        assert sentence_sets[0].isdisjoint(sentence_sets[1])
