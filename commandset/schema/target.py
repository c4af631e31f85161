"""Parsing and serialization of targets. A target is one call, or a JSON array of two or more in execution order."""

from collections.abc import Mapping, Sequence
from typing import Any

from commandset.errors import InputError, quote_value
from commandset.schema.json_values import canonicalize_value, describe_value, parse_json, to_json
from commandset.schema.tool import Tool, get_no_action_tool, get_tool_role
from commandset.utils.row_schema import validate_string

ToolCall = dict[str, Any]  # "tool" is the first key, followed by the arguments.

# Other formats nest a call's arguments in an object under one of these keys.
NESTED_ARGUMENT_KEYS = ("arguments", "parameters", "args")
SEQUENCE_TOOL_NAME = "sequence"


def validate_target_text(target: str) -> str:
    """Validate `target` and return it unchanged: NFC would combine an accent with the letter of a JSON escape."""
    validate_string(target, "target")
    return target


def merge_arguments(call: Mapping[str, Any], arguments: Mapping[str, Any]) -> ToolCall:
    if duplicates := call.keys() & arguments.keys():
        raise InputError(f"the call has {quote_value(min(duplicates))} twice. Rename the argument, or remove one.")
    return {**call, **arguments}


def _is_sequence_wrapper(call: ToolCall) -> bool:
    """Return whether `call` is {"tool":"sequence","calls":[...]}, an alternative form of a list of calls."""
    return (
        call["tool"] == SEQUENCE_TOOL_NAME
        and call.keys() == {"tool", "calls"}
        and isinstance(call["calls"], list)
        and all(isinstance(inner, dict) and "tool" in inner for inner in call["calls"])
    )


def _parse_calls(value: Any, tools: Mapping[str, Tool]) -> list[ToolCall]:
    if isinstance(value, list):
        return [call for item in value for call in _parse_calls(item, tools)]
    name = value.get("tool") if isinstance(value, dict) else None
    if not isinstance(name, str) or not name.strip():
        raise InputError(f'the target {describe_value(value)} names no tool. Write it like {{"tool":"stop"}}.')
    tool = tools.get(name)
    if _is_sequence_wrapper(value):
        inner_calls = _parse_calls(canonicalize_value(value["calls"]), tools)  # a copy, because parsing mutates it
        # If a tool is declared with this name, it remains one call, whose inner calls are now validated.
        if not tool:
            return inner_calls
    for key in NESTED_ARGUMENT_KEYS:
        if key not in value or (tool and key in tool.args):
            continue
        arguments = value[key]
        if isinstance(arguments, str) and arguments.startswith(('{"', "{}")):  # OpenAI's format
            arguments = parse_json(arguments)
        if isinstance(arguments, dict | None):
            del value[key]
            value = canonicalize_value(merge_arguments(value, arguments or {}))
    return [{"tool": value.pop("tool"), **tool.complete_arguments(value)} if tool else value]


def parse_target(target: Any, tools: Mapping[str, Tool]) -> list[ToolCall]:
    """Return the validated calls of `target` (JSON text or a value), at least one, with defaults filled in.

    A call of a tool that is not in `tools` is not validated, and its arguments are sorted by name.
    """
    value = parse_json(validate_target_text(target)) if isinstance(target, str) else target
    calls = _parse_calls(canonicalize_value(value), tools) or _parse_calls({"tool": get_no_action_tool(tools)}, tools)
    if len(calls) > 1 and (names := [call["tool"] for call in calls if get_tool_role(call["tool"], tools) == "none"]):
        raise InputError(f"the no-action tool {quote_value(names[0])} cannot be one of several calls. Remove it.")
    return calls


def to_target_value(calls: Sequence[ToolCall]) -> ToolCall | list[ToolCall]:
    """Return the JSON value of the target for `calls`. A single call is not wrapped in an array."""
    return calls[0] if len(calls) == 1 else list(calls)


def to_call_list(value: ToolCall | list[ToolCall]) -> list[ToolCall]:
    """Return the calls in the canonical target `value`. This is the inverse of `to_target_value`."""
    return value if isinstance(value, list) else [value]


def serialize_target(calls: Sequence[ToolCall]) -> str:
    return validate_target_text(to_json(to_target_value(calls)))


def concatenate_targets(targets: Sequence[str]) -> str:
    """Return the target that has the calls of two or more canonical `targets`, in order."""
    return f"[{','.join(target[1:-1] if target[0] == '[' else target for target in targets)}]"


def canonicalize_target(target: Any, tools: Mapping[str, Tool]) -> str:
    """Return the canonical JSON text of `target`, validated against `tools`."""
    return serialize_target(parse_target(target, tools))


def are_equal_values(first: Any, second: Any) -> bool:
    """Return whether `first` and `second` have the same canonical form. 1 equals 1.0, but not true."""
    return to_json(canonicalize_value(first)) == to_json(canonicalize_value(second))
