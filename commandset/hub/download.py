"""Resolves a model path or Hub id to a local directory."""

import os
from pathlib import Path

from commandset.errors import InputError, quote_value
from commandset.storage.dataset import is_hub_id
from commandset.storage.manifest import parse_metadata
from commandset.storage.model_metadata import MODEL_METADATA_FILE, ModelMetadata


class NotNativeModelError(InputError):
    """The repo exists, but commandset did not publish it."""


def resolve_model_directory(model: str | os.PathLike[str]) -> Path:
    """Return the directory of `model`. For a Hub id, download only the listed files into the Hub cache."""
    if not is_hub_id(model):
        return Path(model)
    try:
        metadata_path = _download_file(str(model), MODEL_METADATA_FILE, None)
    except NotNativeModelError:
        raise
    except InputError as error:
        # A mirror may not report a file as missing. If it serves config.json, the repo exists.
        _download_file(str(model), "config.json", None)
        raise NotNativeModelError(error.problem, model) from None
    # The directory name is the commit. Pinning it prevents a concurrent push from mixing the files of two models.
    for name in parse_metadata(ModelMetadata, metadata_path.read_bytes(), model).required_files:
        _download_file(str(model), name, metadata_path.parent.name)
    return metadata_path.parent


def _download_file(repo_id: str, name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        return Path(hf_hub_download(repo_id, name, revision=revision, library_name="commandset"))
    except RemoteEntryNotFoundError:
        problem = f"this repo has no {name}. Name a model that `commandset push` published."
        if name == MODEL_METADATA_FILE:
            raise NotNativeModelError(problem, repo_id) from None
    except Exception as error:  # The client's errors have no common base class.
        problem = (
            f"this is not a local directory, and the Hub gave no such model ({quote_value(str(error), 200)}). "
            "Check the name and the network, and run `hf auth login` if it is private."
        )
    raise InputError(problem, repo_id)
