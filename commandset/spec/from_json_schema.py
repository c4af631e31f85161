"""Import tool definitions into a draft spec, with lists from their schemas and sentences from their descriptions."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from commandset.schema.definitions import get_declared_types
from commandset.schema.json_values import canonicalize_value, to_json
from commandset.schema.tool import Tool, create_validator, get_constraints, get_tool_role, to_word_phrase
from commandset.spec.draft import SpecBuilder, build_value_list, format_slot
from commandset.spec.models import MAX_RANGE_NUMBER
from commandset.spec.template_syntax import escape_template

JsonSchema = Mapping[str, Any]

DRAFT_ROW_LIMIT = 200
WILDCARD_LIST = {"wildcard": True}
_GUESSED_COMMENT = "GUESSED: the schema has no narrow bounds."
_PLACEHOLDER_COMMENT = "PLACEHOLDER: example values. Replace them with real ones."
_DEFAULT_RANGE_WIDTH = 100  # of a guessed range
_MAX_RANGE_WIDTH = 10_000  # of a range taken from the schema's bounds
_EXAMPLE_COUNT = 6  # per string, array or object schema
_MAX_WILDCARD_LENGTH = 100  # A wildcard list is used only if `maxLength` is at least this.
_MAX_COMMAND_WORDS = 10  # A longer description is not used as a command.
_MAX_UNSHARED_LISTS = 50  # Beyond this many lists, free-text arguments share one, since wildcards are slow to expand.
_NON_VERBS = {"a", "an", "the", "this", "these", "tool", "function", "api", "useful", "use", "used", "it"}
_EXAMPLES_BY_TYPE: dict[str, list[Any]] = {
    "string": ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "ab", "US", "USD", "12345", "alpha bravo"],
    "integer": [1, 2, 5, 10, 30, 100],
    "number": [1, 2, 5, 10, 0.5, 2.5],
    "object": [{"name": "alpha"}, {"name": "bravo"}, {"name": "charlie"}],
}
_EXAMPLES_BY_FORMAT = {
    "date": ["2030-01-15", "2030-06-01", "2031-11-30"],
    "time": ["07:30:00Z", "12:00:00Z", "18:45:00Z"],
    "date-time": ["2030-01-15T07:30:00Z", "2030-06-01T12:00:00Z", "2031-11-30T18:45:00Z"],
    "email": ["alpha@example.com", "bravo@example.org"],
    "uri": ["https://example.com/alpha", "https://example.org/bravo"],
    "uuid": ["3f2b8c1e-5a47-4d09-9b6e-0c7d1e2f3a4b", "a81c0d52-77e3-4f1a-8c25-6b9e4d3f0a17"],
}


def _to_surface_form(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{to_word_phrase(key)} {_to_surface_form(item)}" for key, item in value.items())
    if isinstance(value, list):
        return " and ".join(map(_to_surface_form, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return " ".join(value.split()) if isinstance(value, str) else to_json(value)


def _infer_types(schema: JsonSchema) -> list[str]:
    implied_type = "object" if "properties" in schema else "array" if "items" in schema else "string"
    return [json_type for json_type in get_declared_types(schema) or [implied_type] if json_type != "null"]


def _infer_range(schema: JsonSchema) -> tuple[dict[str, Any], bool]:
    """Return a range definition within the bounds of `schema`, and whether its endpoints are guessed."""
    lower_bounds = [schema[key] for key in ("minimum", "exclusiveMinimum") if key in schema]
    upper_bounds = [schema[key] for key in ("maximum", "exclusiveMaximum") if key in schema]
    low, high = max([-MAX_RANGE_NUMBER, *lower_bounds]), min([MAX_RANGE_NUMBER, *upper_bounds])
    multiple = Decimal(str(schema.get("multipleOf", 1)))
    if is_guess := high - low > _MAX_RANGE_WIDTH:
        width = _DEFAULT_RANGE_WIDTH * math.ceil(multiple)
        low = max(low, min(0 if lower_bounds else 1, high - width))
        high = min(high, low // 10 * 10 + width)
    if _infer_types(schema) == ["integer"]:
        step = Decimal(multiple.as_integer_ratio()[0])
    elif "multipleOf" in schema or high - low > 20 or high <= low:
        step = multiple
    else:
        step = Decimal("0.5") if high - low > 2 else Decimal(10) ** math.floor(math.log10((high - low) / 10))
    first, last = math.ceil(Decimal(str(low)) / step) * step, math.floor(Decimal(str(high)) / step) * step
    first += step * (float(first) == schema.get("exclusiveMinimum"))
    last -= step * (float(last) == schema.get("exclusiveMaximum"))
    definition = {"range": canonicalize_value([first, last])}
    definition |= {} if step == 1 else {"step": canonicalize_value(step)}
    return definition | ({"words": True} if (last - first) / step <= 2 * _DEFAULT_RANGE_WIDTH else {}), is_guess


def _generate_candidates(schema: JsonSchema) -> list[Any]:
    if "enum" in schema or "const" in schema:
        return list(schema.get("enum", [schema.get("const")]))
    candidates = [*schema.get("examples", ()), schema.get("default")]
    if branches := [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]:
        return candidates + [value for branch in branches for value in _generate_examples(branch)]
    for json_type in _infer_types(schema):
        if json_type == "object" and schema.get("properties"):
            keys = [key for key in schema["properties"] if key in (schema.get("required") or schema["properties"])]
            examples = {key: values for key in keys if (values := _generate_examples(schema["properties"][key]))}
            candidates += [
                {key: values[(offset + index) % len(values)] for index, (key, values) in enumerate(examples.items())}
                for offset in range(_EXAMPLE_COUNT)
            ]
        elif json_type == "array":
            item_schema = schema["items"] if isinstance(schema.get("items"), Mapping) else {}
            columns = [_generate_examples(item) for item in schema.get("prefixItems", [item_schema])]
            min_length = min(max(1, schema.get("minItems", 1), len(columns)), _DEFAULT_RANGE_WIDTH)
            for offset in range(_EXAMPLE_COUNT if columns and all(columns) else 0):
                pools = (columns[index % len(columns)] for index in range(min_length + offset % 2))
                candidates.append([values[(offset + index) % len(values)] for index, values in enumerate(pools)])
        elif json_type in ("integer", "number"):
            candidates += [*_EXAMPLES_BY_TYPE[json_type], *_infer_range(schema)[0]["range"]]
        elif json_type == "boolean":
            candidates += [True, False]
        else:
            candidates += _EXAMPLES_BY_FORMAT.get(schema.get("format", ""), _EXAMPLES_BY_TYPE[json_type])
    return candidates


def _generate_examples(schema: JsonSchema) -> list[Any]:
    """Return values that are valid for `schema` and have distinct surface forms."""
    find_error = create_validator(schema)
    values = (canonicalize_value(value) for value in _generate_candidates(schema) if value is not None)
    value_by_form = {form: value for value in values if (form := _to_surface_form(value)) and not find_error(value)}
    examples = list(value_by_form.values())
    return examples[:_EXAMPLE_COUNT] if _infer_types(schema) == ["string"] and "enum" not in schema else examples


def _infer_list_spec(schema: JsonSchema) -> tuple[dict[str, Any], str] | None:
    """Return a list definition for `schema` and its comment, or None if no valid value is known."""
    json_types, keywords = _infer_types(schema), get_constraints(schema).keys() - {"type"}
    is_enum = bool(keywords & {"enum", "const"})
    if (
        "string" in json_types
        and keywords <= {"minLength", "maxLength", "format"}
        and schema.get("format") not in _EXAMPLES_BY_FORMAT
        and schema.get("minLength", 0) <= 1
        and schema.get("maxLength", _MAX_WILDCARD_LENGTH) >= _MAX_WILDCARD_LENGTH
    ):
        return WILDCARD_LIST, ""
    if json_types and set(json_types) <= {"integer", "number"} and not is_enum:
        definition, is_guess = _infer_range(schema)
        if definition["range"][0] <= definition["range"][1]:
            return definition, _GUESSED_COMMENT if is_guess else ""
    pairs = [(_to_surface_form(value), value) for value in _generate_examples(schema)]
    if is_enum:  # The natural surface form of home_base is "home base".
        spaced_pairs = [(form.replace("_", " ").strip(), value) for form, value in pairs]
        pairs = spaced_pairs if all(dict(spaced_pairs)) and len(dict(spaced_pairs)) == len(pairs) else pairs
    elif json_types == ["boolean"]:
        pairs, is_enum = [("on", True), ("yes", True), ("off", False), ("no", False)], True
    definition = build_value_list([(escape_template(form), value) for form, value in pairs])
    return (definition, "" if is_enum else _PLACEHOLDER_COMMENT) if pairs else None


def _convert_to_imperative(description: str) -> str:
    """Return the first clause of `description` as a command ("Shows the log." -> "show the log"), or ""."""
    clause = re.split(r"[.!?](?:\s|$)|[\n(:;,]", description.strip(), maxsplit=1)[0]
    verb, *words = clause.split() or [""]
    verb = verb.lower()
    if not words or len(words) >= _MAX_COMMAND_WORDS or verb in _NON_VERBS or not re.fullmatch("[a-z]+", verb):
        return ""
    for suffix, replacement in ((r"(?<=\w\w)ies$", "y"), ("(?:(?<=ch|sh|ss)|(?<=[xo]))es$", ""), ("(?<![su])s$", "")):
        if re.search(suffix, verb):
            return " ".join([re.sub(suffix, replacement, verb), *words])
    return " ".join([verb, *words])


def _build_slots(tool: Tool, builder: SpecBuilder) -> dict[str, str]:
    """Return the slot reference for each argument of `tool` that has known values, required arguments first."""
    slots = {}
    for arg in sorted(tool.args, key=lambda arg: arg not in tool.required):
        if not (inferred := _infer_list_spec(tool.args[arg])):
            builder.record_warning("arguments with no known valid value, which sentences omit", f"{tool.name}.{arg}")
            continue
        definition, comment = inferred
        is_shared = definition == WILDCARD_LIST and len(builder.sections["lists"]) >= _MAX_UNSHARED_LISTS
        list_name = builder.add_definition("lists", "any_words" if is_shared else arg, definition, comment)
        slots[arg] = format_slot(list_name, arg)
    return slots


def _build_sentences(tool: Tool, command: str, builder: SpecBuilder) -> list[str]:
    slots, name = _build_slots(tool, builder), escape_template(to_word_phrase(tool.name))
    if not slots.keys() >= set(tool.required):
        return []
    required = [arg for arg in slots if arg in tool.required and arg not in tool.defaults]
    labelled = {arg: f"{escape_template(to_word_phrase(arg))} {slots[arg]}" for arg in slots}
    optional_parts = [f"[{'and' if required else 'with'} {labelled[arg]}]" for arg in slots if arg not in required]
    required_parts = ["with " + " and ".join(labelled[arg] for arg in required)] if required else []
    # A single value needs no label: "set speed to 3", "land home".
    preposition = "[to] " if name.startswith(("set ", "change ", "switch ", "go", "move")) else ""
    short_parts = [preposition + slots[required[0]]] if len(required) == 1 else [labelled[arg] for arg in required]
    prefix = f"[<{builder.add_definition('rules', 'please', '(please|can you|could you)')}>]"
    sentences = [[prefix, name, *required_parts, *optional_parts], [prefix, name, *short_parts]]
    if command:
        sentences.append([prefix, escape_template(command), *required_parts, *optional_parts])
    return list(dict.fromkeys(map(" ".join, sentences)))


def _build_argument_spec(tool: Tool, arg: str) -> Any:
    schema = dict(tool.args[arg])
    if arg not in tool.required and "default" not in schema:
        schema["optional"] = True
    return schema["type"] if schema.keys() == {"type"} and isinstance(schema["type"], str) else schema


def import_tool_schemas(builder: SpecBuilder, tools: Mapping[str, Tool]) -> None:
    """Add `tools` to `builder`, each with draft sentences and a list for each argument."""
    commands = {name: _convert_to_imperative(tool.description) for name, tool in tools.items()}
    # A phrase that two tools share would be ambiguous.
    phrase_counts = Counter(phrase for name in tools for phrase in {commands[name].lower(), to_word_phrase(name)})
    drafted_count = 0
    for name, tool in tools.items():
        if name in builder.sections["tools"]:  # Imported sentences take precedence over generated ones.
            description = {"description": tool.description} if tool.description else {}
            builder.sections["tools"][name] = description | builder.sections["tools"][name]
            builder.record_warning("schemas of tools that take their arguments from Home Assistant sentences", name)
            continue
        arg_names = {arg: builder.sanitize_argument_name(arg) for arg in tool.args}
        args = {arg_names[arg]: schema for arg, schema in tool.args.items()}
        tool = replace(tool, args=args, required=tuple(arg_names[arg] for arg in tool.required))
        command = commands[name] if phrase_counts[commands[name].lower()] == 1 else ""
        if get_tool_role(name, {}) == "none":
            sentences = []  # The name of a no-action tool is not a command.
        elif sentences := _build_sentences(tool, command, builder):
            drafted_count += 1
        else:
            builder.record_warning("tools without sentences, since a required argument has no known valid value", name)
        definition = {
            "description": tool.description,
            "args": {arg: _build_argument_spec(tool, arg) for arg in args},
            "sentences": sentences,
            "rows": sentences and {"at_most": DRAFT_ROW_LIMIT},
        }
        builder.sections["tools"][name] = {key: value for key, value in definition.items() if value}
        builder.comments["tools", name, "sentences"] = "DRAFT: replace with realistic commands."
    if drafted_count:
        builder.todo_items += [
            f"Rewrite the sentences marked DRAFT ({drafted_count:,} of the tools). They come from names and "
            "descriptions, and a model learns only the phrasings that they cover.",
            "Check the lists, above all any marked GUESSED or PLACEHOLDER. Give a wildcard some real "
            "`values`, and a tool that halts the robot `role: stop`.",
        ]
        builder.limitations.append("The sentences were drafted by a program from the tools' names and descriptions.")
