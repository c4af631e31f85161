"""Assemble, save and load probe sets: small behavioural tests of cases that a dataset's splits rarely cover."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, RootModel, ValidationError

from commandset.augmentation.lexicon import Lexicon
from commandset.augmentation.speech_style import TextTargetPair
from commandset.augmentation.templates import RowTemplateIndex
from commandset.errors import InputError
from commandset.evaluation.probe_generator import ProbeGenerator, ProbeUnavailableError, collect_train_value_keys
from commandset.evaluation.systems import TrainingSetIndex
from commandset.schema.target import SEQUENCE_TOOL_NAME, canonicalize_target
from commandset.schema.tool import Tool
from commandset.spec.language_packs import DEFAULT_LANGUAGE, create_number_parser
from commandset.storage.atomic_write import write_text
from commandset.storage.dataset import DatasetDirectory, open_dataset_directory
from commandset.storage.model_metadata import PROBES_FILE, RESTORE_HINT, ModelMetadata
from commandset.utils.normalization import hash_normalized, normalize_texts

# The main metric of each probe. The probe names are keys of probes.json.
PROBE_METRICS = {
    "unseen_values": "exact_match",
    "unseen_numbers": "exact_match",
    "unrelated_speech": "false_actions",
    "negated_commands": "false_actions",
    "stop_in_speech": "exact_match",
    "several_steps": "exact_match",
}
_MAX_ROWS_PER_PROBE = 150
_SOURCE_ROWS_PER_SPLIT = 2000


class ProbeSet(BaseModel):
    """The rows of one probe.

    Attributes:
        rows: Pairs of a text and its JSON target.
        skipped: The reason why `rows` is empty, or None.
    """

    rows: list[TextTargetPair] = []
    skipped: str | None = None

    @property
    def table(self) -> pa.Table:
        return _to_table(self.rows)


_StoredProbes = RootModel[dict[str, ProbeSet]]


def _to_table(rows: Iterable[TextTargetPair]) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), names=["text", "target"])


def skip_all_probes(reason: str) -> dict[str, ProbeSet]:
    return {name: ProbeSet(skipped=reason) for name in PROBE_METRICS}


def save_probes(directory: Path, probe_sets: dict[str, ProbeSet]) -> None:
    write_text(directory / PROBES_FILE, _StoredProbes(probe_sets).model_dump_json())


def load_probes(directory: Path, metadata: ModelMetadata) -> dict[str, ProbeSet]:
    """Return the probes of the model in `directory`. All are skipped if `metadata` lists no probes file."""
    if PROBES_FILE not in metadata.files:
        if metadata.format_version == 1:
            return skip_all_probes("this model was saved without probes; train it again")
        return skip_all_probes("this model was pushed without --with-probes; evaluate the directory that `train` wrote")
    try:
        probe_sets = _StoredProbes.model_validate_json((directory / PROBES_FILE).read_bytes()).root
        for probe in probe_sets.values():
            probe.rows = [(text, canonicalize_target(target, {})) for text, target in probe.rows]
    except ValidationError, InputError:
        raise InputError(f"this file is damaged. {RESTORE_HINT}", directory / PROBES_FILE) from None
    return {name: probe_sets[name] for name in PROBE_METRICS if name in probe_sets}


def build_training_index(dataset: DatasetDirectory) -> TrainingSetIndex:
    return TrainingSetIndex.from_tables(dataset.iter_tables("train"), dataset.manifest.name, dataset.manifest.language)


def _has_multi_call_train_rows(dataset: DatasetDirectory) -> bool:
    return any(pc.any(pc.starts_with(rows["target"], "[")).as_py() for rows in dataset.iter_tables("train"))


def _select_source_rows(
    samples: Mapping[str, pa.Table], training_index: TrainingSetIndex, *, is_augmented: bool
) -> list[dict[str, str]]:
    """Return each tool's best-ranked single-call rows in `samples`.

    Train is excluded if `is_augmented`, because augmented rows are not marked. Held-out rows with a seen
    delexicalized text rank first, so that a probe tests only one new property at a time.
    """
    ranked_rows: dict[str, dict[int, list[dict[str, str]]]] = {}
    for split, table in samples.items():
        if split != "train" or not is_augmented:
            rows = table.select(["text", "target", "tool"]).to_pylist()
            for row, is_seen in zip(rows, training_index.get_seen_flags(table)[1], strict=True):
                rank = 1 if split == "train" else 0 if is_seen else 2
                if not row["target"].startswith("["):
                    ranked_rows.setdefault(row["tool"], {}).setdefault(rank, []).append(row)
    return [row for rows_by_rank in ranked_rows.values() for row in rows_by_rank[min(rows_by_rank)]]


def _filter_probe_rows(
    candidates: Iterable[TextTargetPair], tools: Mapping[str, Tool], training_index: TrainingSetIndex
) -> list[TextTargetPair]:
    """Return the first `candidates` that are valid and not near-duplicates of a training row or of each other."""
    if not (candidates := list(candidates)):
        raise ProbeUnavailableError("none of the dataset's commands gave a row for it")
    rows = []
    for text, target in candidates:
        with suppress(InputError):
            rows.append((text, canonicalize_target(target, tools)))
    if not rows:
        raise ProbeUnavailableError("every call that was made for it breaks its tool's schema")
    table = _to_table(rows)
    first_indices = np.sort(np.unique(hash_normalized(normalize_texts(table["text"])), return_index=True)[1]).tolist()
    is_seen = training_index.get_seen_flags(table)[0]
    if not (unseen_rows := [rows[index] for index in first_indices if not is_seen[index]]):
        raise ProbeUnavailableError("every row that was made for it is already in train")
    return unseen_rows[:_MAX_ROWS_PER_PROBE]


def generate_probes(dataset: DatasetDirectory, training_index: TrainingSetIndex) -> dict[str, ProbeSet]:
    """Generate the probe sets. They depend only on `dataset`, so all of its models get the same ones."""
    manifest = dataset.manifest
    samples = {split: next(dataset.iter_tables(split)).slice(0, _SOURCE_ROWS_PER_SPLIT) for split in manifest.splits}
    source_rows = _select_source_rows(samples, training_index, is_augmented=bool(manifest.widened))
    all_rows = list(chain.from_iterable(table.to_pylist() for table in samples.values()))
    lexicon = Lexicon(manifest.language[0] if manifest.language else DEFAULT_LANGUAGE)
    if not manifest.language and not lexicon.matches_language(row["text"] for row in all_rows):
        return skip_all_probes("the rows do not look English, and the build named no language with --language")
    tools = {name: info.as_tool(name) for name, info in manifest.tools.items()}
    declared_tools = {name: tool for name, tool in tools.items() if manifest.tools[name].declared}
    number_reader = create_number_parser(manifest.language)
    row_templates, all_templates = (RowTemplateIndex(rows, number_reader) for rows in (source_rows, all_rows))
    train_value_keys = collect_train_value_keys(dataset)
    generator = ProbeGenerator(row_templates, all_templates, tools, declared_tools, lexicon, train_value_keys)
    row_generators = {
        "unseen_values": generator.generate_unseen_values,
        "unseen_numbers": generator.generate_unseen_numbers,
        "unrelated_speech": generator.generate_unrelated_speech,
        "negated_commands": generator.generate_negated_commands,
        "stop_in_speech": generator.generate_stop_in_speech,
        "several_steps": generator.generate_several_steps,
    }
    probe_sets = {}
    for name, metric in PROBE_METRICS.items():
        try:
            if not source_rows and name != "unrelated_speech":
                raise ProbeUnavailableError("train is widened, and no other split has commands to build on")
            needs_multi_call_rows = name == "several_steps" and SEQUENCE_TOOL_NAME not in declared_tools
            if needs_multi_call_rows and not _has_multi_call_train_rows(dataset):
                raise ProbeUnavailableError("no training row has several calls (a spec's `sequences` adds such rows)")
            # No schema applies to rows that are scored only on whether they trigger an action.
            validating_tools = {} if metric == "false_actions" else declared_tools
            rows = _filter_probe_rows(row_generators[name](), validating_tools, training_index)
            probe_sets[name] = ProbeSet(rows=rows)
        except ProbeUnavailableError as error:
            probe_sets[name] = ProbeSet(skipped=str(error))
    return probe_sets


def probes(folder: str | os.PathLike[str]) -> dict[str, ProbeSet]:
    """Generate the probes of a built dataset.

    Args:
        folder: A dataset directory that `build` wrote.

    Returns:
        A `ProbeSet` for each probe name.

    Raises:
        InputError: If `folder` is not a built dataset, or its data files have changed.
    """
    dataset = open_dataset_directory(folder)
    dataset.verify_files(name for split in dataset.manifest.splits.values() for name in split.files)
    return generate_probes(dataset, build_training_index(dataset))
