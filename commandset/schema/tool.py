"""The `Tool` class, and validation of argument values against JSON Schema."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, Literal, Self

from commandset.errors import InputError, quote_value, suggest_name
from commandset.schema.json_values import canonicalize_value, describe_value, to_json

NO_ACTION = "none"  # A tool with this name, in any letter case, has the role "none".
ToolRole = Literal["none", "stop"]
# The sets or ranges of integers to serialize as floats, each with its path of object keys within the argument.
IntegralFloats = tuple[tuple[tuple[str, ...], Container[int]], ...]

_ANNOTATION_KEYWORDS = {"default", "description", "title", "examples"}
_INTERVAL_KEYWORDS = {"type", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"}
# The members of each `enum`, keyed by the list's id. The list is retained so that its id is not reused.
_ENUM_CACHE: dict[int, tuple[list[Any], frozenset[str]]] = {}


def get_constraints(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Return `schema` without its annotation keywords."""
    return {keyword: value for keyword, value in schema.items() if keyword not in _ANNOTATION_KEYWORDS}


def is_interval_schema(schema: Mapping[str, Any]) -> bool:
    """Return whether `schema` accepts every value that lies, by magnitude or length, between two valid values."""
    return get_constraints(schema).keys() <= _INTERVAL_KEYWORDS


def find_schema_error(schema: Mapping[str, Any]) -> str | None:
    """Return a message with a hint if `schema` is not a valid JSON Schema, or else None."""
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        if "type" in error.absolute_path and isinstance(error.instance, str):
            types = "string, integer, number, boolean, array, object and null"
            return f"{describe_value(error.instance)} is not a type. The types are {types}."
        return f"{error.message[:200]}. Correct it."
    return None


def _get_enum_set(members: list[Any]) -> frozenset[str]:
    if not (entry := _ENUM_CACHE.get(id(members))):
        if len(_ENUM_CACHE) >= 10_000:
            _ENUM_CACHE.clear()
        entry = _ENUM_CACHE[id(members)] = (members, frozenset(map(to_json, map(canonicalize_value, members))))
    return entry[1]


@cache  # Creating the class takes a millisecond, and a public dataset has ten thousand arguments.
def _get_validator_class() -> Any:
    from jsonschema import Draft202012Validator, ValidationError, validators

    def validate_enum(validator: Any, members: list[Any], value: Any, _: Any) -> Iterator[Exception]:
        # jsonschema scans the list for every value, which is quadratic for long lists.
        if to_json(value) not in _get_enum_set(members):
            yield ValidationError(f"{describe_value(value)} is not one of {describe_value(members)}")

    def validate_multiple_of(validator: Any, step: float, value: Any, _: Any) -> Iterator[Exception]:
        # jsonschema divides binary floats, so it rejects 0.3 as a multiple of 0.1.
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
            yield ValidationError(f"{value} is not a multiple of {step}")

    return validators.extend(Draft202012Validator, {"enum": validate_enum, "multipleOf": validate_multiple_of})


def create_validator(schema: Mapping[str, Any]) -> Callable[[Any], str | None]:
    """Return a function that maps a canonical value to its first violation of `schema`, or to None if valid."""
    from referencing import Registry

    # The empty registry prevents network access through a `$ref`.
    validator = _get_validator_class()(schema, registry=Registry())
    return lambda value: next((error.message[:200] for error in validator.iter_errors(value)), None)


