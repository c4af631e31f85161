"""Reject undeclared columns whose values do not occur in the texts, such as ids, scores and comments."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from commandset.errors import InputError, quote_value
from commandset.files.type_inference import CELL_ERRORS, classify_cell, extract_tokens, is_value_in_text

MAX_SAMPLE_ROWS = 200  # per tool and column
_MAX_TEXT_LENGTH, _MAX_VALUE_LENGTH, _MAX_REPORTED_COLUMNS = 1000, 200, 8


@dataclass
class UndeclaredColumn:
    """A column that no spec or header declares. It is an argument if enough values occur in their texts."""

    name: str
    sample_counts: Counter[str] = field(default_factory=Counter)  # by tool
    mismatch_count: int = 0
    first_mismatch: tuple[str, str, int] = ("", "", 0)  # value, location and line

    def is_argument(self, min_match_share: float) -> bool:
        sample_count = self.sample_counts.total()
        return sample_count - self.mismatch_count >= math.ceil(min_match_share * sample_count)

    def add_sample(self, tool: str, value: str, text: str, location: str, line: int) -> None:
        self.sample_counts[tool] += 1
        # A spreadsheet error is rejected later, with a more specific message.
        if value not in CELL_ERRORS and not _is_part_of_text(value, text):
            if not self.mismatch_count:
                self.first_mismatch = (value, location, line)
            self.mismatch_count += 1


def _is_part_of_text(value: str, text: str) -> bool:
    """Return whether `value` occurs in `text`. A copy of the entire text, such as a raw transcript, does not count."""
    if classify_cell(value) in ("number", "comma") and value not in text:
        value = f"{Decimal(value.replace(',', '.')):f}"  # 5E-01 occurs in the text as 0.5.
    value, text = (unicodedata.normalize("NFC", string[:_MAX_TEXT_LENGTH]) for string in (value, text))
    return is_value_in_text(value[:_MAX_VALUE_LENGTH], text) and extract_tokens(value) != extract_tokens(text)


def reject_metadata_columns(columns: Iterable[UndeclaredColumn], min_match_share: float) -> None:
    """Raise `InputError` if any of `columns` is not an argument."""
    if rejected := [column for column in columns if not column.is_argument(min_match_share)]:
        first, names = rejected[0], [column.name for column in rejected[:_MAX_REPORTED_COLUMNS]]
        value, location, line = first.first_mismatch
        others = f" The same applies to {', '.join(map(quote_value, names[1:]))}." if names[1:] else ""
        raise InputError(
            f"the column {quote_value(first.name)} may not be an argument: most of its values, such as "
            f"{quote_value(value, 40)}, are not a part of their row's text.{others} Exclude it with "
            f"{' '.join(f'--ignore-column {quote_value(name)}' for name in names)}, "
            f"or name it {quote_value('args.' + first.name.strip())} if it is one.",
            location,
            line,
        )
