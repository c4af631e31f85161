"""Write a review file with a model's proposals for unlabelled log lines and the labels that it disputes."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from commandset.errors import InputError, format_location, quote_value
from commandset.evaluation.records import create_lenient_tools
from commandset.files.arrow import iter_python_records
from commandset.files.base import (
    NumberedRecords,
    RecordSection,
    create_record_length_error,
    format_section_location,
    is_blank,
    open_text_file,
)
from commandset.files.column_mapping import TEXT_ONLY_FORMAT, resolve_columns
from commandset.files.compression import get_format_suffix, is_compressed, read_compressed
from commandset.files.file_discovery import read_split_tables
from commandset.files.intake import Intake
from commandset.files.options import LogReadOptions, ReadOptions
from commandset.files.reading import DATA_SUFFIXES, read_record_sections
from commandset.files.review import (
    CALLS_SHEET,
    CHECK_COLUMN,
    OLD_LABEL_COLUMN,
    PROPOSAL_COLUMN,
    encode_cell_text,
    escape_unsafe_characters,
    is_review_record,
    write_csv,
)
from commandset.files.row_parser import RowParser
from commandset.files.sources import SourceLike
from commandset.files.type_inference import reject_error_cell
from commandset.limits import MAX_RECORD_BYTES
from commandset.model.predictor import Predictor, validate_min_confidence
from commandset.schema.json_values import describe_value, to_json
from commandset.schema.target import ToolCall, are_equal_values, serialize_target, to_call_list
from commandset.schema.tool import Tool, get_tool_role
from commandset.spec.loader import SPEC_SUFFIXES, DatasetSpec
from commandset.storage.atomic_write import create_file_atomically
from commandset.storage.model_metadata import read_train_hashes
from commandset.utils.arrays import is_in_sorted
from commandset.utils.normalization import hash_normalized, normalize_texts
from commandset.utils.row_schema import validate_string

MAX_SHEET_ROWS, MAX_CELL_CHARACTERS = 2**20 - 1, 32_767  # spreadsheet limits, excluding the header row
MIN_DISPUTE_CONFIDENCE = 0.8
_PREDICTION_BATCH_SIZE = 2000
_TEXT_LOG_PATTERN = re.compile(r"\.(txt|log)(\.[\d-]+)?$", re.IGNORECASE)  # also matches rotated logs: robot.log.1


@dataclass(frozen=True)
class LabelResult:
    """The result of `label`.

    Attributes:
        file: The review file, or None if there was nothing to review.
        lines: Number of unlabelled lines, including duplicates.
        proposed: Number of distinct unlabelled lines. Each has a row in `file`.
        unanswered: Number of those rows whose target is empty because the model has no prediction.
        labelled: Number of distinct rows that already had a label.
        trained_on: Number of labelled rows in the model's training set, whose labels it tends to reproduce.
        disputed: Number of labelled rows for which the model predicts a different call.
        notes: Messages about how sheets and keys were read, and what was skipped.
    """

    file: Path | None
    lines: int
    proposed: int
    unanswered: int
    labelled: int
    trained_on: int
    disputed: int
    notes: list[str]


@dataclass(slots=True)
class LogEntry:
    text: str
    old_label: str  # empty if the source has no label
    split: str | None
    source: str  # with `line_number`, the location of the first occurrence
    line_number: int
    occurrence_count: int = 0
    proposed_target: str = ""  # empty if the model has no prediction
    confidence: float = 0.0


def _iter_log_lines(source: str, encoding: str) -> NumberedRecords:
    with open_text_file(source, encoding) as file:
        for line_number, text in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES + 1), ""), 1):
            if len(text) > MAX_RECORD_BYTES:
                raise create_record_length_error(source, line_number)
            yield line_number, text.removeprefix("\ufeff")  # Concatenated logs keep their byte-order marks.


def _read_text_log(source: str, options: ReadOptions) -> Iterator[RecordSection]:
    yield RecordSection(_iter_log_lines(source, options.encoding))


def _read_record_sections(source: Any, options: LogReadOptions) -> Iterable[RecordSection] | None:
    """Return the sections of a log or table, or None for an always-labelled `source` such as a dataset directory."""
    if isinstance(source, Mapping | DatasetSpec):
        return None
    if not isinstance(source, str | os.PathLike):
        return [RecordSection(iter_python_records(source, "rows", options))]
    path = Path(source)
    if _TEXT_LOG_PATTERN.search(path.stem if is_compressed(path) else path.name) and not path.is_dir():
        if not path.exists():
            raise InputError("there is no such file.", source)
        name = os.fspath(source)
        return read_compressed(name, options, _read_text_log) if is_compressed(path) else _read_text_log(name, options)
    if not path.is_file() or path.suffix.lower() in SPEC_SUFFIXES:
        return None
    if get_format_suffix(path) not in DATA_SUFFIXES:
        suffixes = ", ".join(DATA_SUFFIXES)
        message = f"its name does not end in .txt or .log (one command per line), or in {suffixes}. Rename it."
        raise InputError(message, source)
    return read_record_sections(source, options)


def _get_unlabelled_text(record: Any, options: LogReadOptions) -> str | None:
    """Return the text of `record`, "" if the text is blank, or None if `record` has a label."""
    if isinstance(record, str):
        return record
    if not isinstance(record, Mapping):
        return None  # `RowParser` reports the error.
    mapping = resolve_columns(tuple(record), options)
    text = record[mapping.text]
    if mapping.format is not TEXT_ONLY_FORMAT and (
        mapping.format.parser or not is_blank(record[mapping.call]) or is_review_record(record)
    ):
        return None
    if not (isinstance(text, str) or is_blank(text)):
        raise InputError(f"the text is {describe_value(text)}, which is not a string. Put it in quotes.")
    return text if isinstance(text, str) else ""


class LogReader:
    """Collects the distinct unlabelled lines and labelled rows of several sources."""

    def __init__(self, options: ReadOptions, tools: Mapping[str, Tool]) -> None:
        self._options, self._log_options, self._tools = options, LogReadOptions(**asdict(options)), tools
        self.entries: dict[tuple[str, str], LogEntry] = {}  # keyed by text and old label
        self.notes: list[str] = []

    def read_source(self, source: Any) -> None:
        source_name = os.fspath(source) if isinstance(source, str | os.PathLike) else "rows"
        source = list(source) if isinstance(source, Iterator) else source  # It may be read twice.
        sections = _read_record_sections(source, self._log_options)
        if sections is None:
            self._add_labelled_rows(read_split_tables([source], self._options, self._tools))
        elif self._add_unlabelled_lines(sections, source_name):
            labelled_sections = map(self._filter_labelled, _read_record_sections(source, self._log_options) or ())
            parser = RowParser(source_name, self._options, self._tools, intake := Intake(), review=None)
            self._add_labelled_rows(parser.iter_tables(labelled_sections))
            self.notes += intake.notes

    def _add_unlabelled_lines(self, sections: Iterable[RecordSection], source_name: str) -> bool:
        """Add the unlabelled records of `sections`, and return whether any labelled record was skipped."""
        has_labels, is_empty, notes = False, True, []
        for section in sections:
            location = format_section_location(source_name, section.label)
            if section.skip_reason:
                notes.append(f"{location} was skipped: {section.skip_reason}.")
            for line_number, record in section.records:
                try:
                    if (text := _get_unlabelled_text(record, self._log_options)) is None:
                        has_labels = True
                    elif text := text.strip():
                        if not section.is_typed:
                            reject_error_cell(text)
                        self._add_entry(validate_string(text, "text"), "", None, location, line_number)
                        is_empty = False
                except InputError as error:
                    raise error.with_location(location, line_number) from None
        if is_empty and not has_labels:
            raise InputError(" ".join(["it contains no lines. Name a log with commands in it.", *notes]), source_name)
        self.notes += [] if has_labels else notes  # `RowParser` reports the same notes.
        return has_labels

    def _filter_labelled(self, section: RecordSection) -> RecordSection:
        records = (pair for pair in section.records if _get_unlabelled_text(pair[1], self._log_options) is None)
        return replace(section, records=records)

    def _add_labelled_rows(self, tables: Iterable[pa.Table]) -> None:
        for table in tables:
            columns = (table[name].to_pylist() for name in ("text", "target", "split", "source", "line"))
            for row in zip(*columns, strict=True):
                self._add_entry(*row)

    def _add_entry(self, text: str, old_label: str, split: str | None, source: str, line_number: int) -> None:
        if not (entry := self.entries.get((text, old_label))):
            entry = self.entries[text, old_label] = LogEntry(text, old_label, split, source, line_number)
        entry.occurrence_count += 1


class _ReviewColumn(NamedTuple):
    name: str
    width: int
    tooltip: str  # attached to the header cell
    get_value: Callable[[LogEntry], Any]
    number_format: str = "@"  # text format, so that the spreadsheet does not convert a reviewer's input


def _build_review_columns(entries: Sequence[LogEntry], *, is_typed: bool) -> list[_ReviewColumn]:
    def format_source(entry: LogEntry) -> str:
        location = format_location(entry.source, entry.line_number).encode(errors="backslashreplace").decode()
        return encode_cell_text(location, is_typed=is_typed)

    columns = [
        _ReviewColumn("text", 48, "What was said.", lambda entry: encode_cell_text(entry.text, is_typed=is_typed)),
        _ReviewColumn(
            OLD_LABEL_COLUMN,
            40,
            "The label that the model disputes. It stays unless you check this row.",
            lambda entry: escape_unsafe_characters(entry.old_label),
        ),
        _ReviewColumn(
            "target",
            48,
            "The call that a build takes. It is model-labelled until you check the row. To correct it, "
            "edit it, or pick a call from the list and fill in each ?. Write none for no action.",
            lambda entry: escape_unsafe_characters(entry.proposed_target),
        ),
        _ReviewColumn(
            CHECK_COLUMN,
            20,
            "x: the target is right now. no: leave this row out. A build takes only the rows with an x.",
            lambda entry: "",
        ),
        _ReviewColumn("confidence", 14, "How sure the model is, from 0 to 1.", lambda entry: entry.confidence, "0.00"),
        _ReviewColumn("times", 9, "How often this was said.", lambda entry: entry.occurrence_count, "#,##0"),
        _ReviewColumn(
            PROPOSAL_COLUMN,
            40,
            "The model's proposal, kept so that your changes can be counted. Leave it as it is.",
            lambda entry: escape_unsafe_characters(entry.proposed_target),
        ),
        _ReviewColumn("split", 12, "The old row's split, which its correction keeps.", lambda entry: entry.split or ""),
        _ReviewColumn("where", 32, "Where this was first said.", format_source),
    ]
    has_old_labels, has_splits = any(entry.old_label for entry in entries), any(entry.split for entry in entries)
    is_used = {OLD_LABEL_COLUMN: has_old_labels, "split": has_splits}
    return [column for column in columns if is_used.get(column.name, True)]


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _create_review_file(path: Path) -> AbstractContextManager[Path]:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"the name must end in .xlsx or .csv. Try {quote_value(path.stem + '.xlsx')}.", path)
    return create_file_atomically(path, "this file already exists, and may hold a review. Name another, or remove it.")


def _validate_sheet_row_count(row_count: int, path: Path) -> None:
    if _is_workbook(path) and row_count > MAX_SHEET_ROWS:
        raise InputError(
            f"there are {row_count:,} rows to review, and a sheet holds {MAX_SHEET_ROWS:,}. "
            "Split the log, or write a .csv file."
        )


def _write_review(path: Path, entries: Sequence[LogEntry], tools: Mapping[str, Tool]) -> None:
    _validate_sheet_row_count(len(entries), path)
    columns = _build_review_columns(entries, is_typed=_is_workbook(path))
    if _is_workbook(path):
        _write_workbook(path, columns, entries, tools)
    else:
        rows = ([column.get_value(entry) for column in columns] for entry in entries)
        write_csv(path, [column.name for column in columns], rows)


def _format_call_template(tool: Tool) -> str:
    """Return a call of `tool` with `?` placeholders. They are invalid JSON, so an unfilled one cannot be a label."""
    values = {arg: to_json(tool.defaults[arg]) if arg in tool.defaults else "?" for arg in tool.args}
    members = [f"{to_json(arg)}:{value}" for arg, value in ({"tool": to_json(tool.name)} | values).items()]
    return escape_unsafe_characters("{" + ",".join(members) + "}")


def _validate_cell_lengths(columns: list[_ReviewColumn], entries: Sequence[LogEntry]) -> None:
    """Raise `InputError` for a cell that openpyxl would silently truncate."""
    for entry in entries:
        if max(len(entry.text), len(entry.proposed_target), len(entry.old_label)) < MAX_CELL_CHARACTERS // 8:
            continue  # It fits even if every character is escaped.
        for cell in (str(column.get_value(entry)) for column in columns):
            if len(cell.encode("utf-16-le")) > 2 * MAX_CELL_CHARACTERS:
                raise InputError(
                    f"{quote_value(cell, 40)} is longer than the {MAX_CELL_CHARACTERS:,} characters of a cell. "
                    "Remove the line, or write a .csv file.",
                    entry.source,
                    entry.line_number,
                )


def _write_workbook(
    path: Path, columns: list[_ReviewColumn], entries: Sequence[LogEntry], tools: Mapping[str, Tool]
) -> None:
    from openpyxl import Workbook  # Imported lazily, because the import is slow.
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Font, PatternFill

    _validate_cell_lengths(columns, entries)
    workbook = Workbook(write_only=True)
    sheet, calls_sheet = workbook.create_sheet("review"), workbook.create_sheet(CALLS_SHEET)
    calls_sheet.sheet_state = "hidden"
    for tool in tools.values():
        calls_sheet.append([_format_call_template(tool)])
    _configure_sheet(sheet, columns, len(entries) + 1, len(tools))

    headers = [WriteOnlyCell(sheet, column.name) for column in columns]
    cells = [WriteOnlyCell(sheet) for _ in columns]  # `append` serializes immediately, so all rows reuse these.
    for column, header, cell in zip(columns, headers, cells, strict=True):
        header.font, header.fill = Font(name="Calibri", size=11, bold=True), PatternFill("solid", "E7E6E6")
        header.comment = Comment(column.tooltip, "commandset", height=120, width=300)
        cell.number_format = column.number_format
        cell.alignment = Alignment("center" if column.name == CHECK_COLUMN else None, "top", wrap_text=True)
        if column.name in (PROPOSAL_COLUMN, "where"):
            cell.font = Font(name="Calibri", size=11, color="767676")
    sheet.append(headers)
    for entry in entries:
        for column, cell in zip(columns, cells, strict=True):
            value = column.get_value(entry)
            cell.value = None if value == "" else value
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Otherwise openpyxl treats a string that starts with = as a formula.
        sheet.append(cells)
    workbook.save(path)


def _configure_sheet(sheet: Any, columns: list[_ReviewColumn], last_row: int, tool_count: int) -> None:
    """Set the column widths, frozen header, filters, drop-down lists and row colours of `sheet`."""
    from openpyxl.formatting.rule import FormulaRule
    from openpyxl.styles import PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    letters = {column.name: get_column_letter(index) for index, column in enumerate(columns, 1)}
    for column in columns:
        sheet.column_dimensions[letters[column.name]].width = column.width
    last_cell = f"{letters[columns[-1].name]}{last_row}"
    sheet.freeze_panes, sheet.auto_filter.ref = "B2", f"A1:{last_cell}"
    for name, choices in ((CHECK_COLUMN, '"x,no"'), ("target", f"{CALLS_SHEET}!$A$1:$A${tool_count}")):
        cell_range = f"{letters[name]}2:{letters[name]}{last_row}"
        # The lists are only suggestions: any other value is accepted too.
        validation = DataValidation("list", choices, allow_blank=True, showErrorMessage=False, sqref=cell_range)
        sheet.data_validations.append(validation)
    for mark, color in (("x", "C6EFCE"), ("no", "D9D9D9")):
        rule = FormulaRule([f'${letters[CHECK_COLUMN]}2="{mark}"'], fill=PatternFill("solid", bgColor=color))
        sheet.conditional_formatting.add(f"A2:{last_cell}", rule)


def _matches_label(calls: list[ToolCall], old_label: str, predictor: Predictor) -> bool:
    # The labels and the model may name the no-action tool differently.
    first_calls = (calls[0], to_call_list(json.loads(old_label))[0])
    is_no_action = all(get_tool_role(call["tool"], predictor.tools) == "none" for call in first_calls)
    return is_no_action or are_equal_values(calls, predictor.parse_calls(old_label))


def _propose_targets(entries: list[LogEntry], predictor: Predictor) -> None:
    """Store the prediction for each of `entries`, unless it matches the existing label."""
    for entry, answer in zip(entries, predictor.answers([entry.text for entry in entries]), strict=True):
        calls = answer.calls and predictor.parse_calls(answer.calls)
        if calls and not (entry.old_label and _matches_label(calls, entry.old_label, predictor)):
            entry.proposed_target, entry.confidence = serialize_target(calls), answer.confidence


def _count_training_overlap(entries: list[LogEntry], predictor: Predictor) -> int:
    if not (texts := [entry.text for entry in entries if entry.old_label]):
        return 0
    hashes = hash_normalized(normalize_texts(pa.array(texts, pa.string())))
    return int(is_in_sorted(hashes, read_train_hashes(predictor.model_directory)).sum())


def label(
    model: str | os.PathLike[str],
    *sources: SourceLike | Iterable[str],
    output: str | os.PathLike[str],
    min_confidence: float | None = None,
    progress: Callable[[str, int, int], None] | None = None,
    **read_options: Any,
) -> LabelResult:
    """Write a review file, from which `build` reads the rows that a reviewer has checked.

    Disputed labels come first, followed by each distinct unlabelled line in ascending order of confidence.

    Args:
        model: Directory or Hub id of a commandset model.
        *sources: Logs (.txt, .log), data files, dataset directories, or iterables of strings or rows.
        output: Path of the .xlsx or .csv file to create. It must not exist.
        min_confidence: Minimum confidence for disputing an existing label. Defaults to 0.8.
        progress: Called with the stage name, the number of entries processed and their total.
        **read_options: Fields of `ReadOptions`, used to read `sources`.

    Returns:
        The path of the review file and its row counts.

    Raises:
        InputError: If `output` exists, or an option, `model` or a source is invalid.
    """
    if not sources:
        raise InputError("there is nothing to label. Name a log, a data file or a dataset directory.")
    threshold = MIN_DISPUTE_CONFIDENCE if min_confidence is None else min_confidence
    validate_min_confidence(threshold)
    path = Path(output)
    with _create_review_file(path) as temporary_path:
        predictor = Predictor(model, min_confidence=0)
        reader = LogReader(ReadOptions(**read_options), create_lenient_tools(predictor.metadata.tools))
        for source in sources:
            reader.read_source(source)
        entries = list(reader.entries.values())
        unlabelled = [entry for entry in entries if not entry.old_label]
        _validate_sheet_row_count(len(unlabelled), path)
        training_overlap = 0
        for start in range(0, len(entries), _PREDICTION_BATCH_SIZE):
            batch = entries[start : start + _PREDICTION_BATCH_SIZE]
            _propose_targets(batch, predictor)
            training_overlap += _count_training_overlap(batch, predictor)
            if progress:
                progress("Labelling", start + len(batch), len(entries))
        mismatched = [entry for entry in entries if entry.old_label and entry.proposed_target]
        disputed = [entry for entry in mismatched if entry.confidence >= threshold]
        disputed.sort(key=lambda entry: -entry.confidence)
        unlabelled.sort(key=lambda entry: (entry.confidence, -entry.occurrence_count))
        if disputed or unlabelled:
            _write_review(temporary_path, disputed + unlabelled, predictor.tools)
    return LabelResult(
        file=path if disputed or unlabelled else None,
        lines=sum(entry.occurrence_count for entry in unlabelled),
        proposed=len(unlabelled),
        unanswered=sum(not entry.proposed_target for entry in unlabelled),
        labelled=len(entries) - len(unlabelled),
        trained_on=training_overlap,
        disputed=len(disputed),
        notes=reader.notes,
    )
