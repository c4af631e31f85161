import json
import re

import pytest
from bay_rows import SPEC

from helpers import assert_no_near_duplicate_leaks, build_spec, get_call_by_text, make_row, write_rows


def build_noisy_rows(directory, sentence, noise, *, extra_yaml="", args="{}"):
    """Build `sentence` with `noise`, and return (text, call) pairs with each number in the text replaced by N."""
    tool = f"{{args: {args}, sentences: [{json.dumps(sentence, ensure_ascii=False)}], rows: 60}}"
    calls = get_call_by_text(build_spec(directory, f"tools: {{act: {tool}}}\nnoise: {{{noise}: 1}}\n{extra_yaml}"))
    return [(re.sub(r"\d+", "N", text), call) for text, call in calls.items()]


@pytest.mark.parametrize("seed", range(3))
def test_noise_preserves_splits_targets_and_copied_values(tmp_path, seed):
    clean_splits = build_spec(tmp_path, SPEC, seed=seed)
    noisy_splits = build_spec(tmp_path, SPEC + "noise: {typos: 1, case: 0.5, punctuation: 0.5}", seed=seed)
    assert_no_near_duplicate_leaks(noisy_splits)
    changed_count = 0
    for name in clean_splits:
        for before, after in zip(clean_splits[name], noisy_splits[name], strict=True):
            assert before["target"] == after["target"]
            assert json.loads(after["target"]).get("phrase", "") in after["text"]
            assert re.findall(r"-?\d[\d.]*\d|\d", before["text"]) == re.findall(r"-?\d[\d.]*\d|\d", after["text"])
            if before["tool"] == "go":
                assert before["text"].split(" bay ")[1] in after["text"].lower()
            assert {"lock": "dock", "dock": "lock"}.get(before["tool"], "?") not in after["text"].lower()
            changed_count += before["text"] != after["text"]
    assert changed_count > 400


@pytest.mark.parametrize("kind", ["typos", "case", "punctuation"])
def test_noise_changes_rows_at_configured_rate(tmp_path, kind):
    spec = f"tools: {{go: {{sentences: ['navigate to {{1..2000}}']}}}}\nnoise: {{{kind}: 0.2}}"
    texts = get_call_by_text(build_spec(tmp_path, spec))
    assert len(texts) == 2000
    assert sum(not re.fullmatch(r"navigate to \d+", text) for text in texts) == pytest.approx(400, abs=60)


def test_typos_never_duplicate_row_of_other_split(tmp_path):
    typo_rows = [
        make_row(f"{typo} {n}", "other", split="test") for typo in ("stp", "sop", "sto", "stpo") for n in range(1, 99)
    ]
    spec = "tools: {stop: {sentences: ['stop {1..98}']}}\nnoise: {typos: 1}"
    splits = build_spec(tmp_path, spec, write_rows(tmp_path / "real.jsonl", typo_rows))
    assert_no_near_duplicate_leaks(splits)
    assert len(get_call_by_text(splits)) == 5 * 98


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("no, don't, wait {1..60}!", "no, dont, wait N"),
        ("not now. lift {1..60}.", "not now. lift N"),
        (r"να ανοίξω {1..60}\;", "να ανοίξω N;"),
        ('cut {1..60}" off.', 'cut N" off'),
        ('what does "halt" do at {1..60}!?', 'what does "halt" do at N?'),
    ],
)
def test_punctuation_noise_drops_only_trailing_marks_and_apostrophes(tmp_path, sentence, expected):
    assert {text for text, _ in build_noisy_rows(tmp_path, sentence, "punctuation")} == {expected}


@pytest.mark.parametrize("word", ["千万别开门", "ひらかないで", "움직이지마라", "لاتفتحها", "อย่าเปิดประตู", "mmHg"])
def test_typos_skip_caseless_and_mixed_case_words(tmp_path, word):
    assert {text for text, _ in build_noisy_rows(tmp_path, word + " {1..60}", "typos")} == {f"{word} N"}


@pytest.mark.parametrize("word", ["открой", "öffnen", "άνοιξε"])
def test_typos_apply_to_non_ascii_alphabets(tmp_path, word):
    assert len({text for text, _ in build_noisy_rows(tmp_path, word + " {1..60}", "typos")}) > 5


@pytest.mark.parametrize("word", ["kHz", "MW", "A", "µs", "μs", "Maße"])
def test_case_noise_preserves_units_and_lossy_words(tmp_path, word):
    texts = {text for text, _ in build_noisy_rows(tmp_path, "use {1..60} " + word, "case")}
    assert f"USE N {word}" in texts
    assert {text.split()[-1] for text in texts} == {word}


def test_case_noise_preserves_case_sensitive_values(tmp_path):
    lists = "lists: {job: {values: {polish: shine, Polish: translate}}}"
    rows = build_noisy_rows(tmp_path, "do {job} {1..9999}", "case", extra_yaml=lists, args="{job: string}")
    assert {(text.split()[1], call["job"]) for text, call in rows} == {("polish", "shine"), ("Polish", "translate")}


def test_noise_skips_near_duplicates_with_different_targets(tmp_path):
    spec = """
    tools:
      tell:
        args: {audience: string}
        sentences:
          - {text: "tell us {1..40:_}", args: {audience: us}}
          - {text: "tell US {1..40:_}", args: {audience: US}}
    noise: {case: 1}
    """
    calls = get_call_by_text(build_spec(tmp_path, spec))
    assert {(*text.split()[:2], call["audience"]) for text, call in calls.items()} == {
        ("tell", "us", "us"),
        ("tell", "US", "US"),
    }


@pytest.mark.parametrize(
    ("sentence", "extra_yaml", "expected"), [("ileri git", "language: tr", "İLERİ GİT"), ("iki adım", "", "İKİ ADIM")]
)
def test_case_noise_uses_turkish_dotted_capital(tmp_path, sentence, extra_yaml, expected):
    texts = {text for text, _ in build_noisy_rows(tmp_path, sentence + " {1..60}", "case", extra_yaml=extra_yaml)}
    assert f"{expected} N" in texts
    assert {text[0] for text in texts} == {"İ"}
