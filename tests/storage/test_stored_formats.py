"""Compatibility with each stored format version. Every release must read the fixtures, so never regenerate them."""

import json
import shutil
from pathlib import Path

import datasets
import pytest
from transformers import AutoTokenizer

import commandset
from char_tokenizer import CharTokenizer
from commandset.storage.dataset import open_dataset_directory
from helpers import REPO_ROOT, read_splits

SIZES = {"train": 62, "val": 4, "test": 8, "test_ood": 6, "test_phrasing": 8}


@pytest.fixture
def format_1(tmp_path):
    return Path(shutil.copytree(REPO_ROOT / "tests" / "fixtures" / "format-1", tmp_path / "stored"))


def test_format_1_dataset_loads(format_1):
    dataset = open_dataset_directory(format_1 / "dataset")
    dataset.verify_files(dataset.manifest.files)
    assert datasets.load_dataset(str(dataset.path)).num_rows == SIZES
    assert commandset.audit(dataset.path)["sizes"] == SIZES
    assert commandset.export(dataset.path, format="prompt-completion", output=format_1 / "export").sizes == SIZES


def test_format_1_spec_rebuilds_identical_splits(format_1):
    before = read_splits(format_1 / "dataset")
    commandset.build(format_1 / "spec.yaml", output=format_1 / "dataset")
    assert read_splits(format_1 / "dataset") == before


@pytest.mark.parametrize("loader", [CharTokenizer, AutoTokenizer])
def test_format_1_tokenizer_ids_are_stable(format_1, loader):
    tokenizer = loader.from_pretrained(format_1 / "dataset" / "tokenizer")
    assert tokenizer("open gate 7~\x01")["input_ids"] == [39, 40, 31, 38, 4, 33, 28, 43, 31, 4, 16, 2, 1]


def test_format_1_export_loads_and_is_replaceable(format_1):
    assert datasets.load_dataset(str(format_1 / "export")).num_rows == SIZES
    assert commandset.export(format_1 / "dataset", format="messages", output=format_1 / "export").notes == []


def test_format_2_dataset_and_export_load(tmp_path):
    format_2 = Path(shutil.copytree(REPO_ROOT / "tests" / "fixtures" / "format-2", tmp_path / "stored"))
    dataset = open_dataset_directory(format_2 / "dataset")
    dataset.verify_files(dataset.manifest.files)
    assert dataset.manifest.format_version == 2
    assert commandset.audit(dataset.path)["sizes"] == {"train": 3, "test": 1}
    (row,) = datasets.load_dataset(str(dataset.path))["test"]
    assert json.loads(row["target"]) == [{"tool": "open", "gate": 2}, {"tool": "open", "gate": 1}]
    rows, exported = read_splits(dataset.path), read_splits(format_2 / "export")
    commandset.export(dataset.path, format="messages", output=format_2 / "export")
    commandset.build(format_2 / "rows.jsonl", output=dataset.path)
    assert (read_splits(dataset.path), read_splits(format_2 / "export")) == (rows, exported)


def test_format_1_model_predictions_are_stable(format_1):
    assert commandset.predict(format_1 / "model", "open gate 3") == [{"tool": "open", "gate": 3, "width": 1.0}]
    scores = commandset.evaluate(format_1 / "model", format_1 / "dataset", splits=["train"], limit=5)
    assert scores["splits"]["train"]["seen_in_training"] == 5


def test_format_2_model_predictions_are_stable():
    predictor = commandset.Predictor(REPO_ROOT / "tests" / "fixtures" / "format-2" / "model")
    # The model was trained on three rows, so the second prediction is wrong. It only needs to be stable.
    first, second = predictor.answers(["open gate 1", "open gate 7 then open gate twelve"])
    assert first.calls == [{"tool": "open", "gate": 1}]
    assert second.calls == [{"tool": "open", "gate": 7}]
    assert [first.confidence, second.confidence] == pytest.approx([0.974, 0.8331], abs=0.002)
