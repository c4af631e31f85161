import json
import random
import unicodedata

import hassil
import pytest
from unicode_rbnf import RbnfEngine

import commandset
import robot_commands
from commandset import InputError
from helpers import build_spec, get_call_by_text, make_row, write_file


def build_list(tmp_path, values, schema="{}", preamble=""):
    """Build a spec with the list `values`, and return the argument value for each surface form."""
    spec = f"{preamble}\nlists: {{v: {values}}}\ntools: {{t: {{args: {{v: {schema}}}, sentences: ['= {{v}}']}}}}"
    return {text[2:]: call["v"] for text, call in get_call_by_text(build_spec(tmp_path, spec)).items()}


def get_target_by_text(splits):
    return {row["text"]: row["target"] for rows in splits.values() for row in rows}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("['(sofa|couch)', '[big] bed']", {word: word for word in ("sofa", "couch", "big bed", "bed")}),
        ("[{in: '(1|2)'}, {in: lamp, out: light, context: {a: b}}]", {"1": "1", "2": "2", "lamp": "light"}),
        ("{values: {'(sofa|couch)': seat}}", {"sofa": "seat", "couch": "seat"}),
        ("{values: {in: inward, out: outward}}", {"in": "inward", "out": "outward"}),
        ("['Dawn (live)', '[x]', 'a\\[0\\]']", {word: word for word in ("Dawn (live)", "[x]", "a[0]")}),
        ("{range: {from: 0, to: 10, step: 5, type: percentage}}", {"0": 0, "5": 5, "10": 10}),
        ("{range: {from: 1, to: 1, fractions: halves}}", {"1": 1, "1.5": 1.5}),
        ("{range: {from: 1, to: 2, multiplier: 0.1, digits: false}}", {"one": 0.1, "two": 0.2}),
        ("{range: [5, 5], words: true, multiplier: 60}", {"5": 300, "five": 300}),
        ("{range: [-1.5, -0.5], words: only}", {"minus one point five": -1.5, "minus zero point five": -0.5}),
        (
            "{range: [-21, -21], words: true, spellings: [{'-': ' '}]}",
            dict.fromkeys(["-21", "minus twenty-one", "minus twenty one"], -21),
        ),
    ],
)
def test_list_renders_expected_texts_and_values(tmp_path, values, expected):
    assert build_list(tmp_path, values) == expected


def test_german_range_uses_decimal_comma(tmp_path):
    actual = build_list(tmp_path, "{range: [2.5, 2.5], spellings: [{'.': ','}]}", preamble="language: de")
    assert actual == {"2.5": 2.5, "2,5": 2.5}


def test_german_range_includes_inflected_forms(tmp_path):
    forms_of_one = ["eins", "ein", "eine", "einen", "einer", "eines", "einem"]
    assert build_list(tmp_path, "{range: [1, 2], words: only}", preamble="language: de") == dict.fromkeys(
        forms_of_one, 1
    ) | {"zwei": 2}


@pytest.mark.parametrize("language", RbnfEngine.get_supported_languages())
def test_number_words_are_unique_in_every_language(tmp_path, language):
    rng = random.Random(language)
    end, step = rng.choice([(3, 0.5), (0.3, 0.05), (12, 1)]) if language != "zu" else (0, 1)
    spec = f"""
    language: "{language}"
    lists: {{n: {{range: [{-end}, {end}], step: {step}, words: only}}}}
    tools: {{t: {{args: {{n: number}}, sentences: ["{{n}}"]}}}}
    """
    rows = commandset.show(write_file(tmp_path / "spec.yaml", spec), rows=1000)
    assert len({row["target"] for row in rows}) == round(2 * end / step) + 1
    assert len({row["text"].casefold() for row in rows}) == len(rows)
    assert not [char for row in rows for char in row["text"] if unicodedata.category(char)[0] == "C"]


def test_chinese_range_omits_date_and_financial_forms(tmp_path):
    assert build_list(tmp_path, "{range: [2, 2], words: only}", preamble="language: zh-TW") == {"二": 2, "兩": 2}


def test_discarded_slot_fills_no_argument(tmp_path):
    spec = """
    lists: {n: {range: [1, 2]}}
    tools: {go: {args: {n: integer}, sentences: ["{n:_}, no, {n:_}, no, {n}"]}}
    """
    actual = get_call_by_text(build_spec(tmp_path, spec))
    assert len(actual) == 8
    assert all(call == {"tool": "go", "n": int(text[-1])} for text, call in actual.items())


