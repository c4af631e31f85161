"""`build`, which runs the stages in sequence: generate and read, correct, split, augment, audit and write."""

import gc
import operator
import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from commandset.errors import InputError, quote_value
from commandset.files.built_dataset import merge_source_builds, merge_stored_tools, reject_leaked_steps
from commandset.files.file_discovery import expand_sources
from commandset.files.intake import Intake
from commandset.files.options import ReadOptions
from commandset.files.sources import (
    RowSource,
    SourceLike,
    infer_source_splits,
    is_hub_dataset,
    is_spec,
    resolve_row_sources,
)
from commandset.generation.generator import SpecRowGenerator, load_spec
from commandset.generation.noise import NoiseInjector
from commandset.pipeline.annotation import fill_missing_spans, pin_augmented_rows
from commandset.pipeline.corrections import LabelCorrector
from commandset.pipeline.dataset_writer import write_dataset
from commandset.spec.language_packs import create_number_parser
from commandset.spec.loader import DatasetSpec, parse_spec_strict
from commandset.spec.models import AugmentationSpec
from commandset.spec.yaml_document import YamlDocument
from commandset.splitting.deduplication import validate_conflict_policy
from commandset.splitting.splitter import split_rows
from commandset.storage.atomic_write import validate_output_directory
from commandset.storage.manifest import DATASET_FILE_PATTERN, MANIFEST_FILE, DatasetManifest, DatasetReport, SourceInfo
from commandset.storage.row_store import RowStore
from commandset.utils.resources import set_gc_threshold


def _iter_spec_sources(spec: DatasetSpec, options: ReadOptions) -> Iterator[RowSource]:
    for file_index, file in enumerate(spec.model.files):
        assert spec.path
        path = spec.path.parent / file.path
        is_on_hub = is_hub_dataset(file.path, spec.path.parent)
        if not (path.is_file() or path.is_dir() or is_on_hub):
            problem = f"there is no file {quote_value(file.path)}. Paths start from the spec's directory."
            raise spec.document.create_error(problem, ("files", file_index))
        file_options = file.model_dump(include={field.name for field in fields(ReadOptions)}, exclude_unset=True)
        file_options["ignore_columns"] = (*options.ignore_columns, *file.ignore_columns)
        yield RowSource(file.path if is_on_hub else path, replace(options, **file_options), file.split, is_in_spec=True)


def resolve_sources(sources: Iterable[SourceLike], options: ReadOptions) -> tuple[DatasetSpec, list[RowSource]]:
    """Return the spec among `sources` (empty if there is none) and the row sources, starting with its files."""
    sources = list(sources) or ["default"]
    specs: list[Any] = [source for source in sources if is_spec(source)]
    if len(specs) > 1:
        raise InputError(f"a build takes one spec, and {len(specs)} are named. Merge them, or build each alone.")
    if not specs:
        spec = parse_spec_strict(YamlDocument("the defaults"))
    else:
        spec = specs[0] if isinstance(specs[0], DatasetSpec) else load_spec(specs[0])
    other_sources = resolve_row_sources((source for source in sources if not is_spec(source)), options)
    return spec, _infer_source_splits(expand_sources([*_iter_spec_sources(spec, options), *other_sources]), spec)


def _infer_source_splits(sources: list[RowSource], spec: DatasetSpec) -> list[RowSource]:
    has_sentences = any(tool.sentences for tool in spec.model.tools.values())
    named = infer_source_splits(
        sources,
        spec_path=spec.path if has_sentences and not spec.is_builtin else None,
        has_other_rows=(has_sentences and spec.is_builtin)
        or not all(isinstance(source.content, Path) for source in sources),
    )
    splits = {source.inferred_split for source in named}
    # Inferred splits are ignored if they keep nothing out of train, or if they put all rows in one split.
    return sources if splits <= {"train", None} or (len(splits) == 1 and not has_sentences) else named


ProgressCallback = Callable[[str, int, int | None], None]  # (stage, completed rows, total rows or None)


@dataclass(frozen=True)
class BuildResult:
    """The result of `build`.

    Attributes:
        folder: The dataset directory.
        manifest: The content of manifest.json.
        report: The content of report.json.
    """

    folder: Path
    manifest: DatasetManifest
    report: DatasetReport


def _get_spec_filename(spec: DatasetSpec) -> str:
    return Path(spec.document.source).name


