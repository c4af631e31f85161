import json

import datasets
import pytest
from hypothesis import given
from hypothesis import strategies as st

import commandset
from helpers import get_normalized_tokens, make_row, run_cli, write_rows


def count_leaks(train, test):
    return tuple(commandset.audit_splits({"train": [train], "test": [test]})["leaks"]["test"].values())


@pytest.mark.parametrize(
    ("train", "test", "expected"),
    [
        ("stop", "stop ", (1, 1, 1)),
        ("café", "cafe\u0301", (1, 1, 1)),
        ("stop", "Stop!", (0, 1, 1)),
        ("don't go", "DON’T  GO…", (0, 1, 1)),
        ("goto bay-5.", "go to bay 5", (0, 1, 1)),
        ("straße", "STRASSE", (0, 1, 1)),
        ("止まれ。", "止まれ", (0, 1, 1)),
        ("turn -5", "turn −5", (0, 1, 1)),
        ("kapıyı kır", "KAPIYI KIR", (0, 1, 1)),
        ("içeri gir", "İÇERİ GİR", (0, 1, 1)),
        ("içeri gir", "İçeri gir".lower(), (0, 1, 1)),
        ("άνοιξε τις πόρτες", "ΑΝΟΙΞΕ ΤΙΣ ΠΟΡΤΕΣ", (0, 1, 1)),
        ("ドアをバック", "ﾄﾞｱをﾊﾞｯｸ", (0, 1, 1)),
        ("go 5 mm, 10%", "ｇｏ　５㎜，１０％", (0, 1, 1)),
        ("توقف", "ﺗﻮﻗــﻒ", (0, 1, 1)),
        ("don't go", "don´t go", (0, 1, 1)),
        ("don't go", "donʼt go", (0, 1, 1)),
        ("due 3/14/2031", "due 3-14-2031", (0, 1, 1)),
        ("e-stop", "e stop", (0, 1, 1)),
        ("stop now", "-stop —now", (0, 1, 1)),
        ("go to bay 5", 'go to "bay #5"', (0, 1, 1)),
        ("dim to 20%", "dim to 20 %", (0, 1, 1)),
        ("nudge z-3", "nudge Z −3", (0, 1, 1)),
        ("nudge -z", "nudge z", (0, 0, 0)),
        ("-z 3", "z 3", (0, 0, 0)),
        ("nudge z-", "nudge z", (0, 0, 0)),
        ("nudge –yaw", "nudge yaw", (0, 0, 0)),
        ("nudge z-3", "nudge z3", (0, 0, 0)),
        ("y2z-.5", "y2z.5", (0, 0, 0)),
        ("ось у-3", "ось у3", (0, 0, 0)),
        ("tilt=-3", "tilt=3", (0, 0, 0)),
        ("dim to 20%", "dim to 20", (0, 0, 0)),
        ("dim to 20%", "dim to 20‰", (0, 0, 0)),
        ("go 1/2 m", "go 1-2 m", (0, 0, 0)),
        ("cut 6'", 'cut 6"', (0, 0, 0)),
        ("play C#", "play C", (0, 0, 0)),
        ("dial *5", "dial 5", (0, 0, 0)),
        ("dial *5* or **6**", "dial 5 or 6", (0, 1, 1)),
        ("schön", "schon", (0, 0, 0)),
        ("turn -5", "turn 5", (0, 0, 0)),
        ("turn 2.5", "turn 25", (0, 0, 0)),
        ("turn 2,5", "turn 25", (0, 0, 0)),
        ("turn .5", "turn 5", (0, 0, 0)),
        ("go 1 23", "go 12 3", (0, 0, 0)),
        ("रुको", "रोको", (0, 0, 0)),
    ],
)
def test_leak_counts_follow_text_normalization(train, test, expected):
    assert count_leaks(make_row(train), make_row(test)) == expected


@pytest.mark.parametrize(
    ("train", "test", "expected"),
    [
        (make_row("go to bay 16", bay=16), make_row("Go to bay 17.", bay=17), 1),
        (make_row("go to bay 1 at 15", bay=1), make_row("go to bay 2 at 25", bay=2), 0),
        (
            make_row("from York to New York", a="York", b="New York"),
            make_row("from Rome to Oslo", a="Rome", b="Oslo"),
            1,
        ),
        (make_row('say "a,b":{c}', say='"a,b":{c}'), make_row("say x\ny", say="x\ny"), 1),
        (make_row("get the cup", steps=[{"what": "cup"}]), make_row("get the red box", steps=[{"what": "red box"}]), 1),
        (make_row("dim to 20%", level=20), make_row("dim to 35%", level=35), 1),
        (make_row("nudge z-3", mm=-3), make_row("nudge z-4", mm=-4), 1),
        (make_row("去厨房", room="厨房"), make_row("去卧室", room="卧室"), 1),
    ],
)
def test_template_match_is_not_a_leak(train, test, expected):
    assert count_leaks(train, test) == (0, 0, expected)
    assert commandset.audit_splits({"train": [train], "test": [test]})["ok"]


TEXTS = st.lists(st.text("aAéÉß12 .-,!+%’", min_size=1, max_size=4).filter(str.strip), min_size=1, max_size=30)


