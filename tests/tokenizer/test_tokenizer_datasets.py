import pickle

import datasets
import numpy as np
import pytest
import torch
from datasets import (
    Dataset,
    DatasetDict,
    IterableDataset,
    IterableDatasetDict,
    Value,
    concatenate_datasets,
    load_from_disk,
)
from tokenizer_reference import ROWS, encode_reference_example

from char_tokenizer import CharTokenizer

TOKENIZER = CharTokenizer.from_dataset(ROWS[:3])


def encode_expected_rows(rows, tokenizer=TOKENIZER, mask_prompt=True):
    ids = tokenizer.get_vocab()
    examples = [encode_reference_example(ids, row, mask_prompt) for row in rows]
    return [{**example, "length": len(example["labels"])} for example in examples]


def uppercase_text(batch):
    return {"text": [text.upper() for text in batch["text"]], "target": batch["target"]}


def many(rows):
    """Enough rows, in enough pieces, to be put in order by Arrow."""
    return concatenate_datasets([rows.select(range(n % 3, 5)) for n in range(6)] * 60)


VIEWS = {
    "plain": lambda rows: rows,
    "range": lambda rows: rows.select(range(1, 4)),
    "selected": lambda rows: rows.select([4, 0, 0]),
    "shuffled": lambda rows: rows.shuffle(seed=1),
    "filtered": lambda rows: rows.filter(lambda row: row["tool"] == "say"),
    "concatenated": lambda rows: concatenate_datasets([rows.shuffle(seed=1), rows]),
    "transformed": lambda rows: rows.with_transform(uppercase_text),
    "several batches": lambda rows: Dataset.from_list(ROWS * 4000).shuffle(seed=1),
    "many, filtered": lambda rows: many(rows).filter(lambda row: row["tool"] == "say"),
    "many, shuffled and cut": lambda rows: many(rows).shuffle(seed=2).select(range(7, 900)),
    "many, with repeats": lambda rows: rows.select([4, 0, 0, 3] * 200),
    "many, joined": lambda rows: concatenate_datasets([many(rows).shuffle(seed=1), Dataset.from_list(ROWS)]),
    "large strings": lambda rows: many(rows).cast_column("text", Value("large_string")).shuffle(seed=1),
    "streaming": lambda rows: rows.to_iterable_dataset(num_shards=2),
    "streaming, shuffled": lambda rows: rows.to_iterable_dataset(num_shards=2).shuffle(seed=1),
    "streaming, untyped": lambda rows: IterableDataset.from_generator(lambda: iter(ROWS)),
}


@pytest.fixture(params=["in memory", "on disk"])
def dataset(request, tmp_path):
    if request.param == "in memory":
        return Dataset.from_list(ROWS)
    Dataset.from_list(ROWS).save_to_disk(tmp_path)
    return load_from_disk(tmp_path)


@pytest.mark.parametrize("view", VIEWS)
def test_encode_dataset_encodes_visible_rows(dataset, view):
    rows = VIEWS[view](dataset)
    shown = list(rows)
    assert list(TOKENIZER.encode_dataset(rows)) == encode_expected_rows(shown)
    assert CharTokenizer.from_dataset(rows).get_vocab() == CharTokenizer.from_dataset(iter(shown)).get_vocab()


def test_shuffled_dataset_is_reordered_in_parts(monkeypatch):
    monkeypatch.setattr("char_tokenizer.dataset_encoding.REORDER_BUFFER_BYTES", 5000)
    pieces = [Dataset.from_list([row | {"text": f"{n} {row['text']}", "n": n} for row in ROWS * 3]) for n in range(60)]
    rows = concatenate_datasets(pieces).select([*range(900), 7, 7]).shuffle(seed=3)
    encoded = TOKENIZER.encode_dataset(rows, keep_columns="n")
    assert list(encoded.remove_columns("n")) == encode_expected_rows(rows)
    assert list(encoded["n"]) == list(rows["n"])
    bad = Dataset.from_list([{"text": "", "target": "{}", "tool": "go", "n": 0}])
    with pytest.raises(ValueError, match="Row 900 "):
        TOKENIZER.encode_dataset(concatenate_datasets([bad, *pieces]).select(range(900, -1, -1)))


@pytest.mark.parametrize("streaming", [False, True])
def test_encode_dataset_keeps_split_names(streaming):
    splits = {"train": Dataset.from_list(ROWS[:3]), "val": Dataset.from_list(ROWS[3:])}
    if streaming:
        splits = IterableDatasetDict({name: rows.to_iterable_dataset() for name, rows in splits.items()})
    else:
        splits = DatasetDict(splits)
    encoded = TOKENIZER.encode_dataset(splits, mask_prompt=False)
    assert type(encoded) is type(splits)
    assert {name: list(rows) for name, rows in encoded.items()} == {
        "train": encode_expected_rows(ROWS[:3], mask_prompt=False),
        "val": encode_expected_rows(ROWS[3:], mask_prompt=False),
    }


@pytest.mark.parametrize("view", ["plain", "shuffled", "many, filtered", "streaming", "streaming, untyped"])
def test_keep_columns_keeps_columns(dataset, view):
    rows = VIEWS[view](dataset)
    encoded = TOKENIZER.encode_dataset(rows, keep_columns=["tool", "text"])
    kept = [{"tool": row["tool"], "text": row["text"]} for row in rows]
    assert list(encoded) == [row | example for row, example in zip(kept, encode_expected_rows(rows), strict=True)]


