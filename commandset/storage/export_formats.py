"""Conversion of dataset rows to the `messages` and `xlam` export formats.

`messages` stores each message and tool definition as JSON text under the `Json` feature of `datasets`, which loads it
as the dict that a chat template expects. Arrow structs would give each call every other tool's arguments as nulls.
`xlam` stores a `query`, with its `tools` and `answers` as JSON strings.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from io import StringIO
from itertools import count, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.schema.argument_table import ParsedTargets
from commandset.schema.definitions import get_declared_types
from commandset.schema.json_values import to_json
from commandset.schema.string_columns import join_segments, to_json_strings
from commandset.storage.manifest import ToolInfo
from commandset.utils.arrays import as_contiguous, get_sorted_unique, join_elementwise, to_utf8
from commandset.utils.hashing import hash_strings, hash_with_seed
from commandset.utils.row_schema import create_constant_column

_PANDAS_INTEGER_RANGE = range(-(2**63), 2**64)  # the integers that pandas' JSON parser accepts
_NUMBER_PATTERN = re.compile(r"-?\d[\d.eE+-]*")
# JSON contains no raw control characters, so two of them can replace the escapes that obscure where a string ends.
_ESCAPE_PLACEHOLDERS = {"\\\\": "\x01", '\\"': "\x02"}
MAX_INLINE_TOOLS = 64  # A small model cannot read more tool definitions than this before each query.
SAMPLED_TOOL_COUNT = 8  # tools listed per row above MAX_INLINE_TOOLS: those that it calls, plus distractors
_PYTHON_TYPE_NAMES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "list",
    "object": "dict",
}


def join_by_group(strings: pa.Array, group_ids: np.ndarray, group_count: int) -> pa.Array:
    """Join `strings` with commas within each of `group_count` groups. `group_ids` must be sorted."""
    return join_segments(strings, np.searchsorted(group_ids, np.arange(group_count + 1)), ",")


def is_plain_no_action(targets: pa.Array, no_action_tools: Sequence[str]) -> pa.Array:
    """Return a mask of the `targets` that an empty reply represents: the first no-action tool, without arguments."""
    return pc.is_in(targets, pa.array([to_json({"tool": name}) for name in no_action_tools[:1]], pa.string()))


class SerializedCalls:
    """`function_json` has one {"name":...,"arguments":{...}} per call, and `row_indices` the index of its target."""

    def __init__(self, targets: pa.Array, rewrite_values: Callable[[pa.Array], pa.Array] | None = None) -> None:
        self.parsed_targets = parsed = ParsedTargets(targets)
        entries, self.row_indices = parsed.entries, parsed.call_row_indices
        names, keys = (pa.array(map(to_json, strings), pa.string()) for strings in (parsed.tool_names, entries.names))
        values = rewrite_values(entries.values) if rewrite_values else entries.values
        pairs = pc.binary_join_element_wise(keys.take(entries.name_ids), values.take(entries.value_ids), ":")
        arguments = join_by_group(pairs, entries.call_indices, len(self.row_indices))
        self.function_json = pc.binary_join_element_wise(
            '{"name":', names.take(parsed.call_tool_ids), ',"arguments":{', arguments, "}}", ""
        )

    def to_json_arrays(self, calls: pa.Array) -> pa.Array:
        """Return one JSON array per target, containing that target's elements of `calls`."""
        return pc.binary_join_element_wise(
            "[", join_by_group(calls, self.row_indices, len(self.parsed_targets.row_tool_ids)), "]", ""
        )


def find_exact_literals(numbers: Iterable[str]) -> dict[str, str]:
    """Map each JSON literal in `numbers` to one that both pandas and a correct parser read as the same value.

    The `Json` feature of `datasets` uses pandas' parser, which multiplies by inexact powers of ten and so reads 0.7 as
    0.7000000000000001. The error depends on the position of the decimal point, and 0.7 can also be written 700000e-6.
    """
    exact_literals, pending = {}, {}
    for number in dict.fromkeys(numbers):
        if not number.lstrip("-").isdigit():
            pending[number] = _iter_candidate_literals(number)
        elif int(number) in _PANDAS_INTEGER_RANGE:
            exact_literals[number] = number
        else:
            raise _create_precision_error(number)
    batch_size = 1
    while pending:  # An early candidate matches most numbers, and each iteration costs one parser call.
        attempts = [(number, literal) for number in pending for literal in islice(pending[number], batch_size)]
        if exhausted := pending.keys() - dict(attempts):
            raise _create_precision_error(min(exhausted))
        values = _parse_with_pandas(literal for _, literal in attempts)
        for (number, literal), value in zip(attempts, values, strict=True):
            if number in pending and value == float(number) == float(literal):
                exact_literals[number] = literal
                del pending[number]
        batch_size *= 2
    return exact_literals


def _parse_with_pandas(floats: Iterable[str]) -> list[float]:
    import pandas as pd

    return pd.read_json(StringIO(f"[{','.join(floats)}]"), dtype=False, convert_axes=False)[0].tolist()


