"""Trains the network with `transformers.Trainer`, calibrates its confidence and saves it."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn
from torch.nn.functional import nll_loss
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments, set_seed

from char_tokenizer import CharTokenizer
from collator import CommandCollator
from commandset.model.char_gpt import compute_gpt_loss, create_gpt
from commandset.model.network import PointerNetwork, load_pretrained_encoder, supports_bfloat16
from commandset.model.optimizer import MuonOptimizer
from commandset.model.serialization import TorchBackend, save_inference_engine
from commandset.model.training_config import TrainingConfig
from commandset.model.training_data import BatchDataset, EncodedExamples
from commandset.runtime.inference import InferenceEngine, to_log_odds
from commandset.runtime.preprocessing import FeatureExtractor
from commandset.schema.target import are_equal_values, to_call_list
from commandset.spec.language_packs import DEFAULT_LANGUAGE, create_number_parser, read_language_pack
from commandset.storage.dataset import DatasetDirectory
from commandset.utils.arrays import compute_encoded_lengths

LEARNING_RATE = 0.004
PRETRAINED_LEARNING_RATE = 7e-5
WEIGHT_DECAY = 0.1
_NOMINAL_BATCH_SIZE = 100  # Divides the loss instead of the actual batch size, so that all rows have equal weight.
_GPT_CHARS_PER_BATCH = 1024

MAX_DEFAULT_THRESHOLD = 0.58
_FALLBACK_THRESHOLD = 0.5  # Used if too few validation predictions are correct to measure a threshold's cost.
_MAX_ACCURACY_LOSS = 0.02  # fraction of validation rows whose correct prediction the default threshold may suppress
_MAX_CALIBRATION_ROWS = 2000
# A validation split without errors gives no information about uncertainty, so the fit is regularized to this prior.
_PLATT_PRIOR, _PLATT_PRIOR_WEIGHT = np.array([0.6, 0.0]), np.array([200.0, 10.0])


class TrainingModule(nn.Module):
    """Computes the joint loss of `network` and the optional character-level `gpt`."""

    def __init__(self, network: PointerNetwork, gpt: Any = None) -> None:
        super().__init__()
        self.network, self.gpt = network, gpt

    def forward(
        self,
        output_ids: Tensor,
        previous_ids: Tensor,
        cursor: Tensor,
        tag_ids: Tensor,
        gpt_inputs: Any = None,
        **inputs: Tensor,
    ) -> dict[str, Tensor]:
        memory, state, tool_log_probs, tag_log_probs = self.network.encoder(**inputs)
        log_probs, _ = self.network.decoder(memory, inputs["word_ids"], previous_ids, cursor, state)
        loss = nll_loss(log_probs.flatten(0, 1), output_ids.flatten(), reduction="sum")
        loss += nll_loss(tag_log_probs.flatten(0, 1), tag_ids.flatten(), reduction="sum")
        loss += nll_loss(tool_log_probs, output_ids[:, 0] - 1, reduction="sum")
        loss = loss / _NOMINAL_BATCH_SIZE
        if self.gpt:
            loss = loss + compute_gpt_loss(self.gpt, gpt_inputs["input_ids"], gpt_inputs["labels"])
        return {"loss": loss}

    def create_optimizer(self, dtype: torch.dtype) -> MuonOptimizer:
        encoder, decoder = self.network.encoder, self.network.decoder
        modules = [encoder.blocks, decoder.recur, decoder.attend, decoder.gather, decoder.feed_forward, decoder.point]
        modules += [self.gpt.model.layers] if self.gpt else []
        weights = (weight for module in modules for weight in module.parameters())
        muon_weights = [weight for weight in weights if weight.ndim == 2 and min(weight.shape) >= 64]
        base_weights = list(self.network.pretrained.parameters()) if self.network.pretrained else []
        assigned_ids = set(map(id, muon_weights + base_weights))
        groups: list[dict[str, Any]] = [
            {"params": muon_weights, "weight_decay": WEIGHT_DECAY},
            {"params": [weight for weight in self.parameters() if id(weight) not in assigned_ids]},
            {"params": [weight for weight in base_weights if weight.requires_grad], "lr": PRETRAINED_LEARNING_RATE},
        ]
        return MuonOptimizer(groups, LEARNING_RATE, dtype)


def _fit_platt_scaling(log_odds: np.ndarray, is_correct: np.ndarray) -> np.ndarray:
    """Return the slope and offset of a logistic regression of `is_correct` on `log_odds` (Platt, 1999)."""
    inputs, weights = np.stack([log_odds, np.ones_like(log_odds)], 1), _PLATT_PRIOR.copy()
    for _ in range(50):  # Newton's method
        probabilities = 1 / (1 + np.exp(-inputs @ weights))
        gradient = inputs.T @ (probabilities - is_correct) + _PLATT_PRIOR_WEIGHT * (weights - _PLATT_PRIOR)
        hessian = inputs.T * (probabilities * (1 - probabilities)) @ inputs + np.diag(_PLATT_PRIOR_WEIGHT)
        weights -= 0.5 * np.linalg.solve(hessian, gradient)
    # Validation texts resemble training texts more than real input does, so the fit may only lower confidences.
    return np.array([np.clip(weights[0], 0.1, _PLATT_PRIOR[0]), min(weights[1], _PLATT_PRIOR[1])])


def calibrate_confidence(engine: InferenceEngine, rows: pa.Table) -> dict[str, Any]:
    """Return the calibration and default threshold for caller.json, fitted on `rows`, which may be empty."""
    log_odds, is_correct = [], []
    targets = rows["target"].to_pylist()
    for index, text, result in engine.decode_texts(rows["text"].to_pylist()):
        if result.output_ids and (calls := engine.constraints.decode_calls(result.output_ids, text)):
            log_odds.append(to_log_odds(result.log_prob))
            is_correct.append(are_equal_values(calls, to_call_list(json.loads(targets[index]))))
    slope, offset = _fit_platt_scaling(np.array(log_odds), np.array(is_correct, float))
    correct_confidences = np.sort(1 / (1 + np.exp(-slope * np.array(log_odds)[np.array(is_correct, bool)] - offset)))
    thresholds = correct_confidences[int(_MAX_ACCURACY_LOSS * len(rows)) :][:1].tolist() or [_FALLBACK_THRESHOLD]
    return {
        "calibration": [round(float(slope), 4), round(float(offset), 4)],
        "min_confidence": int(1e-6 + 100 * min(MAX_DEFAULT_THRESHOLD, *thresholds)) / 100,
    }


class TrainingRun:
    """Builds the examples, modules and batches of one run on `rows` of `dataset`, and saves the model."""

    def __init__(
        self, dataset: DatasetDirectory, rows: pa.Table, config: TrainingConfig, *, seed: int, base_model: str | None
    ) -> None:
        self.dataset, self.seed = dataset, seed
        set_seed(seed % 2**32)
        self.subword_tokenizer: Any
        pretrained, self.subword_tokenizer = load_pretrained_encoder(base_model) if base_model else (None, None)
        tools = {name: info.as_tool(name) for name, info in dataset.manifest.tools.items()}
        self.examples = EncodedExamples(rows, tools, create_number_parser(dataset.manifest.language))
        self.config = replace(config, copies_text=bool(self.examples.output_vocabulary.text_copy_tokens))
        self.char_ngrams = [] if base_model else self.examples.select_char_ngrams()
        self.char_tokenizer = CharTokenizer.from_pretrained(dataset.path / "tokenizer") if config.with_gpt else None
        self._encoded_lengths = compute_encoded_lengths(rows)
        gpt = create_gpt(len(self.char_tokenizer), int(self._encoded_lengths.max())) if self.char_tokenizer else None
        network = PointerNetwork(len(self.char_ngrams), self.examples.output_vocabulary, pretrained)
        self.training_module = TrainingModule(network, gpt)

    def get_default_step_count(self, process_count: int) -> int:
        return self.config.compute_step_count(len(self.examples.word_ids.values)) // process_count

    def create_batches(self, count: int) -> BatchDataset:
        extractor = FeatureExtractor(self.char_ngrams, self.subword_tokenizer)
        return BatchDataset(self.examples, extractor, count, self.config, self.seed)

    def create_collator(self) -> Callable[[list[dict[str, Any]]], dict[str, Any]]:
        # CPU kernels are compiled for each batch shape, which costs more than this much padding.
        collator = self.char_tokenizer and CommandCollator(self.char_tokenizer, pad_to_multiple_of=8)

        def collate_batch(items: list[dict[str, Any]]) -> dict[str, Any]:
            (arrays,) = items
            rows = arrays.pop("row_indices")
            batch: dict[str, Any] = {name: torch.from_numpy(array) for name, array in arrays.items()}
            if collator:
                # A row has far more tokens for the GPT than for the network, so the GPT trains on part of the batch.
                rows = rows[: max(1, _GPT_CHARS_PER_BATCH // self._encoded_lengths[rows].max())]
                batch["gpt_inputs"] = dict(collator(self.examples.rows.take(rows).to_pydict()))
            return batch

        return collate_batch

    def save_model(self, directory: Path) -> None:
        """Calibrate the network on the validation split, and write the model files to `directory`."""
        network, manifest = self.training_module.network, self.dataset.manifest
        pretrained = network.pretrained
        settings = self.examples.get_inference_settings()
        if manifest.widened.get("no_command"):
            is_no_action = [manifest.roles.get(name) == "none" for name in manifest.tools]
            network.encoder.vote.bias.data[is_no_action] -= self.config.no_action_logit_penalty
            settings["negators"] = read_language_pack((manifest.language or [DEFAULT_LANGUAGE])[0])["negators"]
        settings |= {
            "grams": self.char_ngrams,
            "encoder": pretrained and pretrained.config.to_diff_dict(),
            "most_pieces": pretrained and pretrained.config.max_position_embeddings - 2,
        }
        if pretrained:
            subword_chars = "".join(token for token in self.subword_tokenizer.get_vocab() if len(token) == 1)
            settings["characters"] = "".join(sorted({*settings["characters"], *subword_chars.lower()}))
        val_rows = self.examples.rows.slice(0, 0)
        if "val" in manifest.splits:
            val_rows = next(self.dataset.iter_tables("val"))
            val_rows = val_rows.take(np.arange(0, len(val_rows), -(-len(val_rows) // _MAX_CALIBRATION_ROWS)))
        engine = InferenceEngine(settings, TorchBackend(network), self.subword_tokenizer)
        settings |= calibrate_confidence(engine, val_rows)
        save_inference_engine(directory, network, settings, self.subword_tokenizer)
        if self.char_tokenizer:
            self.training_module.gpt.save_pretrained(directory)
            self.char_tokenizer.save_pretrained(directory)


class _SingleGpuArguments(TrainingArguments):
    @property
    def n_gpu(self) -> int:
        # Multi-GPU training requires torchrun: DataParallel would split each prebuilt batch across the GPUs.
        return min(super().n_gpu, 1)


class _ScheduleCallback(TrainerCallback):
    """Derives the learning rate and the stop condition from progress towards `max_steps` or `max_seconds`."""

    def __init__(self, max_steps: int, max_seconds: float | None, on_progress: Callable[[float, float], None]) -> None:
        self.max_steps, self.max_seconds, self.report_progress = max_steps, max_seconds, on_progress
        self.start_time, self.loss = time.monotonic(), float("nan")

    def get_progress(self, step: int) -> float:
        time_fraction = (time.monotonic() - self.start_time) / self.max_seconds if self.max_seconds else 0
        return min(1, max(step / self.max_steps, time_fraction))

    def get_lr_factor(self, step: int) -> float:
        """Return the factor at `step`: linear warmup in the first 3% of the run, and decay to 0 in the last 70%."""
        return min(self.get_progress(step + 1) / 0.03, 1, (1 - self.get_progress(step)) / 0.7)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_training_stop |= self.get_progress(state.global_step) >= 1

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if "loss" in logs:
            self.loss = float(logs["loss"])
            if state.is_world_process_zero:
                self.report_progress(self.get_progress(state.global_step), self.loss)


def run_trainer(
    module: TrainingModule,
    batches: BatchDataset,
    collate_batch: Callable[[list[dict[str, Any]]], dict[str, Any]],
    *,
    max_steps: int,
    max_seconds: float | None,
    checkpoint_directory: Path,
    resume_from_checkpoint: Path | None,
    report_progress: Callable[[float, float], None],
) -> tuple[int, float]:
    """Train `module`, and return the step count and last loss. `report_progress` gets the fraction done and loss."""
    arguments = _SingleGpuArguments(
        str(checkpoint_directory),
        max_steps=max_steps,
        per_device_train_batch_size=1,
        train_sampling_strategy="sequential",
        remove_unused_columns=False,
        seed=batches.seed % 2**32,
        use_cpu=not torch.cuda.is_available(),
        bf16=supports_bfloat16(),
        dataloader_pin_memory=False,
        ddp_find_unused_parameters=True,
        logging_steps=max(1, max_steps // 100),
        save_steps=max(1, max_steps // 10),
        save_total_limit=2,
        disable_tqdm=True,
        report_to="none",
    )
    optimizer = module.to(arguments.device).create_optimizer(torch.bfloat16 if arguments.bf16 else torch.float32)
    callback = _ScheduleCallback(max_steps, max_seconds, report_progress)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, callback.get_lr_factor)
    trainer = Trainer(
        module, arguments, collate_batch, batches, optimizers=(optimizer, scheduler), callbacks=[callback]
    )
    trainer.remove_callback(PrinterCallback)
    trainer.train(str(resume_from_checkpoint) if resume_from_checkpoint else None)
    trainer.accelerator.wait_for_everyone()
    return trainer.state.global_step, callback.loss
