"""Convert the records and column batches of any file format to validated tables of rows."""

import math
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, compress, groupby, islice, pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.files.argument_columns import (
    ArgumentCells,
    ArgumentColumnParser,
    extract_batch_cells,
    extract_record_cells,
)
from commandset.files.base import (
    MALFORMED_CALL,
    UNLABELLED,
    ColumnBatch,
    ExcludedRecordError,
    InvalidRecordCounter,
    InvalidRecordError,
    RecordFallbackError,
    RecordSection,
    cast_to_string,
    format_row_count,
    format_section_location,
    is_blank,
    is_string_column,
)
from commandset.files.chat import parse_message_column
from commandset.files.column_mapping import (
    ARGUMENTS_FORMAT,
    KNOWN_COLUMNS,
    MESSAGES_FORMAT,
    TEXT_TARGET_FORMAT,
    ColumnMapping,
    normalize_column,
    resolve_columns,
)
from commandset.files.intake import InlineToolRegistry, Intake
from commandset.files.limits import CHUNK_BYTES
from commandset.files.options import ReadOptions
from commandset.files.review import ReviewSummary, create_no_checked_rows_error, filter_review_sections
from commandset.files.row_chunk import RowChunk
from commandset.files.split_detection import SplitColumnDetector, extract_metadata_split, infer_split_name
from commandset.schema.json_values import describe_value
from commandset.schema.string_columns import as_mask, strip_strings
from commandset.schema.tool import Tool
from commandset.utils.resources import prefetch_items
from commandset.utils.row_schema import CHUNK_ROWS

_SIZE_SAMPLE_STRIDE = 32  # One row per stride is measured, so that a chunk of long rows ends early.
_NO_TOOLS: dict[str, Tool] = {}
# A chunk with its argument cells and its source batch.
type _PendingChunk = tuple[RowChunk, ArgumentCells | None, ColumnBatch | None]
# A column mapping with the names of its argument columns and of the columns that may hold split names.
type _ResolvedColumns = tuple[ColumnMapping, list[str], list[str]]


