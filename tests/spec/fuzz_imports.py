"""Fuzz `init` with mutated sentence files and tool schemas: `python tests/spec/fuzz_imports.py COUNT [SEED]`.

Each input must produce a spec that builds without edits, or raise `InputError` without creating a file.
"""

import copy
import json
import random
import shutil
import sys
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

import yaml
from fuzz_specs import KEYS, corrupt_text, generate_template, mutate_value, run_fuzzer
from test_from_hassil import CHINESE_INTENTS, ENGLISH_INTENTS
from test_from_json_schema import TOOLS

import commandset

SENTENCE_KEYS = ["in", "out", "context", "slots", "slot", "from", "to", "step", "multiplier", "fractions"]
SENTENCE_KEYS += ["wildcard", "lists", "requires_context", "excludes_context", "name_domains", "settings"]
SCHEMA_KEYS = [*KEYS[:6], "minimum", "maximum", "exclusiveMinimum", "multipleOf", "minItems", "prefixItems"]
SCHEMA_KEYS += ["anyOf", "allOf", "const", "examples", "format", "required", "minLength", "$ref", "name"]


def generate_mutated_file(rng):
    """Return the name and content of a randomly mutated input file."""
    if is_schema_file := rng.random() < 0.5:
        data = copy.deepcopy(TOOLS)
    else:
        data = yaml.safe_load(rng.choice([ENGLISH_INTENTS, ENGLISH_INTENTS, CHINESE_INTENTS]))
        sentence = generate_template(rng, ["{name}", "<area>", "<start>", "{bed:b}", "{1..3:n}", "{@remark}"])
        data["intents"]["Odd"] = {"data": [{"sentences": [sentence]}]}
    for _ in range(rng.randint(0, 2)):
        mutate_value(rng, data, SCHEMA_KEYS if is_schema_file else SENTENCE_KEYS)
    name = rng.choice(["in.json", "in.yaml"])
    text = json.dumps(data) if name == "in.json" else yaml.safe_dump(data, allow_unicode=True)
    return name, corrupt_text(rng, text) if rng.random() < 0.25 else text


def try_import(seed, directory):
    name, text = generate_mutated_file(random.Random(seed))
    source, spec = directory / name, directory / "spec.yaml"
    source.write_bytes(text.encode())
    spec.unlink(missing_ok=True)
    try:
        commandset.init(spec, sources=source)
    except commandset.InputError:
        assert not spec.exists()
        return "rejected"
    commandset.build(spec, output=directory / "out", widen=False)
    shutil.rmtree(directory / "out")
    return "built"


if __name__ == "__main__":
    run_fuzzer(try_import)
