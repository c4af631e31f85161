"""`--base` with a tiny encoder of each architecture. CI also trains and exports the real MiniLM."""

import string

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, BertTokenizer

import commandset

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "go", "to", "bay", *string.ascii_lowercase]
ENCODER_SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}


@pytest.mark.parametrize("model_type", ["bert", "distilbert", "albert", "mpnet"])
@pytest.mark.slow
def test_training_freezes_embeddings_and_lower_layers(model_type, default_directory, tmp_path):
    torch.manual_seed(0)
    encoder = AutoModel.from_config(AutoConfig.for_model(model_type, vocab_size=len(VOCABULARY), **ENCODER_SIZES))
    encoder.save_pretrained(tmp_path / "base")
    BertTokenizer(vocab={word: token_id for token_id, word in enumerate(VOCABULARY)}).save_pretrained(tmp_path / "base")
    model = commandset.train(default_directory, output=tmp_path / "model", base=tmp_path / "base", steps=8).folder

    after = {
        name.partition("pretrained.")[2]: weight for name, weight in load_file(model / "caller.safetensors").items()
    }
    before = encoder.state_dict()
    updated_names = [name for name in before.keys() & after.keys() if not torch.equal(before[name], after[name])]
    assert updated_names and not any(name.startswith("embeddings.") or ".layer.0." in name for name in updated_names)
    assert commandset.predict(model, "go to bay 4", min_confidence=0)[0]["tool"] == "move_to"
