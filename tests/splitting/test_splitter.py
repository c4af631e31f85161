import json
import random
from collections import Counter, defaultdict

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import commandset
from commandset import InputError
from helpers import (
    assert_no_near_duplicate_leaks,
    build_rows,
    build_spec,
    get_call_by_text,
    get_normalized_tokens,
    get_split_by_text,
    make_row,
    read_splits,
    run_cli,
    write_file,
    write_rows,
)

MOVE_ROWS = [make_row(f"go to bay {n}", "go", bay=n) for n in range(2200)]


def read_build_statistics(directory):
    return json.loads((directory / "out" / "report.json").read_text(encoding="utf-8"))["build"]


def test_split_sizes_match_fractions(tmp_path):
    splits = build_rows(tmp_path, MOVE_ROWS)
    assert [len(splits[name]) / 2200 for name in ("train", "val", "test")] == pytest.approx([0.8, 0.1, 0.1], abs=0.02)


def test_split_depends_on_seed_not_row_order(tmp_path):
    splits = build_rows(tmp_path, MOVE_ROWS)
    assert build_rows(tmp_path, random.Random(0).sample(MOVE_ROWS, 2200)) == splits
    assert build_rows(tmp_path, datasets.Dataset.from_list(MOVE_ROWS)) == splits
    assert get_split_by_text(build_rows(tmp_path, iter(MOVE_ROWS), seed=1)) != get_split_by_text(splits)


def test_adding_rows_moves_at_most_one_percent(tmp_path):
    rng = random.Random(0)
    rows = [make_row(f"command {n}", f"tool{int(rng.expovariate(1 / 15))}") for n in range(2200)]
    before, after = (
        get_split_by_text(build_rows(tmp_path, rows[:2000])),
        get_split_by_text(build_rows(tmp_path, rows)),
    )
    assert sum(after[text] != split for text, split in before.items()) <= 20


@given(
    st.lists(
        st.tuples(st.text("aAb1 .-é", min_size=1, max_size=4).filter(str.strip), st.sampled_from("xyz")),
        min_size=1,
        max_size=40,
    ),
    st.integers(0, 99),
)
def test_near_duplicates_share_split_and_counts_match(tmp_path_factory, pairs, seed):
    tool_by_tokens = {get_normalized_tokens(text): tool for text, tool in pairs}
    tools = {text.strip(): tool_by_tokens[get_normalized_tokens(text)] for text, _ in pairs}
    directory = tmp_path_factory.mktemp("near_duplicates")
    splits = build_rows(directory, [make_row(text, tools[text.strip()]) for text, _ in pairs], seed=seed)
    assert_no_near_duplicate_leaks(splits)
    assert sorted(row["text"] for rows in splits.values() for row in rows) == sorted(tools)
    assert read_build_statistics(directory)["repeats"] == len(pairs) - len(tools)
    assert {row["tool"] for row in splits["train"]} == set(tools.values())


@pytest.mark.parametrize("seed", range(5))
def test_tool_covers_all_splits_given_three_texts(tmp_path, seed):
    rows = [make_row(f"{size} {n}", str(size)) for size in range(1, 12) for n in range(size)]
    splits_by_size = defaultdict(set)
    for name, split_rows in build_rows(tmp_path, rows, seed=seed).items():
        for row in split_rows:
            splits_by_size[int(row["tool"])].add(name)
    assert splits_by_size == {size: {"train", "val", "test"} if size > 2 else {"train"} for size in range(1, 12)}


def test_tiny_file_omits_and_reports_empty_splits(tmp_path):
    file = write_rows(
        tmp_path / "few.jsonl", [make_row("stop"), make_row("halt"), make_row("hi", "greet"), make_row("bye", "part")]
    )
    assert "There is no test split" in run_cli("build", file, "-o", tmp_path / "out").stdout
    assert datasets.load_dataset(str(tmp_path / "out")).num_rows == {"train": 4}


@pytest.mark.parametrize("method", ["stable", "shuffle"])
def test_file_and_generated_near_duplicates_share_split(tmp_path, method):
    spellings = ["Café {}!", "café {} ", "cafe\u0301 {}", "CAFÉ  {}"]
    file = write_rows(tmp_path / "logged.jsonl", [make_row(text.format(n)) for n in range(1, 51) for text in spellings])
    splits = build_spec(tmp_path, f"split: {method}\ntools: {{stop: {{sentences: ['café {{1..50}}']}}}}", file)
    assert set(splits) == {"train", "val", "test"}
    assert_no_near_duplicate_leaks(splits)
    assert (read_build_statistics(tmp_path)["written"], read_build_statistics(tmp_path)["repeats"]) == (150, 100)


