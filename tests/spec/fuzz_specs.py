"""Fuzz the build with generated and mutated specs: `python tests/spec/fuzz_specs.py COUNT [FIRST_SEED]`.

Each spec must either build a dataset without leaks, or raise `InputError` and leave no output.
"""

import faulthandler
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import yaml

import commandset
from helpers import assert_no_near_duplicate_leaks, read_splits

WORDS = [
    "go",
    "Go",
    "stop",
    "stop!",
    "to",
    "-",
    ".",
    "5",
    "é",
    "e\u0301",
    "止",
    "'",
    '"',
    "\\\\",
    "\\|",
    "on",
    "007",
    "\xa0",
]
EDGE_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    0.5,
    1e308,
    10**30,
    "",
    " ",
    "x",
    "nan",
    "tool",
    "train",
    "\x01",
    [],
    {},
    [[]],
    [None],
    {"a": None},
]
KEYS = [
    "type",
    "enum",
    "default",
    "items",
    "properties",
    "pattern",
    "in",
    "out",
    "split",
    "args",
    "step",
    "words",
    "tool",
    "role",
    "file",
    "multiplier",
    "forms",
    "spellings",
    "at_most",
    "fractions",
]
YAML_FRAGMENTS = [
    *"[](){}<>|;:,-#&*!?%@\"'\\\n\t ",
    "&a ",
    "*a",
    "<<: ",
    "---\n",
    "? ",
    "\r\n",
    "\x85",
    "\u2028",
    "\ufeff",
]


def generate_template(rng, references, depth=0):
    def generate_part():
        draw = rng.random()
        if draw < 0.55 or depth > 1:
            return rng.choice(WORDS)
        if draw < 0.7 and references:
            return rng.choice(references)
        inner = rng.choice("||; ").join(generate_template(rng, references, depth + 1) for _ in range(rng.randint(1, 2)))
        return rng.choice(["({})", "[{}]"]).format(inner)

    return rng.choice([" ", " ", ""]).join(generate_part() for _ in range(rng.randint(1, 3)))


def generate_valid_spec(rng):
    references = ["<r>", "{w:_}", "{p:_}", "{1..3:_}"]
    spec = {
        "rules": {"r": generate_template(rng, [])},
        "lists": {
            "n": {
                "range": rng.choice([[rng.randint(-3, 1), rng.randint(4, 9)], {"from": 0, "to": 6, "step": 2}]),
                "multiplier": rng.choice([1, 1, 2]),
                "words": rng.random() < 0.2,
                "exclude": [3],
            },
            "w": {
                "values": rng.choice(
                    [WORDS[:5], {"a lot": 1.0, "few": 0.2}, [{"in": "[a] b", "out": [1]}], ["(a|b)", "c"]]
                ),
                **rng.choice([{}, {"file": "values.txt"}]),
            },
            "p": {"sentences": ["a " + generate_template(rng, ["<r>"], 1)]},
        },
        "tools": {
            "a": {
                "args": {"n": {"type": "integer", "default": 1}, "v": {"optional": True}},
                "sentences": ["a {n} " + generate_template(rng, references), {"text": "b [{w:v}] {n}", "weight": 2}],
                "rows": rng.choice([rng.randint(3, 12), {"at_most": 40}]),
            },
            "b": {"args": {"t": {"type": "string"}}, "sentences": ["say {p:t}"], "rows": 1},
            "c": {
                **rng.choice([{}, {"role": "stop"}, {"role": "none"}]),
                "sentences": [
                    {"text": "go " + generate_template(rng, references), "split": rng.choice([None, "test", "x"])}
                ],
                "rows": 1,
            },
        },
    }
    optional_keys = {
        "split": {"method": "shuffle"},
        "on_conflict": "drop",
        "language": rng.choice(["de", "zh", "zu"]),
        "holdout": rng.choice([{"ood": {"args": {"n": [2]}}}, {"ph": {"phrasings": 0.3}}]),
        "noise": {"typos": 0.5, "case": 0.5, "punctuation": 0.5},
        "columns": rng.choice([["n"], ["v", "t"]]),
        "name": rng.choice(WORDS),
        "description": generate_template(rng, references),
    }
    return spec | {key: value for key, value in optional_keys.items() if rng.random() < 0.4}


def mutate_value(rng, node, keys=KEYS):
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.8):
            break
        node = node[key]
    edge_value, draw = json.loads(json.dumps(rng.choice(EDGE_VALUES))), rng.random()
    if draw < 0.15:
        del node[key]
    else:
        node[rng.choice(keys) if draw < 0.4 and isinstance(node, dict) else key] = edge_value


def corrupt_text(rng, text):
    for _ in range(rng.randint(1, 4)):
        index = rng.randrange(len(text))
        text = text[:index] + rng.choice(YAML_FRAGMENTS) + text[index + rng.choice([0, 0, 1, 9]) :]
    return text


def generate_spec_text(rng):
    spec, draw = generate_valid_spec(rng), rng.random()
    for _ in range(rng.randint(1, 2) if draw > 0.5 else 0):
        mutate_value(rng, spec)
    text = yaml.dump(spec, Dumper=yaml.CSafeDumper, allow_unicode=True, default_flow_style=rng.choice([None, False]))
    return corrupt_text(rng, text) if 0.05 < draw <= 0.5 else text


def try_spec(seed, directory):
    spec, output_directory = directory / "spec.yaml", directory / "out"
    (directory / "values.txt").write_text("x y\n\n7\n")
    spec.write_bytes(generate_spec_text(random.Random(seed)).encode())
    try:
        statistics = commandset.build(spec, output=output_directory).report["build"]
    except commandset.InputError:
        assert not output_directory.exists()
        return "rejected"
    splits = read_splits(output_directory)
    shutil.rmtree(output_directory)
    assert_no_near_duplicate_leaks(splits)
    rows = [row for rows in splits.values() for row in rows]
    assert all(row["text"] == row["text"].strip() != "" and json.loads(row["target"])["tool"] for row in rows)
    assert statistics["read"] == len(rows) + statistics["repeats"] + statistics["conflicts"] + statistics["twins"]
    return "built"


def run_fuzzer(run_case):
    count, first_seed = int(sys.argv[1]), int([*sys.argv, 0][2])
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as temporary_directory:
        for seed in range(first_seed, first_seed + count):
            faulthandler.dump_traceback_later(60, exit=True)
            try:
                outcomes[run_case(seed, Path(temporary_directory))] += 1
            except Exception as error:
                outcomes["failed"] += 1
                shutil.rmtree(Path(temporary_directory, "out"), ignore_errors=True)
                print(f"seed {seed}: {error!r:.200}", flush=True)
    print(dict(outcomes))
    sys.exit(bool(outcomes["failed"]))


if __name__ == "__main__":
    run_fuzzer(try_spec)
