"""Loading of a spec by name or path, and validation of everything in it except its templates."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from commandset.errors import InputError, quote_value, suggest_name, validate_format_version
from commandset.limits import MAX_SPEC_BYTES
from commandset.schema.json_values import KeyPath, canonicalize_value
from commandset.schema.tool import Tool, find_schema_error, get_tool_role
from commandset.spec.models import SPEC_VERSION, SpecModel, ToolSpec, parse_model_lenient
from commandset.spec.template_syntax import DISCARD_SLOT
from commandset.spec.value_lists import ValueListRegistry, iter_tool_integral_floats
from commandset.spec.yaml_document import YamlDocument, parse_yaml_document, read_text, resolve_scalars

BUILTIN_SPEC_DIRECTORY = Path(__file__).with_name("builtin")
BUILTIN_SPEC_NAMES = ("default", "robust")
SPEC_SUFFIXES = (".yaml", ".yml")
SAMPLED_SPLITS = ("train", "val", "test")
ROW_COLUMNS = ("text", "target", "tool")

_TEXT_KEYWORDS = ("description", "title", "pattern", "format")
_VALUE_KEYWORDS = ("default", "const")
_ANNOTATION_KEYWORDS = ("default", "description", "title", "examples", "deprecated", "$comment", "optional")
_SUBSCHEMA_KEYWORDS = ("items", "prefixItems", "anyOf", "oneOf", "allOf", "not", "additionalProperties")
_DEPENDENT_KEYWORDS = ("then", "else", "minContains", "maxContains")


def _parse_schema(raw_schema: Any) -> Any:
    """Convert `raw_schema` to JSON. Values take the schema's type, so `enum: [007]` stays text for a string."""
    from jsonschema import Draft202012Validator

    if isinstance(raw_schema, list):
        return [_parse_schema(item) for item in raw_schema]
    if not isinstance(raw_schema, dict):
        return resolve_scalars(raw_schema)
    keywords = [*Draft202012Validator.VALIDATORS, *_ANNOTATION_KEYWORDS, *_DEPENDENT_KEYWORDS]
    value_schema = {"type": raw_schema.get("type")}
    schema = {}
    for keyword, value in raw_schema.items():
        if keyword not in keywords and not keyword.startswith("x-"):
            raise InputError(f"{quote_value(keyword)} is not a JSON Schema keyword. {suggest_name(keyword, keywords)}")
        if keyword == "type" or keyword in _TEXT_KEYWORDS:
            schema[keyword] = resolve_scalars(value, {"type": "string", "items": {"type": "string"}})
        elif keyword in _VALUE_KEYWORDS:
            schema[keyword] = resolve_scalars(value, value_schema)
        elif keyword == "properties" and isinstance(value, dict):
            schema[keyword] = {name: _parse_schema(member) for name, member in value.items()}
        elif keyword in _SUBSCHEMA_KEYWORDS:
            schema[keyword] = _parse_schema(value)
        else:
            schema[keyword] = resolve_scalars(value, {"items": value_schema})
    return schema


def _iter_nested_keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iter_nested_keys(item)


def _parse_argument(name: str, raw_schema: Any) -> tuple[dict[str, Any], bool]:
    """Return the JSON Schema of the argument `name`, and whether it is required."""
    if name == "tool":
        raise InputError("no argument can be named 'tool', which names the call. Rename it.")
    if name == DISCARD_SLOT:
        raise InputError("no argument can be named '_', since {list:_} discards a value. Rename it.")
    schema = _parse_schema({"type": raw_schema} if isinstance(raw_schema, str) else raw_schema or {})
    if not isinstance(schema, dict):
        raise InputError(f"argument {quote_value(name)} needs a JSON Schema. Write it like {{type: integer}}.")
    if {"$ref", "$dynamicRef"} & set(_iter_nested_keys(schema)):
        raise InputError("schemas cannot use `$ref`. Inline the schema, or repeat it with a YAML alias.")
    is_optional = schema.pop("optional", False)
    if problem := find_schema_error(schema):
        raise InputError(f"the schema of {quote_value(name)} is not valid: {problem}")
    return schema, not is_optional and "default" not in schema