class RowParser:
    """Parses the rows of one source. `intake` receives the diagnostics once `iter_tables` is exhausted."""

    def __init__(
        self,
        source: str,
        options: ReadOptions,
        tools: Mapping[str, Tool],
        intake: Intake | None,
        review: ReviewSummary | None,
    ) -> None:
        self.source, self._options, self._tools = source, options, tools
        self._intake, self._review = intake or Intake(), review or ReviewSummary()
        # Arrow rejects a file name that is not valid Unicode.
        self._escaped_source = source.encode(errors="backslashreplace").decode()
        self._column_cache: dict[tuple[Any, ...], _ResolvedColumns] = {}
        self._split_detector = SplitColumnDetector()
        self._invalid_records = InvalidRecordCounter()
        self._excluded_counts: Counter[str] = Counter()  # by cause
        self._row_counts: Counter[RecordSection] = Counter()
        self._unassigned_counts: Counter[RecordSection] = Counter()  # rows without an explicit split
        self._has_explicit_splits = False
        self._spooled_chunk_count = 0

    def iter_tables(self, sections: Iterable[RecordSection]) -> Iterator[pa.Table]:
        """Yield the valid rows of `sections` in order, as tables with `ROW_SCHEMA` and any annotation columns."""
        argument_parser = ArgumentColumnParser(self._tools)
        sections = filter_review_sections(sections, self.source, self._options, self._tools, self._review)
        # Any value may change a column's type, so chunks with argument columns are spooled until all are read.
        with SpooledTemporaryFile(CHUNK_BYTES) as spool:
            for chunk, cells, batch in chain.from_iterable(map(self._iter_chunks, sections)):
                self._row_counts[chunk.section] += len(chunk.lines)
                self._unassigned_counts[chunk.section] += (unassigned_count := chunk.count_unassigned_rows())
                self._has_explicit_splits |= unassigned_count < len(chunk.lines)
                if not (cells or self._spooled_chunk_count):
                    yield from self._validate_chunk(chunk, batch)
                    continue
                profiled = cells and argument_parser.analyze_chunk(chunk, cells)
                try:
                    pickle.dump((chunk, profiled), spool, pickle.HIGHEST_PROTOCOL)
                except TypeError, AttributeError, RecursionError, pickle.PicklingError:
                    self._validate_chunk(chunk)  # Its error names the value that is neither text nor JSON.
                    raise
                self._spooled_chunk_count += 1
            if self._row_counts.total() and not self._options.resplit:
                self._reject_ambiguous_splits()
            argument_parser.reject_metadata_columns(self._options.min_match_share)
            spool.seek(0)
            for _ in range(self._spooled_chunk_count):
                chunk, profiled = pickle.load(spool)
                if profiled:
                    argument_parser.fill_targets(chunk, profiled)
                yield from self._validate_chunk(chunk)
        self._finalize_diagnostics()

    def _validate_chunk(self, chunk: RowChunk, batch: ColumnBatch | None = None) -> list[pa.Table]:
        """Return the valid rows of `chunk` in tables of up to `CHUNK_ROWS`. Suspect rows are reread from `batch`."""
        table, is_suspect = chunk.to_table(self._escaped_source, self._tools, self._intake.offered)
        indices = np.flatnonzero(is_suspect)
        if len(indices) and batch:
            self._add_records(batch.iter_records(indices), reread := RowChunk(chunk.location, chunk.section))
            self._row_counts[chunk.section] -= len(indices) - len(reread.lines)
            tables = [table.filter(~is_suspect), *(self._validate_chunk(reread) if reread.lines else [])]
            table = pa.concat_tables(tables, promote_options="default").sort_by("line")
        elif len(indices):
            is_suspect[indices] = [not self._check_row(chunk, index) for index in indices.tolist()]
            self._row_counts[chunk.section] -= int(is_suspect.sum())
            table = table.filter(~is_suspect)
        if any(chunk.inline_tools):
            self._intake.offered.register_tools(compress(chunk.inline_tools, (~is_suspect).tolist()))
        table_count = math.ceil(len(table) / CHUNK_ROWS)
        offsets = np.linspace(0, len(table), table_count + 1, dtype=int).tolist()
        return [table[start:end] for start, end in pairwise(offsets)]

    def _check_row(self, chunk: RowChunk, row_index: int) -> bool:
        """Return whether the row at `row_index` is valid, and count it as an invalid record if not."""
        with chunk.locate_errors(row_index):
            try:
                chunk.validate_row(row_index, self._tools, self._intake.offered)
            except InvalidRecordError as error:
                self._invalid_records.add_error(error, chunk.location, int(chunk.lines[row_index]))
                return False
        return True

    def _iter_chunks(self, section: RecordSection) -> Iterator[_PendingChunk]:
        location, records = format_section_location(self.source, section.label), section.records
        section = replace(section, records=(), split=None if self._options.resplit else section.split)
        self._row_counts[section] += 0  # An empty section also gets a note in the summary.
        for is_batch, group in groupby(records, lambda pair: type(pair[1]) is ColumnBatch):
            if not is_batch:
                yield from self._iter_record_chunks(group, location, section)
                continue
            for _, batch in prefetch_items(group):
                try:
                    pending = self._parse_batch(batch, RowChunk(location, section))
                except RecordFallbackError:
                    yield from self._iter_record_chunks(iter(batch.iter_records()), location, section)
                else:
                    yield pending

    def _parse_batch(self, batch: ColumnBatch, chunk: RowChunk) -> _PendingChunk:
        names = tuple(batch.columns)
        try:
            mapping, _, split_candidates = self._column_cache.get(names) or self._cache_columns(names)
        except InputError:  # The union of the records' keys may conflict even if no single record's keys do.
            raise RecordFallbackError from None
        # This chunk would be spooled behind the earlier ones, but a batch cannot be pickled.
        if mapping.format is not ARGUMENTS_FORMAT and self._spooled_chunk_count:
            raise RecordFallbackError
        _fill_from_batch(chunk, batch, mapping, self._intake.offered)
        cells = extract_batch_cells(batch, mapping) if mapping.format is ARGUMENTS_FORMAT else None
        self._split_detector.scan_batch(split_candidates, batch, chunk.texts, chunk.location, chunk.section.split)
        return chunk, cells, batch

    def _iter_record_chunks(
        self, records: Iterator[tuple[int, Any]], location: str, section: RecordSection
    ) -> Iterator[_PendingChunk]:
        is_exhausted = False
        while not is_exhausted:
            chunk, estimated_size = RowChunk(location, section), 0
            while not is_exhausted and len(chunk.lines) < CHUNK_ROWS and estimated_size < CHUNK_BYTES:
                is_exhausted = not self._add_records(islice(records, _SIZE_SAMPLE_STRIDE), chunk)
                with suppress(ValueError, RecursionError):  # Validation rejects such a value later.
                    estimated_size += _SIZE_SAMPLE_STRIDE * len(str(chunk.texts[-1:] + chunk.targets[-1:]))
            if chunk.lines:
                yield chunk, extract_record_cells(chunk) if chunk.rows_by_mapping else None, None

    def _add_records(self, records: Iterable[tuple[int, Any]], chunk: RowChunk) -> bool:
        """Append `records` to `chunk` as rows, and return whether there were any."""
        line = 0
        for line, record in records:
            try:
                if type(record) is not dict and not isinstance(record, Mapping):
                    if isinstance(record, InvalidRecordError):  # A reader may yield this instead of a record.
                        raise record
                    example = '{"text":"halt","target":{"tool":"stop"}}'
                    raise InputError(f"{describe_value(record)} is not a row. Write one like {example}.")
                names = tuple(record)
                mapping, arguments, split_candidates = self._column_cache.get(names) or self._cache_columns(names)
                text, target = record[mapping.text], record[mapping.call]
                if mapping.format is ARGUMENTS_FORMAT:
                    if type(target) is not str or not target.strip():
                        _validate_tool_name(target, text)
                    chunk.rows_by_mapping[mapping].append(len(chunk.lines))
                    target = target, tuple(map(record.__getitem__, arguments))
                elif mapping.format.parser:
                    text, target, *slot_spans = _parse_record(mapping, record)
                    chunk.has_model_outputs |= mapping.format.is_model_output
                inline_tools = self._intake.offered.parse_tools(record[mapping.tools]) if mapping.tools else _NO_TOOLS
            except InvalidRecordError as error:
                self._invalid_records.add_error(error, chunk.location, line)
                continue
            except ExcludedRecordError as cause:
                self._excluded_counts[str(cause)] += 1
                continue
            except InputError as error:
                raise error.with_location(chunk.location, line) from None
            except RecursionError:
                raise InputError("the row is nested too deeply. Flatten it.", chunk.location, line) from None
            chunk.lines.append(line)
            chunk.texts.append(text)
            chunk.targets.append(target)
            chunk.inline_tools.append(inline_tools)
            if mapping.format.has_slots:
                chunk.annotate_last_row("spans", *slot_spans)
            if mapping.annotations:
                for name, column in mapping.annotations.items():
                    chunk.annotate_last_row(name, record[column])
            if mapping.metadata:
                chunk.splits.append(extract_metadata_split(record[mapping.metadata]))
            else:
                chunk.splits.append(None if mapping.split is None else record[mapping.split])
            if split_candidates:
                section_split = chunk.section.split
                self._split_detector.scan_record(split_candidates, record, text, chunk.location, line, section_split)
        return line > 0

    def _cache_columns(self, names: tuple[Any, ...]) -> _ResolvedColumns:
        """Resolve the columns of records whose keys are `names`, and cache and return the result."""
        mapping = resolve_columns(names, self._options)
        _reject_ambiguous_annotations(mapping, self._tools)
        known = {*KNOWN_COLUMNS, *(normalize_column(arg) for tool in self._tools.values() for arg in tool.args)}
        known |= {normalize_column(argument.column) for argument in mapping.arguments if argument.is_explicit}
        has_splits = mapping.split is not None or self._options.resplit or self._options.split_column
        candidates = [] if has_splits else [name for name in mapping.unmapped if normalize_column(name) not in known]
        if len(self._column_cache) > 10_000:
            self._column_cache.clear()
        self._column_cache[names] = (mapping, [argument.column for argument in mapping.arguments], candidates)
        return self._column_cache[names]

    def _finalize_diagnostics(self) -> None:
        """Add the notes and counts to the intake, or raise `InputError` if the source is invalid or empty."""
        name, invalid, row_count = Path(self._escaped_source).name, self._invalid_records, self._row_counts.total()
        if invalid.counts and not (self._options.skip_unusable and row_count):
            raise invalid.create_error(valid_count=row_count)
        notes = []
        for section, count in self._row_counts.items():
            location, split = format_section_location(name, section.label), section.split
            if section.skip_reason:
                notes.append(f"{location} was skipped: {section.skip_reason}.")
            elif section.label:
                action = f"taken as the split {split}" if split and self._unassigned_counts[section] else "read"
                notes.append(f"{location} was {action}, with {format_row_count(count)}.")
        for cause, count in self._excluded_counts.items():
            notes.append(f"{name}: left out {format_row_count(count)}, as {cause}.")
        if count := invalid.counts.total():
            notes.append(f"{name}: left out {format_row_count(count)}, as unusable: {invalid.format_causes()}.")
        notes += self._review.format_notes(name)
        if not row_count and not self._review.row_count:
            raise InputError(" ".join(["it holds no rows. Add some, or leave it out.", *notes[:5]]), self.source)
        if not row_count and not self._review.allow_empty:
            raise create_no_checked_rows_error(self.source)
        self._intake.notes += notes
        self._intake.not_checked += self._review.row_count - self._review.checked_count
        self._intake.unusable += invalid.counts + self._excluded_counts

    def _reject_ambiguous_splits(self) -> None:
        split_column, stem = self._options.split_column, Path(self._escaped_source).stem
        if split_column and not self._has_explicit_splits and not any(section.split for section in self._row_counts):
            problem = f"--split-column names {quote_value(split_column)}, but no row has a value there."
            raise InputError(problem, self.source)
        self._split_detector.reject_unread_splits(has_split_filename=bool(infer_split_name(stem)))
        sections = +self._unassigned_counts
        labels = [section.label for section in sections if section.label and not section.split]
        if labels and {section.split for section in sections} == {"train", None}:
            raise InputError(
                f"the {labels[0]} has no split but the other rows are in train, so it may hold the test rows. Name it "
                "after its split, such as 'test' or 'train', or pass --resplit to reassign all rows.",
                self.source,
            )


