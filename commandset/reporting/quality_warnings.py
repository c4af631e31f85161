"""Derives quality warnings from a dataset report. The card and the HTML report each format their values."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from commandset.reporting.formatting import format_names, get_delexicalized_overlap
from commandset.schema.tool import NO_ACTION
from commandset.storage.manifest import DatasetManifest, DatasetReport

MIN_ROWS_PER_TOOL = 10  # Below this, one misprediction changes a tool's score by more than ten points.
MIN_DISTINCT_VALUES = 50  # Below this, memorizing the values is easier for a model than learning to copy them.
MAX_IMBALANCE_RATIO = 3  # row count of the largest tool, relative to the mean of the others


class QualityWarning(NamedTuple):
    title: str
    message_template: str  # a trusted format string; user text belongs in `values`
    values: dict[str, Any]  # str: a name; list: names; int: a count; float: a fraction


def format_warnings(warnings: list[QualityWarning], format_value: Callable[[Any], str]) -> list[tuple[str, str]]:
    """Return the title and message of each of `warnings`, with its values formatted by `format_value`."""
    return [
        (title, template.format_map({key: format_value(value) for key, value in values.items()}))
        for title, template, values in warnings
    ]


def find_quality_warnings(manifest: DatasetManifest, report: DatasetReport) -> list[QualityWarning]:
    """Return the reasons why a score on this dataset can overestimate a model's accuracy."""
    return [
        *_check_class_balance(manifest, report),
        *_check_train_overlap(manifest, report),
        *_check_unseen_characters(report),
    ]


def _check_class_balance(manifest: DatasetManifest, report: DatasetReport) -> Iterator[QualityWarning]:
    train_counts = report["tools"]
    if len(train_counts) > 1:
        largest_tool = max(train_counts, key=train_counts.__getitem__)
        max_count, total = train_counts[largest_tool], report["sizes"]["train"]
        other_count = sum(train_counts.values()) - max_count
        if max_count > MAX_IMBALANCE_RATIO * other_count / (len(train_counts) - 1) and max_count > total / 3:
            yield QualityWarning(
                "One tool dominates",
                "{tool} makes up {share} of the training rows, and the rarest tool has {rarest}.",
                {"tool": largest_tool, "share": max_count / total, "rarest": min(train_counts.values())},
            )
    if untrained := sorted(manifest.tools.keys() - train_counts.keys()):
        yield QualityWarning("Tools that cannot be learnt", "No training row calls {tools}.", {"tools": untrained})
    if missing_splits := [split for split in ("val", "test") if not _has_split(manifest, split)]:
        yield QualityWarning("Missing splits", "The dataset comes without {splits}.", {"splits": missing_splits})
    for split, counts in report["tools_by_split"].items():
        # A value holdout split contains only the tools that take those values, by design.
        if split == "train" or manifest.splits[split].origin == "values":
            continue
        if missing_tools := sorted(train_counts.keys() - counts.keys()):
            yield QualityWarning(
                "Untested tools",
                "{split} holds no rows for {tools}, so a model that always fails there can still score 100%.",
                {"split": split, "tools": missing_tools},
            )
        if sparse_tools := sorted(tool for tool, count in counts.items() if count < MIN_ROWS_PER_TOOL):
            yield QualityWarning(
                "Thin evidence",
                "In {split}, a score for {tools} rests on fewer than ten rows, too few to mean much.",
                {"split": split, "tools": sparse_tools},
            )


def _has_split(manifest: DatasetManifest, split: str) -> bool:
    aliases = {"val": ("val", "dev"), "test": ("test", "eval")}[split]
    return any(name.startswith(aliases) for name in manifest.splits)