def test_list_file_adds_lines_verbatim(tmp_path):
    (tmp_path / "private").mkdir()
    list_file = tmp_path / "private" / "stock.txt"
    list_file.write_bytes("\ufeffcafe\u0301\r\n\r\n  (a|b) \n007\n".encode())
    actual = build_list(tmp_path, "{values: [tape], file: private/stock.txt}", "string")
    assert actual == {word: word for word in ("tape", "café", "(a|b)", "007")}
    output_files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert not [path for path in output_files if b"private/" in path.read_bytes()]


def test_list_file_rejects_invalid_utf8(tmp_path):
    (tmp_path / "stock.txt").write_bytes(b"fine\ncaf\xe9\n")
    with pytest.raises(InputError, match=r"stock.txt, line 2: the byte 0xe9"):
        build_list(tmp_path, "{values: [tape], file: stock.txt}", "string")


def test_list_file_edit_invalidates_loading_script_cache(tmp_path):
    spec = write_file(tmp_path / "spec.yaml", "lists: {v: {file: v.txt}}\ntools: {t: {sentences: ['get {v}']}}")
    for word in ("tape", "glue"):
        write_file(tmp_path / "v.txt", word)
        assert robot_commands.load(spec, split="train", cache_dir=tmp_path / "cache")["text"] == [f"get {word}"]


def test_integral_float_format_is_consistent_per_argument(tmp_path):
    spec = """
    rules: {how: "{pace:speed}"}
    lists:
      pace: {values: {flat out: 1.0}}
      n: {range: [1, 2]}
      half: {range: [1.5, 3], step: 0.5}
    tools:
      spin: {args: {speed: number}, sentences: ["spin <how>", "spin at {n:speed}"]}
      roll: {args: {speed: number}, sentences: ["roll at {n:speed}"]}
      zoom: {args: {by: number}, sentences: ["zoom {half:by}"]}
      pose: {args: {at: object}, sentences: [{text: rest, args: {at: {x: 1.0, legs: 1}}}]}
    """
    logged_rows = [make_row("a", "spin", speed=1), make_row("b", "roll", speed=1.0), make_row("c", "zoom", by=2)]
    logged_rows += [make_row("d", "zoom", by=4.0), make_row("e", "pose", at={"x": 1, "legs": 1.0})]
    actual = {
        text: target.split(":", 2)[2][:-1]
        for text, target in get_target_by_text(build_spec(tmp_path, spec, logged_rows)).items()
    }
    assert actual == {
        **dict.fromkeys(["spin flat out", "spin at 1", "a"], "1.0"),
        **dict.fromkeys(["roll at 1", "b"], "1"),
        **dict.fromkeys(["spin at 2", "roll at 2"], "2"),
        **dict.fromkeys(["zoom 2", "c"], "2.0"),
        **dict.fromkeys(["rest", "e"], '{"legs":1,"x":1.0}'),
        **{"zoom 1.5": "1.5", "zoom 2.5": "2.5", "zoom 3": "3.0", "d": "4"},
    }


def test_decimal_steps_satisfy_multiple_of(tmp_path):
    assert len(build_list(tmp_path, "{range: [0.1, 0.9], step: 0.1}", "{multipleOf: 0.1}")) == 9


def test_shared_list_is_validated_per_tool(tmp_path):
    spec = """
    lists: {v: [1, 5]}
    tools:
      a: {args: {v: integer}, sentences: ["a {v}"]}
      b: {args: {v: string}, sentences: ["b {v}"]}
    """
    assert [get_call_by_text(build_spec(tmp_path, spec))[text]["v"] for text in ("a 5", "b 5")] == [5, "5"]
    with pytest.raises(InputError, match="of 'c' violates its schema"):
        build_spec(tmp_path, spec + "  c: {args: {v: {type: integer, maximum: 4}}, sentences: ['c {v}']}")


