import json

import numpy as np
import pyarrow as pa
import pytest
import torch
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import TemplateError
from tokenizer_reference import ROWS, SMALL, any_rows, any_text, encode_reference_example

from char_tokenizer import CharTokenizer
from char_tokenizer.serialization import write_tokenizer
from helpers import build_rows

TOKENIZER = CharTokenizer.from_dataset(ROWS)
USER = {"role": "user", "content": "stop"}


def test_example_is_prompt_target_and_end():
    row = {"text": "go", "target": "{}"}
    tokenizer = CharTokenizer.from_dataset([row])
    assert list(tokenizer.get_vocab()) == list("\x00\x01\x02\n=>go{}")
    assert tokenizer("go!\n=>")["input_ids"] == [6, 7, 2, 3, 4, 5]
    assert tokenizer.encode_example(row) == {
        "input_ids": [6, 7, 3, 4, 5, 8, 9, 1],
        "labels": [-100, -100, -100, -100, -100, 8, 9, 1],
    }


@given(rows=any_rows, mask_prompt=st.booleans())
def test_examples_match_reference(rows, mask_prompt):
    tokenizer = CharTokenizer.from_dataset(rows[:2])
    seen = sorted({character for row in rows[:2] for character in row["text"] + "\n=>" + row["target"]})
    ids = {character: index for index, character in enumerate(["\x00", "\x01", "\x02", *seen])}
    assert tokenizer.get_vocab() == ids
    for row in rows:
        assert tokenizer.encode_example(row, mask_prompt) == encode_reference_example(ids, row, mask_prompt)


@given(texts=st.lists(any_text, max_size=5))
def test_known_text_round_trips(texts):
    tokenizer = CharTokenizer(texts)
    assert tokenizer.batch_decode(tokenizer(texts)["input_ids"], clean_up_tokenization_spaces=True) == texts


@pytest.mark.parametrize("container", [list, np.array, torch.tensor])
def test_labels_decode_to_target(container):
    labels = TOKENIZER.encode_example(ROWS[3])["labels"] + [-100] * 2
    assert TOKENIZER.decode(container(labels)) == ROWS[3]["target"] + "\x01"
    assert TOKENIZER.batch_decode(container([labels] * 2), skip_special_tokens=True) == [ROWS[3]["target"]] * 2


def test_decode_rejects_invalid_ids():
    with pytest.raises(ValueError, match="-1 is not an id"):
        TOKENIZER.decode([5, -1])
    for floats in ([5.5], torch.tensor([5.5]), [np.array([5.5])]):
        with pytest.raises(TypeError):
            TOKENIZER.decode(floats)


ARROW_FORMS = [
    lambda texts: pa.array(texts, pa.string()),
    lambda texts: pa.array(texts, pa.large_string()),
    lambda texts: pa.array(texts, pa.string_view()),
    lambda texts: pa.array(texts, pa.string()).dictionary_encode(),
    lambda texts: pa.array(["é", *texts, None])[1:-1],
    lambda texts: pa.array(["é", *texts, None], pa.large_string())[1:-1],
    lambda texts: pa.chunked_array([texts[:2], [], texts[2:]], pa.string()),
]


@given(texts=st.lists(any_text, max_size=5))
def test_encode_flat_accepts_any_container(texts):
    tokenizer = CharTokenizer(SMALL)
    vocabulary = tokenizer.get_vocab()
    for form in [list, tuple, iter, *ARROW_FORMS]:
        ids, offsets = tokenizer.encode_flat(form(texts))
        assert ids.dtype == offsets.dtype == np.int64
        assert ids.tolist() == [vocabulary.get(character, 2) for character in "".join(texts)]
        assert offsets.tolist() == np.cumsum([0, *map(len, texts)]).tolist()


