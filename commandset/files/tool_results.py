"""Match the tool results of a conversation to its calls, and replace each failed call with its retry."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from commandset.files.base import FAILED_CALL, InvalidRecordError
from commandset.schema.json_values import describe_value, parse_json

# Content that reports an error always matches this pattern, which must be valid in `re` and RE2.
POSSIBLE_ERROR_PATTERN = r"""(?i)error|fail|exception|traceback|(success|ok)["']\s*:\s*false"""
STATUS_KEYS = ("is_error", "isError", "error", "status", "success", "ok")
_ERROR_TEXT = re.compile(r"(?i:error|failed|failure|exception|traceback)\b|\w{1,60}(Error|Exception)\b")
_SUCCESS_TEXT = re.compile(r"(?i:ok|done|success|succeeded|completed)[.!]?")
_TOOL_RESPONSE = re.compile(r"</?tool_response>")


class CallStatus(Enum):
    PENDING = auto()  # no result yet
    UNKNOWN = auto()  # The result reports neither success nor an error.
    SUCCEEDED = auto()
    FAILED = auto()


@dataclass
class _LoggedCall:
    call: Any
    call_id: Any
    status: CallStatus = CallStatus.PENDING

    @property
    def tool(self) -> Any:
        return self.call.get("tool") if isinstance(self.call, Mapping) else None


class CallLog:
    """The calls that answer one user message. Add calls and results in conversation order."""

    def __init__(self) -> None:
        self._entries: list[_LoggedCall] = []
        self._has_new_results = False

    def add_calls(self, calls: list[Any], call_ids: list[Any]) -> None:
        """Add the `calls` of one assistant message. `call_ids` has one id per call, or is empty."""
        if calls and self._has_new_results:
            self._has_new_results = False
            for entry in self._get_entries(CallStatus.PENDING):  # One result may cover several calls.
                entry.status = CallStatus.UNKNOWN
        for item, call_id in zip(calls, call_ids or [None] * len(calls), strict=True):
            parsed = parse_json(item) if isinstance(item, str) else item
            for call in parsed if isinstance(parsed, list) else [parsed]:
                self._add_call(_LoggedCall(call, call_id))

    def _add_call(self, new_entry: _LoggedCall) -> None:
        if any(entry.tool == new_entry.tool for entry in self._get_entries(CallStatus.UNKNOWN)):
            raise InvalidRecordError(
                FAILED_CALL,
                f"{describe_value(new_entry.tool)} is called again after a result that does not show success, so the "
                'second call may be a retry. Remove the first call if it failed, or make its result {"status":"ok"}.',
            )
        for entry in self._get_entries(CallStatus.FAILED):
            if entry.tool == new_entry.tool:
                entry.call, entry.call_id, entry.status = new_entry.call, new_entry.call_id, CallStatus.PENDING
                return
        self._reject_failed_calls()
        self._entries.append(new_entry)

    def add_result(self, result: Mapping[str, Any]) -> None:
        """Add `result`, which is a tool message or an Anthropic `tool_result` block."""
        self._has_new_results = True
        pending = self._get_entries(CallStatus.PENDING)
        call_id = result.get("tool_call_id") or result.get("tool_use_id")
        matches = [entry for entry in pending if call_id and entry.call_id == call_id][:1]
        matches = matches or [entry for entry in pending if entry.tool == result.get("name")][:1] or pending
        # Anthropic's format marks failures with `is_error`, so an unmarked result shows success.
        default = CallStatus.SUCCEEDED if result.get("type") == "tool_result" else CallStatus.UNKNOWN
        for entry, content in zip(matches, _split_content(result.get("content"), len(matches)), strict=False):
            statuses = {_parse_status_fields(result), _parse_content_status(content)}
            entry.status = next(
                (item for item in (CallStatus.FAILED, CallStatus.SUCCEEDED) if item in statuses), default
            )

    def get_calls(self) -> list[Any]:
        """Return the calls, each retry at the index of the call that failed, or raise `InvalidRecordError`."""
        self._reject_failed_calls()
        return [entry.call for entry in self._entries]

    def _get_entries(self, status: CallStatus) -> list[_LoggedCall]:
        return [entry for entry in self._entries if entry.status is status]

    def _reject_failed_calls(self) -> None:
        # Dropping such a call would leave a target that covers only a part of the text.
        if failed := self._get_entries(CallStatus.FAILED):
            raise InvalidRecordError(
                FAILED_CALL,
                f"the result of the call {describe_value(failed[0].call)} reports an error, and no retry of that tool "
                "follows it. Correct the call and remove its result, or remove the row.",
            )


def _parse_content(content: Any) -> Any:
    """Return the value of `content`, which may be text blocks, JSON text or the `repr` of a dict."""
    if isinstance(content, list) and all(isinstance(item, Mapping) and "text" in item for item in content):
        content = "\n".join(str(item["text"]) for item in content)
    if isinstance(content, str) and (content := content.strip()).startswith(("{", "[", '"')):
        with suppress(ValueError, TypeError, SyntaxError, MemoryError):
            if not content.startswith("{'"):
                return json.loads(content)
            with warnings.catch_warnings(action="ignore"):
                return ast.literal_eval(content)
    return content


def _split_content(content: Any, call_count: int) -> list[Any]:
    """Return one value per result in `content`. Hermes and ShareGPT put those of `call_count` calls in one message."""
    if isinstance(content, str) and "<tool_response>" in content:
        responses = map(_parse_content, _TOOL_RESPONSE.split(content)[1::2])
        return [_parse_content(item.get("content", item)) if isinstance(item, dict) else item for item in responses]
    value = _parse_content(content)
    return list(map(_parse_content, value)) if isinstance(value, list) and len(value) == call_count > 1 else [value]


def _parse_content_status(content: Any) -> CallStatus:
    if isinstance(content, Mapping):
        return _parse_status_fields(content)
    if isinstance(content, str) and _ERROR_TEXT.match(content):
        return CallStatus.FAILED
    return CallStatus.SUCCEEDED if isinstance(content, str) and _SUCCESS_TEXT.fullmatch(content) else CallStatus.UNKNOWN


def _parse_status_fields(fields: Mapping[str, Any]) -> CallStatus:
    """Return the status that the `STATUS_KEYS` of `fields` report."""
    is_error, is_mcp_error, error, status, success, ok = map(fields.get, STATUS_KEYS)
    text_status = _parse_content_status(status) if isinstance(status, str) else CallStatus.UNKNOWN
    has_error = bool(error) and not isinstance(error, float)  # A float is a measurement, such as a position error.
    if is_error or is_mcp_error or has_error or success is False or ok is False or text_status is CallStatus.FAILED:
        return CallStatus.FAILED
    is_success = is_error is False or is_mcp_error is False or success is True or ok is True
    return CallStatus.SUCCEEDED if is_success else text_status
