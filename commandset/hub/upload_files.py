"""Selects and validates the files that a push uploads. Rows that a build dropped are never uploaded."""

import hashlib
import json
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from commandset.errors import InputError
from commandset.files.built_dataset import DATASET_EXPORT_FILE
from commandset.hub.client import DATASET_REPO_TYPE, MODEL_REPO_TYPE, RepoType
from commandset.reporting.card_merge import parse_front_matter, split_card
from commandset.reporting.cards import (
    RenderedCard,
    build_card_metadata,
    merge_card,
    read_validated_card,
    render_model_card,
)
from commandset.reporting.html_report import render_html_report
from commandset.schema.json_values import to_json
from commandset.storage.dataset import DatasetDirectory, get_safe_path, open_dataset_directory, read_card
from commandset.storage.manifest import CARD_FILE, MANIFEST_FILE, DatasetReport, serialize_metadata
from commandset.storage.model_metadata import MODEL_METADATA_FILE, PROBES_FILE, read_model_metadata

UPLOADED_CARD_KEY = "sent"  # key in the published metadata's `card` that stores an edited card as uploaded


@dataclass(frozen=True)
class UploadFile:
    content: bytes | Path
    digest: str

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size


@dataclass(frozen=True)
class UploadBundle:
    """The validated contents of a dataset or model directory."""

    directory: Path
    repo_type: RepoType
    card: str  # with the user's edits
    rendered_card: RenderedCard  # without the user's edits
    commit_message: str
    get_files: Callable[[str], dict[str, UploadFile]]  # returns every file to upload, given the card's text
    verify_files: Callable[[Iterable[str]], None]  # raises InputError if any of the named files has changed


def create_upload_file(text: str) -> UploadFile:
    content = text.encode("utf-8")
    return UploadFile(content, hashlib.sha256(content).hexdigest())


def add_card_and_metadata(
    repo_type: RepoType, files: dict[str, UploadFile], metadata: dict[str, Any], card: str
) -> dict[str, UploadFile]:
    """Return `files` plus `card` and `metadata`, whose digests let the next push detect edits on the Hub."""
    files = files | {CARD_FILE: create_upload_file(card)}
    rendered_card = {key: value for key, value in metadata.get("card", {}).items() if key != UPLOADED_CARD_KEY}
    if card != merge_card("", {}, rendered_card).text:
        rendered_card[UPLOADED_CARD_KEY] = card
    metadata = metadata | {"card": rendered_card, "files": {name: file.digest for name, file in files.items()}}
    return files | {repo_type.metadata_file: create_upload_file(serialize_metadata(metadata))}


def create_dataset_bundle(directory: Path) -> UploadBundle:
    if (directory / DATASET_EXPORT_FILE).is_file() and not (directory / MANIFEST_FILE).exists():
        command = f"hf upload REPO_ID {shlex.quote(str(directory))} . --repo-type dataset --private"
        raise InputError(
            f"this is an export, and push takes a build or a model. Upload it with `{command}`.", directory
        )
    dataset, card = open_dataset_directory(directory), read_card(directory)
    _validate_dataset_directory(dataset, card)
    manifest, raw_manifest = dataset.manifest, json.loads((directory / MANIFEST_FILE).read_bytes())
    files = {name: UploadFile(directory / name, digest) for name, digest in manifest.files.items()}
    report = dataset.read_report()
    if _contains_conflict_text(to_json(raw_manifest["spec"]), report):
        raw_manifest["spec"] = None
    if _strip_dropped_rows(report):
        files["report.json"] = create_upload_file(serialize_metadata(report))
        files["report.html"] = create_upload_file(render_html_report(manifest, report))
    return UploadBundle(
        directory,
        DATASET_REPO_TYPE,
        card,
        manifest.card,
        commit_message=f"Publish {sum(split.rows for split in manifest.splits.values()):,} rows with commandset",
        get_files=partial(add_card_and_metadata, DATASET_REPO_TYPE, files, raw_manifest),
        verify_files=dataset.verify_files,
    )


def _validate_dataset_directory(dataset: DatasetDirectory, card: str) -> None:
    """Raise InputError if any file changed since the build, except the card, which the user may edit."""
    get_safe_path(dataset.path, MANIFEST_FILE)
    dataset.verify_files(name for name in dataset.manifest.files if name != CARD_FILE)
    try:
        configs = parse_front_matter(split_card(card)[0]).get("configs")
    except InputError as error:
        raise error.with_location(dataset.path / CARD_FILE, error.line) from None
    if configs != build_card_metadata(dataset.manifest)["configs"]:
        raise InputError(
            "the card's YAML has no `configs` that describes the data files. "
            "Build into this directory again, which restores it and keeps your other edits.",
            dataset.path / CARD_FILE,
        )


def _contains_conflict_text(spec_json: str, report: DatasetReport) -> bool:
    """Return whether `spec_json` contains a text that was dropped for conflicting labels."""
    conflicts = [finding for finding in report["build"]["left_out"] if finding["kind"] == "conflict"]
    return any(to_json(finding["rows"][0]["text"])[1:-1] in spec_json for finding in conflicts)


def _strip_dropped_rows(report: DatasetReport) -> bool:
    """Reduce the build statistics in `report` to counts if rows were dropped. Return whether `report` changed."""
    statistics = report["build"]
    if statistics["read"] == statistics["written"] and not statistics["left_out"]:
        return False
    lists = [value for value in statistics.values() if isinstance(value, list) and value]
    for examples in lists:
        examples.clear()
    return bool(lists)


def create_model_bundle(directory: Path, *, with_probes: bool) -> UploadBundle:
    metadata = read_model_metadata(get_safe_path(directory, MODEL_METADATA_FILE).parent)
    card = read_validated_card(directory)
    # Probes contain dataset rows, which the owner may not intend to publish.
    names = [name for name in metadata.required_files if with_probes or name != PROBES_FILE]
    files = {name: UploadFile(get_safe_path(directory, name), metadata.files[name]) for name in names}
    metadata.verify_files(directory, files)
    rendered_card = metadata.card or render_model_card(metadata)
    if not (card and metadata.card):  # The card was deleted, or the metadata stores no rendered card.
        card = merge_card(card, {}, rendered_card).text
    raw_metadata = json.loads((directory / MODEL_METADATA_FILE).read_bytes())
    raw_metadata |= {"card": rendered_card, "sizes": {name: file.size for name, file in files.items()}}
    return UploadBundle(
        directory,
        MODEL_REPO_TYPE,
        card,
        rendered_card,
        commit_message="Publish a model with commandset",
        get_files=partial(add_card_and_metadata, MODEL_REPO_TYPE, files, raw_metadata),
        verify_files=partial(metadata.verify_files, directory),
    )
