"""Row storage for builds and audits, which select rows by their hashes. Large inputs spill to disk."""

import operator
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import IO, Self

import numpy as np
import pyarrow as pa

from commandset.storage.manifest import AuditFinding, ExampleRow
from commandset.utils.arrays import Indices, invert_permutation
from commandset.utils.resources import map_in_threads
from commandset.utils.row_schema import CHUNK_ROWS, select_columns

MAX_MEMORY_BYTES = 256 * 2**20
MAX_SHARD_ROWS = 16 * CHUNK_ROWS
MAX_SHARD_BYTES = 128 * 2**20

TableLoader = Callable[[], pa.Table]
GatheredRows = tuple[pa.Table, Indices]  # rows in storage order, and the permutation to the requested order

RowReference = tuple[int, str | None]  # a row's index in the store, and its split
UnresolvedFinding = tuple[str, list[RowReference]]  # the kind of a finding, and its rows


class _SpillFile:
    """Stores tables in an anonymous temporary file, which even a killed process does not leave behind."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def write_table(self, table: pa.Table) -> TableLoader:
        with self._lock:
            file = self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            offset = file.seek(0, 2)
            with pa.ipc.new_stream(file, table.schema) as writer:
                writer.write_table(table)
            return partial(self._read_table, file, offset, file.tell() - offset)

    def _read_table(self, file: IO[bytes], offset: int, size: int) -> pa.Table:
        with self._lock:
            file.seek(offset)
            return pa.ipc.open_stream(file.read(size)).read_all()


class RowStore:
    """Stores rows, indexed in insertion order. All rows spill to disk once their size exceeds MAX_MEMORY_BYTES."""

    def __init__(self) -> None:
        self._chunks: list[TableLoader] = []
        self._chunk_offsets = [0]
        self._spill_file = _SpillFile()
        self._spilled_chunk_count = 0
        self.nbytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._spill_file.close()

    def __len__(self) -> int:
        return self._chunk_offsets[-1]

    def add_table(self, table: pa.Table) -> Indices:
        """Append `table`, and return the indices of its rows."""
        table = table.combine_chunks()
        self.nbytes += table.nbytes
        self._chunks.append(lambda: table)
        self._chunk_offsets.append(len(self) + len(table))
        while self.nbytes > MAX_MEMORY_BYTES and self._spilled_chunk_count < len(self._chunks):
            self._chunks[self._spilled_chunk_count] = self._spill_file.write_table(
                self._chunks[self._spilled_chunk_count]()
            )
            self._spilled_chunk_count += 1
        return np.arange(*self._chunk_offsets[-2:])

    def iter_chunks(self) -> Iterator[tuple[slice, pa.Table]]:
        """Yield the row index range and the table of each chunk that exists when iteration starts."""
        for index in range(len(self._chunks)):
            yield slice(*self._chunk_offsets[index : index + 2]), self._chunks[index]()

    def compute_column(self, function: Callable[[pa.Table], np.ndarray]) -> np.ndarray:
        """Apply `function` to each chunk, and concatenate the per-row results."""
        return np.concatenate(list(map_in_threads(function, (table for _, table in self.iter_chunks()))))

    def get_row_loaders(self, sorted_indices: Indices, columns: Sequence[str]) -> list[TableLoader]:
        """Return one loader for each chunk that contains any of `sorted_indices`."""
        boundaries = np.searchsorted(sorted_indices, self._chunk_offsets)

        def load_rows(chunk_index: int) -> pa.Table:
            indices = (
                sorted_indices[boundaries[chunk_index] : boundaries[chunk_index + 1]] - self._chunk_offsets[chunk_index]
            )
            return select_columns(self._chunks[chunk_index](), columns).take(indices)

        return [partial(load_rows, chunk_index) for chunk_index in np.flatnonzero(np.diff(boundaries)).tolist()]

    def gather_rows(self, indices: Indices, columns: Sequence[str]) -> GatheredRows:
        """Load the rows at `indices`, which must not be empty."""
        order = np.argsort(indices)
        return _load_and_concatenate(self.get_row_loaders(indices[order], columns)), invert_permutation(order)

    def gather_groups(self, groups: list[Indices], columns: Sequence[str]) -> Iterator[GatheredRows]:
        """Yield the result of `gather_rows` for each index array in `groups`."""
        if not self._spilled_chunk_count or len(groups) == 1:
            yield from (self.gather_rows(indices, columns) for indices in groups)
            return
        # Every group may have rows in every chunk. To avoid rereading the spill file for each group, each chunk is
        # first partitioned by group into a second spill file.
        with closing(_SpillFile()) as spill_file:
            for indices, loaders in zip(groups, self._partition_chunks(groups, columns, spill_file), strict=True):
                yield _load_and_concatenate(loaders), invert_permutation(np.argsort(indices))

    def _partition_chunks(
        self, groups: list[Indices], columns: Sequence[str], spill_file: _SpillFile
    ) -> list[list[TableLoader]]:
        partitions: list[tuple[Indices, list[TableLoader]]] = [(np.sort(indices), []) for indices in groups]
        for row_range, chunk in self.iter_chunks():
            table = select_columns(chunk, columns)
            for sorted_indices, loaders in partitions:
                start, end = np.searchsorted(sorted_indices, [row_range.start, row_range.stop])
                if start < end:
                    loaders.append(spill_file.write_table(table.take(sorted_indices[start:end] - row_range.start)))
        return [loaders for _, loaders in partitions]


def _load_and_concatenate(loaders: list[TableLoader]) -> pa.Table:
    return pa.concat_tables(map_in_threads(operator.call, loaders)).combine_chunks()


@dataclass(frozen=True)
class SplitIndex:
    """The assignment of stored rows to named splits."""

    store: RowStore
    row_indices: dict[str, Indices]  # store indices in split order; no split is empty
    columns: tuple[str, ...] = ("text", "target")  # the columns of each shard

    @property
    def sizes(self) -> dict[str, int]:
        return {name: len(rows) for name, rows in self.row_indices.items()}

    def count_shards(self, split: str) -> int:
        rows_per_shard = min(MAX_SHARD_ROWS, max(1, MAX_SHARD_BYTES * len(self.store) // self.store.nbytes))
        return -(-len(self.row_indices[split]) // rows_per_shard)

    def iter_shards(self, split: str) -> Iterator[GatheredRows]:
        """Yield the `columns` of each shard of `split`."""
        groups = np.array_split(self.row_indices[split], self.count_shards(split))
        return self.store.gather_groups(groups, self.columns)

    def get_chunk_loaders(self, shard: GatheredRows) -> list[TableLoader]:
        """Return loaders for the rows of `shard`, in order. Each chunk is materialized in the calling thread."""
        table, order = shard
        return [partial(table.take, order[start : start + CHUNK_ROWS]) for start in range(0, len(order), CHUNK_ROWS)]


def resolve_findings(store: RowStore, findings: Sequence[UnresolvedFinding]) -> list[AuditFinding]:
    """Replace the row references in `findings` with rows, loaded in one pass because `store` may be on disk."""
    if not findings:
        return []
    indices = np.array([index for _, references in findings for index, _ in references])
    table, order = store.gather_rows(indices, ["text", "target", "source", "line"])
    rows = iter(table.take(order).to_pylist())

    def create_example(split: str | None) -> ExampleRow:
        row = next(rows)
        return ExampleRow(split=split, text=row["text"], target=row["target"], source=row["source"], line=row["line"])

    return [
        AuditFinding(kind=kind, rows=[create_example(split) for _, split in references])
        for kind, references in findings
    ]
