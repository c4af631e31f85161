"""The build cache of the loading script, and the partitioning of a cached split for streaming."""

import hashlib
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from commandset.files.options import ReadOptions
from commandset.pipeline.build import build, resolve_sources
from commandset.spec.loader import DatasetSpec
from commandset.storage.dataset import DatasetDirectory, open_dataset_directory
from commandset.storage.manifest import MANIFEST_FILE, compute_file_digest

# Streaming assigns whole slices to nodes and workers, and most of their counts divide this number.
_MAX_SLICE_COUNT = 48
ShardSlice = tuple[tuple[str, int, int, int], ...]  # (shard path, row group, first row, row count) spans


def compute_cache_key(spec: DatasetSpec, seed: int | None, data_paths: Iterable[Path]) -> str:
    """Return a digest of all that determines the rows: `spec`, `seed`, `data_paths`, this package and libraries."""
    package = Path(__file__).parents[1]
    code_paths = sorted([*package.rglob("*.py"), *package.glob("spec/packs/*/*.yaml")])
    libraries = [version(name) for name in ("hassil", "unicode-rbnf", "python-calamine")]
    digests = [
        compute_file_digest(path)
        for path in [*code_paths, *data_paths, *spec.lists.file_paths, *filter(None, [spec.path])]
    ]
    return hashlib.sha256(ascii([spec.document.data, seed, libraries, digests]).encode()).hexdigest()[:32]


def partition_split(dataset: DatasetDirectory, split: str) -> list[ShardSlice]:
    """Return the rows of `split` in order, as slices whose sizes differ by at most one row."""
    row_count = dataset.manifest.splits[split].rows
    slice_count = min(row_count, _MAX_SLICE_COUNT)
    slices: list[list[tuple[str, int, int, int]]] = [[] for _ in range(slice_count)]
    start = 0
    for shard in dataset.get_shard_paths(split):
        metadata = pq.read_metadata(shard)
        for row_group_index in range(metadata.num_row_groups):
            end = start + metadata.row_group(row_group_index).num_rows
            for slice_index, shard_slice in enumerate(slices):
                first, last = (
                    max(start, slice_index * row_count // slice_count),
                    min(end, (slice_index + 1) * row_count // slice_count),
                )
                if first < last:
                    shard_slice.append((str(shard), row_group_index, first - start, last - first))
            start = end
    return [tuple(shard_slice) for shard_slice in slices]


def read_shard_slice(shard_slice: ShardSlice) -> Iterator[pa.Table]:
    for shard, row_group_index, first, row_count in shard_slice:
        with pq.ParquetFile(shard) as file:
            yield file.read_row_group(row_group_index, use_threads=False).slice(first, row_count)


def get_or_build_dataset(spec: DatasetSpec, seed: int | None, cache_directory: Path) -> DatasetDirectory:
    """Open the build of `spec` and `seed` in `cache_directory`, building it first if it is missing."""
    directory = cache_directory / compute_cache_key(
        spec, seed, [source.content for source in resolve_sources([spec], ReadOptions())[1]]
    )
    if not (directory / MANIFEST_FILE).exists():
        build(spec, output=directory, seed=seed)
    return open_dataset_directory(directory)
