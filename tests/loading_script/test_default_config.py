import hashlib
import json
from itertools import combinations

import datasets
import pytest
import torch

import commandset
import robot_commands
from char_tokenizer import CharTokenizer
from collator import CommandCollator
from commandset import InputError

# The default config is a fixed reference: these digests never change.
PINNED = [
    ({}, "c71fb2853f9d9359"),
    ({"seed": 1}, "31f7ad344be32e9b"),
    ({"seed": -7}, "d58a073ccbbd5ce0"),
    ({"seed": 3, "n_move": 500, "holdout": [7, 8]}, "7bd425a907ce26dd"),
    ({"n_move": 1200}, "766f8d594e4fb199"),
    ({"n_move": 0}, "ba0e9a53f12c6fbf"),
    ({"seed": 2, "n_move": 3}, "280f0b6b2a992b81"),
    ({"holdout": []}, "c8317845ff5e24e9"),
]


@pytest.fixture(scope="module")
def default():
    return robot_commands.load()


@pytest.fixture(scope="module")
def tokenizer(default):
    return CharTokenizer.from_dataset(default["train"])


@pytest.mark.parametrize(("options", "digest"), PINNED)
def test_rows_and_order_are_pinned(options, digest):
    splits = robot_commands.load(**options)
    rows = {name: [[r["text"], r["target"], r["bay"]] for r in split] for name, split in splits.items()}
    assert hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16] == digest


def test_splits_are_disjoint_and_respect_holdout(default):
    assert default.num_rows == {"train": 773, "val": 97, "test": 97, "test_ood": 89}
    for name, split in default.items():
        assert {bay is not None and bay > 55 for bay in split["bay"]} == {name == "test_ood"}
    for one, other in combinations(default.values(), 2):
        assert set(one["text"]).isdisjoint(other["text"])
    assert robot_commands.load(seed=0)["train"].to_list() == default["train"].to_list()
    assert robot_commands.load(seed=1)["train"].to_list() != default["train"].to_list()


def test_vocabulary_comes_from_train_and_prompt_is_masked(tokenizer):
    assert len(tokenizer) == 49
    assert tokenizer.convert_ids_to_tokens([0, 1, 2]) == ["\x00", "\x01", "\x02"]
    example = {"text": "halt~", "target": '{"tool":"emergency_stop"}'}
    ids, labels = tokenizer.encode_example(example).values()
    assert ids[4] == tokenizer.unk_token_id
    assert labels == [-100] * 8 + ids[8:]
    assert tokenizer.decode(ids[8:]) == example["target"] + "\x01"
    assert tokenizer.encode_example(example, mask_prompt=False) == {"input_ids": ids, "labels": ids}


def test_fixed_length_batches_supervise_target_and_end(default, tokenizer):
    rows = default["train"].select(range(20)).to_list()
    batch = CommandCollator(tokenizer, padding="max_length", max_length=75)(rows)
    assert batch["input_ids"].shape == batch["labels"].shape == (20, 75)
    assert batch["input_ids"].dtype == batch["labels"].dtype == torch.int64
    for row, ids, labels in zip(rows, batch["input_ids"], batch["labels"], strict=True):
        prompt, answer = row["text"] + "\n=>", row["target"] + "\x01"
        assert tokenizer.decode(ids) == (prompt + answer).ljust(75, "\x00")
        assert (labels != -100).nonzero().flatten().tolist() == list(range(len(prompt), len(prompt + answer)))


def test_report_states_sizes_tools_and_lengths(default, tokenizer, default_directory):
    report = commandset.dataset_report(default, tokenizer)
    assert report["sizes"] == default.num_rows
    assert report["tools"] == {"move_to": 725, "say": 19, "get_battery": 15, "emergency_stop": 14}
    assert (report["max_len"], report["p50_len"], report["p95_len"]) == (75, 64, 72)
    assert report["tools_by_split"]["test"] == {"move_to": 94, "say": 3}
    assert report["targets_in_train"]["test"] == 95
    assert report["unk"] == dict.fromkeys(default, 0)

    saved = json.loads((default_directory / "report.json").read_text(encoding="utf-8"))
    assert saved["build"]["read"] == saved["build"]["written"] == 1056
    for key in report.keys() - {"audit"}:
        assert saved[key] == report[key]
    assert saved["audit"]["leaks"] == report["audit"]["leaks"]


def test_built_directory_matches_loading_script(default, default_directory):
    loaded = datasets.load_dataset(str(default_directory))
    assert list(loaded) == ["train", "val", "test", "test_ood"]
    for name, split in default.items():
        assert loaded[name].features == split.features
        assert loaded[name].to_list() == split.to_list()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_move": 1201}, "between 0 and 1200"),
        ({"n_move": -1}, "between 0 and 1200"),
        ({"holdout": [99]}, "matches nothing"),
        ({"name": "robust", "n_move": 5}, "only `default`"),
        ({"name": "robsut"}, "Did you mean 'robust'"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(InputError, match=message):
        robot_commands.load(**options)
