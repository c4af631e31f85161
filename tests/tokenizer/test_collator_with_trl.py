"""`SFTTrainer` encodes and cuts rows itself before our collator sees them."""

import pytest
from datasets import Dataset
from tokenizer_reference import ROWS, as_lists, collate_reference_batch, load_as_fast_tokenizer
from transformers import GPT2Config, GPT2LMHeadModel
from trl import SFTConfig, SFTTrainer

from char_tokenizer import CharTokenizer
from collator import CommandCollator

TOKENIZER = CharTokenizer.from_dataset(ROWS)
RAW = Dataset.from_list(ROWS)
ENCODED = TOKENIZER.encode_dataset(RAW)


def create_sft_trainer(directory, rows, collate, **arguments):
    model = GPT2LMHeadModel(GPT2Config(vocab_size=len(TOKENIZER), n_embd=8, n_layer=1, n_head=1))
    settings = SFTConfig(str(directory), max_steps=1, use_cpu=True, bf16=False, save_strategy="no", **arguments)
    return SFTTrainer(model, settings, collate, rows, processing_class=collate.tokenizer)


@pytest.mark.parametrize(
    ("rows", "collate", "arguments"),
    [
        (RAW, CommandCollator(TOKENIZER), {}),
        (RAW, CommandCollator(load_as_fast_tokenizer(TOKENIZER)), {}),
        (RAW, CommandCollator(TOKENIZER, mask_prompt=False), {}),
        (RAW, CommandCollator(TOKENIZER), {"remove_unused_columns": False}),
        (RAW, CommandCollator(TOKENIZER), {"dataset_text_field": "target"}),
        (ENCODED, CommandCollator(TOKENIZER), {"max_length": 40}),
    ],
    ids=["text alone", "stock tokenizer", "no mask", "all columns", "target alone", "cut"],
)
def test_rows_without_target_raise_with_hint(tmp_path, rows, collate, arguments):
    with pytest.raises(ValueError, match=r"would not teach its call.*encode_dataset.*max_length=None"):
        create_sft_trainer(tmp_path, rows, collate, **arguments).train()


def test_sft_trainer_trains_on_encoded_dataset(tmp_path):
    trainer = create_sft_trainer(tmp_path, ENCODED, CommandCollator(TOKENIZER), max_length=None)
    batch = trainer.data_collator(list(trainer.train_dataset))
    assert as_lists(batch) == collate_reference_batch(TOKENIZER.get_vocab(), ROWS)
    assert trainer.train().training_loss > 0