@given(TEXTS, TEXTS)
def test_leak_counts_match_reference_implementation(train, test):
    splits = {"train": list(map(make_row, train)), "test": list(map(make_row, test))}
    leaks = commandset.audit_splits(splits)["leaks"]["test"]
    assert leaks["exact"] == sum(text.strip() in map(str.strip, train) for text in test)
    assert leaks["normalized"] == sum(get_normalized_tokens(text) in map(get_normalized_tokens, train) for text in test)


JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text('a"\\,:{}[]é\n'),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text('k",:'), inner, max_size=2),
    max_leaves=4,
)


@given(
    st.lists(
        st.tuples(st.text('t",}\\', min_size=1), st.dictionaries(st.text('ab":'), JSON_VALUES, max_size=3)),
        min_size=1,
        max_size=6,
    )
)
def test_report_parses_targets_like_json_module(calls):
    rows = [{"text": f"row {n}", "target": json.dumps({"tool": tool, **args})} for n, (tool, args) in enumerate(calls)]
    report = commandset.dataset_report({"train": rows})
    assert report["tools"] == {tool: [name for name, _ in calls].count(tool) for tool, _ in calls}
    for tool, args in calls:
        for name, value in args.items():
            assert value in [json.loads(top) for top, _ in report["arguments"][tool][name]["top"]]


def test_audit_locates_findings_and_exits_with_1(tmp_path):
    train = write_rows(tmp_path / "a.jsonl", [make_row("wait"), make_row("stop"), make_row("hi", "greet")])
    test = write_rows(tmp_path / "b.jsonl", [make_row("Stop"), make_row("wait", "pause")])
    result = run_cli("audit", f"train={train}", f"test={test}", "--json")
    audit = json.loads(result.stdout)
    assert result.exit_code == 1
    assert (audit["conflicts"], audit["leaks"]) == (1, {"test": {"exact": 1, "normalized": 2, "template": 2}})
    assert audit["missing_tools"] == {"train": ["pause"], "test": ["greet"]}
    assert audit["unseen"]["test"]["characters"] == ["S", "u"]
    locations = {
        finding["kind"]: [(row["source"], row["line"]) for row in finding["rows"]] for finding in audit["findings"]
    }
    assert locations["normalized"] == [(str(test), 1), (str(train), 2)]
    assert locations["conflict"] == [(str(train), 1), (str(test), 2)]
    assert "b.jsonl, line 1" in run_cli("audit", f"train={train}", f"test={test}").stdout


def test_near_duplicates_between_evaluation_splits_fail_audit():
    splits = {"train": [make_row("go")], "val": [make_row("stop")], "test": [make_row("Stop")]}
    audit = commandset.audit_splits(
        datasets.DatasetDict({name: datasets.Dataset.from_list(rows) for name, rows in splits.items()})
    )
    assert (audit["ok"], audit["shared"]) == (False, {"test": {"val": 1}})


def test_report_counts_unseen_characters_and_affected_targets():
    splits = {
        "train": [make_row("say a", "say", w="a")],
        "test": [make_row("say ñ", "say", w="ñ"), make_row("say ~", "say", w="a")],
    }
    report = commandset.dataset_report(splits)
    assert report["unk"] == {"train": 0, "test": 3}
    unseen = report["audit"]["unseen"]["test"]
    assert (unseen["rows"], unseen["unproducible_targets"], unseen["examples"]) == (2, 1, ['{"tool":"say","w":"ñ"}'])


def test_default_dataset_passes_audit(default_directory):
    result = run_cli("audit", default_directory)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "Passed: no leaks, no conflicts.")


def test_unsplit_file_is_checked_for_conflicts(tmp_path):
    result = run_cli(
        "audit", write_rows(tmp_path / "rows.jsonl", [make_row("stop"), make_row("Stop!"), make_row("hi", "greet")])
    )
    assert (result.exit_code, "only conflicts can be found" in result.stdout) == (0, True)
    audit = commandset.audit(write_rows(tmp_path / "test.jsonl", [make_row("stop"), make_row("stop", "wait")]))
    assert (audit["ok"], audit["sizes"], audit["conflicts"]) == (False, {"all": 2}, 1)


def test_splits_without_train_are_compared_pairwise(tmp_path):
    rows = [make_row("stop", split="val"), make_row("Stop!", split="test"), make_row("halt", split="test")]
    audit = commandset.audit(write_rows(tmp_path / "rows.jsonl", rows))
    assert (audit["ok"], audit["leaks"], audit["shared"]) == (False, {}, {"test": {"val": 1}})
    assert not audit["unseen"]["test"]["rows"]
    assert run_cli("audit", write_rows(tmp_path / "rows.jsonl", rows[1:])).exit_code == 0


def test_audit_rejects_unassigned_rows_among_other_rows(tmp_path):
    mixed_path = write_rows(tmp_path / "rows.jsonl", [make_row("stop"), make_row("halt", split="test")])
    paths = [write_rows(tmp_path / f"{name}.jsonl", [make_row("stop")]) for name in "ab"]
    for sources in ([mixed_path], paths):
        result = run_cli("audit", *sources)
        assert (result.exit_code, "line 1: 'stop' is in no split" in result.stderr) == (2, True)
