"""A text with two possible targets is a conflict, even if the seed samples only one of them."""

import re

import pytest

from commandset import InputError
from helpers import build_spec, get_call_by_text, make_row, write_file, write_rows

LISTS = f"""
lists:
  n: {{range: [1, 900]}}
  in_words: {{range: [1, 900], words: only}}
  song: [{", ".join(f"song {n}" for n in range(2000))}]
  band: [song 7]
"""


def format_tool(name, *sentences, args="{}", rows=20):
    return f"  {name}: {{args: {args}, sentences: {list(sentences)}, rows: {{at_most: {rows}}}}}\n"


TWO_OPTIONAL_ARGS = "{a: {optional: true}, b: {optional: true}}"
AMBIGUOUS_TOOLS = {
    "two tools": format_tool("a", "(lift|raise) {n}") + format_tool("b", "(lift|drop) {n}"),
    "number words": format_tool("a", "[please] lift {in_words}") + format_tool("b", "lift {in_words} [now]"),
    "permutation": format_tool("a", "lift ({n};now), please") + format_tool("b", "lift [it] now {n}, please"),
    "one value of a long list": format_tool("a", "play {song}") + format_tool("b", "play {band}"),
    "two sentences of a tool": format_tool("a", "lift {n:a}", "(lift|raise) {n:b}", args=TWO_OPTIONAL_ARGS),
    "one sentence": format_tool("a", "lift ({n:a};{n:b})", args=TWO_OPTIONAL_ARGS),
}


@pytest.mark.parametrize("tools", AMBIGUOUS_TOOLS.values(), ids=AMBIGUOUS_TOOLS)
def test_build_rejects_ambiguous_text_for_every_seed(tmp_path, tools):
    for seed in range(3):
        with pytest.raises(InputError, match=r"means .* here, but .* at .*spec.yaml, line"):
            build_spec(tmp_path, LISTS + "tools:\n" + tools, seed=seed)


def test_drop_removes_only_ambiguous_texts(tmp_path):
    spec = (
        LISTS
        + "tools:\n"
        + format_tool("a", "(lift|raise) {n}", rows=60)
        + format_tool("b", "(lift|drop) {1..450}", rows=60)
    )
    texts = get_call_by_text(build_spec(tmp_path, spec, on_conflict="drop"))
    lift_numbers = [int(text.split()[1]) for text in texts if re.match("lift", text)]
    assert min(lift_numbers) > 450
    assert {text.split()[0] for text in texts} == {"lift", "raise", "drop"}


def test_overlap_with_same_target_is_accepted(tmp_path):
    tools = format_tool("a", "lift {n}", "[please] lift {n}", args="{n: integer}") + format_tool(
        "b", "lifts {n}", "lift {901..999}"
    )
    assert len(get_call_by_text(build_spec(tmp_path, LISTS + "tools:\n" + tools))) == 40


@pytest.mark.parametrize("tools", AMBIGUOUS_TOOLS.values(), ids=AMBIGUOUS_TOOLS)
def test_ngram_index_finds_conflict_among_many_sentences(tmp_path, tools):
    other_tools = format_tool("c", *(f"lift {{n}} crates to dock {dock}" for dock in range(60)), rows=300)
    with pytest.raises(InputError, match=r"means .* here, but .* at .*spec.yaml, line"):
        build_spec(tmp_path, LISTS + "tools:\n" + other_tools + tools)


LIFT_SPEC = LISTS + "tools:\n" + format_tool("lift", "lift {n}", args="{n: integer}", rows=5)


@pytest.mark.parametrize("conflicting_row", [make_row("lift 77", "drop"), make_row("lift 77", "lift", n=78)])
def test_file_row_conflicts_with_unsampled_row(tmp_path, conflicting_row):
    assert "lift 77" not in get_call_by_text(build_spec(tmp_path, LIFT_SPEC))
    data_file = write_rows(tmp_path / "real.jsonl", [make_row("lift 76", "lift", n=76), conflicting_row])
    with pytest.raises(InputError, match=r"spec.yaml, line \d+: 'lift 77' means .* at .*real.jsonl, line 2"):
        build_spec(tmp_path, LIFT_SPEC, data_file)
    calls = get_call_by_text(build_spec(tmp_path, LIFT_SPEC, data_file, on_conflict="drop"))
    assert ("lift 76" in calls, "lift 77" in calls, len(calls)) == (True, False, 6)


@pytest.mark.parametrize("logged_rows", [[], [make_row("lift 77", "lift", n=77)]])
def test_review_overrides_unsampled_row(tmp_path, logged_rows):
    old_label, new_label = '"{""tool"":""lift"",""n"":77}"', '"{""tool"":""drop""}"'
    review_file = write_file(
        tmp_path / "review.csv", f"text,old label,target,checked (x or no)\nlift 77,{old_label},{new_label},x\n"
    )
    calls = get_call_by_text(build_spec(tmp_path, LIFT_SPEC, [*logged_rows, make_row("halt")], review_file))
    assert calls["lift 77"] == {"tool": "drop"}
