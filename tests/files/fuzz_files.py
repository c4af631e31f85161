"""Seeded fuzzing of the file readers: `python tests/files/fuzz_files.py COUNT [--seed N] [--first N]`.

Every input must yield valid rows or raise an InputError that names the file. A well-formed input must yield exactly
the rows that it was generated from. Reading in small batches must give the same result as reading record by record.
A fraction of the accepted inputs is also built, and must have no near-duplicates across splits.
"""

import argparse
import faulthandler
import gzip
import json
import random
import re
import sys
import tempfile
import traceback
import unicodedata
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import pyarrow as pa
import yaml
from file_helpers import collect_rows, rewrite_zip_parts, to_csv_bytes, to_jsonl_bytes, to_parquet_bytes, to_xlsx_bytes

import commandset
from commandset.errors import InputError
from commandset.files import limits
from commandset.files.intake import Intake
from commandset.files.options import ReadOptions
from commandset.files.reading import read_file, read_rows
from commandset.files.review import encode_cell_text
from commandset.schema.target import canonicalize_target, to_call_list
from commandset.schema.tool import Tool

FILE_FORMATS = ["csv", "csv", "csv", "tsv", "jsonl", "jsonl", "json", "json", "parquet", "parquet", "xlsx", "rows"]
FILE_FORMATS += ["yml", "rasa.json", "jsonl.gz", "jsonl", "jsonl", "arrow", "xlsx"]
CHAT_FORMATS = ["openai", "openai", "tools", "tools", "chat", "content", "think", "fence", "function_call"]
SLOT_FORMATS = ["massive", "hwu", "slurp"]
WORDS = [
    "go",
    "Go",
    "to",
    "bay",
    "stop",
    "STOP!",
    "café",
    "cafe\u0301",
    "止まれ",
    "a,b",
    "x;y",
    'say "hi"',
    "50%s",
    "\\",
]
TEXTS = ["None", "NA", "007", "2027-01-02", "two\nlines", "a\n=>b", "<script>", "{{ x }}", "a: b", "🙂", "tab\there"]
EDGE_VALUES = [
    *["", " ", "\x00", "\x01", "\ud800", "#N/A", "=A1", "1,200", "0,7", "1.200", "1e999", "TRUE", "n/a", "[1,", "{}"],
    *['{"tool":"a","tool":"b"}', '{"tool":"a","x":NaN}', '{"tool":1}', "[" * 2000, "9" * 5000, "text", "tool", "all"],
    *[None, True, 0, -1, 2**70, 0.7, 1e308, float("nan"), float("inf"), [], [None], [[]], {}, {"tool": None}],
    *["4.0", "1.10", "0.50", "300", "-0", "4,0", "yes", "x", "#/$defs/bay", "#/", "[1]", '{"a":1},{"tool":"b"}'],
    *[{"role": "user"}, [{"role": "assistant", "tool_calls": [1]}], {"name": "a", "arguments": []}, {"": ""}],
]
BYTE_INSERTIONS = [
    *[b'"', b'""', b",", b";", b"\t", b"\n", b"\r", b"\r\n", b"\\", b"{", b"}", b"[", b"]", b":", b"\0", b"\xff"],
    *[b"\xef\xbb\xbf", b"\\ud800", b"\\udc00", b"\\u0001", b"null", b"NaN", b"-", b"e9", b"99999999", b"<", b"/>"],
    *[b"Inf", b' s="2"', b"<c/>", b"x:", b'"tools":[],', b'"text":null,', b".0", b"0", b" "],
    *[b"sep=;\n", b'{"data":[', b"[" * 1500, b"ZZ", b' t="e"', b' s="1"', b"<f>1</f>"],
    *[
        b"](",
        b"]{",
        b"[a : ",
        b"\n- ",
        b"&a ",
        b"*a",
        b"\n---\n",
        b"!!x ",
        b"'",
        b"\n- synonym: a\n  examples: '- go'\n",
    ],
]
EXTRA_COLUMNS = ["metadata", "is_test", "set", "who", "id", "args.extra", "extra:number", "tools"]
EXTRA_VALUES = [["train", "test"], [{"split": "test"}, {}], [True, False], ["ada", "bo"], range(20), EDGE_VALUES]
TOOLS = {
    "move": Tool("move", args={"bay": {"type": "integer", "minimum": 0}, "speed": {"type": "number", "default": 0.4}}),
    "say": Tool("say", args={"message": {"type": "string"}, "loud": {"enum": [True]}}, required=("message",)),
}


