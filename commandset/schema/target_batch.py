"""Columnar canonicalization and serialization of a chunk of targets.

Calls with the same tool and keys have the same shape, and differ only in their values. `canonicalize_target` resolves
the key order, defaults and missing arguments for one call per shape. The other calls are assembled from fragments of
that result and their own values, without conversion to Python objects.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError
from commandset.limits import MAX_ROW_CHARACTERS
from commandset.schema.argument_table import JsonStructureIndex
from commandset.schema.json_values import canonicalize_value, parse_json, to_json
from commandset.schema.string_columns import (
    ColumnLike,
    as_mask,
    as_string_array,
    join_segments,
    make_elementwise,
    matches_pattern,
    parse_json_column,
    to_json_strings,
    transform_where,
    validate_strings,
)
from commandset.schema.target import NESTED_ARGUMENT_KEYS, SEQUENCE_TOOL_NAME, canonicalize_target, parse_target
from commandset.schema.tool import Tool, get_tool_role
from commandset.utils.arrays import Indices, from_utf8, group_indices_by_label, join_elementwise
from commandset.utils.row_schema import validate_string

_MIN_CALLS_PER_SHAPE = 3  # With fewer calls, canonicalizing them one at a time is faster.
_SAMPLE_STRIDE, _MAX_SAMPLED_SHAPES = 500, 12
_JSON_WHITESPACE = " \t\n\r"
_WHITESPACE = f"[{_JSON_WHITESPACE}]*"
_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'


def _build_nested_pattern(levels: int) -> str:
    inner = f"|{_build_nested_pattern(levels - 1)}" if levels > 1 else ""
    return rf'[\[{{](?:{_STRING}|[^"\\\[\]{{}}]{inner})*[\]}}]'


# These patterns only delimit the values. Each value is validated as JSON when it is rewritten.
_VALUE = rf"(?:{_STRING}|[-+.\w]+|{_build_nested_pattern(3)})"
_MEMBER = rf"{_WHITESPACE}{_STRING}{_WHITESPACE}:{_WHITESPACE}{_VALUE}{_WHITESPACE}"
CALL_PATTERN = rf"\{{{_MEMBER}(?:,{_MEMBER})*\}}"
_TARGET_PATTERN = (
    rf"{CALL_PATTERN}|\[{_WHITESPACE}{CALL_PATTERN}(?:{_WHITESPACE},{_WHITESPACE}{CALL_PATTERN})*{_WHITESPACE}\]"
)
# Python round-trips a decimal of up to 15 digits, unless it is very small or has a trailing zero.
_DECIMAL = r"0\.0{0,3}[1-9](?:\d{0,13}[1-9])?|[1-9]\d{0,6}\.\d{0,7}[1-9]"
_CANONICAL_SCALAR = rf'"[^"\\\x00-\x1f]*"|true|false|null|0|-?(?:[1-9]\d{{0,18}}|{_DECIMAL})'
_INTEGRAL_FLOAT = r"^(-?[1-9]\d{0,14})\.0+$"
_COERCED_KEY = r'[{,]"(?:-?[0-9I]|true"|false"|null"|NaN")[^"]*"?:'


def canonicalize_targets(targets: ColumnLike, tools: Mapping[str, Tool]) -> pa.Array:
    """Apply `canonicalize_target` to `targets` (JSON texts or values), with null for each that it rejects."""
    encoded = _as_json(targets).dictionary_encode()
    texts = encoded.dictionary
    canonical = transform_where(texts, ~are_canonical(texts, tools), partial(_rewrite_targets, tools=tools))
    return canonical.take(encoded.indices)


def are_canonical(texts: pa.Array, tools: Mapping[str, Tool]) -> np.ndarray:
    """Return which `texts` are already canonical, as a build's are. Only shapes found in a sample are detected."""
    shapes = set()
    for text in texts.take(np.arange(0, len(texts), _SAMPLE_STRIDE)[1:]).to_pylist():
        with suppress(InputError):
            if len(text) < 300 and text[:1] == "{" and canonicalize_target(text, {}) == text:
                (_, name), *members = (call := json.loads(text)).items()
                if name not in tools and call.keys().isdisjoint(NESTED_ARGUMENT_KEYS):
                    keys = (re.escape(f",{to_json(key)}:") + f"(?:{_CANONICAL_SCALAR})" for key, _ in members)
                    shapes.add(re.escape('{"tool":' + to_json(name)) + "".join(keys) + r"\}")
    if not 0 < len(shapes) <= _MAX_SAMPLED_SHAPES:
        return np.zeros(len(texts), bool)
    return matches_pattern(texts, "|".join(shapes)) & as_mask(pc.equal(validate_strings(texts), texts))


