"""Encode whole datasets, and collect their characters, one Arrow batch at a time.

`Dataset.map` is avoided because its overhead is several times the encoding time: it reads a shuffled or filtered
dataset row by row, and copies its result into a buffer that grows repeatedly.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from datasets import Dataset, DatasetDict, Features, IterableDataset, IterableDatasetDict, Value, is_caching_enabled
from datasets import Sequence as ListOf
from datasets.fingerprint import get_temporary_cache_files_directory
from datasets.table import MemoryMappedTable
from datasets.utils import tqdm
from xxhash import xxh3_64

from char_tokenizer.codec import CharEncoder, compute_offsets, get_lengths, to_code_points
from char_tokenizer.examples import FlatExamples, build_examples, encode_raw_rows, get_column, validate_and_join_rows
from char_tokenizer.format import END, SEPARATOR, UNK

BATCH_ROWS = 4096
REORDER_BUFFER_BYTES = 2**28  # A shuffled dataset is reordered in memory in parts of about this size.
_MAX_ROW_WISE_READ_ROWS = 500  # Up to this count, reading row by row is faster than reading the indices mapping.
_MAX_SCAN_BYTES_PER_ROW = 5000  # Arrow scans the whole stored table, which is too costly for a small selection.
_STRING_TYPES = (pa.string(), pa.large_string())
# Ids are stored as `datasets` stores any tokenizer's. Its torch and numpy formats return them as int64.
_ENCODED_FEATURES = {"input_ids": ListOf(Value("int32")), "labels": ListOf(Value("int32")), "length": Value("int64")}


def read_dataset_batches(rows: Dataset, columns: Collection[str]) -> Iterator[Any]:
    """Yield `rows` in order, in batches that contain at least the existing `columns`."""
    if rows.format["type"] == "custom":  # A transform determines the row values, so it must be applied.
        return rows.iter(BATCH_ROWS)
    rows = rows.with_format("arrow")
    # Rows that `datasets` has to gather individually arrive as one batch each.
    is_scattered = len(rows) > _MAX_ROW_WISE_READ_ROWS and len(rows[:8].to_batches()) == 8
    if is_scattered and set(columns) <= set(rows.column_names) and not rows.list_indexes():
        table = rows.data.table.select(sorted(set(columns)))
        if table.nbytes < _MAX_SCAN_BYTES_PER_ROW * len(rows):
            with suppress(pa.ArrowNotImplementedError):
                table[:1].take([0])  # Arrow does not implement `take` for some column types.
                return _gather_rows(table, _read_indices_mapping(rows))
    return rows.iter(BATCH_ROWS)


def _gather_rows(table: pa.Table, indices: np.ndarray) -> Iterator[pa.Table]:
    """Yield the rows of `table` at `indices`. `take` runs per batch, since it would copy the whole table first."""
    batches = table.to_batches()
    starts = compute_offsets(get_lengths(batches))
    parts = np.cumsum(sum(_estimate_value_bytes(column)[indices] for column in table.columns)) // REORDER_BUFFER_BYTES
    for part in np.split(indices.astype(np.int64), np.flatnonzero(np.diff(parts)) + 1):
        ascending, order = np.unique(part, return_inverse=True)
        boundaries = ascending.searchsorted(starts)
        used = np.flatnonzero(np.diff(boundaries))
        selections = (
            batches[batch_index].take(
                ascending[boundaries[batch_index] : boundaries[batch_index + 1]] - starts[batch_index]
            )
            for batch_index in used
        )
        ordered = pa.Table.from_batches(selections).take(order)
        yield from (ordered.slice(start, BATCH_ROWS) for start in range(0, len(part), BATCH_ROWS))


def _estimate_value_bytes(column: pa.ChunkedArray) -> np.ndarray:
    """Return the size of each string in `column`, or the mean value size for other types."""
    if column.type in (pa.string(), pa.large_string()):
        return pc.binary_length(column).fill_null(0).to_numpy()
    return np.full(len(column), column.nbytes // len(column))


def _read_indices_mapping(rows: Dataset) -> np.ndarray:
    """Return the storage index of each row. `select` writes these to a file, unless its indices are in order."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "numbers.arrow")
        reversed_indices = range(len(rows))[::-1]
        rows.select(
            reversed_indices,
            indices_cache_file_name=str(path),
            writer_batch_size=len(rows),
            new_fingerprint=uuid4().hex,
        )
        return pa.ipc.open_stream(path.read_bytes()).read_all().column(0).to_numpy()[::-1]


