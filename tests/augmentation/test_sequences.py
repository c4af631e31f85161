import json

import pytest

from commandset import InputError
from helpers import assert_no_near_duplicate_leaks, build_spec, get_call_by_text

SPEC = """
lists: {bed: {range: [1, 60]}}
tools:
  water: {args: {bed: integer}, sentences: ["(water|soak) bed {bed}"]}
  weed: {args: {bed: integer}, sentences: ["weed bed {bed}", {text: "hoe bed {bed}", split: test_idiom}]}
  none: {sentences: ["i like bed {bed}"]}
holdout: {test_ood: {args: {bed: [7]}}}
"""


def test_sequences_join_same_split_commands_in_order(tmp_path):
    splits = build_spec(tmp_path, SPEC + "sequences: {steps: [2, 3], rows: 300, joiners: [then]}")
    assert_no_near_duplicate_leaks(splits)
    lengths = []
    for name, rows in splits.items():
        call_by_text = {row["text"]: json.loads(row["target"]) for row in rows if row["target"][0] == "{"}
        joined = [row for row in rows if row["target"][0] == "["]
        assert bool(joined) == (name in ("train", "val", "test"))
        for row in joined:
            steps = json.loads(row["target"])
            assert [call_by_text[text] for text in row["text"].split(" then ")] == steps
            assert "none" not in {step["tool"] for step in steps}
            lengths.append(len(steps))
    assert len(lengths) == 300 and set(lengths) == {2, 3}


def test_pack_joiners_are_used_by_default(tmp_path):
    joined = [
        text
        for text, target in get_call_by_text(build_spec(tmp_path, SPEC + "sequences: true")).items()
        if isinstance(target, list)
    ]
    assert any(" and " in text for text in joined)
    assert not any("  " in text or " ," in text for text in joined)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{steps: [1, 2]}", "greater than or equal to 2"),
        ("{steps: 9}", "less than or equal to 8"),
        ("{rows: 900}", "is 900, but only"),
    ],
)
def test_invalid_sequences_config_raises_input_error(tmp_path, config, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        build_spec(tmp_path, f"tools: {{stop: {{sentences: [stop]}}}}\nsequences: {config}")


@pytest.mark.parametrize("language", ["en", "de", "fi"])
def test_wildcard_values_are_copied_to_target(tmp_path, language):
    spec = f"""
    language: {language}
    lists: {{remark: {{wildcard: true, values: [low on soil]}}}}
    tools: {{note: {{args: {{remark: string}}, sentences: ["note [that] {{remark}} [please]"]}}}}
    """
    call_by_text = get_call_by_text(build_spec(tmp_path, spec))
    remarks = {call["remark"] for call in call_by_text.values()}
    assert all(call["remark"] in text for text, call in call_by_text.items())
    assert len(remarks) > 500 and "low on soil" in remarks
    assert {len(remark.split()) for remark in remarks} == set(range(1, 7))
