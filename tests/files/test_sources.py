"""Split inference from file and directory names, and validation of sources."""

import gzip
import json
import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from loopback_hub import LoopbackHub

import commandset
from commandset import InputError
from commandset.storage.manifest import compute_file_digest
from helpers import build_rows, get_split_by_text, make_row, read_splits, run_cli, take_snapshot, write_file, write_rows

TRAIN_ROWS = [make_row(f"lift crate {n}", "lift", crate=n) for n in range(30)]
HOLDOUT_ROWS = [make_row(f"raise crate {n}", "lift", crate=n) for n in range(12)]


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_rows(path, rows)


def build_holdout_splits(directory, *sources, **options):
    split_by_text = get_split_by_text(
        read_splits(commandset.build(*sources, output=directory / "out", **options).folder)
    )
    return {split_by_text[row["text"]] for row in HOLDOUT_ROWS}


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("test_set", "test"),
        ("TestSet", "test"),
        ("testdata", "test"),
        ("Testdaten", "test"),
        ("测试集", "test"),
        ("тестовые", "test"),
        ("validación", "val"),
        ("test2", "test_2"),
        ("robot_test", "test"),
        ("train_station_test", "test"),
        ("test_field", "test_field"),
        ("eval", "eval"),
        ("held-out", "heldout"),
        ("devel", "val"),
        ("lab.dev", "val"),
        ("test/rows", "test"),
        ("test/en/rows", "test"),
        ("dev/rows", "val"),
        ("test_field/rows", "test_field"),
    ],
)
def test_evaluation_file_name_determines_split(tmp_path, name, split):
    files = write_jsonl(tmp_path / "log.jsonl", TRAIN_ROWS), write_jsonl(tmp_path / f"{name}.jsonl", HOLDOUT_ROWS)
    assert build_holdout_splits(tmp_path, *files) == {split}


@pytest.mark.parametrize("name", ["latest", "contest", "devices", "offset", "values", "train_station"])
def test_unrelated_file_name_implies_no_split(tmp_path, name):
    files = write_jsonl(tmp_path / "log.jsonl", TRAIN_ROWS), write_jsonl(tmp_path / f"{name}.jsonl", HOLDOUT_ROWS)
    assert "train" in build_holdout_splits(tmp_path, *files)


def test_directory_implies_split_only_when_distinctive(tmp_path, monkeypatch):
    files = (
        write_jsonl(tmp_path / "test" / "a.jsonl", TRAIN_ROWS),
        write_jsonl(tmp_path / "test" / "b.jsonl", HOLDOUT_ROWS),
    )
    assert "train" in build_holdout_splits(tmp_path, *files)
    assert build_holdout_splits(tmp_path, "default", files[1]) == {"test"}
    monkeypatch.chdir(tmp_path / "test")
    assert "train" in build_holdout_splits(tmp_path, "default", "b.jsonl")


def test_ambiguous_file_name_requires_split_or_resplit(tmp_path):
    log, ambiguous = (
        write_jsonl(tmp_path / "log.jsonl", TRAIN_ROWS),
        write_jsonl(tmp_path / "dev_team.jsonl", HOLDOUT_ROWS),
    )
    with pytest.raises(InputError, match=r"val=.*dev_team.jsonl.*--resplit"):
        build_holdout_splits(tmp_path, log, ambiguous)
    assert build_holdout_splits(tmp_path, log, f"val={ambiguous}") == {"val"}
    assert "train" in build_holdout_splits(tmp_path, log, ambiguous, resplit=True)


def test_summary_and_command_record_inferred_splits(tmp_path):
    files = (
        write_jsonl(tmp_path / "rows.jsonl", TRAIN_ROWS),
        write_jsonl(tmp_path / "test" / "rows.jsonl", HOLDOUT_ROWS),
    )
    summary = run_cli("build", *files, "-o", tmp_path / "out").stdout
    assert "Rows read from rows.jsonl: 30 to be divided among the splits." in summary
    assert "Rows read from test/rows.jsonl: 12 for test, inferred from its path" in summary
    command = json.loads((tmp_path / "out" / "manifest.json").read_bytes())["command"]
    assert command.startswith("commandset build rows.jsonl test/rows.jsonl")


def test_build_never_overwrites_its_input(tmp_path):
    output_directory = commandset.build(TRAIN_ROWS, output=tmp_path / "out").folder
    before, (shard,) = take_snapshot(output_directory), output_directory.glob("data/train-*")
    (tmp_path / "link.parquet").symlink_to(shard)
    for source in (shard, f"train={shard}", tmp_path / "link.parquet"):
        result = run_cli("build", source, "-o", output_directory)
        assert (result.exit_code, "Name another directory" in result.stderr) == (2, True)
    assert take_snapshot(output_directory) == before
    assert (
        run_cli("build", write_jsonl(output_directory / "more.jsonl", TRAIN_ROWS), "-o", output_directory).exit_code
        == 0
    )