def create_dataset(tables: Iterable[pa.Table], features: Features, source: Dataset) -> Dataset:
    """Return `tables` as a Dataset: in memory if `source` is, and otherwise in the cache directory of `map`."""
    info, schema = replace(source.info, features=features), features.arrow_schema
    batches = (batch for table in tables for batch in table.cast(schema).to_batches())
    if not source.cache_files:
        return Dataset(pa.Table.from_batches(batches, schema), info, source.split, fingerprint=uuid4().hex)
    source_directory = Path(source.cache_files[0]["filename"]).parent
    directory = source_directory if is_caching_enabled() else Path(get_temporary_cache_files_directory())
    # The file is named after its content, so it is never stale, and encoding again adds no second copy.
    digest = xxh3_64()
    with TemporaryDirectory(dir=directory) as staging:
        with Path(staging, "draft").open("wb") as file:
            for part in chain([schema], batches):
                digest.update(message := part.serialize())
                file.write(message)
        path = directory / f"cache-{digest.hexdigest()}.arrow"
        if not (path.exists() and path.stat().st_size == Path(file.name).stat().st_size):
            Path(file.name).replace(path)
    return Dataset(MemoryMappedTable.from_file(str(path)), info, source.split, fingerprint=digest.hexdigest())


def collect_characters(rows: Any) -> list[str]:
    """Return the sorted distinct characters of the texts and targets of `rows`."""
    if isinstance(rows, Mapping) and "text" not in rows:
        raise ValueError(
            f"Got the splits or columns {list(rows)}. The vocabulary comes from the training rows alone: "
            'pass dataset["train"].'
        )
    is_seen = np.zeros(0x110000, bool)
    first_row_index = 0
    for batch in _iter_row_batches(rows):
        texts, targets = get_column(batch, "text", first_row_index), get_column(batch, "target", first_row_index)
        is_seen[to_code_points(validate_and_join_rows(texts, targets, first_row_index))] = True
        first_row_index += len(texts)
    if not first_row_index:
        raise ValueError("There are no rows to take a vocabulary from. Pass the training split.")
    return [chr(code) for code in np.flatnonzero(is_seen).tolist()]


def encode_splits(encoder: CharEncoder, rows: Any, mask_prompt: bool, keep_columns: Sequence[str]) -> Any:
    """Encode a Dataset or DatasetDict, streaming or not. See `CharTokenizer.encode_dataset`."""
    if isinstance(rows, DatasetDict | IterableDatasetDict):
        encoded = type(rows)()
        for name, split in rows.items():
            try:
                encoded[name] = encode_splits(encoder, split, mask_prompt, keep_columns)
            except ValueError as error:
                raise ValueError(f"Split {str(name)!r}: {error}") from None
        return encoded
    if not isinstance(rows, Dataset | IterableDataset):
        raise TypeError(f"Got a {type(rows).__name__}. Give a Dataset, such as Dataset.from_list(rows).")
    for name in keep_columns:
        if rows.features is not None and name not in rows.features:
            raise ValueError(f"There is no column {name!r} to keep. Choose from {rows.column_names}.")
    features = rows.features and Features({name: rows.features[name] for name in keep_columns} | _ENCODED_FEATURES)
    if isinstance(rows, IterableDataset):
        return _encode_stream(encoder, rows, mask_prompt, keep_columns, features)

    encoded = create_dataset(_iter_encoded_tables(encoder, rows, mask_prompt, keep_columns), features, rows)
    if rows.format["type"] != "custom":
        encoded.set_format(rows.format["type"], **rows.format["format_kwargs"])
    return encoded


