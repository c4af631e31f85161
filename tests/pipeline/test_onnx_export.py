import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir

import pytest
import torch

import commandset
from helpers import REPO_ROOT, read_splits, run_cli, take_snapshot, write_file

pytest.importorskip("onnxruntime")
pytestmark = pytest.mark.slow  # Converting the network takes about ten seconds.

# Runs a script as if only onnxruntime and NumPy were installed. .ci/installs uses a real environment.
ISOLATED_RUNNER = """
import runpy, sys
sys.modules.update(dict.fromkeys("commandset torch transformers tokenizers pyarrow jsonschema onnx".split()))
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""
EDGE_CASE_TEXTS = [
    "",
    " ",
    "x",
    "?!",
    "Stop!",
    "停止",
    "say héllo  wörld",
    "go to bay 0",
    "go to bay 4 " * 80,
    "a" * 2000,
]
MOVE_CALL = {"tool": "move_to", "bay": 4, "speed": 0.4}


@pytest.fixture(scope="module")
def export_directory(small_model, tmp_path_factory):
    return commandset.export(small_model, format="onnx", output=tmp_path_factory.mktemp("onnx")).folder


@pytest.fixture
def export_copy(export_directory, tmp_path):
    return shutil.copytree(export_directory, tmp_path / "copy")


def run_isolated(script, *args, stdin=b""):
    command = [sys.executable, "-P", "-B", "-X", "utf8", "-c", ISOLATED_RUNNER, script, *map(str, args)]
    result = subprocess.run(command, input=stdin, capture_output=True, check=False)
    return result.returncode, result.stdout.decode(), result.stderr.decode()


def test_batch_output_matches_predict(export_directory, small_model, default_directory):
    texts = [row["text"] for rows in read_splits(default_directory).values() for row in rows] + EDGE_CASE_TEXTS
    expected = run_cli("predict", small_model, *texts).stdout
    assert run_isolated(export_directory / "run.py", stdin="\n".join(texts).encode()) == (0, expected, "")
    assert len(set(expected.splitlines())) > 100


@pytest.mark.parametrize("text", ["go to bay 4", "stop"])
def test_single_text_confidence_matches_predict(export_directory, small_model, text):
    expected = json.loads(run_cli("predict", small_model, text, "--json").stdout)
    _, stdout, _ = run_isolated(export_directory / "run.py", "--json", text)
    assert json.loads(stdout) == expected | {"confidence": pytest.approx(expected["confidence"], abs=2e-4)}


def test_min_confidence_suppresses_all_but_stop(export_directory):
    _, stdout, _ = run_isolated(export_directory / "run.py", "go to bay 4", "--min-confidence", 1, "stop")
    assert stdout == 'null\n{"tool":"emergency_stop"}\n'


@pytest.mark.parametrize("args", [("--min-confidence", 2), ("--min-confidence", "nan"), ("--threads", 0)])
def test_run_script_rejects_invalid_option(export_directory, args):
    exit_code, stdout, stderr = run_isolated(export_directory / "run.py", "stop", *args)
    assert (exit_code, stdout) == (2, "") and f"got {args[1]}" in stderr


def test_each_input_line_yields_one_output_line(export_directory):
    _, stdout, _ = run_isolated(
        export_directory / "run.py", stdin=b"\xef\xbb\xbfgo to bay 4\r\n\xff\xfe\n\x00\n\ngo to bay 4"
    )
    assert list(map(json.loads, stdout.splitlines())) == [MOVE_CALL, None, None, None, MOVE_CALL]


def test_stdin_lines_are_answered_immediately(export_directory):
    command = [sys.executable, "-B", export_directory / "run.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"go to bay 4\n")
        assert json.loads(process.stdout.readline()) == MOVE_CALL


def test_import_works_and_disables_onnxruntime_telemetry(export_directory, tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = f"""
        import os, sys
        def check_telemetry(event, args):
            if event == "import" and args[0] == "onnxruntime":
                assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        sys.addaudithook(check_telemetry)
        sys.path.append({str(export_directory)!r})
        from run import Predictor
        predictor = Predictor()
        print(predictor("go to bay 4"), predictor([]), predictor.answers([""])[0].calls)
    """
    assert run_isolated(write_file(tmp_path / "program.py", program)) == (0, f"{[MOVE_CALL]} [] None\n", "")


def test_export_copies_runtime_without_local_paths(export_directory):
    for module in (REPO_ROOT / "commandset" / "runtime").glob("*.py"):
        assert (export_directory / "commandset_portable" / module.name).read_bytes() == module.read_bytes()
    for name, content in take_snapshot(export_directory).items():
        assert os.fsencode(REPO_ROOT) not in content and b"site-packages" not in content, name


@pytest.mark.parametrize("name", ["encoder.onnx.data", "caller.json", "exported_model.json"])
@pytest.mark.parametrize("is_missing", [False, True])
def test_run_script_rejects_corrupt_export(export_copy, name, is_missing):
    (export_copy / name).write_bytes((export_copy / name).read_bytes()[:-4] + b"oops")
    if is_missing:
        (export_copy / name).unlink()
    exit_code, stdout, stderr = run_isolated(export_copy / "run.py", "stop")
    assert (exit_code, stdout) == (2, "") and stderr.startswith(f"error: {export_copy / name}: ")


def test_run_script_works_after_interrupted_swap(export_directory, export_copy):
    shutil.copytree(export_directory, export_copy / ".commandset-committed" / "new", copy_function=os.link)
    (export_copy / "decoder.onnx.data").write_bytes(b"of the earlier model")
    try:
        assert json.loads(run_isolated(export_copy / "run.py", "go to bay 4")[1]) == MOVE_CALL
    finally:
        shutil.rmtree(export_copy)


def test_export_replaces_previous_export_and_keeps_user_files(small_model, export_copy):
    metadata = json.loads((export_copy / "exported_model.json").read_bytes())
    metadata["files"] |= {"encoder_tokenizer.json": "", "notes.txt": ""}
    write_file(export_copy / "exported_model.json", json.dumps(metadata))
    stale, notes = (
        write_file(export_copy / "encoder_tokenizer.json", "{}"),
        write_file(export_copy / "notes.txt", "mine"),
    )
    with chdir(export_copy):
        result = run_cli("export", small_model, "--format", "onnx", "-o", ".")
    assert "pip install onnxruntime numpy\n" in result.stdout and result.stderr == ""
    assert not stale.exists() and notes.read_text() == "mine"
    assert json.loads(run_isolated(export_copy / "run.py", "go to bay 4")[1]) == MOVE_CALL


def test_export_rejects_static_shape_graphs(small_model, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.export.Dim, "DYNAMIC", torch.export.Dim.STATIC)
    with pytest.raises(commandset.InputError, match="does not run"):
        commandset.export(small_model, format="onnx", output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_invalid_export_request_prints_hint(small_model, default_directory, tmp_path):
    (tmp_path / "theirs").mkdir()
    write_file(tmp_path / "theirs" / "run.py", "print('mine')")
    before = take_snapshot(tmp_path), take_snapshot(small_model)
    for source, format, output, hint in [
        (small_model, "onnx", "theirs", "Name a new or empty directory"),
        (small_model, "onnx", small_model, "Name a new or empty directory"),
        (REPO_ROOT / "tests" / "fixtures" / "format-1" / "model", "onnx", "new", "Train it again with"),
        (default_directory, "onnx", "new", "not a trained model"),
        (small_model, "messages", "new", "Export it as onnx"),
        (small_model, "onx", "new", "Did you mean 'onnx'"),
    ]:
        result = run_cli("export", source, "--format", format, "-o", tmp_path / output)
        assert result.exit_code == 2 and hint in result.stderr
    assert (take_snapshot(tmp_path), take_snapshot(small_model)) == before and not (tmp_path / "new").exists()


ROS_MOCK = """
    import runpy, sys
    from types import SimpleNamespace

    class Node:
        def __init__(self, name):
            self.topics = {}
        def declare_parameter(self, name, default):
            return SimpleNamespace(value=type(default)(PARAMETERS.get(name, default)))
        def create_publisher(self, message_type, topic, depth):
            return SimpleNamespace(publish=lambda message: print(topic, message.data))
        def create_subscription(self, message_type, topic, callback, depth):
            self.topics[topic] = callback

    def spin(node):
        node.topics["command"](SimpleNamespace(data="go to bay 4"))
        raise KeyboardInterrupt

    PARAMETERS = dict(argument.split(":=") for argument in sys.argv[2:])
    sys.modules["rclpy"] = SimpleNamespace(init=lambda: None, spin=spin, try_shutdown=lambda: None)
    sys.modules["rclpy.node"] = SimpleNamespace(Node=Node)
    sys.modules["rclpy.executors"] = SimpleNamespace(ExternalShutdownException=SystemExit)
    sys.modules["std_msgs.msg"] = SimpleNamespace(String=SimpleNamespace)
    runpy.run_path(sys.argv[1], run_name="__main__")
"""


@pytest.mark.parametrize(("parameters", "calls"), [([], [MOVE_CALL]), (["min_confidence:=1.0"], None)])
def test_ros_node_publishes_prediction(export_directory, tmp_path, parameters, calls):
    mock, node = write_file(tmp_path / "mock.py", ROS_MOCK), REPO_ROOT / "examples" / "ros2_node.py"
    exit_code, stdout, stderr = run_isolated(mock, node, f"model:={export_directory}", *parameters)
    assert (exit_code, stderr) == (0, "")
    topic, message = stdout.split(" ", 1)
    assert topic == "calls"
    assert json.loads(message) == {"text": "go to bay 4", "calls": calls, "confidence": pytest.approx(1, abs=0.3)}
