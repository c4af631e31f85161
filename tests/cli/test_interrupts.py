"""Tests SIGINT and SIGKILL at a fixed point in each command that writes files."""

import shutil
import signal
import subprocess
import sys

import pytest

from helpers import make_row, run_cli, take_snapshot, write_file, write_rows

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# Runs the CLI, and raises the signal just before a file or directory is renamed to its final name.
SIGNAL_ON_RENAME_SCRIPT = """
import signal, sys
from commandset.cli.app import main
signal.signal(signal.SIGINT, signal.default_int_handler)
signals = [int(sys.argv.pop(1))]
def send_signal(event, arguments):
    if event in ("os.rename", "os.link") and ".commandset-" in str(arguments[0]) and signals:
        signal.raise_signal(signals.pop())
sys.addaudithook(send_signal)
main()
"""
# Runs `init` with its body replaced by the given code.
STUBBED_INIT_SCRIPT = """
import signal, sys, time
from commandset.cli import dataset_commands
from commandset.cli.app import main
signal.signal(signal.SIGINT, signal.default_int_handler)
send_sigint, code = lambda *_: signal.raise_signal(signal.SIGINT), sys.argv.pop(1)
dataset_commands.show_progress = lambda *_, **__: exec(code, globals())
main()
"""
# Runs `python -m commandset`, and raises SIGINT when it imports the given module.
SIGNAL_ON_IMPORT_SCRIPT = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
module = sys.argv.pop(1)
def send_signal(event, arguments):
    if event == "import" and arguments[0] == module:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(send_signal)
runpy.run_module("commandset", run_name="__main__")
"""


def run_script(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)


def filter_temporary_files(files):
    return {path: content for path, content in files.items() if ".commandset-" not in str(path)}


def assert_signal_preserves_files(signal_number, arguments, directory):
    before = take_snapshot(directory)
    result = run_script(SIGNAL_ON_RENAME_SCRIPT, int(signal_number), *arguments)
    assert (result.returncode, result.stderr) == (130 if signal_number == signal.SIGINT else -signal_number, "")
    assert filter_temporary_files(take_snapshot(directory)) == before
    if signal_number == signal.SIGINT and arguments[0] != "train":  # Training keeps its checkpoints for --resume.
        assert not list(directory.rglob(".commandset-*"))
    assert run_cli(*arguments).exit_code == 0
    assert take_snapshot(directory) != before
    assert not list(directory.rglob(".commandset-*"))


parametrize_signals = pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])


@parametrize_signals
def test_interrupted_build_preserves_existing_files(signal_name, default_directory, tmp_path):
    directory = shutil.copytree(default_directory, tmp_path / "out")
    assert_signal_preserves_files(getattr(signal, signal_name), ["build", "-o", directory, "--seed", 1], tmp_path)


@parametrize_signals
def test_interrupted_export_preserves_existing_files(signal_name, default_directory, tmp_path):
    arguments = ["export", default_directory, "-o", tmp_path / "out", "--format"]
    run_cli(*arguments, "xlam")
    assert_signal_preserves_files(getattr(signal, signal_name), [*arguments, "messages"], tmp_path)


@parametrize_signals
def test_interrupted_evaluate_preserves_existing_files(signal_name, tmp_path):
    labels = write_rows(tmp_path / "labels.jsonl", [make_row("halt"), make_row("up", "lift")])
    predictions = write_rows(tmp_path / "predictions.jsonl", [make_row("halt"), make_row("up")])
    arguments = ["evaluate", labels, "--mistakes", tmp_path / "mistakes.csv", "--predictions"]
    run_cli(*arguments, labels)
    assert_signal_preserves_files(getattr(signal, signal_name), [*arguments, predictions], tmp_path)


@parametrize_signals
def test_interrupted_init_preserves_existing_files(signal_name, tmp_path):
    assert_signal_preserves_files(getattr(signal, signal_name), ["init", tmp_path / "robot.yaml"], tmp_path)


@pytest.mark.slow
def test_interrupted_label_preserves_existing_files(small_model, tmp_path):
    log = write_file(tmp_path / "log.txt", "halt")
    assert_signal_preserves_files(signal.SIGKILL, ["label", small_model, log, "-o", tmp_path / "review.xlsx"], tmp_path)


@pytest.mark.slow
def test_interrupted_train_preserves_existing_files(small_model, default_directory, tmp_path):
    model = shutil.copytree(small_model, tmp_path / "model")
    assert_signal_preserves_files(signal.SIGKILL, ["train", default_directory, "-o", model, "--steps", 1], tmp_path)


@pytest.mark.parametrize(
    "code",
    [
        "try: send_sigint()\nexcept KeyboardInterrupt: raise ImportError('initialization failed')",
        "type('Finalized', (), {'__del__': send_sigint})(); [time.sleep(0.01) for _ in range(999)]",
        "try: send_sigint()\nfinally: send_sigint(); print('cleaned up')",
    ],
    ids=["converted_to_other_error", "ignored_in_finalizer", "sent_twice"],
)
def test_sigint_during_command_exits_without_traceback(code):
    result = run_script(STUBBED_INIT_SCRIPT, code, "init")
    assert (result.returncode, result.stderr) == (130, "")
    assert ("cleaned up" in result.stdout) == ("cleaned up" in code)


@pytest.mark.parametrize("module", ["typer", "pydantic", "pyarrow"])
def test_sigint_during_import_exits_without_traceback(module, tmp_path):
    result = run_script(SIGNAL_ON_IMPORT_SCRIPT, module, "build", "-o", tmp_path / "out")
    assert (result.returncode, result.stderr) == (130, "")
