"""Read access to a built dataset directory."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import pyarrow as pa

from commandset.errors import InputError, quote_value, suggest_name
from commandset.storage.atomic_write import recover_directory
from commandset.storage.manifest import (
    CARD_FILE,
    DATASET_FILE_PATTERN,
    MANIFEST_FILE,
    DatasetManifest,
    DatasetReport,
    compute_file_digest,
    parse_manifest,
)
from commandset.utils.row_schema import CHUNK_ROWS, SPANS_TYPE

_REBUILD_HINT = "Build the dataset again."

HUB_ID_PATTERN = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def get_safe_path(directory: Path, name: str) -> Path:
    """Return `directory / name`, rejecting symbolic links, which could point to any file on the machine.

    `snapshot_download` fills CACHE/REPO/snapshots/COMMIT with links into the `blobs` directory of the repo or of the
    cache. Those directories contain only downloads, so links into them are allowed.
    """
    root = directory.resolve()
    real_path = Path(os.path.realpath(root / name))
    repos = [parent.parent for parent in root.parents if parent.name == "snapshots"]
    blob_directories = [parent / "blobs" for repo in repos for parent in (repo, repo.parent)]
    if real_path != root / name and not any(real_path.is_relative_to(blobs) for blobs in blob_directories):
        raise InputError(
            "this path contains a symbolic link, which could point to any file. Replace it with the file.",
            directory / name,
        )
    return directory / name


def read_card(directory: Path) -> str:
    """Return the README.md of `directory`, or an empty string if there is none."""
    try:
        return get_safe_path(directory, CARD_FILE).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start + 1} is not UTF-8. Save the card as UTF-8, or delete it.", directory / CARD_FILE
        ) from None


@dataclass(frozen=True)
class DatasetDirectory:
    path: Path
    manifest: DatasetManifest

    def read_report(self) -> DatasetReport:
        path = get_safe_path(self.path, "report.json")
        with suppress(ValueError, RecursionError):
            report = json.loads(path.read_bytes())
            if isinstance(report, dict) and "build" in report:
                return cast(DatasetReport, report)
        raise InputError(f"this is not the report that was built. {_REBUILD_HINT}", path)

    def get_shard_paths(self, split: str) -> list[Path]:
        if split not in self.manifest.splits:
            raise InputError(
                f"there is no split {quote_value(split)}. {suggest_name(split, self.manifest.splits)}", self.path
            )
        return [self.path / name for name in self.manifest.splits[split].files]

    def iter_tables(self, split: str) -> Iterator[pa.Table]:
        import pyarrow.parquet as pq  # Imported here, because loading a model does not need it.

        for shard in self.get_shard_paths(split):
            try:
                with pq.ParquetFile(shard) as file:
                    for batch in file.iter_batches(CHUNK_ROWS, columns=list(self.manifest.features)):
                        yield pa.Table.from_batches([batch])
            except (pa.ArrowException, OSError) as error:
                raise InputError(f"this shard cannot be read ({error}). {_REBUILD_HINT}", shard) from None

    def read_spans(self, shard: Path) -> pa.ChunkedArray:
        """Return the `spans` column of `shard`."""
        import pyarrow.parquet as pq

        try:
            with pq.ParquetFile(shard) as file:
                return file.read(["spans"])["spans"].cast(SPANS_TYPE)
        except (pa.ArrowException, OSError, KeyError) as error:
            raise InputError(f"the spans of this shard cannot be read ({error}). {_REBUILD_HINT}", shard) from None

    def read_table(self, split: str) -> pa.Table:
        return pa.concat_tables(self.iter_tables(split))

    def verify_files(self, names: Iterable[str]) -> None:
        """Raise InputError if any file in `names` is a symbolic link, is missing, or differs from its digest."""
        for name in names:
            if not get_safe_path(self.path, name).is_file():
                raise InputError(f"this file is missing. {_REBUILD_HINT}", self.path / name)
            if compute_file_digest(self.path / name) != self.manifest.files[name]:
                raise InputError(f"this file has changed since it was built. {_REBUILD_HINT}", self.path / name)


def open_dataset_directory(path: str | os.PathLike[str]) -> DatasetDirectory:
    """Complete any interrupted swap in `path`, and read its manifest."""
    path = Path(path)
    recover_directory(path, MANIFEST_FILE, DATASET_FILE_PATTERN)
    if not (path / MANIFEST_FILE).is_file():
        problem = (
            f"this is not a built dataset: it has no {MANIFEST_FILE}" if path.exists() else "there is no such directory"
        )
        raise InputError(f"{problem}. Make one with `commandset build -o DIR`.", path)
    return DatasetDirectory(path, parse_manifest((path / MANIFEST_FILE).read_bytes(), path / MANIFEST_FILE))


def is_hub_id(name: object) -> bool:
    """Return whether `name` is a Hub id. `out/modle` is treated as a mistyped path if `out` is a directory."""
    return isinstance(name, str) and bool(HUB_ID_PATTERN.fullmatch(name)) and not Path(name).parent.is_dir()
