"""Columnar parsing of a chunk of JSON targets, using the structural characters outside their strings."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from commandset.utils.arrays import (
    ByteArray,
    Indices,
    from_utf8,
    get_run_start_indices,
    get_sorted_unique,
    has_flagged_byte,
    mark_run_starts,
    to_utf8,
)

JSON_TYPES = ("integer", "number", "string", "object", "array", "boolean", "null")
_TYPE_BY_FIRST_BYTE = np.zeros(128, np.int64)
_TYPE_BY_FIRST_BYTE[list(b'"{[tfn')] = [2, 3, 4, 5, 5, 6]


def _compute_depths(delimiters: np.ndarray) -> np.ndarray:
    return np.cumsum((delimiters == ord("{")).view(np.int8) - (delimiters == ord("}")).view(np.int8), dtype=np.int8)


def _find_escaped_indices(data: ByteArray) -> Indices:
    """Return the indices of the escaped bytes in `data`. In a run, only every second backslash escapes a byte."""
    backslashes = np.flatnonzero(data == ord("\\"))
    ranks = np.arange(len(backslashes))
    return backslashes[(ranks - get_run_start_indices(mark_run_starts(backslashes - ranks))) % 2 == 0] + 1


class JsonStructureIndex:
    """The structural characters of targets, each a call or list of calls that is balanced and has no empty call.

    `offsets` are the byte offsets of the commas, colons and brackets, and `delimiters` those characters, with square
    brackets mapped to braces. `colons` and `value_ends` index the two delimiters around each member's value.
    """

    def __init__(self, targets: pa.Array | pa.ChunkedArray) -> None:
        data, row_offsets = to_utf8(targets)
        self._data = data
        is_quote = data == ord('"')
        is_quote[_find_escaped_indices(data)] = False
        is_in_string = np.bitwise_xor.accumulate(is_quote.view(np.uint8)).view(bool)  # faster on uint8
        braces = data | np.uint8(32)  # maps [ and ] to { and }
        is_delimiter = (data == ord(",")) | (data == ord(":")) | (braces == ord("{")) | (braces == ord("}"))
        offsets = np.flatnonzero(is_delimiter & ~is_in_string)
        delimiters = braces[offsets]
        depths = _compute_depths(delimiters)
        self.is_list = data[row_offsets[:-1]] == ord("[")  # one element per row
        self.call_row_indices = self.first_call_indices = np.arange(len(self.is_list))
        if self.is_list.any():
            # Without the brackets and commas of the lists, their calls parse like single calls.
            rows = np.searchsorted(row_offsets, offsets, side="right") - 1
            is_in_call = ~self.is_list[rows] | (depths + (delimiters == ord("}")) > 1)
            offsets, delimiters = offsets[is_in_call], delimiters[is_in_call]
            depths = _compute_depths(delimiters)
            self.call_row_indices = rows[is_in_call][depths == 0]
            self.first_call_indices = np.searchsorted(self.call_row_indices, self.first_call_indices)
        self.offsets, self.delimiters, self.depths = offsets, delimiters, depths
        self.colons = np.flatnonzero((delimiters == ord(":")) & (depths == 1))
        self.value_ends = np.flatnonzero(((delimiters == ord(",")) & (depths == 1)) | (depths == 0))
        self.is_first_member = delimiters[self.colons - 1] == ord("{")  # whether each member is the first of its call

    def extract_substrings(self, starts: Indices, ends: Indices) -> tuple[Indices, pa.Array]:
        """Return the text between the delimiters indexed by `starts` and `ends`, as ids and distinct strings."""
        bounds = np.zeros(2 * len(starts) + 1, np.int64)
        bounds[1::2], bounds[2::2] = self.offsets[starts] + 1, self.offsets[ends]
        encoded = from_utf8(self._data, bounds).take(np.arange(1, len(bounds), 2)).dictionary_encode()
        return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary

    def extract_names(self, starts: Indices, ends: Indices) -> tuple[Indices, list[str]]:
        """Return the result of `extract_substrings` for `starts` and `ends`, with its JSON strings decoded."""
        ids, strings = self.extract_substrings(starts, ends)
        return ids, [json.loads(string) for string in strings.to_pylist()]


@dataclass(frozen=True)
class ArgumentEntries:
    """One entry per argument of each call. `name_ids` and `value_ids` index `names` and `values`."""

    row_indices: Indices
    call_indices: Indices
    name_ids: Indices
    value_ids: Indices
    names: list[str]
    values: pa.Array  # distinct JSON texts


def get_json_type_ids(values: pa.Array) -> Indices:
    """Return the type of each JSON text in `values`, as an index into `JSON_TYPES`."""
    data, offsets = to_utf8(values)
    types = _TYPE_BY_FIRST_BYTE[data[offsets[:-1]]]
    return types + ((types == 0) & has_flagged_byte((data == ord(".")) | (data == ord("e")), offsets))


class ParsedTargets:
    """The tools and arguments of a chunk of canonical targets: valid JSON with no whitespace and `tool` first.

    Calls are indexed across the chunk. `call_row_indices` and `call_tool_ids` give each call's row and tool, and
    `row_tool_ids` gives the tool of each row's first call. Tool ids index `tool_names`.
    """

    def __init__(self, targets: pa.Array | pa.ChunkedArray) -> None:
        self._structure = structure = JsonStructureIndex(targets)
        self.is_list, self.call_row_indices = structure.is_list, structure.call_row_indices
        colons, ends, is_tool = structure.colons, structure.value_ends, structure.is_first_member
        self.call_tool_ids, self.tool_names = structure.extract_names(colons[is_tool], ends[is_tool])
        self.row_tool_ids = self.call_tool_ids[structure.first_call_indices]

    @cached_property
    def entries(self) -> ArgumentEntries:
        """Return the top-level arguments. They are parsed lazily, because the splitter needs only the tools."""
        structure = self._structure
        colons, ends, members = structure.colons, structure.value_ends, np.flatnonzero(~structure.is_first_member)
        name_ids, names = structure.extract_names(colons[members] - 1, colons[members])
        value_ids, values = structure.extract_substrings(colons[members], ends[members])
        call_indices = members - np.arange(1, len(members) + 1)
        return ArgumentEntries(self.call_row_indices[call_indices], call_indices, name_ids, value_ids, names, values)

    def get_row_tool_pairs(self) -> tuple[Indices, Indices]:
        """Return the row indices and tool ids of the distinct (row, called tool) pairs, in row order."""
        if not self.is_list.any():
            return self.call_row_indices, self.call_tool_ids
        tool_count = len(self.tool_names)
        return np.divmod(get_sorted_unique(self.call_row_indices * tool_count + self.call_tool_ids), tool_count)

    def get_leaf_entries(self) -> ArgumentEntries:
        """Return an entry for each scalar at any depth except tool names, named by the preceding key."""
        structure = self._structure
        if structure.depths.max(initial=0) <= 1:
            return self.entries
        is_colon = structure.delimiters == ord(":")
        starts = np.flatnonzero((np.diff(structure.offsets) > 1) & ~is_colon[1:] & (structure.depths[:-1] > 0))
        colons = np.flatnonzero(is_colon)
        key_ids, names = structure.extract_names(colons - 1, colons)
        name_ids = key_ids[np.searchsorted(colons, starts, side="right") - 1]
        is_argument = name_ids != names.index("tool")
        starts = starts[is_argument]
        value_ids, values = structure.extract_substrings(starts, starts + 1)
        calls = np.cumsum(structure.depths == 0)[starts]
        return ArgumentEntries(self.call_row_indices[calls], calls, name_ids[is_argument], value_ids, names, values)
