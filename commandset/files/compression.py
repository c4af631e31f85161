"""Read compressed files, such as `test.jsonl.gz`, by decompressing them to a temporary file."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from commandset.errors import InputError, quote_value
from commandset.files.base import FileReader, RecordSection
from commandset.files.limits import CHUNK_BYTES, create_size_error, get_decompression_limit
from commandset.files.options import ReadOptions

_OPENERS: dict[str, Callable[[str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
}


def is_compressed(path: PurePath) -> bool:
    return path.suffix.lower() in _OPENERS


def get_format_suffix(path: PurePath) -> str:
    """Return the lowercase format suffix of `path`: `.jsonl` for both `a.JSONL` and `a.jsonl.gz`."""
    return (PurePath(path.stem) if is_compressed(path) else path).suffix.lower()


def _iter_decompressed_blocks(source: str) -> Iterator[bytes]:
    try:
        with _OPENERS[Path(source).suffix.lower()](source) as file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"it cannot be decompressed ({quote_value(str(error))}). Compress it again.", source) from None


def read_compressed(source: str, options: ReadOptions, reader: FileReader) -> Iterator[RecordSection]:
    """Decompress `source` and read it with `reader`. Errors name `source`, not the temporary file."""

    def rewrite_error_locations[ItemT](items: Iterable[ItemT]) -> Iterator[ItemT]:
        try:
            yield from items
        except InputError as error:
            location = error.source and str(error.source).replace(str(temporary_path), source)
            raise error.with_location(location, error.line) from None

    with TemporaryDirectory() as directory:
        temporary_path = Path(directory, Path(source).stem)
        with temporary_path.open("wb") as file:
            for block in _iter_decompressed_blocks(source):
                if file.tell() + len(block) > get_decompression_limit(source):
                    raise create_size_error(source)
                file.write(block)
        for section in rewrite_error_locations(reader(str(temporary_path), options)):
            yield replace(section, records=rewrite_error_locations(section.records))
