"""Parse intent-and-slot data: bracket annotations (MASSIVE, SLURP, HWU64), and Rasa YAML and JSON.

The intent becomes the tool, and each slot an argument with a span.
Rasa YAML is converted to the examples of Rasa JSON.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from commandset.errors import InputError, quote_value
from commandset.files.annotations import normalize_offsets
from commandset.files.base import (
    MALFORMED_ANNOTATION,
    NO_TEXT,
    UNLABELLED,
    ExcludedRecordError,
    InvalidRecordError,
    NumberedRecords,
    RecordSection,
    is_blank,
    open_text_file,
)
from commandset.files.chat import to_python_value
from commandset.files.options import ReadOptions
from commandset.limits import MAX_NESTING, MAX_RECORD_BYTES
from commandset.schema.json_values import describe_value, parse_json
from commandset.schema.spans import Span
from commandset.schema.target import ToolCall, merge_arguments

YAML_SUFFIXES = (".yml", ".yaml")
SynonymPairs = list[tuple[str, Any]]  # (surface form, value)
type Offsets = tuple[int, int]  # the start and end of a slot in the text
type SlotRow = tuple[Any, ToolCall, list[Span] | None]  # the text, the call and the spans, if known

_QUOTES = "\"'`“”‘’„«»"
_SLOT_ANNOTATION = re.compile(r"\[([^\[\]:]*):([^\[\]]*)\]")
_NLU_KEY = re.compile(r"""["']?nlu["']?\s*:""")
# [words](entity), [words](entity:value), [words]{JSON} or [words][{JSON}, {JSON}]
_RASA_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\(([^:()]+)(?::([^()]+))?\)|(\{[^{}]+\}|\[\s*\{[^\[\]]+\]))")


def _build_call(name_parts: list[Any], slots: Iterable[tuple[str, Any]], text: str) -> ToolCall:
    """Return a call to the tool named by joining `name_parts`. A slot that recurs in `slots` gets a list of values."""
    for part in name_parts:
        if is_blank(part):
            problem = f"the row {quote_value(text)} has no intent. Fill it in, or remove the row."
            raise InvalidRecordError(UNLABELLED, problem)
        if not isinstance(part, str):
            raise InputError(f"the intent is {describe_value(part)}. Write its name, such as 'lights_on'.")
    values_by_slot: dict[str, list[Any]] = {}
    for slot, value in slots:
        if slot != slot.strip(_QUOTES):
            problem = f"the slot name {quote_value(slot)} in the row {quote_value(text)} has quotes. Remove them."
            raise InvalidRecordError(MALFORMED_ANNOTATION, problem)
        values_by_slot.setdefault(slot, []).append(value)
    arguments = {slot: values[0] if len(values) == 1 else values for slot, values in values_by_slot.items()}
    return merge_arguments({"tool": "_".join(part.strip() for part in name_parts)}, arguments)


def _build_spans(slots: list[tuple[str, Any]], offsets: Iterable[Offsets | None], text: Any) -> list[Span] | None:
    """Return the spans of `slots` at `offsets` in `text`, or None if any of them is unknown."""
    spans: list[Span] = []
    end_by_slot: dict[str, int] = {}
    for (slot, _), pair in zip(slots, offsets, strict=True):
        # The spans of a recurring slot correspond to the items of its list only if both are in text order.
        if not pair or not normalize_offsets(text, *pair) or pair[0] < end_by_slot.get(slot, 0):
            return None
        spans.append({"call": 0, "argument": slot, "start": pair[0], "end": pair[1]})
        end_by_slot[slot] = pair[1]
    return spans


def _locate_slots(annotation: str) -> list[Offsets | None]:
    """Return the offsets of each slot value of `annotation` in the text without brackets and slot names."""
    offsets: list[Offsets | None] = []
    removed_count = 0
    for match in _SLOT_ANNOTATION.finditer(annotation):
        start, length = match.start() - removed_count, len(match[2].strip())
        offsets.append((start, start + length))
        removed_count += len(match[0]) - length
    return offsets


def _translate_offsets(offsets: list[Offsets | None], text: str, plain_text: str) -> list[Offsets | None]:
    """Convert `offsets` from `text` to `plain_text`. They are unknown unless only case and whitespace differ."""
    if text == plain_text:
        return offsets
    old, new = ([index for index, char in enumerate(string) if not char.isspace()] for string in (text, plain_text))
    if [text[index].lower() for index in old] != [plain_text[index].lower() for index in new]:
        return [None] * len(offsets)
    new_by_old = dict(zip(old, new, strict=True))
    return [pair and (new_by_old[pair[0]], new_by_old[pair[1] - 1] + 1) for pair in offsets]


def _align_slot_values(slots: list[tuple[str, str]], text: str) -> list[tuple[str, str]] | None:
    """Return `slots` with each value in the letter case of `text`, or None if `text` lacks a value."""
    start = 0
    if all((start := text.find(value, start)) >= 0 for _, value in slots):
        return slots
    lowercase_text, start, aligned_slots = text.lower(), 0, []
    for slot, value in slots:
        start = lowercase_text.find(value.lower(), start)
        surface_form = text[start : start + len(value)]
        if start < 0 or surface_form.lower() != value.lower():
            return None
        aligned_slots.append((slot, surface_form))
        start += len(value)
    return aligned_slots


def parse_bracket_annotation(annotation: Any, intent: Any, plain_text: Any = None, *name_suffixes: Any) -> SlotRow:
    """Parse an `annotation` such as "hoover the [house_place : porch]". `plain_text` is the unannotated sentence."""
    if is_blank(annotation):
        raise InvalidRecordError(NO_TEXT, "the annotated text is empty. Fill it in, or remove the row.")
    if not isinstance(annotation, str):
        raise InputError(f"the text is {describe_value(annotation)}, which is not a string. Put it in quotes.")
    slots = [(slot.strip(), value.strip()) for slot, value in _SLOT_ANNOTATION.findall(annotation)]
    text = _SLOT_ANNOTATION.sub(lambda match: match[2].strip(), annotation)
    if "[" in text or "]" in text or not all(slot and value for slot, value in slots):
        problem = f"{quote_value(annotation)} has a malformed slot annotation. Write each as [slot : value]."
        raise InvalidRecordError(MALFORMED_ANNOTATION, problem)
    offsets = _locate_slots(annotation)
    # Prefer `plain_text`: annotation adds spaces around brackets, which Chinese and Japanese text does not have.
    has_plain_text = isinstance(plain_text, str) and plain_text.strip()
    if has_plain_text and (aligned_slots := _align_slot_values(slots, plain_text)) is not None:
        text, slots, offsets = plain_text, aligned_slots, _translate_offsets(offsets, text, plain_text)
    return text, _build_call([intent, *name_suffixes], slots, text), _build_spans(slots, offsets, text)


def parse_slurp_record(annotation: Any, scenario: Any, action: Any, plain_text: Any) -> SlotRow:
    """Parse a SLURP record. `scenario` and `action` name the tool, as SLURP's `intent` sometimes lacks the scenario."""
    return parse_bracket_annotation(annotation, scenario, plain_text, action)


def parse_hwu_record(annotation: Any, scenario: Any, intent: Any, status: Any) -> SlotRow:
    """Parse an HWU64 record. Raise `ExcludedRecordError` if `status` marks it as irrelevant."""
    if isinstance(status, str) and status.strip().startswith("IRR"):
        raise ExcludedRecordError("the status marks the answer as irrelevant")
    annotation, scenario, intent = (None if cell == "null" else cell for cell in (annotation, scenario, intent))
    return parse_bracket_annotation(annotation, scenario, None, intent)


def _parse_entity(entity: Any, text: str) -> tuple[str, Any]:
    """Return the argument name and value of `entity`. A role or group is appended, as in `city_from` and `city_to`."""
    if isinstance(entity, Mapping) and isinstance(entity.get("entity"), str) and entity["entity"].strip():
        name_parts = [entity.get(key) for key in ("entity", "role", "group")]
        if not is_blank(value := get_entity_value(entity, text)):
            return "_".join(str(part).strip() for part in name_parts if part is not None), value
    problem = f"{describe_value(entity)} is not an entity. Give it `entity`, and `value` or `start` and `end`."
    raise InvalidRecordError(MALFORMED_ANNOTATION, problem)


def _get_entity_offsets(entity: Mapping[str, Any], text: Any) -> Offsets | None:
    """Return the `start` and `end` of `entity` without surrounding whitespace, or None if they are invalid."""
    start, end = entity.get("start"), entity.get("end")
    if not (isinstance(text, str) and type(start) is int and type(end) is int and 0 <= start < end <= len(text)):
        return None
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())