def _reject_ambiguous_annotations(mapping: ColumnMapping, tools: Mapping[str, Tool]) -> None:
    """Raise `InputError` if an annotation column of `mapping` may be the column of a declared argument."""
    for name, column in mapping.annotations.items() if mapping.format is ARGUMENTS_FORMAT else ():
        has_argument_column = any(normalize_column(argument.name) == name for argument in mapping.arguments)
        owners = [tool.name for tool in tools.values() if name in map(normalize_column, tool.args)]
        if owners and not has_argument_column:
            raise InputError(
                f"the column name {quote_value(column)} is reserved, but {quote_value(owners[0])} has that argument. "
                f"Rename the column to {quote_value('args.' + name)}, or pass --ignore-column {name}."
            )


def _fill_from_batch(chunk: RowChunk, batch: ColumnBatch, mapping: ColumnMapping, registry: InlineToolRegistry) -> None:
    """Fill `chunk` column-wise, or raise `RecordFallbackError`. Rows with argument columns get no target yet."""
    texts, calls = batch.columns[mapping.text], batch.columns[mapping.call]
    # A record without a split may have another column that must be read or scanned for split names instead.
    may_have_other_split = mapping.split and mapping.unmapped and batch.columns[mapping.split].null_count
    # A record without a text or call may be in another record format.
    if mapping.metadata or may_have_other_split or (mapping.unmapped and (texts.null_count or calls.null_count)):
        raise RecordFallbackError
    if mapping.format is MESSAGES_FORMAT:
        chunk.texts, chunk.targets = parse_message_column(calls, batch)
    elif mapping.format is TEXT_TARGET_FORMAT:
        chunk.texts = cast_to_string(texts)
        chunk.targets = cast_to_string(calls) if is_string_column(calls) else batch.serialize_column(calls)
    elif mapping.format is ARGUMENTS_FORMAT and not texts.null_count and _are_all_nonblank(cast_to_string(calls)):
        chunk.texts = cast_to_string(texts)
    else:
        raise RecordFallbackError
    chunk.lines = batch.lines
    chunk.annotations.update({name: batch.columns[column] for name, column in mapping.annotations.items()})
    chunk.splits = cast_to_string(batch.columns[mapping.split]) if mapping.split else pa.nulls(len(texts), pa.string())
    if mapping.tools:
        # A row without a target may still be dropped, and then its definitions must not reach the manifest.
        has_target = chunk.targets.is_valid()
        chunk.inline_tools = _parse_tools_column(pc.if_else(has_target, batch.columns[mapping.tools], None), registry)


