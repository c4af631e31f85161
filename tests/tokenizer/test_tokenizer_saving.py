import copy
import json
import pickle
import subprocess
import sys

import pytest
from datasets.fingerprint import Hasher
from tokenizer_reference import ROWS, SMALL
from tokenizers import Tokenizer, models
from transformers import AutoTokenizer, GPT2Config, PreTrainedTokenizerFast

from char_tokenizer import CharTokenizer
from char_tokenizer.serialization import write_tokenizer

TEXT = "a b🙂~<x>\n=>\x01"


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def run_without(modules, code, *arguments):
    blocked = f"import sys; sys.modules.update(dict.fromkeys({modules!r}))\n"
    done = subprocess.run(
        [sys.executable, "-c", blocked + code, *map(str, arguments)], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_all_save_methods_write_same_files(tmp_path):
    write_tokenizer(SMALL[::-1] * 2, tmp_path / "written")
    CharTokenizer(SMALL).save_pretrained(tmp_path / "saved")
    CharTokenizer.from_pretrained(tmp_path / "written").save_pretrained(tmp_path / "again")
    written = read_files(tmp_path / "written")
    assert sorted(written) == ["chat_template.jinja", "tokenizer.json", "tokenizer_config.json"]
    assert read_files(tmp_path / "saved") == read_files(tmp_path / "again") == written


def test_write_tokenizer_needs_no_heavy_import(tmp_path):
    code = "import pathlib, char_tokenizer.serialization as f; f.write_tokenizer('ab', pathlib.Path(sys.argv[1]))"
    run_without(["transformers", "tokenizers", "numpy"], code, tmp_path)
    assert CharTokenizer.from_pretrained(tmp_path)("ba")["input_ids"] == [7, 6]


def test_auto_tokenizer_loads_without_this_package(tmp_path):
    tokenizer = CharTokenizer(SMALL)
    tokenizer.save_pretrained(tmp_path)
    GPT2Config().save_pretrained(tmp_path)
    code = f"from transformers import AutoTokenizer as A; print(A.from_pretrained(sys.argv[1])({TEXT!a}).data)"
    printed = run_without(["char_tokenizer", "commandset", "torch"], code, tmp_path)
    assert printed.strip() == str(tokenizer(TEXT).data)


def test_tokenizer_works_without_torch():
    code = """
from char_tokenizer import CharTokenizer
from collator import CommandCollator
rows = [{"text": "go", "target": "{}"}]
tokenizer = CharTokenizer.from_dataset(rows)
print(CommandCollator(tokenizer, return_tensors="np")(rows)["input_ids"].tolist())
try:
    CommandCollator(tokenizer)(rows)
except ImportError as error:
    print(error)
"""
    printed = run_without(["torch"], code)
    assert "[[6, 7, 3, 4, 5, 8, 9, 1]]" in printed
    assert 'pip install ".[train]"' in printed


def test_from_pretrained_loads_files_of_fast_tokenizer(tmp_path):
    CharTokenizer(SMALL, model_max_length=99, padding_side="left").save_pretrained(tmp_path / "ours")
    stock = AutoTokenizer.from_pretrained(tmp_path / "ours")
    stock.add_tokens(["<x>"])
    stock([TEXT], padding=True, truncation=True, max_length=4)  # leaves both in its tokenizer.json
    stock.save_pretrained(tmp_path / "stock")
    CharTokenizer.from_pretrained(tmp_path / "stock").save_pretrained(tmp_path / "again")
    for name in "stock", "again":
        loaded = CharTokenizer.from_pretrained(tmp_path / name)
        assert loaded(TEXT).data == stock(TEXT).data
        assert (loaded.model_max_length, loaded.padding_side) == (99, "left")
        assert loaded.chat_template == stock.chat_template


def test_copies_are_equal_and_independent():
    tokenizer = CharTokenizer(SMALL)
    tokenizer.add_tokens(["<x>"])
    for twin in pickle.loads(pickle.dumps(tokenizer)), copy.deepcopy(tokenizer):
        ids = twin(TEXT)["input_ids"]
        assert ids == tokenizer(TEXT)["input_ids"]
        assert twin.decode(ids) == TEXT.replace("~", "\x02")
        twin.add_tokens(["a b"])
        assert twin(TEXT)["input_ids"] != ids == tokenizer(TEXT)["input_ids"]


def test_fingerprint_depends_only_on_vocabulary():
    tokenizer = CharTokenizer.from_dataset(ROWS)
    before = Hasher.hash(tokenizer)
    tokenizer(["stop"], padding=True, return_offsets_mapping=True)
    assert Hasher.hash(tokenizer) == before != Hasher.hash(CharTokenizer.from_dataset(ROWS[:2]))


def test_newer_format_raises(tmp_path):
    write_tokenizer("ab", tmp_path)
    config = tmp_path / "tokenizer_config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"char_tokenizer_format": 2}), "utf-8")
    with pytest.raises(ValueError, match=r"format 2.*Upgrade"):
        CharTokenizer.from_pretrained(tmp_path)


def test_non_character_tokenizer_raises(tmp_path):
    subwords = Tokenizer(models.BPE({"\x00": 0, "\x01": 1, "\x02": 2, "a": 3, "aa": 4}, [("a", "a")]))
    PreTrainedTokenizerFast(tokenizer_object=subwords).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="is not a character tokenizer"):
        CharTokenizer.from_pretrained(tmp_path)


def test_missing_tokenizer_file_error_gives_location(tmp_path):
    with pytest.raises(ValueError, match="in the `tokenizer` directory"):
        CharTokenizer.from_pretrained(tmp_path)