def _iter_encoded_tables(
    encoder: CharEncoder, rows: Dataset, mask_prompt: bool, keep_columns: Sequence[str]
) -> Iterator[pa.Table]:
    # `disable=None` shows the bar only in an interactive frontend.
    with tqdm(desc="Encoding", total=len(rows), unit=" rows", disable=None) as bar:
        row_count = 0
        for batch in read_dataset_batches(rows, ["text", "target", *keep_columns]):
            yield (table := _encode_batch(encoder, mask_prompt, keep_columns, batch, row_count))
            row_count += len(table)
            bar.update(len(table))


def _encode_stream(
    encoder: CharEncoder,
    rows: IterableDataset,
    mask_prompt: bool,
    keep_columns: Sequence[str],
    features: Features | None,
) -> IterableDataset:
    columns = [*dict.fromkeys([*keep_columns, *_ENCODED_FEATURES])]
    encoded = rows.map(
        partial(_encode_streamed_batch, encoder, mask_prompt, keep_columns),
        batched=True,
        with_indices=True,
        features=features,
        remove_columns=[name for name in rows.column_names or () if name not in columns],
    )
    return encoded if features else encoded.select_columns(columns)


def _encode_streamed_batch(
    encoder: CharEncoder, mask_prompt: bool, keep_columns: Sequence[str], batch: Any, indices: list[int]
) -> Any:
    """Encode one `batch` of a stream. `map` merges a returned dict into the batch, but a table replaces it."""
    if isinstance(batch, Mapping):
        return _encode_batch(encoder, mask_prompt, (), batch, indices[0]).to_pydict()
    return _encode_batch(encoder, mask_prompt, keep_columns, pa.table(batch), indices[0])


def _encode_batch(
    encoder: CharEncoder, mask_prompt: bool, keep_columns: Sequence[str], batch: Any, first_row_index: int
) -> pa.Table:
    """Return the encoded table of `batch`. Errors number the rows from `first_row_index`."""
    examples = _try_encode_arrow(encoder, batch, mask_prompt) or encode_raw_rows(
        encoder, batch, mask_prompt, first_row_index
    )
    offsets = pa.array(compute_offsets(examples.lengths), pa.int32())
    ids = pa.ListArray.from_arrays(offsets, examples.ids.astype(np.int32))
    labels = pa.ListArray.from_arrays(offsets, examples.labels) if mask_prompt else ids
    kept_columns = {name: batch[name] for name in keep_columns}
    return pa.table(kept_columns | {"input_ids": ids, "labels": labels, "length": examples.lengths})


def _try_encode_arrow(encoder: CharEncoder, batch: Any, mask_prompt: bool) -> FlatExamples | None:
    """Encode `batch` without Python strings. Return None if `encode_raw_rows` must encode it or report an error."""
    if not isinstance(batch, pa.Table) or not encoder.is_characterwise:
        return None
    columns = [batch[name] for name in ("text", "target") if name in batch.column_names]
    columns = [column.cast(pa.string()).combine_chunks() for column in columns if column.type in _STRING_TYPES]
    if len(columns) < 2 or any(column.null_count or pc.any(pc.utf8_is_space(column)).as_py() for column in columns):
        return None
    texts, targets = columns
    lengths = np.column_stack([pc.utf8_length(column).to_numpy() for column in columns])
    sequences = pc.binary_join_element_wise(texts, SEPARATOR, targets, END, "")
    reserved_count = np.count_nonzero(np.frombuffer(sequences.buffers()[2], np.uint8) <= ord(UNK))
    if not lengths.all() or reserved_count != len(batch):  # The only reserved character of a row is its END.
        return None
    segment_lengths = (lengths + np.array([len(SEPARATOR), len(END)])).ravel()
    return build_examples(encoder.encode_arrow(sequences)[0], segment_lengths, mask_prompt)


def _iter_row_batches(rows: Any) -> Iterator[Any]:
    if isinstance(rows, Dataset):
        yield from read_dataset_batches(rows, ["text", "target"])
    elif isinstance(rows, IterableDataset):
        yield from rows.with_format(None).iter(BATCH_ROWS)
    elif isinstance(rows, Mapping | pa.Table):
        yield rows
    else:
        remaining = iter(rows)
        while batch := list(islice(remaining, BATCH_ROWS)):
            yield batch
