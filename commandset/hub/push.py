"""Publishes a dataset or model directory to the Hugging Face Hub as one commit, without overwriting others' changes."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id
from pathspec import GitIgnoreSpec

from commandset.errors import InputError, NewerFormatError, quote_value
from commandset.hub.client import (
    CLIENT_ERRORS,
    LOGIN_HINT,
    HubError,
    RepoSnapshot,
    describe_hub_error,
    translate_hub_errors,
    validate_card,
)
from commandset.hub.upload_files import (
    UPLOADED_CARD_KEY,
    UploadBundle,
    UploadFile,
    create_dataset_bundle,
    create_model_bundle,
    create_upload_file,
)
from commandset.reporting.cards import MergedCard, RenderedCard, merge_card
from commandset.reporting.formatting import format_names
from commandset.storage.atomic_write import write_atomically, write_text
from commandset.storage.manifest import CARD_FILE, DatasetManifest, parse_metadata
from commandset.storage.model_metadata import ModelMetadata, is_model_directory

MAX_FETCHED_BYTES = 64 * 2**20


class RemoteState:
    """The contents of a repo, interpreted through the metadata file of the last push.

    `metadata` is None if the repo has no commandset metadata, or if it has a newer format and `force` is set.
    """

    def __init__(self, repo: RepoSnapshot, *, force: bool) -> None:
        self.repo, name = repo, repo.repo_type.metadata_file
        self.metadata: DatasetManifest | ModelMetadata | None = None
        if name in repo.files and repo.files[name].size <= MAX_FETCHED_BYTES:
            content = repo.read_file(name)
            try:
                self.metadata = parse_metadata(repo.repo_type.metadata_class, content, repo.id)
            except InputError as error:
                if isinstance(error, NewerFormatError) and not force:
                    raise

    def has_identical_file(self, name: str, file: UploadFile) -> bool:
        remote_file = self.repo.files.get(name)
        return remote_file is not None and remote_file.size == file.size and self._get_digest(name) == file.digest

    def is_unmodified(self, name: str) -> bool:
        """Return whether the last push listed the file `name`, and it has not changed since."""
        recorded_digest = self.metadata and self.metadata.files.get(name)
        return bool(recorded_digest) and self._get_digest(name) == recorded_digest

    def _get_digest(self, name: str) -> str | None:
        """Return the file's SHA-256, or None if unknown. Git object ids are unusable: their hash varies by repo."""
        file = self.repo.files[name]
        if file.lfs and file.lfs.sha256:
            return file.lfs.sha256
        if self.repo.repo_type.large_file_pattern.fullmatch(name):
            return self._get_recorded_digest(name)
        return hashlib.sha256(self.repo.read_file(name)).hexdigest() if file.size <= MAX_FETCHED_BYTES else None

    def _get_recorded_digest(self, name: str) -> str | None:
        """Return the recorded digest of a large file if its size matches. Large files are never downloaded."""
        files = self.repo.files
        if isinstance(self.metadata, ModelMetadata):
            return self.metadata.files.get(name) if self.metadata.sizes.get(name) == files[name].size else None
        for split in self.metadata.splits.values() if self.metadata else ():
            if self.metadata and name in split.files:
                size = sum(files[shard].size for shard in split.files if shard in files)
                return self.metadata.files[name] if size == split.file_bytes else None
        return None

    def list_managed_files(self) -> list[str]:
        """Return the files of the last push that still exist, limited to names that commandset writes."""
        names: list[str] = []
        if isinstance(self.metadata, ModelMetadata):
            names = self.metadata.required_files
        elif self.metadata:
            shards = {name for split in self.metadata.splits.values() for name in split.files}
            names = [name for name in self.metadata.files if name in shards or not name.startswith("data/")]
        return [name for name in names if name in self.repo.files]


