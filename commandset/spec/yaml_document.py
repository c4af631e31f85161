"""Parsing of YAML into dicts, lists and strings, with the line number of each value.

Scalars are not typed while parsing, so `on`, `no` and `007` remain strings. `resolve_scalars` types them on demand.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from commandset.errors import InputError, InputErrorGroup, quote_value
from commandset.limits import MAX_NESTING, MAX_SPEC_BYTES, MAX_SPEC_ERRORS, MAX_SPEC_VALUES
from commandset.schema.json_values import KeyPath
from commandset.utils.row_schema import validate_string

_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_NULLS = ("null", "Null", "NULL", "~")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_ACCIDENTAL_COMMENT = re.compile(r" #[0-9{]")
_NESTING_MESSAGE = f"this is nested deeper than {MAX_NESTING} levels. Flatten it."
_QUOTING_HINT = "A sentence that starts with [, { or a quote, or contains ': ', must itself be in quotes."


class PlainScalar(str):
    """An unquoted YAML scalar."""


def resolve_scalars(value: Any, schema: object = None) -> Any:
    """Convert the plain scalars in `value` to numbers, booleans and None, unless `schema` requires a string."""
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, dict):
        properties = schema.get("properties", {})
        return {str(key): resolve_scalars(item, properties.get(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [resolve_scalars(item, schema.get("items")) for item in value]
    if not isinstance(value, PlainScalar):
        return value
    if schema.get("type") == "string":
        return str(value)
    if value in _NULLS:
        return None
    if _INTEGER.fullmatch(value):
        return int(value)
    return float(value) if len(value) < 100 and _FLOAT.fullmatch(value) else _BOOLEANS.get(value, str(value))


@dataclass
class YamlDocument:
    """Parsed YAML data with its line numbers. Errors are collected, so that one run can report all of them."""

    source: str
    data: Any = None
    line_numbers: dict[KeyPath, int] = field(default_factory=dict)
    max_errors: int = MAX_SPEC_ERRORS
    errors: dict[str, InputError] = field(default_factory=dict)  # keyed by message, for deduplication
    errors_by_path: dict[KeyPath, InputError] = field(default_factory=dict)  # the parts that errors invalidate

    def find_nearest_path(self, path: Iterable[str | int]) -> KeyPath:
        """Return `path` without the keys that are missing from the document, such as one that a shorthand omits."""
        nearest: KeyPath = ()
        for key in path:
            if (*nearest, key) in self.line_numbers:
                nearest = (*nearest, key)
        return nearest

    def get_line_number(self, path: KeyPath) -> int:
        nearest = path if path in self.line_numbers else self.find_nearest_path(path)
        return self.line_numbers[nearest] if nearest else 1

    def create_error(self, problem: str, path: KeyPath) -> InputError:
        return InputError(problem, self.source, self.get_line_number(path))

    @contextmanager
    def attach_location(self, path: KeyPath) -> Iterator[None]:
        """Add the source and the line of `path` to an `InputError` that has no location."""
        try:
            yield
        except InputError as error:
            raise (self.create_error(error.problem, path) if error.source is None else error) from None

    def record_error(self, error: InputError, path: KeyPath) -> None:
        if len(self.errors) >= self.max_errors and str(error) not in self.errors:
            overflow = InputError(f"it has more than these {self.max_errors} errors.", self.source)
            raise InputErrorGroup([*self._get_sorted_errors(), overflow])
        self.errors_by_path.setdefault(path, self.errors.setdefault(str(error), error))

    @contextmanager
    def collect_errors(self, path: KeyPath) -> Iterator[None]:
        """Record an `InputError` from the block at `path`, with its location, and continue after the block."""
        try:
            with self.attach_location(path):
                yield
        except InputErrorGroup:
            raise
        except InputError as error:
            self.record_error(error, path)

    def find_error(self, *path: str | int) -> InputError | None:
        """Return the error at `path`, a descendant or an ancestor. Raising it again adds no duplicate message."""
        if not self.errors_by_path:
            return None
        errors = self.errors_by_path.items()
        return next((error for key_path, error in errors if key_path[: len(path)] == path[: len(key_path)]), None)

    def _get_sorted_errors(self) -> list[InputError]:
        return sorted(self.errors.values(), key=lambda error: (error.source != self.source, error.line or 0))

    def raise_errors(self) -> None:
        if errors := self._get_sorted_errors():
            raise InputErrorGroup(errors) if len(errors) > 1 else errors[0]


class _DocumentParser:
    """Builds the data from parser events, so that no tag executes code and limits are enforced incrementally."""

    def __init__(self, text: str, document: YamlDocument) -> None:
        self.events: Iterator[Any] = yaml.parse(text, Loader=yaml.CBaseLoader)
        self.document, self.source_lines = document, text.split("\n")
        self.anchors: dict[str, tuple[Any, int, int, int]] = {}  # (value, value count, character count, height)
        self.value_count = self.character_count = self.max_depth = 0
        self.line_number = 1

    def parse_stream(self) -> None:
        starts = (event for event in self.events if isinstance(event, yaml.DocumentStartEvent))
        for index, _ in enumerate(starts):
            self.document.data = self.parse_value(next(self.events), ())
            if index:
                raise InputError("a spec is one YAML document. Remove the `---` before this line.")

    def record_error(self, problem: str, path: KeyPath) -> None:
        self.document.record_error(InputError(problem, self.document.source, self.line_number), path)

    def track_size(self, value_count: int, character_count: int, depth: int) -> None:
        self.value_count += value_count
        self.character_count += character_count
        self.max_depth = max(self.max_depth, depth)
        if depth > MAX_NESTING:
            raise InputError(_NESTING_MESSAGE)
        if self.value_count > MAX_SPEC_VALUES or self.character_count > MAX_SPEC_BYTES:
            raise InputError(
                f"with any aliases expanded, the spec exceeds the limit of {MAX_SPEC_VALUES:,} values or "
                f"{MAX_SPEC_BYTES:,} characters. Move rows to a data file."
            )

    def parse_value(self, event: Any, path: KeyPath) -> Any:
        self.line_number = event.start_mark.line + 1
        self.document.line_numbers.setdefault(path, self.line_number)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"the alias *{event.anchor} has no finished anchor before it. {_QUOTING_HINT}")
            value, value_count, character_count, height = self.anchors[event.anchor]
            self.track_size(value_count, character_count, len(path) + height)
            return value
        if event.tag:
            raise InputError(f"YAML tags such as {quote_value(event.tag)} are not read. Put the value in quotes.")

        value_count, character_count = self.value_count, self.character_count
        outer_depth, self.max_depth = self.max_depth, 0
        self.track_size(1, len(getattr(event, "value", "")), len(path))
        if isinstance(event, yaml.ScalarEvent):
            text = validate_string(event.value, "value")
            end_mark: Any = event.end_mark
            if (
                not event.style
                and end_mark.line < len(self.source_lines)
                and _ACCIDENTAL_COMMENT.match(self.source_lines[end_mark.line], end_mark.column)
            ):
                problem = f"YAML reads the # after {quote_value(text)} as a comment. Put the whole text in quotes."
                self.record_error(problem, path)
            value = text if event.style else PlainScalar(text) if text else None
        elif isinstance(event, yaml.SequenceStartEvent):
            items = self.iter_events_until(yaml.SequenceEndEvent)
            value = [self.parse_value(item, (*path, index)) for index, item in enumerate(items)]
        else:
            value = self.parse_mapping(path)
        if event.anchor:
            sizes = self.value_count - value_count, self.character_count - character_count, self.max_depth - len(path)
            self.anchors[event.anchor] = (value, *sizes)
        self.max_depth = max(self.max_depth, outer_depth)
        return value

    def iter_events_until(self, end_type: type) -> Iterator[Any]:
        while not isinstance(event := next(self.events), end_type):
            yield event

    def parse_mapping(self, path: KeyPath) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for event in self.iter_events_until(yaml.MappingEndEvent):
            self.line_number = event.start_mark.line + 1
            if not isinstance(event, yaml.ScalarEvent):
                raise InputError(f"a key must be plain text. {_QUOTING_HINT}")
            key = validate_string(event.value, "key")
            if key in members:
                first_line = self.document.line_numbers[*path, key]
                problem = f"the key {quote_value(key)} is already on line {first_line}. Merge the two."
                self.record_error(problem, (*path, key))
                # Parse and discard the duplicate value, under a unique path.
                self.parse_value(next(self.events), (*path, self.value_count))
                continue
            self.track_size(0, len(key), 0)
            self.document.line_numbers[*path, key] = self.line_number
            members[key] = self.parse_value(next(self.events), (*path, key))
        if isinstance(members.get("<<"), dict):
            members = members.pop("<<") | members
        return members


def read_text(path: Path, source: str, max_bytes: int, description: str, hint: str) -> str:
    """Read the UTF-8 file at `path`. If it exceeds `max_bytes`, the error names `description` and gives `hint`."""
    with path.open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise InputError(f"{description} is limited to {max_bytes:,} bytes. {hint}", source)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"the byte {error.object[error.start]:#04x} is not UTF-8. Save the file as UTF-8."
        raise InputError(problem, source, line) from None


def parse_yaml_document(text: str, source: str) -> YamlDocument:
    """Parse `text`. Raise `InputError` if it is not YAML, and record recoverable errors in the document."""
    parser = _DocumentParser(text, YamlDocument(source))
    try:
        parser.parse_stream()
    except InputErrorGroup:
        raise
    except InputError as error:
        raise error.with_location(source, parser.line_number) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else parser.line_number
        if "nesting" in str(error.problem):  # The YAML parser looks ahead, so it may reach its own limit first.
            raise InputError(_NESTING_MESSAGE, source, line) from None
        line_text = "".join(text.split("\n")[line - 1 : line])
        hint = "Indent with spaces, not tabs." if "\t" in line_text else _QUOTING_HINT
        problem = f"{quote_value(line_text.strip())} is not YAML ({error.problem}). {hint}"
        raise InputError(problem, source, line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise InputError(f"YAML cannot contain {chr(error.character)!r}. Remove it.", source, line) from None
    return parser.document
