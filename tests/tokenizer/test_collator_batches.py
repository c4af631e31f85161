import doctest
import pickle

import numpy as np
import pytest
import torch
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from tokenizer_reference import ROWS, VOCABULARIES, any_rows, as_lists, collate_reference_batch, load_as_fast_tokenizer
from transformers import DataCollatorForSeq2Seq

import char_tokenizer.tokenizer
import collator
from char_tokenizer import CharTokenizer
from collator import CommandCollator

TOKENIZER = CharTokenizer.from_dataset(ROWS)
ENCODED = [TOKENIZER.encode_example(row) for row in ROWS]
BATCH = collate_reference_batch(TOKENIZER.get_vocab(), ROWS)


@pytest.fixture(scope="module", params=["small", "large"])
def vocabulary(request):
    tokenizer = CharTokenizer(VOCABULARIES[request.param])
    return tokenizer, tokenizer.get_vocab()


def to_columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


@pytest.mark.parametrize("module", [collator, char_tokenizer.tokenizer])
def test_docstring_examples_pass(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@given(rows=any_rows, mask_prompt=st.booleans(), width=st.sampled_from([None, 28, 300]))
def test_raw_and_encoded_rows_match_reference(vocabulary, rows, mask_prompt, width):
    tokenizer, ids = vocabulary
    collate = CommandCollator(tokenizer, mask_prompt, "max_length" if width else "longest", width)
    encoded = [tokenizer.encode_example(row) for row in rows]
    for given_rows in rows, encoded, to_columns(rows), to_columns(encoded):
        batch = collate(given_rows)
        assert as_lists(batch) == collate_reference_batch(ids, rows, width, mask_prompt)
        assert all(values.dtype == torch.int64 and values.is_contiguous() for values in batch.values())


@pytest.mark.parametrize("options", [{}, {"pad_to_multiple_of": 16}, {"padding": "max_length", "max_length": 70}])
def test_batches_match_seq2seq_collator(options):
    stock = DataCollatorForSeq2Seq(TOKENIZER, **options)
    assert as_lists(CommandCollator(TOKENIZER, **options)(ROWS)) == as_lists(stock(ENCODED))


@pytest.mark.parametrize("style", [None, "numpy", "torch"])
def test_collator_accepts_any_dataset_format(style):
    raw = Dataset.from_list(ROWS).with_format(style)
    for dataset in raw, TOKENIZER.encode_dataset(raw):
        for rows in list(dataset), dataset[:], dataset.with_format("arrow")[:]:
            assert as_lists(CommandCollator(TOKENIZER)(rows)) == BATCH


def test_unmasked_row_accepted_when_added_token_covers_separator():
    tokenizer = CharTokenizer.from_dataset(ROWS)
    tokenizer.add_tokens(["p\n="])
    row = tokenizer.encode_example(ROWS[1], mask_prompt=False)
    assert CommandCollator(tokenizer)([row])["labels"].tolist() == [row["input_ids"]]


def test_numpy_batches_are_int64():
    batch = CommandCollator(TOKENIZER, return_tensors="np")(ROWS)
    assert all(type(values) is np.ndarray and values.dtype == np.int64 for values in batch.values())


def test_padding_ignores_tokenizer_padding_side():
    tokenizer = CharTokenizer.from_dataset(ROWS, padding_side="left")
    assert as_lists(CommandCollator(tokenizer)(ROWS)) == BATCH


def test_collator_supports_auto_tokenizer_and_pickling():
    for tokenizer in TOKENIZER, load_as_fast_tokenizer(TOKENIZER):
        assert as_lists(pickle.loads(pickle.dumps(CommandCollator(tokenizer)))(ROWS)) == BATCH


def test_batch_arrays_share_no_memory():
    collate = CommandCollator(TOKENIZER, mask_prompt=False)
    batch = collate(ROWS[:1])
    before = as_lists(batch)
    batch["input_ids"].fill_(7)
    batch["attention_mask"].fill_(7)
    assert batch["labels"].tolist() == before["labels"]
    assert as_lists(collate(ROWS[:1])) == before


@pytest.mark.parametrize("rows", [ROWS, ENCODED])
@pytest.mark.parametrize(
    "options", [{}, {"padding": "max_length"}, {"padding_free": True}], ids=["longest", "fixed", "packed"]
)
def test_overlong_row_error_states_required_length(rows, options):
    with pytest.raises(ValueError, match=r"Row 4 \('go to bay 17 quickly.*needs 63 tokens.*max_length=63"):
        CommandCollator(TOKENIZER, max_length=62, **options)(rows[::-1])
    assert CommandCollator(TOKENIZER, max_length=63, **options)(rows)["input_ids"][0, 62] == 1


def test_max_length_defaults_to_model_max_length():
    with pytest.raises(ValueError, match="needs 63 tokens, and the limit is 40"):
        CommandCollator(CharTokenizer.from_dataset(ROWS, model_max_length=40))(ROWS)


@pytest.mark.parametrize("column", ["text", "target"])
@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("a\x00", r"holds '\\x00' at index 1, which is reserved"),
        ("é\x01", r"holds '\\x01' at index 1, which is reserved"),
        ("\x02", r"holds '\\x02' at index 0, which is reserved"),
        ("a\udc00", "half of a surrogate pair"),
        ("", "is empty"),
        (" \n", "is empty"),
        (None, "is None, not a string"),
        (7, "is 7, not a string"),
        ({"tool": "stop"}, "is the object .* json.dumps"),
    ],
)
def test_invalid_raw_row_error_names_row(column, value, message):
    bad = {**ROWS[1], column: value}
    with pytest.raises(ValueError, match=f"Row 1.*its {column} .*{message}"):
        CommandCollator(TOKENIZER)([ROWS[0], bad, ROWS[2]])
    with pytest.raises(ValueError, match=message):
        TOKENIZER.encode_example(bad)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "batch is empty"),
        ({"text": [], "target": []}, "batch is empty"),
        (ROWS[0], "Put it in a list"),
        (ENCODED[0], "Give a list of rows"),
        (["stop"], "Row 0 is 'stop'. Give a dict"),
        ([{}, {}], "remove_unused_columns=False"),
        ([ENCODED[0], ROWS[0]], "Row 1 has no column 'input_ids'"),
        ({"text": ["a", "b"], "target": ["c"]}, "2 texts and 1 targets"),
        ([{"input_ids": [5, 1]}], "no column 'labels'"),
        ([ENCODED[0], {"input_ids": [5, 1], "labels": [1]}], "Row 1 .* 2 input_ids and 1 labels"),
        ([ENCODED[0], {"input_ids": [], "labels": []}], "Row 1 has no input_ids"),
        ([ENCODED[0], {"input_ids": [5, 0], "labels": [5, -100]}], "Row 1 .* holds the id 0"),
        ([ENCODED[0], {"input_ids": [999, 1], "labels": [5, 1]}], "Row 1 .* holds the id 999"),
        ([ENCODED[0], {"input_ids": [5, 1], "labels": [5.5, 1]}], "Row 1: its labels are"),
        ([ENCODED[0], {"input_ids": [9, 1], "labels": [9, 1]}], "Row 1 .* would not teach its call"),
        ([ENCODED[0], {"input_ids": [9, 9], "labels": [-100, 9]}], "Row 1 .* would not teach its call"),
        ([ENCODED[0], {"input_ids": None, "labels": None}], "Row 1: its input_ids are None"),
    ],
)
def test_malformed_batch_raises(rows, message):
    with pytest.raises(ValueError, match=message):
        CommandCollator(TOKENIZER)(rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"padding": False}, "padding=False: choose"),
        ({"padding": "max_length"}, "Pass max_length"),
        ({"padding": "max_length", "max_length": 9, "padding_free": True}, "contradicts"),
        ({"max_length": 0}, "max_length=0"),
        ({"pad_to_multiple_of": -8}, "pad_to_multiple_of=-8"),
        ({"return_tensors": "tf"}, "return_tensors='tf'"),
    ],
)
def test_invalid_options_raise_on_construction(options, message):
    with pytest.raises(ValueError, match=message):
        CommandCollator(TOKENIZER, **options)
