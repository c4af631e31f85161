import hashlib
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download
from loopback_hub import READ_TOKEN, TOKEN, WRITES, HubError
from sample_datasets import build_spec, make_garden_spec, run_python

import commandset
from commandset.errors import InputError
from commandset.hub.push import push
from helpers import REPO_ROOT, make_row, run_cli, take_snapshot

REPO = "user/garden"
HOLDOUT_SPEC = make_garden_spec(holdout={"test_ood": {"args": {"bed": [7]}}})
OOD_SHARD = "data/test_ood-00000-of-00001.parquet"

# Prepended to every client script: exits if any host other than the loopback Hub is resolved.
LOOPBACK_ONLY = """
import os, sys
def reject_other_hosts(event, args):
    if event == "socket.getaddrinfo" and args[0] != "127.0.0.1":
        print("tried to reach", args[0], file=sys.stderr, flush=True)
        os._exit(99)
sys.addaudithook(reject_other_hosts)
"""
WITH_DATASETS = LOOPBACK_ONLY + "import datasets; datasets.config.USE_PARQUET_EXPORT = False\n"
CLI_SCRIPT = "from commandset.cli.app import main; main()"


@pytest.fixture
def directory(tmp_path):
    return build_spec(tmp_path / "out", HOLDOUT_SPEC).folder


@pytest.fixture
def repo(hub, directory):
    """Return a repo that `directory` was pushed to before it was rebuilt with more rows and without test_ood."""
    push(directory, REPO)
    build_spec(directory, make_garden_spec(50))
    return hub.repos[REPO]


