"""Encode and read review files, which `label` writes and a reviewer marks. Only checked rows are imported.

Cell texts are escaped so that spreadsheets neither evaluate, convert nor corrupt them. CSV and xlsx share one
decoding rule, since a reviewer may save either format as the other.
"""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from commandset.errors import InputError, quote_value
from commandset.files.base import (
    ColumnBatch,
    NumberedRecords,
    RecordSection,
    flatten_batches,
    format_section_location,
    is_blank,
)
from commandset.files.column_mapping import normalize_column, resolve_columns
from commandset.files.options import ReadOptions
from commandset.files.type_inference import CELL_ERRORS, classify_cell, parse_cell, reject_error_cell
from commandset.schema.json_values import describe_value, parse_json
from commandset.schema.target import canonicalize_target
from commandset.schema.tool import Tool, get_tool_role
from commandset.utils.row_schema import validate_string

# Either of the first two columns identifies a review file. `checked` alone may be an unrelated column.
CHECK_COLUMN, PROPOSAL_COLUMN, OLD_LABEL_COLUMN = "checked (x or no)", "model-labelled", "old label"
REVIEW_COLUMNS = (CHECK_COLUMN, PROPOSAL_COLUMN, OLD_LABEL_COLUMN, "checked")
CALLS_SHEET = "calls"  # the hidden sheet that backs the drop-down list of targets

_ACCEPT_MARKS = (
    "x х [x] v y yes ok okay k j ja oui si sí sim da да tak 是 はい + ✓ ✔ ☑ ✅ √ 🗸 🗹 👍 check checked "
    "done good correct corrected fixed accept accepted approve approved confirmed verified richtig passt"
)
_REJECT_MARKS = (
    "n no nope nein non nee não nie нет 否 いいえ - – — ✗ ✘ ❌ 👎 wrong bad incorrect reject rejected "
    "skip drop delete remove discard ignore exclude"
)
_VERDICT_BY_MARK = dict.fromkeys([*_ACCEPT_MARKS.split(), "1", "1.0"], True) | dict.fromkeys(
    [*_REJECT_MARKS.split(), "0", "0.0"], False
)
_EMPTY_MARKS = ("", "☐", "[]", "[ ]")
_STRAIGHT_QUOTES = str.maketrans("“”„«»", '"""""')

# XML cannot represent most of these characters, and spreadsheets drop or convert the others. The underscores
# belong to xlsx's escape syntax, _x001B_, which programs handle inconsistently.
_UNSAFE_CHARACTER = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|_(?=[xX][0-9A-Fa-f]{1,4}_)|(?<=x005F)_"
)
_UNICODE_ESCAPE = re.compile(r"\\u(00[0-9a-f]{2}|202[89]|feff|fff[ef])")
_SPECIAL_PREFIXES = tuple("=+-@'#＝＋－＠")
# Words that may be part of a number, a date or a time.
_NUMBER_OR_DATE_WORD = re.compile(
    r"[ap]m?|[et]|jan(uary?)?|feb(ruary?)?|mar(ch)?|märz?|mrz|apr(il)?|ma[iy]|jun[ei]?|jul[iy]?|aug(ust)?"
    r"|sep(t|tember)?|o[ck]t(ober)?|nov(ember)?|de[cz](ember)?|(mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|mon|tue|wed|thu|fri|sat|sun|[年月日時分秒]"
)


def escape_unsafe_characters(text: str) -> str:
    """Replace the unsafe characters of `text` with JSON escapes. In a target, the JSON parser decodes them."""
    return _UNSAFE_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _is_auto_converted(text: str) -> bool:
    """Return whether a spreadsheet may parse `text` in a CSV file as anything other than text."""
    if text.startswith(_SPECIAL_PREFIXES) or classify_cell(text.upper()) == "boolean":
        return True
    words = re.finditer(r"[^\W\d_]+", text.lower())
    return bool(re.search(r"\d", text)) and all(_NUMBER_OR_DATE_WORD.fullmatch(word[0]) for word in words)


def _has_quote_prefix(cell: str) -> bool:
    return cell.startswith("'") and _is_auto_converted(cell[1:])


def encode_cell_text(text: str, *, is_typed: bool) -> str:
    """Escape `text` for a cell. Unless the format `is_typed`, a leading apostrophe marks the cell as text."""
    cell = escape_unsafe_characters(_UNICODE_ESCAPE.sub(r"\\u005cu\1", text))
    # A typed cell needs the prefix only if it would be read back as prefixed text or as a formula error.
    needs_prefix = _has_quote_prefix(cell) or cell in CELL_ERRORS if is_typed else _is_auto_converted(cell)
    return "'" + cell if needs_prefix else cell


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write `rows` for Excel: the byte-order mark declares UTF-8, and quotes stop semicolons from splitting cells."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        csv.writer(file).writerow(header)
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)


def decode_cell_text(cell: str) -> str:
    """Invert `encode_cell_text`, whether or not a spreadsheet has dropped the leading apostrophe of `cell`."""
    return _UNICODE_ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell[1:] if _has_quote_prefix(cell) else cell)


@dataclass
class ReviewSummary:
    """Counts that are updated while a source is read. They stay zero unless it is a review file."""

    checked_count: int = 0
    changed_count: int = 0
    rejected_count: int = 0
    unchecked_count: int = 0
    ignored_edit_lines: list[int] = field(default_factory=list)  # lines with a changed target but no check mark
    old_labels: dict[str, set[str]] = field(default_factory=dict)  # of the checked rows, by text
    allow_empty: bool = False  # whether a file with no checked row is accepted

    @property
    def row_count(self) -> int:
        return self.checked_count + self.rejected_count + self.unchecked_count

    def format_notes(self, name: str) -> list[str]:
        if not self.row_count:
            return []
        notes = [
            f"{name} is a review file. Rows taken: {self.checked_count:,} checked. Rows left out: "
            f"{self.unchecked_count:,} unchecked and so still model-labelled, {self.rejected_count:,} rejected."
        ]
        if lines := self.ignored_edit_lines:
            notes.append(
                f"Of those left out, {len(lines):,} had a changed target, first on line {lines[0]}. "
                "Mark such a row x to take it."
            )
        return notes


