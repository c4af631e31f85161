import json

import datasets
import numpy as np
import pyarrow as pa
import pytest
from file_helpers import collect_rows, get_column, get_text_target_pairs, to_jsonl_bytes, write_and_read

from commandset.errors import InputError
from commandset.files.intake import Intake
from commandset.files.options import ReadOptions
from commandset.files.reading import read_rows
from commandset.schema.tool import Tool

STOP, MOVE, SAY = '{"tool":"stop"}', '{"tool":"move","bay":4,"speed":0.7}', '{"tool":"say","message":"hi"}'
ARGUMENTS = {"speed": 0.7, "bay": 4}
USER_MESSAGE = {"role": "user", "content": "go"}


def build_call_message(name, arguments):
    return {"role": "assistant", "tool_calls": [{"function": {"name": name, "arguments": arguments}}]}


def build_text_message(content):
    return {"role": "assistant", "content": content}


def format_tagged_call(name, arguments=None):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments or {}})}\n</tool_call>"


def parse_rows(rows):
    return collect_rows(read_rows(rows))


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [USER_MESSAGE, build_call_message("move", json.dumps(ARGUMENTS))]},
        {
            "messages": [{"role": "system", "content": "Drive."}, USER_MESSAGE, build_call_message("move", ARGUMENTS)],
            "tools": [],
        },
        {
            "messages": [
                USER_MESSAGE,
                build_call_message("move", ARGUMENTS),
                {"role": "tool", "content": "{}"},
                build_text_message("Done."),
                USER_MESSAGE,
            ]
        },
        {"messages": [{"role": "user", "content": [{"type": "text", "text": "go"}]}, build_text_message(MOVE)]},
        {
            "messages": [
                USER_MESSAGE,
                build_text_message(f"<tool_call>\n{json.dumps({'name': 'move', 'arguments': ARGUMENTS})}</tool_call>"),
            ]
        },
        {"messages": [USER_MESSAGE, {"role": "assistant", "function_call": {"name": "move", "arguments": ARGUMENTS}}]},
        {"messages": json.dumps([USER_MESSAGE, build_text_message(f"```json\n{MOVE}\n```")])},
        {"prompt": "go\n=>", "completion": MOVE + "\x01"},
        {"prompt": [USER_MESSAGE], "completion": [build_call_message("move", ARGUMENTS)]},
        {"text": "go", "tool": "move", "args.bay": np.int64(4), "args.speed": np.float64(0.7), "message": float("nan")},
    ],
)
def test_all_record_formats_yield_same_row(row):
    assert get_text_target_pairs(parse_rows([row, row])) == [("go", MOVE)] * 2


@pytest.mark.parametrize(
    ("messages", "message"),
    [
        ([USER_MESSAGE, build_text_message("Sure.")], "no assistant message holds a tool call"),
        (
            [USER_MESSAGE, build_text_message("Where to?") | {"tool_calls": []}],
            "no assistant message holds a tool call",
        ),
        ([USER_MESSAGE, build_text_message(None)], "no assistant message holds a tool call"),
        ([USER_MESSAGE, build_text_message("") | {"refusal": "No."}], "no assistant message holds a tool call"),
        (
            [USER_MESSAGE, build_text_message(f"<think>Perhaps {format_tagged_call('stop')}</think>Which?")],
            "no assistant message",
        ),
        ([USER_MESSAGE], "no assistant message holds a tool call"),
        ([USER_MESSAGE, build_text_message(STOP), build_text_message('{"tool":"none"}')], "cannot be one of several"),
        ([USER_MESSAGE, build_text_message(STOP), USER_MESSAGE, build_text_message(MOVE)], "2 user messages"),
        ([USER_MESSAGE, build_text_message("Where?"), USER_MESSAGE, build_text_message(MOVE)], "2 user messages"),
        ([USER_MESSAGE, build_call_message("move", "[4]")], "not an object"),
        ([USER_MESSAGE, build_call_message("grip", {"tool": "wrench"})], "'tool' twice"),
        ([USER_MESSAGE, build_text_message('{"name":"move","bay":4}')], "no `arguments`"),
    ],
)
def test_conversation_without_single_command_is_rejected(messages, message):
    with pytest.raises(InputError, match=f"rows, line 1: .*{message}"):
        parse_rows([{"messages": messages}])


@pytest.mark.parametrize(
    "replies",
    [
        [build_text_message(f"[{MOVE}, {STOP}]")],
        [build_text_message(json.dumps([{"name": "move", "arguments": ARGUMENTS}, {"name": "stop"}]))],
        [{"role": "assistant", "tool_calls": [{"name": "move", "args": ARGUMENTS}, {"name": "stop"}]}],
        [
            build_text_message(
                f"<think>Not {format_tagged_call('say')}.</think> On it. "
                f"{format_tagged_call('move', ARGUMENTS)}\n{format_tagged_call('stop')}"
            )
        ],
        [
            build_call_message("move", ARGUMENTS),
            {"role": "tool", "content": "ok"},
            build_text_message(f"Now:\n```json\n{STOP}\n```"),
        ],
        [
            build_text_message(MOVE),
            build_text_message(f"<think></think>{format_tagged_call('stop')}"),
            build_text_message('{"done": true}'),
            USER_MESSAGE,
            build_text_message(""),
        ],
        [
            build_call_message("say", {}) | {"weight": 0},
            build_text_message(MOVE) | {"weight": 1},
            build_text_message(STOP),
        ],
    ],
)
def test_multiple_calls_become_ordered_list(replies):
    assert get_text_target_pairs(parse_rows([{"messages": [USER_MESSAGE, *replies]}])) == [("go", f"[{MOVE},{STOP}]")]


