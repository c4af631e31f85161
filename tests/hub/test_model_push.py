import json
import shutil

import pytest
from loopback_hub import WRITES, HubError

import commandset
from commandset import InputError, push
from helpers import REPO_ROOT, make_row, run_cli, take_snapshot, write_file

REPO = "user/driver"
STOP_CALL = {"tool": "emergency_stop"}


@pytest.fixture
def model(small_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(small_model, tmp_path / "model")


def test_pushed_model_predicts_by_hub_id(hub, model):
    names = {".gitattributes", *(path.name for path in model.iterdir())} - {"probes.json"}
    write_file(model / "notes.txt", "private")
    result = run_cli("push", model, REPO)
    assert f"a new private repo, {hub.url}/{REPO}\nRun it with: commandset predict {REPO}" in result.stdout
    repo = hub.repos[REPO]
    assert (repo.kind, len(repo.commits), repo.files.keys()) == ("model", 2, names)
    assert repo.files["README.md"] == (model / "README.md").read_bytes()

    repo.add_commit({"theirs.py": b"raise SystemExit"})
    assert json.loads(run_cli("predict", REPO, "stop").stdout) == STOP_CALL
    scores = commandset.evaluate(REPO, [make_row("stop", "emergency_stop", split="test")])
    assert scores["splits"]["test"]["exact_match"]["rate"] == 1
    assert "theirs.py" not in hub.downloads


def test_probes_are_uploaded_only_on_request(hub, model):
    probes = json.loads((model / "probes.json").read_bytes())
    texts = [text.encode() for probe in probes.values() for text, _ in probe["rows"]]

    def is_probe_text_published():
        return any(text in content for content in hub.repos[REPO].files.values() for text in texts if len(text) > 20)

    push(model, REPO)
    assert not is_probe_text_published()
    assert (
        "add        probes.json" in run_cli("push", model, REPO, "--with-probes").stdout and is_probe_text_published()
    )
    assert push(model, REPO).removed == ["probes.json"] and not is_probe_text_published()


def test_cached_model_predicts_offline(hub, model, monkeypatch):
    push(model, REPO)
    commandset.Predictor(REPO)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    hub.requests.clear()
    assert commandset.predict(REPO, "stop") == [STOP_CALL] and not hub.requests


@pytest.mark.parametrize("lists_xet_only", [False, True])
def test_unchanged_model_push_downloads_no_weights(hub, model, lists_xet_only):
    hub.lists_xet_only = lists_xet_only
    push(model, REPO)
    assert push(model, REPO).up_to_date and "caller.safetensors" not in hub.downloads
    hub.repos[REPO].add_commit({"caller.safetensors": b"theirs"})
    with pytest.raises(InputError, match=r"caller\.safetensors' changed on the Hub"):
        push(model, REPO)


def test_format_1_model_gets_card_and_is_replaceable(hub, model, tmp_path):
    format_1_model = shutil.copytree(REPO_ROOT / "tests" / "fixtures" / "format-1" / "model", tmp_path / "old")
    before = take_snapshot(format_1_model)
    push(format_1_model, REPO)
    assert take_snapshot(format_1_model) == before and push(format_1_model, REPO).up_to_date
    card = hub.repos[REPO].files["README.md"].decode()
    assert "a small GPT" in card and "onnx" not in card
    with pytest.raises(InputError, match="format version 1, which cannot be exported"):
        commandset.export(REPO, format="onnx", output=tmp_path / "exported")
    assert {"model.safetensors", "config.json"} < set(push(model, REPO).removed)
    assert commandset.predict(REPO, "stop") == [STOP_CALL]


def test_hub_edits_to_model_card_are_preserved(hub, model):
    push(model, REPO)
    repo = hub.repos[REPO]
    repo.add_commit({"README.md": repo.files["README.md"] + b"\nTested on the loading dock.\n"})
    with pytest.raises(InputError, match="--keep-hub-edits"):
        push(model, REPO)
    push(model, REPO, keep_hub_edits=True)
    assert "loading dock" in (model / "README.md").read_text(encoding="utf-8")
    assert push(model, REPO).up_to_date


def test_foreign_model_is_neither_replaced_nor_downloaded(hub, model):
    hub.create_repo(REPO, {"model.safetensors": b"theirs"}, kind="model")
    with pytest.raises(InputError, match="commandset did not publish"):
        push(model, REPO)
    with pytest.raises(InputError, match=r"this repo has no commandset\.json"):
        commandset.Predictor(REPO)
    assert WRITES.isdisjoint(hub.requests) and not hub.downloads


def test_evaluate_loads_causal_lm_by_hub_id(hub, default_directory, tmp_path):
    from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

    tokenizer = AutoTokenizer.from_pretrained(default_directory / "tokenizer")
    config = GPT2Config(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1, n_positions=48, eos_token_id=1)
    for component in (tokenizer, GPT2LMHeadModel(config)):
        component.save_pretrained(tmp_path / "theirs")
    hub.create_repo(REPO, {path.name: path.read_bytes() for path in (tmp_path / "theirs").iterdir()}, kind="model")
    result = commandset.evaluate(REPO, default_directory, splits=["val"], limit=2, probes=False)
    assert result["splits"]["val"]["invalid"]["count"] == 2  # The model is untrained.


def test_push_uploads_no_file_outside_model_directory(hub, model, tmp_path):
    metadata = json.loads((model / "commandset.json").read_bytes())
    metadata["files"]["../secret.txt"] = "0" * 64
    write_file(model / "commandset.json", json.dumps(metadata))
    write_file(tmp_path / "secret.txt", "secret")
    assert "../secret.txt" not in push(model, REPO, dry_run=True).added
    (model / "caller.json").rename(tmp_path / "caller.json")
    (model / "caller.json").symlink_to(tmp_path / "caller.json")
    with pytest.raises(InputError, match="link"):
        push(model, REPO)
    assert not hub.repos


def test_failed_model_commit_publishes_nothing(hub, model):
    def reject_commit():
        raise HubError(400, "No")

    hub.before["commit"] = reject_commit
    with pytest.raises(InputError, match="Nothing was published"):
        push(model, REPO)
    assert not hub.repos


def test_corrupt_model_is_not_published(hub, model):
    write_file(model / "caller.json", "{}")
    with pytest.raises(InputError, match="has changed since it was trained"):
        push(model, REPO)
    assert not hub.repos


def test_mistyped_path_is_not_resolved_on_hub(hub, model):
    assert "not a trained model" in run_cli("predict", "model/typo", "stop").stderr and not hub.requests


def test_missing_repo_prints_login_hint(hub, model):
    result = run_cli("predict", "user/nothing", "stop")
    assert result.exit_code == 2 and "hf auth login" in result.stderr