def _rewrite_targets(texts: pa.Array, tools: Mapping[str, Tool]) -> pa.Array:
    trimmed = pc.ascii_trim(texts, _JSON_WHITESPACE)
    is_batchable = matches_pattern(trimmed, _TARGET_PATTERN) & _is_within_size_limit(texts)
    canonical = pa.nulls(len(texts), pa.string())
    if is_batchable.any():
        batch = _CallBatch(trimmed.filter(is_batchable), tools)
        canonical = transform_where(canonical, is_batchable, lambda _: batch.build_targets())
    needs_fallback = ~_is_within_size_limit(canonical)  # This includes the nulls.
    canonicalize_each = make_elementwise(lambda text: canonicalize_target(text, tools))
    return transform_where(canonical, needs_fallback, lambda _: canonicalize_each(texts.filter(needs_fallback)))


def _is_within_size_limit(strings: pa.Array) -> np.ndarray:
    return as_mask(pc.less_equal(pc.binary_length(strings), MAX_ROW_CHARACTERS))


def _as_json(targets: ColumnLike) -> pa.Array:
    if isinstance(targets, pa.Array):
        return targets
    rows = [row for row, target in enumerate(targets) if not isinstance(target, str)]
    texts = list(targets)
    for row, text in zip(rows, serialize_values([targets[row] for row in rows]), strict=True):
        texts[row] = text
    return as_string_array(texts)


def serialize_values(values: Sequence[Any]) -> list[str | None]:
    """Return each of `values` as equivalent JSON text, or None if `canonicalize_value` rejects it."""
    # One encoder call is several times faster than many, so the values are separated by a reserved character.
    interleaved: list[Any] = ["\0"] * (2 * len(values) - 1)
    interleaved[::2] = values
    texts: list[Any] = []
    with suppress(ValueError, TypeError, RecursionError):
        serialized = json.dumps(interleaved, ensure_ascii=False, separators=(",", ":"), default=canonicalize_value)
        texts = serialized[1:-1].split(',"\\u0000",')
    if len(texts) != len(values):
        return list(map(_try_serialize_value, values))
    # The encoder coerces a key such as 4 or None to a string, whereas `canonicalize_value` rejects it.
    strings = as_string_array(texts)
    is_valid = _is_within_size_limit(strings) & ~as_mask(pc.match_substring_regex(strings, _COERCED_KEY))
    for row in np.flatnonzero(~is_valid).tolist():
        texts[row] = _try_serialize_value(values[row])
    return texts


def _try_serialize_value(value: Any) -> str | None:
    with suppress(InputError):
        return to_json(canonicalize_value(value))
    return None


def _canonicalize_values(texts: pa.Array) -> pa.Array:
    """Apply `canonicalize_value` to the JSON `texts` and return JSON texts, with null for each that it rejects."""
    texts = pc.ascii_trim(texts, _JSON_WHITESPACE)
    is_scalar = matches_pattern(texts, _CANONICAL_SCALAR)
    return transform_where(transform_where(texts, is_scalar, validate_strings), ~is_scalar, _rewrite_values)


