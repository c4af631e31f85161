"""Seeded property tests of the row parser that all file formats share."""

import json
import random
import re

import pyarrow as pa
import pytest
from file_helpers import collect_rows, serialize_grid, to_csv_bytes, to_jsonl_bytes, write_and_read

from commandset.errors import InputError
from commandset.files.intake import Intake
from commandset.files.reading import read_file, read_rows

VALUES_BY_COLUMN = {
    "bay": [1, 4, 57, -2, 1200],
    "speed": [0.7, 2.0, 1.125, 1e-7],
    "loud": [True, False],
    "code": ["007", "2027-01-02", "A-1", "50%"],
    "message": ["good night", 'say "hi", then; go', "止まれ", " padded ", "None", "-"],
}


def make_random_grid(rng):
    names = rng.sample(list(VALUES_BY_COLUMN), rng.randint(0, 4))
    columns_by_tool = {tool: rng.sample(names, rng.randint(0, len(names))) for tool in ("move", "say", "stop")}
    grid = [["text", "tool", "split", *names]]
    for _ in range(rng.randint(1, 12)):
        tool = rng.choice(list(columns_by_tool))
        cells = [
            rng.choice([None, *VALUES_BY_COLUMN[name]]) if name in columns_by_tool[tool] else None for name in names
        ]
        text = " ".join([tool, *(str(cell) for cell in cells if cell is not None and rng.random() < 0.7)])
        grid.append([text, tool, rng.choice([None, "train", "Test"]), *cells])
    return grid


def get_rows_or_error(reader, *arguments):
    try:
        return [(row["text"], row["target"], row["split"]) for row in reader(*arguments)]
    except InputError as error:
        return re.findall("the column '.*?'", error.problem)[0]


@pytest.mark.slow
def test_all_formats_yield_identical_rows(tmp_path):
    accepted_count = 0
    for seed in range(60):
        grid = make_random_grid(random.Random(seed))
        records = [dict(zip(grid[0], row, strict=True)) for row in grid[1:]]
        expected = get_rows_or_error(write_and_read, tmp_path, "a.csv", to_csv_bytes(grid))
        for suffix in ("tsv", "xlsx", "jsonl", "json", "parquet"):
            assert (
                get_rows_or_error(write_and_read, tmp_path, f"a.{suffix}", serialize_grid(grid, suffix)) == expected
            ), (seed, suffix)
        for rows in (records, pa.Table.from_pylist(records).to_pandas()):
            assert get_rows_or_error(collect_rows, read_rows(rows)) == expected, seed
        if isinstance(expected, list):
            accepted_count += 1
            for (_, target, _), record in zip(expected, records, strict=True):
                values = {k: v.strip() if isinstance(v, str) else v for k, v in record.items() if v is not None}
                assert json.loads(target) == {k: v for k, v in values.items() if k not in ("text", "split")}
    assert accepted_count > 40


def make_conversation(text, rng):
    reply = rng.choice(
        [{"content": '{"tool":"stop"}'}] * 6
        + [{"content": ""}, {"content": '{"tool":"go"}', "weight": 0}] * 3
        + [{"content": "Where to?"}]
    )
    return {"messages": [{"role": "user", "content": text}, {"role": "assistant", **reply}]}


def make_irregular_file(suffix, texts, rng):
    """Return a file with one record per text, some in positions that a reader might miss, and its texts."""
    if suffix == "csv":
        lines = [[text, rng.choice(["stop", "Go", "turn_left"])] for text in texts]
        for extra in (["text", "tool"], [], ["text", "tool"]):
            lines.insert(rng.choice([0, 0, rng.randrange(len(lines))]), extra)
        return to_csv_bytes([["Field log"], *lines, ["last", "Go"]]), [*texts, "last"]
    records = [make_conversation(text, rng) for text in texts]
    if suffix == "jsonl":
        return to_jsonl_bytes(records), texts
    remaining = rng.choice([records[2:], {"rows": records[2:]}, {"a": {"b": records[2:3]}, "c": records[3:]}])
    return json.dumps({"data": records[:2], rng.choice(["test", "more"]): remaining}, indent=1).encode(), texts


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json"])
def test_no_record_is_dropped_silently(tmp_path, suffix):
    path, accepted_count = tmp_path / f"a.{suffix}", 0
    for seed in range(150):
        rng, notes = random.Random(seed), []
        content, texts = make_irregular_file(suffix, [f"command {n}" for n in range(rng.randint(3, 8))], rng)
        path.write_bytes(content)
        try:
            read_texts = [row["text"] for row in collect_rows(read_file(path, intake=Intake(notes)))]
        except InputError:
            continue
        accepted_count += 1
        assert read_texts == [text for text in texts if text in read_texts]
        assert len(read_texts) + sum(map(int, re.findall(r"left out (\d+) rows?, as ", str(notes)))) == len(texts)
    assert accepted_count > 50