def _are_all_nonblank(cells: pa.Array) -> bool:
    unique_cells = strip_strings(cells.unique())
    return bool(as_mask(unique_cells.is_valid()).all()) and "" not in unique_cells.to_pylist()


def _parse_tools_column(column: pa.Array, registry: InlineToolRegistry) -> list[Mapping[str, Tool]]:
    if not pa.types.is_dictionary(column.type):
        column = cast_to_string(column).dictionary_encode()
    used_codes = column.indices.unique()
    try:
        tool_sets = list(map(registry.parse_tools, column.dictionary.take(used_codes).to_pylist()))
    except InvalidRecordError:
        raise RecordFallbackError from None
    return list(map(tool_sets.__getitem__, pc.index_in(column.indices, used_codes).to_numpy().tolist()))


def _validate_tool_name(tool: Any, text: Any) -> None:
    if is_blank(tool):
        problem = f"the row {describe_value(text)} has no tool. Fill it in, or remove the row."
        raise InvalidRecordError(UNLABELLED, problem)
    if not isinstance(tool, str):
        raise InputError(f"the tool is {describe_value(tool)}. Write a name such as 'move_to'.")


def _parse_record(mapping: ColumnMapping, record: Mapping[str, Any]) -> tuple[Any, ...]:
    try:
        return mapping.parse_record(record)
    except InputError as error:
        if isinstance(error, InvalidRecordError) or not mapping.format.is_model_output:
            raise
        raise InvalidRecordError(MALFORMED_CALL, error.problem) from None
