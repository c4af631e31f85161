import json
from collections import Counter

import hassil
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import commandset
from commandset import InputError
from helpers import REPO_ROOT, build_spec, get_call_by_text, read_splits, run_cli


def format_spec(*sentences, rows="", preamble=""):
    return f"{preamble}\ntools:\n  t:\n    sentences: {json.dumps(sentences)}\n    rows: {rows}"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("go [now]", {"go", "go now"}),
        (
            "[please] (go|run) [far] away",
            {f"{p}{v} {f}away" for p in ("", "please ") for v in ("go", "run") for f in ("", "far ")},
        ),
        ("light[s] on", {"light on", "lights on"}),
        ("(a;b) c", {"a b c", "b a c"}),
        ("go|Stop", {"go", "Stop"}),
        (r"say \(a\|b\)", {"say (a|b)"}),
        ("to {2..6,2}", {"to 2", "to 4", "to 6"}),
        ("set[ ]up", {"set up", "setup"}),
        ("go (up;now), please", {"go up now, please", "go now up, please"}),
        ("go [now], please", {"go, please", "go now, please"}),
        ("go [now][, quickly]", {"go", "go now", "go, quickly", "go now, quickly"}),
        ("va [vite] !", {"va !", "va vite !"}),
        ('say "(a;b)"[ now]', {f'say "{x}"{now}' for x in ("a b", "b a") for now in ("", " now")}),
        ('say "[oh] hi"', {'say "hi"', 'say "oh hi"'}),
        (
            'say [me ]"[oh] hi [x]"',
            {f'say {a}"{b}hi{c}"' for a in ("", "me ") for b in ("", "oh ") for c in ("", " x")},
        ),
        ('cut (2|3)"[ by 4"]', {'cut 2"', 'cut 3"', 'cut 2" by 4"', 'cut 3" by 4"'}),
        ("请(现在;慢慢)走", {"请现在慢慢走", "请慢慢现在走"}),
        (r"at 10:30 pay $5 for 1\..2", {"at 10:30 pay $5 for 1..2"}),
        ("cafe(\u0301|s)", {"café", "cafes"}),
    ],
)
def test_template_expands_to_expected_sentences(tmp_path, template, expected):
    assert set(get_call_by_text(build_spec(tmp_path, format_spec(template)))) == expected


TEMPLATES = st.recursive(
    st.sampled_from(["a", "bb", "c d", "é"]),
    lambda inner: st.one_of(
        inner.map("[{}]".format),
        *(
            st.lists(inner, min_size=2, max_size=3).map(lambda parts, sep=sep: f"({sep.join(parts)})")
            for sep in ("|", " ", "")
        ),
        st.tuples(inner, inner).map(lambda parts: "( ({};{}) )".format(*parts)),
    ),
    max_leaves=7,
).map("x {}".format)


@given(TEMPLATES, st.floats(0, 1))
def test_samples_are_distinct_subset_of_hassil_expansions(tmp_path_factory, template, fraction):
    expansions = {
        " ".join(text.split()) for text in hassil.sample_expression(hassil.parse_sentence(template).expression)
    }
    row_count = max(1, round(fraction * len(expansions)))
    splits = build_spec(tmp_path_factory.mktemp("t"), format_spec(template, rows=row_count))
    texts = [row["text"] for rows in splits.values() for row in rows]
    assert len(texts) == len(set(texts)) == row_count
    assert set(texts) <= expansions


def test_lists_fill_typed_arguments_in_declared_order(tmp_path):
    splits = build_spec(
        tmp_path,
        """
        lists:
          bed: {range: [21, 21], words: true, spellings: [{"-": " "}]}
          amount: {values: {a lot: 1.0}}
          crop: [basil]
        tools:
          water:
            args:
              bed: {type: integer}
              amount: {type: number, default: 0.7}
              plant: {type: string, optional: true}
            sentences:
              - "pour [{amount}] on {bed}"
              - {text: "soak [{crop:plant}] by {crop:_}", args: {amount: 2, bed: 1}}
        columns: [bed, amount, plant]
        """,
    )
    rows = {row["text"]: row for rows in splits.values() for row in rows}
    assert len(rows) == 8
    assert rows["pour on twenty-one"]["target"] == '{"tool":"water","bed":21,"amount":0.7}'
    assert rows["pour a lot on twenty one"]["target"] == '{"tool":"water","bed":21,"amount":1.0}'
    assert rows["soak by basil"]["target"] == '{"tool":"water","bed":1,"amount":2}'
    assert list(rows["soak basil by basil"].values())[2:] == ["water", 1, 2.0, "basil"]
    assert rows["pour on 21"]["plant"] is None


def test_ambiguous_yaml_scalars_stay_strings(tmp_path):
    spec = """
    lists:
      word: {values: [on, no, 007, 1.10, 2027-01-02, null, "<script>", "{{ x }}", 'a"b\\']}
      mixed: {values: [on, 007, 7, true]}
    tools:
      say: {args: {word: {type: string}}, sentences: ["say {word}"]}
      set: {args: {mixed: {}}, sentences: ["set {mixed}"]}
    """
    calls = get_call_by_text(build_spec(tmp_path, spec))
    for word in ["on", "no", "007", "1.10", "2027-01-02", "null", "<script>", "{{ x }}", 'a"b\\']:
        assert calls[f"say {word}"]["word"] == word
    assert [calls[f"set {word}"]["mixed"] for word in ["on", "007", "7", "true"]] == ["on", "007", 7, True]