def _iter_candidate_literals(number: str) -> Iterator[str]:
    """Yield literals equivalent to `number`, with at most 18 integer digits because pandas may reject more."""
    yield number
    sign, magnitude = ("-", Decimal(number[1:])) if number[0] == "-" else ("", Decimal(number))
    max_exponent = magnitude.adjusted()
    for exponent in range(max_exponent + 1, max_exponent - 18, -1):
        yield f"{sign}{magnitude.scaleb(-exponent):f}e{exponent}"
    # A float represents an interval of decimals, so literals that differ in digits 17 and 18 are candidates too.
    for delta in (Decimal(n).scaleb(max_exponent - 17) for n in range(-120, 121, 3)):
        for exponent in range(max_exponent, max_exponent - 18, -1):
            yield f"{sign}{(magnitude + delta).scaleb(-exponent):f}e{exponent}"


def _create_precision_error(number: str) -> InputError:
    return InputError(
        f"`datasets` cannot load the number {quote_value(number)} from a message without changing it. "
        "Make that argument a string, or export as prompt-completion."
    )


def _rewrite_number_literals(documents: pa.Array) -> pa.Array:
    """Give the JSON `documents` exact number literals. Each distinct segment between strings is processed once."""
    placeholders = _ESCAPE_PLACEHOLDERS if (to_utf8(documents)[0] == ord("\\")).any() else {}
    for escape, placeholder in placeholders.items():
        documents = pc.replace_substring(documents, escape, placeholder)
    split = pc.split_pattern(documents, '"')
    offsets, segments = split.offsets.to_numpy(), split.values.dictionary_encode()
    in_string = (np.arange(len(segments)) - np.repeat(offsets[:-1], np.diff(offsets))) % 2 == 1
    indices, unique_segments = segments.indices.to_numpy().copy(), segments.dictionary
    may_be_inexact = pc.match_substring_regex(unique_segments, r"\d[.eE]|\d{19}").to_numpy(zero_copy_only=False)
    needs_rewrite = may_be_inexact[indices] & ~in_string
    unique_indices, inverse = np.unique(indices[needs_rewrite], return_inverse=True)
    texts = unique_segments.take(unique_indices).to_pylist()
    literals = find_exact_literals(_NUMBER_PATTERN.findall(" ".join(texts)))
    rewritten = [_NUMBER_PATTERN.sub(lambda number: literals[number[0]], text) for text in texts]
    indices[needs_rewrite] = len(unique_segments) + inverse
    segments = pa.concat_arrays([unique_segments, pa.array(rewritten, pa.string())]).take(indices)
    documents = pc.binary_join(pa.ListArray.from_arrays(offsets, segments), '"')
    for escape, placeholder in placeholders.items():
        documents = pc.replace_substring(documents, placeholder, escape)
    return documents


def serialize_tool_definitions(tools: Mapping[str, ToolInfo]) -> pa.Array:
    definitions = [to_json(tool.to_definition(name)) for name, tool in tools.items()]
    return _rewrite_number_literals(pa.array(definitions, pa.string()))


def _serialize_text_messages(role: str, texts: pa.Array) -> pa.Array:
    """Return one JSON message from `role` for each element of `texts`."""
    return join_elementwise(f'{{"role":"{role}","content":', to_json_strings(texts), "}")


def _serialize_assistant_messages(targets: pa.Array, no_action_tools: Sequence[str]) -> pa.Array:
    encoded = targets.dictionary_encode()
    unique_targets = encoded.dictionary
    serialized = SerializedCalls(unique_targets, _rewrite_number_literals)
    # Mistral's chat templates require a call id of exactly nine characters.
    row_indices = serialized.row_indices
    call_numbers = pa.array(np.arange(len(row_indices)) - np.searchsorted(row_indices, row_indices) + 1)
    ids = pc.utf8_lpad(call_numbers.cast(pa.string()), 5, "0")
    calls = join_elementwise('{"id":"call', ids, '","type":"function","function":', serialized.function_json, "}")
    turns = join_elementwise('{"role":"assistant","content":"","tool_calls":', serialized.to_json_arrays(calls), "}")
    # A no-action reply has no call. Its content is the target, unless an empty reply represents that target.
    parsed = serialized.parsed_targets
    is_no_action = np.array([name in no_action_tools for name in parsed.tool_names])[parsed.row_tool_ids]
    no_action_targets = unique_targets.filter(is_no_action)
    contents = pc.if_else(is_plain_no_action(no_action_targets, no_action_tools), "", no_action_targets)
    replies = _serialize_text_messages("assistant", contents)
    return pc.replace_with_mask(turns, pa.array(is_no_action), replies).take(encoded.indices)


