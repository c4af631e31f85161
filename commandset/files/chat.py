"""Extract a text and its target from chat messages, prompt-completion pairs and xLAM records."""

import ast
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError
from commandset.files.base import (
    MULTIPLE_TURNS,
    NO_CALL,
    NO_TEXT,
    UNLABELLED,
    ColumnBatch,
    ExcludedRecordError,
    InvalidRecordError,
    RecordFallbackError,
    cast_to_string,
    is_string_column,
)
from commandset.files.tool_results import POSSIBLE_ERROR_PATTERN, STATUS_KEYS, CallLog
from commandset.schema.json_values import describe_value, parse_json
from commandset.schema.string_columns import as_mask, join_segments, matches_pattern, to_json_strings, transform_where
from commandset.schema.target import merge_arguments
from commandset.schema.target_batch import CALL_PATTERN
from commandset.utils.arrays import Indices, Mask, is_duplicated, join_elementwise

_MAPPING_TYPES = (dict, Mapping)  # `isinstance` is many times faster for dict than for Mapping.
_CALLS_PREFIX = re.compile(r"\s*(\{|\[\s*[{\]])")
_MESSAGES_PREFIX = re.compile(r'\s*\[\s*\{.*"role"', re.DOTALL)
_CALL_KEY = re.compile('"(tool|arguments|parameters|args)"')
_ROLE_ALIASES = {"human": "user", "gpt": "assistant", "model": "assistant"}
_MESSAGE_ROLES = pa.array(["user", "assistant", "system", "developer", "tool"])
_USER_INDEX, _ASSISTANT_INDEX, _TOOL_INDEX = 0, 1, 4
_RESULT_ROLES = ("tool", "function", "function_response", "observation", "ipython")
_NONSTANDARD_KEYS = ("from", "weight", "function_call")


def parse_xlam_record(query: Any, answers: Any) -> tuple[Any, Any]:
    """Return the text and target of an xLAM record. Empty `answers` mean no action, and None is a missing label."""
    if (calls := to_python_value(answers)) is None:
        return query, None
    return query, _normalize_calls(calls if isinstance(calls, list) else [calls])


def parse_prompt_completion(prompt: Any, completion: Any) -> tuple[Any, Any]:
    """Return the text and target of `prompt` and `completion`, which are two strings or two message lists."""
    if isinstance(prompt, str) and _MESSAGES_PREFIX.match(prompt):
        prompt, completion = to_python_value(prompt), to_python_value(completion)
    if isinstance(prompt, list) and isinstance(completion, list):
        return parse_messages(prompt + completion)
    if not isinstance(prompt, str) or not isinstance(completion, str):
        return prompt, completion
    completion = completion.removesuffix("\x01")
    return prompt.removesuffix("\n=>"), _build_target(_extract_text_calls(completion, follows_call=False)) or completion


def parse_messages(messages: Any) -> tuple[Any, Any]:
    """Return the single user text in `messages` and the calls that answer it, without those that failed."""
    messages = to_python_value(messages)
    if messages is None:
        raise InvalidRecordError(NO_TEXT, "the row has no messages. Fill them in, or remove the row.")
    if not isinstance(messages, (list, tuple)):
        problem = f"the messages are {describe_value(messages)}. Give a list of objects with `role` and `content`."
        raise InputError(problem)
    texts: list[Any] = []
    calls: list[Any] = []
    replies: list[Any] = []
    events: list[tuple[Mapping[str, Any], list[Any] | None]] = []  # replies with their calls, and results with None
    is_null_padded = has_zero_weight = False
    for message in map(to_python_value, messages):
        if isinstance(message, _MAPPING_TYPES) and isinstance(message.get("from"), str):
            message = _convert_sharegpt_turn(message)
        if not isinstance(message, _MAPPING_TYPES) or not isinstance(message.get("role"), str):
            raise InputError(f"the message {describe_value(message)} has no `role`. Give it `user` or `assistant`.")
        role = message["role"].strip().lower()
        role = _ROLE_ALIASES.get(role, role)
        if role in _RESULT_ROLES:
            events += [(result, None) for result in _get_content_blocks(message, "tool_result") or [message]]
        elif role == "user" and (results := _get_content_blocks(message, "tool_result")):
            events += [(result, None) for result in results]
            if (text := _get_content({"content": _get_content_blocks(message, "text")})).strip():
                texts.append(text)
        elif role == "user":
            texts.append(_get_content(message))
            # Only data that went through Arrow has null `tool_calls` in a user message. Its arguments are padded too.
            is_null_padded = message.get("tool_calls", ()) is None
        elif role == "assistant" and message.get("weight") == 0:
            has_zero_weight = True
            events.append((message, []))
        elif role == "assistant":
            message_calls = _extract_message_calls(message, is_null_padded, follows_call=bool(calls))
            if message_calls and not texts:
                problem = "no user message precedes the tool call. Set the command's role to `user` or `human`."
                raise InvalidRecordError(NO_TEXT, problem)
            if message_calls and len(texts) > 1:
                problem = f"{len(texts)} user messages come before a tool call."
                raise InvalidRecordError(MULTIPLE_TURNS, f"{problem} Give each command its own row, as one message.")
            calls += message_calls
            replies.append(message)
            events.append((message, message_calls))
    if calls:
        if any(event_calls is None for _, event_calls in events):
            calls = _resolve_retries(events)
        return texts[0], _build_target(calls)
    if has_zero_weight:
        raise ExcludedRecordError("no reply with a call has a weight above 0")
    # A prose reply may be a question or a refusal, so only an explicitly empty reply means no action.
    if len(texts) == len(replies) == 1 and _is_empty_reply(replies[0]):
        return texts[0], []
    raise InvalidRecordError(
        NO_CALL if replies else UNLABELLED,
        f"no assistant message holds a tool call, in answer to {describe_value(texts[-1] if texts else '')}. "
        'Add one, or remove the row. If nothing is to be done, make the reply "" or {"tool":"none"}.',
    )


