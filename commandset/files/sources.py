"""Resolve source arguments to `RowSource` objects, and infer splits from paths so no test file is trained on."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.files.compression import get_format_suffix
from commandset.files.intake import Intake
from commandset.files.nlu import is_rasa_yaml
from commandset.files.options import ReadOptions
from commandset.files.reading import DATA_SUFFIXES, read_file, read_rows
from commandset.files.review import ReviewSummary
from commandset.files.split_detection import (
    canonicalize_split,
    guess_split_name,
    has_only_split_words,
    infer_split_name,
    parse_shard_split,
)
from commandset.schema.tool import Tool
from commandset.spec.loader import BUILTIN_SPEC_NAMES, SPEC_SUFFIXES, DatasetSpec
from commandset.storage.dataset import is_hub_id
from commandset.storage.manifest import DatasetManifest, DerivedRowCounts
from commandset.utils.arrays import Mask
from commandset.utils.row_schema import normalize_split_name

UNKNOWN_AUGMENTATION = "unknown"  # the `augmentation` of an augmented row whose kind was not recorded

# A name or path, "SPLIT=path", a loaded spec, rows, or a mapping from split to either.
SourceLike = str | os.PathLike[str] | DatasetSpec | Iterable[Mapping[str, Any]] | Mapping[str, Any]


@dataclass(frozen=True)
class SourceDataset:
    """The directory, previous build or Hub dataset that a file belongs to."""

    name: str  # as passed on the command line, without parent directories
    root: Path  # the directory that contains its files
    split: str | None  # the split that the user assigned to the entire dataset
    manifest: DatasetManifest | None = None  # set if it is a previous build


@dataclass(frozen=True)
class RowSource:
    """One source of rows: a data file, a directory, a Hub id, or Python rows."""

    # A Path or rows. Before `expand_sources`, it may also be a directory, or a Hub id as a string.
    content: Any
    options: ReadOptions
    split: str | None = None  # applies to every row, overriding any split column
    inferred_split: str | None = None  # from the file's path, for rows without an explicit split
    split_directory: Path | None = None  # the directory whose name determined `inferred_split`, if any
    dataset: SourceDataset | None = None
    tools: Mapping[str, Tool] = field(default_factory=dict)  # the tools stored with the file
    is_in_spec: bool = False
    derived_counts: DerivedRowCounts = field(default_factory=DerivedRowCounts)  # of the shard's build
    # Which rows of the shard are augmented, if its build has no `augmentation` column to record that.
    is_augmented: Mask | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        """Return the part of the path that is safe to publish."""
        if not isinstance(self.content, Path):
            return self.split or "rows"
        if self.dataset:
            return f"{self.dataset.name}/{self.content.relative_to(self.dataset.root).as_posix()}"
        return self.content.relative_to((self.split_directory or self.content).parent).as_posix()

    @property
    def cli_argument(self) -> str:
        """Return the command-line argument that selects this source."""
        source = self.dataset or self
        return f"{source.split}={source.name}" if source.split else source.name

    def format_split_counts(self, row_counts: Mapping[str | None, int]) -> str:
        """Return the summary note for `row_counts`, which maps each split, or None, to its number of rows."""
        parts = [f"{count:,} for {canonicalize_split(split)}" for split, count in row_counts.items() if split]
        parts += [f"{row_counts[None]:,} to be divided among the splits"] if None in row_counts else []
        is_inferred = self.inferred_split in {*row_counts} - {None}
        reason = ", inferred from its path (--resplit disables this)" if is_inferred else ""
        return f"Rows read from {self.name}: {', '.join(parts)}{reason}."

    def read_tables(
        self, tools: Mapping[str, Tool], intake: Intake | None = None, review: ReviewSummary | None = None
    ) -> Iterator[pa.Table]:
        """Yield the rows with their splits applied. `tools` override the stored tools of the same name."""
        tools = {**self.tools, **tools} if self.tools else tools
        options = replace(self.options, resplit=True) if self.split else self.options
        if isinstance(self.content, Path):
            tables = read_file(self.content, options, tools, intake, review)
        else:
            tables = read_rows(self.content, self.name, options, tools, intake, review)
        for table in tables:
            splits = pa.repeat(pa.scalar(self.split), len(table)) if self.split else table["split"]
            splits = splits.fill_null(self.inferred_split) if self.inferred_split else splits
            yield self.label_augmented_rows(table.set_column(table.column_names.index("split"), "split", splits))

    def label_augmented_rows(self, table: pa.Table) -> pa.Table:
        """Return `table`, which holds rows of this source, with an `augmentation` column if `is_augmented` is set."""
        if self.is_augmented is None:
            return table
        kinds = pc.if_else(self.is_augmented[table["line"].to_numpy() - 1], UNKNOWN_AUGMENTATION, None)
        return table.append_column("augmentation", kinds)


def is_spec(source: SourceLike) -> bool:
    """Return whether `source` is a loaded spec, a built-in spec name, or a spec file that is not Rasa data."""
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, DatasetSpec)
    if source in BUILTIN_SPEC_NAMES:
        return True
    paths = [Path(source), Path(os.fspath(source).split("=", 1)[-1])]
    return paths[0].suffix.lower() in SPEC_SUFFIXES and not any(map(is_rasa_yaml, paths))


def is_hub_dataset(name: object, base_directory: Path = Path()) -> bool:
    """Return whether `name` is a Hub dataset id and not a misspelled path relative to `base_directory`."""
    path = base_directory / str(name)
    is_file_name = get_format_suffix(path) in (*DATA_SUFFIXES, *SPEC_SUFFIXES)
    return is_hub_id(name) and not (is_file_name or path.parent.is_dir())


def _resolve_row_source(source: Any, options: ReadOptions, split: str | None = None) -> RowSource:
    if not isinstance(source, str | os.PathLike):
        if not isinstance(source, Iterable | pa.Table):
            raise InputError(f"{quote_value(source)} is not a source. Pass a path, or rows with text and target.")
        return RowSource(source, options, split)
    path = Path(source)
    if split is None and isinstance(source, str) and "=" in source and not path.exists():
        name, file = source.split("=", 1)
        return _resolve_row_source(file if is_hub_dataset(file) else Path(file), options, normalize_split_name(name))
    if isinstance(source, str) and is_hub_dataset(source):
        return RowSource(source, options, split)
    if not (path.is_file() or path.is_dir()) or source == "":
        raise InputError(
            f"there is no such file. Name a data file ({', '.join(DATA_SUFFIXES)}), a directory, a Hub id, "
            f"a .yaml spec, or {' or '.join(BUILTIN_SPEC_NAMES)}.",
            source,
        )
    return RowSource(path, options, split)


def resolve_row_sources(sources: Iterable[SourceLike], options: ReadOptions) -> list[RowSource]:
    """Return one `RowSource` per item of `sources`, or one per split if the item is a mapping."""
    resolved = []
    for source in sources:
        if isinstance(source, Mapping):
            # An empty split is treated as absent.
            splits = {name: rows for name, rows in source.items() if not isinstance(rows, Sized) or len(rows)}
            for name, rows in splits.items():
                resolved.append(_resolve_row_source(rows, options, normalize_split_name(str(name))))
        else:
            resolved.append(_resolve_row_source(source, options))
    return [replace(source, split=None) for source in resolved] if options.resplit else resolved


def _to_absolute_path(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  # `resolve` would follow symlinks and change names


def _get_stem(path: Path) -> str:
    """Return the name of `path` without its suffix, or without both suffixes of a name like `test.jsonl.gz`."""
    inner_path = path.with_suffix("")
    return inner_path.stem if inner_path.suffix.lower() in DATA_SUFFIXES else inner_path.name


class _SplitDirectoryFinder:
    """Identifies directories that represent a split, such as `test/` next to `train/`."""

    def __init__(self, paths: list[Path], *, has_other_rows: bool) -> None:
        directories = {_to_absolute_path(path).parent for path in paths}
        self.sibling_roots = directories | {
            path.parent for path in directories if infer_split_name(path.name) == "train"
        }
        # A directory that contains every source does not distinguish them. Rows without a file are outside it.
        ancestors = [{path, *path.parents} for path in directories]
        excluded = directories if has_other_rows else set()
        self.common_ancestors = set.intersection(*ancestors) - excluded if ancestors else set()

    def find_directory(self, path: Path) -> Path | None:
        """Return the parent or grandparent of `path` that is named after a split, or None."""
        # Only directories in the path as passed are considered, so the working directory is never matched.
        for parent in path.parents[:2]:
            absolute_parent = _to_absolute_path(parent)
            if absolute_parent in self.common_ancestors:
                continue
            # Unless they are next to other sources, `dev/` and `tests/` are probably project directories.
            is_unambiguous = has_only_split_words(parent.name) and parent.name not in ("dev", "tests")
            if (is_unambiguous or absolute_parent.parent in self.sibling_roots) and infer_split_name(parent.name):
                return parent
        return None


def _can_infer_split(source: RowSource) -> bool:
    return isinstance(source.content, Path) and not (source.split or source.inferred_split or source.options.resplit)


def _infer_path_split(source: RowSource, finder: _SplitDirectoryFinder) -> RowSource:
    file_split = infer_split_name(_get_stem(source.content))
    if file_split in (None, "train") and (directory := finder.find_directory(source.content)):
        return replace(source, inferred_split=infer_split_name(directory.name), split_directory=directory)
    return replace(source, inferred_split=file_split)


def _resolve_ambiguous_split(path: Path, *, has_training_file: bool) -> str | None:
    """Return the split of a `path` like `dev_commands.csv`, which is ambiguous unless there is a training file."""
    split = guess_split_name(_get_stem(path))
    if has_training_file:
        return split or parse_shard_split(_get_stem(path))
    if split:
        raise InputError(
            f"its name may mean that its rows are for evaluation. If so, name it as val={path} "
            "(in a spec, `split: val`). If not, pass --resplit (in a spec, `resplit: true`) or rename it.",
            path,
        )
    return None


def infer_source_splits(
    sources: Sequence[RowSource], *, spec_path: Path | None = None, has_other_rows: bool = False
) -> list[RowSource]:
    """Set `inferred_split` from paths. `has_other_rows` is true if some rows, like `default`, have no user file."""
    files = [source.content for source in sources if isinstance(source.content, Path)]
    finder = _SplitDirectoryFinder([*files, *filter(None, [spec_path])], has_other_rows=has_other_rows)
    inferred = [_infer_path_split(source, finder) if _can_infer_split(source) else source for source in sources]
    if len(sources) == 1 and not (has_other_rows or spec_path):
        return inferred
    has_training_file = any("train" in (source.split, source.inferred_split) for source in inferred)
    return [
        replace(source, inferred_split=_resolve_ambiguous_split(source.content, has_training_file=has_training_file))
        if _can_infer_split(source)
        else source
        for source in inferred
    ]
