"""Runs every example in the manual. page_runner.py says how, and this file makes the work small."""

import hashlib
import shutil
import sys
from functools import cache
from itertools import pairwise

import pytest
from example_files import ExampleFiles
from huggingface_hub import hf_api
from page_runner import PageRunner
from pages import PAGES, parse_blocks

import commandset
from commandset.spec.models import AugmentationSpec
from helpers import REPO_ROOT

WIDENED_ROWS = 1000
SCORED_ROWS = 10  # of each split and probe
STEPS_TO_RUN, STEPS_TO_LEARN = 2, 50
SLOW_PAGES = {"README", "deploying", "improving", "robust", "scoring", "training"}  # These train models.


def read_blocks(page):
    return parse_blocks(page.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def model(default_directory, tmp_path_factory):
    """Gives the one model that all pages share. It is trained when a page first needs it."""
    train, directory = commandset.train, tmp_path_factory.mktemp("model")
    return cache(lambda: train(default_directory, output=directory, steps=STEPS_TO_LEARN).folder)


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    return tmp_path_factory.mktemp("graphs")


@pytest.fixture
def working_directory(tmp_path, monkeypatch, hub):
    """An empty working folder, from which a page can import, and a cache that no other test sees."""
    (directory := tmp_path / "work").mkdir()
    monkeypatch.chdir(directory)
    monkeypatch.syspath_prepend(directory)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr(hf_api.api, "endpoint", hub.url)  # Functions such as `dataset_info` use this client.
    # The command line sets these for good, unless they are set.
    monkeypatch.setenv("TRANSFORMERS_VERBOSITY", "error")
    monkeypatch.setenv("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    yield hub
    for name in [name for name in sys.modules if name.startswith(("exported", "commandset_portable"))]:
        del sys.modules[name]


def patch_workload(patch, steps, graphs):
    """Fewer steps and rows than a reader gets, and each network is converted to ONNX only once."""
    from trl import SFTConfig

    from commandset.model.onnx_graphs import save_onnx_graphs

    train, evaluate = commandset.train, commandset.evaluate

    def train_briefly(*arguments, **options):
        return train(*arguments, **options | {"steps": min(options.get("steps") or steps, STEPS_TO_LEARN)})

    def evaluate_briefly(*arguments, **options):
        return evaluate(*arguments, **options | ({} if options.get("predictions") else {"limit": SCORED_ROWS}))

    def save_graphs_once(network, caller, directory):
        weights = b"".join(weight.numpy().tobytes() for weight in network.state_dict().values())
        if not (cached_directory := graphs / hashlib.sha256(weights).hexdigest()).exists():
            cached_directory.mkdir()
            save_onnx_graphs(network, caller, cached_directory)
        shutil.copytree(cached_directory, directory, dirs_exist_ok=True)

    patch.setattr(commandset, "train", train_briefly)
    patch.setattr(commandset, "evaluate", evaluate_briefly)
    patch.setattr("commandset.model.onnx_graphs.save_onnx_graphs", save_graphs_once)
    patch.setattr("trl.SFTConfig", lambda *args, **options: SFTConfig(*args, **options | {"max_steps": 2}))
    rows = property(lambda widen: min(vars(widen)["rows"], WIDENED_ROWS))
    patch.setattr(AugmentationSpec, "rows", rows, raising=False)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=[pytest.mark.slow] * (page.stem in SLOW_PAGES))
        for page in filter(read_blocks, PAGES)
    ],
)
def test_page_examples_run(page, working_directory, default_directory, model, graphs, monkeypatch):
    shows_answers = any("predict " in one.text and two.language == "text" for one, two in pairwise(read_blocks(page)))
    patch_workload(monkeypatch, STEPS_TO_LEARN if shows_answers else STEPS_TO_RUN, graphs)
    # The README is where a reader starts, so it has to make all that it uses.
    runner = PageRunner(None if page.stem == "README" else ExampleFiles(default_directory, model, working_directory))
    runner.run_blocks(read_blocks(page), page.relative_to(REPO_ROOT))
    if page.stem == "README":
        losses = [entry["loss"] for entry in runner.names["trainer"].state.log_history if "loss" in entry]
        assert losses[-1] < losses[0] / 2


@pytest.mark.parametrize(
    ("markdown", "expected_message"),
    [
        ("```bash\ncommandset --version\n```", "Nothing runs this block"),
        ("```\ncommandset --version\n```", "Nothing runs this block"),
        ("    commandset --version", "Nothing runs this block"),
        ("```text\n$ commandset --version\n```", "Nothing runs this block"),
        ("```sh\nls out\n```", "Nothing runs this line"),
        ("```sh\ncommandset show default | head\n```", "Nothing runs this line"),
        ("```sh\ncommandset show default --lines 3\n```", "No such option"),
        ("```sh\ncommandset show robot.yaml\n```", "robot.yaml"),
        ("```sh\nmake datasets\n```", "No such target"),
        ("```sh\ncommandset --version\n```\n```text\ncommandset 0.0.1\n```", "The page shows"),
        ("<!-- not run -->\n```python\nassert 1 == 2, 'it ran'\n```", "it ran"),
        ("```yaml\nnoise: {typo: 0.1}\n```", "unknown key"),
        ("```csv\ntext,target\nstop,{halt\n```", "line 2"),
    ],
)
def test_invalid_or_unexecuted_block_fails(markdown, expected_message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((AssertionError, commandset.InputError), match=expected_message):
        PageRunner(None).run_blocks(parse_blocks(markdown), "page.md")
