import copy
import json
import os
import re
import subprocess
import sys
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import commandset
from commandset import InputError
from commandset.augmentation import augmenter
from helpers import (
    assert_no_near_duplicate_leaks,
    build_rows,
    build_spec,
    get_normalized_tokens,
    make_row,
    read_splits,
    run_cli,
    write_file,
)

SPEC = """
lists:
  ward: {range: [1, 30], words: true}
  minutes: {range: [1, 20], multiplier: 60}
  supply: [gauze, saline, clean linen, gloves]
  pace: {values: {slowly: 0.2, quickly: 0.8}}
tools:
  go:
    args: {ward: {type: integer, minimum: 1, maximum: 40}, speed: {type: number, default: 0.5}}
    sentences:
      - "(go|drive) to ward {ward} [{pace:speed}]"
      - {text: "trundle along to ward {ward}", split: test_idiom}
  fetch:
    args: {supply: {type: string, maxLength: 24}}
    sentences: ["[please] (fetch|bring) the {supply}"]
  wait:
    args: {seconds: integer}
    sentences: ["wait {minutes:seconds} minutes"]
  lamp_on: {sentences: ["(turn|switch) on the lamp"]}
  lamp_off: {sentences: ["(turn|switch) off the lamp"]}
  halt: {role: stop, sentences: [halt, stop moving, freeze]}
holdout:
  test_ood: {args: {ward: [17], supply: [saline]}}
"""


@pytest.fixture(scope="module")
def augmented_build(tmp_path_factory):
    directory = tmp_path_factory.mktemp("augmented")
    baseline = build_spec(directory, SPEC)
    result = commandset.build(
        write_file(directory / "wide.yaml", SPEC + "widen: {rows: 9000}"), output=directory / "wide"
    )
    splits = read_splits(result.folder)
    baseline_texts = {row["text"] for row in baseline["train"]}
    added_rows = [
        (row["text"], json.loads(row["target"])) for row in splits["train"] if row["text"] not in baseline_texts
    ]
    return baseline, splits, added_rows, result


def get_tool_texts(added_rows, tool):
    return [text.lower() for text, call in added_rows if call["tool"] == tool]


def test_only_train_grows_and_counts_match(augmented_build):
    baseline, splits, added_rows, result = augmented_build
    for name, rows in splits.items():
        original_rows = [(row["text"], row["target"]) for row in rows if row["augmentation"] is None]
        assert sorted(original_rows) == sorted((row["text"], row["target"]) for row in baseline[name])
        assert len(rows) == len(original_rows) or name == "train"
    statistics = result.report["build"]
    assert sum(statistics["widened"].values()) == len(added_rows) == 9000
    assert set(statistics["widened"]) == {"values", "talk", "no_command", "stops", "balance"}
    assert statistics["written"] == sum(map(len, splits.values()))
    card = (result.folder / "README.md").read_text(encoding="utf-8")
    assert all(f"| `{kind}` | {rows:,} |" in card for kind, rows in statistics["widened"].items())
    assert "model-written" in card


def test_holdouts_do_not_leak_into_train(augmented_build):
    _, splits, added_rows, result = augmented_build
    assert_no_near_duplicate_leaks(splits)
    # "wait 17 minutes" does not refer to ward 17, because that number comes from another list.
    holdout_pattern = r"(?i)(?<![\d:./])17(?![\d:./])|seventeen\b|saline"
    assert [text for text, call in added_rows if call["tool"] != "wait" and re.search(holdout_pattern, text)] == []
    assert [text for text, _ in added_rows if re.fullmatch(r"trundle along to ward \S+", text.lower())] == []
    assert commandset.audit(result.folder)["held_out_in_train"] == 0