def _rewrite_values(texts: pa.Array) -> pa.Array:
    is_string, is_integral = as_mask(pc.starts_with(texts, '"')), matches_pattern(texts, _INTEGRAL_FLOAT)
    texts = transform_where(
        texts, is_string, lambda subset: to_json_strings(validate_strings(as_string_array(parse_json_column(subset))))
    )
    texts = transform_where(
        texts, is_integral, lambda subset: pc.replace_substring_regex(subset, _INTEGRAL_FLOAT, r"\1")
    )
    rewrite = make_elementwise(lambda text: to_json(canonicalize_value(parse_json(text))))
    return transform_where(texts, ~is_string & ~is_integral, rewrite)


class _CallBatch:
    """The calls of targets that match `_TARGET_PATTERN`. Each call is rewritten as a list of fragment ids.

    The fragments are the distinct values, followed by the literal text that goes between values.
    """

    def __init__(self, targets: pa.Array, tools: Mapping[str, Tool]) -> None:
        self._tools = tools
        self._structure = structure = JsonStructureIndex(targets)
        self._key_ids, self._keys = structure.extract_names(structure.colons - 1, structure.colons)
        self._value_ids, values = structure.extract_substrings(structure.colons, structure.value_ends)
        self._values = _canonicalize_values(values)
        self._is_invalid = as_mask(self._values.is_null())
        self._literals: list[str | None] = []

    def build_targets(self) -> pa.Array:
        """Return the canonical targets, with null for each that is invalid or needs more than its values rewritten."""
        structure = self._structure
        bounds = np.append(np.flatnonzero(structure.is_first_member), len(self._key_ids))
        is_tool = np.array([key == "tool" for key in self._keys])[self._key_ids]
        tokens = np.where(is_tool, len(self._keys) + self._value_ids, self._key_ids).astype(np.int32)
        shapes = from_utf8(tokens.view(np.uint8), 4 * bounds).view(pa.binary()).dictionary_encode()
        groups, matrices = group_indices_by_label(shapes.indices.to_numpy()), []
        for _, calls in groups:
            members = bounds[calls, None] + np.arange(bounds[calls[0] + 1] - bounds[calls[0]])
            matrix = self._build_fragment_ids(
                [self._keys[key_id] for key_id in self._key_ids[members[0]]], self._value_ids[members]
            )
            matrices.append(np.full((len(calls), 1), self._add_literal(None)) if matrix is None else matrix)
        fragments = pa.concat_arrays([self._values, pa.array(self._literals, pa.string())])
        fragments = fragments.take(np.concatenate([matrix.ravel() for matrix in matrices]))
        sizes = np.repeat([matrix.shape[1] for matrix in matrices], [len(matrix) for matrix in matrices])
        calls = join_segments(fragments, np.append(0, np.cumsum(sizes)), "")
        if len(groups) > 1:
            calls = calls.take(np.argsort(np.concatenate([indices for _, indices in groups]), kind="stable"))
        return calls if len(calls) == len(structure.is_list) else self._join_calls(calls)

    def _join_calls(self, calls: pa.Array) -> pa.Array:
        bounds = np.append(self._structure.first_call_indices, len(calls))
        is_list = np.diff(bounds) > 1
        # A no-action call cannot be one of several calls.
        names = pc.list_element(pc.split_pattern(calls.fill_null('"""'), '"', max_splits=4), 3)
        no_action_names = [name for name in names.unique().to_pylist() if self._can_be_no_action(name)]
        is_no_action = as_mask(pc.is_in(names, pa.array(no_action_names, pa.string())))
        calls = pc.if_else(is_no_action & is_list[self._structure.call_row_indices], None, calls)
        targets = join_segments(calls, bounds, ",")
        return transform_where(targets, is_list, lambda subset: join_elementwise("[", subset, "]"))

    def _can_be_no_action(self, escaped_name: str) -> bool:
        return "\\" in escaped_name or get_tool_role(escaped_name, self._tools) == "none"

    def _add_literal(self, text: str | None) -> int:
        self._literals.append(text)
        return len(self._values) + len(self._literals) - 1

    def _build_fragment_ids(self, keys: list[str], value_ids: Indices) -> Indices | None:
        """Return the fragment ids of the calls of one shape. `value_ids` has a row per call and a column per key."""
        if len(value_ids) < _MIN_CALLS_PER_SHAPE:
            return None
        if "tool" not in keys or len(set(keys)) < len(keys) or not set(keys).isdisjoint(NESTED_ARGUMENT_KEYS):
            return None
        name = json.loads(self._values[value_ids[0, keys.index("tool")]].as_py() or "null")
        if not isinstance(name, str) or name == SEQUENCE_TOOL_NAME:
            return None
        columns, is_valid = dict(zip(keys, value_ids.T, strict=True)), ~self._is_invalid[value_ids].any(axis=1)
        for key in keys if name in self._tools else ():
            if key != "tool":
                columns[key], matches_schema = self._validate_column(self._tools[name], key, columns[key])
                is_valid &= matches_schema
        if not is_valid.any():
            return None
        try:
            example = dict(zip(keys, parse_json_column(self._values.take(value_ids[is_valid.argmax()])), strict=True))
            reference = json.loads(canonicalize_target(example, self._tools))
        except InputError:
            return None
        if not reference.keys() >= set(keys):  # A key was not in NFC.
            return None
        fragment_ids, literal = [], "{"
        for key, value in reference.items():
            literal += f"{to_json(key)}:"
            if key == "tool" or key not in columns:
                literal += f"{to_json(value)},"
            else:
                fragment_ids += [np.full(len(value_ids), self._add_literal(literal)), columns[key]]
                literal = ","
        fragment_ids.append(np.where(is_valid, self._add_literal(literal[:-1] + "}"), self._add_literal(None)))
        return np.column_stack(fragment_ids)

    def _validate_column(self, tool: Tool, arg: str, column: Indices) -> tuple[Indices, np.ndarray]:
        """Return the fragment id of each value in `column` as `arg` serializes it, and whether it is valid."""
        fragment_ids, inverse = np.unique(column, return_inverse=True)
        values = parse_json_column(self._values.take(fragment_ids).fill_null("null"))
        is_valid = np.ones(len(fragment_ids), bool)
        for index, value in enumerate(() if tool.can_skip_validation(arg, values) else values):
            try:
                if (validated := tool.validate_argument(arg, value)) is not value:
                    fragment_ids[index] = self._add_literal(to_json(validated))
            except InputError:
                is_valid[index] = False
        return fragment_ids[inverse], is_valid[inverse]