def _format_build_command(
    spec: DatasetSpec, rows: list[RowSource], options: ReadOptions, seed: int, flags: list[str]
) -> str | None:
    """Return the command that repeats this build in a directory with its sources, or None if there is none."""
    named = [source for source in rows if not source.is_in_spec]
    if spec.has_overrides or not all(isinstance(source.content, Path) for source in named):
        return None
    arguments = [_get_spec_filename(spec)] if spec.path else []
    arguments += dict.fromkeys(source.cli_argument for source in named)
    for field in fields(options):
        value, flag = getattr(options, field.name), "--" + field.name.replace("_", "-")
        if isinstance(value, tuple | list):
            arguments += [argument for item in value for argument in (flag.removesuffix("s"), item)]
        elif value != field.default:
            arguments += [flag] if value is True else [flag, value]
    return shlex.join(["commandset", "build", *arguments, *flags, "--seed", str(seed), "-o", "DIR"])


def _get_source_info(source: RowSource, previous_infos: list[SourceInfo]) -> SourceInfo:
    """Return the manifest entry of `source`. The files of one directory or Hub dataset share one entry."""
    name = f"{source.dataset.name}/" if source.dataset else source.name
    is_shared = source.dataset and previous_infos and previous_infos[-1].name == name
    kind: Any = "file" if isinstance(source.content, Path) else "rows"
    info = previous_infos[-1] if is_shared else SourceInfo(name=name, kind=kind, rows=0)
    info.widened = max(info.widened, source.derived_counts.widened)
    info.sequences = max(info.sequences, source.derived_counts.sequences)
    return info


def _select_annotation_columns(spec: DatasetSpec, sources: list[RowSource], *, with_spans: bool) -> list[str]:
    """Return which of `augmentation` and `spans` the dataset gets. Augmented rows of `sources` keep both."""
    is_augmented = bool(spec.model.widen) or any(source.derived_counts.widened for source in sources)
    names = ["augmentation", "spans"] if is_augmented else ["spans"] if with_spans or spec.model.spans else []
    for index, name in enumerate(spec.model.columns):
        if name in names:
            problem = f"this build has its own column {quote_value(name)}. Remove that argument from `columns`."
            raise spec.document.create_error(problem, ("columns", index))
    return names


def _validate_sources_not_overwritten(sources: list[RowSource], output_directory: Path) -> None:
    resolved_directory = output_directory.resolve()
    for path in (source.content for source in sources if isinstance(source.content, Path)):
        # Both a symlink and the file that it points to could be replaced.
        for resolved_path in (path.parent.resolve() / path.name, path.resolve()):
            if resolved_path.is_relative_to(resolved_directory) and DATASET_FILE_PATTERN.fullmatch(
                resolved_path.relative_to(resolved_directory).as_posix()
            ):
                raise InputError(
                    f"this file is part of the build in {output_directory}, which this build would replace. "
                    "Name another directory with -o.",
                    path,
                )