def test_holdout_phrasing_in_pack_is_excluded(tmp_path):
    spec = """
    widen: {rows: 6000}
    lists: {ward: {range: [1, 30]}}
    tools:
      go:
        args: {ward: integer}
        sentences:
          - go to ward {ward}
          - please head to ward {ward} now
          - {text: "(navigate|proceed|travel|head) to ward {ward}", split: test_idiom}
      none: {sentences: ["never go to ward {ward}"]}
      halt: {role: stop, sentences: [halt, stop, freeze, {text: emergency stop, split: test_idiom}]}
    """
    texts = [row["text"].lower() for row in build_spec(tmp_path, spec)["train"]]
    holdout_pattern = r"\b(navigate|proceed|travel) to ward \d|emergency stop\b"
    assert [text for text in texts if re.search(holdout_pattern, text)] == []
    # Other synonyms remain, as does a held-out phrasing that is part of a training phrasing.
    assert any("drive to ward" in text for text in texts)
    assert any(re.search(r"head to ward \d+,? (?!now)", text) for text in texts)


@pytest.mark.slow
def test_multi_chunk_rows_are_unique_and_report_progress(tmp_path):
    spec = """
    language: fi
    widen: {rows: 70000, noise: 60000}
    lists: {n: [1, 2, 3, 4, 5], m: [6, 7, 8, 9, 11]}
    tools:
      low: {args: {n: {type: integer, minimum: 1, maximum: 150000}}, sentences: ["mene {n}"]}
      high: {args: {n: {type: integer, minimum: 1, maximum: 150000}}, sentences: ["Mene: {m:n}!"]}
    """
    spec = write_file(tmp_path / "spec.yaml", spec)
    progress_events = []
    result = commandset.build(spec, output=tmp_path / "out", progress=lambda *event: progress_events.append(event))
    splits, added_count = read_splits(result.folder), sum(result.report["build"]["widened"].values())
    assert added_count > 35_000
    assert len({row["text"] for row in splits["train"]}) == len(splits["train"])
    assert len({(get_normalized_tokens(row["text"]), row["target"]) for row in splits["train"]}) == len(
        {get_normalized_tokens(row["text"]) for row in splits["train"]}
    )
    counts = [count for stage, count, _ in progress_events if stage == "Widening"]
    assert len(counts) > 2 and counts[-1] == added_count


def test_shortfall_is_reported_for_explicit_row_count(tmp_path):
    spec = """
    language: fi
    lists: {n: [1, 2, 3]}
    tools: {mene: {args: {n: {type: integer, minimum: 1, maximum: 9}}, sentences: ["mene {n}"]}}
    widen: {%s}
    """
    for config, expected in (("rows: 5000", "5,000 rows"), ("values: 4000", "4,000 `values` rows"), ("", None)):
        result = commandset.build(write_file(tmp_path / "spec.yaml", spec % config), output=tmp_path / "out")
        added_count, notes = result.report["build"]["widened"]["values"], result.report["build"]["notes"]
        shortfalls = [note.partition(" that ")[0] for note in notes if note.startswith("Widening made")]
        assert shortfalls == ([f"Widening made {added_count} of the {expected}"] if expected else [])


def test_derived_rows_do_not_mutate_split_result(tmp_path, monkeypatch):
    add_derived_rows, calls = augmenter.add_derived_rows, []

    def record_call(split_result, *args, **kwargs):
        before = copy.deepcopy(split_result.statistics)
        result = add_derived_rows(split_result, *args, **kwargs)
        calls.append((before, split_result.statistics, result.statistics))
        return result

    monkeypatch.setattr(augmenter, "add_derived_rows", record_call)
    build_spec(tmp_path, SPEC + "language: fi\nwiden: {rows: 100}\nsequences: {rows: 10}")
    ((before, after, returned),) = calls
    assert after == before and list(returned) == list(before)
    assert returned["written"] > before["written"] and len(returned["notes"]) > len(before["notes"])


