import datasets
import pytest
from datasets.distributed import split_dataset_by_node
from torch.utils.data import DataLoader

import commandset
import robot_commands
from helpers import make_row, write_file, write_rows

SPEC = "tools: {{go: {{sentences: ['{verb} to {{1..300}}']}}}}\nfiles: [logged.jsonl]"


def get_texts(splits):
    return {row["text"] for split in splits.values() for row in split}


def test_streaming_preserves_rows_and_order():
    loaded, streamed = robot_commands.load(), robot_commands.load(streaming=True)
    assert {name: list(split) for name, split in streamed.items()} == {n: s.to_list() for n, s in loaded.items()}
    assert list(robot_commands.load(split="val", streaming=True)) == robot_commands.load(split="val").to_list()


@pytest.mark.parametrize(("nodes", "workers"), [(2, 2), (3, 0), (5, 0)])
@pytest.mark.slow
def test_nodes_and_workers_partition_stream_exactly(nodes, workers):
    stream = robot_commands.load(split="train", streaming=True).select_columns("text")
    seen = [
        item["text"]
        for rank in range(nodes)
        for item in DataLoader(split_dataset_by_node(stream, rank, nodes), batch_size=None, num_workers=workers)
    ]
    assert sorted(seen) == sorted(robot_commands.load(split="train")["text"])


@pytest.mark.parametrize("streaming", [False, True])
def test_edited_spec_or_data_file_invalidates_cache(tmp_path, streaming):
    for verb, logged in [("go", "halt"), ("go", "wait"), ("run", "wait")]:
        write_rows(tmp_path / "logged.jsonl", [make_row(logged)])
        spec = write_file(tmp_path / "spec.yaml", SPEC.format(verb=verb))
        assert get_texts(robot_commands.load(spec, streaming=streaming)) == {
            logged,
            *(f"{verb} to {n}" for n in range(1, 301)),
        }


def test_rebuilt_and_same_named_directories_load_own_rows(tmp_path):
    for directory, seed in [("a/out", 0), ("a/out", 1), ("b/out", 2)]:
        commandset.build(output=tmp_path / directory, seed=seed)
        loaded = datasets.load_dataset(str(tmp_path / directory), split="train")
        assert loaded.to_list() == robot_commands.load(seed=seed, split="train").to_list()


def test_builder_works_when_instantiated_directly(tmp_path):
    builder = robot_commands.RobotCommands(cache_dir=str(tmp_path), n_move=100, holdout={1, 2, 3})
    builder.download_and_prepare()
    assert builder.info.features["bay"] == datasets.Value("int64")
    assert sum(builder.as_dataset().num_rows.values()) == 156
