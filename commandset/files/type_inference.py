"""Parse cell text, and infer the type of an undeclared argument from all of one tool's values in its column."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from commandset.errors import InputError, quote_value
from commandset.schema.definitions import get_declared_types, get_json_type
from commandset.schema.json_values import describe_value, parse_json

type RowContext = tuple[str, int, str]  # the location, line and text of a row

UNCALCULATED_CELL = "#UNCALCULATED!"  # The xlsx reader substitutes this for a formula without a cached result.
# Error values that a spreadsheet displays and saves instead of a formula's result.
_FORMULA_ERRORS = "#DIV/0! #N/A #NAME? #NULL! #NUM! #REF! #VALUE! #SPILL! #CALC! #ERROR!"
CELL_ERRORS = frozenset({*_FORMULA_ERRORS.split(), UNCALCULATED_CELL})
_LOCALIZED_TRUE = ("WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR")  # as Excel saves TRUE in other languages
_LOCALIZED_FALSE = ("FALSCH", "FAUX", "FALSO", "ONWAAR")
# The first match determines a cell's kind; the default is "word". The patterns must be valid in `re` and RE2.
CELL_KIND_PATTERNS = {
    "code": r"\d{1,100}[eE]\d{1,2}",  # 12E3. Programs write an exponent with a sign or after a decimal point.
    "number": r"-?((0|[1-9]\d{0,99})(\.\d+)?|\.\d+)([eE][-+]?\d{1,2})?",
    "comma": r"-?(0|[1-9]\d{0,99}),\d+([eE][-+]?\d{1,2})?",
    "grouped": "-?\\d{1,3}([,.' \xa0\u202f]\\d{3})+([.,]\\d+)?|\u2212[0-9.,]+|[-.]?[０-９][０-９.．]*",
    "boolean": "|".join(["(?i:true|false)", *_LOCALIZED_TRUE, *_LOCALIZED_FALSE]),
    "placeholder": r"(?i:[(<]?(n/?a|nan|null|none|nil)[)>]?|[nk]\. ?[ad]\.|n/d|tbd|unknown"
    r"|undefined|-?inf(inity)?)|\\N|[-?–—/_]+|无|なし",
    "structure": r"""(?s:\[[ \t\r\n]*(["'\[{\]]|true|false|null).*|\{[ \t\r\n]*["'}].*)"""
    r"|\[[ \t\r\n]*-?\d[-+\d.eE, \t\r\n]*\]",
}
_CELL_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in CELL_KIND_PATTERNS.items()), re.ASCII)
_PADDED_NUMBER = re.compile(r"[-+]?[0-9]{1,100}(\.[0-9]*)?")  # 007 or +5, where a number is declared
AMBIGUOUS_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}([.,])[0-9]{3}")
# Typical argument names. They are consulted only if a column's values are inconclusive.
_SETTING_NAME = re.compile(
    r"on|to|(.*[ _])?(speed|velocity|pace|direction|distance|angle|degrees|heading|height"
    r"|force|power|level|volume|brightness|temperature|colou?r|amount|price|seconds|minutes|met(re|er)s"
    r"|[cmk]?m|[xyz]|bay|room|destination|item|object)"
)
_TOKEN = re.compile(r"(\d+(?:[.,]\d+)?)|([^\W\d_]+)")


def classify_cell(cell: str) -> str:
    """Return the key of `CELL_KIND_PATTERNS` that `cell` matches, or "word"."""
    return str(match.lastgroup) if (match := _CELL_KIND.fullmatch(cell)) else "word"


def is_setting_name(column: str) -> bool:
    return bool(_SETTING_NAME.fullmatch(column.strip().casefold()))


def reject_error_cell(cell: str) -> None:
    """Raise `InputError` if `cell` is a formula error or an uncalculated formula."""
    if cell == UNCALCULATED_CELL:
        raise InputError(
            "a cell holds a formula with no saved result. "
            "Recalculate the workbook in a spreadsheet and save it, or replace the formula with its value."
        )
    if cell in CELL_ERRORS:
        raise InputError(f"a cell holds the spreadsheet error {cell}. Fix its formula, or type the value.")


def infer_allowed_types(schema: Any) -> set[str]:
    """Return the JSON types that `schema` allows, with integer as number, or an empty set if it specifies none."""
    if not isinstance(schema, Mapping):
        return set()
    values = schema.get("enum", [schema["const"]] if "const" in schema else [])
    if type_names := get_declared_types(schema) or list(map(get_json_type, values)):
        return {name.replace("integer", "number") for name in type_names}
    return set().union(*map(infer_allowed_types, schema.get("anyOf") or schema.get("oneOf") or []))


