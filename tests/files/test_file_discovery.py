"""Directories, previous builds, exports and Hub datasets as build sources."""

import gzip
import json
import os
import subprocess
import sys

import datasets
import pytest
from file_helpers import to_jsonl_bytes
from loopback_hub import LoopbackHub

import commandset
from commandset import InputError
from helpers import (
    REPO_ROOT,
    build_spec,
    get_call_by_text,
    get_split_by_text,
    make_row,
    read_splits,
    take_snapshot,
    write_file,
    write_rows,
)

TRAIN_ROWS = [make_row(f"lift crate {n}", "lift", crate=n) for n in range(30)]
HOLDOUT_ROWS = [make_row(f"raise crate {n}", "lift", crate=n) for n in range(5)]
SPEC = """
    lists:
      bed: {range: [1, 12]}
      pace: {values: [{in: gently, out: 0.5}, {in: hard, out: 1.0}]}
    tools:
      water:
        description: Waters a bed.
        args: {pace: number, bed: integer}
        sentences: ["water bed {bed} {pace}"]
      idle: {role: none, sentences: [nice day, who won, hello there]}
    holdout: {test_ood: {args: {bed: [7]}}}
"""


def read_row_set(directory):
    return {(split, row["text"], row["target"]) for split, rows in read_splits(directory).items() for row in rows}


@pytest.fixture(scope="module")
def source_build(tmp_path_factory):
    build_spec(directory := tmp_path_factory.mktemp("earlier"), SPEC)
    return directory / "out"


def test_directory_expands_to_data_files(tmp_path):
    (directory := tmp_path / "logs").mkdir()
    write_rows(directory / "train.jsonl", TRAIN_ROWS)
    (directory / "test.jsonl.gz").write_bytes(gzip.compress(to_jsonl_bytes(HOLDOUT_ROWS)))
    write_file(directory / "notes.txt", "Not rows.")
    result = commandset.build(directory, output=tmp_path / "out")
    assert result.report["sizes"] == {"train": 30, "test": 5}
    assert (result.manifest.name, result.manifest.command) == ("logs", "commandset build logs --seed 0 -o DIR")
    splits = build_spec(tmp_path, "files: [{path: logs, split: field}]\ntools: {halt: {sentences: [halt]}}")
    assert {name: len(rows) for name, rows in splits.items()} == {"train": 1, "field": 35}


def test_compressed_file_error_names_original_path(tmp_path):
    (file := tmp_path / "rows.jsonl.gz").write_bytes(gzip.compress(to_jsonl_bytes(TRAIN_ROWS[:2]) + b"{oops}\n"))
    with pytest.raises(InputError, match=f"^{file}, line 3"):
        commandset.build(file, output=tmp_path / "out")


def test_saved_dataset_dict_preserves_splits(tmp_path):
    splits = {"train": datasets.Dataset.from_list(TRAIN_ROWS), "test": datasets.Dataset.from_list(HOLDOUT_ROWS)}
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "saved")
    assert commandset.build(tmp_path / "saved", output=tmp_path / "out").report["sizes"] == {"train": 30, "test": 5}


def test_train_only_card_preserves_row_splits(tmp_path):
    (directory := tmp_path / "set").mkdir()
    card = "---\nconfigs: [{config_name: default, data_files: [{split: train, path: 'all*'}]}]\n---\n"
    write_file(directory / "README.md", card)
    write_rows(directory / "all.jsonl", TRAIN_ROWS + [row | {"metadata": "eval"} for row in HOLDOUT_ROWS])
    sizes = commandset.build(directory, output=tmp_path / "out").report["sizes"]
    assert (sizes["eval"], "test" in sizes) == (5, True)


def test_card_without_default_config_is_rejected(tmp_path):
    (directory := tmp_path / "set").mkdir()
    write_rows(directory / "all.jsonl", TRAIN_ROWS)
    write_file(directory / "README.md", "---\nconfigs: [{config_name: en}, {config_name: de}]\n---\n")
    with pytest.raises(InputError, match=r"\['en', 'de'\], and none is the default"):
        commandset.build(directory, output=tmp_path / "out")


def test_directory_containing_own_output_is_rejected(tmp_path):
    write_rows(tmp_path / "rows.jsonl", TRAIN_ROWS)
    before = take_snapshot(commandset.build(tmp_path, output=tmp_path / "out").folder)
    with pytest.raises(InputError, match="its subdirectory 'out' is a build"):
        commandset.build(tmp_path, output=tmp_path / "out")
    with pytest.raises(InputError, match="Name another directory"):
        commandset.build(tmp_path / "out", output=tmp_path / "out")
    assert take_snapshot(tmp_path / "out") == before


def test_source_build_preserves_rows_tools_and_holdouts(source_build, tmp_path):
    extra_rows = [make_row("soak bed 7", "water", bed=7, pace=1), make_row("water bed 3 hard", "water", bed=3, pace=1)]
    result = commandset.build(source_build, extra_rows, output=tmp_path / "out")
    new_row = ("test_ood", "soak bed 7", '{"tool":"water","pace":1.0,"bed":7}')
    assert read_row_set(result.folder) == read_row_set(source_build) | {new_row}
    assert result.manifest.roles == {"idle": "none"}
    assert result.manifest.tools["water"].description == "Waters a bed."
    resplit_result = commandset.build(source_build, output=tmp_path / "out", resplit=True)
    assert list(resplit_result.report["sizes"]) == ["train", "val", "test"]


