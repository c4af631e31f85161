"""Read-only inspection of existing rows: `audit`, `audit_splits`, `dataset_report` and `show`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from commandset.errors import InputError, quote_value
from commandset.evaluation.records import DEFAULT_SPLIT_NAME
from commandset.files.file_discovery import is_built_dataset, read_split_tables
from commandset.files.options import ReadOptions
from commandset.files.sources import SourceLike, is_spec
from commandset.files.split_detection import canonicalize_split
from commandset.generation.generator import SpecRowGenerator
from commandset.pipeline.build import resolve_sources
from commandset.reporting.audit import build_audit_result, build_dataset_report
from commandset.reporting.statistics import DatasetStatistics
from commandset.schema.argument_table import ParsedTargets
from commandset.spec.loader import parse_spec_strict
from commandset.spec.yaml_document import YamlDocument
from commandset.splitting.holdout_values import HoldoutValueMatcher, is_text_value
from commandset.splitting.row_index import validate_split_count
from commandset.storage.dataset import open_dataset_directory
from commandset.storage.manifest import AuditResult, DatasetReport
from commandset.storage.row_store import RowStore, SplitIndex
from commandset.utils.arrays import Indices, group_indices_by_label
from commandset.utils.hashing import hash_strings, hash_with_seed


@contextmanager
def _store_splits(tables: Iterable[pa.Table], *, is_single_source: bool = False) -> Iterator[SplitIndex]:
    """Store `tables` by split. With `is_single_source`, if no row has a split, all rows form the split `all`."""
    rows_by_split: dict[str, list[Indices]] = {"train": []}
    unassigned_row = None
    with RowStore() as store:
        for table in tables:
            if table["split"].null_count and not unassigned_row:
                unassigned_row = table.filter(table["split"].is_null()).slice(0, 1).to_pylist()[0]
            rows = store.add_table(table)
            split_column = table["split"].fill_null(DEFAULT_SPLIT_NAME).combine_chunks().dictionary_encode()
            for code, indices in group_indices_by_label(split_column.indices.to_numpy()):
                name = split_column.dictionary[code].as_py()
                name = "train" if canonicalize_split(name) == "train" else name
                rows_by_split.setdefault(name, []).append(rows[indices])
            if unassigned_row and (not is_single_source or sum(map(bool, rows_by_split.values())) > 1):
                text = quote_value(unassigned_row["text"])
                message = f"{text} is in no split. Fill a `split` column, or pass NAME=FILE."
                raise InputError(message, unassigned_row["source"], unassigned_row["line"])
            validate_split_count(rows_by_split, hint="Name the right column with --split-column.")
        if not len(store):
            raise InputError("there are no rows to audit. Name a file, a directory or a Hub id.")
        yield SplitIndex(store, {name: np.concatenate(parts) for name, parts in rows_by_split.items() if parts})


def _find_holdout_mentions(splits: SplitIndex, holdouts: list[dict[str, list[Any]]]) -> list[int]:
    """Return the indices within train of the rows whose text or target contains a text value of `holdouts`.

    Numbers are omitted: without the spec's ranges, a held-out number cannot be told from another argument's.
    """
    holdout_specs = {
        f"holdout_{index}": {"args": {arg: text_values}}
        for index, (arg, values) in enumerate(item for holdout in holdouts for item in holdout.items())
        if (text_values := list(filter(is_text_value, values)))
    }
    if not holdout_specs or "train" not in splits.row_indices:
        return []
    matcher = HoldoutValueMatcher(parse_spec_strict(YamlDocument("the manifest", {"holdout": holdout_specs})))
    return np.flatnonzero(splits.store.compute_column(matcher.match_rows)[splits.row_indices["train"]]).tolist()


def audit(
    *sources: SourceLike, progress: Callable[[str, int, int], None] | None = None, **read_options: Any
) -> AuditResult:
    """Check rows that are already split for leaks and conflicts.

    Args:
        *sources: Dataset directories, Hub ids, data files, "SPLIT=path" pairs or in-memory rows.
        progress: Called with the stage name, the number of rows processed and the total.
        **read_options: Fields of `ReadOptions`.

    Returns:
        The object that `commandset audit --json` prints. Its `ok` is false if there is a leak or a conflict.

    Raises:
        InputError: A source is a spec or is invalid, there are no rows, or a row has no split. A single source
            that assigns no splits at all is accepted, and audited as the split `all`.
    """
    manifests = [open_dataset_directory(str(source)).manifest for source in sources if is_built_dataset(source)]
    holdouts = [split.held_out for manifest in manifests for split in manifest.splits.values() if split.held_out]
    tables = read_split_tables(sources, ReadOptions(**read_options), {})
    with _store_splits(tables, is_single_source=len(sources) == 1) as splits:
        report_progress, total = progress or (lambda *_: None), sum(splits.sizes.values())
        statistics = DatasetStatistics(splits, holdout_values=holdouts)
        statistics.scan_all_chunks(lambda count: report_progress("Auditing", count, total))
        mention_indices = _find_holdout_mentions(splits, holdouts)
        statistics.holdout_leak_indices = sorted({*statistics.holdout_leak_indices, *mention_indices})
        return build_audit_result(statistics)


def audit_splits(splits: Mapping[str, Any], **read_options: Any) -> AuditResult:
    """Run `audit` on in-memory splits.

    Args:
        splits: A `DatasetDict`, or any mapping from split name to rows with `text` and `target`.
        **read_options: Fields of `ReadOptions`.

    Returns:
        The result of `audit`.

    Raises:
        InputError: A row is invalid, or there are no rows.
    """
    return audit(splits, **read_options)


def dataset_report(splits: Mapping[str, Any], tokenizer: Any = None) -> DatasetReport:
    """Compute the statistics of in-memory splits.

    Args:
        splits: A `DatasetDict`, or any mapping from split name to rows with `text` and `target`.
        tokenizer: A character tokenizer that supplies the vocabulary. The default is the characters of train.

    Returns:
        Split sizes, tool counts, encoded lengths, UNK counts and the audit result.

    Raises:
        InputError: `splits` is not a mapping, has no training rows, or contains an invalid row.
    """
    if not isinstance(splits, Mapping):
        raise InputError(
            f'splits must be a DatasetDict or a mapping like {{"train": rows}}, got {type(splits).__name__}.'
        )
    characters = None if tokenizer is None else [token for token in tokenizer.get_vocab() if len(token) == 1]
    with _store_splits(read_split_tables([splits], ReadOptions(), {})) as index:
        if "train" not in index.row_indices:
            raise InputError(f"a report needs a split named train, not only {quote_value(list(index.row_indices))}.")
        statistics = DatasetStatistics(index, characters).scan_all_chunks()
        return build_dataset_report(statistics, None if tokenizer is None else len(tokenizer))


def _iter_preview_tables(source: SourceLike, options: ReadOptions, row_count: int, seed: int) -> Iterator[pa.Table]:
    if not is_spec(source):
        return read_split_tables([source], options, {})
    spec, files = resolve_sources([source], options)
    generated = SpecRowGenerator(spec, seed, max_rows_per_tool=20 * row_count).generate_tables()
    return chain(generated, *(file.read_tables(spec.tools) for file in files))


def show(source: SourceLike = "default", *, rows: int = 12, seed: int = 0, **read_options: Any) -> list[dict[str, str]]:
    """Sample rows round-robin across tools. Rows with a list of calls count as one more tool.

    Args:
        source: A spec, a built-in config name, a data file or a dataset directory. Specs are sampled without noise.
        rows: The maximum number of rows to return.
        seed: The seed for generation and sampling.
        **read_options: Fields of `ReadOptions`.

    Returns:
        Rows with the keys `text`, `target` and `tool`, grouped by tool.

    Raises:
        InputError: `source` cannot be read or is invalid.
    """
    candidates: dict[str | None, dict[int, dict[str, str]]] = {}  # each tool's rows with the lowest hashes, by hash
    for table in _iter_preview_tables(source, ReadOptions(**read_options), rows, seed):
        hashes, targets = hash_with_seed(hash_strings(table["text"]), seed), ParsedTargets(table["target"])
        names = [*targets.tool_names, None]
        table = table.select(["text", "target"]).append_column("tool", pa.array(names).take(targets.row_tool_ids))
        for tool_id, indices in group_indices_by_label(np.where(targets.is_list, len(names) - 1, targets.row_tool_ids)):
            lowest = indices[np.argsort(hashes[indices])[:rows]]
            entries = zip(hashes[lowest].tolist(), table.take(lowest).to_pylist(), strict=True)
            candidates.setdefault(names[tool_id], {}).update(entries)
    queues = [[rows_by_hash[key] for key in sorted(rows_by_hash)] for rows_by_hash in candidates.values()]
    selected = sorted((rank, tool_id) for tool_id, queue in enumerate(queues) for rank in range(len(queue)))[:rows]
    return [queues[tool_id][rank] for rank, tool_id in sorted(selected, key=lambda pair: pair[1])]