def parse_cell(cell: str, types: set[str]) -> Any:
    """Parse `cell` as a value of one of the JSON `types`, or raise `InputError`."""
    kind = classify_cell(cell)
    if kind == "structure" and ("array" in types or "object" in types):
        return parse_json(cell)
    if "number" in types and (
        kind in ("number", "comma") or ("string" not in types and (kind == "code" or _PADDED_NUMBER.fullmatch(cell)))
    ):
        return int(cell) if cell.lstrip("+-").isdigit() else float(cell.replace(",", "."))
    if "boolean" in types and kind == "boolean":
        return cell.lower() == "true" or cell in _LOCALIZED_TRUE
    if "string" in types:
        return cell
    if "boolean" in types and cell.lower() in ("yes", "no", "1", "0"):
        return cell.lower() in ("yes", "1")
    if "null" in types and cell.lower() == "null":
        return None
    raise InputError(f"{quote_value(cell)} is not of type {' or '.join(sorted(types))}. Correct it, or leave it blank.")


def extract_tokens(text: str) -> set[str | float]:
    """Return the casefolded words of `text` and its numbers as floats."""
    matches = _TOKEN.findall(text.casefold())
    return {word or float(number.replace(",", ".")) for number, word in matches}


def is_value_in_text(value: str, text: str) -> bool:
    """Return whether `text` contains each token of `value`. "slowly" contains "slow", but 40 does not contain 4."""
    value_tokens, text_tokens = extract_tokens(value), extract_tokens(text)
    return all(
        isinstance(token, str) and (len(token) > 3 or not token.isascii()) and token in text.casefold()
        for token in value_tokens - text_tokens
    ) and bool(value_tokens or value in text)