def generate_example(rng):
    text = " ".join(rng.choices(WORDS, k=rng.randint(1, 3))) if rng.random() < 0.8 else rng.choice(TEXTS)
    # The text seeds the call, so that most files have no label conflicts and can be built.
    text_rng = random.Random(re.sub(r"\W", "", unicodedata.normalize("NFC", text.lower())))
    call = text_rng.choice(
        [
            {"tool": "stop"},
            {"tool": "move", "speed": text_rng.choice([0.7, 0.25]), "bay": text_rng.randrange(200)},
            {"bay": text_rng.randrange(200), "tool": "move"},
            {"tool": "say", "message": text_rng.choice(WORDS + TEXTS), "loud": True},
        ]
    )
    return text, call


def generate_slot_example(rng):
    """Return a text, its call, and its segments as (surface form, slot name or None) pairs."""
    segments = [(rng.choice(WORDS), rng.choice([None, None, "place", "thing"])) for _ in range(rng.randint(1, 5))]
    call = {"tool": "fetch_item"}
    for slot in ("place", "thing"):
        if values := [surface_form for surface_form, segment_slot in segments if segment_slot == slot]:
            call[slot] = values if values[1:] else values[0]
    return " ".join(surface_form for surface_form, _ in segments), call, segments


def build_slot_record(text, segments, record_layout, rng):
    if record_layout in ("massive", "hwu", "slurp"):
        annotation = " ".join(f"[{slot} : {surface_form}]" if slot else surface_form for surface_form, slot in segments)
        if record_layout == "slurp":
            return {"sentence": text, "sentence_annotation": annotation, "scenario": "fetch", "action": "item"}
        if record_layout == "hwu":
            return {"scenario": "fetch", "intent": "item", "answer_annotation": annotation, "status": ""}
        return {"utt": text, "annot_utt": annotation, "intent": "fetch_item"}
    if record_layout == "yml":
        templates = ["[{}]({})", '[{}]{{"entity": "{}"}}', '[{}][{{"entity": "{}"}}]']
        annotation = " ".join(
            rng.choice(templates).format(surface_form, slot) if slot else surface_form
            for surface_form, slot in segments
        )
        return {"intent": "fetch_item", "examples": rng.choice([f"- {annotation}\n", [{"text": annotation}]])}
    entities, start = [], 0
    for surface_form, slot in segments:
        entities += [{"start": start, "end": start + len(surface_form), "entity": slot}] * bool(slot)
        start += len(surface_form) + 1
    return {"text": text, "intent": "fetch_item", "entities": entities}


def generate_tool_definitions(rng):
    """Return definitions of the three tools, in a randomly chosen schema dialect."""
    bay = {"anyOf": [{"$ref": "#/$defs/bay"}, {"type": "null"}], "default": None}
    speed = {"type": ["number", "null"], "minimum": 0, "exclusiveMinimum": True, "multipleOf": 0.05}
    schema = {"type": "object", "properties": {"bay": bay, "speed": speed}, "$defs": {"bay": {"type": "long"}}}
    shorthand_parameters = {"bay": {"type": "int, optional"}, "speed": {"type": "Optional[float]", "default": ""}}
    message_schema = {"type": "object", "properties": {"message": {"type": "STRING"}, "loud": {"enum": [True]}}}
    move = rng.choice(
        [
            {"name": "move", "parameters": shorthand_parameters},
            {"type": "function", "function": {"name": "move", "parameters": schema}},
            {"name": "move", "inputSchema": json.dumps(schema)},
            {"title": "move", **schema},
        ]
    )
    alternative_properties = {
        "message": {"type": ["string", "integer"], "maxLength": 99},
        "loud": {"enum": [False, True], "type": "boolean"},
        "voice": {"type": "string", "default": "low"},
    }
    say_definitions = [
        message_schema,
        {"properties": alternative_properties, "required": rng.choice([[], ["message"]])},
    ]
    # Two definitions of one name, in one row or in several, have to be merged.
    say_definitions = [
        {"name": "say", "parameters": parameters} for parameters in rng.sample(say_definitions, rng.randint(1, 2))
    ]
    return [move, {"name": "stop", "description": "Halts."}, *say_definitions]


def build_function_calling_record(text, function, record_layout, is_flat, tools):
    if record_layout == "xlam":
        return {"query": text, "answers": json.dumps([function]), "tools": json.dumps(tools)}
    reply = {"from": "function_call", "value": json.dumps(function)}
    if record_layout == "hermes":
        reply = {"from": "gpt", "value": f"<tool_call>\n{function!r}\n</tool_call>"}
    turns = [{"from": "human", "value": text}, reply]
    return {"conversations": json.dumps(turns) if is_flat else turns, "tools": json.dumps(tools) if is_flat else tools}


