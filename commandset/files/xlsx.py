"""Read xlsx workbooks. Each sheet becomes rows of text, as in a CSV export of that sheet.

calamine parses the cell values, from a sanitized copy that contains only parts whose size has been checked. It reports
neither formulas, number formats, nor a sheet's size before loading it, so those come from regular expression searches
of the sheet's XML, after every cell tag has been rewritten to Excel's canonical form.
"""

import datetime
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat
from xml.sax.saxutils import quoteattr
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineWorkbook, CellError

from commandset.errors import InputError, quote_value
from commandset.files.base import RecordSection, format_section_location
from commandset.files.column_mapping import KNOWN_COLUMNS, UnknownFormatError, normalize_column
from commandset.files.header import HEADER_SCAN_ROWS, CellRow, find_header, iter_body_batches
from commandset.files.limits import MAX_COLUMNS, MAX_SHEET_CELLS, create_size_error, get_decompression_limit
from commandset.files.options import ReadOptions
from commandset.files.split_detection import infer_split_name
from commandset.files.type_inference import CELL_ERRORS, UNCALCULATED_CELL
from commandset.schema.json_values import MAX_EXACT_INTEGER

CellFormats = Mapping[int, list[tuple[int, str]]]  # line -> (0-based column, format code) pairs
# Sentinel format codes that mark a formula cell. A formula that returns text may have an empty result.
FORMULA, TEXT_FORMULA = "=", '=""'
# The built-in number formats that are significant, by numFmtId.
BUILT_IN_FORMATS: dict[str | None, str] = {
    "9": "0%",
    "10": "0.00%",
    **dict.fromkeys(["18", "20"], "h:mm"),
    **dict.fromkeys(["19", "21"], "h:mm:ss"),
    **dict.fromkeys(["45", "47"], "mm:ss"),
    "46": "[h]:mm:ss",
}
_ZERO_PADDED_FORMAT = re.compile("0{2,40}")
# Literal text, and bracketed modifiers such as [Red] or [$-409]. [h], [mm] and [s] are time fields, and do not match.
_FORMAT_DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[(?!h+\]|m+\]|s+\])[^\]]*\]|am/pm')
_MAX_DAYS = 10**6
_MAX_SHEET_ROWS = 2**20  # the limit of the xlsx format

_CANONICAL_CELL = rb'c r="[A-Z]{1,3}[1-9]\d{0,6}"(?: s="\d+")?(?: t="\w+")?(?: [cv]m="\d+")* ?/?>'
_NONCANONICAL_CELL = re.compile(rb"<c(?=[\s>/])(?!%s)" % _CANONICAL_CELL[1:])
_PREFIXED_CELL = re.compile(rb":c(?=[\s>/])")
_OPENING_TAG = re.compile(rb"<(row|c)(?=[\s>/])([^<>]*)>")
_ATTRIBUTE = re.compile(rb"""\s([rst])\s*=\s*["']([^"']*)""")
_CELL_REFERENCE = rb'<c r="([A-Z]+)(\d+)"'
_INVALID_TIME_VALUE = rb"<v>(?:-|\d{7}|[\d.]+[eE]\+?\d)"  # a number that is negative, or at least a million
_RELATIONSHIPS_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_NOTES_SHEET_NAME = re.compile(r"read ?me|notes?|about|info(rmation)?|instructions|help|cover|legend")


def is_significant_format(code: str) -> bool:
    """Return whether the format `code` changes a value's meaning: 007 for 7, 50% for 0.5, or the fields of a time."""
    return bool(_extract_time_format(code) or _is_percent_format(code) or _ZERO_PADDED_FORMAT.fullmatch(code))


@lru_cache(maxsize=256)
def _extract_format_fields(code: str) -> str:
    """Return the first section of the format `code`, in lowercase and without `_FORMAT_DECORATION`."""
    return _FORMAT_DECORATION.sub("", code[:255].lower()).partition(";")[0]


def _is_percent_format(code: str) -> bool:
    """Return whether the format `code` multiplies by 100. A quoted or escaped percent sign does not."""
    return "%" in _extract_format_fields(code)


@lru_cache(maxsize=256)
def _extract_time_format(code: str) -> str:
    """Return the fields of the format `code` if it displays a time and no date, and "" otherwise."""
    fields = _extract_format_fields(code)
    return fields if re.search(r"[hs]|\[m", fields) and not re.search("[dy]", fields) else ""


