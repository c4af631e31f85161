"""Collect what reading finds besides rows: notes, skipped record counts and inline tool definitions."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from commandset.errors import InputError, quote_value
from commandset.files.base import MALFORMED_CALL, MALFORMED_TOOLS, SCHEMA_MISMATCH, InvalidRecordError, is_blank
from commandset.files.chat import drop_null_fields
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.definitions import iter_definitions, merge_tools, parse_tool_definition
from commandset.schema.string_columns import as_mask
from commandset.schema.target import NESTED_ARGUMENT_KEYS, SEQUENCE_TOOL_NAME, ToolCall, parse_target
from commandset.schema.target_batch import canonicalize_targets
from commandset.schema.tool import Tool, get_tool_role
from commandset.utils.arrays import Mask

_DEFINITIONS_PREFIX = re.compile(r'\s*(\[\s*)?"?\{')
_MAX_CACHED_LISTS = 2000


@dataclass(frozen=True)
class UnvalidatedTool(Tool):
    """A tool whose schema gives the readers its argument names and types, but rejects no value."""

    def validate_argument(self, arg: str, value: Any) -> Any:
        return value

    def complete_arguments(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return dict(arguments)


def needs_declaration(tool: Tool) -> bool:
    """Return whether `parse_target` would unwrap the calls of `tool` if it were not declared."""
    return tool.name == SEQUENCE_TOOL_NAME or not tool.args.keys().isdisjoint(NESTED_ARGUMENT_KEYS)


def _are_tool_definitions(value: Any) -> bool:
    """Return whether `value` looks like definitions. A `tools` column may also hold text, such as "wrench, pliers"."""
    first = value[0] if isinstance(value, list | tuple) and value else value
    return bool(_DEFINITIONS_PREFIX.match(first)) if isinstance(first, str) else isinstance(first, Mapping)


def _validate_call(call: ToolCall, tool: Tool) -> None:
    """Validate `call` against `tool`. Null arguments count as omitted, which is how many datasets write them."""
    tool.complete_arguments({name: value for name, value in call.items() if name != "tool" and value is not None})


class InlineToolRegistry:
    """Collects the definitions in `tools` columns, and validates each row's calls against that row's definitions.

    Inline definitions never rewrite a call. Public datasets define one name in many ways, so an argument order or a
    default taken from the row's definition would give one call several targets.
    """

    def __init__(self) -> None:
        self._tools_by_repr: dict[str, Tool] = {}  # keyed by the repr of the raw definition
        self._tools_by_json: dict[Any, dict[str, Tool]] = {}  # keyed by the JSON text of a `tools` cell
        self._last_parsed: tuple[Any, dict[str, Tool]] = (None, {})
        self._registered_tools: dict[int, Tool] = {}  # the definitions of valid rows, keyed by id()
        self.names: set[str] = set()
        self.unvalidated: dict[str, Tool] = {}  # the tools that satisfy `needs_declaration`

    def _parse_definition(self, definition: Mapping[str, Any]) -> Tool:
        if (key := repr(definition)) not in self._tools_by_repr:
            # Arrow pads each tool with the arguments of all other tools, as nulls.
            tool = self._tools_by_repr[key] = parse_tool_definition(drop_null_fields(definition))
            self.names.add(tool.name)
            if needs_declaration(tool):
                self.unvalidated[tool.name] = UnvalidatedTool(tool.name, args=tool.args)
        return self._tools_by_repr[key]

    def parse_tools(self, value: Any) -> dict[str, Tool]:
        """Return the tools that `value`, a cell of the `tools` column, defines, by name. Results are cached."""
        value = value.tolist() if hasattr(value, "tolist") else value
        if value == self._last_parsed[0]:
            return self._last_parsed[1]
        if not _are_tool_definitions(value):
            return {}
        is_text = isinstance(value, str)
        if not is_text or (tools := self._tools_by_json.get(value)) is None:
            tools = {}
            try:
                for tool in map(self._parse_definition, iter_definitions(value)):
                    tools[tool.name] = merge_tools(tools[tool.name], tool) if tool.name in tools else tool
            except InputError as error:
                raise InvalidRecordError(MALFORMED_TOOLS, f"in the row's tools, {error.problem}") from None
            if is_text and len(self._tools_by_json) < _MAX_CACHED_LISTS:
                self._tools_by_json[value] = tools
        self._last_parsed = (value.copy() if isinstance(value, list | dict) else value, tools)
        return tools

    def validate_target(self, target: Any, row_tools: Mapping[str, Tool], declared_tools: Mapping[str, Tool]) -> None:
        """Validate `target` against `row_tools`. Calls to `declared_tools` are skipped: a spec takes precedence."""
        if is_blank(target):  # The row is counted as unlabelled later.
            return
        try:
            calls = parse_target(target, self.unvalidated)
        except InputError as error:
            raise InvalidRecordError(MALFORMED_CALL, error.problem) from None
        for call in calls:
            name = call["tool"]
            if name in declared_tools or (name not in row_tools and get_tool_role(name, {}) == "none"):
                continue
            if name not in row_tools:
                problem = f"{quote_value(name)} is not among the row's tools, {quote_value(list(row_tools))}."
                raise InvalidRecordError(SCHEMA_MISMATCH, f"{problem} Add it there.")
            try:
                _validate_call(call, row_tools[name])
            except InputError as error:
                raise InvalidRecordError(SCHEMA_MISMATCH, f"according to the row's tools, {error.problem}") from None

    def find_suspect_rows(
        self, targets: pa.Array, tools_by_row: Sequence[Mapping[str, Tool]], declared_tools: Mapping[str, Tool]
    ) -> Mask:
        """Return a mask of the `targets` that need `validate_target`. The others passed a vectorized validation."""
        row_indices = np.flatnonzero(as_mask(targets.is_valid()) & np.fromiter(map(bool, tools_by_row), bool))
        is_suspect = np.zeros(len(targets), bool)
        if not len(row_indices):
            return is_suspect
        parsed = ParsedTargets(targets.take(row_indices))
        calls = zip(row_indices[parsed.call_row_indices].tolist(), parsed.call_tool_ids.tolist(), strict=True)
        reference_tools: dict[str, Tool] = {}  # for each name, its definition in the first row that calls it
        for row_index, tool_id in calls:
            if (name := parsed.tool_names[tool_id]) in tools_by_row[row_index] and name not in self.unvalidated:
                tool = tools_by_row[row_index][name]
                if reference_tools.setdefault(name, tool) is not tool:
                    is_suspect[row_index] = True
            elif name in tools_by_row[row_index] or name not in declared_tools:
                is_suspect[row_index] = True
        row_indices = row_indices[~is_suspect[row_indices]]
        canonical_targets = canonicalize_targets(targets.take(row_indices), {**reference_tools, **declared_tools})
        is_suspect[row_indices] = as_mask(canonical_targets.is_null())
        return is_suspect

    def register_tools(self, tools_by_row: Iterable[Mapping[str, Tool]]) -> None:
        """Register `tools_by_row`, the tools of valid rows. `merge_tools` uses only registered tools."""
        for tools in {id(tools): tools for tools in tools_by_row}.values():
            self._registered_tools.update((id(tool), tool) for tool in tools.values())

    def merge_tools(self) -> dict[str, Tool]:
        """Return one tool per name that accepts the calls of all its definitions, with the most common description."""
        tools_by_name: dict[str, list[Tool]] = {}
        for tool in self._registered_tools.values():
            tools_by_name.setdefault(tool.name, []).append(tool)
        return {
            name: replace(reduce(merge_tools, tools), description=_get_most_common(tool.description for tool in tools))
            for name, tools in tools_by_name.items()
        }


def _get_most_common(descriptions: Iterable[str]) -> str:
    counts = Counter(filter(None, descriptions))
    return max(counts, key=counts.__getitem__, default="")


@dataclass
class Intake:
    """Diagnostics collected while reading. One instance may be shared by all sources of a build.

    Attributes:
        notes: Messages about each sheet and JSON key, and about skipped records.
        unusable: Number of skipped records, by cause.
        not_checked: Number of review file rows that were skipped because they are not checked.
        offered: Tools that the rows define in a `tools` column. `offered.merge_tools()` returns them by name.
    """

    notes: list[str] = field(default_factory=list)
    unusable: Counter[str] = field(default_factory=Counter)
    not_checked: int = 0
    offered: InlineToolRegistry = field(default_factory=InlineToolRegistry)
