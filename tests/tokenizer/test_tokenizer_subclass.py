"""CharTokenizer subclasses: each overridden hook applies on every code path."""

import copy
import pickle

import pytest
from datasets import Dataset
from transformers import PreTrainedTokenizer

from char_tokenizer import CharTokenizer
from collator import CommandCollator

CHARACTERS = "GOgo {}"
ROWS = [{"text": "GO GO", "target": "{}"}, {"text": "O", "target": "{G}"}]
LOWERCASE_ROWS = [{name: value.lower() for name, value in row.items()} for row in ROWS]
REFERENCE = CharTokenizer(CHARACTERS)


class TokenizeOverride(CharTokenizer):
    def _tokenize(self, text):
        return super()._tokenize(text.lower())


class PrepareOverride(CharTokenizer):
    def prepare_for_tokenization(self, text, is_split_into_words=False, **options):
        return text.lower(), options


class TokenToIdOverride(CharTokenizer):
    def _convert_token_to_id(self, token):
        return super()._convert_token_to_id(token.lower())


class SpaceDropper(CharTokenizer):
    def _tokenize(self, text):
        return [token for token in super()._tokenize(text) if token != " "]

    def convert_tokens_to_string(self, tokens):
        return "-".join(tokens)


@pytest.fixture(params=[TokenizeOverride, PrepareOverride, TokenToIdOverride])
def tokenizer(request):
    return request.param(CHARACTERS)


def test_base_tokenize_works_through_tokenize_hook():
    assert REFERENCE._tokenize("go ") == ["g", "o", " "]
    assert PreTrainedTokenizer.tokenize(REFERENCE, "go\x01") == ["g", "o", "\x01"]


@pytest.mark.parametrize("options", [{}, {"padding": True}, {"truncation": True, "max_length": 2}])
def test_override_applies_to_call(tokenizer, options):
    assert tokenizer(["GO GO", "O"], **options) == REFERENCE(["go go", "o"], **options)
    assert tokenizer("GO GO", **options) == REFERENCE("go go", **options)


def test_override_applies_to_training_rows(tokenizer):
    expected = [REFERENCE.encode_example(row) for row in LOWERCASE_ROWS]
    assert [tokenizer.encode_example(row) for row in ROWS] == expected
    for dataset in (Dataset.from_list(ROWS), Dataset.from_list(ROWS).to_iterable_dataset()):
        assert [row["labels"] for row in tokenizer.encode_dataset(dataset)] == [row["labels"] for row in expected]
    assert tokenizer.encode_flat(Dataset.from_list(ROWS).data["text"])[0].tolist() == REFERENCE.encode("go goo")
    batch = CommandCollator(tokenizer)(ROWS)
    assert batch["input_ids"].tolist() == CommandCollator(REFERENCE)(LOWERCASE_ROWS)["input_ids"].tolist()


def test_override_survives_copying_and_saving(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path)
    clones = [pickle.loads(pickle.dumps(tokenizer)), copy.deepcopy(tokenizer), tokenizer.from_pretrained(tmp_path)]
    assert [clone.encode_example(ROWS[0]) for clone in clones] == [REFERENCE.encode_example(LOWERCASE_ROWS[0])] * 3


def test_override_that_changes_length_keeps_prompt_mask():
    assert SpaceDropper(CHARACTERS).encode_example(ROWS[0]) == REFERENCE.encode_example(ROWS[0] | {"text": "GOGO"})


def test_decoding_override_applies_to_labels():
    tokenizer = SpaceDropper(CHARACTERS)
    labels = CommandCollator(tokenizer)(ROWS)["labels"]
    assert tokenizer.batch_decode(labels, skip_special_tokens=True) == ["{-}", "{-G-}"]