def format_cell(value: Any, code: str = "") -> str:
    """Return `value` as text. `code` is the cell's number format if that satisfies `is_significant_format`."""
    if type(value) is float or type(value) is int:
        if code and _extract_time_format(code) and abs(value) < _MAX_DAYS:  # See `strip_invalid_time_styles`.
            return _format_time(datetime.timedelta(milliseconds=round(value * 86_400_000)), _extract_time_format(code))
        if code and _is_percent_format(code):
            return f"{value * 100:.15g}%"
        # Spreadsheets display 15 significant digits, so 0.1 + 0.2 appears as 0.3.
        text = str(int(value)) if value % 1 == 0 and abs(value) < MAX_EXACT_INTEGER else f"{value:.15g}"
        return text.zfill(len(code)) if code and _ZERO_PADDED_FORMAT.fullmatch(code) else text
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, CellError):
        return value.value if value.value in CELL_ERRORS else "#ERROR!"
    if isinstance(value, datetime.date):
        return str(value).removesuffix(" 00:00:00").removesuffix(":00")
    return _format_time(value, _extract_time_format(code))


def _format_time(value: datetime.time | datetime.timedelta, code: str) -> str:
    """Return `value` with the hour, minute and second fields that the format `code` displays."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    sign, (minutes, seconds) = "-" * (value.days < 0), divmod(abs(value).total_seconds(), 60)
    seconds_text = "0" * (seconds < 10) + f"{seconds:g}"
    if "[s" in code:
        return f"{value.total_seconds():.15g}"
    if "h" not in code and "s" in code:
        return f"{sign}{int(minutes):0{min(code.count('m'), 2)}}:{seconds_text}"
    hours_minutes = f"{sign}{int(minutes // 60):02}:{int(minutes % 60):02}"
    return f"{hours_minutes}:{seconds_text}" if seconds or "s" in code else hours_minutes


@cache
def _parse_column_letters(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0) - 1


def _format_column_letters(column: int) -> bytes:
    return (_format_column_letters(column // 26 - 1) if column >= 26 else b"") + bytes([65 + column % 26])


def canonicalize_sheet_xml(xml: bytes) -> bytes:
    """Rewrite the cell tags of `xml` as Excel writes them. Other programs add prefixes, reorder or omit attributes."""
    if _PREFIXED_CELL.search(xml):
        xml = re.sub(rb"(</?)[^\s<>/:]+:", rb"\1", xml)
    if not _NONCANONICAL_CELL.search(xml):
        return xml
    line, column = 0, -1

    def rewrite_tag(tag: re.Match[bytes]) -> bytes:
        nonlocal line, column
        attributes = dict(_ATTRIBUTE.findall(tag[2]))
        if tag[1] == b"row":
            line, column = int(attributes.get(b"r", line + 1)), -1
            return tag[0]
        letters, digits = re.findall(rb"^([A-Z]{0,3})(\d*)$", attributes.get(b"r", b"").upper())[0]
        column = _parse_column_letters(letters) if letters else column + 1
        style_and_type = b"".join(b' %s="%s"' % (key, attributes[key]) for key in (b"s", b"t") if attributes.get(key))
        slash = b"/" * tag[2].endswith(b"/")
        return b'<c r="%s%d"%s%s>' % (_format_column_letters(column), int(digits or line), style_and_type, slash)

    xml = _OPENING_TAG.sub(rewrite_tag, xml)
    if _NONCANONICAL_CELL.search(xml):
        raise ValueError("a cell has an invalid reference or attribute")
    return xml


def validate_sheet_size(xml: bytes, location: str) -> None:
    """Reject a sheet `xml` that spans too many cells. calamine allocates a dense grid, and aborts if that fails."""
    references = pa.array(re.findall(rb'<c r="(\w+)"[^>/]*>(?!</c>)', xml), pa.string())  # of non-empty cells
    letters = pc.ascii_rtrim(references, "0123456789").unique().to_pylist()
    width = max((_parse_column_letters(name.encode()) + 1 for name in letters), default=0)
    height = pc.max(pc.ascii_ltrim(references, "".join(letters)).cast(pa.int64())).as_py() or 0
    if height * width > max(MAX_SHEET_CELLS, 20 * len(references)) or width > MAX_COLUMNS or height > _MAX_SHEET_ROWS:
        raise InputError(
            f"the sheet spans {height:,} rows and {width:,} columns; the limits are {MAX_COLUMNS:,} "
            f"columns and {MAX_SHEET_CELLS:,} mostly empty cells. Clear those far from the table.",
            location,
        )


def estimate_shared_string_bytes(xml: bytes, lengths: list[int], limit: int) -> int:
    """Return an upper bound on the bytes of the shared strings that `xml` references. It is tight near `limit`."""
    cell_count, max_length = xml.count(b't="s"'), max(lengths, default=0)
    if cell_count * max_length <= limit:
        return cell_count * max_length
    indices = re.findall(rb't="s"[^>/]*>\s*<v>(\d+)</v>\s*</c>', xml)
    return sum(lengths[int(index)] for index in indices) + max_length * (cell_count - len(indices))


def scan_cell_formats(xml: bytes, formats: Mapping[int, str]) -> CellFormats:
    """Return the cells of `xml` that have a formula or a style in `formats`, which maps style indices to codes."""
    cell_formats = defaultdict(list)
    if formats:
        styles = b"|".join(b"%d" % style for style in formats)
        pattern = _CELL_REFERENCE + rb'(?: s="(%s)"%s)[^>/]*>' % (styles, b"|(?! s=)" * (0 in formats))
        for match in re.finditer(pattern, xml):
            cell_formats[int(match[2])].append((_parse_column_letters(match[1]), formats[int(match[3] or 0)]))
    if re.search(rb"<f[\s>/]", xml):
        for match in re.finditer(_CELL_REFERENCE + rb"([^>/]*)>\s*<f[\s>/]", xml):
            code = TEXT_FORMULA if b't="str"' in match[3] else FORMULA
            cell_formats[int(match[2])].append((_parse_column_letters(match[1]), code))
    return cell_formats


def strip_invalid_time_styles(xml: bytes) -> bytes:
    """Remove the style of each number in `xml` that calamine cannot convert to a time, so that it returns the number.

    With the format h:mm, calamine would convert -6:00 to 18:00, and would fail on a very long duration.
    """
    if not re.search(_INVALID_TIME_VALUE, xml):
        return xml
    formula = rb"(?:\s*<f[^<>]*>(?:[^<]*</f>)?)?"
    return re.sub(rb' s="\d+"(?=[^<>/]*>%s\s*%s)' % (formula, _INVALID_TIME_VALUE), b"", xml)


@dataclass(frozen=True)
class SheetInfo:
    name: str
    is_visible: bool
    relationship_id: str  # the id by which the workbook refers to the sheet's part


class XlsxArchive:
    """The ZIP container of a workbook. Its members are called parts, as in the Open Packaging Conventions."""

    def __init__(self, archive: ZipFile, source: str) -> None:
        self._archive, self._source = archive, source
        if sum(part.file_size for part in archive.infolist()) > get_decompression_limit(source):
            raise create_size_error(source)
        self._part_names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        [path, *_] = [path for kind, path in self._read_relationships("").values() if kind == "officeDocument"]
        self._workbook_xml, self._parts = self._read_part(path), self._read_relationships(path)
        workbook = ElementTree.fromstring(self._workbook_xml)
        self._all_sheets = [
            SheetInfo(sheet.attrib["name"], sheet.get("state", "visible") == "visible", relationship_id)
            for sheet in workbook.iterfind("{*}sheets/{*}sheet")
            for key, relationship_id in sheet.items()
            if key.endswith("}id")
        ]
        self.sheets = [sheet for sheet in self._all_sheets if self._parts[sheet.relationship_id][0] == "worksheet"]
        # XlsxWriter stores 0 for every formula, and requests recalculation on load.
        flags = [settings.get("fullCalcOnLoad") for settings in workbook.iterfind("{*}calcPr")]
        self.needs_recalculation = flags in (["1"], ["true"])

    def _read_part(self, path: str) -> bytes:
        xml = self._archive.read(self._part_names[path.lower()])
        # calamine tolerates malformed XML, and would silently drop a row or truncate a text.
        expat.ParserCreate().Parse(xml, True)
        return xml

    def _read_relationships(self, path: str) -> dict[str, tuple[str, str]]:
        """Return the type and path of each part that the part at `path` refers to, by relationship id."""
        directory, name = posixpath.split(path)
        return {
            element.attrib["Id"]: (
                posixpath.basename(element.attrib["Type"]),
                posixpath.normpath(posixpath.join(directory, element.attrib["Target"])).lstrip("/"),
            )
            for element in ElementTree.fromstring(self._read_part(posixpath.join(directory, "_rels", f"{name}.rels")))
        }

    def _read_optional_part(self, part_type: str) -> bytes:
        path = next((path for type_name, path in self._parts.values() if type_name == part_type), f"xl/{part_type}.xml")
        return self._read_part(path) if path.lower() in self._part_names else b""

    def write_sanitized_copy(self, sheets: Iterable[tuple[SheetInfo, str]], path: Path) -> dict[SheetInfo, CellFormats]:
        """Write a workbook with only `sheets`, (sheet, error location) pairs, to `path`. Return their cell formats."""
        styles, formats_by_sheet, limit = self._read_optional_part("styles"), {}, get_decompression_limit(self._source)
        # Rename `uniqueCount`, because calamine preallocates memory for that many strings.
        strings = self._read_optional_part("sharedStrings").replace(b"uniqueCount=", b"claimed=", 1)
        lengths = list(map(len, re.split(rb"<(?:\w+:)?si(?=[\s>/])", strings)[1:]))
        formats = _parse_number_formats(styles) if styles else {}
        relationships = [
            (sheet.relationship_id, "worksheet", f"worksheets/{index}.xml")
            for index, sheet in enumerate(self._all_sheets)
        ]
        with ZipFile(path, "w") as copy:
            copy.writestr("_rels/.rels", _serialize_relationships([("book", "officeDocument", "xl/workbook.xml")]))
            copy.writestr("xl/workbook.xml", self._workbook_xml)
            copy.writestr("xl/_rels/workbook.xml.rels", _serialize_relationships(relationships))
            for name, content in (("styles", styles), ("sharedStrings", strings)):
                if content:
                    copy.writestr(f"xl/{name}.xml", content)
            total_bytes = 0  # Many sheets can reference one large part, and many cells one long string.
            for sheet, location in sheets:
                xml = canonicalize_sheet_xml(self._read_part(self._parts[sheet.relationship_id][1]))
                validate_sheet_size(xml, location)
                total_bytes += len(xml)
                if total_bytes > limit or estimate_shared_string_bytes(xml, lengths, limit) > limit:
                    raise create_size_error(self._source)
                formats_by_sheet[sheet] = scan_cell_formats(xml, formats)
                copy.writestr(f"xl/worksheets/{self._all_sheets.index(sheet)}.xml", strip_invalid_time_styles(xml))
        return formats_by_sheet


def _serialize_relationships(relationships: Iterable[tuple[str, str, str]]) -> str:
    elements = (
        f'<Relationship Id={quoteattr(relationship_id)} Type="{_RELATIONSHIPS_NAMESPACE}/{part_type}" Target="{path}"/>'
        for relationship_id, part_type, path in relationships
    )
    return f"<Relationships>{''.join(elements)}</Relationships>"


def _parse_number_formats(xml: bytes) -> dict[int, str]:
    """Return the significant format codes in the styles part `xml`, by style index."""
    styles = ElementTree.fromstring(xml)
    custom_codes = {tag.get("numFmtId"): tag.get("formatCode", "") for tag in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = {**BUILT_IN_FORMATS, **custom_codes}
    style_codes = [codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {index: code for index, code in enumerate(style_codes) if is_significant_format(code)}


@contextmanager
def _wrap_workbook_errors(source: str) -> Iterator[None]:
    try:
        yield
    except InputError, PermissionError, KeyboardInterrupt, SystemExit, GeneratorExit:
        raise
    # The libraries raise many exception types for a corrupt file, and a calamine panic is not an `Exception`.
    except BaseException as error:
        raise InputError(
            f"it cannot be read as a workbook ({quote_value(str(error))}). "
            "Save it again as an ordinary .xlsx without a password, or as CSV.",
            source,
        ) from None


def read_workbook(source: str, options: ReadOptions) -> Iterator[RecordSection]:
    with TemporaryDirectory() as directory:
        with _wrap_workbook_errors(source), ZipFile(source) as zip_file:
            archive, copy_path = XlsxArchive(zip_file, source), Path(directory, "copy.xlsx")
            sheets, names = archive.sheets, [sheet.name for sheet in archive.sheets]
            if options.sheet is not None:
                sheets = [sheet for sheet in sheets if normalize_column(sheet.name) == normalize_column(options.sheet)]
                if not sheets:
                    problem = f"--sheet names {quote_value(options.sheet)}, but the sheets are {quote_value(names)}."
                    raise InputError(problem, source)
            labels = {sheet: f"sheet {quote_value(sheet.name)}" if len(names) > 1 else "" for sheet in sheets}
            selected_sheets = [sheet for sheet in sheets if sheet.is_visible or options.sheet is not None]
            locations = [(sheet, format_section_location(source, labels[sheet])) for sheet in selected_sheets]
            cell_formats = archive.write_sanitized_copy(locations, copy_path)
            workbook = CalamineWorkbook.from_path(copy_path)
        with workbook:
            for sheet, label in labels.items():
                if sheet not in cell_formats:
                    yield RecordSection(label=label, skip_reason="it is hidden, and only --sheet reads such a sheet")
                    continue
                rows = _iter_sheet_rows(workbook, sheet.name, cell_formats[sheet], archive.needs_recalculation, source)
                yield _read_sheet_section(rows, sheet.name, label, names if len(sheets) > 1 else [], source, options)


def _read_sheet_section(
    rows: Iterator[CellRow], name: str, label: str, all_names: list[str], source: str, options: ReadOptions
) -> RecordSection:
    """Return the section for the `rows` of the sheet `name`. `all_names` is empty if no other sheet is read."""
    location, first_rows = format_section_location(source, label), list(islice(rows, HEADER_SCAN_ROWS))
    try:
        header = find_header(first_rows, options, location)
    except UnknownFormatError as error:
        if not all_names:
            raise
        if not _is_notes_sheet(name, chain(first_rows, rows)):
            hint = f" To skip this sheet, hide it, or choose one of {quote_value(all_names)} with --sheet."
            raise InputError(error.problem + hint, error.source, error.line) from None
        return RecordSection(label=label, skip_reason="it holds no table")
    body_rows = chain((row for row in first_rows if row[0] > header.line), rows)
    split = infer_split_name(name) if all_names else None
    return RecordSection(iter_body_batches(header, body_rows, options, location), label, split, is_typed=False)


def _is_notes_sheet(name: str, rows: Iterator[CellRow]) -> bool:
    """Return whether `rows` are only notes. Several one-cell rows may be unlabelled commands, so `name` decides."""
    for index, (_, cells) in enumerate(rows):
        if sum(map(bool, cells)) > 1 or normalize_column(cells[-1]) in KNOWN_COLUMNS or '"tool' in cells[-1]:
            return False
        if index and not _NOTES_SHEET_NAME.fullmatch(normalize_column(name)):
            return False
    return True


def _iter_sheet_rows(
    workbook: CalamineWorkbook, name: str, cell_formats: CellFormats, needs_recalculation: bool, source: str
) -> Iterator[CellRow]:
    """Yield the non-empty rows of the sheet `name`, without trailing blank cells.

    If `needs_recalculation` is true, the workbook was never calculated, and a formula's 0 is a placeholder.
    """
    with _wrap_workbook_errors(source):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        if sheet.start is None:
            return
        merges_by_line = defaultdict(list)
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            if bottom > top and column < sheet.start[1] + sheet.width:
                merges_by_line[top + 1].append((column, bottom + 1))
        active_merges: dict[int, tuple[str, int]] = {}  # column -> (text, last line of the merged range)
        left_padding = [""] * sheet.start[1]  # calamine omits leading empty columns.
        remaining_size = get_decompression_limit(source)
        rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        for line in range(1, max(sheet.start[0] + sheet.height, max(cell_formats, default=0)) + 1):
            values = left_padding + next(rows, [])
            texts = [value if type(value) is str and "\r" not in value else format_cell(value) for value in values]
            for column, code in cell_formats.get(line, ()):
                value = values[column] if column < len(values) else ""
                texts += [""] * (column + 1 - len(texts))
                if code not in (FORMULA, TEXT_FORMULA):
                    texts[column] = format_cell(value, code)
                elif (needs_recalculation and not value) or (value == "" and code == FORMULA):
                    texts[column] = UNCALCULATED_CELL
            if active_merges or line in merges_by_line:
                texts += [""] * (sheet.start[1] + sheet.width - len(texts))
                active_merges |= {column: (texts[column], bottom) for column, bottom in merges_by_line.get(line, ())}
                active_merges = {column: merge for column, merge in active_merges.items() if merge[1] >= line}
                for column, (text, _) in active_merges.items():
                    texts[column], remaining_size = text, remaining_size - len(text)
                if remaining_size < 0:
                    raise create_size_error(source)
            while texts and not texts[-1].strip():
                texts.pop()
            if texts:
                yield line, texts
