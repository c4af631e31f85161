"""The encoding spelt out slowly, and the inputs on which the real one is held to it."""

import tempfile

from hypothesis import strategies as st
from transformers import PreTrainedTokenizerFast

from char_tokenizer import CharTokenizer

ROWS = [
    {"text": "go to bay 17 quickly", "target": '{"tool":"move_to","bay":17,"speed":0.8}', "tool": "move_to"},
    {"text": "stop", "target": '{"tool":"emergency_stop"}', "tool": "emergency_stop"},
    {"text": "say a\n=>b , c .", "target": '{"tool":"say","text":"a , c ."}', "tool": "say"},
    {"text": "sag grüß 🙂", "target": '{"tool":"say","text":"grüß 🙂"}', "tool": "say"},
    {"text": "battery?", "target": '{"tool":"get_battery"}', "tool": "get_battery"},
]

# One for each width of id: a byte, just under and just over a byte, and more than two bytes.
SMALL = "abc ,.{}é日🙂\x03\ufffe"
VOCABULARIES = {
    "ascii": "abc ,.{}",
    "small": SMALL,
    "254 tokens": "abc " + "".join(map(chr, range(0x100, 0x100 + 244))),
    "256 tokens": "abc " + "".join(map(chr, range(0x100, 0x100 + 246))),
    "large": SMALL + "".join(map(chr, range(0x20000, 0x20000 + 66_000))),
}

ordinary = st.sampled_from("abc ,.\n=>~é日🙂\x03\u01f3\u01f5\U000301cf\U0010ffff") | st.characters(
    min_codepoint=3, codec="utf-8"
)
any_text = st.one_of(
    st.text("abc ,.~\x01\x02", max_size=12),
    st.text(ordinary | st.just("\x01"), max_size=12),
    st.text("a \x00", max_size=2),
)
row_text = (st.text("abc \n=>~", max_size=12) | st.text(ordinary, max_size=12)).filter(str.strip)
any_rows = st.lists(st.fixed_dictionaries({"text": row_text, "target": row_text}), min_size=1, max_size=6)


def load_as_fast_tokenizer(tokenizer):
    with tempfile.TemporaryDirectory() as directory:
        tokenizer.save_pretrained(directory)
        return PreTrainedTokenizerFast.from_pretrained(directory)


def create_tokenizer_pair(characters):
    tokenizer = CharTokenizer(characters)
    return tokenizer, load_as_fast_tokenizer(tokenizer)


def encode_reference_example(ids, row, mask_prompt=True):
    sequence = [ids.get(character, 2) for character in f"{row['text']}\n=>{row['target']}\x01"]
    masked_length = len(row["text"]) + 3 if mask_prompt else 0
    return {"input_ids": sequence, "labels": [-100] * masked_length + sequence[masked_length:]}


def collate_reference_batch(ids, rows, width=None, mask_prompt=True):
    examples = [encode_reference_example(ids, row, mask_prompt) for row in rows]
    width = width or max(len(example["labels"]) for example in examples)

    def pad_row(values, fill_value):
        return values + [fill_value] * (width - len(values))

    return {
        "input_ids": [pad_row(example["input_ids"], 0) for example in examples],
        "attention_mask": [pad_row([1] * len(example["input_ids"]), 0) for example in examples],
        "labels": [pad_row(example["labels"], -100) for example in examples],
    }


def as_lists(batch):
    return {name: values.tolist() if hasattr(values, "tolist") else values for name, values in batch.items()}
