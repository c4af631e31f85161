"""Options for reading a data file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class ReadOptions:
    """Column names and decoding options for a data file. Every field except `synonyms` has a command-line flag.

    Column and sheet names are matched regardless of letter case and surrounding whitespace.

    Attributes:
        text_column: Column of command texts, instead of `text`.
        target_column: Column of calls, as objects or JSON text, instead of `target`.
        tool_column: Column of tool names, instead of `tool`. The remaining columns are then arguments.
        split_column: Column of split names, instead of `split`.
        messages_column: Column of chat messages, instead of `messages`.
        ignore_columns: Name or names of the columns to ignore. Stored as a tuple.
        encoding: Encoding of a text file. It is never detected automatically.
        sheet: Name of the workbook sheet to read, which may be hidden. None reads every visible sheet.
        resplit: Whether to ignore the splits that the file assigns.
        skip_unusable: Whether to skip and count records that yield no valid row, instead of raising `InputError`.
        synonyms: (surface form, value) pairs from the other files of a Rasa project, applied to Rasa YAML.
    """

    text_column: str | None = None
    target_column: str | None = None
    tool_column: str | None = None
    split_column: str | None = None
    messages_column: str | None = None
    ignore_columns: Sequence[str] = ()
    encoding: str = "utf-8"
    sheet: str | None = None
    resplit: bool = False
    skip_unusable: bool = False
    synonyms: tuple[tuple[str, str], ...] = ()
    needs_labels: ClassVar[bool] = True
    # The share of an undeclared column's values that must occur in their texts for the column to be an argument.
    min_match_share: ClassVar[float] = 0.5

    def __post_init__(self) -> None:
        names = self.ignore_columns
        object.__setattr__(self, "ignore_columns", (names,) if isinstance(names, str) else tuple(names))


class LogReadOptions(ReadOptions):
    """Options for an unlabelled log, which needs only a text column."""

    needs_labels = False


class PredictionReadOptions(ReadOptions):
    """Options for a system's predictions, most of whose values may be wrong."""

    min_match_share = 0.05
