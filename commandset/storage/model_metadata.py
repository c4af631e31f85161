"""Metadata of a model directory: its tools, its provenance, and hashes of its training rows."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from commandset.errors import InputError
from commandset.storage.atomic_write import recover_directory, write_text
from commandset.storage.manifest import CARD_FILE, FORMAT_VERSION, ToolInfo, compute_file_digest, parse_metadata

MODEL_METADATA_FILE = "commandset.json"
TRAIN_HASHES_FILE = "trained_on.npy"  # sorted normalized hashes of the training split
DELEXICALIZED_HASHES_FILE = "wordings.npy"  # sorted hashes of its delexicalized texts; absent in format version 1
PROBES_FILE = "probes.json"  # absent in format version 1
MODEL_FILE_PATTERN = re.compile(
    r"(config|generation_config|tokenizer|tokenizer_config)\.json"
    r"|model\.safetensors|chat_template\.jinja|trained_on\.npy|wordings\.npy|probes\.json"
    r"|caller\.(json|safetensors)|encoder_tokenizer\.json|README\.md"
)
RESTORE_HINT = "Copy the whole model again, or train it again."


class TrainingData(BaseModel):
    """The dataset summary shown in the model card."""

    rows: int  # of the train split
    widened: int  # augmented rows among `rows`
    synthetic: bool
    personal_data: bool | None
    license: str | None
    language: list[str]  # normalized for the Hub


class ModelMetadata(BaseModel):
    format_version: int = FORMAT_VERSION
    package_version: str
    dataset: str
    content_digest: str
    seed: int
    steps: int
    tools: dict[str, ToolInfo]
    base: str | None = None  # the pretrained encoder, if any
    language: list[str] = []  # as listed in the dataset's manifest
    data: TrainingData | None = None  # Format version 1 lacks this.
    scores: dict[str, Any] = {}
    longest_target: int = 0  # Only the GPT of format version 1 needs this.
    card: dict[str, Any] = {}  # the card as rendered, which is compared against to detect user edits
    files: dict[str, str] = {}  # name -> SHA-256
    sizes: dict[str, int] = {}  # name -> size in bytes; only in published metadata

    @property
    def required_files(self) -> list[str]:
        """Return the listed model files except the card. Untrusted metadata cannot refer to any other path."""
        return [name for name in self.files if MODEL_FILE_PATTERN.fullmatch(name) and name != CARD_FILE]

    def save_json(self, directory: Path) -> None:
        write_text(directory / MODEL_METADATA_FILE, json.dumps(self.model_dump(), indent=1) + "\n")

    def verify_files(self, directory: Path, names: Iterable[str]) -> None:
        for name in names:
            if not (directory / name).is_file() or compute_file_digest(directory / name) != self.files.get(name):
                raise InputError(f"this file has changed since it was trained. {RESTORE_HINT}", directory / name)


def is_model_directory(directory: str | os.PathLike[str]) -> bool:
    recover_directory(Path(directory), MODEL_METADATA_FILE, MODEL_FILE_PATTERN)
    return Path(directory, MODEL_METADATA_FILE).is_file()


def read_model_metadata(directory: str | os.PathLike[str]) -> ModelMetadata:
    path = Path(directory, MODEL_METADATA_FILE)
    recover_directory(path.parent, MODEL_METADATA_FILE, MODEL_FILE_PATTERN)
    if not path.is_file():
        raise InputError("this is not a trained model. Make one with `commandset train DIR -o MODEL`.", directory)
    metadata = parse_metadata(ModelMetadata, path.read_bytes(), path)
    for name in metadata.required_files:
        if not Path(directory, name).is_file():
            raise InputError(f"this file is missing. {RESTORE_HINT}", Path(directory, name))
    return metadata


def read_train_hashes(directory: str | os.PathLike[str], name: str = TRAIN_HASHES_FILE) -> NDArray[np.uint64]:
    path = Path(directory, name)
    try:
        # Memory-mapped, so that a header that declares a huge shape allocates nothing.
        return np.load(path, mmap_mode="r", allow_pickle=False).astype(np.uint64, casting="equiv").ravel()
    except ValueError, TypeError, EOFError:
        raise InputError(f"this file is damaged. {RESTORE_HINT}", path) from None