def _merge_remote_card(remote: RemoteState, rendered_card: RenderedCard) -> MergedCard | None:
    """Return the Hub's card updated to `rendered_card`, or None if it cannot be parsed."""
    content = remote.repo.read_file(CARD_FILE)
    try:
        old_render = remote.metadata.card if remote.metadata else {}
        return merge_card(content.decode("utf-8"), old_render, rendered_card)
    except InputError, UnicodeDecodeError:
        return None


def contains_hub_edits(card: UploadFile, remote: RemoteState, rendered_card: RenderedCard) -> bool:
    """Return whether `card` already contains all edits made on the Hub. An edit in a marked section gives False."""
    updated = _merge_remote_card(remote, rendered_card)
    return updated is not None and not updated.notes and create_upload_file(updated.text) == card


def merge_hub_edits(bundle: UploadBundle, remote: RemoteState) -> str:
    """Return the Hub's card, updated, if it was edited since the last push. Otherwise return the local card."""
    card = bundle.card
    if not remote.metadata or CARD_FILE not in remote.repo.files or remote.is_unmodified(CARD_FILE):
        return card
    merged = _merge_remote_card(remote, bundle.rendered_card)
    if merged and not _has_unpushed_edits(card, merged.text, bundle.rendered_card, remote.metadata):
        return merged.text
    reason = "has local edits that were never pushed" if merged else "on the Hub cannot be read"
    raise InputError(
        f"the card {reason}, so the two cannot be merged. "
        "Copy the Hub's edits into this file by hand, then push with --force alone.",
        bundle.directory / CARD_FILE,
    )


def _has_unpushed_edits(
    card: str, merged_card: str, rendered_card: RenderedCard, metadata: DatasetManifest | ModelMetadata
) -> bool:
    """Return whether `merged_card` would lose an edit of `card`. Both are compared as a rebuild would write them."""
    local_card = merge_card(card, rendered_card, rendered_card).text
    unedited_card = merge_card("", {}, rendered_card).text
    if local_card in (merged_card, unedited_card) or create_upload_file(card).digest == metadata.files.get(CARD_FILE):
        return False
    if isinstance(uploaded_card := metadata.card.get(UPLOADED_CARD_KEY), str):
        return local_card != merge_card(uploaded_card, metadata.card, rendered_card).text
    # Without a stored copy of the uploaded card, the Hub's card must reflect every line added or removed locally.
    local, merged, unedited = (set(text.splitlines()) for text in (local_card, merged_card, unedited_card))
    return bool((local ^ unedited) & (local ^ merged))


@dataclass(frozen=True)
class PushPlan:
    added: list[str]
    changed: list[str]
    removed: list[str]
    overwritten: list[str]  # files in `changed` that someone else wrote or edited, which requires `force`


def plan_push(
    files: dict[str, UploadFile],
    rendered_card: RenderedCard,
    remote: RemoteState,
    *,
    force: bool,
    is_card_merged: bool = False,
) -> PushPlan:
    """Compare `files` with `remote`. `is_card_merged` means that the outgoing card was derived from the Hub's."""
    repo = remote.repo
    added = [name for name in files if name not in repo.files]
    changed = [name for name in files if name in repo.files and not remote.has_identical_file(name, files[name])]
    _reject_ignored_files(repo, added + changed)
    if remote.metadata is None:
        content_files = filter(repo.repo_type.content_file_pattern.fullmatch, repo.files)
        if (foreign := sorted({*changed, *content_files})) and not force:
            raise InputError(
                f"this repo contains files that commandset did not publish ({format_names(foreign, quote_value)}). "
                "Push to another repo, or pass --force to replace its card and any file of the same name.",
                repo.id,
            )
        return PushPlan(added, changed, [], changed)

    edited = [name for name in changed if name != repo.repo_type.metadata_file and not remote.is_unmodified(name)]
    if CARD_FILE in edited and (is_card_merged or contains_hub_edits(files[CARD_FILE], remote, rendered_card)):
        edited.remove(CARD_FILE)
    if edited and not force:
        merge_hint = "--keep-hub-edits to merge the card's edits into the directory, or " if CARD_FILE in edited else ""
        raise InputError(
            f"{format_names(edited, quote_value)} changed on the Hub since the last push. "
            f"Pass {merge_hint}--force to overwrite the changes.",
            repo.id,
        )
    stale_files = [name for name in remote.list_managed_files() if name not in files]
    return PushPlan(added, changed, [*filter(remote.is_unmodified, stale_files)], edited)


