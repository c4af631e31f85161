import errno
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import datasets
import pytest

import commandset
from commandset.storage.atomic_write import replace_directory
from commandset.storage.dataset import open_dataset_directory
from helpers import make_row, read_splits, run_cli, take_snapshot, write_file

ROWS = [make_row(f"go {index}") for index in range(40)]


@pytest.fixture
def directory(default_directory, tmp_path):
    return Path(shutil.copytree(default_directory, tmp_path / "out"))


def load_splits(directory):
    return {name: split.to_list() for name, split in datasets.load_dataset(str(directory)).items()}


def assert_dataset_complete(directory):
    dataset = open_dataset_directory(directory)
    dataset.verify_files(dataset.manifest.files)
    assert {path.as_posix() for path in take_snapshot(directory)} == {"manifest.json", *dataset.manifest.files}


def test_build_writes_expected_files_deterministically(directory, tmp_path):
    assert {path.as_posix() for path in take_snapshot(directory)} == {
        "README.md",
        "manifest.json",
        "report.html",
        "report.json",
        *(f"data/{split}-00000-of-00001.parquet" for split in ("train", "val", "test", "test_ood")),
        *(f"tokenizer/{name}" for name in ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")),
    }
    result = run_cli("build", "-o", tmp_path / "again")
    assert take_snapshot(tmp_path / "again") == take_snapshot(directory)
    assert ["move_to", "725", "92", "94", "89"] in [line.split() for line in result.stdout.splitlines()]


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "README.md"])
def test_build_rejects_foreign_directory(tmp_path, name):
    write_file(tmp_path / name, '{"files": {}}')
    before = take_snapshot(tmp_path)
    assert run_cli("build", "-o", tmp_path).exit_code == 2
    assert take_snapshot(tmp_path) == before


def test_rebuild_keeps_user_files_and_removes_stale_files(directory):
    (directory / ".git").mkdir()
    user_files = [write_file(directory / name, "mine") for name in (".git/HEAD", "notes.txt", "data/notes.txt")]
    commandset.build(ROWS, output=directory)
    assert [path.read_text() for path in user_files] == ["mine"] * 3
    assert load_splits(directory) == read_splits(directory)
    assert set(read_splits(directory)) == {"train", "val", "test"}


def test_sharded_build_with_spilling_matches_in_memory_build(tmp_path, monkeypatch):
    spec = write_file(tmp_path / "spec.yaml", "tools: {go: {sentences: ['go {1..70000}']}}\nnoise: {case: 0.01}")
    commandset.build(spec, output=tmp_path / "plain")
    with monkeypatch.context() as patch:
        patch.setattr("commandset.storage.row_store.MAX_MEMORY_BYTES", 0)
        patch.setattr("commandset.storage.row_store.MAX_SHARD_ROWS", 20_000)
        sharded = commandset.build(spec, output=tmp_path / "out")
    assert len(sharded.manifest.splits["train"].files) == 3
    assert read_splits(tmp_path / "out") == read_splits(tmp_path / "plain")
    commandset.build(spec, output=tmp_path / "out")
    assert take_snapshot(tmp_path / "out") == take_snapshot(tmp_path / "plain")


# Exits without cleanup immediately before the nth rename or removal of a file.
KILLED_BUILD_SCRIPT = """
import os, sys, commandset
remaining = int(sys.argv[2])
def exit_on_event(event, args):
    global remaining
    if event in ("os.rename", "os.remove") and (remaining := remaining - 1) < 0:
        os._exit(9)
sys.addaudithook(exit_on_event)
commandset.build([{"text": f"go {n}", "target": {"tool": "stop"}} for n in range(40)], output=sys.argv[1])
"""


