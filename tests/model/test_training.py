"""End-to-end tests of `train`, and of `predict` and `evaluate` on its output."""

import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import commandset
from commandset import InputError
from helpers import build_spec, make_row, read_splits, run_cli, take_snapshot, write_file, write_rows


@pytest.fixture
def model(small_model):
    return small_model


@pytest.fixture
def model_copy(model, tmp_path):
    return Path(shutil.copytree(model, tmp_path / "model"))


def read_weights(directory):
    return (directory / "caller.safetensors").read_bytes()


def edit_json(path, **changes):
    write_file(path, json.dumps(json.loads(path.read_bytes()) | changes))


def test_evaluate_reports_accuracy_and_training_overlap(model, default_directory):
    splits = json.loads(run_cli("evaluate", model, default_directory, "--json", "--limit", 90).stdout)["splits"]
    assert {name: scores["seen_in_training"] for name, scores in splits.items()} == {
        "train": 90,
        "val": 0,
        "test": 0,
        "test_ood": 0,
    }
    assert splits["test"]["exact_match"]["rate"] > 0.85
    stdout = run_cli("evaluate", model, default_directory, "--split", "val").stdout
    assert "== val: 97 rows" in stdout and "as move_to" in stdout and "== test" not in stdout


def test_evaluate_handles_near_duplicates_defaults_and_unknown_tools(model, default_directory, tmp_path):
    train_row = read_splits(default_directory)["train"][0]
    rows = [
        train_row | {"text": train_row["text"].upper()},
        make_row("go to bay 12", "move_to", bay=12),
        make_row("go to bay 13", "dance"),
    ]
    (scores,) = commandset.evaluate(model, write_rows(tmp_path / "rows.jsonl", rows[1:]))["splits"].values()
    assert (scores["exact_match"]["count"], scores["false_actions"]["count"]) == (1, 1)
    assert commandset.evaluate(model, rows[:1])["splits"]["all"]["seen_in_training"] == 1


@pytest.mark.slow
def test_gpt_loaded_by_transformers_matches_predict(default_directory, tmp_path):
    model = commandset.train(default_directory, output=tmp_path, steps=220, gpt=True).folder
    tokenizer, gpt = AutoTokenizer.from_pretrained(model), AutoModelForCausalLM.from_pretrained(model)
    ids = gpt.generate(**tokenizer("head to bay 17 quickly\n=>", return_tensors="pt"), max_new_tokens=60)
    call = json.loads(tokenizer.decode(ids[0], skip_special_tokens=True).split("=>")[1])
    assert (
        [call] == commandset.predict(model, "head to bay 17 quickly") == [{"tool": "move_to", "bay": 17, "speed": 0.8}]
    )
    assert len({path.stat().st_mode for path in model.iterdir()}) == 1


def test_gpt_is_not_trained_by_default(model):
    assert not {"config.json", "model.safetensors"} & {path.name for path in model.iterdir()}


def test_predict_prints_one_line_per_input_line(model):
    lines = [b"\xef\xbb\xbfgo to bay 4\r", b"", b"stop\x01", b"\xff", b"x" * 200_000, b"go to bay 5"]
    command = [sys.executable, "-m", "commandset", "predict", model]
    output_lines = subprocess.run(command, input=b"\n".join(lines), capture_output=True, check=True).stdout.split()
    assert [call and call["bay"] for call in map(json.loads, output_lines)] == [4, None, None, None, None, 5]


def test_predict_prints_null_on_schema_violation(model_copy):
    metadata = json.loads((model_copy / "commandset.json").read_bytes())
    metadata["tools"]["move_to"]["parameters"]["properties"]["bay"]["maximum"] = 9
    write_file(model_copy / "commandset.json", json.dumps(metadata))
    assert run_cli("predict", model_copy, "go to bay 4", "go to bay 40").stdout.split() == [
        '{"tool":"move_to","bay":4,"speed":0.4}',
        "null",
    ]