def _reject_ignored_files(repo: RepoSnapshot, names: list[str]) -> None:
    """Raise InputError if the repo's .gitignore matches any of `names`. The client would silently omit them."""
    if ".gitignore" in repo.files:
        rules = GitIgnoreSpec.from_lines(repo.read_file(".gitignore").decode(errors="replace").splitlines())
        if ignored := next(filter(rules.match_file, names), None):
            raise InputError(f"the repo's .gitignore excludes {quote_value(ignored)}. Remove that rule.", repo.id)


@dataclass(frozen=True)
class PushResult:
    """The changes that `push` made or, in a dry run, would make.

    Attributes:
        repo_id: The repo's id, including its namespace.
        url: The repo's URL.
        created: Whether the repo did not exist before the push.
        private: Whether the repo is private.
        added: Paths of the files that are new in the repo.
        changed: Paths of the files whose content was replaced.
        removed: Paths of the deleted files.
        overwritten: The paths in `changed` that someone else had written or edited.
        commit: The commit id, or None in a dry run and if nothing differed.
        kind: "dataset" or "model".
        up_to_date: Whether no file was added, changed or removed.
    """

    repo_id: str
    url: str
    created: bool
    private: bool
    added: list[str]
    changed: list[str]
    removed: list[str]
    overwritten: list[str]
    commit: str | None = None
    kind: str = "dataset"

    @property
    def up_to_date(self) -> bool:
        return not (self.added or self.changed or self.removed)


def push(
    folder: str | PathLike[str],
    repo_id: str,
    *,
    public: bool = False,
    dry_run: bool = False,
    force: bool = False,
    keep_hub_edits: bool = False,
    with_probes: bool = False,
    message: str | None = None,
    token: str | None = None,
    before_upload: Callable[[], object] = lambda: None,
) -> PushResult:
    """Upload a dataset or model to the Hub as one commit, and remove previously pushed files that it no longer has.

    Args:
        folder: A directory that `build` or `train` wrote.
        repo_id: The target repo, as `user/name`, or `name` for the token owner's namespace.
        public: Make the repo public. Applies only if this call creates it.
        dry_run: Run the checks and return the changes without writing anything.
        force: Replace files that someone else wrote or edited. Such files are never removed.
        keep_hub_edits: First merge edits made to the card on the Hub into the local card.
        with_probes: Also upload a model's probes.json, which contains rows of its dataset.
        message: The commit message. Defaults to a generated one.
        token: A Hub token with write access. Defaults to HF_TOKEN or the token saved by `hf auth login`.
        before_upload: Called after the checks, before the Hub client draws its progress bars.

    Returns:
        The repo's URL, the commit id, and the added, changed and removed files.

    Raises:
        InputError: If `repo_id` or the contents of `folder` are invalid, the push would overwrite someone else's
            changes without `force`, or a request to the Hub fails.
    """
    try:
        validate_repo_id(repo_id)
    except HFValidationError:
        raise InputError(
            f"{quote_value(repo_id)} is not a repo id. Write it like user/name, with no spaces or special characters."
        ) from None
    directory = Path(folder)
    is_model = is_model_directory(directory)
    bundle = create_model_bundle(directory, with_probes=with_probes) if is_model else create_dataset_bundle(directory)
    repo_type = bundle.repo_type
    with translate_hub_errors(repo_id):
        token = token or get_token()
        if not token:
            raise HubError(f"no Hugging Face token was found. {LOGIN_HINT}", repo_id)
        api = HfApi(token=token, library_name="commandset")
        repo = RepoSnapshot(api, repo_id if "/" in repo_id else f"{api.whoami()['name']}/{repo_id}", repo_type)
        remote = RemoteState(repo, force=force)
        card = merge_hub_edits(bundle, remote) if keep_hub_edits else bundle.card
        files = bundle.get_files(card)
        plan = plan_push(files, bundle.rendered_card, remote, force=force, is_card_merged=keep_hub_edits)
        if CARD_FILE in plan.added + plan.changed:
            validate_card(repo, card, bundle.directory / CARD_FILE)
        if card != bundle.card and not dry_run:
            _save_card(bundle, card)
        result = PushResult(
            repo.id,
            f"{api.endpoint}/{repo_type.url_prefix}{repo.id}",
            created=not repo.exists,
            private=repo.private if repo.exists else not public,
            kind=repo_type.name,
            **vars(plan),
        )
        if dry_run or result.up_to_date:
            return result
        if result.created:
            api.create_repo(repo.id, repo_type=repo_type.name, private=not public)
            remote = RemoteState(RepoSnapshot(api, repo.id, repo_type), force=force)
            plan = plan_push(files, bundle.rendered_card, remote, force=force)
    before_upload()
    try:
        commit = _create_commit(remote.repo, plan, files, bundle, message or bundle.commit_message)
    except CLIENT_ERRORS as error:
        commit = _handle_commit_error(error, remote.repo, plan, files, created=result.created)
    return replace(result, commit=commit)


