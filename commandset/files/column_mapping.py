"""Map column names to their roles, with the same rules for table headers and record keys."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from commandset.errors import InputError, quote_value
from commandset.files.chat import parse_messages, parse_prompt_completion, parse_xlam_record
from commandset.files.nlu import parse_bracket_annotation, parse_hwu_record, parse_rasa_record, parse_slurp_record
from commandset.files.options import ReadOptions
from commandset.schema.json_values import describe_value
from commandset.utils.row_schema import ANNOTATION_TYPES

_CONFIGURABLE_ROLES = ("text", "target", "tool", "messages", "split")
_ARGUMENT_HEADER = re.compile(r"(arg(?:ument)?s?\.)?(.+?)(?:\s*:\s*(text|number|boolean))?", re.IGNORECASE)
_PANDAS_INDEX = re.compile(r"|unnamed: 0|__index_level_\d+__")


@dataclass(frozen=True)
class RecordLayout:
    """The default names of the text and call columns of a record format, and the parser for their values."""

    text_column: str
    call_column: str
    parser: Callable[..., tuple[Any, ...]] | None = None  # receives the values of all these columns, in order
    required_columns: tuple[str, ...] = ()
    optional_columns: tuple[str, ...] = ()
    split_column: str = "split"  # the fallback if no column is named `split`
    # Whether models generate such rows. If so, a malformed call invalidates the record, not the file.
    is_model_output: bool = False
    has_slots: bool = False  # whether `parser` returns the spans after the text and the target


_create_bracket_layout = partial(RecordLayout, split_column="partition", has_slots=True)
TEXT_TARGET_FORMAT = RecordLayout("text", "target")
MESSAGES_FORMAT = RecordLayout(
    "messages", "messages", lambda messages, _: parse_messages(messages), is_model_output=True
)
ARGUMENTS_FORMAT = RecordLayout("text", "tool")
TEXT_ONLY_FORMAT = RecordLayout("text", "text")  # an unlabelled log
RECORD_LAYOUTS = (
    TEXT_TARGET_FORMAT,
    MESSAGES_FORMAT,
    RecordLayout("prompt", "completion", parse_prompt_completion, is_model_output=True),
    ARGUMENTS_FORMAT,
    RecordLayout("conversations", "conversations", lambda turns, _: parse_messages(turns), is_model_output=True),
    RecordLayout("query", "answers", parse_xlam_record, is_model_output=True),
    _create_bracket_layout("annot_utt", "intent", parse_bracket_annotation, optional_columns=("utt",)),
    _create_bracket_layout("sentence_annotation", "scenario", parse_slurp_record, ("action",), ("sentence",)),
    _create_bracket_layout("sentence_annotation", "intent", parse_bracket_annotation, optional_columns=("sentence",)),
    _create_bracket_layout("answer_annotation", "scenario", parse_hwu_record, ("intent",), ("status",)),
    RecordLayout("text", "intent", parse_rasa_record, ("entities",), has_slots=True),
)
KNOWN_COLUMNS = frozenset(name for entry in RECORD_LAYOUTS for name in (entry.text_column, entry.call_column))


class UnknownFormatError(InputError):
    """The column names match no record format. Above a table's header, this only indicates a title row."""


@dataclass(frozen=True)
class ArgumentColumn:
    column: str
    name: str
    explicit_type: str | None  # from a header such as `code:text`
    is_explicit: bool  # whether the header declares an argument, with `args.` or a type


@dataclass(frozen=True, eq=False)
class ColumnMapping:
    """The column name for each role, as spelled in the record."""

    format: RecordLayout
    text: str
    call: str
    split: str | None
    unmapped: tuple[str, ...]  # columns that have no role and are not ignored
    arguments: tuple[ArgumentColumn, ...]
    parser_columns: tuple[str | None, ...]  # the format's required and optional columns
    tools: str | None
    metadata: str | None  # may contain the row's split if there is no split column
    annotations: Mapping[str, str]  # the column for each key of `ANNOTATION_TYPES` that the record has

    @property
    def extras(self) -> tuple[str | None, ...]:
        """Return the columns that a reader must decode for the format's parser and for the annotations."""
        return (*self.parser_columns, *self.annotations.values())

    def parse_record(self, record: Mapping[str, Any]) -> tuple[Any, ...]:
        """Return the text and the target of `record`, followed by its spans if the format `has_slots`."""
        text, call = record[self.text], record[self.call]
        extras = [None if name is None else record[name] for name in self.parser_columns]
        return self.format.parser(text, call, *extras) if self.format.parser else (text, call)


def _clean_column_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.replace("\ufeff", "").split()))


def normalize_column(name: str) -> str:
    """Return `name` in NFC and casefolded, with collapsed whitespace and no byte-order mark."""
    return _clean_column_name(name).casefold()


