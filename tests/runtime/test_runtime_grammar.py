"""An exported model has no `jsonschema`, so `matches_schema` must agree with the full validator."""

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from commandset.runtime.grammar import matches_schema
from commandset.schema.tool import create_validator

KEYS = st.sampled_from(["a", "b"])
SCALARS = st.sampled_from([-1, 0, 1, 2, 0.3, "", "a", "ab"])
VALUES = SCALARS | st.lists(SCALARS, max_size=3) | st.dictionaries(KEYS, SCALARS)
SIZES = st.integers(0, 2)
KEYWORD_VALUES = {
    "type": st.sampled_from(["string", "integer", "number", "array", "object"]),
    "enum": st.lists(SCALARS, min_size=1, max_size=4),
    "multipleOf": st.sampled_from([0.1, 2]),
    "pattern": st.just("b$"),
    "required": st.lists(KEYS, max_size=1),
    "uniqueItems": st.booleans(),
    **dict.fromkeys(["minimum", "exclusiveMaximum", "minLength", "maxItems", "minContains"], SIZES),
}


def create_schema_strategy(keyword_values):
    entry = st.one_of([st.tuples(st.just(keyword), strategy) for keyword, strategy in keyword_values.items()])
    return st.lists(entry, min_size=1, max_size=3).map(dict)


SUBSCHEMAS = create_schema_strategy(KEYWORD_VALUES)
APPLICATOR_VALUES = {
    **dict.fromkeys(["items", "contains", "additionalProperties", "not", "if", "then", "else"], SUBSCHEMAS),
    **dict.fromkeys(["prefixItems", "anyOf", "oneOf"], st.lists(SUBSCHEMAS, min_size=1, max_size=2)),
    **dict.fromkeys(["properties", "patternProperties"], st.dictionaries(KEYS, SUBSCHEMAS)),
}


@settings(max_examples=100)
@given(create_schema_strategy(KEYWORD_VALUES | APPLICATOR_VALUES), st.lists(VALUES, min_size=8, max_size=8))
def test_matches_schema_agrees_with_tool_validator(schema, values):
    find_error = create_validator(schema)
    assert [matches_schema(value, schema) for value in values] == [find_error(value) is None for value in values]


SCALAR_SCHEMAS = st.fixed_dictionaries(
    {},
    optional={
        "type": st.sampled_from(["integer", "number", "string", ["string", "integer"]]),
        "minimum": st.integers(-3, 3),
        "exclusiveMaximum": st.integers(-3, 9),
        "multipleOf": st.sampled_from([2, 0.5]),
        "enum": st.just([1, 2.5, "ab"]),
        "maxLength": st.integers(0, 3),
        "pattern": st.just("^a"),
    },
)


@given(
    SCALAR_SCHEMAS, SCALAR_SCHEMAS, st.integers(-4, 9) | st.sampled_from([2.5, 2.0, 0.25]) | st.text("ab", max_size=3)
)
def test_matches_schema_agrees_with_jsonschema(first_schema, second_schema, value):
    for schema, instance in (
        (first_schema, value),
        ({"anyOf": [first_schema, second_schema]}, value),
        ({"items": first_schema}, [value]),
    ):
        assert matches_schema(instance, schema) == Draft202012Validator(schema).is_valid(instance)