def append_text(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def replace_in_file(path, before, after):
    text = path.read_text(encoding="utf-8")
    assert re.search(before, text)
    path.write_text(re.sub(before, after, text), encoding="utf-8")


def create_failing_hook(error):
    def raise_error():
        raise error

    return raise_error


def test_pushed_dataset_loads_streams_and_passes_audit(hub, default_directory, tmp_path):
    environment = hub.get_environment(tmp_path / "home")
    pushed = run_python(LOOPBACK_ONLY + CLI_SCRIPT, "push", default_directory, "user/robot", **environment)
    assert pushed.returncode == 0, pushed.stderr
    assert f"a new private repo, {hub.url}/datasets/user/robot" in pushed.stdout
    comparison_script = """
local, remote = datasets.load_dataset(sys.argv[1]), datasets.load_dataset("user/robot")
streamed = datasets.load_dataset("user/robot", streaming=True)
assert remote.num_rows == {"train": 773, "val": 97, "test": 97, "test_ood": 89}
for split in local:
    assert list(local[split]) == list(remote[split]) == list(streamed[split])
os._exit(0)  # After streaming, an Arrow thread can abort the interpreter as it shuts down.
"""
    loaded = run_python(WITH_DATASETS + comparison_script, default_directory, **environment)
    assert loaded.returncode == 0, loaded.stderr
    audited = run_python(WITH_DATASETS + CLI_SCRIPT, "audit", "user/robot", "--json", **environment)
    assert audited.returncode == 0, audited.stderr
    assert json.loads(audited.stdout)["leaks"].keys() == {"val", "test", "test_ood"}


def test_push_commits_only_manifest_files(hub, directory):
    listed = json.loads((directory / "manifest.json").read_bytes())["files"]
    for unlisted_name in (".env", "data/extra-00000-of-00001.parquet", "tokenizer/notes.txt"):
        (directory / unlisted_name).write_bytes(b"secret")
    result = push(directory, REPO)
    repo = hub.repos[REPO]
    assert list(repo.commits)[1:] == [result.commit]
    assert repo.files.keys() == {*listed, "manifest.json", ".gitattributes"}
    assert all(repo.files[name] == (directory / name).read_bytes() for name in listed)


def test_public_option_applies_only_to_new_repos(hub, directory):
    hub.create_repo("user/open"), hub.create_repo("user/closed", private=True)
    cases = {"new": False, "new-public": True, "open": False, "closed": True}
    reported = {name: push(directory, name, public=public).private for name, public in cases.items()}
    assert reported == {"new": True, "new-public": False, "open": False, "closed": True}
    assert reported == {name: hub.repos[f"user/{name}"].private for name in cases}


def test_unchanged_push_creates_no_commit(hub, directory):
    append_text(directory / "README.md", "\nOur note.\n")
    push(directory, REPO)
    build_spec(directory, HOLDOUT_SPEC)
    hub.requests.clear()
    result = push(directory, REPO)
    assert (result.up_to_date, result.commit) == (True, None)
    assert not WRITES & set(hub.requests)


def test_push_removes_stale_shards_and_keeps_foreign_files(repo, directory):
    foreign_files = {"notes.md": b"notes", "data/extra-00000-of-00001.parquet": b"rows"}
    repo.add_commit(foreign_files)
    assert push(directory, REPO).removed == [OOD_SHARD]
    assert OOD_SHARD not in repo.files
    assert foreign_files.items() <= repo.files.items()


def test_push_keeps_remotely_modified_stale_shard(repo, directory):
    repo.add_commit({OOD_SHARD: b"their rows"})
    push(directory, REPO)
    assert repo.files[OOD_SHARD] == b"their rows"


@pytest.mark.parametrize("name", ["notes.md", "data/", "../x", "data/extra-00000-of-00001.parquet"])
def test_remote_manifest_cannot_delete_foreign_files(repo, directory, name):
    foreign_files = {"notes.md": b"theirs", "data/extra-00000-of-00001.parquet": b"theirs"}
    manifest = json.loads(repo.files["manifest.json"])
    manifest["files"][name] = hashlib.sha256(b"theirs").hexdigest()
    repo.add_commit({**foreign_files, "manifest.json": json.dumps(manifest).encode()})
    push(directory, REPO, force=True)
    assert foreign_files.items() <= repo.files.items()


def test_dry_run_lists_changes_without_writing(hub, repo, directory):
    hub.requests.clear()
    planned, new = push(directory, REPO, dry_run=True), push(directory, "user/new", dry_run=True)
    assert not WRITES & set(hub.requests)
    assert new.created
    assert "README.md" in new.added
    before = repo.files
    push(directory, REPO)
    assert set(planned.changed) == {name for name in repo.files if repo.files[name] != before[name]}
    assert set(planned.removed) == before.keys() - repo.files.keys()


@pytest.mark.parametrize("name", ["README.md", "train.csv", "data/train-00000-of-00001.parquet", "manifest.json"])
def test_replacing_foreign_dataset_requires_force(hub, directory, name):
    repo = hub.create_repo(REPO, {name: b"{}", "LICENSE": b"theirs"})
    with pytest.raises(InputError, match=f"did not publish.*{name}.*--force"):
        push(directory, REPO)
    assert len(repo.commits) == 1
    push(directory, REPO, force=True)
    assert {name, "LICENSE", "report.html"} <= repo.files.keys()


def test_push_rejects_newer_remote_format(hub, directory):
    hub.create_repo(REPO, {"manifest.json": b'{"format_version": 99}'})
    with pytest.raises(InputError, match="Upgrade commandset"):
        push(directory, REPO)


def test_local_card_edits_are_uploaded_on_each_push(repo, directory):
    for note in ("\nFirst note.\n", "\nSecond note.\n"):
        append_text(directory / "README.md", note)
        push(directory, REPO)
        assert repo.files["README.md"].endswith(note.encode())


def test_hub_card_edits_block_push_until_merged(repo, directory):
    head = repo.add_commit({"README.md": repo.files["README.md"] + b"\nEdited on the Hub.\n"})
    with pytest.raises(InputError, match=r"README\.md' changed on the Hub"):
        push(directory, REPO)
    assert repo.head == head
    card = (directory / "README.md").read_bytes()
    push(directory, REPO, keep_hub_edits=True, dry_run=True)
    assert ((directory / "README.md").read_bytes(), repo.head) == (card, head)
    assert push(directory, REPO, keep_hub_edits=True).overwritten == []
    assert repo.files["README.md"] == (directory / "README.md").read_bytes()
    assert repo.files["README.md"].endswith(b"\nEdited on the Hub.\n")
    assert b"pairs 162 commands" in repo.files["README.md"]
    assert b"test_ood" not in repo.files["README.md"]


def test_hub_edits_merge_unless_local_edits_are_unpushed(repo, directory):
    append_text(directory / "README.md", "\nPushed.\n")
    push(directory, REPO)
    repo.add_commit({"README.md": repo.files["README.md"] + b"\nFrom the Hub.\n"})
    build_spec(directory, make_garden_spec(60))
    push(directory, REPO, keep_hub_edits=True)
    assert repo.files["README.md"].endswith(b"\nPushed.\n\nFrom the Hub.\n")

    head = repo.add_commit({"README.md": repo.files["README.md"] + b"\nFrom the Hub again.\n"})
    append_text(directory / "README.md", "\nNot pushed.\n")
    with pytest.raises(InputError, match="never pushed"):
        push(directory, REPO, keep_hub_edits=True)
    assert repo.head == head
    assert (directory / "README.md").read_bytes().endswith(b"\nNot pushed.\n")


@pytest.mark.parametrize("name", ["README.md", "data/train-00000-of-00001.parquet", "tokenizer/tokenizer.json"])
def test_overwriting_hub_edits_requires_force(repo, directory, name):
    repo.add_commit({name: b"edited"})
    with pytest.raises(InputError, match="changed on the Hub"):
        push(directory, REPO)
    assert push(directory, REPO, force=True).overwritten == [name]
    assert repo.files[name] == (directory / name).read_bytes()


@pytest.mark.parametrize("name", ["data/train-00000-of-00001.parquet", "report.html"])
def test_digest_mismatch_fails_before_any_request(hub, directory, name):
    (directory / name).write_bytes(b"changed")
    with pytest.raises(InputError, match=name.rpartition("/")[2]):
        push(directory, REPO)
    assert hub.requests == []


@pytest.mark.parametrize("name", ["README.md", "manifest.json", "report.json", "data", "tokenizer"])
def test_push_rejects_symlinks(hub, directory, tmp_path, name):
    (directory / name).symlink_to(shutil.move(directory / name, tmp_path / "elsewhere"))
    with pytest.raises(InputError, match="link"):
        push(directory, REPO)
    assert hub.requests == []


def test_push_rejects_manifest_path_outside_directory(hub, directory, tmp_path):
    (tmp_path / "secret").write_bytes(b"secret")
    manifest = json.loads((directory / "manifest.json").read_bytes())
    manifest["files"]["../secret"] = hashlib.sha256(b"secret").hexdigest()
    (directory / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    with pytest.raises(InputError, match="secret"):
        push(directory, REPO)
    assert hub.requests == []


def test_push_rejects_card_without_configs(hub, directory):
    (directory / "README.md").write_text("Only prose.\n", encoding="utf-8")
    with pytest.raises(InputError, match="Build into this directory again"):
        push(directory, REPO)


def test_push_rejects_invalid_repo_id(hub, directory):
    with pytest.raises(InputError, match="like user/name"):
        push(directory, "user/my data")


def test_missing_token_prints_login_hint(hub, directory, tmp_path):
    environment = {**hub.get_environment(tmp_path / "home"), "HF_TOKEN": "", "HF_TOKEN_PATH": str(tmp_path / "none")}
    result = run_python(LOOPBACK_ONLY + CLI_SCRIPT, "push", directory, REPO, **environment)
    assert (result.returncode, result.stdout) == (2, "")
    assert "hf auth login" in result.stderr
    assert "Traceback" not in result.stderr
    assert hub.requests == []


@pytest.mark.parametrize(
    ("repo_id", "token", "message"),
    [
        (REPO, "hf_expired", "does not accept your token"),
        (REPO, READ_TOKEN, "no permission"),
        ("user/new", READ_TOKEN, "no permission"),
        ("other/new", TOKEN, "no permission"),
    ],
)
def test_token_without_write_access_changes_nothing(hub, repo, directory, repo_id, token, message):
    head = repo.head
    with pytest.raises(InputError, match=message):
        push(directory, repo_id, token=token)
    assert (list(hub.repos), repo.head) == ([REPO], head)


def test_concurrent_commit_fails_push_and_retry_succeeds(hub, repo, directory):
    before = repo.files
    hub.before["commit"] = lambda: repo.add_commit({"notes.md": b"theirs"})
    with pytest.raises(InputError, match=r"someone else changed the repo.*Nothing was committed"):
        push(directory, REPO)
    assert repo.files == {**before, "notes.md": b"theirs"}
    hub.before.clear()
    assert push(directory, REPO).commit == repo.head


@pytest.mark.parametrize("step", ["info", "tree", "download", "preupload", "batch", "upload", "validate", "commit"])
@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (HubError(429, "Too many requests", Retry_After=30), "rate limit was reached. Wait 30 seconds"),
        (HubError(503, "Down"), "answered 503"),
        (ConnectionError(), "connection to the Hub failed"),
    ],
    ids=["rate limit", "outage", "dropped connection"],
)
def test_request_failure_is_reported_and_leaves_repo_unchanged(hub, repo, directory, step, failure, message):
    head = repo.head
    hub.before[step] = create_failing_hook(failure)
    with pytest.raises(InputError, match=message):
        push(directory, REPO)
    assert repo.head == head


