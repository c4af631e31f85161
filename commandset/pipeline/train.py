"""Train a model on a built dataset, then save it, evaluate it and write its card."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from commandset.errors import InputError
from commandset.evaluation.evaluator import evaluate_saved_model
from commandset.evaluation.probes import ProbeSet, build_training_index, generate_probes, save_probes
from commandset.model.environment import require_torch
from commandset.model.training_config import TrainingConfig, select_training_rows
from commandset.reporting.cards import read_validated_card, save_card_and_metadata, summarize_training_data
from commandset.storage.atomic_write import reject_symlinks, replace_directory, validate_output_directory
from commandset.storage.dataset import DatasetDirectory, open_dataset_directory
from commandset.storage.manifest import compute_file_digest
from commandset.storage.model_metadata import (
    DELEXICALIZED_HASHES_FILE,
    MODEL_FILE_PATTERN,
    MODEL_METADATA_FILE,
    TRAIN_HASHES_FILE,
    ModelMetadata,
)
from commandset.version import __version__

if TYPE_CHECKING:
    from commandset.model.trainer import TrainingRun

CHECKPOINT_DIRECTORY = ".commandset-checkpoints"
_FINALIZATION_SECONDS = 10  # reserved for calibration, saving and evaluation after the last step


@dataclass(frozen=True)
class TrainResult:
    """The result of `train`.

    Attributes:
        folder: The model directory.
        parameters: Number of parameters in the network.
        steps: Number of optimizer steps completed.
        loss: The final training loss.
        seconds: Total wall-clock time.
        scores: Summary metrics on the held-out splits and the probes. Empty except in the main process.
    """

    folder: Path
    parameters: int
    steps: int
    loss: float
    seconds: float
    scores: dict[str, Any]


def _find_last_checkpoint(directory: Path) -> Path | None:
    # `Trainer` writes its state last, so a checkpoint without it is incomplete.
    complete = [state.parent for state in directory.glob("checkpoint-*/trainer_state.json") if state.stat().st_size]
    return max(complete, key=lambda path: (len(path.name), path.name), default=None)


def _save_model(
    run: TrainingRun, dataset: DatasetDirectory, metadata: ModelMetadata, directory: Path
) -> dict[str, ProbeSet]:
    """Write a loadable model to `directory`, without scores or a card, and return its probes."""
    run.save_model(directory)
    training_index = build_training_index(dataset)
    probe_sets = generate_probes(dataset, training_index)
    np.save(directory / TRAIN_HASHES_FILE, np.asarray(training_index.normalized_hashes))
    np.save(directory / DELEXICALIZED_HASHES_FILE, np.asarray(training_index.delexicalized_hashes))
    save_probes(directory, probe_sets)
    digests = {path.name: compute_file_digest(path) for path in directory.iterdir()}
    metadata.model_copy(update={"files": digests}).save_json(directory)
    return probe_sets


def _write_card(metadata: ModelMetadata, directory: Path, previous_directory: Path) -> None:
    """Write the card to `directory`, and replace the saved metadata with `metadata`, which has the scores."""
    (directory / MODEL_METADATA_FILE).unlink()  # The new metadata lists every file present, and must not list itself.
    save_card_and_metadata(metadata, directory, previous_directory=previous_directory)


def train(
    folder: str | os.PathLike[str],
    *,
    output: str | os.PathLike[str],
    seed: int = 0,
    steps: int | None = None,
    minutes: float | None = None,
    base: str | os.PathLike[str] | None = None,
    gpt: bool = False,
    resume: bool = False,
    progress: Callable[[float, float], None] | None = None,
) -> TrainResult:
    """Train a model on the train split of a built dataset.

    Args:
        folder: A dataset directory that `build` wrote.
        output: The model directory. A previous model in it is replaced.
        seed: Seed for the initial weights and the batch order.
        steps: Number of optimizer steps. By default it depends on the dataset's size.
        minutes: Time limit, met by taking fewer steps. Not supported with several processes.
        base: Hub id or directory of a pretrained encoder. By default the model is trained from scratch.
        gpt: Whether to also train a GPT that `AutoModelForCausalLM` can load.
        resume: Whether to continue from the last checkpoint with the same data and settings, if one exists.
        progress: Called with the completed fraction and the recent loss.

    Returns:
        The model's directory, training statistics and scores.

    Raises:
        InputError: If an option, the dataset or `output` is invalid, torch is not installed, or `resume` finds
            only checkpoints of another run.
    """
    start_time, output, base_model = time.monotonic(), Path(output), os.fspath(base) if base else None
    world_size, is_main_process = int(os.environ.get("WORLD_SIZE", 1)), os.environ.get("RANK", "0") == "0"
    if steps is not None and steps < 1:
        raise InputError(f"steps must be at least 1, got {steps}.")
    if minutes is not None and not minutes > 0:
        raise InputError(f"minutes must be greater than 0, got {minutes}.")
    if minutes and world_size > 1:
        raise InputError(f"minutes cannot be used with {world_size} processes, whose clocks differ. Use --steps.")
    dataset = open_dataset_directory(folder)
    manifest, checkpoint_root = dataset.manifest, output / CHECKPOINT_DIRECTORY
    dataset.verify_files(name for name in manifest.files if name.startswith(("tokenizer/", "data/")))
    validate_output_directory(output, MODEL_METADATA_FILE)
    reject_symlinks(output, CHECKPOINT_DIRECTORY)
    read_validated_card(output)
    require_torch()
    from commandset.model.network import use_single_thread
    from commandset.model.trainer import TrainingRun, run_trainer
    from commandset.model.training_noise import add_training_noise

    config = TrainingConfig(is_pretrained=bool(base_model), with_gpt=gpt)
    rows = select_training_rows(dataset, config.words_per_batch * max(config.max_steps, (steps or 0) * world_size))
    rows = add_training_noise(rows, manifest, seed)
    with use_single_thread():
        run = TrainingRun(dataset, rows, config, seed=seed, base_model=base_model)
        steps = steps or run.get_default_step_count(world_size)
        # The directory name hashes every input of the run, so that another run's checkpoint is never resumed.
        run_key = ascii([manifest.content_digest, seed, steps, world_size, base_model, gpt, __version__])
        checkpoint_directory = checkpoint_root / hashlib.sha256(run_key.encode()).hexdigest()[:16]
        checkpoint = _find_last_checkpoint(checkpoint_directory) if resume else None
        if resume and not checkpoint and any(checkpoint_root.glob("*/checkpoint-*/trainer_state.json")):
            raise InputError("its checkpoints are of other data or settings. Use the same, or omit --resume.", output)
        if not checkpoint and is_main_process:
            shutil.rmtree(checkpoint_root, ignore_errors=True)
        completed_steps, loss = run_trainer(
            run.training_module,
            run.create_batches(steps * world_size),
            run.create_collator(),
            max_steps=steps,
            max_seconds=minutes and max(1, 60 * minutes - (time.monotonic() - start_time) - _FINALIZATION_SECONDS),
            checkpoint_directory=checkpoint_directory,
            resume_from_checkpoint=checkpoint,
            report_progress=progress or (lambda fraction, loss: None),
        )
        scores = {}
        if is_main_process:
            metadata = ModelMetadata(
                package_version=__version__,
                dataset=manifest.name,
                content_digest=manifest.content_digest,
                seed=seed,
                steps=completed_steps,
                base=Path(base_model).resolve().name if base_model and Path(base_model).exists() else base_model,
                tools=manifest.tools,
                language=manifest.language,
                data=summarize_training_data(manifest),
            )
            with replace_directory(output, MODEL_METADATA_FILE, MODEL_FILE_PATTERN) as staging_directory:
                probe_sets = _save_model(run, dataset, metadata, staging_directory)
                scores = metadata.scores = evaluate_saved_model(staging_directory, dataset, probe_sets)
                _write_card(metadata, staging_directory, previous_directory=output)
            shutil.rmtree(checkpoint_root, ignore_errors=True)
    parameter_count = sum(weight.numel() for weight in run.training_module.network.parameters())
    return TrainResult(output, parameter_count, completed_steps, loss, time.monotonic() - start_time, scores)