def test_near_duplicates_with_different_targets_are_kept(tmp_path):
    rows = [make_row(f"say {word} {n}", "say", text=word) for n in range(50) for word in ("Hello", "hello")]
    splits = build_rows(tmp_path, [{"text": row["text"], "target": row["target"]} for row in rows])
    assert Counter(Counter(get_normalized_tokens(text) for text in get_split_by_text(splits)).values()) == {2: 50}
    assert_no_near_duplicate_leaks(splits)


def test_conflict_raises_with_locations_or_is_dropped(tmp_path):
    spec = write_file(tmp_path / "spec.yaml", "tools:\n  stop:\n    sentences:\n      - (stop|halt)")
    file = write_rows(tmp_path / "logged.jsonl", [make_row("hi", "greet"), make_row("stop ", "get_battery")])
    result = run_cli("build", spec, file, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert all(part in result.stderr for part in ("logged.jsonl, line 2", "spec.yaml, line 4", "--on-conflict drop"))
    assert not (tmp_path / "out").exists()

    assert run_cli("build", spec, file, "-o", tmp_path / "out", "--on-conflict", "drop").exit_code == 0
    assert set(get_split_by_text(read_splits(tmp_path / "out"))) == {"halt", "hi"}
    (finding,) = read_build_statistics(tmp_path)["left_out"]
    assert [(row["source"], row["line"]) for row in finding["rows"]] == [("spec.yaml", 4), ("logged.jsonl", 2)]


@pytest.mark.parametrize("rows_option", ["", ", rows: 1"])
def test_conflicting_templates_raise_input_error(tmp_path, rows_option):
    with pytest.raises(InputError, match=r"line 3: 'stop' means .* line 2"):
        build_spec(tmp_path, f"tools:\n  a: {{sentences: [stop]{rows_option}}}\n  b: {{sentences: [stop]}}")


PREASSIGNED_ROWS = [
    make_row("Stop!", split="train"),
    make_row("halt", split="Train"),
    make_row("freeze", split="train"),
    make_row("stop", split="TEST"),
    make_row("wait", split="test"),
    make_row("halt", split="validation"),
    make_row("wait.", split="validation"),
]


def test_preassigned_splits_drop_lower_priority_near_duplicates(tmp_path):
    assert get_split_by_text(build_rows(tmp_path, PREASSIGNED_ROWS)) == {
        "freeze": "train",
        "halt": "val",
        "stop": "test",
        "wait": "test",
    }
    dropped_texts = [
        [row["text"] for row in finding["rows"]] for finding in read_build_statistics(tmp_path)["left_out"]
    ]
    assert dropped_texts == [["Stop!", "stop"], ["halt", "halt"], ["wait.", "wait"]]
    assert len(get_split_by_text(build_rows(tmp_path, PREASSIGNED_ROWS, resplit=True))) == 6


def test_filenames_determine_splits(tmp_path):
    files = (
        write_rows(tmp_path / "train.jsonl", MOVE_ROWS[:50]),
        write_rows(tmp_path / "test.jsonl", MOVE_ROWS[50:70]),
    )
    assert commandset.build(*files, output=tmp_path / "out").report["sizes"] == {"train": 50, "test": 20}
    pairs = f"val={files[0]}", f"train={files[1]}"
    assert commandset.build(*pairs, output=tmp_path / "out").report["sizes"] == {"train": 20, "val": 50}
    assert commandset.build(*files, output=tmp_path / "out", resplit=True).report["sizes"]["train"] > 50


def test_preassigned_file_excludes_near_duplicates_elsewhere(tmp_path):
    write_rows(tmp_path / "field.jsonl", [make_row(f"Go {n}.", "go") for n in range(1, 21)])
    spec = "tools: {go: {sentences: ['go {1..99}']}}\nfiles: [{path: field.jsonl, split: test_field}]"
    split_by_text = get_split_by_text(build_spec(tmp_path, spec))
    assert {text for text, split in split_by_text.items() if split == "test_field"} == {
        f"Go {n}." for n in range(1, 21)
    }
    assert {text for text in split_by_text if text.islower()} == {f"go {n}" for n in range(21, 100)}


def test_empty_train_split_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="no row is left for train"):
        build_rows(tmp_path, [make_row("stop", split="test")])