@pytest.mark.slow
def test_resumed_run_matches_uninterrupted_run_with_same_seed(default_directory, tmp_path):
    def train_weights(name, **options):
        return read_weights(
            commandset.train(default_directory, output=tmp_path / name, steps=10, gpt=True, **options).folder
        )

    def interrupt_training(fraction, loss):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_weights("resumed", progress=interrupt_training)
    with pytest.raises(InputError, match="other data or settings"):
        train_weights("resumed", resume=True, seed=1)
    fractions = []
    resumed_weights = train_weights("resumed", resume=True, progress=lambda fraction, loss: fractions.append(fraction))
    assert resumed_weights == train_weights("uninterrupted")
    assert fractions[0] > 0.5
    assert take_snapshot(tmp_path / "resumed") == take_snapshot(tmp_path / "uninterrupted")
    assert train_weights("uninterrupted", seed=1) != read_weights(tmp_path / "resumed")


@pytest.mark.slow
def test_time_limit_applies_only_with_minutes(default_directory, tmp_path):
    def count_steps(**options):
        return commandset.train(default_directory, output=tmp_path, steps=6, **options).steps

    def delay_step(fraction, loss):
        time.sleep(0.3)

    assert count_steps(progress=delay_step) == 6
    assert count_steps(progress=delay_step, minutes=0.01) < 6


@pytest.mark.slow
def test_torchrun_processes_train_one_model(default_directory, tmp_path):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    launcher_args = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    command = [sys.executable, *launcher_args.split(), "-m", "commandset"]
    command += ["train", default_directory, "--steps", "10", "--gpt"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(
        [*command, "-o", tmp_path / "two"], capture_output=True, text=True, env=environment, timeout=300
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Trained") == 1
    assert commandset.predict(tmp_path / "two", "go to bay 4")[0]["tool"] == "move_to"
    assert read_weights(tmp_path / "two") != read_weights(
        commandset.train(default_directory, output=tmp_path / "one", steps=10, gpt=True).folder
    )


def test_train_accepts_single_row(tmp_path):
    dataset_directory = commandset.build([make_row("止まれ " * 200)], output=tmp_path / "data").folder
    assert commandset.train(dataset_directory, output=tmp_path / "model", steps=2).steps == 2


def test_non_model_directory_is_rejected_and_unchanged(default_directory):
    before = take_snapshot(default_directory)
    assert run_cli("train", default_directory, "-o", default_directory).exit_code == 2
    assert "not a trained model" in run_cli("predict", default_directory, "stop").stderr
    assert take_snapshot(default_directory) == before


class PicklePayload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_untrusted_model_executes_no_code(model_copy, default_directory, tmp_path):
    marker_file = tmp_path / "marker"
    write_file(model_copy / "custom.py", f"open({str(marker_file)!r}, 'w')")
    classes = dict.fromkeys(["AutoConfig", "AutoModelForCausalLM"], "custom.Model")
    write_file(model_copy / "config.json", json.dumps({"auto_map": classes, "attn_implementation": "./custom"}))
    assert run_cli("predict", model_copy, "go to bay 4").stdout.startswith('{"tool":"move_to"')
    (model_copy / "trained_on.npy").write_bytes(pickle.dumps(PicklePayload(marker_file)))
    assert run_cli("evaluate", model_copy, default_directory).exit_code == 2
    torch.save(PicklePayload(marker_file), model_copy / "caller.safetensors")
    assert run_cli("predict", model_copy, "stop").exit_code == 2
    assert not marker_file.exists()


def test_newer_model_format_is_rejected(model_copy):
    edit_json(model_copy / "commandset.json", format_version=99)
    assert "Upgrade commandset" in run_cli("predict", model_copy, "stop").stderr


def test_tool_classifier_is_skipped_for_negated_text(tmp_path):
    build_spec(tmp_path, "tools: {sweep: {sentences: ['sweep the (hall|yard|shed)']}}\nwiden: {rows: 600}")
    predictor = commandset.Predictor(commandset.train(tmp_path / "out", output=tmp_path / "model", steps=5).folder)
    texts = ["do sweep the hall", "Don't sweep the hall"]
    before = predictor.answers(texts)
    predictor.engine.backend.module.encoder.vote.bias.data[0] += 5
    assert [old == new for old, new in zip(before, predictor.answers(texts), strict=True)] == [False, True]