def test_audit_detects_holdout_value_in_train(tmp_path):
    build_spec(tmp_path, SPEC)
    (shard,) = (tmp_path / "out" / "data").glob("train-*")
    leaked_row = make_row("off to seventeen", "go", ward=17, speed=0.5) | {"tool": "go"}
    pq.write_table(pa.Table.from_pylist([*pq.read_table(shard).to_pylist(), leaked_row]), shard)
    result = run_cli("audit", tmp_path / "out")
    assert result.exit_code == 1 and "off to seventeen" in result.stdout


def test_text_and_target_values_stay_aligned(augmented_build):
    _, _, added_rows, _ = augmented_build
    supplies = [(text, call["supply"]) for text, call in added_rows if call["tool"] == "fetch"]
    assert all(supply in text and len(supply) <= 24 for text, supply in supplies)
    assert len({supply for _, supply in supplies}) > 100

    wards = [
        (re.findall(r"(?i)ward (\d+)(?=$|[.!?]| quickly)", text), call) for text, call in added_rows if "ward" in call
    ]
    assert all(matches in ([], [str(call["ward"])]) for matches, call in wards)
    assert sum(bool(matches) for matches, _ in wards) > 100
    assert {call["ward"] for _, call in wards} == set(range(1, 41)) - {17}

    waits = [(re.search(r"(?i)wait (\d+) minutes", text), call) for text, call in added_rows if call["tool"] == "wait"]
    assert {call["seconds"] / int(match[1]) for match, call in waits if match} == {60}
    slow_calls = [call for text, call in added_rows if "slowly" in text and "quickly" not in text]
    assert {call["speed"] for call in slow_calls if call["tool"] == "go"} == {0.2}


def test_opposite_tools_keep_distinct_keywords(augmented_build):
    _, _, added_rows, _ = augmented_build
    for tool, opposite in (("lamp_on", "off"), ("lamp_off", "on")):
        texts = get_tool_texts(added_rows, tool)
        assert len(texts) > 300
        assert [text for text in texts if re.search(rf"(turn|switch) {opposite} (the )?lamp", text)] == []
    assert any("light" in text for text in get_tool_texts(added_rows, "lamp_on"))


def test_negatives_exclude_valid_commands(augmented_build):
    _, _, added_rows, _ = augmented_build
    negatives = get_tool_texts(added_rows, "none")
    assert sum(text.startswith(("don't go to", "do not go to", "don't turn")) for text in negatives) > 0
    assert any("weather" in text for text in negatives)
    command_pattern = r"(turn|switch) (on|off) the (lamps?|lights?)|go to ward \d+|(fetch|bring) [\w ]*|stop"
    request_pattern = rf"(please |can you |could you )?({command_pattern})\W*"
    # "fetch gauze no thanks" retracts its command, so the no-action label is correct.
    retraction = re.compile(r" (no thanks|nevermind)\W*$")
    assert [text for text in negatives if re.fullmatch(request_pattern, text) and not retraction.search(text)] == []


def test_stop_phrases_exclude_other_tool_keywords(augmented_build):
    _, _, added_rows, _ = augmented_build
    stops = get_tool_texts(added_rows, "halt")
    assert {"stop", "emergency stop", "don't move"} <= set(stops)
    assert len({get_normalized_tokens(text) for text in stops}) > 500
    assert "wait" not in stops


def test_small_tool_is_oversampled(augmented_build):
    baseline, splits, _, _ = augmented_build
    before, after = (Counter(row["tool"] for row in rows["train"]) for rows in (baseline, splits))
    assert before["go"] > 50 * before["lamp_on"] and after["go"] < 4 * after["lamp_on"]


@pytest.mark.slow
def test_seed_determines_rows_across_processes(tmp_path):
    spec = write_file(tmp_path / "spec.yaml", SPEC + "widen: {rows: 1500}\nsequences: true")

    def build_digest(hash_seed):
        argv = [sys.executable, "-m", "commandset", "build", spec, "-o", tmp_path / "out"]
        subprocess.run(argv, env=os.environ | {"PYTHONHASHSEED": hash_seed}, check=True, capture_output=True)
        return json.loads((tmp_path / "out" / "manifest.json").read_bytes())["content_digest"]

    assert build_digest("1") == build_digest("2")
    assert commandset.build(spec, output=tmp_path / "out", seed=1).manifest.content_digest != build_digest("1")


