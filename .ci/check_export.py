"""Arguments: a model, the default folder that it was trained on, a Python without torch, and the export."""

import json
import subprocess
import sys
from pathlib import Path

from datasets import load_dataset

import commandset

model, dataset, python, exported = sys.argv[1:]
installed = subprocess.check_output([python, "-m", "pip", "list", "--format=json"])
assert {package["name"] for package in json.loads(installed)}.isdisjoint({"torch", "commandset"})
assert sum(path.stat().st_size for path in Path(exported).rglob("*")) <= 25e6

rows = [row for name, split in load_dataset(dataset).items() if name != "train" for row in split]
texts = [row["text"] for row in rows] + ["stop", "x", "go to bay 4 " * 80, "q-" * 250, ""]
lines = subprocess.check_output([python, "-I", f"{exported}/run.py"], input="\n".join(texts) + "\n", text=True)
answers = list(map(json.loads, lines.splitlines()))
same = sum(one == other for one, other in zip(answers, commandset.predict(model, texts), strict=True))
right = sum(answer == json.loads(row["target"]) for answer, row in zip(answers, rows, strict=False))
assert same >= 0.99 * len(texts) and right >= 0.8 * len(rows), (same, right)