def _save_card(bundle: UploadBundle, card: str) -> None:
    with write_atomically(bundle.directory / CARD_FILE) as temporary_path:
        write_text(temporary_path, card)
        temporary_path.replace(bundle.directory / CARD_FILE)


def _create_commit(
    repo: RepoSnapshot, plan: PushPlan, files: dict[str, UploadFile], bundle: UploadBundle, message: str
) -> str | None:
    names = [*plan.added, *plan.changed]
    additions = [CommitOperationAdd(name, files[name].content) for name in names]
    repo.api.preupload_lfs_files(repo.id, additions, repo_type=repo.repo_type.name, free_memory=False)
    # A rebuild may have replaced the files during a long upload.
    bundle.verify_files([name for name in names if isinstance(files[name].content, Path)])
    operations: list[CommitOperation] = [*additions, *map(CommitOperationDelete, plan.removed)]
    return repo.api.create_commit(
        repo.id, operations, commit_message=message, repo_type=repo.repo_type.name, parent_commit=repo.revision
    ).oid


def _handle_commit_error(
    error: Exception, repo: RepoSnapshot, plan: PushPlan, files: dict[str, UploadFile], *, created: bool
) -> str | None:
    """Return the commit id if only the response was lost. Otherwise raise an error that reports the repo's state."""
    outcome = "A push is one commit, so the repo contains either all of it or none."
    with suppress(*CLIENT_ERRORS):
        latest = RepoSnapshot(repo.api, repo.id, repo.repo_type)
        # The metadata file lists every other file, so if the commit included it, it shows whether the commit exists.
        metadata_file = repo.repo_type.metadata_file
        includes_metadata = metadata_file in plan.added + plan.changed
        if includes_metadata and RemoteState(latest, force=True).has_identical_file(
            metadata_file, files[metadata_file]
        ):
            return latest.revision
        if includes_metadata or latest.revision == repo.revision:
            outcome = "Nothing was committed."
        if created and latest.revision == repo.revision:
            outcome = "Nothing was committed, and the new repo is still there, empty."
            repo.api.delete_repo(repo.id, repo_type=repo.repo_type.name)
            outcome = "Nothing was published."
    if isinstance(error, InputError):
        raise error
    raise HubError(f"{describe_hub_error(error)} {outcome}", repo.id) from error