def build_replies(calls, record_layout, rng):
    """Return the assistant messages that contain `calls`, in the chat dialect `record_layout`."""
    functions = [
        {"name": call["tool"], "arguments": {key: value for key, value in call.items() if key != "tool"}}
        for call in calls
    ]
    if record_layout in ("openai", "tools", "function_call"):
        functions = [function | {"arguments": json.dumps(function["arguments"])} for function in functions]
    contents_by_format = {
        "content": [json.dumps(calls if calls[1:] else calls[0])],
        "think": [
            "<think>{ or not</think>"
            + "".join(f"<tool_call>{json.dumps(function)}</tool_call>" for function in functions)
        ],
        "fence": [[{"type": "text", "text": f"So:\n```json\n{json.dumps(function)}\n```"}] for function in functions],
    }
    if record_layout in contents_by_format:
        return [{"role": "assistant", "content": content} for content in contents_by_format[record_layout]]
    if record_layout == "function_call":
        zero_weight_reply = {"role": "assistant", "content": '{"tool":"wrong"}', "weight": 0}
        return [zero_weight_reply, *({"role": "assistant", "function_call": function} for function in functions)]
    messages = [{"role": "assistant", "tool_calls": [{"function": function} for function in functions]}]
    trailing_messages = [
        {"role": "tool", "content": rng.choice(["{}", "ok", '{"error":null}'])},
        {"role": "assistant", "content": "Done."},
    ]
    return messages + trailing_messages * rng.randrange(2)


def build_record(text, call, record_layout, is_flat, rng):
    if record_layout in CHAT_FORMATS:
        messages = [{"role": "system", "content": "Answer with a call."}] * rng.randrange(2)
        messages += [{"role": "user", "content": text}, *build_replies(to_call_list(call), record_layout, rng)]
        columns = {"messages": messages} | (
            {"tools": generate_tool_definitions(rng)} if record_layout == "tools" else {}
        )
        return {name: json.dumps(value) if is_flat else value for name, value in columns.items()}
    if record_layout == "review":
        cells = {"text": encode_cell_text(text, is_typed=False), "target": json.dumps(call)}
        return cells | {"checked (x or no)": rng.choice(["x", "TRUE", "✓"]), "old label": '{"tool":"stop"}'}
    arguments = {key: value for key, value in call.items() if key != "tool"}
    if record_layout == "tool":
        return {"text": text, "tool": call["tool"]} | {
            f"args.{key}": call.get(key) for key in ("bay", "speed", "message", "loud")
        }
    if record_layout in ("string", "object"):
        return {
            "text": text,
            "target": json.dumps(call) if is_flat or record_layout == "string" else call,
            "source": "log",
        }
    if record_layout == "completion":
        return {"prompt": text + "\n=>", "completion": json.dumps(call) + ("" if is_flat else "\x01")}
    return build_function_calling_record(
        text, {"name": call["tool"], "arguments": arguments}, record_layout, is_flat, generate_tool_definitions(rng)
    )


def inject_edge_value(value, rng):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(EDGE_VALUES)
    value = value.copy()
    key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    if rng.random() < 0.15:
        removed_value = value.pop(key)
        if isinstance(value, dict) and rng.random() < 0.7:
            value[rng.choice(["", "Text", "args", "tool", "split", "target", "bay:text", "args.tool"])] = removed_value
    else:
        value[key] = inject_edge_value(value[key], rng)
    return value


def mutate_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        offset, length = rng.randrange(len(data) + 1), rng.choice([1, 1, 2, 8, 60])
        match rng.randrange(6):
            case 0:
                del data[offset : offset + length]
            case 1:
                data[offset:offset] = data[offset : offset + length]
            case 2:
                data[offset : offset + 1] = bytes([rng.randrange(256)])
            case 3:
                del data[offset if rng.random() < 0.3 else len(data) :]
            case _:
                data[offset:offset] = rng.choice(BYTE_INSERTIONS)
    return bytes(data)


def add_notes_sheet(sheet):
    """Add a notes sheet to the workbook of `sheet`, with merged cells, a formula and number formats."""
    notes = sheet.parent.create_sheet("Notes")
    for line, (value, code) in enumerate([(7, "000"), (0.5, "0%"), (0.1, "mm:ss"), ("=1+1", "General")], 1):
        notes.cell(line, 1, value).number_format = code
    notes.merge_cells("A4:A5")