def test_failed_first_push_deletes_new_repo(hub, directory):
    hub.before["upload"] = create_failing_hook(HubError(503, "Down"))
    with pytest.raises(InputError, match=r"503.*Nothing was published"):
        push(directory, REPO)
    assert hub.repos == {}


def test_failed_first_push_keeps_repo_with_foreign_commit(hub, directory):
    hub.before["commit"] = lambda: hub.repos[REPO].add_commit({"notes.md": b"theirs"})
    with pytest.raises(InputError, match="someone else"):
        push(directory, REPO)
    assert "notes.md" in hub.repos[REPO].files


def test_commit_with_lost_response_is_reported_as_successful(hub, repo, directory):
    hub.after["commit"] = create_failing_hook(ConnectionError())
    assert push(directory, REPO).commit == repo.head
    assert OOD_SHARD not in repo.files


def test_rebuild_during_upload_commits_nothing(hub, repo, directory):
    head = repo.head
    hub.before["preupload"] = lambda: build_spec(directory, make_garden_spec(60))
    with pytest.raises(InputError):
        push(directory, REPO)
    assert repo.head == head


@pytest.mark.parametrize("dry_run", [False, True])
def test_push_rejects_gitignored_files(hub, directory, dry_run):
    repo = hub.create_repo(REPO, {".gitignore": b"*.parquet\n"})
    with pytest.raises(InputError, match="gitignore"):
        push(directory, REPO, dry_run=dry_run)
    assert len(repo.commits) == 1