def test_undetected_leak_aborts_write(tmp_path, monkeypatch):
    rows = [make_row(text.format(n)) for n in range(99) for text in ("go {}", "Go {}!")]
    monkeypatch.setattr(
        "commandset.splitting.row_index.hash_normalized", lambda _: np.arange(len(rows), dtype=np.uint64)
    )
    with pytest.raises(RuntimeError, match="failed their own audit"):
        build_spec(tmp_path, "tools: {stop: {}}", rows)  # A declared tool's name never reaches the patched hash.
    assert not (tmp_path / "out").exists()


def test_variant_tool_spelling_raises_unless_declared(tmp_path):
    file = write_rows(
        tmp_path / "logged.jsonl", [make_row("a", "go_to"), make_row("b", "Go To"), make_row("c", "go_to")]
    )
    with pytest.raises(InputError, match="line 2: the tool 'Go To' is spelt 'go_to' elsewhere"):
        commandset.build(file, output=tmp_path / "out")
    with pytest.raises(InputError, match="line 1: the tool 'go_to' is spelt 'Go To' elsewhere"):
        build_spec(tmp_path, "tools: {Go To: {}}", file)
    assert len(get_split_by_text(build_spec(tmp_path, "tools: {Go To: {}, go_to: {}}", file))) == 3


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (["train", "test", "test_ood"], ["train", "test", "test_ood"]),
        (["lab_train", "lab_dev", "eval"], ["train", "val", "eval"]),
        (["train-00000-of-00002", "train-00001-of-00002", "Test set"], ["train", "train", "test"]),
    ],
)
def test_split_name_variants_preserve_assignment(tmp_path, names, splits):
    parts = {name: MOVE_ROWS[50 * n : 50 * n + 50] for n, name in enumerate(names)}
    files = [write_rows(tmp_path / f"{name}.jsonl", rows).name for name, rows in parts.items()]
    expected = {row["text"]: split for split, rows in zip(splits, parts.values(), strict=True) for row in rows}
    assert get_split_by_text(build_spec(tmp_path, f"files: {json.dumps(files)}")) == expected
    assert get_split_by_text(build_rows(tmp_path, write_file(tmp_path / "all.json", json.dumps(parts)))) == expected


def test_file_named_test_is_resplit_only_when_alone(tmp_path):
    file = write_rows(tmp_path / "test.jsonl", MOVE_ROWS[:50])
    split_by_text = get_split_by_text(build_spec(tmp_path, "tools: {stop: {sentences: ['stop {1..9}']}}", file))
    assert {split_by_text[row["text"]] for row in MOVE_ROWS[:50]} == {"test"}
    assert set(build_rows(tmp_path, file)) == {"train", "val", "test"}


def test_unspecified_fractions_divide_remainder(tmp_path):
    assert set(build_spec(tmp_path, "split: {train: 0.9, test: 0.1}", MOVE_ROWS)) == {"train", "test"}


def test_notes_report_likely_input_errors(tmp_path):
    def get_build_notes(*sources):
        return " ".join(commandset.build(*sources, output=tmp_path / "out").report["build"]["notes"])

    assert "has no argument 'bay'" in get_build_notes(
        write_file(tmp_path / "s.yaml", "tools: {go: {sentences: ['go {1..9:bay}']}}")
    )
    assert "another --seed" in get_build_notes(build_rows(tmp_path, MOVE_ROWS)["train"])
    assert get_build_notes(MOVE_ROWS) == ""


@pytest.mark.parametrize("variant", ["move.", "ｍｏｖｅ", "'move'", "mo\u200bve", "MOVE!", "move。"])
def test_tool_name_width_and_punctuation_variants_raise(tmp_path, variant):
    with pytest.raises(InputError, match="is spelt 'move' elsewhere"):
        build_rows(tmp_path, [make_row("a", "move"), make_row("b", variant), make_row("c", "move")])


def test_sign_distinguishes_tool_names(tmp_path):
    assert (
        len(get_split_by_text(build_rows(tmp_path, [make_row("a", "x+"), make_row("b", "x-"), make_row("c", "x")])))
        == 3
    )


@pytest.mark.parametrize("name", ["water_beds", "water_be", "watre_bed", "water_bud", "unwater_bed"])
def test_typo_of_declared_tool_name_raises(tmp_path, name):
    spec, rows = "tools: {water_bed: {sentences: [water the bed]}}", [make_row("soak it", name)]
    if name in ("water_bud", "unwater_bed"):
        assert get_call_by_text(build_spec(tmp_path, spec, rows))["soak it"] == {"tool": name}
    else:
        with pytest.raises(InputError, match=f"line 1: the tool '{name}' is spelt 'water_bed'"):
            build_spec(tmp_path, spec, rows)