def is_review_record(record: Any) -> bool:
    """Return whether `record` has a column that identifies a review file."""
    return isinstance(record, Mapping) and not {CHECK_COLUMN, PROPOSAL_COLUMN}.isdisjoint(
        map(normalize_column, map(str, record))
    )


def filter_review_sections(
    sections: Iterable[RecordSection],
    source: str,
    options: ReadOptions,
    tools: Mapping[str, Tool],
    review: ReviewSummary,
) -> Iterator[RecordSection]:
    """Yield `sections`, keeping only the checked records of review sections and counting them in `review`."""
    for section in sections:
        records = iter(section.records)
        first = list(islice(records, 1))
        if any(is_review_record(record.columns if type(record) is ColumnBatch else record) for _, record in first):
            location = format_section_location(source, section.label)
            # A decoded text is literal, even if it looks like a spreadsheet error.
            checked = _iter_checked_records(flatten_batches(chain(first, records)), location, options, tools, review)
            yield replace(section, records=checked, is_typed=True)
        elif not (review.row_count and section.skip_reason and section.label == f"sheet {quote_value(CALLS_SHEET)}"):
            yield replace(section, records=chain(first, records))


def create_no_checked_rows_error(source: object) -> InputError:
    return InputError(
        "no row is checked, and model-labelled rows are not taken. "
        f"Put an x under {quote_value(CHECK_COLUMN)} in each row whose target is right.",
        source,
    )


def _iter_checked_records(
    records: NumberedRecords, location: str, options: ReadOptions, tools: Mapping[str, Tool], review: ReviewSummary
) -> NumberedRecords:
    names: tuple[Any, ...] = ()
    for line, record in records:
        try:
            if not isinstance(record, Mapping):
                raise InputError(f"{describe_value(record)} is not a row of a review file. Remove it.")
            if tuple(record) != names:
                names = tuple(record)
                mapping, columns = resolve_columns(names, options), _find_review_columns(names)
            mark, proposal, old_label = (_normalize_cell(record[name]) if name else "" for name in columns)
            verdict, target = _parse_review_status(mark), _normalize_cell(record[mapping.call])
            is_changed = columns[1] is not None and target != proposal
            if not verdict:
                review.unchecked_count += verdict is None
                review.rejected_count += verdict is False
                if is_changed and target:
                    review.ignored_edit_lines.append(line)
                continue
            text = record[mapping.text]
            if isinstance(text, str):
                reject_error_cell(text.strip())
                text = validate_string(decode_cell_text(text.strip()), "text")
            if not target:
                problem = f"the row {quote_value(text)} is checked but has no target."
                raise InputError(f"{problem} Fill it in, or clear its mark.")
            if old_label:
                review.old_labels.setdefault(str(text), set()).add(canonicalize_target(old_label, {}))
        except InputError as error:
            raise error.with_location(location, line) from None
        review.checked_count += 1
        review.changed_count += is_changed
        record = {**record, mapping.text: text, mapping.call: _normalize_target(target, tools)}
        if spans_column := mapping.annotations.get("spans"):  # The reviewer may have edited the text or the target.
            record[spans_column] = None
        yield line, record


def _find_review_columns(names: tuple[str, ...]) -> tuple[str, str | None, str | None]:
    columns = {normalize_column(name): name for name in names}
    check_columns = [name for name in names if normalize_column(name) in (CHECK_COLUMN, "checked")]
    if len(check_columns) != 1:
        raise InputError(
            f"a review file needs exactly one column {quote_value(CHECK_COLUMN)}, and the columns are "
            f"{quote_value(list(names), 300)}. Give that name to the column with your marks, and to no other."
        )
    return check_columns[0], columns.get(PROPOSAL_COLUMN), columns.get(OLD_LABEL_COLUMN)


def _normalize_cell(value: Any) -> Any:
    """Return `value` stripped, or "" for any format's representation of a blank cell."""
    return "" if is_blank(value) else value.strip() if isinstance(value, str) else value


def _parse_review_status(mark: Any) -> bool | None:
    """Return True if `mark` accepts the row, False if it rejects the row, and None if it is empty."""
    normalized = unicodedata.normalize("NFKC", str(mark)).casefold().strip("\ufe0e\ufe0f\u200b ")
    if normalized in _EMPTY_MARKS:
        return None
    if (verdict := _VERDICT_BY_MARK.get(normalized.rstrip(".!"))) is not None:
        return verdict
    if classify_cell(normalized.upper()) == "boolean":
        return parse_cell(normalized.upper(), {"boolean"})
    raise InputError(
        f"the mark {describe_value(mark)} is unclear. Write x to take the row, no to leave it out, or nothing. "
        "Put comments in a separate column."
    )


def _normalize_target(target: Any, tools: Mapping[str, Tool]) -> Any:
    """Accept a bare tool name or curly quotes in a `target` that was typed into a spreadsheet."""
    if not isinstance(target, str):
        return target
    if target in tools or get_tool_role(target, tools) == "none":
        return [] if get_tool_role(target, tools) == "none" else {"tool": target}
    # AutoCorrect inserts curly quotes. If the target is already valid JSON, they belong to a value.
    if (normalized := target.translate(_STRAIGHT_QUOTES)) != target:
        with suppress(InputError):
            return parse_json(target)
    return normalized