@pytest.mark.parametrize(
    "deleted",
    [
        r"(?s)<!-- commandset:begin leaks.*end leaks -->",
        r"- Rows added later.*\n",
        r" It is for training and testing[^.]*\.",
        r"- function-calling\n",
    ],
    ids=["section", "list item", "sentence", "tag"],
)
def test_hub_edits_merge_after_pushed_deletion_and_rebuilds(repo, directory, deleted):
    replace_in_file(directory / "README.md", deleted, "")
    append_text(directory / "README.md", "\nOur nite shift.\n")
    push(directory, REPO)
    repo.add_commit({"README.md": repo.files["README.md"].replace(b"nite", b"night")})
    for beds in (70, 60):
        build_spec(directory, make_garden_spec(beds))
    expected = (directory / "README.md").read_bytes().replace(b"nite", b"night")
    push(directory, REPO, keep_hub_edits=True)
    assert repo.files["README.md"] == (directory / "README.md").read_bytes() == expected


@pytest.mark.parametrize("was_edited", [False, True])
def test_unpushed_deletion_blocks_hub_edit_merge(repo, directory, was_edited):
    append_text(directory / "README.md", "\nKept.\n\nPushed.\n" * was_edited)
    push(directory, REPO)
    repo.add_commit({"README.md": repo.files["README.md"] + b"\nFrom the Hub.\n"})
    replace_in_file(
        directory / "README.md", "Pushed." if was_edited else r"(?s)<!-- commandset:begin leaks.*end leaks -->", ""
    )
    with pytest.raises(InputError, match="never pushed"):
        push(directory, REPO, keep_hub_edits=True)


