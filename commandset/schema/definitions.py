"""Conversion of OpenAI, Anthropic, MCP, pydantic, Gemini, xLAM and BFCL tool definitions to `Tool` objects.

An unknown keyword or type name allows any value, as in JSON Schema.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from commandset.errors import InputError, quote_value
from commandset.limits import MAX_NESTING, MAX_SPEC_VALUES
from commandset.schema.json_values import canonicalize_value, describe_value, parse_json
from commandset.schema.tool import Tool, create_validator, find_schema_error
from commandset.utils.row_schema import validate_string

JsonSchema = dict[str, Any]

_TYPE_ALIASES = {
    "string": "string str char",
    "integer": "integer int long short byte bigint",
    "number": "number float double",
    "boolean": "boolean bool",
    "array": "array list tuple set arraylist",
    "object": "object dict hashmap",
    "null": "null none",
}
_TYPE_BY_ALIAS = {alias: json_type for json_type, aliases in _TYPE_ALIASES.items() for alias in aliases.split()}
_TYPE_HINT_PATTERN = re.compile(r"\s*(\w+)\s*(?:\[(.*)\])?\s*(,.*)?", re.DOTALL)  # as in "List[int], optional"
_PRESERVED_KEYWORDS = (
    *("description", "default", "enum", "const", "examples", "format", "pattern", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
)
_SUBSCHEMA_LIST_KEYWORDS = ("anyOf", "oneOf", "allOf", "prefixItems")
_WRAPPER_KEYS = ("result", "tools", "functions", "function", "functionDeclarations", "function_declarations")
_SCHEMA_KEYS = ("parameters", "inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema")


def _parse_type_name(name: Any) -> JsonSchema:
    match = _TYPE_HINT_PATTERN.fullmatch(name) if isinstance(name, str) else None
    if not match:
        return {}
    outer, inner = match[1].lower(), match[2] or ""
    item_type = _TYPE_BY_ALIAS.get(inner.strip().lower())
    if outer == "optional":
        return _make_nullable({"type": item_type}) if item_type else {}
    json_type = _TYPE_BY_ALIAS.get(outer)
    if json_type == "array" and item_type:
        return {"type": "array", "items": {"type": item_type}}
    return {"type": json_type} if json_type else {}


def get_declared_types(schema: Mapping[str, Any]) -> list[str]:
    types = schema.get("type", [])
    return types if isinstance(types, list) else [types]


def get_json_type(value: Any) -> str:
    """Return the JSON Schema type name of the canonical `value`."""
    return _TYPE_BY_ALIAS.get(type(value).__name__, "null")


def merge_types(types: Iterable[str]) -> str | list[str]:
    """Return the shortest `type` value that allows all of `types`."""
    types = list(dict.fromkeys(types))
    types = [name for name in types if name != "integer" or "number" not in types]
    return types if len(types) > 1 else types[0]


def _make_nullable(schema: JsonSchema) -> JsonSchema:
    schema = dict(schema)
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    for keyword, null in (("enum", None), ("anyOf", {"type": "null"}), ("oneOf", {"type": "null"})):
        if isinstance(schema.get(keyword), list) and null not in schema[keyword]:
            schema[keyword] = [*schema[keyword], null]
    if "type" in schema and "null" not in get_declared_types(schema):
        schema["type"] = [*get_declared_types(schema), "null"]
    return schema


def is_marked_optional(raw_schema: Any) -> bool:
    """Return whether an argument's `raw_schema` marks it as optional in any supported dialect."""
    raw_schema = raw_schema if isinstance(raw_schema, Mapping) else {"type": raw_schema}
    return (
        raw_schema.get("default") is not None
        or raw_schema.get("optional") in (True, "True", "true")
        or raw_schema.get("required") is False
        or bool(re.search(r"optional|default", str(raw_schema.get("type")), re.IGNORECASE))
    )


