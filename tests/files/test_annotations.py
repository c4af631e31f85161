"""The `spans` and `augmentation` columns: from slot annotations, data files, Python rows and earlier builds."""

import json
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from file_helpers import to_csv_bytes, to_jsonl_bytes

import commandset
from commandset.errors import InputError
from commandset.files.file_discovery import expand_sources, read_split_tables
from commandset.files.intake import Intake
from commandset.files.options import ReadOptions
from commandset.files.reading import read_file, read_rows
from commandset.files.sources import resolve_row_sources
from commandset.pipeline.corrections import LabelCorrector
from commandset.schema.tool import Tool
from commandset.storage.manifest import compute_file_digest
from commandset.utils.row_schema import ANNOTATION_TYPES, ROW_SCHEMA
from helpers import run_cli, write_file

ROW_COUNTS = [3, 3000]  # The readers yield records for the first, and column batches for the second.
FORMATS = ["jsonl", "parquet", "csv", "rows", "table", "dataset"]


def to_rows(tables):
    tables = list(tables)
    for table in tables:
        assert all(table[name].type == ANNOTATION_TYPES[name] for name in table.column_names[len(ROW_SCHEMA) :])
    return [row for table in tables for row in table.to_pylist()]


def bracket_spans(row):
    """Return the text of `row` with each span as <argument:value>, or None if its spans are unknown."""
    if row["spans"] is None:
        return None
    text = row["text"]
    for span in reversed(row["spans"]):
        start, end = span["start"], span["end"]
        text = f"{text[:start]}<{span['argument']}:{text[start:end]}>{text[end:]}"
    return text


def make_span(argument, start, end, call=0):
    return {"call": call, "argument": argument, "start": start, "end": end}


def make_records(row_count):
    return [
        {
            "text": f"öffne Tor {index}",
            "target": json.dumps({"tool": "open", "gate": index}),
            "augmentation": "values" if index % 2 else None,
            "spans": [make_span("gate", 10, 10 + len(str(index)))] if index % 3 else None,
        }
        for index in range(row_count)
    ]


def read_records(directory, file_format, records, **options):
    path, read_options = directory / f"gates.{file_format}", ReadOptions(**options)
    if file_format == "jsonl":
        path.write_bytes(to_jsonl_bytes(records))
    elif file_format == "parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif file_format == "csv":
        grid = [[json.dumps(cell) if type(cell) is list else cell or "" for cell in row.values()] for row in records]
        path.write_bytes(to_csv_bytes([list(records[0]), *grid]))
    else:
        convert = {"rows": list, "table": pa.Table.from_pylist, "dataset": datasets.Dataset.from_list}[file_format]
        return to_rows(read_rows(convert(records), options=read_options))
    return to_rows(read_file(path, read_options))


def get_annotations(rows):
    return [(row.get("augmentation"), row.get("spans")) for row in rows]


@pytest.mark.parametrize(
    ("annotation", "plain_text", "expected"),
    [
        ("pack six boxes at [time : six]", None, "pack six boxes at <time:six>"),
        ("pack six boxes at [time : six]", "Pack six  boxes at Six", "Pack six  boxes at <time:Six>"),
        ("  [item: cafe\u0301 ] to [desk : e\u0301 2] ", None, "<item:café> to <desk:é 2>"),
        ("[item : 茶] 和 [item : 水]", " 茶和水", "<item:茶>和<item:水>"),
        ("pack six at [time : six]", "please pack six at six", None),
        ("pack up", "pack up!", "pack up!"),
    ],
)
def test_bracket_annotation_gives_spans(annotation, plain_text, expected):
    massive = {"annot_utt": annotation, "utt": plain_text, "intent": "pack"}
    slurp = {"sentence_annotation": annotation, "sentence": plain_text, "scenario": "box", "action": "pack"}
    assert list(map(bracket_spans, to_rows(read_rows([massive, slurp])))) == [expected, expected]


def test_hwu_annotation_gives_spans():
    [row] = to_rows(read_rows([{"answer_annotation": "one at [time : one]", "scenario": "box", "intent": "pack"}]))
    assert bracket_spans(row) == "one at <time:one>"


def test_rasa_yaml_gives_spans_for_synonyms_and_roles(tmp_path):
    examples = [
        'tow from [ cafe\u0301 ]{"entity": "stop", "role": "from"} to [café]{"entity": "stop", "role": "to"}',
        "tow [a pair](count:2) of [trolleys](item)",
        "tow",
    ]
    content = "nlu:\n- intent: tow\n  examples: |\n" + "".join(f"    - {example}\n" for example in examples)
    path = tmp_path / "nlu.yml"
    write_file(path, content + "- synonym: cart\n  examples: |\n    - trolleys\n")
    rows = to_rows(read_file(path))
    assert list(map(bracket_spans, rows)) == [
        "tow from  <stop_from:café>  to <stop_to:café>",
        "tow <count:a pair> of <item:trolleys>",
        "tow",
    ]
    assert json.loads(rows[1]["target"]) == {"tool": "tow", "count": "2", "item": "cart"}