def _resolve_retries(events: list[tuple[Mapping[str, Any], list[Any] | None]]) -> list[Any]:
    """Return the calls in `events`, with each failed call replaced by its retry."""
    log, is_excluded = CallLog(), False
    for message, calls in events:
        if calls is not None:
            is_excluded = message.get("weight") == 0
            log.add_calls(calls, [_get_call_id(call) for call in _get_structured_calls(message)] if calls else [])
        elif not is_excluded:
            log.add_result(message)
    return log.get_calls()


def _get_call_id(call: Any) -> Any:
    return to_python_value(call).get("id")


def _convert_sharegpt_turn(turn: Mapping[str, Any]) -> dict[str, Any]:
    """Convert `turn`, which has the keys `from` and `value`, to an OpenAI message."""
    if turn["from"] == "function_call":
        return {"role": "assistant", "function_call": turn.get("value"), "weight": turn.get("weight")}
    other_fields = {key: value for key, value in turn.items() if key not in ("from", "value")}
    return {"role": turn["from"], "content": turn.get("value")} | other_fields


def drop_null_fields(value: Any) -> Any:
    """Return `value` without null dict entries at any depth. Arrow pads each struct with the keys of all others."""
    if isinstance(value, dict):
        return {key: drop_null_fields(item) for key, item in value.items() if item is not None}
    return [drop_null_fields(item) for item in value] if isinstance(value, list) else value


def _build_target(calls: list[Any]) -> Any:
    if len(calls) == 1:
        return calls[0]
    return [parse_json(call) if isinstance(call, str) else call for call in calls]


def to_python_value(value: Any) -> Any:
    """Convert `value` to built-in types if it is JSON text or a NumPy array, as pandas returns for a list."""
    if value is None or type(value) is dict or type(value) is list:
        return value
    if isinstance(value, str):
        return parse_json(value) if value.strip() else None
    return value.tolist() if hasattr(value, "tolist") else value


def _get_content_blocks(message: Mapping[str, Any], block_type: str) -> list[Any]:
    """Return the content blocks of `block_type`. Anthropic messages store tool calls and results as such blocks."""
    blocks = content if isinstance(content := message.get("content"), list) else ()
    return [block for block in blocks if isinstance(block, _MAPPING_TYPES) and block.get("type") == block_type]


def _get_content(message: Mapping[str, Any]) -> Any:
    content = message.get("content")
    if not isinstance(content, list):
        return content
    if not all(isinstance(block, _MAPPING_TYPES) and isinstance(block.get("text"), str) for block in content):
        raise InputError(f"the content {describe_value(content)} is not all text. Keep only its text.")
    return "\n".join(block["text"] for block in content)


def _is_empty_reply(reply: Mapping[str, Any]) -> bool:
    # Null content alone may be a missing label, and an unknown key may contain the actual reply.
    content, keys = _get_content(reply), drop_null_fields(dict(reply)).keys()
    is_empty = content.strip() == "" if isinstance(content, str) else content is None and "tool_calls" in keys
    return is_empty and keys <= {"role", "content", "tool_calls", "weight"}


def _get_structured_calls(message: Mapping[str, Any]) -> list[Any]:
    calls = to_python_value(message.get("tool_calls")) or to_python_value(message.get("function_call"))
    calls = calls or _get_content_blocks(message, "tool_use")
    return calls if isinstance(calls, list) else [calls]