def get_entity_text(entity: Mapping[str, Any], text: Any) -> str | None:
    """Return the span of `text` that `entity` marks, or None if its `start` and `end` are invalid."""
    return text[slice(*offsets)] if (offsets := _get_entity_offsets(entity, text)) else None


def get_entity_value(entity: Mapping[str, Any], text: Any) -> Any:
    value = entity.get("value")
    return get_entity_text(entity, text) if value is None else value.strip() if isinstance(value, str) else value


def parse_rasa_record(text: Any, intent: Any, entities: Any) -> SlotRow:
    """Return `text`, the call and the spans for a Rasa JSON example with `intent` and `entities`."""
    entities = to_python_value(entities) or []
    if not isinstance(entities, list):
        problem = f"the entities are {describe_value(entities)}. Give a list of objects."
        raise InvalidRecordError(MALFORMED_ANNOTATION, problem)
    slots = [_parse_entity(entity, text) for entity in entities]
    offsets = (_get_entity_offsets(entity, text) for entity in entities)
    return text, _build_call([intent], slots, text), _build_spans(slots, offsets, text)


def is_rasa_yaml(path: Path) -> bool:
    """Return whether `path` is YAML with the key `nlu`, which distinguishes Rasa data from a spec."""
    if path.suffix.lower() not in YAML_SUFFIXES or not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return any(map(_NLU_KEY.match, iter(lambda: file.readline(MAX_RECORD_BYTES), "")))


