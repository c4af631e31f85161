"""Loads a trained model and predicts schema-validated calls."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from commandset.errors import InputError, quote_value
from commandset.hub.download import resolve_model_directory
from commandset.model.environment import require_torch
from commandset.runtime.inference import NO_ANSWER, BasePredictor, InferenceEngine, ModelAnswer, validate_threshold
from commandset.schema.target import ToolCall, parse_target
from commandset.schema.tool import find_schema_error
from commandset.storage.model_metadata import MODEL_METADATA_FILE, RESTORE_HINT, read_model_metadata

if TYPE_CHECKING:
    from commandset.model.serialization import TorchBackend


def validate_min_confidence(min_confidence: float | None) -> None:
    validate_threshold(min_confidence, InputError)


class Predictor(BasePredictor):
    """A trained model, loaded once for any number of predictions.

    Args:
        model: A model directory or Hub id.
        min_confidence: The confidence, from 0 to 1, below which the model abstains. It does not suppress a stop,
            except in format version 1. The default is the threshold chosen in training.

    Attributes:
        model_directory: The local directory that contains the model's files.
        min_confidence: The argument of the same name.
        metadata: The content of the model's commandset.json.
        tools: The model's tools, by name.
        engine: The inference engine, or None for a model of format version 1.

    Raises:
        InputError: If `min_confidence` is out of range, the model cannot be loaded, or torch is not installed.
    """

    def __init__(self, model: str | os.PathLike[str], *, min_confidence: float | None = None) -> None:
        validate_min_confidence(min_confidence)
        self.model_directory, self.min_confidence = resolve_model_directory(model), min_confidence
        self.metadata = read_model_metadata(self.model_directory)
        self.tools = {name: info.as_tool(name) for name, info in self.metadata.tools.items()}
        require_torch()
        self.engine: InferenceEngine[TorchBackend] | Any = None
        try:
            if self.metadata.format_version == 1:
                from commandset.model.char_gpt import CharGPTPredictor

                self._gpt = CharGPTPredictor(self.model_directory, self.metadata.longest_target)
            else:
                from commandset.model.serialization import load_inference_engine

                self.engine = load_inference_engine(self.model_directory, self.metadata)
            self._validate_schemas()
        except InputError:
            raise
        except Exception as error:  # The loaders' exceptions have no common base class.
            raise InputError(
                f"this model cannot be loaded ({quote_value(str(error), 300)}). {RESTORE_HINT}", model
            ) from None

    def _validate_schemas(self) -> None:
        """Validate the metadata's schemas, which no checksum covers. That is slow, so skip those in caller.json."""
        verified = self.engine.settings["tools"] if self.engine else {}
        for name, tool in self.tools.items():
            if tool.parameters != verified.get(name, {}).get("parameters") and find_schema_error(tool.parameters):
                path = self.model_directory / MODEL_METADATA_FILE
                raise InputError(f"the schema of {quote_value(name)} is damaged. {RESTORE_HINT}", path)

    def parse_calls(self, target: Any) -> list[ToolCall] | None:
        """Parse a target and validate it against the model's tools.

        Args:
            target: A call, a list of calls, or the JSON text of either.

        Returns:
            The calls, or None unless each names one of the model's tools and satisfies its schema.
        """
        with suppress(InputError):
            calls = parse_target(target, self.tools)
            if all(call["tool"] in self.tools for call in calls):
                return calls
        return None

    def _build_gpt_answer(self, output: str, confidence: float) -> ModelAnswer:
        if not (calls := self.parse_calls(output)):
            return NO_ANSWER
        if isinstance(raw_call := json.loads(output), dict):
            # Preserve a generated 1.0, which `parse_target` normalizes to 1.
            calls[0] |= {arg: value for arg, value in raw_call.items() if value == calls[0].get(arg, ())}
        return ModelAnswer(calls if confidence >= (self.min_confidence or 0) else None, confidence)

    def answers(self, texts: Sequence[str]) -> list[ModelAnswer]:
        """Predict the calls of each text, with a confidence.

        Args:
            texts: The commands.

        Returns:
            For each text, an answer with `calls` (None if the model abstains) and `confidence`.
        """
        if not self.engine:
            return [self._build_gpt_answer(output, confidence) for output, confidence in self._gpt(texts)]
        # The engine checks only the common JSON Schema keywords, so its calls are validated again in full.
        answers = self.engine(texts, self.min_confidence)
        return [answer if not answer.calls or self.parse_calls(answer.calls) else NO_ANSWER for answer in answers]


def predict(
    model: str | os.PathLike[str], texts: str | Iterable[str], *, min_confidence: float | None = None
) -> list[ToolCall | list[ToolCall] | None]:
    """Load `model` and predict the target of each text. Use `Predictor` to load a model only once.

    Args:
        model: A model directory or Hub id.
        texts: One command or several.
        min_confidence: The confidence, from 0 to 1, below which the model abstains. See `Predictor`.

    Returns:
        For each text, a call, a list of several calls, or None if the model abstains.

    Raises:
        InputError: If `min_confidence` is out of range, the model cannot be loaded, or torch is not installed.
    """
    return Predictor(model, min_confidence=min_confidence)(texts)