def test_kind_sizes_apply_and_flag_overrides_spec(tmp_path):
    spec = write_file(tmp_path / "spec.yaml", SPEC + "widen: {rows: 700, no_command: false, stops: 100, balance: 0}")
    report = commandset.build(spec, output=tmp_path / "out").report
    counts = report["build"]["widened"]
    assert (counts["stops"], sum(counts.values()), set(counts)) == (100, 700, {"values", "stops", "talk"})
    assert "none" not in report["tools"]
    assert run_cli("build", spec, "--no-widen", "-o", tmp_path / "out").exit_code == 0
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_bytes())
    assert manifest["widened"] == {} and "--no-widen" in manifest["command"]


@pytest.mark.parametrize("config", ["maybe", "{talk: -1}", "{rows: 99999999999}", "{chatter: 5}"])
def test_invalid_size_raises_with_line_number(tmp_path, config):
    with pytest.raises(InputError, match="line 2: "):
        build_spec(tmp_path, f"tools: {{stop: {{sentences: [stop]}}}}\nwiden: {config}")


def test_file_rows_keep_dependent_values_consistent(tmp_path):
    rows = [make_row(f"call {name} at home", "call", who=name) for name in ("Ada", "Bo", "Chen", "Dev", "Eli", "Fay")]
    rows += [make_row(f"open bay {bay}", "open", bay=bay, zone="north" if bay < 9 else "south") for bay in range(16)]
    splits = build_spec(tmp_path, "widen: {rows: 2000}", {"train": rows})
    calls = [(row["text"], json.loads(row["target"])) for row in splits["train"]]
    names = {call["who"] for text, call in calls if call["tool"] == "call" and call["who"] in text}
    assert names == {call["who"] for _, call in calls if call["tool"] == "call"} and len(names) > 50
    assert all((call["bay"] < 9) == (call["zone"] == "north") for _, call in calls if call["tool"] == "open")


def test_german_rows_use_only_german_words(tmp_path):
    spec = """
    language: de
    widen: {rows: 4000}
    lists: {raum: {range: [1, 20], words: true}}
    tools:
      fahre: {args: {raum: integer}, sentences: ["fahr zu Raum {raum}"]}
      licht: {sentences: [schalte das Licht ein]}
      halt: {role: stop, sentences: [halt]}
    """
    train = build_spec(tmp_path, spec)["train"]
    words = Counter(word for row in train for word in re.findall(r"\w+", row["text"].lower()))
    assert len(train) > 3900 and words["bitte"] > 100 and words["nicht"] > 50
    assert words["please"] + words["would"] + words["could"] + words["thanks"] == 0
    assert Counter(row["tool"] for row in train).keys() == {"fahre", "licht", "halt", "none"}


def test_language_without_pack_invents_values_only_as_noise(tmp_path):
    spec = """
    language: fi
    widen: {noise: 500}
    lists: {esine: [kirja, kuppi, avaimet, lasi]}
    tools: {tuo: {args: {esine: string}, sentences: ["tuo {esine} tänne"]}}
    """
    result = commandset.build(write_file(tmp_path / "spec.yaml", spec), output=tmp_path / "out")
    assert set(result.report["build"]["widened"]) == {"noise"}
    assert any("no language pack for 'fi'" in note for note in result.report["build"]["notes"])
    train = read_splits(result.folder)["train"]
    assert all(json.loads(row["target"])["esine"] in row["text"] for row in train)
    assert len({row["target"] for row in train}) > 10