@pytest.mark.parametrize(("style", "int64"), [("torch", torch.int64), ("numpy", np.int64)])
@pytest.mark.parametrize("view", ["plain", "streaming"])
def test_encode_dataset_keeps_format_with_int64_ids(view, style, int64):
    rows = VIEWS[view](Dataset.from_list(ROWS)).with_format(style)
    first = next(iter(TOKENIZER.encode_dataset(rows)))
    assert first["input_ids"].dtype == first["labels"].dtype == int64
    assert first["labels"].tolist() == encode_expected_rows(ROWS)[0]["labels"]


@pytest.mark.parametrize("style", ["arrow", "pandas", "numpy", "torch"])
@pytest.mark.parametrize("view", ["streaming", "streaming, untyped"])
def test_streaming_keeps_format_and_requested_columns(view, style):
    rows = VIEWS[view](Dataset.from_list(ROWS)).with_format(style)
    encoded = TOKENIZER.encode_dataset(rows, keep_columns=["tool"])
    assert type(next(iter(encoded))) is type(next(iter(rows)))
    assert list(encoded.with_format(None)) == [
        {"tool": row["tool"], **example} for row, example in zip(ROWS, encode_expected_rows(ROWS), strict=True)
    ]


def test_empty_split_has_same_columns(dataset):
    encoded = TOKENIZER.encode_dataset(dataset.filter(lambda row: False))
    assert (len(encoded), encoded.features) == (0, TOKENIZER.encode_dataset(dataset).features)


def test_encoded_dataset_is_never_stale(dataset):
    def total(row):
        return {"total": sum(row["labels"])}

    for tokenizer in TOKENIZER, CharTokenizer.from_dataset(ROWS):
        for mask_prompt in True, False:
            rows = encode_expected_rows(ROWS, tokenizer, mask_prompt)
            encoded = tokenizer.encode_dataset(dataset, mask_prompt)
            assert list(encoded) == rows
            assert list(encoded.map(total)["total"]) == [sum(row["labels"]) for row in rows]


def test_disk_dataset_is_encoded_to_one_cache_file(tmp_path):
    Dataset.from_list(ROWS * 200).save_to_disk(tmp_path)
    rows = load_from_disk(tmp_path).shuffle(seed=0)
    before = set(tmp_path.iterdir())
    first, second = TOKENIZER.encode_dataset(rows), TOKENIZER.encode_dataset(rows)
    (added,) = set(tmp_path.iterdir()) - before
    assert second.cache_files == [{"filename": str(added)}]
    assert list(first) == list(pickle.loads(pickle.dumps(second))) == encode_expected_rows(rows)
    with pytest.raises(ValueError, match="Row 0"):
        TOKENIZER.encode_dataset(rows.with_transform(lambda batch: batch | {"text": [""] * len(batch["text"])}))
    assert set(tmp_path.iterdir()) == before | {added}


def test_disabled_caching_writes_no_cache_file(tmp_path):
    Dataset.from_list(ROWS).save_to_disk(tmp_path)
    before = set(tmp_path.iterdir())
    datasets.disable_caching()
    try:
        encoded = TOKENIZER.encode_dataset(load_from_disk(tmp_path))
        assert encoded.cache_files and list(encoded) == encode_expected_rows(ROWS)
    finally:
        datasets.enable_caching()
    assert set(tmp_path.iterdir()) == before


def test_keep_columns_preserves_features_and_source():
    rows = Dataset.from_list(ROWS * 200, split="val").class_encode_column("tool").shuffle(seed=0)
    encoded = TOKENIZER.encode_dataset(rows, keep_columns="tool")
    assert (encoded.features["tool"], encoded.split) == (rows.features["tool"], "val")
    assert list(encoded["tool"]) == list(rows["tool"])
    assert set(rows.features) == {"text", "target", "tool"}


def test_invalid_row_error_names_split_and_index():
    rows = Dataset.from_list([*ROWS * 4000, {"text": "go\x01", "target": "{}", "tool": "go"}])
    with pytest.raises(ValueError, match=r"Split 'val': Row 20000 \('go\\x01'\): its text holds"):
        TOKENIZER.encode_dataset(DatasetDict(val=rows))
    with pytest.raises(ValueError, match="Row 20000"):
        CharTokenizer.from_dataset(rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"text": "stop", "target": {"tool": "stop"}}], "its target is the object"),
        ([ROWS[0], {"text": None, "target": "{}"}], "Row 1: its text is None"),
        ([ROWS[0], {"text": "", "target": "{}"}], "Row 1 .*its text is empty"),
        ([ROWS[0], {"text": "go", "target": " \x1c\x85\u3000"}], "Row 1 .*its target is empty"),
        ([ROWS[0], {"text": "gö", "target": "\x02"}], "Row 1 .*its target holds"),
        ([{"prompt": "stop", "target": "{}"}], "no column 'text'"),
    ],
)
def test_non_string_columns_raise(rows, message):
    for call in TOKENIZER.encode_dataset, CharTokenizer.from_dataset:
        with pytest.raises(ValueError, match=message):
            call(Dataset.from_list(rows))


def test_from_dataset_rejects_dataset_dict_and_empty_input():
    with pytest.raises(ValueError, match=r'pass dataset\["train"\]'):
        CharTokenizer.from_dataset(DatasetDict(train=Dataset.from_list(ROWS)))
    with pytest.raises(ValueError, match="no rows"):
        CharTokenizer.from_dataset([])
