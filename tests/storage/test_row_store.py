"""Sharding of rows that spill to disk, and progress reporting of an augmented build."""

import numpy as np
import pyarrow as pa
import pytest

import commandset
from commandset.storage import row_store

AUGMENTED_SPEC = "tools: {dock: {sentences: ['(go|drive) to dock {1..60:bay}']}}\nlanguage: en\nwiden: {rows: 600}"


@pytest.mark.parametrize("max_memory_bytes", [0, 20_000, 2**30])
def test_shards_preserve_order_and_read_spilled_rows_at_most_twice(monkeypatch, max_memory_bytes):
    monkeypatch.setattr(row_store, "MAX_MEMORY_BYTES", max_memory_bytes)
    monkeypatch.setattr(row_store, "MAX_SHARD_ROWS", 300)
    read_sizes, open_stream = [], pa.ipc.open_stream
    monkeypatch.setattr(pa.ipc, "open_stream", lambda data: read_sizes.append(len(data)) or open_stream(data))
    expected_indices = np.random.default_rng(0).permutation(4000)[:3500]
    with row_store.RowStore() as store:
        for indices in np.split(np.arange(4000), [1, 1500, 1500, 3990]):
            texts = pa.array([f"{index:>50}" for index in indices], pa.string())
            store.add_table(pa.table({"text": texts, "target": texts}))
        splits = row_store.SplitIndex(store, {"train": expected_indices})
        shards = [[loader() for loader in splits.get_chunk_loaders(shard)] for shard in splits.iter_shards("train")]
        assert len(shards) == splits.count_shards("train") == 12
    assert [int(text.as_py()) for (table,) in shards for text in table["text"]] == expected_indices.tolist()
    assert (sum(read_sizes) > 0) == (max_memory_bytes < store.nbytes)
    assert sum(read_sizes) < 2.1 * store.nbytes


def test_augmentation_progress_reports_total(tmp_path):
    progress_calls = []
    (tmp_path / "spec.yaml").write_text(AUGMENTED_SPEC)
    commandset.build(
        tmp_path / "spec.yaml", output=tmp_path / "out", progress=lambda *args: progress_calls.append(args)
    )
    assert {total for stage, _, total in progress_calls if stage == "Widening"} == {600}


def test_augmentation_only_tool_causes_no_missing_tool_note(tmp_path):
    (tmp_path / "spec.yaml").write_text(AUGMENTED_SPEC)
    result = commandset.build(tmp_path / "spec.yaml", output=tmp_path / "out")
    assert result.report["audit"]["missing_tools"]["val"] == ["none"]
    assert not [note for note in result.report["build"]["notes"] if "has no row" in note]
