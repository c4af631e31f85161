import os
import socket
import tempfile

import pytest
from filelock import FileLock
from hypothesis import settings
from loopback_hub import TIMEOUT_SECONDS, TOKEN, LoopbackHub

# Set before `datasets` is imported: tests share no cache with the user, and report nothing to the Hub.
_CACHE = tempfile.TemporaryDirectory(prefix="commandset-tests-")
os.environ["HF_DATASETS_CACHE"] = _CACHE.name
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Test workers share the cores, and torch's threads spin while they wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def default_directory(tmp_path_factory):
    """The default dataset, built once. Copy it before changing it."""
    import commandset

    directory = tmp_path_factory.mktemp("built") / "default"
    commandset.build(output=directory)
    return directory


@pytest.fixture(scope="session")
def small_model(default_directory, tmp_path_factory):
    """A model of the default dataset, trained once for all test workers. Copy it before changing it."""
    import commandset

    root = tmp_path_factory.getbasetemp()
    directory = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "small-model"
    with FileLock(directory.with_suffix(".lock")):
        if not (directory / "commandset.json").exists():
            commandset.train(default_directory, output=directory, steps=80)
    return directory


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the Hub on this machine. A test that asks for any other host fails."""
    from huggingface_hub import close_session, constants

    look_up = socket.getaddrinfo

    def resolve_loopback_only(host, *rest, **options):
        if host != "127.0.0.1":
            pytest.fail(f"the client tried to reach {host}")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback_only)
    close_session()  # a connection left open by another test would need no look-up
    with LoopbackHub() as hub:
        downloads = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", downloads)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", TIMEOUT_SECONDS)
        monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", TIMEOUT_SECONDS)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_PROGRESS_BARS", True)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        # transformers keeps one client, which would remember the endpoint of an earlier test.
        monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        # The client retries as it would, without the pauses.
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        yield hub
