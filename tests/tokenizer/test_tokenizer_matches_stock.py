"""The standard contract, held equal to the stock fast class loaded from our saved files."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizer_reference import SMALL, VOCABULARIES, any_text, as_lists, create_tokenizer_pair, load_as_fast_tokenizer
from transformers import AddedToken

from char_tokenizer import CharTokenizer

pytestmark = pytest.mark.filterwarnings("ignore:`max_length` is ignored")

sides = st.sampled_from(["left", "right"])
few = st.lists(any_text, min_size=1, max_size=5)
batches = few | few.map(lambda texts: (texts * 70)[:70])  # small and large batches are padded differently
everyday_options = {
    "padding": st.sampled_from([False, True, "longest", "max_length"]),
    "truncation": st.sampled_from([False, True, "only_first", "only_second"]),
    "max_length": st.integers(1, 16),
    "pad_to_multiple_of": st.sampled_from([1, 4]),
    "padding_side": sides,
    "return_tensors": st.sampled_from(["np", "pt"]),
    "return_attention_mask": st.booleans(),
    "add_special_tokens": st.booleans(),
}
rare_options = dict.fromkeys(
    [
        "return_offsets_mapping",
        "return_special_tokens_mask",
        "return_token_type_ids",
        "return_length",
        "return_overflowing_tokens",
        "split_special_tokens",
    ],
    st.booleans(),
)


@pytest.fixture(scope="module", params=VOCABULARIES)
def each_vocabulary(request):
    return create_tokenizer_pair(VOCABULARIES[request.param])


@pytest.fixture(scope="module", params=["plain", "added tokens"])
def pair(request):
    tokenizer = CharTokenizer(SMALL)
    if request.param == "added tokens":
        tokenizer.add_tokens(["ab", "~", AddedToken("cc", lstrip=True), AddedToken("ba", single_word=True)])
        tokenizer.add_special_tokens({"extra_special_tokens": [",."]})
    return tokenizer, load_as_fast_tokenizer(tokenizer)


def capture_result(tokenizer, *texts, **options):
    try:
        result = tokenizer(*texts, **options)
    except Exception as error:
        return type(error)
    kinds = {name: (type(values), getattr(values, "dtype", None)) for name, values in result.items()}
    return kinds, {name: [np.asarray(row).tolist() for row in rows] for name, rows in result.items()}


def assert_same(pair, *texts, **options):
    assert capture_result(pair[0], *texts, **options) == capture_result(pair[1], *texts, **options)


@given(texts=batches)
def test_ids_match_at_every_vocabulary_size(each_vocabulary, texts):
    ours, stock = each_vocabulary
    assert ours(texts).data == stock(texts).data
    assert ours(texts[0]).data == stock(texts[0]).data
    assert ours.tokenize(texts[0]) == stock.tokenize(texts[0])
    assert as_lists(ours(texts, padding=True, return_tensors="pt")) == stock(texts, padding=True).data


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("odd", ["", "\0", "\0é\U0010ffff"])
@pytest.mark.parametrize(("rows", "width"), [(3, 90_000), (70, 3800), (300, 900)])
def test_large_batches_match_and_own_their_memory(rows, width, odd, side):
    ours, stock = create_tokenizer_pair(SMALL)
    ours.pad_token = stock.pad_token = "\1" if odd else "\0"
    texts = ["", *(f"a{odd}b c{n}" * (n % 7) for n in range(rows - 1))]
    options = {"padding": "max_length", "max_length": width, "padding_side": side, "return_tensors": "pt"}
    batch, expected_value = ours(texts, **options), stock(texts, **options)
    for tensor in ours(texts[::-1], **options).values():
        tensor += 1
    torch.testing.assert_close(batch.data, expected_value.data)


@settings(max_examples=300)
@given(
    text=any_text | batches,
    options=st.fixed_dictionaries({}, optional=everyday_options),
    padding_side=sides,
    truncation_side=sides,
    model_max_length=st.sampled_from([int(1e30), 8]),
)
def test_padding_truncation_and_tensors_match(pair, text, options, padding_side, truncation_side, model_max_length):
    for tokenizer in pair:
        tokenizer.padding_side, tokenizer.truncation_side = padding_side, truncation_side
        tokenizer.model_max_length = model_max_length
    assert_same(pair, text, **options)
    for tokenizer in pair:
        tokenizer.model_max_length = int(1e30)


@settings(max_examples=150)
@given(
    pairs=st.lists(st.tuples(any_text, any_text), min_size=1, max_size=4),
    options=st.fixed_dictionaries({}, optional=everyday_options),
    truncation_side=sides,
)
def test_pairs_and_targets_match(pair, pairs, options, truncation_side):
    for tokenizer in pair:
        tokenizer.truncation_side = truncation_side
    firsts, seconds = map(list, zip(*pairs, strict=True))
    assert_same(pair, firsts, seconds, **options)
    assert_same(pair, firsts[0], seconds[0], **options)
    assert_same(pair, pairs, **options)
    assert_same(pair, firsts, text_target=seconds, **options)
    assert_same(pair, text_target=seconds[0], **options)


@given(texts=batches, options=st.fixed_dictionaries({}, optional=everyday_options | rare_options), side=sides)
def test_offsets_overflow_and_other_outputs_match(pair, texts, options, side):
    for tokenizer in pair:
        tokenizer.padding_side = tokenizer.truncation_side = side
    assert_same(pair, texts, **options)
    assert_same(pair, texts, texts[::-1], **options)
    assert_same(pair, texts, is_split_into_words=True, **options)


@given(texts=batches, side=sides, multiple=st.sampled_from([None, 8]))
def test_pad_matches(pair, texts, side, multiple):
    def pad_batch(tokenizer):
        return tokenizer.pad([tokenizer(text) for text in texts], padding_side=side, pad_to_multiple_of=multiple)

    assert pad_batch(pair[0]).data == pad_batch(pair[1]).data


@given(data=st.data(), skip=st.booleans())
def test_decoding_matches_at_every_vocabulary_size(each_vocabulary, data, skip):
    ours, stock = each_vocabulary
    ids = st.integers(0, 20) | st.integers(250, 260) | st.integers(len(ours) - 3, len(ours) + 3)
    rows = data.draw(st.lists(st.lists(ids, max_size=8), min_size=1, max_size=4))
    assert ours.batch_decode(rows, skip) == stock.batch_decode(rows, skip)
    assert ours.decode(rows[0], skip) == stock.decode(rows[0], skip)
    assert ours.batch_decode([np.array(row) for row in rows], skip) == stock.batch_decode(rows, skip)
    matrix = torch.tensor([row + [0] * (8 - len(row)) for row in rows])
    assert ours.batch_decode(matrix, skip) == stock.batch_decode(matrix, skip)
    assert ours.decode(matrix[0], skip) == stock.decode(matrix[0], skip)
    assert ours.decode(matrix[0, 0], skip) == stock.decode(matrix[0, 0], skip)
    assert ours.decode(list(matrix[0]), skip) == stock.decode(list(matrix[0]), skip)
    assert ours.convert_ids_to_tokens(rows[0], skip) == stock.convert_ids_to_tokens(rows[0], skip)


@given(texts=batches, skip=st.booleans())
def test_added_tokens_match(pair, texts, skip):
    ours, stock = pair
    rows = stock(texts)["input_ids"]
    assert ours.encode_flat(texts)[0].tolist() == [index for row in rows for index in row]
    assert ours.batch_decode(rows, skip) == stock.batch_decode(rows, skip)
    assert (ours.get_vocab(), len(ours), ours.vocab_size) == (stock.get_vocab(), len(stock), stock.vocab_size)


def test_tokens_added_after_use_take_effect():
    ours, stock = create_tokenizer_pair("abc")
    assert_same((ours, stock), "ab<x>", return_offsets_mapping=True)
    for tokenizer in ours, stock:
        assert tokenizer.add_tokens(["<x>"]) == 1
        assert tokenizer.add_special_tokens({"pad_token": "<pad>"}) == 1
    assert ours(["ab<x>", "a"], padding=True)["input_ids"] == [[6, 7, 9], [6, 10, 10]]
    assert_same((ours, stock), ["ab", "a"], padding=True)
    assert_same((ours, stock), "ab<x>", return_offsets_mapping=True)


@given(turns=st.lists(st.tuples(any_text, any_text), min_size=1, max_size=3), side=sides)
def test_assistant_masks_match(pair, turns, side):
    chat = [
        {"role": role, "content": content}
        for turn in turns
        for role, content in zip(("user", "assistant"), turn, strict=True)
    ]

    def get_assistant_masks(tokenizer):
        tokenizer.padding_side = side
        options = {"padding": True, "return_tensors": "pt", "return_assistant_tokens_mask": True}
        return as_lists(tokenizer.apply_chat_template([chat, chat[:2]], **options))

    assert get_assistant_masks(pair[0]) == get_assistant_masks(pair[1])