def _extract_message_calls(message: Mapping[str, Any], is_null_padded: bool, follows_call: bool) -> list[Any]:
    if calls := _get_structured_calls(message):
        return [_parse_function_call(to_python_value(call), is_null_padded) for call in calls]
    content = _get_content(message)
    if isinstance(content, str):
        return _extract_text_calls(content.strip().removesuffix("\x01"), follows_call)
    return [content] if isinstance(content, _MAPPING_TYPES) else []


def _extract_text_calls(content: str, follows_call: bool) -> list[Any]:
    """Return the calls in `content` after any <think> block: bare JSON, <tool_call> elements or fenced code."""
    if not _CALLS_PREFIX.match(content) and not content.startswith(("<tool_call>", "```")):
        _, closing_tag, remainder = content.partition("</think>")
        content = remainder if closing_tag or content.lstrip().startswith("<think>") else content
    if _CALLS_PREFIX.match(content):
        call_texts = [content]
    elif "<tool_call>" in content:
        call_texts = [text.rpartition("</tool_call>")[0] or text for text in content.split("<tool_call>")[1:]]
        follows_call = False
    else:
        blocks = [text.removeprefix("json") for text in content.split("```")[1::2]]
        # A code block surrounded by prose is more often an example than a call.
        is_only_code = content.strip().startswith("```") and content.strip().endswith("```")
        call_texts = [text for text in blocks if _CALLS_PREFIX.match(text) and (is_only_code or _CALL_KEY.search(text))]
    if follows_call:  # After a call, JSON in a reply is a relayed result unless it has a `_CALL_KEY`.
        call_texts = [text for text in call_texts if _CALL_KEY.search(text)]
    return [
        _normalize_calls(_parse_call_text(text)) if '"name"' in text or "'name'" in text else text
        for text in call_texts
    ]


def _parse_call_text(text: str) -> Any:
    """Parse `text` as JSON. Some Hermes calls are Python literals, or are enclosed in double-escaped newlines."""
    text = text.strip().removeprefix("\\n").removesuffix("\\n")
    if text.startswith("{'"):
        with suppress(ValueError, TypeError, SyntaxError, MemoryError), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    return parse_json(text)


def _normalize_calls(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_normalize_calls, value))
    return value if isinstance(value, dict) and "tool" in value else _parse_function_call(value, is_null_padded=False)


def _parse_function_call(call: Any, is_null_padded: bool) -> dict[str, Any]:
    function = to_python_value(call.get("function")) or call if isinstance(call, _MAPPING_TYPES) else None
    if not isinstance(function, _MAPPING_TYPES) or not isinstance(function.get("name"), str):
        raise InputError(f"the tool call {describe_value(call)} has no `name`. Give it `name` and `arguments`.")
    keys = [key for key in ("arguments", "args", "parameters", "input") if function.get(key) is not None]
    if not keys and drop_null_fields(dict(function)).keys() - {"name", "id", "type", "index"}:
        raise InputError(f"the tool call {describe_value(function)} has no `arguments`. Put its values there.")
    raw_value = function[keys[0]] if keys else {}
    arguments = to_python_value(raw_value)
    if not isinstance(arguments, (*_MAPPING_TYPES, NoneType)):
        raise InputError(f'the arguments {describe_value(raw_value)} are not an object. Write them like {{"bay":4}}.')
    if is_null_padded and not isinstance(raw_value, str):
        arguments = drop_null_fields(arguments)
    return merge_arguments({"tool": function["name"]}, arguments or {})