@pytest.mark.parametrize(
    "reply", [build_text_message(""), build_text_message("[]"), build_text_message(None) | {"tool_calls": []}]
)
def test_empty_reply_means_no_action(reply):
    rows = [{"messages": [USER_MESSAGE, reply]}]
    assert get_column(parse_rows(rows), "target") == ['{"tool":"none"}']
    [table] = read_rows(rows, tools={"idle": Tool("idle", role="none")})
    assert table["target"].to_pylist() == ['{"tool":"idle"}']


def test_zero_weight_reply_is_skipped_and_counted():
    rows, notes = (
        [
            {"messages": [USER_MESSAGE, build_text_message(call) | {"weight": weight}]}
            for weight, call in enumerate([MOVE, STOP])
        ],
        [],
    )
    assert get_text_target_pairs(collect_rows(read_rows(rows, intake=Intake(notes)))) == [("go", STOP)]
    assert notes == ["rows: left out 1 row, as no reply with a call has a weight above 0."]


def test_float32_values_keep_decimal_representation():
    list_types = [pa.list_(pa.float32(), 1), pa.large_list(pa.float32())]
    tables = [
        pa.table({"text": ["go"], "tool": ["move"], "args.to": pa.array([[0.7]], list_type)})
        for list_type in list_types
    ]
    for rows in [*tables, [{"text": "go", "target": {"tool": "move", "to": np.array([0.7], np.float32)}}]]:
        assert get_column(parse_rows(rows), "target") == ['{"tool":"move","to":[0.7]}']


def test_only_arrow_padding_nulls_are_dropped(tmp_path):
    calls = [("move", ARGUMENTS), ("say", {"message": "hi"}), ("stop", {})]
    chats = pa.Table.from_pylist([{"messages": [USER_MESSAGE, build_call_message(*call)]} for call in calls])
    objects = pa.Table.from_pylist([{"text": "go", "target": {"tool": name, **arguments}} for name, arguments in calls])
    for rows in (chats, chats.to_pylist(), objects, datasets.Dataset(objects).to_iterable_dataset()):
        assert get_column(parse_rows(rows), "target") == [MOVE, SAY, STOP]
    [row] = write_and_read(tmp_path, "a.jsonl", '{"text":"go","target":{"tool":"move","bay":null}}')
    assert row["target"] == '{"tool":"move","bay":null}'


def test_dataset_views_and_transforms_are_applied():
    dataset = datasets.Dataset.from_dict({"text": list("abcdef"), "tool": ["stop", "wait"] * 3})
    view = dataset.class_encode_column("tool").shuffle(seed=1).select([0, 2, 3])
    expected = [(text, STOP if text in "ace" else '{"tool":"wait"}') for text in view["text"]]
    for rows in (view, view.with_format("numpy"), view.to_iterable_dataset().with_format("numpy")):
        assert get_text_target_pairs(parse_rows(rows)) == expected
    uppercase_dataset = dataset.with_transform(lambda batch: batch | {"text": [text.upper() for text in batch["text"]]})
    assert get_column(parse_rows(uppercase_dataset), "text") == list("ABCDEF")
    assert get_column(parse_rows(dataset.to_pandas()[2:]), "text") == list("cdef")


def test_generator_may_reuse_record_dict():
    def iter_records():
        row = {"target": STOP}
        for row["text"] in "ab":
            yield row

    assert [(row["text"], row["source"], row["line"]) for row in parse_rows(iter_records())] == [
        ("a", "rows", 1),
        ("b", "rows", 2),
    ]


@pytest.mark.parametrize("rows", [[], None, "halt", {"text": ["halt"]}, [("halt", STOP)], [{1: 2}]])
def test_non_row_input_is_rejected(rows):
    with pytest.raises(InputError, match=r"^rows"):
        parse_rows(rows)


def test_anthropic_tool_use_blocks_become_calls():
    tool_use = {"type": "tool_use", "id": "a", "name": "lift", "input": {"crate": 4}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "lift crate 4 and rest"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "On it."}, tool_use]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "done"}]},
        {"role": "assistant", "content": [tool_use | {"name": "rest", "input": {}}]},
    ]
    expected = [("lift crate 4 and rest", '[{"tool":"lift","crate":4},{"tool":"rest"}]')]
    assert get_text_target_pairs(collect_rows(read_rows([{"messages": messages}]))) == expected


