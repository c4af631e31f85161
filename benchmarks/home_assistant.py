"""Whether hassil reads imported rows as we label them: `python -m benchmarks.home_assistant [LANGUAGE...]`.

It imports and builds each language of the package `home-assistant-intents`, without widening.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import hassil
import pyarrow.parquet as pq
import yaml

import commandset

HERE = "the area of the speaker"  # It is in no text, so it is in no label.


def build_home_lists(spec: Path) -> dict[str, hassil.TextSlotList]:
    """The placeholders of an imported spec, as Home Assistant would supply them."""
    found: dict[str, list] = {"name": [], "area": [], "floor": []}
    for name, written in yaml.safe_load(spec.read_text(encoding="utf-8"))["lists"].items():
        kind, _, domain = name.partition("_")
        values = written.get("values", [])
        if kind in found and all(str(value).startswith(("example ", "sample ")) for value in values):
            found[kind] += [(value, value, {"domain": domain} if domain else {}) for value in values]
    return {kind: hassil.TextSlotList.from_tuples(values) for kind, values in found.items()}


def as_call(result: hassil.RecognizeResult) -> dict:
    slots = {name: entity.value for name, entity in result.entities.items() if entity.value != HERE}
    return {"tool": result.intent.name, **slots}


def classify_rows(rows: list[dict], intents: hassil.Intents, lists: dict) -> Iterator[tuple[str, list[dict]]]:
    """Whether each label is hassil's "first" reading, a "later" one or "none" of them; and its first."""
    given = {"slot_lists": lists, "intent_context": {"area": HERE}}
    for row in rows:
        label = json.loads(row["target"])
        best = hassil.recognize_best(row["text"], intents, best_slot_name="name", **given)
        if best and as_call(best) == label:
            yield "first", [label]
        else:
            readings = list(map(as_call, hassil.recognize_all(row["text"], intents, **given)))
            yield "later" if label in readings else "none", [as_call(best)] if best else []


def measure_language(language: str, work: Path, sample: int, *, verbose: bool) -> list[object]:
    source = Path(str(files("home_assistant_intents") / "data" / f"{language}.json"))
    start = time.process_time()
    spec = commandset.init(work / f"{language}.yaml", sources=source)
    imported = time.process_time()
    accounts = commandset.build(spec, output=work / language, widen=False).report["build"]
    built = time.process_time()
    shards = sorted((work / language / "data").glob("*.parquet"))
    rows = [row for shard in shards for row in pq.read_table(shard).to_pylist()]
    rows = random.Random(0).sample(rows, min(sample, len(rows)))
    intents = hassil.Intents.from_dict(json.loads(source.read_text(encoding="utf-8")))
    counts = dict.fromkeys(("first", "later", "none"), 0)
    for row, (verdict, readings) in zip(rows, classify_rows(rows, intents, build_home_lists(spec)), strict=True):
        counts[verdict] += 1
        if verbose and verdict != "first":
            print(verdict, repr(row["text"]), row["target"], readings)
    given = sum(len(block.sentence_texts) for intent in intents.intents.values() for block in intent.data)
    sizes = given, accounts["written"], accounts["conflicts"]
    return [language, *sizes, f"{imported - start:.1f}", f"{built - imported:.1f}", *counts.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=["en", "de", "zh-CN"])
    parser.add_argument("--rows", type=int, default=1000, help="how many rows of each hassil reads")
    parser.add_argument("--verbose", action="store_true", help="print the rows that it reads otherwise")
    options = parser.parse_args()
    print("language sentences rows conflicts import_s build_s first later none".replace(" ", "\t"))
    with tempfile.TemporaryDirectory() as work:
        for language in options.languages:
            print(*measure_language(language, Path(work), options.rows, verbose=options.verbose), sep="\t", flush=True)


if __name__ == "__main__":
    main()