@pytest.mark.parametrize(
    ("entities", "expected"),
    [
        ([{"entity": "b", "start": 8, "end": 11}, {"entity": "a", "start": 0, "end": 4}], "<a:hay> or <b:oat>"),
        ([{"entity": "a", "start": 8, "end": 11}, {"entity": "a", "start": 1, "end": 4}], None),
        ([{"entity": "a", "start": 1, "end": 4}, {"entity": "b", "value": "oat"}], None),
        ([{"entity": "a", "value": "oat", "start": 8, "end": 40}], None),
    ],
)
def test_rasa_json_gives_spans_only_if_all_offsets_are_usable(entities, expected):
    [row] = to_rows(read_rows([{"text": " hay or oat", "intent": "feed", "entities": entities}]))
    assert bracket_spans(row) == expected


@pytest.mark.parametrize("entity", ['("crate")', "('crate')", "(“crate”)", '("crate":big)', '(crate: "big")'])
def test_quoted_rasa_entity_is_rejected(tmp_path, entity):
    write_file(tmp_path / "nlu.yml", f"nlu:\n- intent: lift\n  examples: |\n    - lift\n    - lift [it]{entity}\n")
    with pytest.raises(InputError, match=r"nlu.yml, line 5: .*crate.*malformed annotation 1"):
        list(read_file(tmp_path / "nlu.yml"))


def test_quoted_bracket_slot_is_rejected():
    with pytest.raises(InputError, match="has quotes"):
        list(read_rows([{"annot_utt": 'lift ["crate" : it]', "intent": "lift"}]))


@pytest.mark.parametrize("row_count", ROW_COUNTS)
@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize("has_argument_columns", [False, True])
def test_annotation_columns_are_kept(tmp_path, file_format, row_count, has_argument_columns):
    records = make_records(row_count)
    for index, record in enumerate(records if has_argument_columns else ()):
        del record["target"]
        record |= {"tool": "open", "args.gate": str(index)}
    rows = read_records(tmp_path, file_format, records)
    assert get_annotations(rows) == get_annotations(records)
    assert list(json.loads(rows[1]["target"])) == ["tool", "gate"]


@pytest.mark.parametrize("row_count", ROW_COUNTS)
@pytest.mark.parametrize("file_format", ["jsonl", "table"])
def test_spans_are_sorted_and_follow_text_normalization(tmp_path, file_format, row_count):
    target = json.dumps([{"tool": "open", "gate": "é"}, {"tool": "wait", "seconds": 5}])
    spans = [make_span("seconds", 10, 11, call=1), make_span("gate", 7, 9)]
    last_record = {"text": "  open e\u0301 5 ", "target": target, "spans": spans}
    rows = read_records(tmp_path, file_format, [*make_records(row_count), last_record])
    assert rows[-1]["spans"] == [make_span("gate", 5, 6), make_span("seconds", 7, 8, call=1)]


@pytest.mark.parametrize("spans", [None, []])
@pytest.mark.parametrize("file_format", FORMATS)
def test_empty_spans_differ_from_unknown_spans(tmp_path, file_format, spans):
    records = [record | {"spans": spans, "augmentation": None} for record in make_records(3000)]
    assert get_annotations(read_records(tmp_path, file_format, records)) == [(None, spans)] * 3000


@pytest.mark.parametrize("row_count", ROW_COUNTS)
@pytest.mark.parametrize("file_format", ["jsonl", "table"])
@pytest.mark.parametrize(
    ("span", "message"),
    [
        (make_span("gate", 10, 12), "end <= 11"),
        (make_span("gate", -1, 11), "end <= 11"),
        (make_span("gate", 10, 10), "end <= 11"),
        (make_span("gate", 10, 2**40), "end <= 11"),
        (make_span("gate", 10, 11, call=1), "'gate' of call 1"),
        (make_span("gate", 10, 11, call=-1), "is not a span"),
        (make_span("door", 10, 11), "'door' of call 0"),
        (make_span("tool", 0, 5), "'tool' of call 0"),
        (make_span(None, 10, 11), "is not a span"),
    ],
)
def test_invalid_span_is_rejected(tmp_path, file_format, row_count, span, message):
    records = make_records(row_count)
    records[2]["spans"] = [span]
    with pytest.raises(InputError, match=f"line 3: .*{message}.*--ignore-column spans"):
        read_records(tmp_path, file_format, records)
    assert len(read_records(tmp_path, file_format, records, skip_unusable=True)) == row_count - 1
    assert "spans" not in read_records(tmp_path, file_format, records, ignore_columns=["spans"])[2]


@pytest.mark.parametrize("cells", [{"spans": "gate"}, {"spans": 3}, {"spans": [[10, 11]]}, {"augmentation": True}])
def test_annotation_of_wrong_type_is_rejected(cells):
    with pytest.raises(InputError, match=f"line 1: .*--ignore-column {next(iter(cells))}"):
        list(read_rows([make_records(1)[0] | cells]))


