import json
import re
import shlex
from html.parser import HTMLParser
from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sample_datasets import HOSTILE, build_hostile, build_rows, build_spec, make_garden_spec, run_python

import commandset
from commandset.reporting.cards import get_size_category
from commandset.reporting.formatting import escape_markdown, format_inline_code
from helpers import REPO_ROOT, make_row, read_splits

ROWS = [{"text": f"open door {index}", "target": {"tool": "open", "door": index}} for index in range(30)]


class RenderedMarkdown(HTMLParser):
    """The tags and text of Markdown rendered with raw HTML allowed, as on the Hub."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def load_card(directory):
    return DatasetCard.load(Path(directory) / "README.md")


def test_root_card_matches_default_build(default_directory):
    expected = (default_directory / "README.md").read_text(encoding="utf-8")
    hint = "run `commandset build -o DIR` into a new directory, and copy its README.md to dataset_card.md"
    assert (REPO_ROOT / "dataset_card.md").read_text(encoding="utf-8") == expected, hint


def test_default_card_lists_quality_warnings(default_directory):
    text = load_card(default_directory).text
    assert "`test` holds no rows for `emergency_stop` and `get_battery`" in text
    assert "In `test`, 95 of 97 targets are also in train" in text
    assert "`move_to` makes up 94% of the training rows" in text
    assert "Real input has typos" in text
    assert "synthetic and hold no personal data" in text


def test_quality_warnings_depend_on_data(tmp_path):
    tools = {
        verb: {"args": {"bed": {"type": "integer"}}, "sentences": [f"{verb} bed {{bed}}"]} for verb in ("dig", "none")
    }
    noise = {"typos": 0.1, "case": 0.1, "punctuation": 0.1}
    text = load_card(build_spec(tmp_path / "out", make_garden_spec(400, tools=tools, noise=noise)).folder).text
    for absent in ("dominates", "Untested", "Thin evidence", "Familiar answers", "Requests to ignore", "Real input"):
        assert absent not in text
    assert "Familiar wording" in text


def test_card_metadata_matches_loaded_dataset(default_directory):
    data, loaded = load_card(default_directory).data, datasets.load_dataset(str(default_directory))
    assert (data.language, data.task_categories, data.size_categories) == (["en"], ["text-generation"], ["1K<n<10K"])
    info = datasets.info.DatasetInfosDict.from_dataset_card_data(data)["default"]
    assert info.features == loaded["train"].features
    assert {name: split.num_examples for name, split in info.splits.items()} == loaded.num_rows


def test_unlisted_shard_is_not_loaded(tmp_path):
    directory = build_spec(tmp_path / "out", make_garden_spec()).folder
    rows = json.loads((directory / "report.json").read_text(encoding="utf-8"))["sizes"]
    shard = directory / "data/train-00000-of-00001.parquet"
    for name in ("test-00001-of-00002", "test_old-00000-of-00001"):
        shard.with_stem(name).write_bytes(shard.read_bytes())
    assert datasets.load_dataset(str(directory)).num_rows == rows


@pytest.mark.parametrize(("rows", "category"), [(1, "n<1K"), (999, "n<1K"), (1000, "1K<n<10K"), (10**6, "1M<n<10M")])
def test_size_category_matches_row_count(rows, category):
    assert get_size_category(rows) == category


def test_license_and_language_are_normalized(tmp_path):
    data = load_card(
        build_spec(tmp_path / "a", make_garden_spec(license="CC BY 4.0", language=["no", "pt-BR"])).folder
    ).data
    assert (data.license, data.language, data["language_bcp47"]) == ("cc-by-4.0", ["no", "pt"], ["pt-BR"])
    data = load_card(build_spec(tmp_path / "b", make_garden_spec(license="Internal use only")).folder).data
    assert (data.license, data["license_name"]) == ("other", "internal-use-only")


@pytest.mark.parametrize("license", ["cc-by-2.5", "afl-3.0", "openrail++"])
def test_uncommon_hub_licenses_and_multilingual_are_preserved(tmp_path, license):
    card = load_card(
        build_spec(tmp_path / "out", make_garden_spec(license=license, language=["en", "multilingual"])).folder
    )
    assert (card.data.license, card.data.language) == (license, ["en", "multilingual"])
    assert "language_bcp47" not in card.data
    assert "in any other language" not in card.text


PREASSIGNED_ROWS = [make_row(f"wait here {split}", split=split) for split in ("train", "val", "test")]


@pytest.mark.parametrize(
    ("spec", "rows", "is_random"),
    [
        (make_garden_spec(), PREASSIGNED_ROWS, True),
        (make_garden_spec(split={"method": "shuffle"}), PREASSIGNED_ROWS, True),
        (None, PREASSIGNED_ROWS + ROWS, True),
        (None, PREASSIGNED_ROWS, False),
        (None, [*PREASSIGNED_ROWS, make_row("Wait here, train!")], False),
        (make_garden_spec(holdout={"test_new": {"phrasings": 0.2}}), PREASSIGNED_ROWS, True),
    ],
)
def test_card_reports_whether_splits_are_sampled(tmp_path, spec, rows, is_random):
    path = tmp_path / "spec.yaml"
    path.write_text(json.dumps(spec or {"name": "own"}), encoding="utf-8")
    text = load_card(commandset.build(path, rows, output=tmp_path / "out").folder).text
    assert ("No row was assigned at random" in text) != is_random
    assert ("seed 0" in text.partition("## Class balance")[0]) == is_random
    assert "Rows that came with a split were put in" in text


def test_tool_roles_appear_in_card_and_html_report(tmp_path):
    tools = {
        "ignore": {"role": "none", "sentences": ["nice (day|hat|dog)"]},
        "halt": {"role": "stop", "sentences": ["(halt|whoa|freeze)"]},
        "bus_stop": {"sentences": ["next (bus|tram|train)"]},
    }
    directory = build_spec(tmp_path / "out", {"tools": tools}).folder
    text = load_card(directory).text
    assert re.findall(r"The role `(\w+)`.* belongs to (.*)\.", text) == [("none", "`ignore`"), ("stop", "`halt`")]
    assert "Requests to ignore" not in text
    assert "<code>halt</code> <small>role: stop" in (directory / "report.html").read_text(encoding="utf-8")


def test_multi_call_targets_appear_in_columns_schemas_and_reports(tmp_path):
    def make_go_call(bay):
        return {"tool": "go", "bay": bay}

    cases = [
        ([make_go_call(1), {"tool": "beep"}], 1),
        ([{"tool": "beep"}, make_go_call(2)], 2),
        ([make_go_call(3), {"tool": "scan", "bay": 3.0}], 3),
        ([make_go_call(4), make_go_call(5), make_go_call(4)], None),
        ([make_go_call(6), {"tool": "scan", "bay": None}], None),
        ([{"tool": "scan"}, {"tool": "scan", "bay": 7}], 7),
        ([{"tool": "beep"}, {"tool": "beep"}], None),
        (make_go_call(8), 8),
    ]
    rows = [{"text": f"errand {index}", "target": target, "split": "train"} for index, (target, _) in enumerate(cases)]
    (tmp_path / "spec.yaml").write_text("columns: [bay]", encoding="utf-8")
    result = commandset.build(tmp_path / "spec.yaml", rows, output=tmp_path / "out")
    bay_by_text = {row["text"]: row["bay"] for row in read_splits(result.folder)["train"]}
    assert bay_by_text == {f"errand {index}": bay for index, (_, bay) in enumerate(cases)}
    required = {name: tool.parameters["required"] for name, tool in result.manifest.tools.items()}
    assert required == {"beep": [], "go": ["bay"], "scan": []}
    text = load_card(result.folder).text
    assert "In 7 rows it is an array of calls" in text
    assert "| `go` | 6 |\n| `scan` | 3 |\n| Rows with several calls | 7 |\n" in text
    assert "With several calls</th><td>7</td>" in (result.folder / "report.html").read_text(encoding="utf-8")


def test_usage_snippet_runs(default_directory, monkeypatch):
    monkeypatch.chdir(default_directory)
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", load_card(default_directory).text, re.DOTALL)[1], namespace)
    assert namespace["dataset"]["test_ood"].num_rows == 89
    assert (
        namespace["input_ids"]
        == namespace["tokenizer"](f"{namespace['row']['text']}\n=>{namespace['row']['target']}\x01").input_ids
    )


def test_rebuild_command_reproduces_card(tmp_path):
    first = build_spec(tmp_path / "first", make_garden_spec(), seed=5)
    command = shlex.split(re.search(r"```sh\n(.*?)\n```", load_card(first.folder).text)[1])
    result = run_python("from commandset.cli.app import main; main()", *command[1:], cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert load_card(tmp_path / command[command.index("-o") + 1]).content == load_card(first.folder).content


def test_user_rows_card_omits_claims_and_local_paths(tmp_path):
    card = load_card(build_rows(tmp_path / "out", ROWS).folder)
    assert card.data.license is None
    assert "No licence is stated" in card.text
    assert "`logged.jsonl` supplied 30 rows" in card.text
    for claim in ("synthetic", "no personal data", "machine-generated", tmp_path.name):
        assert claim not in card.content


def test_card_escapes_untrusted_text(tmp_path):
    directory = build_hostile(tmp_path / "out").folder
    card = load_card(directory)
    assert (card.data.pretty_name, card.data.license) == (HOSTILE, "other")
    assert "test" in datasets.load_dataset(str(directory))
    page, plain = (
        RenderedMarkdown(card.text),
        RenderedMarkdown(load_card(build_spec(tmp_path / "plain", make_garden_spec()).folder).text),
    )
    assert set(page.tags) <= set(plain.tags)
    for tag in ("h1", "h2", "a", "table", "pre"):
        assert page.tags.count(tag) == plain.tags.count(tag)
    assert page.text.count(HOSTILE) > 5
    assert not {"\x1b", "\u202e"} & set(card.content)


@given(st.text("ab1 .)_*`|<>&#-+=[]()!\\~:${}\n\"'é", min_size=1).filter(str.strip))
def test_escaped_markdown_renders_as_original_text(value):
    page = RenderedMarkdown(escape_markdown(value))
    assert (page.tags, page.text.strip()) == (["p"], " ".join(value.split()))
    cell = RenderedMarkdown(f"| {format_inline_code(value)} |\n|---|")
    assert cell.tags == ["table", "thead", "tr", "th", "code"]
    assert cell.text.strip("\n") == value.replace("\n", "\\n")


@pytest.mark.parametrize(
    ("language", "trained", "repeated", "new"),
    [
        ("en", "dig bed 7", "Dig bed one hundred and twenty-one!", "dig up bed 7"),
        ("de", "grabe Beet sieben", "grabe Beet einhunderteinundzwanzig", "Beet sieben graben"),
        ("fr", "creuse le carré sept", "creuse le carré cent vingt et un", "bêche le carré sept"),
    ],
)
def test_card_reports_delexicalized_overlap_with_train(tmp_path, language, trained, repeated, new):
    rows = [
        {"text": text, "target": {"tool": "dig", "bed": bed}, "split": split}
        for text, bed, split in [(trained, 7, "train"), (repeated, 121, "test"), (new, 7, "test_field")]
    ]
    result = commandset.build(rows, output=tmp_path / "out", language=language)
    assert result.report["wordings_in_train"] == {"test": 1, "test_field": 0}
    lines = load_card(result.folder).text.splitlines()
    purpose = "Rows that the source set aside under this name"
    assert f"| `test` | 1 | 100% | {purpose}. It only repeats trained wordings |" in lines
    assert f"| `test_field` | 1 | 0% | {purpose} |" in lines
    assert "It only repeats trained wordings" in (result.folder / "report.html").read_text(encoding="utf-8")


def test_card_describes_annotation_columns_and_noise(tmp_path):
    directory = build_spec(tmp_path / "out", make_garden_spec(columns=["bed"], widen={"rows": 300, "noise": 20})).folder
    card, features = load_card(directory), datasets.load_dataset(str(directory))["train"].features
    assert datasets.info.DatasetInfosDict.from_dataset_card_data(card.data)["default"].features == features
    assert list(features["spans"].feature) == ["call", "argument", "start", "end"]
    table = card.text.partition("| Column | Type | Holds |\n|---|---|---|\n")[2].partition("\n\n")[0]
    assert re.findall(r"^\| `(\w+)` \| \w+ \| \w.* \|$", table, re.MULTILINE) == list(features)
    assert re.search(r"\| `noise` \| \d+ \| Rows with random and misspelt words", card.text)
