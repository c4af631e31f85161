import json

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_datasets import build_spec, make_garden_spec

import commandset
from commandset.errors import InputError
from commandset.storage.bio_format import BioConverter
from commandset.storage.manifest import compute_file_digest
from commandset.utils.row_schema import SPANS_TYPE
from helpers import run_cli, take_snapshot

SPAN_FIELDS = ("call", "argument", "start", "end")
PAINT_CALL = {"tool": "paint", "wall": "north", "trim": "north"}


def create_row(text, target, spans, split="train"):
    entries = None if spans is None else [dict(zip(SPAN_FIELDS, span, strict=True)) for span in spans]
    return {"text": text, "target": target, "spans": entries, "split": split}


def build_annotated_dataset(directory, rows):
    """Build `rows`, and overwrite the `spans` column with theirs, so that the result is independent of alignment."""
    plain_rows = [{key: row[key] for key in ("text", "target", "split")} for row in rows]
    commandset.build(plain_rows, output=directory, spans=True)
    spans_by_text = {row["text"]: row["spans"] for row in rows}
    manifest = json.loads((directory / "manifest.json").read_bytes())
    for shard in directory.glob("data/*.parquet"):
        table = pq.read_table(shard)
        spans = pa.array([spans_by_text[text] for text in table["text"].to_pylist()], SPANS_TYPE)
        pq.write_table(table.set_column(table.column_names.index("spans"), "spans", spans), shard)
        manifest["files"][f"data/{shard.name}"] = compute_file_digest(shard)
    (directory / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    return directory


def decode_rows(split):
    tags, intents = split.features["tags"].feature, split.features["intent"]
    return [(row["tokens"], tags.int2str(row["tags"]), intents.int2str(row["intent"])) for row in split]


@pytest.fixture(scope="module")
def garden_directory(tmp_path_factory):
    return build_spec(tmp_path_factory.mktemp("garden") / "out", make_garden_spec(spans=True)).folder


def test_features_are_class_labels_shared_by_all_splits(garden_directory, tmp_path):
    result = commandset.export(garden_directory, format="bio", output=tmp_path / "bio")
    loaded = datasets.load_dataset(str(result.folder))
    expected = datasets.Features(
        tokens=datasets.List(datasets.Value("string")),
        tags=datasets.List(datasets.ClassLabel(names=["O", "B-bed", "I-bed"])),
        intent=datasets.ClassLabel(names=["stop", "water"]),
    )
    assert [split.features for split in loaded.values()] == [expected] * 3
    assert loaded.num_rows == result.sizes == datasets.load_dataset(str(garden_directory)).num_rows
    assert result.notes == []
    for tokens, tags, intent in decode_rows(loaded["train"]):
        assert tags == (["O", "O", "B-bed"] if intent == "water" else ["O"] * len(tokens))
    assert datasets.Dataset.from_parquet(str(next(result.folder.glob("data/test-*")))).features == expected


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        ("cut 12mm, please!", [(0, "a", 4, 6)], "cut/O 12/B-a mm/O ,/O please/O !/O"),
        ("at 7:30 add 2.5.", [(0, "a", 3, 7), (0, "b", 12, 15)], "at/O 7:30/B-a add/O 2.5/B-b ./O"),
        ("x 4 5", [(0, "a", 2, 3), (0, "a", 4, 5)], "x/O 4/B-a 5/B-a"),
        ("🙂 öffne  große\tTür", [(0, "a", 9, 18)], "🙂/O öffne/O große/B-a Tür/I-a"),
        ("打开厨房灯", [(0, "a", 2, 4)], "打/O 开/O 厨/B-a 房/I-a 灯/O"),
        ('don\'t say "hi"', [], 'don\'t/O say/O "/O hi/O "/O'),
    ],
)
def test_tokens_split_at_span_bounds_and_punctuation(tmp_path, text, spans, expected):
    directory = build_annotated_dataset(tmp_path / "out", [create_row(text, {"tool": "no", "a": 1, "b": 2}, spans)])
    result = commandset.export(directory, format="bio", output=tmp_path / "bio")
    [(tokens, tags, intent)] = decode_rows(datasets.load_dataset(str(result.folder))["train"])
    assert " ".join(map("/".join, zip(tokens, tags, strict=True))) == expected
    assert intent == "no"