def test_only_some_records_need_annotations():
    plain_record = {"text": "halt", "target": {"tool": "stop"}}
    records = [plain_record, make_records(2)[1], plain_record]
    assert get_annotations(to_rows(read_rows(records))) == get_annotations(records)
    assert next(read_rows([plain_record])).schema == ROW_SCHEMA


def test_declared_argument_named_like_an_annotation_needs_prefix():
    tools = {"bridge": Tool.from_schema("bridge", {"properties": {"augmentation": {"type": "string"}}}, "")}
    record = {"text": "bridge with steel", "tool": "bridge"}
    with pytest.raises(InputError, match=r"'args\.augmentation'"):
        list(read_rows([record | {"augmentation": "steel"}], tools=tools))
    [row] = to_rows(read_rows([record | {"args.augmentation": "steel"}], tools=tools))
    assert row["target"] == '{"tool":"bridge","augmentation":"steel"}'


def write_build(directory, annotations, **manifest_fields):
    """Build 12 training rows, then rewrite the shard with `annotations` and the manifest with `manifest_fields`."""
    rows = [{"text": f"open gate {gate}", "target": {"tool": "open", "gate": gate}} for gate in range(10, 22)]
    commandset.build({"train": rows}, output=directory)
    [shard] = directory.glob("data/train-*")
    table = pq.read_table(shard)
    for name, value in annotations.items():
        table = table.append_column(name, pa.array([value] * len(table), ANNOTATION_TYPES[name]))
    pq.write_table(table, shard)
    manifest = json.loads((directory / "manifest.json").read_text()) | manifest_fields
    manifest["files"][f"data/{shard.name}"] = compute_file_digest(shard)
    (directory / "manifest.json").write_text(json.dumps(manifest))
    return shard


def read_build_annotations(source, **options):
    """Return the annotations of `source`, which `build` and the other commands must read identically."""
    files = expand_sources(resolve_row_sources([source], ReadOptions(**options)))
    annotations = get_annotations(to_rows(table for file in files for table in file.read_tables({})))
    assert get_annotations(to_rows(read_split_tables([source], ReadOptions(**options), {}))) == annotations
    return annotations


def test_earlier_build_keeps_annotations(tmp_path):
    spans = [make_span("gate", 10, 12)]
    shard = write_build(tmp_path / "out", {"augmentation": "values", "spans": spans})
    for source in (tmp_path / "out", shard):
        assert read_build_annotations(source) == [("values", spans)] * 12
        assert read_build_annotations(source, ignore_columns=["spans"]) == [("values", None)] * 12
        assert len(commandset.show(source, rows=3)) == 3
        assert run_cli("audit", source).exit_code == 0


def test_earlier_build_with_invalid_span_is_rejected(tmp_path):
    write_build(tmp_path / "out", {"spans": [make_span("door", 10, 12)]})
    for read_build in (commandset.show, lambda source: commandset.build(source, output=tmp_path / "new")):
        with pytest.raises(InputError, match=r"train-00000.*spans"):
            read_build(tmp_path / "out")


def test_augmented_rows_of_build_without_column_are_unknown(tmp_path):
    shard = write_build(tmp_path / "out", {}, widened={"values": 8})
    for source in (tmp_path / "out", shard):
        assert [kind for kind, _ in read_build_annotations(source)] == [None, "unknown", "unknown"] * 4
    pq.write_table(pq.read_table(shard).slice(1), shard)  # The indices no longer identify the augmented rows.
    assert read_build_annotations(tmp_path / "out") == [(None, None)] * 11


def test_correction_nulls_spans_only_if_target_changes(tmp_path):
    records = make_records(3)[1:]
    grid = [["text", "target", "old label", "checked (x or no)"]]
    grid += [[records[0]["text"], '{"tool":"stop"}', records[0]["target"], "x"]]
    grid += [[records[1]["text"], records[1]["target"], records[1]["target"], "x"]]
    (tmp_path / "review.csv").write_bytes(to_csv_bytes(grid))
    sources = resolve_row_sources([records, tmp_path / "review.csv"], ReadOptions())
    rows = to_rows(LabelCorrector(sources, {}, is_single_source=False).read_tables(sources[0], Intake()))
    assert [(json.loads(row["target"])["tool"], row["spans"]) for row in rows] == [
        ("stop", None),
        ("open", records[1]["spans"]),
    ]


def test_commands_accept_annotation_columns(tmp_path):
    records, path = make_records(6), tmp_path / "gates.jsonl"
    path.write_bytes(to_jsonl_bytes(records))
    model = Path(__file__).parents[1] / "fixtures/format-2/model"
    for arguments in (
        ["audit", path],
        ["show", path],
        ["evaluate", "--predictions", path, path, "--by", "augmentation"],
        ["label", model, path, "-o", tmp_path / "review.csv"],
    ):
        result = run_cli(*arguments)
        assert result.exit_code == 0, result.output
