"""Run on datasets 3.6.0 beside a copy of robot_commands.py, with a built default folder as the argument."""

import sys
from pathlib import Path

import datasets
import pyarrow.parquet as pq

import robot_commands

assert datasets.__version__ == "3.6.0"


def read_rows(splits):
    return {name: list(split) for name, split in splits.items()}


def load_script(*args, **options):
    return datasets.load_dataset("robot_commands.py", *args, trust_remote_code=True, **options)


# On Python 3.14, `datasets` 3.6 cannot open a dataset directory, so the shards are read directly.
built = {shard.name.split("-")[0]: pq.read_table(shard).to_pylist() for shard in Path(sys.argv[1]).glob("data/*")}
assert read_rows(load_script()) == read_rows(load_script(streaming=True)) == read_rows(robot_commands.load()) == built

options = {"seed": 3, "n_move": 500, "holdout": [7, 8]}
varied = load_script(**options)
assert read_rows(varied) == read_rows(robot_commands.load(**options))
assert sum(varied.num_rows.values()) == 556 and set(varied["test_ood"]["bay"]) == {7, 8}
assert "test_phrasing" in load_script("robust", streaming=True)
