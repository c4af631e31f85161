"""The model card, and the handling of corrupted or untrusted model directories."""

import hashlib
import json
import shutil
import subprocess
import sys

import pytest
import yaml
from markdown_it import MarkdownIt

import commandset
from helpers import make_row, run_cli, write_file

MARKUP = "<script>alert(1)</script> {{ 7*7 }} | `tick` ``` --- [x](javascript:y) -->"


@pytest.fixture
def model_copy(small_model, tmp_path):
    return shutil.copytree(small_model, tmp_path / "model")


def get_predict_error(model):
    result = run_cli("predict", model, "stop")
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def patch_settings(model, **changes):
    """Apply `changes` to caller.json and update its checksum, as the author of an untrusted model could."""
    settings, metadata = (json.loads((model / name).read_bytes()) for name in ("caller.json", "commandset.json"))
    write_file(model / "encoder_tokenizer.json", "{}")
    write_file(model / "caller.json", json.dumps(settings | changes))
    for name in ("caller.json", "encoder_tokenizer.json"):
        metadata["files"][name] = hashlib.sha256((model / name).read_bytes()).hexdigest()
    write_file(model / "commandset.json", json.dumps(metadata))


def test_card_describes_usage_and_training_data(small_model):
    _, metadata, body = (small_model / "README.md").read_text(encoding="utf-8").split("---\n", 2)
    assert yaml.safe_load(metadata).keys() == {"library_name", "language", "tags"}
    for fragment in ["commandset predict MODEL", "from scratch", "773 synthetic rows", "| `move_to` |", "## Limits"]:
        assert fragment in body


def test_retraining_preserves_card_edits_and_escapes_markup(model_copy, tmp_path):
    card = model_copy / "README.md"
    write_file(card, card.read_text(encoding="utf-8").replace("tags:", "license: mit\ntags:") + "\nIt took 80 tries.\n")
    commandset.build([make_row("wave", MARKUP, **{MARKUP: 1})], output=tmp_path / "rows")
    commandset.train(tmp_path / "rows", output=model_copy, steps=1)
    _, metadata, body = card.read_text(encoding="utf-8").split("---\n", 2)
    assert yaml.safe_load(metadata)["license"] == "mit"
    assert "It took 80 tries." in body and "It took 1 step " in body and "move_to" not in body
    html = MarkdownIt().enable("table").render(body)
    assert "&lt;script&gt;" in html and "<script" not in html and 'href="javascript' not in html


def test_unmergeable_card_is_rejected_before_training(model_copy, default_directory):
    write_file(model_copy / "README.md", "---\ntags: [\n---\n")
    with pytest.raises(commandset.InputError, match=r"README\.md, line"):
        commandset.train(default_directory, output=model_copy, progress=lambda *_: pytest.fail("training started"))


def test_model_loads_without_card(model_copy):
    (model_copy / "README.md").unlink()
    assert commandset.predict(model_copy, "stop") == [{"tool": "emergency_stop"}]


@pytest.mark.parametrize("name", ["caller.json", "caller.safetensors"])
def test_checksum_mismatch_is_rejected(model_copy, name):
    content = bytearray((model_copy / name).read_bytes())
    content[-2] ^= 1
    (model_copy / name).write_bytes(content)
    assert f"{model_copy / name}: this file has changed" in get_predict_error(model_copy)


def test_invalid_metadata_schema_is_rejected(model_copy):
    write_file(
        model_copy / "commandset.json", (model_copy / "commandset.json").read_text().replace('"integer"', '"integr"')
    )
    assert "the schema of 'move_to' is damaged" in get_predict_error(model_copy)


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"fields": []}, "cannot be loaded"),
        ({"calibration": "high"}, "cannot be loaded"),
        ({"longest_text": None}, "cannot be loaded"),
        ({"encoder": {"model_type": "timm_wrapper"}}, "model_type must be one of"),
        ({"encoder": {"model_type": "bert", "num_hidden_layers": 10**6}}, "over 100 layers"),
        ({"encoder": {"model_type": "bert", "vocab_size": 10**10}}, "larger than its weights"),
    ],
)
def test_inconsistent_settings_are_rejected_on_load(model_copy, changes, expected_message):
    patch_settings(model_copy, **changes)
    assert expected_message in get_predict_error(model_copy)


def test_encoder_config_cannot_load_custom_code(model_copy):
    write_file(model_copy / "custom.py", f"open({str(model_copy / 'executed')!r}, 'w')")
    sizes = {"vocab_size": 9, "hidden_size": 12, "num_hidden_layers": 1, "intermediate_size": 12}
    remote_code_settings = {"auto_map": {"AutoModel": "custom.Model"}, "_name_or_path": str(model_copy)}
    patch_settings(model_copy, encoder={"model_type": "bert", **sizes, **remote_code_settings})
    assert "cannot be loaded" in get_predict_error(model_copy) and not (model_copy / "executed").exists()


@pytest.mark.slow
def test_ngram_model_loads_without_transformers(small_model):
    program = "import sys, commandset; commandset.predict(sys.argv[1], 'stop'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program, small_model], text=True).split()
    assert "torch" in modules
    assert {"transformers", "huggingface_hub", "pyarrow.compute", "pandas"}.isdisjoint(modules)


def test_onnx_export_reports_missing_onnxruntime(small_model, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    result = run_cli("export", small_model, "--format", "onnx", "-o", tmp_path / "out")
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 2 and not (tmp_path / "out").exists()
    assert ("Python 3.14" if sys.version_info >= (3, 15) else "`train` extra") in line
