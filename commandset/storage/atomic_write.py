"""Atomic replacement of files and directories: a process that is killed never leaves partial output.

`load_dataset` locates data files through the card, and a single file can be replaced atomically. A directory swap
therefore stages the new files in a hidden directory, installs an interim card that points to them, moves copies to
their final paths, and installs the final card last. The next process to open the directory completes an interrupted
swap. Files that the metadata does not list are never modified.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock

from commandset.errors import InputError, quote_value, validate_format_version
from commandset.storage.manifest import CARD_FILE, FORMAT_VERSION

_LOCK_FILE = ".commandset-lock"
_STAGING_DIRECTORY = ".commandset-staging"
_COMMITTED_DIRECTORY = ".commandset-committed"
_IGNORED_PREFIXES = (".commandset-", ".DS_Store", "Thumbs.db")


def _read_file_list(metadata_path: Path) -> list[str] | None:
    """Return the file names listed in `metadata_path`, or None if it is not a commandset metadata file."""
    try:
        data = json.loads(metadata_path.read_bytes()) if metadata_path.is_file() else None
    except ValueError, RecursionError:
        return None
    if not isinstance(data, dict):
        return None
    validate_format_version(data.get("format_version"), FORMAT_VERSION, metadata_path)
    return list(data["files"]) if "package_version" in data and isinstance(data.get("files"), dict) else None


def reject_symlinks(directory: Path, name: str) -> None:
    """Raise InputError if any component of `name` is a symbolic link, which could point outside `directory`."""
    for part in (Path(name), *Path(name).parents[:-1]):
        if (path := directory / part).is_symlink():
            raise InputError("this is a symbolic link, which could point outside the directory. Remove it.", path)


def validate_output_directory(directory: Path, metadata_file: str) -> None:
    """Raise InputError if `directory` has files but no `metadata_file`, or has one of a newer format."""
    if not directory.exists():
        return
    if not directory.is_dir():
        raise InputError("this is a file. Name a new or empty directory.", directory)
    entries = sorted(path.name for path in directory.iterdir() if not path.name.startswith(_IGNORED_PREFIXES))
    metadata_paths = directory / metadata_file, directory / _COMMITTED_DIRECTORY / "new" / metadata_file
    if entries and all(_read_file_list(path) is None for path in metadata_paths):
        raise InputError(
            f"this directory contains {quote_value(entries[0])}, and has no {metadata_file} from an earlier run. "
            "Name a new or empty directory.",
            directory,
        )


@contextmanager
def lock_directory(directory: Path, lock_file: str = _LOCK_FILE) -> Iterator[None]:
    for name in (lock_file, _STAGING_DIRECTORY, _COMMITTED_DIRECTORY):
        reject_symlinks(directory, name)
    with FileLock(directory / lock_file):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows deletes the lock file on release instead.
                (directory / lock_file).unlink()


def _create_interim_card(card: str) -> str:
    """Return `card` with its data file paths pointing into the committed directory."""

    def redirect_paths(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: redirect_paths(item) for key, item in value.items()}
        if isinstance(value, list):
            return [redirect_paths(item) for item in value]
        return f"{_COMMITTED_DIRECTORY}/new/{value}" if isinstance(value, str) and value.startswith("data/") else value

    _, front_matter, body = re.split(r"(?m)^---\n", card, maxsplit=2)
    metadata = yaml.load(front_matter, yaml.CSafeLoader) or {}
    if "configs" not in metadata:  # A model card lists no data files.
        return card
    metadata["configs"] = redirect_paths(metadata["configs"])
    return f"---\n{yaml.dump(metadata, Dumper=yaml.CSafeDumper, sort_keys=False)}---\n{body}"


def write_text(path: Path, text: str) -> None:
    """Write `text` as UTF-8 with LF line endings, so that the bytes are the same on every platform."""
    path.write_text(text, encoding="utf-8", newline="\n")


def _prepare_swap(directory: Path) -> None:
    """Run every step that needs disk space or can fail, while the old contents of `directory` are intact."""
    staging = directory / _STAGING_DIRECTORY
    new_directory, swap_directory = staging / "new", staging / "swap"
    if (new_directory / CARD_FILE).exists():
        write_text(staging / CARD_FILE, _create_interim_card((new_directory / CARD_FILE).read_text(encoding="utf-8")))
    # Some writers create owner-only files. The mode of a new directory reflects the user's umask.
    mode = staging.stat().st_mode & 0o666
    for path in [path for path in new_directory.rglob("*") if path.is_file()]:
        name = path.relative_to(new_directory)
        reject_symlinks(directory, str(name.parent))
        if (directory / name).is_dir():
            raise InputError("this is a directory, but a file must be written here. Move it.", directory / name)
        if path.stat().st_mode & mode != mode:
            path.chmod(mode)
        (swap_directory / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(path, swap_directory / name)
        except OSError:  # The file system does not support hard links.
            shutil.copyfile(path, swap_directory / name)
    for path in filter(Path.is_file, [staging / CARD_FILE, *swap_directory.rglob("*")]):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _finish_swap(directory: Path, metadata_file: str, managed_pattern: re.Pattern[str]) -> None:
    """Move the committed files into `directory`. Every step is idempotent, so a rerun completes an interrupted swap."""
    committed = directory / _COMMITTED_DIRECTORY
    names = _read_file_list(committed / "new" / metadata_file)
    if names is None:
        shutil.rmtree(committed, ignore_errors=True)
        return
    if (committed / CARD_FILE).is_file():
        (committed / CARD_FILE).replace(directory / CARD_FILE)
    stale_names = set(_read_file_list(directory / metadata_file) or ()) - {*names, CARD_FILE}
    for name in filter(managed_pattern.fullmatch, stale_names):
        reject_symlinks(directory, str(Path(name).parent))
        (directory / name).unlink(missing_ok=True)
    content_names = [name for name in names if managed_pattern.fullmatch(name) and name != CARD_FILE]
    for name in [*content_names, metadata_file, CARD_FILE]:
        reject_symlinks(directory, str(Path(name).parent))
        reject_symlinks(committed, f"swap/{name}")
        if (committed / "swap" / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (committed / "swap" / name).replace(directory / name)
    shutil.rmtree(directory / _STAGING_DIRECTORY, ignore_errors=True)
    shutil.rmtree(committed.rename(directory / _STAGING_DIRECTORY))


def recover_directory(directory: Path, metadata_file: str, managed_pattern: re.Pattern[str]) -> None:
    """Complete an interrupted swap in `directory`, if there is one."""
    if (directory / _COMMITTED_DIRECTORY).exists():
        with lock_directory(directory):
            _finish_swap(directory, metadata_file, managed_pattern)


@contextmanager
def replace_directory(
    directory: str | os.PathLike[str], metadata_file: str, managed_pattern: re.Pattern[str]
) -> Iterator[Path]:
    """Yield a staging directory whose files replace those of `directory` on success.

    The caller writes the new files there, including the card and `metadata_file`, a JSON file whose `files` key lists
    the others. Only files whose names match `managed_pattern` are ever removed.
    """
    directory = Path(directory)
    staging = directory / _STAGING_DIRECTORY
    validate_output_directory(directory, metadata_file)
    is_new = not directory.exists()
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with lock_directory(directory):
            _finish_swap(directory, metadata_file, managed_pattern)
            shutil.rmtree(staging, ignore_errors=True)
            try:
                (staging / "new").mkdir(parents=True)
                yield staging / "new"
                _prepare_swap(directory)
                staging.rename(directory / _COMMITTED_DIRECTORY)
                _finish_swap(directory, metadata_file, managed_pattern)
            except BaseException:
                _finish_swap(directory, metadata_file, managed_pattern)
                shutil.rmtree(staging, ignore_errors=True)
                raise
    finally:
        if is_new:
            with suppress(OSError):  # rmdir succeeds only if a failed first run left the directory empty.
                directory.rmdir()


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a hidden temporary path, which the caller writes and then renames to `path`.

    The temporary name is deterministic, so each run removes the file that a killed run left.
    """
    # Use the nearest existing ancestor, so that a failure leaves no new directory behind.
    ancestor = next(parent for parent in path.absolute().parents if parent.exists())
    if not ancestor.is_dir():
        raise InputError("this is a file, so nothing can be written inside it. Name another path.", ancestor)
    name = f".commandset-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}"
    temporary_path = ancestor / f"{name}{path.suffix}"
    with lock_directory(ancestor, f"{name}-lock"):
        try:
            temporary_path.unlink(missing_ok=True)
            yield temporary_path
        finally:
            temporary_path.unlink(missing_ok=True)


@contextmanager
def create_file_atomically(path: Path, exists_message: str) -> Iterator[Path]:
    """Yield a temporary path that, if written, becomes `path`. Raise `exists_message` if `path` exists."""

    def reject_existing_path() -> None:
        if os.path.lexists(path):
            raise InputError(exists_message, path)

    reject_existing_path()
    with write_atomically(path) as temporary_path:
        yield temporary_path
        if temporary_path.exists():
            reject_existing_path()  # The file may have been created in the meantime.
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary_path.replace(path)