@pytest.mark.parametrize("seed", range(8))
def test_hassil_recognizes_generated_arguments(tmp_path, seed):
    rng = random.Random(seed)
    language, start = rng.choice(["en", "de", "fr", "pl"]), rng.randint(0, 30)
    number_range = {"from": start, "to": start + 12, "words": True}
    number_range |= rng.choice([{}, {"step": 3}, {"multiplier": 60}, {"fractions": "halves"}])
    lists = {
        "n": {"range": number_range},
        "thing": {"values": ["crate", "(box|carton)", {"in": "[steel] drum"}, {"in": "(bin|tub)", "out": "skip"}]},
        "pace": {"values": [{"in": "[very] gently", "out": 0.2}, {"in": "briskly", "out": 0.9}]},
    }
    rules = {"verb": "(lift|pick[ ]up)", "where": "at bay {n:bay}"}
    parts = [rng.choice(["{}", "[{}]"]).format(part) for part in ("the {thing}", "<where>", "{pace:speed}")]
    rng.shuffle(parts)
    sentence = f"[please] <verb> ({rng.choice(' ;').join(parts)}) [thanks]"
    args = {name: {"optional": True} for name in ("thing", "bay", "speed")}
    tool = {"args": args, "sentences": [sentence], "rows": 60}
    spec = {"language": language, "lists": lists, "rules": rules, "tools": {"lift": tool}}
    intents = hassil.Intents.from_dict(
        {"language": language, "lists": lists, "expansion_rules": rules}
        | {"intents": {"lift": {"data": [{"sentences": [sentence]}]}}}
    )
    for text, call in get_call_by_text(build_spec(tmp_path, json.dumps(spec))).items():
        result = hassil.recognize(text, intents)
        assert result, text
        assert {"tool": "lift"} | {name: entity.value for name, entity in result.entities.items()} == call, text


@pytest.mark.parametrize("args", ["{}", "{n: integer}"])
@pytest.mark.parametrize("slot", ["{pace}", "{pace:_}"])
def test_unbound_slot_adds_note(tmp_path, args, slot):
    tool = f"{{args: {args}, sentences: ['go {slot} {'{1..3:n}' * ('n:' in args)}']}}"
    spec = write_file(tmp_path / "spec.yaml", f"lists: {{pace: [slowly, briskly]}}\ntools: {{go: {tool}}}")
    notes = commandset.build(spec, output=tmp_path / "out").report["build"]["notes"]
    has_note = any("'go' has no argument 'pace', so {pace} only varies its text." in note for note in notes)
    assert has_note == (slot == "{pace}")


OVEN_SPEC = """
lists:
  heat: [gently, fiercely]
  dish: [pie, loaf]
  snack: [scone, bun]
tools:
  bake:
    args: {dish: {type: string, default: anything}, degrees: {type: integer, optional: true}}
    sentences:
      - %s
"""


@pytest.mark.parametrize(
    ("sentence", "list_name", "suggestion"),
    [
        ("bake the {dish} {heat}", "heat", "{heat:degrees}"),
        ("bake the {dish} {heat} [at {90..92:degrees}]", "heat", "{heat:degrees} in a separate sentence"),
        ("bake [a {dish}] [a {snack}] at {90..92:degrees}", "snack", "{snack:dish} in a separate sentence"),
        ("bake a {snack}", "snack", "{snack:ARGUMENT}"),
    ],
)
def test_unbound_slot_raises_if_argument_can_be_unfilled(tmp_path, sentence, list_name, suggestion):
    with pytest.raises(InputError, match=f"line 9: {{{list_name}}} fills no argument of 'bake'") as error:
        build_spec(tmp_path, OVEN_SPEC % sentence)
    assert f"Write {suggestion}," in str(error.value) and f"{{{list_name}:_}}" in str(error.value)
    assert build_spec(tmp_path, OVEN_SPEC % sentence.replace(f"{{{list_name}}}", f"{{{list_name}:_}}"))


def test_unbound_slot_is_allowed_if_sentence_fixes_other_arguments(tmp_path):
    splits = build_spec(tmp_path, OVEN_SPEC % "{text: 'warm the {dish} {heat}', args: {degrees: 60}}")
    assert get_call_by_text(splits)["warm the pie gently"] == {"tool": "bake", "dish": "pie", "degrees": 60}


def test_spec_file_entry_supports_skip_unusable(tmp_path):
    write_file(tmp_path / "log.csv", "text,tool\nhalt,stop\nmumble,\n")
    with pytest.raises(InputError, match="line 3"):
        build_spec(tmp_path, "files: [log.csv]")
    assert list(get_call_by_text(build_spec(tmp_path, "files: [{path: log.csv, skip_unusable: true}]"))) == ["halt"]
