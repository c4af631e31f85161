"""Tests that long commands draw a progress bar if stderr is a terminal, and otherwise leave it empty."""

import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from sample_datasets import run_python

from commandset.cli.app import app
from helpers import run_cli, write_file

pty = pytest.importorskip("pty")


def run_on_terminal(arguments, *, stdin_path=os.devnull):
    """Run the CLI with stderr on a pseudo-terminal, and return the contents of stderr and stdout."""
    master_fd, slave_fd = pty.openpty()

    def read_terminal():
        buffer = io.BytesIO()
        with suppress(OSError), os.fdopen(master_fd, "rb", buffering=0) as file:  # Linux raises EIO at a pty's end.
            while block := file.read(4096):
                buffer.write(block)
        return buffer.getvalue().decode()

    with ThreadPoolExecutor() as pool:
        future = pool.submit(read_terminal)
        with (
            os.fdopen(slave_fd, "w", encoding="utf-8") as stderr,
            Path("stdout.txt").open("w+", encoding="utf-8") as stdout,
            Path(stdin_path).open(encoding="utf-8") as stdin,
            pytest.MonkeyPatch.context() as patch,
        ):
            for name, stream in {"stdin": stdin, "stdout": stdout, "stderr": stderr}.items():
                patch.setattr(sys, name, stream)
            assert not app(list(map(str, arguments)), standalone_mode=False)
            stdout.seek(0)
            stdout_text = stdout.read()
        return future.result(), stdout_text


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch, default_directory):
    monkeypatch.chdir(tmp_path)
    for name, value in {"TERM": "xterm", "COLUMNS": "100", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}.items():
        monkeypatch.setenv(name, value)
    write_file(tmp_path / "tools.json", json.dumps([{"name": "open_door", "parameters": {}}]))
    write_file(tmp_path / "log.txt", "stop\ngo to bay 4\n")
    write_file(tmp_path / "rows.csv", "text,tool\nhalt,stop\n")


@pytest.mark.parametrize(
    ("command", "expected_texts"),
    [
        ("init NEW.yaml --from tools.json", ["Importing"]),
        ("show DATA", ["Reading"]),
        ("build -o NEW", ["Reading", "Checking and writing", "100%"]),
        ("audit DATA", ["Auditing", "100%"]),
        ("export DATA --format xlam -o NEW", ["Exporting", "100%"]),
        ("evaluate --predictions rows.csv rows.csv", ["Answering", "100%"]),
        ("label MODEL log.txt -o NEW.csv", ["Labelling", "100%"]),
        ("train DATA -o NEW --steps 2 --no-gpt", ["Training, loss", "Scoring and saving"]),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
@pytest.mark.slow
def test_progress_bar_appears_only_on_terminal(command, expected_texts, default_directory, request):
    def build_arguments(output_name):
        paths = {"DATA": default_directory, "MODEL": "MODEL" in command and request.getfixturevalue("small_model")}
        return [paths.get(argument, argument.replace("NEW", output_name)) for argument in command.split()]

    terminal_output, stdout_text = run_on_terminal(build_arguments("first"))
    assert [text for text in expected_texts if text not in terminal_output] == []
    assert stdout_text and "\x1b" not in stdout_text
    piped_result = run_cli(*build_arguments("second"))
    assert (piped_result.exit_code, piped_result.stderr) == (0, "")


def test_predict_shows_progress_for_file_input(small_model):
    terminal_output, stdout_text = run_on_terminal(["predict", small_model], stdin_path="log.txt")
    assert "Answering" in terminal_output and "100%" in terminal_output and "tool" not in terminal_output
    assert [json.loads(line)["tool"] for line in stdout_text.splitlines()] == ["emergency_stop", "move_to"]
    assert run_on_terminal(["predict", small_model, "stop"])[0] == ""


def test_push_shows_progress_only_on_terminal(hub, default_directory, tmp_path):
    assert "Comparing with the Hub" in run_on_terminal(["push", default_directory, "user/first"])[0]
    # The Hub client reads its settings on import, so testing its progress bars needs a subprocess.
    code = "import os; del os.environ['HF_HUB_DISABLE_PROGRESS_BARS']; from commandset.cli.app import main; main()"
    piped_result = run_python(code, "push", default_directory, "user/second", **hub.get_environment(tmp_path))
    assert (piped_result.returncode, piped_result.stderr) == (0, "")