def test_hub_deletion_inside_section_blocks_push(repo, directory):
    repo.add_commit({"README.md": re.sub(rb"- Rows added later.*\n", b"", repo.files["README.md"])})
    with pytest.raises(InputError, match="changed on the Hub"):
        push(directory, REPO)
    assert push(directory, REPO, keep_hub_edits=True).commit


def test_format_1_repo_merges_local_and_hub_edits(hub, tmp_path):
    format_1 = Path(shutil.copytree(REPO_ROOT / "tests" / "fixtures" / "format-1", tmp_path / "stored"))
    directory = format_1 / "dataset"
    append_text(directory / "README.md", "\nPushed.\n")
    files = {path.as_posix(): content for path, content in take_snapshot(directory).items()}
    manifest = json.loads(files["manifest.json"])
    manifest["files"]["README.md"] = hashlib.sha256(files["README.md"]).hexdigest()
    repo = hub.create_repo(REPO, files | {"manifest.json": json.dumps(manifest).encode()})
    repo.add_commit({"README.md": files["README.md"] + b"\nFrom the Hub.\n"})
    commandset.build(format_1 / "spec.yaml", output=directory, seed=1)
    expected = (directory / "README.md").read_bytes() + b"\nFrom the Hub.\n"
    push(directory, REPO, keep_hub_edits=True)
    assert repo.files["README.md"] == expected


def test_dropped_rows_are_never_published(hub, tmp_path):
    rows = [make_row(f"water bed {index}", "water", bed=index) for index in range(30)]
    rows += [make_row("the alarm code is 9021", "water", bed=1), make_row("the alarm code is 9021", "none")]
    rows += [make_row("ring mother", "none", split="test"), make_row("Ring MOTHER!", "none", split="train")]
    spec = make_garden_spec(
        tools={name: {"sentences": [name, "unlock the safe"]} for name in ("wake", "sleep")}, lists={}
    )
    (tmp_path / "spec.yaml").write_text(json.dumps(spec), encoding="utf-8")
    directory = commandset.build(tmp_path / "spec.yaml", rows, output=tmp_path / "out", on_conflict="drop").folder
    before = take_snapshot(directory)
    push(directory, REPO)
    published = hub.repos[REPO].files
    for secret in (b"code is 9021", b"MOTHER", b"unlock the safe"):
        assert secret in before[Path("report.json")]
        assert secret in before[Path("report.html")]
        assert [name for name, content in published.items() if secret in content] == []
    assert json.loads(published["report.json"])["build"]["conflicts"] == 4
    assert take_snapshot(directory) == before
    assert push(directory, REPO).up_to_date
    snapshot = snapshot_download(REPO, repo_type="dataset", cache_dir=tmp_path / "cache")
    assert push(snapshot, REPO).up_to_date


@pytest.mark.parametrize("shared_store", [False, True])
def test_downloaded_snapshot_exports_and_pushes(hub, directory, tmp_path, shared_store):
    push(directory, REPO)
    snapshot = Path(snapshot_download(REPO, repo_type="dataset", cache_dir=tmp_path / "cache"))
    assert (snapshot / OOD_SHARD).is_symlink()
    if shared_store:  # Xet downloads are stored in one blob directory for the whole cache.
        blob, store = (snapshot / OOD_SHARD).resolve(), tmp_path / "cache" / "blobs" / "ab"
        store.mkdir(parents=True)
        blob.symlink_to(shutil.move(blob, store / "abcd"))
    assert commandset.export(snapshot, format="prompt-completion", output=tmp_path / "sft").sizes["test_ood"] == 3
    push(snapshot, "user/copy")
    assert hub.repos["user/copy"].files == hub.repos[REPO].files

    blob = (snapshot / "README.md").resolve()
    blob.symlink_to(shutil.move(blob, tmp_path / "elsewhere"))
    with pytest.raises(InputError, match="link"):
        push(snapshot, "user/other")