def test_range_applies_step_exclude_and_language(tmp_path):
    spec = """
    language: de
    lists:
      n: {range: [-1, 21], step: 11, exclude: [10], words: only, forms: feminine}
      x: {range: [0.5, 1.5], step: 0.5}
    tools:
      a: {args: {n: integer}, sentences: ["a {n}"]}
      b: {args: {x: number}, sentences: ["b {x}"]}
    """
    targets = {
        row["text"]: row["target"].split(":")[-1] for rows in build_spec(tmp_path, spec).values() for row in rows
    }
    assert targets == {"a minus eine": "-1}", "a einundzwanzig": "21}", "b 0.5": "0.5}", "b 1": "1.0}", "b 1.5": "1.5}"}


def test_template_list_yields_text_or_constant_value(tmp_path):
    spec = """
    lists:
      name: [Ada]
      phrase: {sentences: ["[oh] hi {name}"]}
      volume: {values: [{in: "[very] loudly", out: 9}]}
    tools:
      say: {args: {phrase: string, volume: integer}, sentences: ["say {phrase} {volume}"]}
    """
    calls = get_call_by_text(build_spec(tmp_path, spec))
    assert len(calls) == 4
    assert calls["say hi Ada very loudly"] == {"tool": "say", "phrase": "hi Ada", "volume": 9}


@pytest.mark.parametrize("slot_count", [3, 30])
def test_large_space_is_sampled_without_enumeration(tmp_path, slot_count):
    values = ", ".join(f"w{n}" for n in range(2000))
    splits = build_spec(tmp_path, format_spec("{w} " * slot_count, rows=10, preamble=f"lists: {{w: [{values}]}}"))
    assert [len(text.split()) for text in get_call_by_text(splits)] == [slot_count] * 10


@pytest.mark.parametrize("sentences", [["go {1..1000000}", "(a|b|c)"], ["(go {1..1000000}|(a|b|c))"]])
def test_sampling_covers_templates_with_few_expansions(tmp_path, sentences):
    texts = set(get_call_by_text(build_spec(tmp_path, format_spec(*sentences, rows=100))))
    assert len(texts) == 100
    assert texts > {"a", "b", "c"}


def test_weights_allocate_rows_proportionally(tmp_path):
    spec = format_spec("a {1..999}", {"text": "b {1..999}", "weight": 3}, rows=400)
    assert Counter(text[0] for text in get_call_by_text(build_spec(tmp_path, spec))) == {"a": 100, "b": 300}


@pytest.mark.parametrize("preamble", ["", "sampling: shuffle"])
@pytest.mark.parametrize(("max_rows", "expected_count"), [(3, 3), (6, 4), (99, 4)])
def test_at_most_is_capped_by_distinct_texts(tmp_path, preamble, max_rows, expected_count):
    spec = format_spec("go [a] [a] [a]", rows=f"{{at_most: {max_rows}}}", preamble=preamble)
    assert len(get_call_by_text(build_spec(tmp_path, spec))) == expected_count


def test_seed_determines_sample(tmp_path):
    samples = [
        get_call_by_text(build_spec(tmp_path, format_spec("go {1..9999}", rows=50), seed=seed)) for seed in (0, 0, 1)
    ]
    assert samples[0] == samples[1] != samples[2]


@pytest.mark.parametrize("preamble", ["", "sampling: shuffle"])
def test_capacity_counts_distinct_texts(tmp_path, preamble):
    assert len(get_call_by_text(build_spec(tmp_path, format_spec("go [a] [a] [a]", rows=4, preamble=preamble)))) == 4
    with pytest.raises(InputError, match="can generate 4 distinct"):
        build_spec(tmp_path, format_spec("go [a] [a] [a]", rows=5, preamble=preamble))


@pytest.mark.parametrize("example", sorted((REPO_ROOT / "examples").glob("*.yaml")), ids=lambda path: path.stem)
def test_example_specs_build_and_pass_audit(tmp_path, example):
    assert run_cli("build", example, "--no-widen", "-o", tmp_path).exit_code == 0
    holdouts = yaml.safe_load(example.read_text(encoding="utf-8")).get("holdout", {})
    assert {"train", "val", "test", *holdouts} <= set(read_splits(tmp_path))
    assert commandset.audit(tmp_path)["ok"]


def test_init_writes_buildable_spec(tmp_path):
    spec = tmp_path / "robot.yaml"
    assert run_cli("init", spec).exit_code == 0
    assert run_cli("build", spec, "-o", tmp_path / "out", "--no-widen").exit_code == 0


def test_init_never_overwrites_existing_file(tmp_path):
    spec = tmp_path / "robot.yaml"
    spec.write_text("existing")
    assert run_cli("init", spec).exit_code == 2
    assert spec.read_text() == "existing"


def test_show_marks_supervised_characters_for_every_tool(default_directory):
    for source in ("default", default_directory):
        lines = run_cli("show", source, "-n", 8).stdout.splitlines()
        supervised = [
            line[markers.index("^") : len(markers)] for line, markers in zip(lines[::2], lines[1::2], strict=True)
        ]
        tools = Counter(json.loads(target.removesuffix("<END>"))["tool"] for target in supervised)
        assert tools == dict.fromkeys(["move_to", "emergency_stop", "get_battery", "say"], 2)


def test_show_returns_stored_targets_of_dataset(tmp_path):
    spec = "tools: {go: {args: {z: integer, a: {default: 1}}, sentences: ['go {1..3:z}']}}"
    stored_targets = {row["target"] for rows in build_spec(tmp_path, spec).values() for row in rows}
    assert {row["target"] for row in commandset.show(tmp_path / "out")} == stored_targets