class SchemaNormalizer:
    """Converts vendor schemas to JSON Schema with standard types and no `$ref`. References resolve in `document`."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self._document = document
        self._subschema_count = 0

    def normalize_schema(self, raw_schema: Any, refs: tuple[str, ...] = (), depth: int = 0) -> JsonSchema:
        """Normalize `raw_schema`. `refs` are the references being expanded, for cycle detection."""
        self._subschema_count += 1
        if depth > MAX_NESTING // 3 or self._subschema_count > MAX_SPEC_VALUES // 10:
            raise InputError(
                f"with each `$ref` expanded, the schema exceeds the limit of {MAX_NESTING // 3} levels or "
                f"{MAX_SPEC_VALUES // 10:,} subschemas. Simplify it."
            )
        if isinstance(raw_schema, str):
            return _parse_type_name(raw_schema)
        if not isinstance(raw_schema, Mapping):
            return {"not": {}} if raw_schema is False else {}
        # Arrow pads every object with the keys of all the others, with null values.
        raw_schema = {key: value for key, value in raw_schema.items() if value is not None}
        schema = self._resolve_reference(raw_schema["$ref"], refs, depth) if "$ref" in raw_schema else {}
        schema |= self._normalize_type(raw_schema)
        schema |= {keyword: raw_schema[keyword] for keyword in _PRESERVED_KEYWORDS if keyword in raw_schema}
        for bound in ("Minimum", "Maximum"):  # In old drafts, the exclusive keywords are flags on the bound.
            is_flag = isinstance(schema.get(f"exclusive{bound}"), bool)
            if is_flag and schema.pop(f"exclusive{bound}") and bound.lower() in schema:
                schema[f"exclusive{bound}"] = schema.pop(bound.lower())
        schema |= self._normalize_subschemas(raw_schema, refs, depth + 1)
        for keyword in ("anyOf", "oneOf", "allOf"):
            branches = [branch for branch in schema.get(keyword, ()) if branch != {"type": "null"}]
            if len(branches) == 1:
                is_nullable = len(schema.pop(keyword)) > 1
                schema = (_make_nullable(branches[0]) if is_nullable else branches[0]) | schema
        is_nullable = raw_schema.get("nullable") is True or "null" in get_declared_types(schema)
        return _make_nullable(schema) if is_nullable else schema

    def _normalize_type(self, raw_schema: Mapping[str, Any]) -> JsonSchema:
        if not isinstance(raw_schema.get("type"), list):
            return _parse_type_name(raw_schema.get("type"))
        types = [_TYPE_BY_ALIAS.get(str(name).lower()) for name in raw_schema["type"]]
        return {"type": list(dict.fromkeys(types))} if types and all(types) else {}

    def _normalize_subschemas(self, raw_schema: Mapping[str, Any], refs: tuple[str, ...], depth: int) -> JsonSchema:
        schema: JsonSchema = {}
        for keyword, value in raw_schema.items():
            if isinstance(value, list) and keyword in (*_SUBSCHEMA_LIST_KEYWORDS, "items"):
                keyword = "prefixItems" if keyword == "items" else keyword
                schema[keyword] = [self.normalize_schema(branch, refs, depth) for branch in value]
            elif keyword in ("items", "not", "additionalProperties"):
                schema[keyword] = value if isinstance(value, bool) else self.normalize_schema(value, refs, depth)
            elif keyword == "properties" and isinstance(value, Mapping):
                members = {name: member for name, member in value.items() if member is not None}
                schema[keyword] = {name: self.normalize_schema(member, refs, depth) for name, member in members.items()}
            elif keyword == "required" and isinstance(value, list):
                schema[keyword] = list(dict.fromkeys(map(str, value)))
        return schema

    def _resolve_reference(self, ref: Any, refs: tuple[str, ...], depth: int) -> JsonSchema:
        if not isinstance(ref, str) or not (ref == "#" or ref.startswith("#/")):
            raise InputError(
                f"the `$ref` {describe_value(ref)} points outside the document, and is not resolved. "
                "Copy that schema under `$defs`."
            )
        if ref in refs or ref == "#" or len(refs) > MAX_NESTING:
            raise InputError(f"the schema {quote_value(ref)} is recursive. Inline as many levels as calls need.")
        target: Any = self._document
        try:
            for token in unquote(ref).split("/")[1:]:
                token = token.replace("~1", "/").replace("~0", "~")
                target = target[int(token) if isinstance(target, list) else token]
        except LookupError, TypeError, ValueError:
            raise InputError(f"the `$ref` {quote_value(ref)} cannot be resolved. Add that schema.") from None
        return self.normalize_schema(target, (*refs, ref), depth)


def iter_definitions(value: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    """Yield the tool definitions in `value`, unwrapping lists, wrapper objects and JSON strings."""
    if value is None or value == "":
        return
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        value = parse_json(value)
    is_object = isinstance(value, Mapping)
    if depth > MAX_NESTING:
        raise InputError(f"the tools are nested deeper than {MAX_NESTING} levels. Give one list of them.")
    if isinstance(value, list | tuple):
        children = value
    elif is_object and (value.get("name") or (value.get("title") and {"properties", "$ref"} & value.keys())):
        yield value
        return
    elif not (children := [value[key] for key in _WRAPPER_KEYS if is_object and value.get(key) is not None]):
        raise InputError(
            f"{describe_value(value)} defines no tool. A definition has a `name` and `parameters`, "
            "or is a JSON Schema with a `title` and `properties`."
        )
    for item in children:
        yield from iter_definitions(item, depth + 1)


def get_definition_name(definition: Mapping[str, Any]) -> str:
    name = definition.get("name") or definition["title"]
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"{describe_value(name)} cannot name a tool. Write its name as text.")
    return validate_string(name, "tool's name")


def _extract_parameters_schema(definition: Mapping[str, Any]) -> JsonSchema:
    """Return the normalized schema of the object that contains the arguments of `definition`."""
    parameters: Any = next((definition[key] for key in _SCHEMA_KEYS if definition.get(key)), {})
    parameters = parameters if definition.get("name") else definition
    parameters = parse_json(parameters) if isinstance(parameters, str) else parameters
    if not isinstance(parameters, Mapping):
        raise InputError(f"the parameters {describe_value(parameters)} are not an object. Write a JSON Schema.")
    # xLAM lists the arguments directly, so `type` or `properties` may be an argument name.
    is_schema = (
        str(parameters.get("type")).lower() in ("object", "dict")
        or "$ref" in parameters
        or isinstance(parameters.get("required"), list)
        or (
            isinstance(parameters.get("properties"), Mapping)
            and not isinstance(parameters["properties"].get("type"), str)
        )
    )
    if not is_schema:
        required = [arg for arg, schema in parameters.items() if not is_marked_optional(schema)]
        return SchemaNormalizer(parameters).normalize_schema({"properties": parameters, "required": required})
    schema = SchemaNormalizer(parameters).normalize_schema(parameters)
    properties = parameters.get("properties")
    for arg, member in properties.items() if isinstance(properties, Mapping) else ():
        if isinstance(member, Mapping) and member.get("required") is True:
            schema["required"] = [*schema.get("required", ()), arg]
    return schema


def _validate_argument_schema(arg: str, schema: JsonSchema) -> JsonSchema:
    if problem := find_schema_error(schema):
        raise InputError(f"the schema of {quote_value(arg)} is not valid: {problem}")
    # Public datasets often give a number a default of "" or "none", which only marks the argument as optional.
    is_valid = "default" not in schema or not create_validator(schema)(canonicalize_value(schema["default"]))
    return schema if is_valid else {key: value for key, value in schema.items() if key != "default"}


@lru_cache(8192)  # A data file repeats the same definitions in every row.
def _parse_definition_json(text: str) -> Tool:
    definition = json.loads(text)
    name, description = get_definition_name(definition), definition.get("description")
    try:
        parameters = _extract_parameters_schema(definition)
        args = {
            validate_string(arg, "argument's name"): _validate_argument_schema(arg, schema)
            for arg, schema in parameters.get("properties", {}).items()
        }
    except InputError as error:
        raise InputError(f"in the definition of {quote_value(name)}, {error.problem}") from None
    required = tuple(
        arg
        for arg, schema in args.items()
        # OpenAI's strict mode lists every argument as required, and makes the optional ones nullable.
        if arg in parameters.get("required", ()) and "null" not in get_declared_types(schema)
    )
    return Tool(name, description if isinstance(description, str) else "", args, required)


def parse_tool_definition(definition: Mapping[str, Any]) -> Tool:
    try:
        text = json.dumps(definition, default=canonicalize_value, allow_nan=False)
    except ValueError, TypeError, RecursionError:
        raise InputError(f"the definition {describe_value(definition)} is not plain JSON. Correct it.") from None
    return _parse_definition_json(text)


def merge_tools(first: Tool, second: Tool) -> Tool:
    """Merge two definitions of a tool into one that accepts every call that `first` or `second` accepts."""
    if first == second:
        return first
    args = {**second.args, **first.args}
    for arg in args:
        if arg in first.args and arg in second.args:
            args[arg] = _merge_schemas(first.args[arg], second.args[arg])
        else:  # The calls of the other definition must not gain a default.
            args[arg] = {key: value for key, value in args[arg].items() if key != "default"}
    required = tuple(arg for arg in first.required if arg in second.required)
    return Tool(first.name, first.description or second.description, args, required)


def _merge_schemas(first: Mapping[str, Any], second: Mapping[str, Any]) -> JsonSchema:
    schema = {key: value for key, value in first.items() if key == "description" or second.get(key) == value}
    if "properties" not in schema:
        schema.pop("additionalProperties", None)
    if "type" not in schema and "type" in first and "type" in second:
        schema["type"] = merge_types(get_declared_types(first) + get_declared_types(second))
    if "enum" in first and "enum" in second:
        schema["enum"] = first["enum"] + [value for value in second["enum"] if value not in first["enum"]]
    return schema


def parse_tool_definitions(value: Any) -> dict[str, Tool]:
    """Return the tools in `value` by name. It is a definition, a list of them or an MCP reply, parsed or as JSON.

    `"default": null` means no default. A nullable argument gets `type: [T, "null"]` and is optional.
    """
    tools: dict[str, Tool] = {}
    for tool in map(parse_tool_definition, iter_definitions(value)):
        tools[tool.name] = merge_tools(tools.get(tool.name, tool), tool)
    return tools