@pytest.mark.parametrize(("git_hash", "xet_only"), [("sha256", False), ("sha1", True), ("sha256", True)])
def test_remote_comparison_downloads_no_shards(hub, directory, git_hash, xet_only):
    hub.git_hash, hub.lists_xet_only = git_hash, xet_only
    push(directory, REPO)
    assert push(directory, REPO).up_to_date
    build_spec(directory, make_garden_spec(50))
    hub.after["commit"] = create_failing_hook(ConnectionError())
    result, repo = push(directory, REPO), hub.repos[REPO]
    assert (result.commit, result.removed, result.overwritten) == (repo.head, [OOD_SHARD], [])
    repo.add_commit({"data/train-00000-of-00001.parquet": b"their rows"})
    with pytest.raises(InputError, match=r"train-00000.*changed on the Hub"):
        push(directory, REPO)
    assert [name for name in hub.downloads if name.startswith("data/")] == []


@pytest.mark.parametrize("dry_run", [False, True])
def test_invalid_card_fails_before_upload(hub, tmp_path, dry_run):
    directory = build_spec(tmp_path / "out", make_garden_spec()).folder
    replace_in_file(directory / "README.md", "pretty_name:", "language: jp\npretty_name:")
    with pytest.raises(InputError, match=r'README\.md: the Hub rejects this card.*"jp" is not valid'):
        push(directory, REPO, dry_run=dry_run)
    assert not WRITES & set(hub.requests)


@pytest.mark.parametrize(
    ("step", "failure", "expected", "unexpected"),
    [
        ("batch", HubError(403, "Private storage quota is full"), "Private storage quota is full", "token"),
        ("create", HubError(409, "That name is being deleted"), "That name is being deleted", "someone else"),
        ("commit", HubError(429, "Slow down", RateLimit='"api";r=0;t=55'), "Wait 55 seconds", "minutes"),
        ("commit", HubError(429, "Retry in an hour", RateLimit='"api";r=9;t=55'), "Retry in an hour", "55"),
    ],
)
def test_hub_error_quotes_server_message_without_wrong_hint(hub, directory, step, failure, expected, unexpected):
    hub.before[step] = create_failing_hook(failure)
    with pytest.raises(InputError, match=expected) as raised:
        push(directory, REPO)
    assert unexpected not in str(raised.value)
    assert hub.repos == {}


def test_new_private_repo_prints_viewer_note(hub, directory):
    assert "no viewer" in run_cli("push", directory, REPO).stdout
    assert "no viewer" not in run_cli("push", directory, "user/open", "--public").stdout


def test_dataset_with_spans_and_its_bio_export_load_from_hub(hub, tmp_path):
    directory = build_spec(tmp_path / "out", make_garden_spec(spans=True)).folder
    exported = commandset.export(directory, format="bio", output=tmp_path / "bio").folder
    push(directory, REPO)
    with pytest.raises(InputError, match="this is an export") as refusal:
        push(exported, "user/bio")
    arguments = shlex.split(str(refusal.value).split("`")[1].replace("REPO_ID", "user/bio"))[1:]
    environment = hub.get_environment(tmp_path / "home") | {"HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    uploaded = run_python(LOOPBACK_ONLY + "from huggingface_hub.cli.hf import main; main()", *arguments, **environment)
    assert uploaded.returncode == 0, uploaded.stderr
    comparison_script = """
for repo_id, path in zip(["user/garden", "user/bio"], sys.argv[1:]):
    remote, local = datasets.load_dataset(repo_id, split="test"), datasets.load_dataset(path, split="test")
    assert remote.features == local.features and list(remote) == list(local)
"""
    loaded = run_python(WITH_DATASETS + comparison_script, directory, exported, **environment)
    assert loaded.returncode == 0, loaded.stderr
