"""The decoder's output grammar: its vocabulary, the allowed next tokens, and the conversion to valid tool calls.

The decoder emits tokens and pointers instead of JSON:

    "take the tea to room 12"  =>  deliver  item=TEXT ->tea ->tea  room=NUMBER ->12  END

A tool token starts a call. An argument token assigns a value, which may contain copy slots. A text slot takes two
pointers, to the first and last word of a span, and a number slot takes one.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .preprocessing import TokenizedText

ToolCall = dict[str, Any]
_KeywordChecks = dict[str, Callable[[Any, Any], Any]]

END_TOKEN_ID = 0
# A copy slot is {COPY_SLOT_KEY: kind}. The kind is COPY_TEXT, COPY_LOWERCASE, or the scale factor of a copied number.
COPY_SLOT_KEY = "\x01"  # No argument can contain this character.
COPY_TEXT, COPY_LOWERCASE = "text", "lower"
TEXT_COPY_KINDS = (COPY_TEXT, COPY_LOWERCASE)

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}
_COMMON_CHECKS: _KeywordChecks = {
    "type": lambda value, types: any(
        type(value) in _PYTHON_TYPES[name] or (name == "integer" and type(value) is float and value.is_integer())
        for name in ([types] if isinstance(types, str) else types)
    ),
    "enum": lambda value, members: value in members,
    "const": lambda value, member: value == member,
    "allOf": lambda value, schemas: all(matches_schema(value, schema) for schema in schemas),
    "anyOf": lambda value, schemas: any(matches_schema(value, schema) for schema in schemas),
    "oneOf": lambda value, schemas: sum(matches_schema(value, schema) for schema in schemas) == 1,
    "not": lambda value, schema: not matches_schema(value, schema),
}
_NUMBER_CHECKS: _KeywordChecks = {
    "minimum": lambda value, bound: value >= bound,
    "maximum": lambda value, bound: value <= bound,
    "exclusiveMinimum": lambda value, bound: value > bound,
    "exclusiveMaximum": lambda value, bound: value < bound,
    "multipleOf": lambda value, step: not Fraction(str(value)) % Fraction(str(step)),
}
_CHECKS_BY_TYPE: dict[type, _KeywordChecks] = {
    int: _NUMBER_CHECKS,
    float: _NUMBER_CHECKS,
    str: {
        "minLength": lambda value, length: len(value) >= length,
        "maxLength": lambda value, length: len(value) <= length,
        "pattern": lambda value, pattern: re.search(pattern, value),
    },
    list: {
        "minItems": lambda value, length: len(value) >= length,
        "maxItems": lambda value, length: len(value) <= length,
        "prefixItems": lambda value, schemas: all(map(matches_schema, value, schemas)),
        "uniqueItems": lambda value, unique: not unique or all(value.count(item) == 1 for item in value),
    },
    dict: {
        "properties": lambda value, schemas: all(matches_schema(value[key], schemas.get(key, True)) for key in value),
        "patternProperties": lambda value, schemas: all(
            matches_schema(value[key], schemas[name]) for key in value for name in schemas if re.search(name, key)
        ),
        "required": lambda value, keys: all(key in value for key in keys),
    },
}


def is_copy_slot(value: Any) -> bool:
    return isinstance(value, dict) and COPY_SLOT_KEY in value


def get_copy_slot_kinds(value: Any) -> list[str]:
    """Return the kind of each copy slot in `value`, in depth-first order."""
    if is_copy_slot(value):
        return [value[COPY_SLOT_KEY]]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [kind for item in items for kind in get_copy_slot_kinds(item)]


def fill_copy_slots(value: Any, slot_values: Iterator[Any]) -> Any:
    """Return `value` with each copy slot replaced by the next item of `slot_values`."""
    if is_copy_slot(value):
        return next(slot_values)
    if isinstance(value, dict):
        return {key: fill_copy_slots(item, slot_values) for key, item in value.items()}
    return [fill_copy_slots(item, slot_values) for item in value] if isinstance(value, list) else value


def scale_number(number: Decimal, factor: str) -> int | float:
    """Return `number` times `factor`, as an int if the product is integral."""
    product = number * Decimal(factor)
    return int(product) if product == int(product) else float(product)


def _matches_dependent_keywords(value: Any, schema: dict[str, Any]) -> bool:
    """Check `value` against the keywords of `schema` whose meaning depends on sibling keywords."""
    if "if" in schema and not matches_schema(
        value, schema.get("then" if matches_schema(value, schema["if"]) else "else", True)
    ):
        return False
    if isinstance(value, dict) and "additionalProperties" in schema:
        patterns = schema.get("patternProperties", ())
        matched_keys = {key for key in value for pattern in patterns if re.search(pattern, key)}
        additional_keys = value.keys() - matched_keys - schema.get("properties", {}).keys()
        return all(matches_schema(value[key], schema["additionalProperties"]) for key in additional_keys)
    if not isinstance(value, list):
        return True
    if "contains" in schema:
        count = sum(matches_schema(item, schema["contains"]) for item in value)
        if not schema.get("minContains", 1) <= count <= schema.get("maxContains", count):
            return False
    return all(matches_schema(item, schema.get("items", True)) for item in value[len(schema.get("prefixItems", ())) :])


def matches_schema(value: Any, schema: Any) -> bool:
    """Return whether `value` satisfies `schema`, without `jsonschema`, which an export does not require.

    Only keywords that a copied value can violate are checked. All other values come from validated training rows.
    """
    if isinstance(schema, bool):
        return schema
    checks = _COMMON_CHECKS | _CHECKS_BY_TYPE.get(type(value), {})
    is_valid = all(checks[keyword](value, rule) for keyword, rule in schema.items() if keyword in checks)
    return is_valid and _matches_dependent_keywords(value, schema)


class OutputVocabulary:
    """Token ids: END, then `tools`, then the (name, value) pairs of `arguments`. A pointer to word N is `size` + N."""

    def __init__(self, tools: Sequence[str], arguments: Sequence[Sequence[Any]]) -> None:
        self.tool_tokens = dict(enumerate(tools, start=1))
        self.argument_tokens = {token: (arg, value) for token, (arg, value) in enumerate(arguments, 1 + len(tools))}
        self.copy_slots = {
            token: tuple(get_copy_slot_kinds(value)) for token, (_, value) in self.argument_tokens.items()
        }
        self.text_copy_tokens = {
            token for token, kinds in self.copy_slots.items() if COPY_TEXT in kinds or COPY_LOWERCASE in kinds
        }
        # The tagger labels each word with the argument token that copies it. Tag 0 is for all other words.
        self.tag_ids = {token: tag for tag, token in enumerate(filter(self.copy_slots.get, self.argument_tokens), 1)}
        self.size = 1 + len(tools) + len(arguments)


class BeamHypothesis(NamedTuple):
    """A partially decoded sequence of calls."""

    output_ids: tuple[int, ...] = ()
    tool_names: tuple[str, ...] = ()  # The last one is the current call's.
    assigned_args: frozenset[str] = frozenset()  # arguments of the current call
    pending_slots: tuple[str, ...] = ()  # kinds of the last argument token's unfilled copy slots
    span_start: int | None = None  # first word index of a span whose end pointer is next
    cursor: int = -1  # word index of the last pointer
    copied_indices: frozenset[int] = frozenset()  # word indices that the current call has copied
    tag_id: int = 0  # tag of the last argument token
    copied_spans: tuple[tuple[int, int, int], ...] = ()  # (first index, last index, tag) of each copied value


@dataclass(frozen=True)
class DecodingConstraints:
    """Restricts decoding to calls that `tools`, the entry of that name in caller.json, allows.

    Each tool has `parameters` (a JSON Schema), `role`, `fields` (argument tokens) and `pointed` (float arguments).
    """

    vocabulary: OutputVocabulary
    tools: Mapping[str, Mapping[str, Any]]
    max_calls: int
    _token_cache: dict[tuple[Any, ...], np.ndarray] = field(default_factory=dict, init=False, compare=False)

    def _list_next_tokens(self, tool_name: str | None, assigned_args: frozenset[str], is_last_call: bool) -> list[int]:
        tool_tokens, argument_tokens = self.vocabulary.tool_tokens, self.vocabulary.argument_tokens
        if tool_name is None:
            return list(tool_tokens)
        tool = self.tools[tool_name]
        tokens = [token for token in tool["fields"] if argument_tokens[token][0] not in assigned_args]
        if assigned_args.issuperset(tool["parameters"].get("required", ())):
            tokens.append(END_TOKEN_ID)
            if not is_last_call and tool["role"] != "none":
                tokens += [token for token, name in tool_tokens.items() if self.tools[name]["role"] != "none"]
        return tokens

    def get_allowed_tokens(self, hypothesis: BeamHypothesis, text: TokenizedText) -> np.ndarray:
        """Return the ids of the tokens, or of the pointers into `text`, that may extend `hypothesis`."""
        if not hypothesis.pending_slots:
            tool_names = hypothesis.tool_names
            key = (tool_names[-1] if tool_names else None, hypothesis.assigned_args, len(tool_names) >= self.max_calls)
            if key not in self._token_cache:
                self._token_cache[key] = np.array(self._list_next_tokens(*key), np.int64)
            return self._token_cache[key]
        copied_indices = hypothesis.copied_indices
        if hypothesis.span_start is not None:
            end = min((index for index in copied_indices if index > hypothesis.span_start), default=len(text.words))
            word_indices: Sequence[int] = range(hypothesis.span_start, end)
        elif hypothesis.pending_slots[0] in TEXT_COPY_KINDS:
            word_indices = [index for index in range(len(text.words)) if index not in copied_indices]
        else:
            word_indices = [number.first_index for number in text.numbers if number.first_index not in copied_indices]
        return np.array(word_indices, np.int64) + self.vocabulary.size

    def append_token(self, hypothesis: BeamHypothesis, token: int) -> BeamHypothesis:
        """Return `hypothesis` extended by `token`, which is a vocabulary id or a pointer."""
        output_ids, word_index = (*hypothesis.output_ids, token), token - self.vocabulary.size
        if token in self.vocabulary.tool_tokens:
            names = (*hypothesis.tool_names, self.vocabulary.tool_tokens[token])
            return BeamHypothesis(output_ids, names, cursor=hypothesis.cursor, copied_spans=hypothesis.copied_spans)
        if token in self.vocabulary.argument_tokens:
            args = hypothesis.assigned_args | {self.vocabulary.argument_tokens[token][0]}
            slots, tag_id = self.vocabulary.copy_slots[token], self.vocabulary.tag_ids.get(token, 0)
            return hypothesis._replace(output_ids=output_ids, assigned_args=args, pending_slots=slots, tag_id=tag_id)
        if token == END_TOKEN_ID:
            return hypothesis._replace(output_ids=output_ids)
        if hypothesis.span_start is None and hypothesis.pending_slots[0] in TEXT_COPY_KINDS:
            return hypothesis._replace(output_ids=output_ids, span_start=word_index, cursor=word_index)
        first_index = word_index if hypothesis.span_start is None else hypothesis.span_start
        return hypothesis._replace(
            output_ids=output_ids,
            pending_slots=hypothesis.pending_slots[1:],
            span_start=None,
            cursor=word_index,
            copied_indices=hypothesis.copied_indices.union(range(first_index, word_index + 1)),
            copied_spans=(*hypothesis.copied_spans, (first_index, word_index, hypothesis.tag_id)),
        )

    def decode_calls(self, output_ids: Sequence[int], text: TokenizedText) -> list[ToolCall] | None:
        """Convert `output_ids` to calls. Return None if a value copied from `text` violates its schema."""
        calls: list[ToolCall] = []
        tokens = iter(output_ids)

        def read_slot_value(kind: str) -> Any:
            index = next(tokens) - self.vocabulary.size
            if kind not in TEXT_COPY_KINDS:
                return scale_number(next(number.value for number in text.numbers if number.first_index == index), kind)
            span_text = text.words.get_span_text(index, next(tokens) - self.vocabulary.size)
            return span_text.lower() if kind == COPY_LOWERCASE else span_text

        for token in tokens:
            if token in self.vocabulary.tool_tokens:
                calls.append({"tool": self.vocabulary.tool_tokens[token]})
            elif token != END_TOKEN_ID:
                arg, value = self.vocabulary.argument_tokens[token]
                calls[-1][arg] = fill_copy_slots(value, map(read_slot_value, self.vocabulary.copy_slots[token]))
        completed_calls = [self.complete_call(call) for call in calls]
        return None if None in completed_calls else [call for call in completed_calls if call]

    def complete_call(self, call: ToolCall) -> ToolCall | None:
        """Return `call` with defaults added and arguments in declared order, or None if it violates its schema."""
        tool, completed_call = self.tools[call["tool"]], {"tool": call["tool"]}
        for arg, schema in tool["parameters"].get("properties", {}).items():
            if arg in call:
                value = call[arg]
                if isinstance(value, str) and value not in schema.get("enum", [value]):
                    # Ignore case: a sentence-initial "Kitchen" is the enum member "kitchen".
                    value = next((item for item in schema["enum"] if str(item).casefold() == value.casefold()), value)
                if not matches_schema(value, schema):
                    return None
                completed_call[arg] = float(value) if type(value) is int and arg in tool["pointed"] else value
            elif "default" in schema:
                completed_call[arg] = schema["default"]
            elif arg in tool["parameters"].get("required", ()):
                return None
        return completed_call
