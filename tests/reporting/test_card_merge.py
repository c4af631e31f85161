import re
import shutil
import textwrap
from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from sample_datasets import build_spec, make_garden_spec

import commandset
from commandset.errors import InputError
from commandset.reporting.card_merge import split_card
from commandset.reporting.cards import merge_card
from helpers import REPO_ROOT

MARKER_PATTERN = r"<!-- commandset:.*? -->"


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """Return three builds that differ in rows, seed, tools, splits and quality warnings."""
    extended_spec = make_garden_spec(300, holdout={"test_ood": {"args": {"bed": [7, 8]}}}, license="mit", language="en")
    extended_spec["tools"]["none"] = {"sentences": ["i (like|love|want) bed {bed}"]}
    specs = [make_garden_spec(40), make_garden_spec(500), extended_spec]
    return [build_spec(tmp_path_factory.mktemp("edits") / "out", spec, seed) for seed, spec in enumerate(specs)]


def read_card(build):
    return (build.folder / "README.md").read_text(encoding="utf-8")


def merge_builds(card, *builds):
    """Merge `card`, which belongs to the first of `builds`, with each subsequent build in order."""
    for previous, build in pairwise(builds):
        card = merge_card(card, previous.manifest.card, build.manifest.card).text
    return card


def parse_card_metadata(card):
    return yaml.safe_load(split_card(card)[0])


def insert_after_section(card, section, text):
    end = f"<!-- commandset:end {section} -->"
    assert end in card
    return card.replace(end, f"{end}\n\n{text}")


def test_edited_paragraph_is_kept_beside_updated_one(tmp_path):
    card = build_spec(tmp_path / "out", make_garden_spec(40)).folder / "README.md"
    text = card.read_text(encoding="utf-8").replace("This dataset pairs 132", "Last spring we paired 132")
    card.write_text(text + "\n## Thanks\n\nTo the night shift.\n", encoding="utf-8")
    for step, beds in enumerate((50, 50, 60)):
        notes = build_spec(tmp_path / "out", make_garden_spec(beds)).report["build"]["notes"]
        text = card.read_text(encoding="utf-8")
        assert text.count("Last spring we paired 132 commands") == text.count("This dataset pairs") == 1
        assert f"This dataset pairs {3 * beds + 12} commands" in text
        assert text.endswith("\n## Thanks\n\nTo the night shift.\n")
        assert any("marked sections (summary)" in note for note in notes) == (step == 0)


def test_unedited_card_equals_new_card(builds):
    for old in builds:
        for new in builds:
            assert merge_builds(read_card(old), old, new) == read_card(new)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# garden\n", "# The garden robot\n"),
        ("# garden\n", "![logo](logo.png)\n\n# garden\n\nThis dataset pairs 132 commands.\n"),
        ("end tools -->\n", "end tools -->\n\n## Splits\n\n| Year | Beds |\n|---|---|\n| 2026 |  12 |\n"),
        ("end tools -->\n", "end tools -->\n\n    indented  \n\n\n\n```\n## x\n\ny\n```\n<!-- a\n\nb -->\n"),
    ],
)
def test_text_outside_markers_is_preserved(builds, before, after):
    assert before in read_card(builds[0])
    edited = read_card(builds[0]).replace(before, after)
    for path in ([0, 0], [0, 1], [0, 1, 2], [0, 2, 1, 0, 2]):
        result, expected = (
            merge_builds(edited, *(builds[index] for index in path)),
            read_card(builds[path[-1]]).replace(before, after),
        )
        assert split_card(result)[1] == split_card(expected)[1]


@pytest.mark.parametrize(
    ("before", "after", "section", "kept"),
    [
        ("## Splits\n", "## Splits\nCut on a Monday.\n", "splits", "Cut on a Monday."),
        ("## Splits\n", "## How it is cut\n", "splits", "## How it is cut"),
        ("- Rows added", "- Our own warning.\n- Rows added", "leaks", "- Our own warning."),
        ("## Leaks\n", "## Leaks\n\n```\na\n\nb\n```\n", "leaks", "```\na\n\nb\n```"),
        ("end leaks -->", "end leaks --> Checked.", "leaks", "Checked."),
        (
            "| `water` | `bed` |  |",
            "| `water` | `bed` | Wets it |",
            "tools",
            "| Tool | Arguments | Description |\n|---|---|---|\n| `water` | `bed` | Wets it |",
        ),
    ],
)
def test_text_inside_section_moves_below_it(builds, before, after, section, kept):
    assert before in read_card(builds[0])
    edited = read_card(builds[0]).replace(before, after)
    assert merge_builds(edited, *builds) == insert_after_section(read_card(builds[2]), section, kept)


