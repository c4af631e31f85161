"""The training data and the scoring rows of each line in the table of docs/widen.md.

Each scoring set has two halves. The recipe and the packs are tuned on one, and the other is reported.
"""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).parent
HALVES = ("tune", "report")
_ABOUT_SOUND = re.compile(r"(?i)music|song|sound|album|track|tune|playlist|listen|volume|\bplay\b|\bhear\b")


@dataclass
class EvaluationSet:
    sources: list  # what `commandset.build` gets
    scored: dict[str, list[dict]] = field(default_factory=dict)  # by half
    unrelated: dict[str, list[str]] = field(default_factory=dict)  # by half


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def _split_halves(rows: list) -> dict[str, list]:
    return dict(zip(HALVES, (rows[::2], rows[1::2]), strict=True))


def _load_unrelated_texts(data: Path) -> dict[str, list[str]]:
    """Snips' requests, less those about sound and music, which a home robot might rightly act on."""
    rows = read_rows(data / "snips.jsonl")
    kept = (row["text"] for row in rows if not _ABOUT_SOUND.search(row["text"] + " " + row["target"].split(",")[0]))
    return _split_halves(list(dict.fromkeys(text.strip() for text in kept)))


def _load_snips(data: Path, rows_per_tool: int | None) -> EvaluationSet:
    rows = read_rows(data / "snips.jsonl")
    train, scored = ([row for row in rows if (row["split"] == "train") == is_train] for is_train in (True, False))
    random.Random(0).shuffle(train)
    # The scoring rows are a split of the build, so that it leaves their near-duplicates out of train.
    splits = {"train": train[400:], "val": train[:400], "test": scored}
    if rows_per_tool:
        seen: Counter[str] = Counter()
        splits = {"train": [], "test": scored}
        for row in train:
            seen[tool := json.loads(row["target"])["tool"]] += 1
            splits["train"] += [row] * (seen[tool] <= rows_per_tool)
    return EvaluationSet([splits], _split_halves(scored))


def _load_huric(data: Path) -> EvaluationSet:
    rows = read_rows(data / "huric.jsonl")
    random.Random(0).shuffle(rows)
    cut = len(rows) // 5
    return EvaluationSet([{"train": rows[cut:], "test": rows[:cut]}], _split_halves(rows[:cut]))


def load_evaluation_set(name: str, data: Path) -> EvaluationSet:
    if name == "home":
        return EvaluationSet(
            [data / "home.yaml"], _split_halves(read_rows(data / "home_people.jsonl")), _load_unrelated_texts(data)
        )
    if name == "hotel":
        scored = {half: read_rows(HERE / f"hotel_{half}.jsonl") for half in HALVES}
        return EvaluationSet([HERE.parent / "examples" / "hotel.yaml"], scored, _load_unrelated_texts(data))
    if name == "robust":
        return EvaluationSet(
            ["robust"], _split_halves(read_rows(HERE / "free_commands.jsonl")), _load_unrelated_texts(data)
        )
    return _load_huric(data) if name == "huric" else _load_snips(data, 70 if name == "snips-70" else None)


NAMES = ("home", "snips-70", "snips", "huric", "hotel", "robust")