@pytest.mark.slow
def test_kill_during_swap_leaves_complete_dataset(default_directory, tmp_path):
    old, new = (read_splits(default_directory), read_splits(commandset.build(ROWS, output=tmp_path / "new").folder))
    loaded_versions = []
    for step in range(16):
        directory = Path(shutil.copytree(default_directory, tmp_path / str(step)))
        assert subprocess.run([sys.executable, "-c", KILLED_BUILD_SCRIPT, directory, str(step)]).returncode == 9
        loaded_versions.append([old, new].index(load_splits(directory)))
        dataset = open_dataset_directory(directory)
        dataset.verify_files(dataset.manifest.files)
        commandset.build(output=directory)
        assert take_snapshot(directory) == take_snapshot(default_directory)
    assert loaded_versions == sorted(loaded_versions) and set(loaded_versions) == {0, 1}


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("patch_target", ["pyarrow.parquet.ParquetWriter.write_table", "os.fsync"])
def test_interrupt_or_full_disk_preserves_previous_dataset(directory, monkeypatch, error, patch_target):
    def raise_error(*_, **__):
        raise error

    before = take_snapshot(directory)
    monkeypatch.setattr(patch_target, raise_error)
    for output in (directory, directory.parent / "first"):
        with pytest.raises(type(error)):
            commandset.build(ROWS, output=output)
    assert take_snapshot(directory) == before
    assert os.listdir(directory.parent) == ["out"]  # noqa: PTH208


def test_concurrent_builds_leave_complete_dataset(tmp_path):
    command = [sys.executable, "-m", "commandset", "build", "-o", tmp_path, "--seed"]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda seed: subprocess.run([*command, seed], capture_output=True), "12"))
    assert [result.returncode for result in results] == [0, 0]
    assert_dataset_complete(tmp_path)


@pytest.mark.parametrize("name", ["../victim", "data/../../victim", "{victim}", "notes.txt"])
def test_untrusted_manifest_cannot_delete_files(directory, name):
    user_files = write_file(directory.parent / "victim", "mine"), write_file(directory / "notes.txt", "mine")
    manifest = json.loads((directory / "manifest.json").read_bytes())
    manifest["files"][name.format(victim=user_files[0])] = "0"
    write_file(directory / "manifest.json", json.dumps(manifest))
    assert run_cli("build", "-o", directory).exit_code == 2
    assert [path.read_text() for path in user_files] == ["mine", "mine"]


@pytest.mark.parametrize("name", ["data", ".commandset-staging", ".commandset-committed"])
def test_build_rejects_symlinked_subdirectory(directory, name):
    outside = Path(shutil.move(directory / "data", directory.parent / "outside"))
    (directory / name).symlink_to(outside, target_is_directory=True)
    before = take_snapshot(outside)
    assert run_cli("build", "-o", directory, "--seed", 1).exit_code == 2
    assert take_snapshot(outside) == before


def test_build_rejects_symlinked_card(directory):
    (directory / "README.md").unlink()
    (directory / "README.md").symlink_to(write_file(directory.parent / "diary", "private"))
    result = run_cli("build", "-o", directory)
    assert (result.exit_code, "link" in result.stderr) == (2, True)


def test_replace_directory_normalizes_file_modes(tmp_path):
    with replace_directory(tmp_path / "out", "record.json", re.compile("weights")) as staging_directory:
        (staging_directory / "weights").touch(0o600)
        write_file(staging_directory / "record.json", json.dumps({"package_version": "1", "files": {"weights": ""}}))
    modes = {path.stat().st_mode for path in (tmp_path / "out").iterdir()}
    assert modes == {write_file(tmp_path / "plain", "").stat().st_mode}


def test_newer_format_is_neither_read_nor_replaced(directory):
    manifest = json.loads((directory / "manifest.json").read_bytes())
    write_file(directory / "manifest.json", json.dumps(manifest | {"format_version": 99}))
    before = take_snapshot(directory)
    for command in (["audit", directory], ["build", "-o", directory]):
        result = run_cli(*command)
        assert (result.exit_code, "Upgrade commandset" in result.stderr) == (2, True)
    assert take_snapshot(directory) == before


def test_output_contains_no_local_paths(tmp_path):
    csv_path = write_file(
        tmp_path / "logged.csv", "text,tool,n\n" + "".join(f"go {index},go,{index}\n" for index in range(40))
    )
    spec = write_file(tmp_path / "spec.yaml", f"files: [{json.dumps(str(csv_path))}]")
    report = commandset.build(spec, csv_path, output=tmp_path / "out").report
    assert report["audit"]["findings"] and report["build"]["left_out"]
    assert [
        path for path, content in take_snapshot(tmp_path / "out").items() if tmp_path.name.encode() in content
    ] == []