def test_augmented_rows_stay_in_train_across_rebuilds(tmp_path):
    build_spec(tmp_path, SPEC + "    widen: {rows: 60}\n")
    rebuilt = commandset.build(tmp_path / "out", output=tmp_path / "again").folder
    assert read_row_set(rebuilt) == read_row_set(tmp_path / "out")
    assert "of which widening had made" in (rebuilt / "README.md").read_text(encoding="utf-8")
    for sources, options in (([rebuilt], {"resplit": True}), (["default", f"test={rebuilt}"], {})):
        with pytest.raises(InputError, match="cannot be used for evaluation"):
            commandset.build(*sources, output=tmp_path / "third", **options)


def test_augmented_shard_or_export_stays_in_train(tmp_path, monkeypatch):
    build_spec(tmp_path, SPEC + "    widen: {rows: 600}\n")
    export = commandset.export(tmp_path / "out", format="xlam", output=tmp_path / "export").folder
    (shard,) = (tmp_path / "out" / "data").glob("train-*")
    monkeypatch.chdir(shard.parent)
    for source in (shard, shard.name, export / "data" / shard.name):
        assert list(commandset.build(source, output=tmp_path / "again").report["sizes"]) == ["train"]
    for source in (shard, export, tmp_path / "again"):
        with pytest.raises(InputError, match="cannot be used for evaluation"):
            commandset.build(source, output=tmp_path / "third", resplit=True)


def test_sequence_steps_cannot_become_test_rows(tmp_path):
    splits = build_spec(tmp_path, SPEC + "    sequences: {rows: 40}\n")
    rebuilt = commandset.build(tmp_path / "out", TRAIN_ROWS, output=tmp_path / "again").folder
    with pytest.raises(InputError, match="sequences of the others"):
        commandset.build(rebuilt, output=tmp_path / "third", resplit=True)
    step = next(row for row in splits["train"] if row["target"].startswith('{"tool":"water"'))
    with pytest.raises(InputError, match=f"'{step['text']}' is for test_field"):
        commandset.build(rebuilt, {"test_field": [step]}, output=tmp_path / "third")
    result = commandset.build(rebuilt, {"test_field": HOLDOUT_ROWS}, output=tmp_path / "third")
    assert result.report["sizes"]["test_field"] == 5


@pytest.mark.parametrize("format", ["xlam", "messages", "prompt-completion"])
def test_export_round_trip_preserves_targets(source_build, tmp_path, format):
    export = commandset.export(source_build, format=format, output=tmp_path / "export").folder
    assert read_row_set(commandset.build(export, output=tmp_path / "out").folder) == read_row_set(source_build)


def test_xlam_export_loads_and_matches_inline_tools(source_build, tmp_path):
    export = commandset.export(source_build, format="xlam", output=tmp_path / "export").folder
    loaded = datasets.load_dataset(str(export))
    rows = {row["query"]: row for split in loaded.values() for row in split}
    assert rows["nice day"]["answers"] == "[]"
    assert rows["water bed 2 hard"]["answers"] == '[{"name":"water","arguments":{"pace":1.0,"bed":2}}]'
    parameters = {"pace": {"description": "", "type": "float"}, "bed": {"description": "", "type": "int"}}
    expected = [{"name": "water", "description": "Waters a bed.", "parameters": parameters}]
    assert json.loads(rows["nice day"]["tools"]) == expected
    calls = get_call_by_text(read_splits(commandset.build(loaded, output=tmp_path / "out").folder))
    assert calls["water bed 2 hard"] == {"tool": "water", "bed": 2, "pace": 1}


def test_xlam_row_lists_called_tool_and_distractors(tmp_path):
    built = commandset.build([make_row(f"do job {n}", f"job_{n}") for n in range(70)], output=tmp_path / "out")
    export = commandset.export(built.folder, format="xlam", output=tmp_path / "export").folder
    indices = set()
    for row in read_splits(export)["train"]:
        names = [tool["name"] for tool in json.loads(row["tools"])]
        assert len(set(names)) == 8
        indices.add(names.index(json.loads(row["answers"])[0]["name"]))
    assert len(indices) > 4


def test_hub_datasets_are_accepted_as_sources(source_build, tmp_path):
    with LoopbackHub() as hub:
        hub.create_repo("user/garden", {name.as_posix(): data for name, data in take_snapshot(source_build).items()})
        hub.create_repo("user/crates", {"data/rows.jsonl": to_jsonl_bytes(HOLDOUT_ROWS)})
        command = [sys.executable, "-m", "commandset", "build", "user/garden", "field=user/crates", "-o", "out"]
        environment = os.environ | hub.get_environment(tmp_path / "home") | {"PYTHONPATH": str(REPO_ROOT)}
        result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert read_row_set(tmp_path / "out") > read_row_set(source_build)
    assert get_split_by_text(read_splits(tmp_path / "out"))["raise crate 1"] == "field"
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_bytes())
    assert manifest["command"].startswith("commandset build user/garden field=user/crates")


def test_spec_file_entry_skips_unusable_rows(tmp_path):
    (tmp_path / "log.csv").write_text("text,tool\nhalt,stop\nhm,\n")
    (tmp_path / "spec.yaml").write_text("files: [{path: log.csv, skip_unusable: true}]")
    report = commandset.build(tmp_path / "spec.yaml", output=tmp_path / "out").report
    assert report["build"]["unusable"] == {"unlabelled": 1}
