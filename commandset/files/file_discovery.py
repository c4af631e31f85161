"""Expand directories, previous builds and Hub datasets into their data files and splits."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import yaml

from commandset.errors import InputError, quote_value
from commandset.files.built_dataset import (
    DATASET_EXPORT_FILE,
    StoredTools,
    attach_derived_counts,
    load_exported_tools,
    read_built_tables,
)
from commandset.files.column_mapping import normalize_column
from commandset.files.compression import get_format_suffix
from commandset.files.intake import Intake
from commandset.files.nlu import YAML_SUFFIXES, RasaYamlFile, is_rasa_yaml
from commandset.files.options import ReadOptions
from commandset.files.reading import DATA_SUFFIXES
from commandset.files.sources import (
    RowSource,
    SourceDataset,
    SourceLike,
    infer_source_splits,
    is_spec,
    resolve_row_sources,
)
from commandset.schema.tool import Tool
from commandset.storage.dataset import open_dataset_directory
from commandset.storage.manifest import CARD_FILE, MANIFEST_FILE, parse_manifest
from commandset.utils.row_schema import ANNOTATION_TYPES, normalize_split_name

type FileListing = list[tuple[str, str | None]]  # file names, each with its explicit split or None

# Files that `datasets` and commandset write next to the data files.
_METADATA_FILE_NAME = re.compile(r"(config|dataset_dict|dataset_infos?|state|export|manifest)\.json|cache-\w+\.arrow")


def _is_data_file(name: str) -> bool:
    """Return whether `name` may hold rows. Hidden files and Excel lock files do not; YAML is checked when read."""
    path = PurePosixPath(name)
    # Archives are listed so that they are rejected by name, and no split is silently lost.
    inner_path = path.with_suffix("") if path.suffix.lower() == ".zip" else path
    is_hidden = any(part.startswith((".", "__", "~$")) for part in path.parts)
    is_data = get_format_suffix(inner_path) in (*DATA_SUFFIXES, *YAML_SUFFIXES)
    return is_data and not is_hidden and not _METADATA_FILE_NAME.fullmatch(path.name)


def _load_default_config(card: Path, source: object) -> Any:
    """Return the config in `card` that `load_dataset` selects by default."""
    from huggingface_hub import metadata_load

    configs = (metadata_load(card) or {}).get("configs") or [{}]
    defaults = [config for config in configs if config.get("default") or config.get("config_name") == "default"]
    if len(configs) > 1 and not defaults:
        names = quote_value([config.get("config_name") for config in configs], 200)
        problem = f"its card has the configs {names}, and none is the default."
        raise InputError(f"{problem} Download one config, then pass its files or its directory.", source)
    return (defaults or configs)[0]


def _matches_glob(name: str, pattern: str) -> bool:
    """Match `name` like a shell: `*` does not cross directories unless `pattern` contains `**`."""
    if "**" in pattern:
        return fnmatchcase(name, pattern.replace("**/", "*"))
    return name.count("/") == pattern.count("/") and fnmatchcase(name, pattern)


def _get_split_patterns(config: Any) -> list[tuple[str | None, str]]:
    """Return the (split or None, glob pattern) pairs of `config`."""
    entries, pairs = config.get("data_files") or "**", []
    for entry in entries if isinstance(entries, list) else [entries]:
        split, paths = (
            (normalize_split_name(entry["split"]), entry["path"]) if isinstance(entry, dict) else (None, entry)
        )
        for path in paths if isinstance(paths, list) else [paths]:
            pairs.append((split, PurePosixPath(config.get("data_dir") or "", path).as_posix()))
    return pairs


def select_data_files(names: list[str], card: Path | None, source: object) -> FileListing:
    """Return the data files among `names`, each with the split that `card` assigns to it."""
    try:
        patterns = _get_split_patterns(_load_default_config(card, source) if card else {})
    except InputError as error:
        raise error.with_location(source) from None
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        problem = f"the `configs` of its card cannot be read ({quote_value(str(error))})."
        raise InputError(f"{problem} Correct them, or name the files.", source) from None
    data_files, listing = sorted(filter(_is_data_file, names)), []
    for split, pattern in patterns:
        if not (matched := [(name, split) for name in data_files if _matches_glob(name, pattern)]):
            detail = "" if pattern == "**" else f" that matches its card's {quote_value(pattern)}"
            raise InputError(f"it holds no data file ({', '.join(DATA_SUFFIXES)}){detail}.", source)
        listing += matched
    data_directories = {parent for name, _ in listing for parent in PurePosixPath(name).parents[:-1]}
    for name in map(PurePosixPath, names):
        if name.name in (MANIFEST_FILE, DATASET_EXPORT_FILE) and name.parent in data_directories:
            problem = f"its subdirectory {quote_value(str(name.parent))} is a build or export and may duplicate rows."
            raise InputError(f"{problem} Pass only that directory, or only the other files.", source)
    return list(dict.fromkeys(listing))


def is_built_dataset(source: SourceLike) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source, MANIFEST_FILE).exists()


@contextmanager
def _wrap_hub_errors(repo_id: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The libraries have no common exception base class.
        raise InputError(
            f"there is no such file or directory, and it could not be loaded from the Hub ({error}). "
            "Check the name, and `hf auth login` if it is private.",
            repo_id,
        ) from None


def _download_dataset(repo_id: str) -> tuple[Path, FileListing | None]:
    """Download `repo_id`, and return its cache directory and its data files, or None for those of a build."""
    from huggingface_hub import dataset_info, hf_hub_download

    def download_file(name: str) -> Path:
        return Path(hf_hub_download(repo_id, name, repo_type="dataset", revision=info.sha))

    with _wrap_hub_errors(repo_id):
        info = dataset_info(repo_id)
        names = [file.rfilename for file in info.siblings or ()]
        if MANIFEST_FILE in names and b'"content_digest"' in (content := download_file(MANIFEST_FILE).read_bytes()):
            for split in parse_manifest(content, repo_id).splits.values():
                for name in split.files:
                    download_file(name)
            return download_file(MANIFEST_FILE).parent, None
        if DATASET_EXPORT_FILE in names:
            download_file(DATASET_EXPORT_FILE)
        listing = select_data_files(names, download_file(CARD_FILE) if CARD_FILE in names else None, repo_id)
        roots = [download_file(name).parents[name.count("/")] for name, _ in listing]
    return roots[0], listing


def _list_directory(directory: Path) -> FileListing:
    names = [path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file()]
    return select_data_files(names, directory / CARD_FILE if CARD_FILE in names else None, directory)


def _list_shard_sources(source: RowSource, dataset: SourceDataset) -> list[RowSource]:
    directory = open_dataset_directory(dataset.root)
    manifest = directory.manifest
    dataset, tools = replace(dataset, manifest=manifest), StoredTools.from_dataset(directory).to_tools(directory.path)
    # Shards have fixed columns, so the column options for the user's files can only exclude annotations.
    ignored_columns = [name for name in source.options.ignore_columns if normalize_column(name) in ANNOTATION_TYPES]
    options = ReadOptions(resplit=source.options.resplit, ignore_columns=ignored_columns)
    return [
        replace(
            source,
            content=shard,
            options=options,
            split=source.split or (None if options.resplit else normalize_split_name(split)),
            dataset=dataset,
            tools=tools,
        )
        for split in manifest.splits
        for shard in directory.get_shard_paths(split)
    ]


def _apply_card_split(file: RowSource, split: str | None) -> RowSource:
    """Apply the card's `split` unless the user set one. A row's explicit split also overrides `train`."""
    if file.split or file.options.resplit:
        return file
    return replace(file, inferred_split=split) if split == "train" else replace(file, split=split)


def _expand_source(source: RowSource) -> list[RowSource]:
    if isinstance(source.content, str):
        name, (root, listing) = source.content, _download_dataset(source.content)
    elif isinstance(source.content, Path) and source.content.is_dir():
        name, root = source.content.resolve().name, source.content
        listing = None if is_built_dataset(root) else _list_directory(root)
    else:
        return [source]
    dataset = SourceDataset(name, root, source.split)
    if listing is None:
        return _list_shard_sources(source, dataset)
    # The Hub names any unsplit dataset `train`, which must not prevent a test split.
    has_splits = any(split != "train" for _, split in listing) or (root / DATASET_EXPORT_FILE).is_file()
    files = [
        _apply_card_split(replace(source, content=root / file, dataset=dataset), split if has_splits else None)
        for file, split in listing
        if Path(file).suffix.lower() not in YAML_SUFFIXES or is_rasa_yaml(root / file)
    ]
    if not files:
        raise InputError(f"it holds no data file ({', '.join(DATA_SUFFIXES)}).", source.content)
    return files


def _merge_rasa_synonyms(sources: list[RowSource]) -> list[RowSource]:
    """Share synonyms among the Rasa files in `sources`, which may define them apart from the examples."""
    paths = {index: source.content for index, source in enumerate(sources) if isinstance(source.content, Path)}
    paths = {index: path for index, path in paths.items() if is_rasa_yaml(path)}
    if len(paths) < 2:
        return sources
    files = {index: RasaYamlFile(str(path), sources[index].options.encoding) for index, path in paths.items()}
    synonyms = tuple(dict.fromkeys(pair for file in files.values() for pair in file.synonyms))
    merged = [
        replace(source, options=replace(source.options, synonyms=synonyms)) if index in files else source
        for index, source in enumerate(sources)
        if index not in files or files[index].examples
    ]
    return merged or sources


def expand_sources(sources: Sequence[RowSource]) -> list[RowSource]:
    """Return `sources` with each directory and Hub id replaced by its data files."""
    files = [file for source in sources for file in _expand_source(source)]
    return [
        attach_derived_counts(replace(file, tools=file.tools or load_exported_tools(file.content)))
        if isinstance(file.content, Path)
        else file
        for file in _merge_rasa_synonyms(files)
    ]


def read_split_tables(
    sources: Sequence[SourceLike], options: ReadOptions, tools: Mapping[str, Tool], intake: Intake | None = None
) -> Iterator[pa.Table]:
    """Yield every row of `sources` with its preassigned split, if any. Rows of a build are yielded as stored."""
    raw_sources: list[SourceLike] = []
    for source in sources:
        if is_built_dataset(source):
            yield from read_built_tables(open_dataset_directory(str(source)), options)
        elif is_spec(source):
            raise InputError("a spec has no splits yet. Build it, then pass the output directory.", source)
        else:
            raw_sources.append(source)
    files, intake = expand_sources(resolve_row_sources(raw_sources, options)), intake or Intake()
    # A single file argument is the entire dataset, so its name implies no split.
    is_single_file = len(files) == 1 == len(sources) and not files[0].dataset
    for file in files if is_single_file else infer_source_splits(files):
        yield from file.read_tables(tools, intake)
    # The callers print no summary, and rows must not be dropped silently.
    for note in intake.notes if intake.unusable or intake.not_checked else ():
        logging.getLogger("commandset").warning("%s", note)
