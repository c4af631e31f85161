"""Run in an environment without torch, with a built default folder as the argument."""

import importlib.util
import subprocess
import sys

from datasets import load_dataset

import robot_commands
from char_tokenizer import CharTokenizer
from collator import CommandCollator

directory = sys.argv[1]
assert importlib.util.find_spec("torch") is None

built = load_dataset(directory)
assert built.num_rows == {"train": 773, "val": 97, "test": 97, "test_ood": 89}
assert robot_commands.load(split="train").to_list() == built["train"].to_list()
assert next(iter(robot_commands.load("robust", split="val", streaming=True)))["text"]

tokenizer = CharTokenizer.from_pretrained(f"{directory}/tokenizer")
rows = built["train"].select(range(4)).to_list()
labels = CommandCollator(tokenizer, return_tensors="np")(rows)["labels"]
assert tokenizer.batch_decode(labels, skip_special_tokens=True) == [row["target"] for row in rows]

command = [sys.executable, "-m", "commandset", "train", directory, "-o", "model"]
result = subprocess.run(command, capture_output=True, text=True)
assert result.returncode == 2 and "[train]" in result.stderr, result.stderr