def test_section_deletions_and_moves_are_preserved(builds):
    def rearrange_sections(card):
        sections = re.split(r"(?=<!-- commandset:begin)", card)
        kept = [part for part in sections if not re.match(".*begin (class-balance|what-is-weak)", part)]
        return "".join([kept[0], kept[-2], *kept[1:-2], kept[-1]])

    assert merge_builds(rearrange_sections(read_card(builds[0])), *builds) == rearrange_sections(read_card(builds[2]))


def test_section_without_markers_is_not_updated(builds):
    edited = re.sub(r"<!-- commandset:\w+ summary -->\n\n", "", read_card(builds[0]))
    assert re.findall(r"pairs ([\d,]+)", merge_builds(edited, *builds)) == ["132"]


def test_missing_markers_are_restored(builds):
    card = read_card(builds[0])
    for marker in re.findall(MARKER_PATTERN, card):
        assert merge_builds(card.replace(marker, ""), *builds[:2]) == read_card(builds[1])
    assert merge_builds(re.sub(r"<!--.*-->", "", card), *builds[:2]) == read_card(builds[1])


@pytest.mark.parametrize("damaged", ["<!-- commandset:{} splits, says Ops -->", "<!-- commandset:{} splits"])
@pytest.mark.parametrize("side", ["begin", "end"])
def test_malformed_marker_is_kept_as_user_text(builds, damaged, side):
    damaged = damaged.format(side)
    result = merge_builds(read_card(builds[0]).replace(f"<!-- commandset:{side} splits -->", damaged), *builds)
    assert result.replace(f"\n\n{damaged}\n\n", "\n\n", 1) == read_card(builds[2])


@pytest.fixture
def format_1(tmp_path):
    """Return a copy of the format 1 fixtures, whose cards have no markers."""
    return Path(shutil.copytree(REPO_ROOT / "tests" / "fixtures" / "format-1", tmp_path / "stored"))


def test_unedited_unmarked_card_equals_new_card(format_1):
    for name in ("dataset", "new"):
        commandset.build(format_1 / "spec.yaml", output=format_1 / name, seed=3)
    for name in ("export", "new-export"):
        commandset.export(format_1 / "new", format="prompt-completion", output=format_1 / name)
    for old, new in (("dataset", "new"), ("export", "new-export")):
        assert (format_1 / old / "README.md").read_bytes() == (format_1 / new / "README.md").read_bytes()


def test_edited_unmarked_card_keeps_edits_and_drops_stale_lines(format_1):
    path = format_1 / "dataset" / "README.md"
    card = original = path.read_text(encoding="utf-8")
    for before, after in [
        ("# gates\n", "# Our gates\n"),
        ("This dataset pairs", "The first release paired"),
        ("## Tools\n", "## History\n\n<details>\n\nMade in a shed.\n\n</details>\n\n## Tools\n"),
        ("Training, and the tokenizer's vocabulary", "All that the model sees"),
        ("tags:\n", "homepage: example.org # ask first\ntags:\n"),
    ]:
        assert before in card
        card = card.replace(before, after)
    card = re.sub(r"(?s)## Leaks.*(?=## Rebuild)", "## Leaks\n\nWe found none.\n\n", card)
    path.write_text(card, encoding="utf-8")
    for name in ("dataset", "dataset", "new"):
        commandset.build(format_1 / "spec.yaml", output=format_1 / name, seed=3)
    result, new = ((format_1 / name / "README.md").read_text(encoding="utf-8") for name in ("dataset", "new"))
    lines = [set(split_card(text)[1].splitlines()) for text in (card, original, result, new)]
    # The edited row keeps its original table header, which has one column fewer than the current one.
    old_header = {"| Split | Rows | What it is for |", "|---|--:|---|"}
    assert lines[2] - lines[3] == (lines[0] - lines[1]) | old_header
    assert "## Leaks\n\nWe found none.\n\n<!-- commandset:begin rebuild-it" in result
    assert (parse_card_metadata(result)["homepage"], "# ask first\n" in result) == ("example.org", True)


