"""The tokenizer and the collator with real models, `Trainer` and generation."""

import copy
import pickle

import pytest
import torch
from datasets import Dataset
from tokenizer_reference import ROWS, as_lists
from transformers import AutoModelForCausalLM, GPT2Config, Lfm2Config, LlamaConfig, Trainer, TrainingArguments, pipeline

from char_tokenizer import CharTokenizer
from collator import CommandCollator

TOKENIZER = CharTokenizer.from_dataset(ROWS)
RAW = Dataset.from_list(ROWS)


def create_tiny_model(family="gpt2", attention="sdpa", spread=0.3):
    """`use_cache` is left on, as stock configs have it. Large weights make any leak between rows large."""
    shared = {"vocab_size": len(TOKENIZER), "bos_token_id": None, "eos_token_id": 1, "pad_token_id": 0}
    shared |= {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": spread}
    if family == "gpt2":
        config = GPT2Config(n_positions=96, resid_pdrop=0.0, embd_pdrop=0.0, attn_pdrop=0.0, **shared)
    elif family == "lfm2":
        config = Lfm2Config(
            layer_types=["conv", "full_attention"],
            num_key_value_heads=2,
            intermediate_size=32,
            **shared | {"num_hidden_layers": 2},
        )
    else:
        config = LlamaConfig(intermediate_size=32, **shared)
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(config, attn_implementation=attention)


def create_trainer(directory, rows, collate=None, model=None, **arguments):
    stock = {"max_steps": 3, "use_cpu": True, "disable_tqdm": True, "save_strategy": "no"}
    arguments = TrainingArguments(directory, **stock | arguments)
    return Trainer(model or create_tiny_model(), arguments, collate or CommandCollator(TOKENIZER), rows)


def test_packed_batch_masks_row_starts():
    rows = [{"text": "g", "target": "{"}, {"text": "o", "target": "{}"}]
    collate = CommandCollator(CharTokenizer("go{}"), mask_prompt=False, padding_free=True, pad_to_multiple_of=5)
    assert as_lists(collate(rows)) == {
        "input_ids": [[6, 3, 4, 5, 8, 1, 7, 3, 4, 5, 8, 9, 1, 0, 0]],
        "position_ids": [[0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 6, 0, 0]],
        "labels": [[-100, 3, 4, 5, 8, 1, -100, 3, 4, 5, 8, 9, 1, -100, -100]],
        "seq_idx": [[0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2]],
        "use_cache": [0],
    }


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_packed_rows_do_not_attend_to_each_other(family, attention):
    model = create_tiny_model(family, attention).eval()
    pack = CommandCollator(TOKENIZER, padding_free=True)
    alone = model(**pack(ROWS[1:2])).logits[0]
    batch = pack(ROWS[:2])
    torch.testing.assert_close(model(**batch).logits[0, -len(alone) :], alone, atol=1e-4, rtol=0)

    del batch["use_cache"]  # the leak that it prevents, to show that this test can see one
    assert (model(**batch).logits[0, -len(alone) :] - alone).abs().max() > 0.1


def test_packed_rows_do_not_leak_through_convolutions(tmp_path):
    model, pack = create_tiny_model("lfm2").eval(), CommandCollator(TOKENIZER, padding_free=True)
    batch = pack(ROWS[:2])
    assert type(batch) is dict and list(batch) == ["input_ids", "position_ids", "labels", "seq_idx", "use_cache"]
    expected_error = "can't keep packed sequences apart"  # No kernel does so on a CPU.
    for passed in (batch, dict(batch), batch.copy(), copy.copy(batch), pickle.loads(pickle.dumps(batch))):
        with pytest.raises(ValueError, match=expected_error):
            model(**passed)
    with pytest.raises(ValueError, match=expected_error):
        create_trainer(tmp_path, TOKENIZER.encode_dataset(RAW), pack, create_tiny_model("lfm2")).train()

    del batch["seq_idx"]  # This shows the leak that the refusal prevents.
    alone = model(**CommandCollator(TOKENIZER)(ROWS[1:2])).logits[0]
    assert (model(**batch).logits[0, -len(alone) :] - alone).abs().max() > 0.1


@pytest.mark.parametrize("mask_prompt", [True, False])
@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_packed_loss_equals_padded_loss(family, mask_prompt):
    model = create_tiny_model(family)
    padded = CommandCollator(TOKENIZER, mask_prompt)(ROWS)
    packed = CommandCollator(TOKENIZER, mask_prompt, padding_free=True, pad_to_multiple_of=128)(ROWS)
    torch.testing.assert_close(model(**packed).loss, model(**padded).loss)


@pytest.mark.parametrize(
    "arguments", [{}, {"use_cache": True}, {"gradient_accumulation_steps": 2, "per_device_train_batch_size": 3}]
)
@pytest.mark.slow
def test_trainer_loss_equal_for_packed_and_padded(tmp_path, arguments):
    def get_losses(padding_free):
        rows, collate = TOKENIZER.encode_dataset(RAW), CommandCollator(TOKENIZER, padding_free=padding_free)
        trainer = create_trainer(tmp_path, rows, collate, learning_rate=1e-2, **arguments)
        return trainer.train().training_loss, trainer.evaluate(rows)["eval_loss"]

    assert get_losses(padding_free=True) == pytest.approx(get_losses(padding_free=False), rel=1e-4)


@pytest.mark.parametrize("padding_free", [False, True], ids=["padded", "packed"])
def test_trainer_loss_equal_for_raw_encoded_and_streamed_rows(tmp_path, padding_free):
    def compute_loss(rows, **arguments):
        collate = CommandCollator(TOKENIZER, padding_free=padding_free)
        return create_trainer(tmp_path, rows, collate, per_device_train_batch_size=5, **arguments).train().training_loss

    encoded = compute_loss(TOKENIZER.encode_dataset(RAW))
    assert compute_loss(RAW, remove_unused_columns=False) == pytest.approx(encoded, rel=1e-4)
    assert compute_loss(TOKENIZER.encode_dataset(RAW.to_iterable_dataset())) == pytest.approx(encoded, rel=1e-4)


def test_removed_raw_columns_error_gives_hint(tmp_path):
    with pytest.raises(ValueError, match=r"encode_dataset.*remove_unused_columns=False"):
        create_trainer(tmp_path, ROWS).train()


@pytest.mark.parametrize("arguments", [{}, {"remove_unused_columns": False}])
def test_length_grouping_reduces_padding(tmp_path, arguments):
    rows = Dataset.from_list([{"text": "go" * (1 + number % 40), "target": "{}"} for number in range(800)])

    def measure_padding(**strategy):
        trainer = create_trainer(tmp_path, TOKENIZER.encode_dataset(rows), **arguments, **strategy)
        masks = [batch["attention_mask"] for batch in trainer.get_train_dataloader()]
        assert sum(map(len, masks)) == len(rows)
        return sum(int((mask == 0).sum()) for mask in masks)

    assert measure_padding(train_sampling_strategy="group_by_length") < measure_padding() / 5


def test_trained_model_generates_target_and_stops(tmp_path):
    rows = [{"text": "stop", "target": "{}"}, {"text": "go to", "target": "{1,7}"}]
    encoded = TOKENIZER.encode_dataset(Dataset.from_list(rows))
    trainer = create_trainer(tmp_path, encoded, model=create_tiny_model(spread=0.02), max_steps=80, learning_rate=1e-2)
    trainer.train()
    trainer.save_model(tmp_path)
    prompts, targets = [row["text"] + "\n=>" for row in rows], [row["target"] for row in rows]

    inputs = TOKENIZER(prompts, padding=True, padding_side="left", return_tensors="pt")
    output = trainer.model.generate(**inputs, max_new_tokens=30)[:, inputs["input_ids"].shape[1] :]
    assert TOKENIZER.batch_decode(output) == ["{}\x01\x00\x00\x00", "{1,7}\x01"]

    options = {"do_sample": False, "max_new_tokens": 30, "return_full_text": False}
    for tokenizer in CharTokenizer.from_pretrained(tmp_path), None:
        generate = pipeline("text-generation", str(tmp_path), tokenizer=tokenizer, device="cpu")
        assert [answer[0]["generated_text"] for answer in generate(prompts, batch_size=2, **options)] == targets
        chat = [{"role": "user", "content": "stop"}]
        assert generate(chat, **options)[0]["generated_text"] == "{}"
