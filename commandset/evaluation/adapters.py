"""Load a native model, a causal language model or a prediction file as an `EvaluatedSystem`."""

import copy
import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from commandset.errors import InputError
from commandset.evaluation.metrics import Prediction
from commandset.evaluation.probes import ProbeSet, build_training_index, generate_probes, load_probes, skip_all_probes
from commandset.evaluation.records import is_path
from commandset.evaluation.systems import EvaluatedSystem, PredictionFile, PredictionValidator, TrainingSetIndex
from commandset.files.file_discovery import is_built_dataset
from commandset.files.options import PredictionReadOptions, ReadOptions
from commandset.hub.download import NotNativeModelError, resolve_model_directory
from commandset.model.environment import require_torch
from commandset.model.predictor import Predictor
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.json_values import to_json
from commandset.storage.dataset import DatasetDirectory, open_dataset_directory
from commandset.storage.manifest import ToolInfo
from commandset.storage.model_metadata import (
    DELEXICALIZED_HASHES_FILE,
    MODEL_METADATA_FILE,
    ModelMetadata,
    read_model_metadata,
    read_train_hashes,
)

SplitTables = Mapping[str, pa.Table]
ToolInfos = Mapping[str, ToolInfo]


class EvaluationContext(NamedTuple):
    tables: SplitTables
    samples: SplitTables  # the rows of `tables` that will be scored
    tool_infos: ToolInfos  # the tools of all evaluated systems
    min_confidence: float | None
    prompt_format: str | None


def _predict_with_abstention(predictor: Predictor, texts: Sequence[str]) -> list[Prediction]:
    """Predict `texts`, and rerun those without calls at threshold 0 to tell abstentions from invalid outputs."""
    answers, unthresholded_predictor = predictor.answers(texts), copy.copy(predictor)
    unthresholded_predictor.min_confidence = 0
    unanswered_texts = [text for text, answer in zip(texts, answers, strict=True) if not answer.calls]
    unthresholded_answers = iter(unthresholded_predictor.answers(unanswered_texts))
    predictions = []
    for answer in answers:
        best = answer if answer.calls else next(unthresholded_answers)
        failure_reason: Any = None if answer.calls else "withheld" if best.calls else "invalid"
        predictions.append(Prediction(best.calls, to_json(answer.target), best.confidence, failure_reason))
    return predictions


def load_native_system(
    name: str, directory: Path, metadata: ModelMetadata, min_confidence: float | None = None
) -> EvaluatedSystem:
    """Load the commandset model in `directory`. `min_confidence` defaults to its calibrated threshold."""
    has_delexicalized = DELEXICALIZED_HASHES_FILE in metadata.files
    delexicalized_hashes = read_train_hashes(directory, DELEXICALIZED_HASHES_FILE) if has_delexicalized else None
    index = TrainingSetIndex(metadata.dataset, metadata.language, read_train_hashes(directory), delexicalized_hashes)
    predictor = Predictor(directory, min_confidence=min_confidence)
    if min_confidence is None and predictor.engine:
        min_confidence = predictor.engine.settings["min_confidence"]
    predict_batch = partial(_predict_with_abstention, predictor)
    return EvaluatedSystem(
        name, predict_batch, predictor.parse_calls, predictor.tools, index, min_confidence, applies_threshold=True
    )


def _read_exported_tools(source: Any) -> dict[str, ToolInfo]:
    """Return the tools of `source` if it is a `messages` export, in which every row lists all tools."""
    shards = sorted(Path(source).glob("data/*.parquet")) if is_path(source) else []
    if not shards or not Path(source, "export.json").is_file():
        return {}
    try:
        with pq.ParquetFile(shards[0]) as file:
            definitions = next(file.iter_batches(1)).to_pylist()[0].get("tools", [])
        functions = [json.loads(definition)["function"] for definition in definitions]
        return {function["name"]: ToolInfo(declared=True, **function) for function in functions}
    except ValueError, TypeError, LookupError, StopIteration:
        raise InputError("this file is damaged. Export the dataset again.", shards[0]) from None


class TrainingSource:
    """The assumed training data of a third-party system: `dataset`, or else the train split of `source`."""

    def __init__(self, dataset: Any, source: Any) -> None:
        source_dataset = open_dataset_directory(source) if is_built_dataset(source) else None
        self.dataset: DatasetDirectory | None = source_dataset if dataset is None else open_dataset_directory(dataset)
        self._source, self.source_manifest = source, source_dataset.manifest if source_dataset else None

    @cached_property
    def tool_infos(self) -> ToolInfos:
        return self.dataset.manifest.tools if self.dataset else _read_exported_tools(self._source)

    @cached_property
    def _dataset_index(self) -> TrainingSetIndex:
        assert self.dataset
        self.dataset.verify_files(name for split in self.dataset.manifest.splits.values() for name in split.files)
        return build_training_index(self.dataset)

    def get_training_index(self, tables: SplitTables) -> TrainingSetIndex:
        if self.dataset:
            return self._dataset_index
        if "train" in tables:
            return TrainingSetIndex.from_tables([tables["train"]], "the source", ())
        return TrainingSetIndex()

    def get_probes(self) -> dict[str, ProbeSet]:
        if self.dataset:
            return generate_probes(self.dataset, self._dataset_index)
        return skip_all_probes("probes need the model's training dataset; name its directory with --dataset")