def test_rewrapped_crlf_card_is_updated(builds):
    def wrap_paragraph(match):
        return textwrap.fill(match[0], 50, break_on_hyphens=False, break_long_words=False)

    edited = re.sub(r"(?m)^(This dataset|The columns|Overall).*", wrap_paragraph, read_card(builds[0]))
    result = merge_builds("\ufeff" + edited.replace("\n", "\r\n"), *builds)
    assert result.split() == read_card(builds[2]).split()


def test_yaml_edits_survive_except_managed_keys(builds):
    edited = (
        read_card(builds[0])
        .replace("tags:\n", "# reviewed\nversion: 1.10\nlicense: cc0-1.0\ntags:\n- gardening\n")
        .replace("- function-calling\n", "")
        .replace("pretty_name: garden", "pretty_name: Garden orders")
        .replace("data/train-", "elsewhere/train-")
    )
    result = merge_builds(edited, *builds, builds[1])
    changes = {"version": 1.1, "license": "cc0-1.0", "pretty_name": "Garden orders"}
    assert parse_card_metadata(result) == {
        **parse_card_metadata(read_card(builds[1])),
        **changes,
        "tags": ["gardening", "commandset", "synthetic"],
    }
    assert "# reviewed\n" in result
    assert "version: 1.10\n" in result
    assert "#     path: elsewhere/train-" in result


def test_edited_license_appears_in_card_body(tmp_path):
    card = build_spec(tmp_path / "out", make_garden_spec(license="mit")).folder / "README.md"
    card.write_bytes(card.read_bytes().replace(b"license: mit", b"license: cc0-1.0"))
    for beds in (50, 60):
        build_spec(tmp_path / "out", make_garden_spec(beds, license="mit"))
        assert b"its licence, `cc0-1.0`" in card.read_bytes()


def test_custom_card_keeps_body_and_gains_metadata(builds):
    result = merge_builds("Just my words.\n", *builds)
    assert split_card(result)[1].strip() == "Just my words."
    assert parse_card_metadata(result) == parse_card_metadata(read_card(builds[2]))


def test_invalid_yaml_reports_line_and_preserves_card(tmp_path):
    card = build_spec(tmp_path / "out", make_garden_spec()).folder / "README.md"
    broken = card.read_text(encoding="utf-8").replace("pretty_name: garden", "pretty_name: a: b")
    card.write_text(broken, encoding="utf-8")
    with pytest.raises(InputError, match=r"README\.md, line 2: the YAML"):
        build_spec(tmp_path / "out", make_garden_spec(50))
    assert card.read_text(encoding="utf-8") == broken


@given(st.data())
def test_inserted_words_appear_exactly_once(builds, data):
    card = re.sub(data.draw(st.sampled_from(["^$", MARKER_PATTERN])), "", read_card(builds[0]))
    body = card.index("# garden")
    gaps = [gap.start() for gap in re.finditer(r"\s", card) if gap.start() > body]
    offsets = sorted(data.draw(st.sets(st.sampled_from(gaps), min_size=1, max_size=6)), reverse=True)
    for index, offset in enumerate(offsets):
        template = data.draw(
            st.sampled_from([" {}", " {}. And", "\n\n{}\n\n", "\n- {}", " `{}", " | {}", "\n```\n{}", "\n<!-- {}"])
        )
        card = card[:offset] + template.format(f"zq{index}x") + card[offset:]
    result = merge_builds(card, *builds, builds[0])
    assert [result.count(f"zq{index}x") for index in range(len(offsets))] == [1] * len(offsets)
    assert merge_builds(result, builds[0], builds[0]) == result


@given(st.text("ab1 .!|#`~<!->*\n", max_size=60).filter(str.strip))
def test_appended_text_is_preserved(builds, text):
    result = merge_builds(f"{read_card(builds[0])}\n{text}", *builds[:2])
    assert result.rstrip() == f"{read_card(builds[1])}\n{text}".rstrip()