def serialize_targets(
    tool: Tool, columns: Mapping[str, pa.Array], row_count: int, tools: Mapping[str, Tool]
) -> pa.Array:
    """Serialize `row_count` calls of `tool` from `columns`, the JSON texts of values from `Tool.validate_argument`.

    An argument whose column is null or absent takes its default.
    """
    defaults = {arg: to_json(value) for arg, value in tool.defaults.items()}
    fragments = ['{"tool":' + to_json(tool.name)]
    for arg in tool.args:
        key, default = f",{to_json(arg)}:", defaults.get(arg)
        if arg not in columns:
            fragments[-1] += key + default if default else ""
        elif default or not columns[arg].null_count:
            fragments[-1] += key
            fragments += [columns[arg].fill_null(default) if default else columns[arg], ""]
        else:
            fragments += [join_elementwise(key, columns[arg]).fill_null(""), ""]
    fragments[-1] += "}"
    targets = join_elementwise(*fragments) if columns else pa.repeat(pa.scalar(fragments[0]), row_count)
    for target in targets.filter(pc.greater(pc.binary_length(targets), MAX_ROW_CHARACTERS)).to_pylist():
        validate_string(target, "target")
    if tool.name == SEQUENCE_TOOL_NAME:  # Its values may be calls, which must match their own schemas.
        for target in targets.unique().to_pylist():
            parse_target(target, tools)
    return targets