@dataclass
class ColumnProfile:
    """Statistics of one tool's values in one column, over the entire file."""

    tool: str
    column: str
    counts: Counter[str] = field(default_factory=Counter)  # by cell kind
    first_by_kind: dict[str, tuple[Any, str, int]] = field(default_factory=dict)  # value, location and line
    words: set[str] = field(default_factory=set)  # at most two
    decimal_marks: set[str] = field(default_factory=set)  # decimal marks that cannot be thousands separators
    decimal_places: set[int] = field(default_factory=set)  # digit counts after the decimal point
    has_typed_scalars: bool = False  # numbers or booleans that are typed by the file format
    has_hundreds: bool = False  # integers such as 300, next to which 1.234 may mean 1234
    has_verbatim_trailing_zero: bool = False  # whether a cell such as 1.10 occurs verbatim in its text
    has_verbatim_code: bool = False  # whether a cell such as 12E3 occurs verbatim in its text

    @property
    def has_only_placeholders(self) -> bool:
        return self.counts.keys() == {"placeholder"}

    def _add_count(self, kind: str, value: Any, count: int, context: RowContext) -> None:
        self.counts[kind] += count
        self.first_by_kind.setdefault(kind, (value, *context[:2]))

    def add_typed_value(self, value: Any, count: int, context: RowContext) -> None:
        """Add `count` values of one type, represented by the first, `value`."""
        kind = "boolean" if type(value) is bool else "number" if type(value) in (int, float) else "structure"
        self._add_count(kind, value, count, context)
        self.has_typed_scalars |= kind != "structure"

    def add_cell(self, cell: str, count: int, context: RowContext) -> None:
        """Add `count` cells of one cell class, represented by the first, `cell`."""
        if cell in CELL_ERRORS:  # It is rejected later, with a more specific message.
            return
        kind = classify_cell(cell)
        self._add_count(kind, cell, count, context)
        if kind == "word" and len(self.words) < 2:
            self.words.add(cell)
        elif kind == "code":
            self.has_verbatim_code |= cell.casefold() in context[2].casefold()
        elif cell.isdigit():
            self.has_hundreds |= len(cell) == 3
        elif kind in ("number", "comma"):
            if AMBIGUOUS_THOUSANDS.fullmatch(cell):
                self.first_by_kind.setdefault("thousands", (cell, *context[:2]))
            else:
                self.decimal_marks.update(mark for mark in ".," if mark in cell)
            digits = cell.partition(".")[2]
            if digits.isdigit() and digits.strip("0"):
                self.decimal_places.add(len(digits))
                if cell.endswith("0") and not self.has_verbatim_trailing_zero:
                    self.first_by_kind.setdefault("trailing_zero", (cell, *context[:2]))
                    self.has_verbatim_trailing_zero = cell[0] not in "0-" and cell in context[2]

    def infer_types(self, is_typed: bool, uses_semicolons: bool, is_shared: bool) -> set[str]:
        """Return the JSON types of the column. `is_shared` is true if other tools also fill it."""
        kinds = self.counts.keys() - {"structure"}
        container_types = {"array", "object"} if "structure" in self.counts else set()
        if self.has_only_placeholders and is_shared:
            value, location, line = self.first_by_kind["placeholder"]
            raise InputError(
                f"for {quote_value(self.tool)}, the column {quote_value(self.column)} holds only placeholders such as "
                f"{describe_value(value)}. Clear them if they mean a missing value, or else name the column "
                f"{quote_value(self.column + ':text')}.",
                location,
                line,
            )
        if is_typed and not self.has_typed_scalars:  # The format supports numbers, so strings are intentional.
            return {"string"}
        # Distinct words in over a third of the cells make this a text column, where `say 42` copies "42".
        # Fewer may be typos in a numeric column, and must not convert all its numbers to strings.
        non_text = kinds - {"word", "placeholder"}
        non_text_count = sum(self.counts[kind] for kind in non_text)
        if not non_text or (len(self.words) > 1 and 2 * self.counts["word"] > non_text_count):
            return container_types | {"string"}
        if "code" in kinds:
            if self.has_verbatim_code and not self.decimal_marks:
                return container_types | {"string"}
            raise self._create_type_error("code", "holds {}, which may be a code or a number with an exponent")
        if kinds == {"boolean"}:
            return container_types | {"boolean"}
        numeric = {"number", "comma"} if uses_semicolons else {"number"}
        if kinds <= numeric:
            may_be_version = "trailing_zero" in self.first_by_kind and (
                self.has_verbatim_trailing_zero or len(self.decimal_places) > 1
            )
            # In a semicolon-delimited file, another column may still determine the decimal mark.
            if "thousands" in self.first_by_kind and (may_be_version or not uses_semicolons):
                cell, location, line = self.first_by_kind["thousands"]
                try:
                    reject_ambiguous_thousands(cell, self.decimal_marks, is_suspect=self.has_hundreds)
                except InputError as error:
                    raise error.with_location(location, line) from None
            if may_be_version and not is_setting_name(self.column):
                raise self._create_type_error("trailing_zero", "holds {}, whose trailing zero a number would lose")
            return container_types | {"number"}
        dominant = max(sorted(non_text), key=lambda kind: (kind in numeric, self.counts[kind]))
        if outliers := kinds - numeric - {dominant}:
            value, _, line = self.first_by_kind[dominant]
            raise self._create_type_error(min(outliers), "mixes {} with ", f"{describe_value(value)} (line {line})")
        raise self._create_type_error(
            dominant, "holds {}, which may be text or a number with a decimal comma or separators"
        )

    def _create_type_error(self, kind: str, problem: str, suffix: str = "") -> InputError:
        value, location, line = self.first_by_kind[kind]
        return InputError(
            f"for {quote_value(self.tool)}, the column {quote_value(self.column)} "
            f"{problem.format(describe_value(value))}{suffix}, so its type is unclear. Correct or clear the cell, "
            f"name the column {quote_value(self.column + ':text')} or {quote_value(self.column + ':number')}, "
            "or declare the argument in a spec.",
            location,
            line,
        )


def reject_ambiguous_thousands(cell: str, decimal_marks: set[str], is_suspect: bool) -> None:
    """Raise `InputError` if `cell`, such as 1,200 or 1.200, may contain a thousands separator.

    It is a decimal if `decimal_marks`, collected from cells such as 0,7, contains only its mark. If `decimal_marks`
    is empty, 1.234 is also a decimal unless `is_suspect` is true.
    """
    if (match := AMBIGUOUS_THOUSANDS.fullmatch(cell)) and decimal_marks != {mark := match[1]}:
        is_decimal = mark == "." and not decimal_marks and not is_suspect and not cell.endswith("0")
        if not is_decimal:
            raise InputError(
                f"{quote_value(cell)} may be a decimal or have a thousands separator. Write thousands without "
                "one, and a decimal with more or fewer than three digits after its mark."
            )