def _restore_integral_floats(value: Any, floats: IntegralFloats, keys: tuple[str, ...] = ()) -> Any:
    if isinstance(value, dict):
        return {key: _restore_integral_floats(item, floats, (*keys, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_restore_integral_floats(item, floats, keys) for item in value]
    is_float = type(value) is int and any(path == keys and value in numbers for path, numbers in floats)
    return float(value) if is_float else value


@dataclass(frozen=True)
class Tool:
    """A tool definition. `args` maps each argument to its JSON Schema, in the order that targets use."""

    name: str
    description: str = ""
    args: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    role: ToolRole | None = None  # Read it with `get_tool_role`, which also handles undeclared tools.
    # An integral value is serialized as 1, unless the spec gives it to that argument as 1.0. Those values are
    # recorded here, so that each has one serialization regardless of its source.
    integral_floats: Mapping[str, IntegralFloats] = field(default_factory=dict)

    @classmethod
    def from_schema(
        cls, name: str, parameters: Mapping[str, Any], description: str = "", role: ToolRole | None = None
    ) -> Self:
        """Create a tool from `parameters`, the JSON Schema of the object that contains its arguments."""
        required = tuple(parameters.get("required", ()))
        return cls(name, description, parameters.get("properties", {}), required, role)

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": dict(self.args),
            "required": list(self.required),
            "additionalProperties": False,
        }

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Return the default of each argument that has one, in the form that targets use."""
        declared = {arg: schema["default"] for arg, schema in self.args.items() if "default" in schema}
        return {arg: self._restore_floats(arg, canonicalize_value(value)) for arg, value in declared.items()}

    @cached_property
    def _validators(self) -> dict[str, Callable[[Any], str | None]]:
        return {arg: create_validator(schema) for arg, schema in self.args.items()}

    @cached_property
    def _valid_values(self) -> set[tuple[str, type, Any]]:
        return set()

    def _restore_floats(self, arg: str, value: Any) -> Any:
        return _restore_integral_floats(value, self.integral_floats[arg]) if arg in self.integral_floats else value

    def validate_argument(self, arg: str, value: Any) -> Any:
        """Validate the canonical `value` against the schema of `arg`, and return it in the form that targets use."""
        if arg not in self.args:
            raise InputError(
                f"{quote_value(self.name)} has no argument {quote_value(arg)}. {suggest_name(arg, self.args)}"
            )
        key = (arg, type(value), to_json(value) if isinstance(value, list | dict) else value)
        if key not in self._valid_values:
            if problem := self._validators[arg](value):
                raise InputError(
                    f"argument {quote_value(arg)} of {quote_value(self.name)} violates its schema: {problem}. "
                    "Change the value or the schema."
                )
            if len(self._valid_values) < 100_000:
                self._valid_values.add(key)
        return self._restore_floats(arg, value)

    def has_interval_schema(self, arg: str) -> bool:
        """Return whether every value of `arg` between two valid ones of its type passes validation unchanged."""
        return arg in self.args and is_interval_schema(self.args[arg]) and arg not in self.integral_floats

    def can_skip_validation(self, arg: str, values: Sequence[Any]) -> bool:
        """Return whether the extremes of the canonical `values` prove that all are valid for `arg` and unchanged."""
        types = set(map(type, values))
        if not self.has_interval_schema(arg) or types not in ({str}, {int}, {float}, {int, float}):
            return False
        sort_key: Any = len if types == {str} else None
        # A fraction may lie between two valid integers, and still be invalid for an integer argument.
        fractions = (value for value in values if type(value) is float and value % 1)
        try:
            for value in (min(values, key=sort_key), max(values, key=sort_key), next(fractions, values[0])):
                self.validate_argument(arg, value)
        except InputError:
            return False
        return True

    def complete_arguments(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Return the validated `arguments` in declaration order, with defaults filled in."""
        values = self.defaults | {arg: self.validate_argument(arg, value) for arg, value in arguments.items()}
        for arg in self.required:
            if arg not in values:
                raise self.create_missing_argument_error(arg)
        return {arg: values[arg] for arg in self.args if arg in values}

    def create_missing_argument_error(self, arg: str) -> InputError:
        return InputError(
            f"{quote_value(self.name)} needs the argument {quote_value(arg)}. "
            "Give it a value, or declare a `default` or `optional: true` for it."
        )


def get_tool_role(name: str, tools: Mapping[str, Tool]) -> ToolRole | None:
    declared = tools[name].role if name in tools else None
    return declared or ("none" if name.casefold() == NO_ACTION else None)


def get_no_action_tool(tools: Mapping[str, Tool]) -> str:
    """Return the name of the tool in `tools` whose role is "none", or else `NO_ACTION`."""
    return next((name for name in tools if get_tool_role(name, tools) == "none"), NO_ACTION)


def to_word_phrase(name: str) -> str:
    """Convert the identifier `name` to words: `lights_on`, `LightsOn` and `lights.on` become "lights on"."""
    phrase = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\s_./:-]+", " ", name)
    return phrase.strip().lower() or name.strip()