def serialize_records(records, suffix, rng):
    if suffix == "yml":
        style = rng.choice(["|", '"'])
        records = [*records, {"synonym": "porch", "examples": "- stoop"}, {"regex": "code", "examples": "- x+"}]
        return yaml.safe_dump({"nlu": records}, allow_unicode=True, default_style=style, width=9999).encode()
    if suffix == "rasa.json":
        return json.dumps(
            {
                "rasa_nlu_data": {
                    "common_examples": records,
                    "entity_synonyms": [{"value": "porch", "synonyms": ["stoop"]}],
                }
            },
            indent=rng.choice([None, 1]),
        ).encode()
    if suffix == "jsonl.gz":
        return gzip.compress(to_jsonl_bytes(records), mtime=0)
    if suffix == "jsonl":
        return to_jsonl_bytes(records)
    if suffix == "json":
        document = {"version": 1, "data": records} if rng.random() < 0.3 else records
        return json.dumps(document, indent=rng.choice([None, 2])).encode()
    names = list(dict.fromkeys(key for row in records for key in row))
    if suffix in ("parquet", "arrow"):
        table = pa.table({name: [row.get(name) for row in records] for name in names})
        if suffix == "arrow":
            with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as stream:
                stream.write_table(table)
            return sink.getvalue().to_pybytes()
        return to_parquet_bytes(table, compression=rng.choice(["none", "zstd"]), use_dictionary=rng.random() < 0.5)
    grid = [[rng.choice([str, str.upper, " {} ".format])(name) for name in names]]
    grid[0] = [name.upper() if grid[0][0].isupper() else name.lower() for name in grid[0]]
    grid[:0] = [["Logged commands", "In May, by day"], []][: rng.randrange(3)]
    for row in records:
        grid += [[row.get(name) for name in names]] + [[]] * (rng.random() < 0.1)
    if suffix == "xlsx":
        return to_xlsx_bytes(grid, edit=add_notes_sheet)
    line_terminator = rng.choice(["\n", "\r\n"])
    data = to_csv_bytes(
        grid, "\t" if suffix == "tsv" else rng.choice(",,;"), lineterminator=line_terminator, quoting=rng.randrange(2)
    )
    return rng.choice([b"", b"\xef\xbb\xbf"]) + data


def corrupt_file(data, suffix, rng):
    if suffix == "xlsx" and rng.random() < 0.85:
        part = rng.choice(
            ["xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"] * 3
            + ["xl/_rels/workbook.xml.rels", "xl/workbook.xml", "xl/styles.xml", "xl/sharedStrings.xml"]
        )
        return rewrite_zip_parts(data, {part: lambda content: mutate_bytes(content, rng)})
    if suffix in ("parquet", "arrow") and rng.random() < 0.8:
        # Preserve the length. Otherwise nearly every input would fail at the footer.
        offset = rng.randrange(len(data))
        return data[:offset] + bytes([rng.randrange(256)]) + data[offset + 1 :]
    return mutate_bytes(data, rng)


def generate_input(rng):
    """Return the file suffix, the input, and its expected examples, which are None if the input was corrupted."""
    while True:
        suffix = rng.choice(FILE_FORMATS)
        row_count = rng.choice([1, 2, 5, 12, 30])
        record_formats = ["string", "string", "object", "object", *["tool"] * 6, "completion", "review"]
        record_formats += ["xlam", "sharegpt", "hermes", *CHAT_FORMATS, *SLOT_FORMATS]
        record_layout = suffix if suffix in ("yml", "rasa.json") else rng.choice(record_formats)
        if record_layout in ("yml", "rasa.json", *SLOT_FORMATS):
            slot_examples = [generate_slot_example(rng) for _ in range(row_count)]
            examples = [(text, call) for text, call, _ in slot_examples]
            records = [build_slot_record(text, segments, record_layout, rng) for text, _, segments in slot_examples]
        else:
            examples = [generate_example(rng) for _ in range(row_count)]
            if record_layout in CHAT_FORMATS and rng.random() < 0.3:
                examples = [(text, [call, {"tool": "stop"}] if len(text) % 2 else call) for text, call in examples]
            records = [build_record(*pair, record_layout, suffix in ("csv", "tsv", "xlsx"), rng) for pair in examples]
        if suffix != "yml" and rng.random() < 0.4:
            records = [row | {"split": rng.choice(["train", "Train", "test", "val", None])} for row in records]
        corruption = rng.choice(["none", "none", "values", "values", "column", "bytes", "bytes", "bytes"])
        if corruption == "column":
            name, values = rng.choice(EXTRA_COLUMNS), rng.choice(EXTRA_VALUES)
            records = [row | {name: rng.choice(values)} for row in records]
        try:
            if corruption == "values" or (corruption == "bytes" and suffix == "rows"):
                records = inject_edge_value(records, rng)
            data = records if suffix == "rows" else serialize_records(records, suffix, rng)
        except Exception:  # The file format cannot represent this value.
            continue
        if corruption == "bytes" and suffix != "rows":
            data = corrupt_file(data, suffix, rng)
        return suffix, data, examples if corruption == "none" else None