def _parse_tool(name: str, tool_spec: ToolSpec, document: YamlDocument) -> Tool:
    args: dict[str, Any] = {}
    required = []
    for arg, raw_schema in tool_spec.args.items():
        args[arg] = {}  # If its schema is invalid, the sentences are validated as if it accepted any value.
        with document.collect_errors(("tools", name, "args", arg)):
            schema, is_required = _parse_argument(arg, raw_schema)
            if "default" in schema:
                Tool(name, args={arg: schema}).validate_argument(arg, canonicalize_value(schema["default"]))
            args[arg] = schema
            required += [arg] * is_required
    with document.collect_errors(("tools", name, "role")):
        if not name.strip():
            raise InputError("a tool needs a name. Give it one.")
        if tool_spec.role == "none" and required:
            raise InputError(
                f"{quote_value(name)} has the role `none` but requires the argument {quote_value(required[0])}. "
                "Give the argument `optional: true`, or remove the role."
            )
        if tool_spec.role == "stop" and get_tool_role(name, {}) == "none":
            raise InputError(
                f"the no-action tool {quote_value(name)} cannot have the role `stop`. Rename it, or remove the role."
            )
    return Tool(name, tool_spec.description, args, tuple(required), tool_spec.role)


def parse_declared_tools(spec: SpecModel, document: YamlDocument, lists: ValueListRegistry) -> dict[str, Tool]:
    tools = [_parse_tool(name, tool_spec, document) for name, tool_spec in spec.tools.items()]
    floats_by_tool = iter_tool_integral_floats(spec, lists, tools)
    return {tool.name: replace(tool, integral_floats=floats) for tool, floats in floats_by_tool}


@dataclass(frozen=True)
class DatasetSpec:
    """A validated spec. `model` contains its values, and `document` their line numbers."""

    model: SpecModel
    document: YamlDocument
    tools: dict[str, Tool]
    lists: ValueListRegistry
    path: Path | None = None
    has_overrides: bool = False  # whether it differs from its file

    @property
    def is_builtin(self) -> bool:
        return self.document.source in BUILTIN_SPEC_NAMES


def parse_spec_lenient(document: YamlDocument, path: Path | None = None) -> DatasetSpec:
    """Return the valid parts of `document` and record its errors in it, for the generator to raise."""
    version = resolve_scalars(document.data.get("format_version")) if isinstance(document.data, dict) else None
    validate_format_version(version, SPEC_VERSION, document.source, document.get_line_number(("format_version",)))
    model = parse_model_lenient(document)
    for name in model.holdout:
        with document.collect_errors(("holdout", name)):
            if name in SAMPLED_SPLITS:
                raise InputError(f"a holdout cannot use the split {quote_value(name)}. Name it {name}_ood.")
    for index, name in enumerate(model.columns):
        with document.collect_errors(("columns", index)):
            if name in (*ROW_COLUMNS, *model.columns[:index]) and not document.find_error("columns", index):
                raise InputError(f"rows already have a column {quote_value(name)}. Remove it.")
    lists = ValueListRegistry(model, document, path.parent if path else Path())
    return DatasetSpec(model, document, parse_declared_tools(model, document, lists), lists, path)


def parse_spec_strict(document: YamlDocument) -> DatasetSpec:
    spec = parse_spec_lenient(document)
    document.raise_errors()
    return spec


def read_spec(source: str | os.PathLike[str], overrides: Mapping[KeyPath, Any] | None = None) -> DatasetSpec:
    """Parse the built-in spec or file `source` leniently, after applying `overrides`, a value for each key path."""
    name = os.fspath(source)
    path = BUILTIN_SPEC_DIRECTORY / f"{name}.yaml" if name in BUILTIN_SPEC_NAMES else Path(name)
    if not path.is_file():
        raise InputError(
            f"there is no such spec file, nor a built-in config. {suggest_name(name, BUILTIN_SPEC_NAMES)}", name
        )
    text = read_text(path, name, MAX_SPEC_BYTES, "a spec", "Move rows to a data file.")
    document = parse_yaml_document(text, name)
    for (*parents, key), value in (overrides or {}).items():
        section = document.data
        for parent in parents:
            section = section[parent]
        section[key] = value
    return replace(parse_spec_lenient(document, path), has_overrides=bool(overrides))