def _check_train_overlap(manifest: DatasetManifest, report: DatasetReport) -> Iterator[QualityWarning]:
    for split, overlap_count in report["targets_in_train"].items():
        row_count = report["sizes"][split]
        if overlap_count > row_count / 2:
            yield QualityWarning(
                "Familiar answers",
                "In {split}, {known} of {rows} targets are also in train, "
                "so it hardly tests whether a model can write a new call.",
                {"split": split, "known": overlap_count, "rows": row_count},
            )
    for split, overlap_count in get_delexicalized_overlap(report).items():
        row_count = report["sizes"][split]
        if overlap_count > row_count / 2 and manifest.splits[split].origin != "values":
            yield QualityWarning(
                "Familiar wording",
                "In {split}, {known} of {rows} texts differ from a training text only in values and numbers, "
                "so it says little about other ways to ask.",
                {"split": split, "known": overlap_count, "rows": row_count},
            )


def _check_unseen_characters(report: DatasetReport) -> Iterator[QualityWarning]:
    for split, unseen in report["audit"]["unseen"].items():
        if unseen["count"]:
            yield QualityWarning(
                "Unknown characters",
                "In {split}, characters that train lacks ({characters}) become UNK in {rows} of the rows, "
                "and put {targets} of the targets out of the character tokenizer's reach.",
                {
                    "split": split,
                    "characters": unseen["characters"],
                    "rows": unseen["rows"],
                    "targets": unseen["unproducible_targets"],
                },
            )


def find_coverage_gaps(manifest: DatasetManifest, report: DatasetReport) -> list[QualityWarning]:
    """Return the kinds of input that the training data lacks, each with the failure to expect."""
    gaps = []
    if "none" not in map(manifest.roles.get, report["tools"]):
        message = (
            "No training row calls a tool that does nothing (one named {none}, or with that role), "
            "so expect a model to act on negated commands, remarks and unrelated speech too."
        )
        gaps.append(QualityWarning("Requests to ignore", message, {"none": NO_ACTION}))
    if manifest.is_generated:
        message = (
            "Every text comes from a sentence template, and none was collected from a person. "
            "Expect mistakes on wordings that the templates cannot say."
        )
        gaps.append(QualityWarning("Free wording", message, {}))
        noise_labels = {"typos": "typos", "case": "changes of case", "punctuation": "stray punctuation"}
        # Augmentation varies case and punctuation, but only its kind `noise` misspells words.
        is_augmented = dict.fromkeys(noise_labels, bool(manifest.widened)) | {"typos": "noise" in manifest.widened}
        if missing := [
            label for kind, label in noise_labels.items() if not (manifest.noise.get(kind) or is_augmented[kind])
        ]:
            message = f"Real input has {format_names(missing)}, which the generator does not add."
            gaps.append(QualityWarning("Noise", message, {}))
    if manifest.language and "multilingual" not in map(str.lower, manifest.language):
        message = "The texts are in {languages} only, so expect a model to fail in any other language."
        gaps.append(QualityWarning("Other languages", message, {"languages": manifest.language}))
    if low_coverage_arguments := [
        f"{tool}.{name}"
        for tool, arguments in sorted(report["arguments"].items())
        for name, argument in arguments.items()
        if "train" in argument["splits"]
        and argument["splits"]["train"]["distinct"]
        < min(MIN_DISTINCT_VALUES, _count_allowed_values(manifest, tool, name))
    ]:
        message = (
            "For {arguments}, train has fewer than fifty values where the schema allows more. "
            "A model may learn those by heart and fail on any other."
        )
        gaps.append(QualityWarning("Other values", message, {"arguments": low_coverage_arguments}))
    message = "The character tokenizer knows {characters} characters, those of train, and reads any other as UNK."
    gaps.append(QualityWarning("Other characters", message, {"characters": report["vocab_size"] - 3}))
    return gaps


def _count_allowed_values(manifest: DatasetManifest, tool: str, argument: str) -> float:
    schema = manifest.tools[tool].parameters.get("properties", {}).get(argument, {})
    if "const" in schema:
        return 1
    if "enum" in schema:
        return len(schema["enum"])
    if schema.get("type") == "integer":
        return schema.get("maximum", math.inf) - schema.get("minimum", -math.inf) + 1
    return 2 if schema.get("type") == "boolean" else math.inf
