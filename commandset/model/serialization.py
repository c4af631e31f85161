"""Saves a trained network to a model directory, and loads it as an `InferenceEngine`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_model, save_file

from commandset.model.network import (
    PointerNetwork,
    create_encoder_from_config,
    disable_padding_and_truncation,
    supports_bfloat16,
)
from commandset.runtime.grammar import OutputVocabulary
from commandset.runtime.inference import ENCODER_TOKENIZER_FILE, SETTINGS_FILE, InferenceEngine
from commandset.storage.atomic_write import write_text
from commandset.storage.model_metadata import ModelMetadata

WEIGHTS_FILE = "caller.safetensors"


class TorchBackend:
    """An `InferenceBackend` that runs `network` on torch."""

    def __init__(self, network: PointerNetwork) -> None:
        self.module = network.eval().to("cuda" if torch.cuda.is_available() else "cpu")
        self._device = network.decoder.write.weight.device

    @torch.inference_mode()
    def _run_module(self, module: torch.nn.Module, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        tensors = {name: torch.from_numpy(array).to(self._device) for name, array in inputs.items()}
        return [output.cpu().numpy() for output in module(**tensors)]

    def run_encoder(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return self._run_module(self.module.encoder, inputs)

    def run_decoder_step(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return self._run_module(self.module.decoder, inputs)


def save_inference_engine(
    directory: Path, network: PointerNetwork, settings: Mapping[str, Any], tokenizer: Any
) -> None:
    # float16 costs a network trained from scratch no accuracy, but a pretrained encoder's weights may overflow it.
    dtype = torch.float32 if tokenizer else torch.float16
    save_file({name: weight.to(dtype) for name, weight in network.state_dict().items()}, directory / WEIGHTS_FILE)
    write_text(directory / SETTINGS_FILE, json.dumps(settings, ensure_ascii=False, separators=(",", ":")))
    if tokenizer:
        write_text(directory / ENCODER_TOKENIZER_FILE, tokenizer.to_str())


def load_inference_engine(directory: Path, metadata: ModelMetadata) -> InferenceEngine[TorchBackend]:
    metadata.verify_files(directory, [SETTINGS_FILE, WEIGHTS_FILE])
    settings = json.loads((directory / SETTINGS_FILE).read_bytes())
    pretrained = tokenizer = None
    if settings["encoder"]:
        from tokenizers import Tokenizer

        metadata.verify_files(directory, [ENCODER_TOKENIZER_FILE])
        max_bytes = (directory / WEIGHTS_FILE).stat().st_size
        pretrained = create_encoder_from_config(settings["encoder"], max_bytes=max_bytes)
        tokenizer = disable_padding_and_truncation(Tokenizer.from_file(str(directory / ENCODER_TOKENIZER_FILE)))
    vocabulary = OutputVocabulary(list(settings["tools"]), settings["fields"])
    network = PointerNetwork(len(settings["grams"]), vocabulary, pretrained)
    load_model(network, directory / WEIGHTS_FILE)
    if pretrained and supports_bfloat16():
        pretrained.bfloat16()  # It was trained in bfloat16, and inference is twice as fast in it.
    engine = InferenceEngine(settings, TorchBackend(network), tokenizer)
    engine.warm_up()
    return engine