def test_split_count_is_limited_to_100(tmp_path):
    rows = [make_row("stop", split="train"), *(make_row(f"stop {n}", split=f"site_{n}") for n in range(100))]
    assert len(build_rows(tmp_path, rows[:100])) == 100
    assert commandset.audit(tmp_path / "out")["ok"]
    with pytest.raises(InputError, match="more than 100 splits"):
        build_rows(tmp_path, rows)


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (["train", "test", "test_ood"], ["train", "test", "test_ood"]),
        (["train", "eval", "test"], ["train", "eval", "test"]),
        (["train/0", "heldout/0", "test/0"], ["train", "heldout", "test"]),
        ([f"data/{name}-00000-of-00001" for name in ("train", "hard", "test")], ["train", "hard", "test"]),
    ],
)
def test_directory_audit_equals_audit_of_files(tmp_path, names, splits):
    split_rows = [TRAIN_ROWS, HOLDOUT_ROWS, HOLDOUT_ROWS[:1]]
    files = [write_jsonl(tmp_path / f"{name}.jsonl", rows) for name, rows in zip(names, split_rows, strict=True)]
    write_file(tmp_path / "dataset_info.json", "{}")
    report = commandset.audit(tmp_path)
    assert report == commandset.audit(*sorted(files))
    assert (report["ok"], report["sizes"]) == (False, dict(zip(splits, map(len, split_rows), strict=True)))


def test_directory_audit_reads_compressed_files_and_card_splits(tmp_path):
    write_jsonl(tmp_path / "train.jsonl", TRAIN_ROWS)
    (tmp_path / "test_ood.jsonl.gz").write_bytes(gzip.compress(json.dumps(TRAIN_ROWS[0]).encode()))
    assert commandset.audit(tmp_path)["leaks"]["test_ood"]["exact"] == 1
    write_jsonl(tmp_path / "b.jsonl", HOLDOUT_ROWS)
    files = [{"split": "train", "path": "train.jsonl"}, {"split": "field", "path": "b.jsonl"}]
    write_file(tmp_path / "README.md", f"---\nconfigs: [{{config_name: default, data_files: {files}}}]\n---\n")
    assert commandset.audit(tmp_path)["sizes"] == {"train": 30, "field": 12}


def test_hub_dataset_keeps_test_ood_separate(tmp_path):
    split_rows = {"train": TRAIN_ROWS[0], "test": HOLDOUT_ROWS[0], "test_ood": HOLDOUT_ROWS[0]}
    with LoopbackHub() as hub:
        hub.create_repo("user/rows", {f"{name}.jsonl": json.dumps(row).encode() for name, row in split_rows.items()})
        command = [sys.executable, "-m", "commandset", "audit", "user/rows", "--json"]
        result = subprocess.run(command, env=os.environ | hub.get_environment(tmp_path), capture_output=True)
    assert (result.returncode, json.loads(result.stdout)["shared"]) == (1, {"test_ood": {"test": 1}})


def rewrite_shard(directory, split, rows, *, update_digest):
    (shard,) = directory.glob(f"data/{split}-*")
    pq.write_table(pa.Table.from_pylist(rows), shard)
    if update_digest:
        manifest = json.loads((directory / "manifest.json").read_bytes())
        manifest["files"][f"data/{shard.name}"] = compute_file_digest(shard)
        write_file(directory / "manifest.json", json.dumps(manifest))


def test_stored_targets_are_read_unchanged(tmp_path):
    output_directory = commandset.build(TRAIN_ROWS, output=tmp_path / "out").folder
    stored_row = make_row("lift twice", "sequence", calls=[{"tool": "lift", "speed": 1.0}, {"tool": "none"}])
    rewrite_shard(output_directory, "test", [stored_row], update_digest=True)
    assert stored_row | {"tool": "sequence"} in commandset.show(output_directory)
    assert commandset.audit(output_directory)["missing_tools"]["train"] == ["sequence"]


@pytest.mark.parametrize("target", ["", "3", "[]", "[{}]", '{"a":1}', '{"tool": "x"}', '{"tool":"x","a":NaN}', None])
def test_malformed_shard_is_rejected_despite_matching_digest(tmp_path, target):
    output_directory = commandset.build(TRAIN_ROWS, output=tmp_path / "out").folder
    rewrite_shard(output_directory, "test", [{"text": "go", "target": target}], update_digest=True)
    with pytest.raises(InputError, match="contains malformed rows"):
        commandset.audit(output_directory)


def test_audit_finds_leak_in_edited_shard(tmp_path):
    train_row = build_rows(tmp_path, TRAIN_ROWS)["train"][0]
    rewrite_shard(tmp_path / "out", "test", [train_row | {"text": f" {train_row['text']} "}], update_digest=False)
    assert commandset.audit(tmp_path / "out")["leaks"]["test"]["exact"] == 1


@pytest.mark.parametrize(
    ("command", "test_text", "exit_status"), [("audit", "b", 0), ("audit", "a", 1), ("show", "b", 0)]
)
def test_closed_pipe_preserves_exit_status(tmp_path, command, test_text, exit_status):
    file = write_jsonl(tmp_path / "rows.jsonl", [make_row("a", split="train"), make_row(test_text, split="test")])
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    result = subprocess.run(
        [sys.executable, "-m", "commandset", command, file], stdout=write_fd, stderr=subprocess.PIPE
    )
    os.close(write_fd)
    assert (result.returncode, result.stderr) == (exit_status, b"")


def test_spec_file_entry_accepts_resplit(tmp_path):
    write_rows(tmp_path / "dev_commands.jsonl", TRAIN_ROWS)
    spec = "tools: {halt: {sentences: [halt]}}\nfiles: [{path: dev_commands.jsonl%s}]"
    with pytest.raises(InputError, match="`resplit: true`"):
        commandset.build(write_file(tmp_path / "spec.yaml", spec % ""), output=tmp_path / "out")
    result = commandset.build(write_file(tmp_path / "spec.yaml", spec % ", resplit: true"), output=tmp_path / "out")
    assert result.report["tools"]["lift"] > 15


@pytest.mark.parametrize("command", [[], ["build"]])
def test_help_omits_type_of_boolean_flags(command):
    output = run_cli(*command, "--help").output
    assert "--help" in output
    assert "bool" not in output.lower()