def check_build(path, directory):
    try:
        commandset.build(path, output=directory / "built")
    except InputError:
        return "build rejected"
    split_by_text = {}
    for file in (directory / "built" / "data").glob("*.parquet"):
        for text in pa.parquet.ParquetFile(file).read(["text"])["text"].to_pylist():
            # An independent, narrower version of the product's near-duplicate normalization.
            normalized_text = " ".join(text.lower().rstrip("!").split())
            split = file.name.split("-")[0]
            assert split_by_text.setdefault(normalized_text, split) == split, f"{text!r} is in two splits"
    assert split_by_text
    return "built"


def try_read(path, data, options, tools):
    """Return (rows, (notes, merged tools)), or (None, error message) if the input is rejected."""
    intake = Intake()
    try:
        if path.suffix == ".rows":
            return collect_rows(read_rows(data, str(path), options, tools, intake)), (intake.notes, {})
        rows = collect_rows(read_file(path, options, tools, intake))
        return rows, (intake.notes, intake.offered.merge_tools())
    except InputError as error:
        assert str(error).startswith(str(path)) and len(str(error)) < 1500 and str(error).encode(), error
        return None, str(error)


def run_fuzz_case(seed, case_index, directory, build_rate=0.0):
    rng = random.Random(f"{seed}/{case_index}")
    suffix, data, examples = generate_input(rng)
    tools = TOOLS if rng.random() < 0.4 else {}
    options = ReadOptions()
    if examples is None and rng.random() < 0.1:
        options = ReadOptions(encoding=rng.choice(["utf-16", "cp1252", "shift_jis", "utf-8"]), resplit=True)
    elif examples is None and rng.random() < 0.3:
        options = ReadOptions(skip_unusable=True)
    path = directory / f"input.{suffix}"
    if suffix != "rows":
        path.write_bytes(data)
    rows, diagnostics = try_read(path, data, options, tools)
    if suffix in ("csv", "tsv", "jsonl", "parquet", "arrow", "xlsx"):
        with patch.multiple(limits, MIN_BATCH_ROWS=1, BLOCK_LINES=rng.choice([10, 30, 10_000])):
            batched_result = try_read(path, data, options, tools)
        # If the input has several errors, the two code paths may report different ones.
        assert batched_result == (rows, diagnostics) or rows is batched_result[0] is None, (
            batched_result,
            rows,
            diagnostics,
        )
    if rows is None:
        assert examples is None, f"a well-formed input was rejected: {diagnostics}"
        return [f"{suffix} rejected"]
    assert rows
    for row in rows:
        assert row["text"] == unicodedata.normalize("NFC", row["text"].strip()) != ""
        assert not re.search("[\0-\2]", row["text"]) and row["line"] >= 1
        assert row["target"] == canonicalize_target(row["target"], tools)
    if examples:
        expected = [(unicodedata.normalize("NFC", text), canonicalize_target(call, tools)) for text, call in examples]
        assert [(row["text"], row["target"]) for row in rows] == expected
        for _, call in examples:  # This raises unless the merged definitions accept every row's call.
            canonicalize_target(call, diagnostics[1])
    outcomes = [f"{suffix} {'exact' if examples else 'accepted'}"]
    if suffix != "rows" and rng.random() < build_rate:
        outcomes.append(check_build(path, directory))
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="index of the first input, to reproduce a failure")
    parser.add_argument("--build-rate", type=float, default=0.03)
    arguments = parser.parse_args()
    counts = Counter()
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as directory:
        for case_index in range(arguments.first, arguments.first + arguments.count):
            faulthandler.dump_traceback_later(30, exit=True)  # A hang aborts the run and keeps its input file.
            try:
                counts.update(run_fuzz_case(arguments.seed, case_index, Path(directory), arguments.build_rate))
            except Exception:
                counts["FAILURE"] += 1
                print(f"input {case_index}: {traceback.format_exc(limit=-2)[-900:]}", flush=True)
    faulthandler.cancel_dump_traceback_later()
    print(json.dumps(dict(sorted(counts.items())), indent=1))
    return bool(counts["FAILURE"])


if __name__ == "__main__":
    sys.exit(main())