class SystemLoader:
    """Loads a system in two steps, because reading the rows needs its tools and `load_system` needs the rows."""

    is_model = True

    def __init__(self, name: str, tool_infos: ToolInfos, training_source: TrainingSource) -> None:
        self.name, self.tool_infos, self.training_source = name, tool_infos, training_source

    def get_argument_names(self) -> set[str]:
        """Return "tool" and all argument names, or an empty set if the tools are unknown."""
        return {arg for info in self.tool_infos.values() for arg in ("tool", *info.parameters.get("properties", ()))}

    def can_predict_any(self, rows: pa.Table) -> bool:
        return True

    def get_probes(self) -> dict[str, ProbeSet]:
        return self.training_source.get_probes()

    def load_system(self, context: EvaluationContext) -> EvaluatedSystem:
        raise NotImplementedError

    def _create_validator(self, context: EvaluationContext) -> PredictionValidator:
        tool_names = [name for rows in context.tables.values() for name in ParsedTargets(rows["target"]).tool_names]
        return PredictionValidator(self.tool_infos or context.tool_infos, tool_names)


class _NativeModelLoader(SystemLoader):
    def __init__(self, name: str, model_directory: Path, training_source: TrainingSource) -> None:
        self.model_directory, self.metadata = model_directory, read_model_metadata(model_directory)
        super().__init__(name, self.metadata.tools, training_source)

    def get_probes(self) -> dict[str, ProbeSet]:
        return load_probes(self.model_directory, self.metadata)

    def load_system(self, context: EvaluationContext) -> EvaluatedSystem:
        return load_native_system(self.name, self.model_directory, self.metadata, context.min_confidence)


class _CausalLMLoader(SystemLoader):
    def load_system(self, context: EvaluationContext) -> EvaluatedSystem:
        require_torch()
        from commandset.evaluation.causal_lm import CausalLMPredictor

        validator, rows = self._create_validator(context), pa.concat_tables(context.samples.values())
        predictor = CausalLMPredictor(self.name, self.tool_infos or context.tool_infos, validator)
        predictor.configure_generation(rows["text"].to_pylist(), rows["target"].to_pylist(), context.prompt_format)
        index = self.training_source.get_training_index(context.tables)
        extra_results = {"format": predictor.prompt_format}
        return EvaluatedSystem(
            self.name, predictor, validator.parse_calls, validator.tools, index, context.min_confidence, extra_results
        )


class _PredictionFileLoader(SystemLoader):
    is_model = False

    def __init__(self, source: Any, training_source: TrainingSource, options: ReadOptions) -> None:
        tool_infos = training_source.tool_infos
        self.prediction_file = PredictionFile(source, PredictionReadOptions(encoding=options.encoding), tool_infos)
        super().__init__(self.prediction_file.name, tool_infos, training_source)

    def get_argument_names(self) -> set[str]:
        return super().get_argument_names() or self.prediction_file.get_argument_names()

    def can_predict_any(self, rows: pa.Table) -> bool:
        return not self.prediction_file.records.keys().isdisjoint(rows["text"].to_pylist())

    def get_probes(self) -> dict[str, ProbeSet]:
        return {}

    def load_system(self, context: EvaluationContext) -> EvaluatedSystem:
        if context.min_confidence:
            self.prediction_file.require_confidences()
        validator = self._create_validator(context)
        scored_texts = [text for rows in context.samples.values() for text in rows["text"].to_pylist()]
        source_texts = {text for rows in context.tables.values() for text in rows["text"].to_pylist()}
        extra_results = {"predictions": self.prediction_file.get_diagnostics(scored_texts, source_texts, validator)}
        predictor = partial(self.prediction_file.get_predictions, validator=validator)
        index = self.training_source.get_training_index(context.tables)
        return EvaluatedSystem(
            self.name, predictor, validator.parse_calls, validator.tools, index, context.min_confidence, extra_results
        )


def create_system_loader(
    system: Any, training_source: TrainingSource, options: ReadOptions, *, is_model: bool
) -> SystemLoader:
    """Return the loader for `system`: a model directory or Hub id if `is_model`, otherwise predictions."""
    if not is_model:
        return _PredictionFileLoader(system, training_source, options)
    name = os.fspath(system)
    try:
        directory = resolve_model_directory(system)
    except NotNativeModelError:
        return _CausalLMLoader(name, training_source.tool_infos, training_source)
    has_config = any((directory / config).is_file() for config in ("config.json", "adapter_config.json"))
    if has_config and not (directory / MODEL_METADATA_FILE).exists():
        return _CausalLMLoader(name, training_source.tool_infos, training_source)
    return _NativeModelLoader(name, directory, training_source)