@pytest.mark.parametrize("row_count", [3, 300])
def test_skipped_row_registers_no_tool_definition(row_count):
    def build_record(text, arguments, **properties):
        tools = json.dumps([{"name": "lift", "parameters": {"type": "object", "properties": properties}}])
        return {"messages": [{"role": "user", "content": text}, build_call_message("lift", arguments)], "tools": tools}

    rows = [
        build_record(f"lift {index}", f'{{"crate":{index}}}', crate={"type": "integer"}) for index in range(row_count)
    ]
    rows.append(build_record("lift it", '{"crate":', crate={"type": "string"}, pace={"type": "number"}))
    intake = Intake()
    list(read_rows(pa.Table.from_pylist(rows), options=ReadOptions(skip_unusable=True), intake=intake))
    assert intake.unusable.total() == 1
    assert intake.offered.merge_tools()["lift"].args == {"crate": {"type": "integer"}}


def build_logged_call(call_id, name, **arguments):
    return {"id": call_id, "function": {"name": name, "arguments": json.dumps(arguments)}}


def build_exchange(*calls_and_results):
    """Return one assistant message with the calls of the (call, result) pairs, and their results in reverse order."""
    results = [{"role": "tool", "tool_call_id": call["id"], "content": result} for call, result in calls_and_results]
    return [{"role": "assistant", "tool_calls": [call for call, _ in calls_and_results]}, *reversed(results)]


def read_logged_target(directory, row_count, *messages):
    """Return the last target of a file in which `messages` answer the last of `row_count` rows."""
    first_replies = build_exchange((build_logged_call("z", "honk"), "beeped"))
    records = [{"messages": [USER_MESSAGE, *replies]} for replies in [*[first_replies] * (row_count - 1), messages]]
    return write_and_read(directory, "a.jsonl", to_jsonl_bytes(records))[-1]["target"]


LIFT_70, LIFT_7 = build_logged_call("a", "lift", crate=70), build_logged_call("b", "lift", crate=7)


@pytest.mark.parametrize("row_count", [1, 900])
@pytest.mark.parametrize(
    "result", ['{"error": "too far"}', "{'success': False}", '{"status": "failed"}', "Error: too far", "KeyError: 70"]
)
def test_retry_replaces_failed_call(tmp_path, row_count, result):
    messages = build_exchange((LIFT_70, result), (build_logged_call("c", "rest"), "resting"))
    target = read_logged_target(tmp_path, row_count, *messages, *build_exchange((LIFT_7, "up")))
    assert target == '[{"tool":"lift","crate":7},{"tool":"rest"}]'
    for replies in (messages, build_exchange((LIFT_70, result))):
        with pytest.raises(InputError, match=f"line {row_count}: .*reports an error.*failed call 1"):
            read_logged_target(tmp_path, row_count, *replies)


@pytest.mark.parametrize("row_count", [1, 900])
def test_repeated_tool_requires_successful_result(tmp_path, row_count):
    expected, retry = '[{"tool":"lift","crate":70},{"tool":"lift","crate":7}]', build_exchange((LIFT_7, "up"))
    with pytest.raises(InputError, match=f"line {row_count}: .*may be a retry"):
        read_logged_target(tmp_path, row_count, *build_exchange((LIFT_70, "no such crate")), *retry)
    for result in ('{"status":"ok"}', '{"success":true,"error":null}', "Done."):
        assert read_logged_target(tmp_path, row_count, *build_exchange((LIFT_70, result)), *retry) == expected
    assert read_logged_target(tmp_path, row_count, *build_exchange((LIFT_70, "up"), (LIFT_7, "up"))) == expected


def test_tool_result_blocks_report_errors_and_may_precede_text(tmp_path):
    def read_target(*blocks):
        first, second = (
            {"role": "assistant", "content": [{"type": "tool_use", "id": f"c{n}", "name": "lift", "input": {"n": n}}]}
            for n in (70, 7)
        )
        return read_logged_target(tmp_path, 1, first, {"role": "user", "content": list(blocks)}, second)

    result = {"type": "tool_result", "tool_use_id": "c70", "content": "crate 70"}
    assert read_target(result | {"is_error": True}) == '{"tool":"lift","n":7}'
    assert read_target(result) == '[{"tool":"lift","n":70},{"tool":"lift","n":7}]'
    with pytest.raises(InputError, match="several turns 1"):
        read_target(result, {"type": "text", "text": "and crate 7"})


def test_tagged_results_are_matched_in_order(tmp_path):
    calls = [f'<tool_call>{{"name":"lift","arguments":{{"n":{n}}}}}</tool_call>' for n in (1, 70, 7)]
    results = "".join(f'<tool_response>{{"content":"{text}"}}</tool_response>' for text in ("ok", "Error: too far"))
    turns = [("gpt", calls[0] + calls[1]), ("tool", results), ("gpt", calls[2])]
    target = read_logged_target(tmp_path, 1, *({"from": role, "value": value} for role, value in turns))
    assert target == '[{"tool":"lift","n":1},{"tool":"lift","n":7}]'
