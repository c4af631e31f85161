"""Evaluate a model or a prediction file on each split and probe, optionally against a baseline."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from commandset.errors import InputError, quote_value, suggest_name
from commandset.evaluation.adapters import (
    EvaluationContext,
    SplitTables,
    SystemLoader,
    TrainingSource,
    create_system_loader,
    load_native_system,
)
from commandset.evaluation.metrics import (
    ScoredPrediction,
    compare_systems,
    compute_group_metrics,
    compute_metrics,
    compute_summary_metrics,
)
from commandset.evaluation.probes import PROBE_METRICS, ProbeSet
from commandset.evaluation.records import (
    get_groups_by_text,
    is_path,
    load_labelled_splits,
    validate_mispredictions_path,
    write_mispredictions,
)
from commandset.evaluation.systems import EvaluatedSystem, sample_table
from commandset.files.column_mapping import normalize_column
from commandset.files.compression import get_format_suffix
from commandset.files.options import ReadOptions
from commandset.files.reading import DATA_SUFFIXES
from commandset.files.sources import SourceLike
from commandset.model.predictor import validate_min_confidence
from commandset.splitting.deduplication import validate_conflict_policy
from commandset.storage.dataset import DatasetDirectory
from commandset.storage.model_metadata import read_model_metadata

PathLike = str | os.PathLike[str]
ProgressCallback = Callable[[str, int, int], None]

_TRAIN_SAMPLE_SIZE = 1000
_SUMMARY_ROWS_PER_SPLIT = 300
_PROMPT_FORMATS = ("prompt-completion", "messages")


def _validate_options(limit: int | None, min_confidence: float | None, prompt_format: str | None) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"limit must be at least 1, got {limit}.")
    validate_min_confidence(min_confidence)
    if prompt_format is not None and prompt_format not in _PROMPT_FORMATS:
        hint = suggest_name(prompt_format, _PROMPT_FORMATS)
        raise InputError(f"{quote_value(prompt_format)} is not an export format. {hint}")


def _ignore_group_column(options: ReadOptions, column: str, loaders: list[SystemLoader]) -> ReadOptions:
    """Add the grouping `column` to the ignored columns, unless a system may have an argument of that name."""
    arguments = set().union(*(loader.get_argument_names() for loader in loaders))
    if not arguments or normalize_column(column) in map(normalize_column, {*arguments, "text", "target", "split"}):
        return options
    return replace(options, ignore_columns=[*options.ignore_columns, column])


def _select_splits(tables: SplitTables, requested_splits: Collection[str], loaders: list[SystemLoader]) -> list[str]:
    """Return `requested_splits`, or by default the splits for which every system has at least one prediction."""
    for name in requested_splits:
        if name not in tables:
            raise InputError(f"there is no split {quote_value(name)}. {suggest_name(name, tables)}")
    split_names = [name for name in tables if name in requested_splits or not requested_splits]
    for loader in loaders:
        covered_splits = [name for name in split_names if loader.can_predict_any(tables[name])]
        if not covered_splits:
            example = quote_value(tables[split_names[0]]["text"][0].as_py())
            message = f"none of its texts is among the rows to score, such as {example}. Copy their texts exactly."
            raise InputError(message, loader.name)
        split_names = split_names if requested_splits else covered_splits
    return split_names


def _describe_system(system: EvaluatedSystem) -> dict[str, Any]:
    dataset_name = system.training_index.dataset_name
    return {"trained_on": dataset_name, "min_confidence": system.min_confidence, **system.extra_results}


def _count_rows(tables: SplitTables) -> int:
    return sum(map(len, tables.values()))


def _create_progress_callback(progress: ProgressCallback | None, total: int) -> Callable[[int], None]:
    completed = 0

    def add_completed_rows(row_count: int) -> None:
        nonlocal completed
        completed += row_count
        if progress:
            progress("Answering", completed, total)

    return add_completed_rows


def _evaluate_rows(
    rows: pa.Table, systems: list[EvaluatedSystem], metric: str, on_progress: Callable[[int], None]
) -> tuple[list[ScoredPrediction], dict[str, Any]]:
    """Return the scored rows and metrics of the first of `systems`, compared by `metric` with the second, if any."""
    scored_rows, *baselines = (system.score_rows(rows, on_progress) for system in systems)
    scores = compute_metrics(scored_rows, systems[0].min_confidence)
    if baselines:
        scores["against"] = compare_systems(scored_rows, baselines[0], metric)
    return scored_rows, scores


def _materialize_rows(rows: Any) -> Any:
    """Convert `rows` to a list if it is an iterator, because it may be read twice."""
    return list(rows) if isinstance(rows, Iterator) else rows


def evaluate(
    model: PathLike | None = None,
    source: SourceLike | None = None,
    *,
    predictions: SourceLike | None = None,
    against: SourceLike | None = None,
    splits: Collection[str] = (),
    limit: int | None = None,
    by: str | None = None,
    mistakes: PathLike | None = None,
    probes: bool = True,
    min_confidence: float | None = None,
    dataset: PathLike | None = None,
    format: str | None = None,
    stops: Collection[str] = (),
    on_conflict: Literal["refuse", "drop"] | None = None,
    progress: ProgressCallback | None = None,
    **read_options: Any,
) -> dict[str, Any]:
    """Score either `model` or `predictions` on each split of `source`.

    Args:
        model: Directory or Hub id of a commandset model or a causal language model.
        source: Labelled rows: a dataset directory, an export, a data file or an iterable of rows. With
            `predictions`, it may be the only positional argument.
        predictions: A file or an iterable of rows with `text`, `target` and optionally `confidence`.
        against: A baseline to compare with: a model, a prediction file or an iterable of predictions.
        splits: Names of the splits to score. By default all are scored, and a model is scored on only 1,000
            rows of a directory's train split.
        limit: Size of a deterministic sample of each split and probe.
        by: A column, an argument or "tool", by which each split's scores are grouped.
        mistakes: A .csv or .jsonl file to which all mispredictions are written.
        probes: Whether to score a model on its probes too.
        min_confidence: Threshold below which a prediction is withheld. Defaults to a commandset model's own.
        dataset: The dataset directory that a third-party system was trained on, if that is not `source`.
        format: "prompt-completion" or "messages", for a causal language model. Detected by default.
        stops: Names of tools to treat as having the role `stop`.
        on_conflict: "refuse" or "drop", for a text with several targets, as in `build`.
        progress: Called with the stage name, the number of rows scored and their total.
        **read_options: Fields of `ReadOptions`, used to read `source`.

    Returns:
        What `commandset evaluate --json` prints, as described in docs/scoring.md.

    Raises:
        InputError: If an option, a model, `source` or `predictions` is invalid.
    """
    if predictions is not None and source is None:
        model, source = None, model  # The only positional argument is then the source.
    if source is None or (model is None) == (predictions is None):
        raise InputError("name a model and the rows to score it on, or --predictions FILE and the rows.")
    _validate_options(limit, min_confidence, format)
    source, predictions, against = map(_materialize_rows, (source, predictions, against))
    assert source is not None
    if mistakes is not None:
        validate_mispredictions_path(Path(mistakes), filter(is_path, (model, source, predictions, against, dataset)))
    options, training_source = ReadOptions(**read_options), TrainingSource(dataset, source)
    candidate = model if predictions is None else predictions
    loaders = [create_system_loader(candidate, training_source, options, is_model=model is not None)]
    if against is not None:
        is_model = is_path(against) and get_format_suffix(Path(str(against))) not in DATA_SUFFIXES
        loaders.append(create_system_loader(against, training_source, options, is_model=is_model))
    options = _ignore_group_column(options, by, loaders) if by else options
    tool_infos = {name: info for loader in reversed(loaders) for name, info in loader.tool_infos.items()}
    validate_conflict_policy(on_conflict)
    tables = load_labelled_splits(source, options, tool_infos, on_conflict)
    groups_by_text = get_groups_by_text(source, options, tables, by) if by else None

    split_names = _select_splits(tables, splits, loaders)
    is_directory = is_path(source) and Path(str(source)).is_dir()
    should_sample_train = is_directory and not splits and any(loader.is_model for loader in loaders)
    default_limits = {"train": _TRAIN_SAMPLE_SIZE} if should_sample_train else {}
    samples = {name: sample_table(tables[name], limit or default_limits.get(name)) for name in split_names}
    context = EvaluationContext(tables, samples, tool_infos, min_confidence, format)
    systems = [loader.load_system(context) for loader in loaders]
    for system in systems:
        system.mark_stop_tools([stops] if isinstance(stops, str) else stops)
    probe_sets = loaders[0].get_probes() if probes else {}
    probe_samples = {name: sample_table(probe.table, limit) for name, probe in probe_sets.items() if probe.rows}
    # A prediction file has no predictions for the probes.
    probed_systems = [system for system, loader in zip(systems, loaders, strict=True) if loader.is_model]
    total_row_count = len(systems) * _count_rows(samples) + len(probed_systems) * _count_rows(probe_samples)
    on_progress = _create_progress_callback(progress, total_row_count)

    manifest = training_source.source_manifest
    result: dict[str, Any] = _describe_system(systems[0]) | {"is_generated": bool(manifest and manifest.is_generated)}
    result |= {"splits": {}, "probes": {}}
    scored_rows = {}
    for name, rows in samples.items():
        scored_rows[name], scores = _evaluate_rows(rows, systems, "exact_match", on_progress)
        if groups_by_text:
            scores["by"] = compute_group_metrics(scored_rows[name], groups_by_text)
        scores["shares_templates"] = bool(manifest and manifest.uses_train_templates(name))
        counts = {"rows_in_split": len(tables[name]), "out_of_reach": systems[0].count_unreachable_targets(rows)}
        result["splits"][name] = counts | scores
    for name, probe in probe_sets.items():
        scores = {"skipped": probe.skipped}
        if probe.rows:
            _, scores = _evaluate_rows(probe_samples[name], probed_systems, PROBE_METRICS[name], on_progress)
        result["probes"][name] = {"measure": PROBE_METRICS[name]} | scores
    if unanswered_splits := [name for name in tables if name not in split_names and not splits]:
        result["unanswered_splits"] = unanswered_splits
    if against is not None:
        result["against"] = {"name": systems[1].name} | _describe_system(systems[1])
    if mistakes is not None:
        result["mistakes_written"] = write_mispredictions(Path(mistakes), scored_rows)
    return result


def evaluate_saved_model(
    directory: Path, dataset: DatasetDirectory, probe_sets: Mapping[str, ProbeSet]
) -> dict[str, Any]:
    """Return `ModelMetadata.scores` for the model in `directory`, on the held-out splits and `probe_sets`."""
    system, manifest = load_native_system(directory.name, directory, read_model_metadata(directory)), dataset.manifest
    result: dict[str, Any] = {"is_generated": manifest.is_generated, "splits": {}, "probes": {}}
    for name, split in manifest.splits.items():
        if name != "train":
            rows = sample_table(next(dataset.iter_tables(name)), _SUMMARY_ROWS_PER_SPLIT)
            description = {"rows_in_split": split.rows, "shares_templates": manifest.uses_train_templates(name)}
            result["splits"][name] = description | compute_summary_metrics(system.score_rows(rows))
    for name, probe in probe_sets.items():
        scores = compute_summary_metrics(system.score_rows(probe.table)) if probe.rows else {"skipped": probe.skipped}
        result["probes"][name] = {"measure": PROBE_METRICS[name]} | scores
    return result