@lru_cache(maxsize=4096)
def resolve_columns(names: tuple[Any, ...], options: ReadOptions) -> ColumnMapping:
    """Return the mapping of the first record format that `names` match, or raise `UnknownFormatError`."""
    # `csv.DictReader` stores a row's surplus cells under the key None.
    if invalid := [name for name in names if not isinstance(name, str)]:
        raise InputError(f"the row has the key {describe_value(invalid[0])}, which is not a column name. Use strings.")
    overrides = {role: column for role in _CONFIGURABLE_ROLES if (column := getattr(options, f"{role}_column"))}
    ignored = set(map(normalize_column, options.ignore_columns))
    active_names = [name for name in names if normalize_column(name) not in ignored]
    spellings: dict[str, list[str]] = {}
    for name in active_names:
        spellings.setdefault(normalize_column(name), []).append(name)

    def find_columns(role: str) -> list[str]:
        # A name that an option assigns to another role loses its default role.
        if role not in overrides and role in map(normalize_column, overrides.values()):
            return []
        return spellings.get(normalize_column(overrides[role]) if role in overrides else role, [])

    def get_column(role: str) -> str:
        first, *duplicates = find_columns(role)
        if duplicates:
            raise InputError(
                f"the column {quote_value(first)} occurs twice. Rename one; "
                f"the column for an argument of that name is {quote_value('args.' + normalize_column(first))}."
            )
        return first

    def get_optional_column(role: str) -> str | None:
        return get_column(role) if find_columns(role) else None

    formats = RECORD_LAYOUTS if options.needs_labels else (*RECORD_LAYOUTS, TEXT_ONLY_FORMAT)
    for candidate in [candidate for candidate in RECORD_LAYOUTS if candidate.call_column in overrides] or formats:
        if all(map(find_columns, (candidate.text_column, candidate.call_column, *candidate.required_columns))):
            text, call = get_column(candidate.text_column), get_column(candidate.call_column)
            extras = tuple(map(get_optional_column, candidate.required_columns + candidate.optional_columns))
            split_role = "split" if find_columns("split") or "split" in overrides else candidate.split_column
            split = None if options.resplit else get_optional_column(split_role)
            tools = metadata = None
            if candidate is not ARGUMENTS_FORMAT:
                tools = get_optional_column("tools")
                metadata = None if split or options.resplit or "split" in overrides else get_optional_column("metadata")
            annotations = {
                name: get_column(name)
                for name in ANNOTATION_TYPES
                if find_columns(name) and not (name == "spans" and candidate.has_slots)
            }
            mapped = {text, call, *extras, tools, metadata, *annotations.values(), *find_columns(split_role)}
            unmapped = tuple(name for name in active_names if name not in mapped)
            is_capitalized = not (text.islower() and call.islower())
            arguments = _parse_argument_columns(unmapped, is_capitalized) if candidate is ARGUMENTS_FORMAT else ()
            return ColumnMapping(
                candidate, text, call, split, unmapped, arguments, extras, tools, metadata, annotations
            )
    quoted_names = quote_value([name for name in names[:50] if name.strip()], 300)
    for role, column in overrides.items():
        if role != "split" and not find_columns(role):
            raise UnknownFormatError(
                f"--{role}-column names {quote_value(column)}, but the columns are {quoted_names}."
            )
    if not options.needs_labels:
        raise UnknownFormatError(
            f"the columns are {quoted_names}, and none is `text`. Name the column of commands with --text-column. "
            "A file with a command a line and no header is read if its name ends in .txt."
        )
    raise UnknownFormatError(
        f"the columns are {quoted_names}; expected `text` and `target`, `text` and `tool`, `messages`, "
        "`prompt` and `completion`, or those of ShareGPT, xLAM, MASSIVE, SLURP, HWU64 or Rasa. "
        "Name yours with --text-column and --target-column, --tool-column or --messages-column."
    )


def matches_record_format(names: Sequence[Any], options: ReadOptions) -> bool:
    """Return whether `names` match a record format, even with an error such as a duplicate name."""
    try:
        return bool(resolve_columns(tuple(names), options))
    except InputError as error:
        return not isinstance(error, UnknownFormatError)


def _parse_argument_columns(columns: Sequence[str], is_capitalized: bool) -> tuple[ArgumentColumn, ...]:
    arguments: dict[str, ArgumentColumn] = {}
    for column in columns:
        if _PANDAS_INDEX.fullmatch(normalize_column(column)) or not (
            match := _ARGUMENT_HEADER.fullmatch(_clean_column_name(column))
        ):
            continue
        prefix, name, type_name = match.groups()
        # Next to `Text` or `TOOL`, capitalization is only header style. `timeRange` keeps its case.
        if is_capitalized and name in (name.upper(), name.title(), name.capitalize()):
            name = name.lower()
        if name in arguments or name == "tool":
            raise InputError(f"the column {quote_value(column)} occurs twice. Rename one, or remove it.")
        arguments[name] = ArgumentColumn(column, name, type_name and type_name.lower(), bool(prefix or type_name))
    return tuple(arguments.values())