def test_unspecified_language_raises_with_hint(tmp_path):
    rows = [make_row(f"mene huoneeseen {n}", "mene", huone=n) for n in range(0, 90, 11)] + [
        make_row("mene huoneeseen 1", "mene", huone=1)
    ]
    with pytest.raises(InputError, match="--language"):
        build_rows(tmp_path, rows, widen=True)
    assert len(build_rows(tmp_path, rows, widen=True, language="fi")["train"]) > 10


def test_negated_verb_matches_stop_phrasing(tmp_path):
    spec = """
tools:
  wave: {sentences: ["wave [your arm] (slowly|quickly)"]}
  hush: {sentences: [stop singing]}
widen: {rows: 4000}
"""
    rows = build_spec(tmp_path, spec)["train"]
    pattern = re.compile(r"(?i)(don't|do not) (sing|wave)\b")
    tools = {(match[2].lower(), row["tool"]) for row in rows if (match := pattern.search(row["text"]))}
    assert tools == {("sing", "hush"), ("wave", "none")}


def test_politeness_phrases_apply_to_all_tools(tmp_path):
    spec = """
tools:
  show: {args: {item: string}, sentences: ["[would you] mind showing {item}", "show {item}"]}
  sweep: {sentences: ["sweep the (floor|hall|yard)"]}
lists: {item: [maps, prices, photos]}
widen: {rows: 6000}
"""
    rows = build_spec(tmp_path, spec)["train"]
    assert any("you mind" in row["text"] for row in rows if row["tool"] == "sweep")


def test_stop_phrasing_does_not_label_other_tool(tmp_path):
    spec = """
tools:
  clamp: {sentences: ["(grip|hold it tight|close the claw)"]}
  halt: {role: stop, sentences: ["(halt|hold position)"]}
split: {val: 0, test: 0}
widen: {rows: 30000, no_command: false, stops: false}
"""
    clamps = [row["text"].lower() for row in build_spec(tmp_path, spec)["train"] if row["tool"] == "clamp"]
    assert sum("hold it tight" in text for text in clamps) > 100
    assert [text for text in clamps if re.fullmatch(r"(please |ok |now )?hold( it)?( please| now)?\W*", text)] == []


def test_paraphrase_preserves_verb_sense_and_date(tmp_path):
    spec = """
lists: {depth: {range: [1, 9]}}
tools:
  descend: {args: {depth: integer}, sentences: ["sink {depth} metres"]}
  bail: {sentences: ["run the pump"]}
widen: {rows: 4000, no_command: false}
"""
    texts = " | ".join(row["text"].lower() for row in build_spec(tmp_path, spec)["train"])
    assert "start the pump" in texts and "sink 4 metres" in texts
    assert (
        re.findall(
            r"basin \d|(?:scour|search) the pump|the pump (?:on|at|in|by|for) [\w ]*(?:sday|nday|tomorrow)\b", texts
        )
        == []
    )


def test_negatives_exclude_negations_with_tool_keywords(tmp_path):
    spec = """
tools:
  postpone: {sentences: ["postpone the (tour|visit)"]}
  polish: {sentences: ["polish the (brass|mirror)"]}
widen: {no_command: 40000, talk: false}
"""
    negatives = [row["text"].lower() for row in build_spec(tmp_path, spec)["train"] if row["tool"] == "none"]
    assert any("avoid polishing" in text for text in negatives)
    assert [text for text in negatives if "postpone polishing" in text] == []


def test_negatives_never_append_negation_to_free_text(tmp_path):
    spec = """
lists: {message: [lunch is ready, mind the wet floor, the lift is out of order]}
tools: {announce: {args: {message: string}, sentences: ["announce {message}"]}}
widen: {no_command: 8000, talk: false, values: false}
"""
    negatives = [row["text"].lower() for row in build_spec(tmp_path, spec)["train"] if row["tool"] == "none"]
    assert sum(text.startswith("don't announce") for text in negatives) > 10
    assert [text for text in negatives if text.startswith("announce ")] == []
