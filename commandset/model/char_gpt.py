"""A standard causal language model that generates targets character by character.

It is trained on request, for tools that run only causal language models, and is the model of format version 1.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import cross_entropy, pad
from transformers import AutoModelForCausalLM, GenerationConfig, GenerationMixin, Lfm2Config, Lfm2ForCausalLM

from char_tokenizer import CharTokenizer
from char_tokenizer.format import END, END_ID, IGNORE, PAD_ID, SEPARATOR
from commandset.errors import InputError
from commandset.runtime.inference import group_by_length
from commandset.utils.row_schema import validate_string

GPT_HIDDEN_SIZE = 128
GPT_LAYER_TYPES = ("conv", "full_attention", "conv", "full_attention", "full_attention")
_ROPE_THETA = 1000.0
_PROMPT_LOSS_WEIGHT = 0.1  # Next-character prediction on the prompt is an auxiliary training signal.
_TOKENS_PER_BATCH = 40_000


def create_gpt(vocab_size: int, max_length: int) -> Any:
    """Create an LFM2 for rows of up to `max_length` tokens. Its short convolutions learn words quickly."""
    settings: dict[str, Any] = {
        "vocab_size": vocab_size,
        "hidden_size": GPT_HIDDEN_SIZE,
        "intermediate_size": 3 * GPT_HIDDEN_SIZE // 2,
        "block_auto_adjust_ff_dim": False,
        "num_hidden_layers": len(GPT_LAYER_TYPES),
        "layer_types": list(GPT_LAYER_TYPES),
        "conv_L_cache": 4,
        "num_attention_heads": 4,
        "num_key_value_heads": 4,
        "rope_parameters": {"rope_type": "default", "rope_theta": _ROPE_THETA},
        "max_position_embeddings": max(1024, 2 * max_length),
        "initializer_range": 0.04,
        "tie_word_embeddings": False,
        "pad_token_id": PAD_ID,
        "bos_token_id": None,
        "eos_token_id": END_ID,
    }
    config = Lfm2Config(**settings)
    # On a CPU, eager attention is faster for short sequences.
    attention = "eager" if max_length <= 512 and not torch.cuda.is_available() else "sdpa"
    return AutoModelForCausalLM.from_config(config, attn_implementation=attention)


def compute_gpt_loss(gpt: Any, input_ids: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    # Causal attention never reaches right padding, so no attention mask is needed.
    logits = gpt(input_ids=input_ids, use_cache=False).logits.float()
    next_ids = pad(input_ids[:, 1:], (0, 1), value=PAD_ID)
    is_target = pad(labels[:, 1:] != IGNORE, (0, 1))
    weights = is_target + _PROMPT_LOSS_WEIGHT * (~is_target & (next_ids != PAD_ID))
    return (cross_entropy(logits.flatten(0, 1), next_ids.flatten(), reduction="none") * weights.flatten()).mean()


class CharGPTPredictor:
    """Runs a model of format version 1."""

    def __init__(self, directory: Path, max_target_length: int) -> None:
        self.max_target_length = max_target_length
        self.tokenizer = CharTokenizer.from_pretrained(directory)
        # The class and attention implementation are fixed, so that an untrusted config cannot select code to run.
        self.model: Any = Lfm2ForCausalLM.from_pretrained(directory, use_safetensors=True, attn_implementation="sdpa")
        self.model.to("cuda" if torch.cuda.is_available() else "cpu")

    def _build_prompt(self, text: str) -> str | None:
        with suppress(InputError):
            prompt = validate_string(text.strip(), "text") + SEPARATOR
            if len(SEPARATOR) < len(prompt) <= self.model.config.max_position_embeddings:
                return prompt
        return None

    def __call__(self, texts: Sequence[str]) -> list[tuple[str, float]]:
        """Return the unvalidated output and its probability for each of `texts`, or ("", 0.0) for an invalid text."""
        prompts, outputs = [self._build_prompt(text) for text in texts], [("", 0.0)] * len(texts)
        lengths = {index: len(prompt) + self.max_target_length for index, prompt in enumerate(prompts) if prompt}
        for batch in group_by_length(lengths, _TOKENS_PER_BATCH):
            inputs = self.tokenizer(
                [prompts[index] for index in batch], padding=True, padding_side="left", return_tensors="pt"
            ).to(self.model.device)
            prompt_length = inputs["input_ids"].shape[1]
            # Allow the longest training target plus a copy of the whole text.
            self.model.generation_config = GenerationConfig(
                max_new_tokens=self.max_target_length + prompt_length,
                eos_token_id=self.tokenizer.eos_token_id,
                pad_token_id=self.tokenizer.pad_token_id,
                return_dict_in_generate=True,
                output_scores=True,
            )
            result: Any = GenerationMixin.generate(self.model, **inputs)
            output_ids = result.sequences[:, prompt_length:]
            token_log_probs = torch.stack(result.scores, 1).log_softmax(-1).amax(-1)
            log_probs = (token_log_probs * (output_ids != self.tokenizer.pad_token_id)).sum(1).tolist()
            for index, output, log_prob in zip(batch, self.tokenizer.batch_decode(output_ids), log_probs, strict=True):
                outputs[index] = output.partition(END)[0], round(math.exp(log_prob), 4)
        return outputs