@set_gc_threshold()
def build(
    *sources: SourceLike,
    output: str | os.PathLike[str],
    seed: int | None = None,
    on_conflict: Literal["refuse", "drop"] | None = None,
    widen: bool | None = None,
    spans: bool = False,
    language: str | None = None,
    progress: ProgressCallback | None = None,
    **read_options: Any,
) -> BuildResult:
    """Build a dataset that is checked for leaks and conflicting labels.

    Args:
        *sources: At most one spec ("default", "robust" or a path), and any number of data files, directories, earlier
            builds, Hub ids, "SPLIT=path" strings, iterables of rows, `Dataset`s or mappings from split name to rows.
            With no source, "default" is built.
        output: The dataset directory. It must be new, empty or an earlier build, which is replaced atomically.
        seed: Overrides the seed of the spec.
        on_conflict: Overrides whether a text with two targets is an error ("refuse") or is left out ("drop").
        widen: Overrides whether the train split gets data augmentation.
        spans: Whether to add the `spans` column, which a widened build always has.
        language: Overrides the language code of the spec.
        progress: Called with the stage name, the completed row count, and the total row count or None.
        **read_options: Fields of `ReadOptions`, such as `text_column`, `resplit` and `skip_unusable`.

    Returns:
        The directory, manifest and report of the dataset.

    Raises:
        InputError: A source or option is invalid, or `output` cannot be replaced. Nothing is written.
    """
    output_directory, options = Path(output), ReadOptions(**read_options)
    validate_output_directory(output_directory, MANIFEST_FILE)
    spec, row_sources = resolve_sources(sources, options)
    _validate_sources_not_overwritten(row_sources, output_directory)
    overrides: dict[str, Any] = {"language": [language]} if language else {}
    if widen is not None:
        overrides["widen"] = (spec.model.widen or AugmentationSpec()) if widen else None
    spec = replace(spec, model=spec.model.model_copy(update=overrides))
    flags = [
        *(["--on-conflict", on_conflict] if on_conflict else []),
        *([] if widen is None else ["--widen" if widen else "--no-widen"]),
        *(["--spans"] if spans else []),
        *(["--language", language] if language else []),
    ]
    validate_conflict_policy(on_conflict := on_conflict or spec.model.on_conflict)
    seed = spec.model.seed if seed is None else operator.index(seed)
    annotation_names = _select_annotation_columns(spec, row_sources, with_spans=spans)
    generator = SpecRowGenerator(spec, seed, with_spans=bool(annotation_names))
    spec = merge_source_builds(spec, row_sources)
    report_progress: ProgressCallback = progress or (lambda *_: None)
    infos: list[SourceInfo] = []
    intake = Intake()
    corrector = LabelCorrector(row_sources, spec.tools, is_single_source=len(row_sources) == 1 and not spec.path)
    expected_row_count = None if row_sources else sum(generator.requested_row_counts.values())

    def count_rows(tables: Iterable[pa.Table], info: SourceInfo) -> Iterator[pa.Table]:
        if not infos or infos[-1] is not info:
            infos.append(info)
        for table in tables:
            info.rows += len(table)
            report_progress("Collecting rows", sum(source.rows for source in infos), expected_row_count)
            yield table

    def read_sources(sources: Iterable[RowSource]) -> Iterator[pa.Table]:
        for source in sources:
            info = _get_source_info(source, infos)
            split_counts: Counter[str | None] = Counter()
            for table in count_rows(map(pin_augmented_rows, corrector.read_tables(source, intake)), info):
                split_counts.update(dict(pair.values() for pair in table["split"].value_counts().to_pylist()))
                yield table
            if info.kind == "file" and split_counts:
                intake.notes.append(source.format_split_counts(split_counts))

    def iter_tables() -> Iterator[pa.Table]:
        if spec.path:
            info = SourceInfo(name=_get_spec_filename(spec), kind="builtin" if spec.is_builtin else "spec", rows=0)
            yield from count_rows(corrector.apply_corrections(generator.generate_tables()), info)
        # Review files are read last, because they override all other labels, including those of templates.
        data_source_count = len(corrector.sources) - len(corrector.get_review_counts())
        detector = generator.create_ambiguity_detector()
        for table in read_sources(corrector.sources[:data_source_count]):
            yield table
            yield from corrector.apply_corrections(detector.observe_table(table))
        yield from corrector.apply_corrections(detector.flush_batch())
        yield from read_sources(corrector.sources[data_source_count:])
        if not any(info.rows for info in infos):
            corrector.validate_reviews_checked()
        report_progress("Splitting", 0, None)

    with RowStore() as store:
        noise = NoiseInjector(generator.vocabulary, spec.model.language)
        tables = iter_tables()
        if annotation_names:
            tables = fill_missing_spans(tables, create_number_parser(spec.model.language))
        split_result = split_rows(
            tables, store, spec, seed, noise, on_conflict=on_conflict, inline_tool_names=intake.offered.names
        )
        reject_leaked_steps(row_sources, split_result.statistics["left_out"])
        statistics = split_result.statistics.copy()
        statistics["notes"] = [*statistics["notes"], *generator.notes, *intake.notes]
        statistics["unusable"] = dict(intake.unusable.most_common())
        if review_counts := corrector.get_review_counts():
            statistics["reviews"] = review_counts
        split_index = replace(split_result.split_index, columns=("text", "target", *annotation_names))
        split_result = replace(split_result, split_index=split_index, statistics=statistics)
        if spec.model.widen or spec.model.sequences:
            # Imported here, so that other builds start faster.
            from commandset.augmentation.augmenter import add_derived_rows, compute_max_derived_rows

            max_row_count = compute_max_derived_rows(split_result, spec)
            with set_gc_threshold(1_000_000):  # Augmentation allocates very many small containers.
                split_result = add_derived_rows(
                    split_result,
                    spec,
                    generator.mapped_arguments,
                    seed,
                    lambda row_count: report_progress("Widening", row_count, max_row_count),
                )
            gc.collect(1)  # Free the paraphrase cache before the rows are written.
        manifest, report = write_dataset(
            output_directory,
            split_result,
            spec,
            seed=seed,
            sources=infos,
            source_tools=merge_stored_tools(row_sources) | intake.offered.merge_tools(),
            command=_format_build_command(spec, row_sources, options, seed, flags),
            on_progress=lambda row_count: report_progress(
                "Checking and writing", row_count, split_result.statistics["written"]
            ),
        )
    return BuildResult(output_directory, manifest, report)