def parse_message_column(column: pa.Array, batch: ColumnBatch) -> tuple[pa.Array, pa.Array]:
    """Return the texts and targets of `column`: a vectorized `parse_messages` for the standard OpenAI format.

    A standard row has one user message, followed by calls in `tool_calls` or as the entire content of a reply. Any
    other row gets a null target, as does a row with a prose reply that may contain a call, or with a possible retry
    or failed call.
    """
    messages, message_rows = _flatten_lists(column)
    roles = pc.index_in(cast_to_string(_get_field(messages, "role")), _MESSAGE_ROLES).fill_null(-1).to_numpy()
    content = cast_to_string(_get_field(messages, "content"))
    calls, call_messages = _serialize_tool_calls(messages, batch)
    is_prose = (roles == _ASSISTANT_INDEX) & (np.bincount(call_messages, minlength=len(roles)) == 0)
    if (is_call := is_prose & as_mask(pc.starts_with(content, '{"tool":'))).any():
        call_messages, is_prose = np.append(call_messages, np.flatnonzero(is_call)), is_prose & ~is_call
        order = np.argsort(call_messages, kind="stable")
        calls, call_messages = pa.concat_arrays([calls, content.filter(is_call)]).take(order), call_messages[order]
    call_rows = message_rows[call_messages]

    is_unsupported = roles < 0
    for name in set(_NONSTANDARD_KEYS).intersection(messages.type.names):
        is_unsupported |= as_mask(_get_field(messages, name).is_valid())
    is_unsupported[is_prose] |= as_mask(pc.match_substring_regex(content.filter(is_prose), r"[{\[<]"))
    if (is_result := roles == _TOOL_INDEX).any():
        is_unsupported[is_result] |= as_mask(
            pc.match_substring_regex(content.filter(is_result), POSSIBLE_ERROR_PATTERN)
        )
        for name in set(STATUS_KEYS).intersection(messages.type.names):
            is_unsupported |= is_result & as_mask(_get_field(messages, name).is_valid())
        is_unsupported[call_messages] |= _find_repeated_tools(calls, call_rows, np.cumsum(is_result)[call_messages])
    user_messages = np.flatnonzero(roles == _USER_INDEX)
    user_message_by_row = np.zeros(len(column), np.int64)
    user_message_by_row[message_rows[user_messages]] = user_messages
    precedes_user = call_messages < user_message_by_row[call_rows]
    is_unsupported[call_messages] |= (roles[call_messages] != _ASSISTANT_INDEX) | precedes_user

    call_counts = np.bincount(call_rows, minlength=len(column))
    is_standard_row = (np.bincount(message_rows[user_messages], minlength=len(column)) == 1) & (call_counts > 0)
    is_standard_row[message_rows[is_unsupported]] = False
    # Malformed arguments such as `{},{}` must not parse as two calls once they are joined into a list.
    calls = transform_where(
        calls, call_counts[call_rows] > 1, lambda texts: pc.if_else(matches_pattern(texts, CALL_PATTERN), texts, None)
    )
    targets = join_segments(calls, np.append(0, np.cumsum(call_counts)), ",")
    targets = transform_where(targets, call_counts > 1, lambda texts: join_elementwise("[", texts, "]"))
    return content.take(user_message_by_row), pc.if_else(is_standard_row, targets, None)


def _find_repeated_tools(calls: pa.Array, call_rows: Indices, result_counts: Indices) -> Mask:
    """Return which `calls` may repeat a tool of their row after a result. `result_counts` counts earlier results."""
    follows_result = np.append(False, (np.diff(call_rows) == 0) & (np.diff(result_counts) > 0))[: len(calls)]
    is_candidate = np.isin(call_rows, call_rows[follows_result])
    matches = pc.extract_regex(calls.filter(is_candidate), r'^\{"tool":"(?P<tool>[^"\\]*)"')
    tool_ids = pc.struct_field(matches, [0]).dictionary_encode().indices.fill_null(-1).to_numpy()
    is_candidate[is_candidate] = (tool_ids < 0) | is_duplicated(call_rows[is_candidate] * (len(calls) + 1) + tool_ids)
    return is_candidate


def _flatten_lists(lists: pa.Array) -> tuple[pa.Array, Indices]:
    """Return the items of all `lists`, and the index of the list that contains each item."""
    if not pa.types.is_list(lists.type) or not len(items := lists.flatten()):
        raise RecordFallbackError
    return items, np.repeat(np.arange(len(lists)), lists.value_lengths().fill_null(0))


def _get_field(structs: pa.Array, name: str) -> pa.Array:
    if not pa.types.is_struct(structs.type) or name not in structs.type.names:
        raise RecordFallbackError
    return pc.struct_field(structs, [structs.type.names.index(name)])


def _serialize_tool_calls(messages: pa.Array, batch: ColumnBatch) -> tuple[pa.Array, Indices]:
    """Return each call in `messages` as JSON text, with `tool` inserted into its arguments, and its message index."""
    if "tool_calls" not in messages.type.names:
        return pa.array([], pa.string()), np.zeros(0, np.int64)
    calls, message_indices = _flatten_lists(_get_field(messages, "tool_calls"))
    functions = _get_field(calls, "function")
    names, arguments = cast_to_string(_get_field(functions, "name")), _get_field(functions, "arguments")
    arguments = cast_to_string(arguments) if is_string_column(arguments) else batch.serialize_column(arguments)
    is_empty = pc.equal(arguments, "{}")
    suffixes = pc.binary_replace_slice(pc.if_else(pc.starts_with(arguments, "{"), arguments, None), 0, 1, ",")
    return join_elementwise('{"tool":', to_json_strings(names), pc.if_else(is_empty, "}", suffixes)), message_indices