def to_chat_messages(rows: pa.Table, tools: pa.Array, no_action_tools: Sequence[str] = ()) -> pa.Table:
    """Convert `rows` to `messages` and `tools` columns. Rows that call `no_action_tools` get a reply with no call."""
    row_count = len(rows)
    turns = [
        _serialize_text_messages("user", as_contiguous(rows["text"])),
        _serialize_assistant_messages(as_contiguous(rows["target"]), no_action_tools),
    ]
    interleaved = pa.concat_arrays(turns).take(np.arange(2 * row_count).reshape(2, row_count).T.ravel())
    # Dictionary encoding avoids copying the definitions for each row.
    definitions = pa.DictionaryArray.from_arrays(np.tile(np.arange(len(tools), dtype=np.int32), row_count), tools)
    offsets = np.arange(row_count + 1, dtype=np.int32)
    return pa.table(
        {
            "messages": pa.ListArray.from_arrays(offsets * 2, interleaved),
            "tools": pa.ListArray.from_arrays(offsets * len(tools), definitions),
        }
    )


def _format_python_type(schema: Mapping[str, Any]) -> str:
    names = [
        _PYTHON_TYPE_NAMES[json_type] for json_type in get_declared_types(schema) if json_type in _PYTHON_TYPE_NAMES
    ]
    name = f"Union[{', '.join(names)}]" if len(names) > 1 else names[0] if names else "Any"
    return f"Optional[{name}]" if "null" in get_declared_types(schema) else name


def _serialize_xlam_tool(name: str, tool: ToolInfo) -> str:
    """Serialize `tool` for xLAM, which lists arguments directly with Python type names. Other keywords are kept."""
    required = tool.parameters.get("required", ())
    parameters = {
        arg: {"description": "", **schema, "type": _format_python_type(schema) + ", optional" * (arg not in required)}
        for arg, schema in tool.parameters.get("properties", {}).items()
    }
    return to_json({"name": name, "description": tool.description, "parameters": parameters})


class XlamConverter:
    """Converts rows to the xLAM format.

    An empty `answers` list represents the first of `no_action_tools` without arguments. The format has no other field
    for a name or an argument, so any other call of those tools is written as a regular call.
    """

    def __init__(self, tools: Mapping[str, ToolInfo], no_action_tools: Sequence[str]) -> None:
        tools = {
            name: tool
            for name, tool in tools.items()
            if name not in no_action_tools[:1] or tool.parameters.get("properties")
        }
        self._no_action_tools, self._tool_indices = no_action_tools, {name: index for index, name in enumerate(tools)}
        self._definitions = [_serialize_xlam_tool(name, tool) for name, tool in tools.items()]
        tools_per_row = len(tools) if len(tools) <= MAX_INLINE_TOOLS else SAMPLED_TOOL_COUNT
        self.extra_bytes = 64 + tools_per_row * sum(map(len, self._definitions)) // max(len(tools), 1)

    def __call__(self, rows: pa.Table) -> pa.Table:
        texts, targets = as_contiguous(rows["text"]), as_contiguous(rows["target"])
        serialized = SerializedCalls(targets)
        answers = pc.if_else(
            is_plain_no_action(targets, self._no_action_tools),
            "[]",
            serialized.to_json_arrays(serialized.function_json),
        )
        if len(self._definitions) > MAX_INLINE_TOOLS:
            tools = self._sample_tools(texts, serialized.parsed_targets)
        else:  # Dictionary encoding avoids copying the definitions for each row.
            tools = create_constant_column(f"[{','.join(self._definitions)}]", len(rows))
        return pa.table({"query": texts, "tools": tools, "answers": answers})

    def _sample_tools(self, texts: pa.Array, calls: ParsedTargets) -> pa.Array:
        """Return each row's called tools plus distractors. The hash of its text seeds the selection and the order."""
        seeds, tool_count = hash_strings(texts), len(self._definitions)
        rows, tool_ids = calls.get_row_tool_pairs()
        called_tools = np.array([self._tool_indices.get(name, -1) for name in calls.tool_names])[tool_ids]
        # Each (row, tool) pair is encoded as row * tool_count + tool.
        pairs = (rows * tool_count + called_tools)[called_tools >= 0]
        incomplete_rows = np.arange(len(texts))
        for attempt in count():
            sizes = np.bincount(pairs // tool_count, minlength=len(texts))
            if not len(incomplete_rows := incomplete_rows[sizes[incomplete_rows] < SAMPLED_TOOL_COUNT]):
                break
            sampled = (hash_with_seed(seeds[incomplete_rows], attempt) % np.uint64(tool_count)).astype(np.int64)
            pairs = get_sorted_unique(np.concatenate([pairs, incomplete_rows * tool_count + sampled]))
        rows, tools = np.divmod(pairs, tool_count)
        # Shuffle, so that a tool's index in the list does not reveal the answer.
        order = np.lexsort((hash_with_seed(seeds[rows] ^ tools.astype(np.uint64), "order"), rows))
        return join_elementwise(
            "[", join_by_group(pa.array(self._definitions).take(tools[order]), rows[order], len(texts)), "]"
        )