def _get_node_line(node: yaml.Node) -> int:
    return node.start_mark.line + 1


class RasaYamlFile:
    """The examples and synonyms of one file, read from YAML nodes, which have line numbers and keep `no` a string."""

    def __init__(self, source: str, encoding: str) -> None:
        self._source, self._visited_ids = source, set[int]()
        self.examples: list[tuple[int, Any]] = []
        self.synonyms: SynonymPairs = []
        self.skipped_item_count = 0  # `regex` and `lookup` items
        with open_text_file(source, encoding) as file:
            text = file.read()
        for document in self._compose_documents(text):
            items = self._parse_mapping(document).get("nlu")
            if items is None or not items.value:
                continue
            if not isinstance(items, yaml.SequenceNode):
                raise self._create_error("`nlu` is not a list. Start each item with `- intent:`.", items)
            for item in self._mark_visited(items).value:
                self._add_item(item)

    def _create_error(self, problem: str, node: yaml.Node) -> InputError:
        return InputError(problem, self._source, _get_node_line(node))

    def _compose_documents(self, text: str) -> list[yaml.Node]:
        try:
            depth = 0  # The composer is recursive, so the depth is measured first.
            for event in yaml.parse(text, yaml.CBaseLoader):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_NESTING:
                    raise RecursionError
            return [node for node in yaml.compose_all(text, yaml.CBaseLoader) if node.value]
        except RecursionError:
            raise InputError(f"it is nested deeper than {MAX_NESTING} levels. Flatten it.", self._source) from None
        except yaml.MarkedYAMLError as error:
            problem = f"this is not YAML ({error.problem}). Correct it; examples follow `examples: |`."
            line = error.problem_mark.line + 1 if error.problem_mark else None
            raise InputError(problem, self._source, line) from None
        except yaml.reader.ReaderError as error:
            line = text.encode()[: error.position].count(b"\n") + 1
            problem = f"YAML does not allow the character {chr(error.character)!r}. Remove it."
            raise InputError(problem, self._source, line) from None

    def _mark_visited(self, node: yaml.Node) -> yaml.Node:
        """Return `node`, rejecting a second visit: aliases could expand a small file to any number of rows."""
        if id(node) in self._visited_ids:
            raise self._create_error("an alias repeats this YAML node. Write each example explicitly, once.", node)
        self._visited_ids.add(id(node))
        return node

    def _parse_mapping(self, node: yaml.Node) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self._create_error("keys are expected here, such as `nlu:`, `intent:` or `text:`.", node)
        fields = {}
        for key, value in self._mark_visited(node).value:
            if (name := self._parse_scalar(key)) in fields:
                raise self._create_error(f"the key {quote_value(name)} occurs twice. Merge the two.", key)
            fields[name] = value
        return fields

    def _parse_scalar(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise self._create_error("plain text is expected here. Put it in quotes.", node)
        return node.value.strip()

    def _add_item(self, item: yaml.Node) -> None:
        fields = self._parse_mapping(item)
        item_type = next((key for key in ("intent", "synonym", "regex", "lookup") if key in fields), None)
        if not item_type or fields.keys() - {item_type, "examples", "metadata"}:
            hint = "Give it `examples`, and one of `intent`, `synonym`, `regex` and `lookup`."
            raise self._create_error(f"the item has the keys {quote_value(list(fields))}. {hint}", item)
        if item_type in ("regex", "lookup"):
            self.skipped_item_count += 1
        elif "examples" in fields:
            name = self._parse_scalar(fields[item_type])
            examples = self._iter_examples(self._mark_visited(fields["examples"]))
            if item_type == "intent":
                self.examples += [(line, _parse_rasa_example(example, name)) for line, example in examples]
            else:
                self.synonyms += [(surface_form, name) for _, surface_form in examples]

    def _iter_examples(self, examples: yaml.Node) -> Iterator[tuple[int, str]]:
        if isinstance(examples, yaml.SequenceNode):
            for item in examples.value:
                node = self._parse_mapping(item).get("text", item) if isinstance(item, yaml.MappingNode) else item
                yield _get_node_line(item), self._parse_scalar(self._mark_visited(node))
            return
        if not self._parse_scalar(examples):
            return
        assert isinstance(examples, yaml.ScalarNode)
        if examples.style == ">":
            raise self._create_error("`>` joins the examples into one. Write `examples: |`.", examples)
        for line, text in enumerate(examples.value.split("\n"), _get_node_line(examples) + (examples.style == "|")):
            if (text := text.strip()).startswith("-"):
                yield line, text[1:].strip()
            elif text and not text.startswith("#"):
                problem = f"{quote_value(text)} is not an example. Start it with `- `, or remove it."
                raise InputError(problem, self._source, line)


def _parse_rasa_example(annotation: str, intent: str) -> dict[str, Any] | InvalidRecordError:
    """Convert `annotation` to a Rasa JSON example. An error is returned, not raised, so that `RowParser` counts it."""
    segments, entities, text_length, end = [], [], 0, 0
    hint = 'Write it like [words](entity) or [words]{"entity": "place", "value": "porch"}.'
    problem = f"{quote_value(annotation)} has an entity that cannot be read. {hint}"
    error = InvalidRecordError(MALFORMED_ANNOTATION, problem)
    for match in _RASA_ENTITY.finditer(annotation):
        surface_form, name, value, json_text = match.groups()
        # Quotes are not syntax between parentheses, so they would become part of the value.
        if (value := value and value.strip()) and len(value) > 1 and value[0] in _QUOTES and value[-1] in _QUOTES:
            return error
        try:
            parsed = parse_json(json_text) if json_text else {"entity": name, "value": value}
        except InputError:
            return error
        start = text_length + match.start() - end
        text_length = start + len(surface_form)
        for entity in parsed if isinstance(parsed, list) else [parsed]:
            entities.append(entity | {"start": start, "end": text_length} if isinstance(entity, dict) else entity)
        segments += [annotation[end : match.start()], surface_form]
        end = match.end()
    text = "".join([*segments, annotation[end:]])
    return error if re.search(r"\][({]", text) else {"text": text, "intent": intent, "entities": entities}


def _iter_entity_spans(examples: Iterable[Any]) -> Iterator[tuple[dict[str, Any], str, Any]]:
    """Yield (entity, surface form, value) for each entity in `examples` that has a valid span."""
    for example in examples:
        if isinstance(example, dict) and isinstance(example.get("entities"), list):
            for entity in example["entities"]:
                if isinstance(entity, dict) and (surface_form := get_entity_text(entity, example.get("text"))):
                    yield entity, surface_form, get_entity_value(entity, example["text"])


def _apply_synonyms(examples: list[Any], synonyms: Iterable[tuple[str, Any]], source: str) -> None:
    """Set the entity values of `examples` in place, from `synonyms` and inline synonyms, ignoring case as Rasa does.

    An inline synonym applies only to its own entity name, and only if the examples give its surface form one value.
    """
    values_by_form: dict[tuple[str | None, str], dict[Any, None]] = {}  # keyed by (entity name or None, surface form)
    inline_synonyms = [
        (str(entity.get("entity")), form, value)
        for entity, form, value in _iter_entity_spans(examples)
        if value != form
    ]
    for name, form, value in [*((None, form, value) for form, value in synonyms), *inline_synonyms]:
        if isinstance(value, str | int | float):
            values_by_form.setdefault((name, form.lower()), {})[value] = None
    for entity, form, value in _iter_entity_spans(examples):
        values = values_by_form.get((None, form.lower()), {})
        if value != form or form in values:
            continue
        if len(values) > 1:
            first, second, *_ = map(describe_value, values)
            raise InputError(f"{quote_value(form)} is a synonym of both {first} and {second}. Remove one.", source)
        if len(values := values or values_by_form.get((str(entity.get("entity")), form.lower()), {})) == 1:
            [entity["value"]] = values


def read_rasa_yaml(source: str, options: ReadOptions) -> Iterator[RecordSection]:
    file = RasaYamlFile(source, options.encoding)
    _apply_synonyms([example for _, example in file.examples], [*options.synonyms, *file.synonyms], source)
    yield RecordSection(file.examples)
    if file.skipped_item_count:
        yield RecordSection(label="each `regex` and `lookup` item", skip_reason="it holds no commands")


def iter_rasa_json_records(
    data: Any, locate_records: Callable[[list[Any]], NumberedRecords], source: str
) -> NumberedRecords:
    """Yield the examples in `data`, the value of `rasa_nlu_data`, with line numbers from `locate_records`."""
    try:
        keys = [key for key in data if key.endswith("_examples")]  # Early Rasa versions had three such lists.
        examples = [example for key in keys for example in list.copy(data[key])]
        synonyms = [
            (str.strip(surface_form), item["value"])
            for item in data.get("entity_synonyms") or ()
            for surface_form in list.copy(item["synonyms"])
        ]
    except TypeError, KeyError, AttributeError:
        raise InputError(
            "`rasa_nlu_data` is not in Rasa's format. Expected the list `common_examples`, "
            'and `entity_synonyms` such as {"value": "porch", "synonyms": ["stoop"]}.',
            source,
        ) from None
    _apply_synonyms(examples, synonyms, source)
    for line, example in locate_records(examples):
        yield line, {"intent": None, "entities": []} | example if isinstance(example, dict) else example
