"""Sentences that differ only in literal text are sampled and rendered together, which must not affect the rows."""

import json

import pytest

from commandset import InputError
from helpers import build_spec, get_call_by_text, get_split_by_text

LISTS = "lists: {n: {range: [1, 9]}, far: {range: [1, 1000000000000]}}\n"
TEMPLATES = [
    "halt WORD",
    "[please] WORD {n} times",
    "(WORD|re-WORD) [now], shelf {n}",
    'note "[oh] WORD"',
    "WORD {far:n} {far:_} [{n:_}]",
]
SENTENCES = [
    {"text": template.replace("WORD", word), "args": {"n": index}}
    for index, word in enumerate(["lift", "drop", "spin"])
    for template in TEMPLATES
]


def format_spec(sentences, max_rows):
    tool = {"args": {"n": "integer"}, "sentences": sentences, "rows": {"at_most": max_rows}}
    return LISTS + "tools: " + json.dumps({"act": tool})


@pytest.mark.parametrize(("template_indices", "rows_per_sentence"), [((0, 2, 3, 1), 10_000), ((1, 2, 4), 16)])
def test_batched_sentences_match_individual_builds(tmp_path, template_indices, rows_per_sentence):
    sentences = [sentence for index, sentence in enumerate(SENTENCES) if index % len(TEMPLATES) in template_indices]
    expected = {}
    for sentence in sentences:
        expected |= get_call_by_text(build_spec(tmp_path, format_spec([sentence], rows_per_sentence)))
    assert (
        get_call_by_text(build_spec(tmp_path, format_spec(sentences, rows_per_sentence * len(sentences)))) == expected
    )


def test_batched_sentences_keep_preassigned_splits(tmp_path):
    sentences = [{"text": f"lift {word}", "split": word} for word in ("train", "hard", "test")]
    split_by_text = get_split_by_text(build_spec(tmp_path, "tools: " + json.dumps({"act": {"sentences": sentences}})))
    assert split_by_text == {"lift train": "train", "lift hard": "hard", "lift test": "test"}


def test_render_error_reports_failing_sentence_line(tmp_path):
    spec = """
    lists: {word: ["(ok|much too long)"]}
    tools:
      act:
        args: {word: {type: string, maxLength: 3, optional: true}}
        sentences:
          - wait
          - say {word}
          - rest
    """
    with pytest.raises(InputError, match=r"line 7: .*violates its schema"):
        build_spec(tmp_path, spec)