SEGMENTS = st.lists(st.tuples(st.text("ab7 .,(é灯🙂\n", max_size=5), st.sampled_from([None, "a", "b"])), max_size=5)


@given(st.lists(SEGMENTS, min_size=1, max_size=4))
def test_tags_cover_exactly_the_characters_of_each_span(rows):
    texts, spans, expected = [], [], []
    for segments in rows:
        text, row_spans, labels = "x", [], [("x", None)]
        for segment, argument in segments:
            if argument and segment:
                row_spans.append({"call": 0, "argument": argument, "start": len(text), "end": len(text + segment)})
            text += segment
            labels += [(character, argument) for character in segment if not character.isspace()]
        texts.append(text)
        spans.append(row_spans)
        expected.append(labels)
    table = pa.table({"text": texts, "target": ['{"tool":"t"}'] * len(texts), "spans": pa.array(spans, SPANS_TYPE)})
    convert = BioConverter(["t"], ["a", "b"])
    for row, labels in zip(convert(table).table.to_pylist(), expected, strict=True):
        pairs = zip(row["tokens"], row["tags"], strict=True)
        assert [(character, convert.tags[tag][2:] or None) for token, tag in pairs for character in token] == labels


def test_omitted_rows_are_counted_in_notes_and_card(tmp_path):
    rows = [
        create_row("paint north", {"tool": "paint", "wall": "north"}, [(0, "wall", 6, 11)]),
        create_row("north wall and trim", PAINT_CALL, [(0, "wall", 0, 5), (0, "trim", 0, 5)]),
        create_row("the usual", PAINT_CALL, None),
        create_row("same as before", PAINT_CALL, None, "val"),
        create_row("rinse and rinse", [{"tool": "rinse"}] * 2, None, "test"),
        create_row("wash up", {"tool": "rinse"}, [], "test"),
    ]
    result = commandset.export(build_annotated_dataset(tmp_path / "out", rows), format="bio", output=tmp_path / "bio")
    assert datasets.load_dataset(str(result.folder)).num_rows == result.sizes == {"train": 1, "test": 1}
    assert result.notes == [
        "Left out 2 rows with unknown spans (train 1, val 1).",
        "Left out 1 row with overlapping spans (train 1).",
        "Left out 1 row with several calls (test 1).",
        "The split val has no rows left, so the export lacks it.",
    ]
    card = (result.folder / "README.md").read_text(encoding="utf-8")
    assert "| Left out for unknown spans | Left out for overlapping spans | Left out for several calls |" in card
    assert "| `train` | 1 | 1 | 1 | 0 |\n| `val` | 0 | 1 | 0 | 0 |\n| `test` | 1 | 0 | 0 | 1 |" in card


@pytest.mark.parametrize(
    ("spans", "message"), [(None, "Left out 1 row with unknown spans"), ([(0, "wall", 4, 40)], "outside its text")]
)
def test_unusable_spans_are_refused(tmp_path, spans, message):
    directory = build_annotated_dataset(tmp_path / "out", [create_row("the usual", PAINT_CALL, spans)])
    with pytest.raises(InputError, match=message):
        commandset.export(directory, format="bio", output=tmp_path / "bio")
    assert not (tmp_path / "bio").exists()


def test_dataset_without_spans_is_refused(default_directory, tmp_path):
    with pytest.raises(InputError, match="commandset build --spans"):
        commandset.export(default_directory, format="bio", output=tmp_path / "bio")
    assert not (tmp_path / "bio").exists()


def test_export_replaces_and_is_replaced_by_other_formats(garden_directory, tmp_path):
    output = tmp_path / "export"
    commandset.export(garden_directory, format="bio", output=output)
    expected = take_snapshot(output)
    commandset.export(garden_directory, format="xlam", output=output)
    assert datasets.load_dataset(str(output))["train"].column_names == ["query", "tools", "answers"]
    run_cli("export", garden_directory, "--format", "bio", "-o", output)
    assert take_snapshot(output) == expected
