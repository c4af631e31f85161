"""Run a causal language model that was fine-tuned on a dataset export."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig, LogitsProcessor

from char_tokenizer.format import SEPARATOR
from commandset.errors import InputError, quote_value
from commandset.evaluation.metrics import Prediction
from commandset.evaluation.systems import PredictionValidator
from commandset.schema.tool import get_tool_role
from commandset.storage.manifest import ToolInfo

_MAX_BATCH_TOKENS, _MAX_BATCH_ROWS = 16_384, 32
_FORMAT_DETECTION_ROWS = 8
_TEMPLATE_OVERHEAD_TOKENS = 48  # for the tags and the empty reasoning block that chat templates put around a call


class _GreedyLogProbRecorder(LogitsProcessor):
    """Records each step's greedy log-probability. Storing all logits would take gigabytes."""

    def __init__(self) -> None:
        self.log_probs: list[torch.Tensor] = []

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        self.log_probs.append(scores.log_softmax(-1).amax(-1).cpu())
        return scores


class CausalLMPredictor:
    def __init__(
        self, name: str | os.PathLike[str], tool_infos: Mapping[str, ToolInfo], validator: PredictionValidator
    ) -> None:
        self.name, self.validator, self.prompt_format = name, validator, "prompt-completion"
        action_tools = [tool for tool in tool_infos if get_tool_role(tool, validator.tools) != "none"]
        self.tool_definitions = [tool_infos[tool].to_definition(tool) for tool in action_tools]
        has_gpu = torch.cuda.is_available()
        try:
            # Setting both `attn_implementation` and `trust_remote_code` prevents the model from loading any code.
            self.model: Any = AutoModelForCausalLM.from_pretrained(
                name,
                use_safetensors=True,
                trust_remote_code=False,
                attn_implementation="eager",
                dtype="auto" if has_gpu else torch.float32,
            )
            self.tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # The loaders' exceptions have no common base class.
            raise InputError(
                "this has no commandset.json, and is not a causal language model "
                f"({quote_value(str(error), 300)}). Name one with safetensors weights and a tokenizer, or score "
                "its outputs with --predictions.",
                name,
            ) from None
        self.model.to("cuda" if has_gpu else "cpu")
        eos = self.model.generation_config.eos_token_id
        self.eos_token_ids = {self.tokenizer.eos_token_id, *(eos if isinstance(eos, list) else [eos])} - {None}
        if not self.eos_token_ids or not self.tokenizer.encode("stop", add_special_tokens=False):
            raise InputError("its tokenizer is missing or has no EOS token. Save it in the model directory.", name)
        self._skipped_token_ids = {
            token_id
            for token_id, token in self.tokenizer.added_tokens_decoder.items()
            if token.special and "tool_call" not in token.content
        }
        self._max_length = getattr(self.model.config.get_text_config(), "max_position_embeddings", None) or math.inf
        self._max_new_tokens = _TEMPLATE_OVERHEAD_TOKENS

    def configure_generation(self, texts: Sequence[str], targets: Sequence[str], prompt_format: str | None) -> None:
        """Allow outputs twice as long as the longest of `targets`, and detect `prompt_format` if it is None.

        A model does not record which export it was trained on, so both formats are tried on a sample of `texts`.
        Detection counts only well-formed outputs and uses no label.
        """
        longest_targets = sorted(targets, key=len)[-20:]
        self._max_new_tokens += 2 * max(len(self.tokenizer.encode(target)) for target in longest_targets)
        if prompt_format == "messages" and not self.tokenizer.chat_template:
            raise InputError("its tokenizer has no chat template. Use --format prompt-completion.", self.name)
        sample = texts[:: math.ceil(len(texts) / _FORMAT_DETECTION_ROWS)]
        if prompt_format or not self.tokenizer.chat_template:
            self.prompt_format = prompt_format or self.prompt_format
        elif 2 * (valid_completion_count := self._count_valid_outputs(sample)) <= len(sample):
            self.prompt_format = "messages"
            if not self._is_missing_tools() and self._count_valid_outputs(sample) <= valid_completion_count:
                self.prompt_format = "prompt-completion"
        if self.prompt_format == "messages" and self._is_missing_tools():
            raise InputError(
                "its chat template lists the tools, and these rows do not define them. Name the dataset directory "
                "that it was trained on with --dataset, or pass --format prompt-completion.",
                self.name,
            )

    def _count_valid_outputs(self, texts: Sequence[str]) -> int:
        return sum(prediction.failure_reason is None for prediction in self(texts))

    def _is_missing_tools(self) -> bool:
        """Return whether the chat template renders tool definitions although none is available."""
        info = ToolInfo(description="", parameters={"type": "object", "properties": {}}, declared=True)
        tools = [info.to_definition("a")]
        return not self.tool_definitions and self._encode_chat("a", tools) != self._encode_chat("a", [])

    def _encode_chat(self, text: str, tools: list[dict[str, Any]]) -> list[int]:
        try:
            return self.tokenizer.apply_chat_template(
                [{"role": "user", "content": text}], tools=tools or None, add_generation_prompt=True, return_dict=False
            )
        except (TemplateError, TypeError, ValueError) as error:
            message = f"its chat template fails ({quote_value(str(error), 200)}). Try --format prompt-completion."
            raise InputError(message, self.name) from None

    def _encode_prompt(self, text: str) -> tuple[list[int], str]:
        """Return the prompt ids for `text`, and the prefix of the output that the last token may contain."""
        if self.prompt_format == "messages":
            return self._encode_chat(text, self.tool_definitions), ""
        # Training tokenizes prompt and completion together, so "=>" and "{" may merge into one token.
        prompt_ids, merged_ids = (self.tokenizer.encode(text + SEPARATOR + prefix) for prefix in ("", '{"tool":"'))
        merged_ids = merged_ids[: len(prompt_ids)]
        return merged_ids, self._decode_tokens(merged_ids)[len(self._decode_tokens(prompt_ids)) :]

    def _decode_tokens(self, token_ids: Sequence[int]) -> str:
        token_ids = [token_id for token_id in token_ids if token_id not in self._skipped_token_ids]
        return self.tokenizer.decode(token_ids, clean_up_tokenization_spaces=False)

    def _generate_batch(self, prompts: list[list[int]]) -> list[tuple[list[int], float]]:
        """Return, for each of `prompts`, the output ids up to and including EOS, and their probability."""
        width, pad_id, recorder = max(map(len, prompts)), min(self.eos_token_ids), _GreedyLogProbRecorder()
        input_ids = [[pad_id] * (width - len(prompt)) + prompt for prompt in prompts]
        attention_mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
        # Replace the model's generation config, which may enable sampling or a repetition penalty.
        self.model.generation_config = GenerationConfig(
            max_new_tokens=min(self._max_new_tokens, self._max_length - width),
            eos_token_id=sorted(self.eos_token_ids),
            pad_token_id=pad_id,
            use_cache=True,
        )
        sequences = self.model.generate(
            torch.tensor(input_ids, device=self.model.device),
            attention_mask=torch.tensor(attention_mask, device=self.model.device),
            logits_processor=[recorder],
        )
        results, batch_log_probs = [], torch.stack(recorder.log_probs, 1).tolist()
        for output_ids, log_probs in zip(sequences[:, width:].tolist(), batch_log_probs, strict=True):
            eos_ends = (index + 1 for index, token_id in enumerate(output_ids) if token_id in self.eos_token_ids)
            end = next(eos_ends, len(output_ids))
            results.append((output_ids[:end], round(math.exp(sum(log_probs[:end])), 4)))
        return results

    def _parse_output(self, prompt: list[int], prefix: str, output_ids: list[int], confidence: float) -> Prediction:
        content_ids = [token_id for token_id in output_ids if token_id not in self.eos_token_ids]
        output = (prefix + self._decode_tokens(content_ids)).strip()
        # Some templates emit a reasoning block, possibly empty, even before a response without a call.
        message = {"content": output.rpartition("</think>")[2]}
        if self.prompt_format == "messages" and getattr(self.tokenizer, "response_template", None):
            with suppress(ValueError):  # An output that does not match the template is parsed as plain text.
                response = self.tokenizer.parse_response(output_ids, prefix=prompt)
                message = response if response.get("tool_calls") else message
        # An empty output means no action only in the messages format, and only if it ends with EOS.
        if not output and (self.prompt_format != "messages" or output_ids[-1] not in self.eos_token_ids):
            return Prediction(None, output, confidence, "invalid")
        return self.validator.parse_prediction(message, output, confidence)

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        prompts = list(map(self._encode_prompt, texts))
        predictions = [Prediction(None, "(longer than the model's context)", failure_reason="invalid")] * len(texts)
        pending = [index for index, (prompt_ids, _) in enumerate(prompts) if len(prompt_ids) < self._max_length]
        pending.sort(key=lambda index: -len(prompts[index][0]))
        while pending:
            length = len(prompts[pending[0]][0]) + self._max_new_tokens
            # A prompt that nearly fills the context runs alone. Otherwise it would truncate the other outputs.
            batch_size = max(1, min(_MAX_BATCH_ROWS, _MAX_BATCH_TOKENS // length)) if length <= self._max_length else 1
            batch, pending = pending[:batch_size], pending[batch_size:]
            for index, result in zip(batch, self._generate_batch([prompts[index][0] for index in batch]), strict=True):
                predictions[index] = self._parse_output(*prompts[index], *result)
        return predictions