@pytest.mark.parametrize(
    ("strings", "message"),
    [
        (pa.array(["a", None]), "String 1 is null"),
        (pa.array([1]), "holds int64"),
        ("stop", "Put this one in a list"),
        (["a", None], "item 1"),
        (["a", "b\ud800"], r"String 1 .* half of a surrogate pair"),
    ],
)
def test_encode_flat_rejects_non_strings(strings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TOKENIZER.encode_flat(strings)


def test_call_accepts_columns_and_arrays():
    texts = [row["text"] for row in ROWS]
    for batch in Dataset.from_list(ROWS)["text"], np.array(texts):
        assert TOKENIZER(batch).data == TOKENIZER(texts).data


def test_empty_batch_returns_empty_result():
    assert TOKENIZER([]).data == {"input_ids": [], "attention_mask": []}
    assert TOKENIZER([], padding=True, return_tensors="pt")["input_ids"].shape == (0, 0)
    assert (TOKENIZER.batch_decode([]), TOKENIZER.decode([])) == ([], "")


def test_added_tokens_never_span_prompt_boundary():
    tokenizer = CharTokenizer("go{}")
    tokenizer.add_tokens(["go", ">{"])
    assert tokenizer.encode_example({"text": "go", "target": "{}"}) == {
        "input_ids": [*tokenizer("go\n=>")["input_ids"], 8, 9, 1],
        "labels": [-100] * 4 + [8, 9, 1],
    }


@pytest.mark.parametrize("row", ROWS)
def test_chat_template_matches_example_and_loss_mask(row):
    chat = [{"role": "user", "content": row["text"]}, {"role": "assistant", "content": row["target"]}]
    encoded = TOKENIZER.apply_chat_template(chat, return_assistant_tokens_mask=True)
    example = TOKENIZER.encode_example(row)
    assert encoded["input_ids"] == example["input_ids"]
    assert encoded["assistant_masks"] == [int(label != -100) for label in example["labels"]]
    prompt = TOKENIZER.apply_chat_template(chat[:1], add_generation_prompt=True, tokenize=False)
    assert prompt == row["text"] + "\n=>"


def test_chat_template_renders_tool_call():
    call = {"type": "function", "function": {"name": "say", "arguments": {"text": "<é>", "pace": 0.7}}}
    chat = [USER, {"role": "assistant", "content": "", "tool_calls": [call]}]
    rendered = TOKENIZER.apply_chat_template(chat, tokenize=False)
    assert rendered == 'stop\n=>{"tool":"say","text":"<é>","pace":0.7}\x01'


def test_chat_template_renders_multiple_calls_as_array():
    calls = [
        {"type": "function", "function": {"name": "go", "arguments": {"self": 3, "items": [1.5, None]}}},
        {"name": "stop"},
    ]
    chat = [USER, {"role": "assistant", "tool_calls": calls}]
    target = '[{"tool":"go","self":3,"items":[1.5,null]},{"tool":"stop"}]\x01'
    assert TOKENIZER.apply_chat_template(chat, tokenize=False) == "stop\n=>" + target
    mask = TOKENIZER.apply_chat_template(chat, return_assistant_tokens_mask=True)["assistant_masks"]
    assert mask == [0] * 7 + [1] * len(target)


@pytest.mark.parametrize("reply", [{"content": ""}, {"content": "", "tool_calls": []}])
def test_chat_template_renders_empty_reply_as_no_action(reply):
    rendered = TOKENIZER.apply_chat_template([USER, {"role": "assistant", **reply}], tokenize=False)
    assert rendered == 'stop\n=>{"tool":"none"}\x01'


@pytest.mark.parametrize("name", ["None", 'idle" -%}{{ 1 }}\\ é🙂'])
def test_saved_template_uses_custom_no_action_tool(tmp_path, name):
    write_tokenizer("a", tmp_path, no_action_tool=name)
    chat = [{"role": "assistant", "content": ""}]
    rendered = CharTokenizer.from_pretrained(tmp_path).apply_chat_template(chat, tokenize=False)
    assert rendered == json.dumps({"tool": name}, separators=(",", ":"), ensure_ascii=False) + "\x01"


def test_build_sets_template_no_action_tool(tmp_path):
    build_rows(tmp_path, [{"text": "hello", "target": '{"tool":"None"}'}, ROWS[1]])
    tokenizer = CharTokenizer.from_pretrained(tmp_path / "out" / "tokenizer")
    chat = [{"role": "assistant", "content": ""}]
    assert tokenizer.apply_chat_template(chat, tokenize=False) == '{"tool":"None"}\x01'


def test_overlong_text_warns_once_without_truncation(caplog):
    tokenizer = CharTokenizer("a", model_max_length=3)
    assert tokenizer("aaaa").input_ids == tokenizer(["aaaa"]).input_ids[0] == [6] * 4
    assert caplog.text.count("longer than the 3 tokens") == 1


def test_padding_without_pad_token_raises():
    with pytest.raises(ValueError, match="does not have a padding token"):
        CharTokenizer("a", pad_token=None)(["a", "aa"], padding=True)


@pytest.mark.parametrize(
    "message",
    [
        {"role": "system", "content": "be careful"},
        {"role": "assistant", "content": {"tool": "stop"}},
        {"role": "assistant", "tool_calls": [{"name": "a"}, {"name": "b", "arguments": {"tool": "c"}}]},
        {"role": "assistant", "tool_calls": [{"function": {"name": "a", "arguments": '{"bay": 3}'}}]},
        {"role": "assistant", "tool_calls": [{"function": {"arguments": {}}}]},
        {"role": "assistant"},
    ],
)
def test_chat_template_rejects_unsupported_message(message):
    with pytest.raises(TemplateError, match="Give"):
        TOKENIZER.apply_chat_template([USER, message], tokenize=False)
