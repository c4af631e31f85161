"""Read access to a Hub repo at one commit, and translation of the Hub client's errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from huggingface_hub import HfApi, RepoFile
from huggingface_hub.errors import (
    BadRequestError,
    HfHubHTTPError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
)
from huggingface_hub.utils import (
    build_hf_headers,
    get_session,
    hf_raise_for_status,
    httpx,
    parse_ratelimit_headers,
    tqdm,
)

from commandset.errors import InputError
from commandset.storage.manifest import MANIFEST_FILE, DatasetManifest
from commandset.storage.model_metadata import MODEL_METADATA_FILE, ModelMetadata

TIMEOUT_SECONDS = 60
LOGIN_HINT = "Run `hf auth login`, or set HF_TOKEN, with a token that has write access."
# The Hub also returns 403 when storage is full, and its message then contains the hint.
_QUOTA_PATTERN = re.compile("quota|storage|limit", re.IGNORECASE)
# Xet uploads raise RuntimeError, and a card that the Hub rejects raises ValueError.
CLIENT_ERRORS = (HfHubHTTPError, httpx.TransportError, OSError, RuntimeError, ValueError)


class RepoType(NamedTuple):
    """The differences between dataset repos and model repos."""

    name: str  # the Hub client's `repo_type`
    url_prefix: str
    metadata_file: str  # the file that lists the others
    metadata_class: type[DatasetManifest] | type[ModelMetadata]
    large_file_pattern: re.Pattern[str]  # Matching files are never downloaded for comparison.
    content_file_pattern: re.Pattern[str]  # A matching file shows that the repo is in use, which a new card would hide.


DATASET_REPO_TYPE = RepoType(
    "dataset",
    "datasets/",
    MANIFEST_FILE,
    DatasetManifest,
    re.compile(r"data/.*"),
    re.compile(
        r"(?!(.*/)?(licen[cs]e|notice|notes|readme|changelog|requirements)[^/]*\.txt$)"
        r".*\.(parquet|arrow|csv|tsv|jsonl?|ndjson|txt|xml|xlsx|h5|hdf5|tar|zip|gz|zst|bz2|xz|jpe?g|png|wav|mp3"
        r"|flac|mp4)",
        re.IGNORECASE,
    ),
)
MODEL_REPO_TYPE = RepoType(
    "model",
    "",
    MODEL_METADATA_FILE,
    ModelMetadata,
    re.compile(r".*\.(safetensors|npy)"),
    re.compile(r".*\.(safetensors|bin|pth?|ckpt|onnx|gguf|h5|keras|tflite|msgpack|pkl|joblib|json)", re.IGNORECASE),
)


class HubError(InputError):
    """The Hub rejected a request, or could not be reached."""


class _DisabledTqdm(tqdm):
    """Suppresses progress bars for the small files that are downloaded for comparison."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"disable": True})


class RepoSnapshot:
    """Reads a repo's files at `revision`, the commit that a push then uses as its parent."""

    def __init__(self, api: HfApi, repo_id: str, repo_type: RepoType) -> None:
        self.api, self.id, self.repo_type = api, repo_id, repo_type
        self.exists, self.private = False, True
        self.revision: str | None = None
        self.files: dict[str, RepoFile] = {}
        self._file_cache: dict[str, bytes] = {}
        try:
            info = api.repo_info(repo_id, repo_type=repo_type.name, timeout=TIMEOUT_SECONDS)
        except RepositoryNotFoundError:
            return
        self.exists, self.private, self.revision = True, bool(info.private), info.sha
        tree = api.list_repo_tree(repo_id, repo_type=repo_type.name, revision=self.revision, recursive=True)
        self.files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}

    def read_file(self, name: str) -> bytes:
        if name not in self._file_cache:
            with TemporaryDirectory() as cache_directory:
                path = self.api.hf_hub_download(
                    self.id,
                    name,
                    repo_type=self.repo_type.name,
                    revision=self.revision,
                    cache_dir=cache_directory,
                    tqdm_class=_DisabledTqdm,
                )
                self._file_cache[name] = Path(path).read_bytes()
        return self._file_cache[name]


def validate_card(repo: RepoSnapshot, card: str, source: Path) -> None:
    """Raise HubError if the Hub rejects `card`. A commit validates it too, but only after the upload.

    `DatasetCard.validate` is not used, because it reserializes the YAML, which turns the language `no` into false.
    """
    response = get_session().post(
        f"{repo.api.endpoint}/api/validate-yaml",
        json={"content": card, "repoType": repo.repo_type.name},
        headers=build_hf_headers(token=repo.api.token),
        timeout=TIMEOUT_SECONDS,
    )
    try:
        hf_raise_for_status(response)
    except BadRequestError as error:
        raise HubError(
            f"the Hub rejects this card ({_get_server_message(error)}). Correct that key in the YAML at its top, "
            "or in the spec and build again. Nothing was published.",
            source,
        ) from None


def _get_server_message(error: HfHubHTTPError) -> str:
    return " ".join((error.server_message or error.response.reason_phrase).split())[:600].rstrip(".")


def _format_retry_delay(response: httpx.Response) -> str:
    limit = parse_ratelimit_headers(response.headers)
    # Every response has a RateLimit header. It explains the failure only if no requests remain.
    seconds = str(limit.reset_in_seconds) if limit and not limit.remaining else response.headers.get("Retry-After", "")
    return f"{seconds} seconds" if seconds.isdigit() else "a few minutes"


@contextmanager
def translate_hub_errors(repo_id: str) -> Iterator[None]:
    """Re-raise the Hub client's errors as HubError, with `repo_id` as the location."""
    try:
        yield
    except InputError:
        raise
    except CLIENT_ERRORS as error:
        raise HubError(describe_hub_error(error), repo_id) from error


def describe_hub_error(error: BaseException) -> str:
    if isinstance(error, LocalEntryNotFoundError | RuntimeError) and error.__cause__:
        error = error.__cause__  # Downloads and uploads wrap the underlying error.
    if isinstance(error, OfflineModeIsEnabled):
        return "the Hub client is in offline mode. Unset HF_HUB_OFFLINE."
    if isinstance(error, httpx.TransportError | ConnectionError | TimeoutError):
        reason = str(error).rstrip(".") or type(error).__name__
        return f"the connection to the Hub failed ({reason}). Check the network, then push again."
    if not isinstance(error, HfHubHTTPError):
        return f"the push failed: {' '.join(str(error).split())[:600]}"
    status = error.response.status_code
    summary = f"the Hub answered {status} ({_get_server_message(error)})."
    if status == 401:
        return f"the Hub does not accept your token. {LOGIN_HINT}"
    if status in (403, 404) and not _QUOTA_PATTERN.search(summary):
        return (
            f"{summary} If your token has no permission to write here, "
            "use one that has, and your own name or organization before the '/'."
        )
    if status in (409, 412) and "/commit/" in error.response.request.url.path:
        return f"{summary} It seems that someone else changed the repo during the push. Review it, then push again."
    if status == 429:
        return f"{summary} Its rate limit was reached. Wait {_format_retry_delay(error.response)}, then push again."
    return f"{summary} Push again later." if status >= 500 else summary
