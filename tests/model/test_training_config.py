"""Tests `select_training_rows` directly, because only a long run would expose the selection through `train`."""

from collections import Counter

import pytest

import commandset
from commandset.model.training_config import select_training_rows
from commandset.storage.dataset import open_dataset_directory
from helpers import make_row, write_file

REAL_ROWS = [make_row(f"carry crate {number} to the dock", "carry", crate=number) for number in range(60)]
REAL_ROWS += [make_row(f"sound the {alarm}", "sound") for alarm in ("horn", "bell", "siren")]


@pytest.fixture(scope="module")
def augmented_dataset(tmp_path_factory):
    directory = tmp_path_factory.mktemp("rows")
    spec = write_file(directory / "spec.yaml", "widen: {rows: 3000}\n")
    return open_dataset_directory(commandset.build(spec, {"train": REAL_ROWS}, output=directory / "data").folder)


@pytest.mark.parametrize("max_words", [8_000, 10**7])
def test_selection_oversamples_only_real_rows(augmented_dataset, max_words):
    counts = Counter(select_training_rows(augmented_dataset, max_words)["text"].to_pylist())
    assert [counts.pop(row["text"]) for row in REAL_ROWS] == [4] * len(REAL_ROWS)
    assert set(counts.values()) == {1}
    assert len(counts) == 3000 if max_words == 10**7 else 500 < len(counts) < 1500


def test_small_sample_keeps_augmented_rows_and_smallest_tool(augmented_dataset):
    texts, real_texts = (
        select_training_rows(augmented_dataset, 400)["text"].to_pylist(),
        {row["text"] for row in REAL_ROWS},
    )
    assert 0.4 < sum(text in real_texts for text in texts) / len(texts) < 0.6
    assert "sound the horn" in texts
