"""Apply review files to a build: a checked correction replaces the old label in the original row."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError
from commandset.files.column_mapping import resolve_columns
from commandset.files.intake import Intake
from commandset.files.options import ReadOptions
from commandset.files.reading import read_record_sections
from commandset.files.review import ReviewSummary, create_no_checked_rows_error, is_review_record
from commandset.files.sources import RowSource
from commandset.schema.target import are_equal_values, parse_target
from commandset.schema.tool import Tool
from commandset.storage.manifest import ReviewCounts


def _detect_review_source(source: RowSource) -> RowSource | None:
    """Return `source` with options that can read it if it is a review file. Flags may apply to other files only."""
    path, user_options = source.content, source.options
    if not isinstance(path, Path) or path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        return None
    defaults = ReadOptions(resplit=user_options.resplit)
    for options in dict.fromkeys([user_options, replace(defaults, encoding=user_options.encoding), defaults]):
        with suppress(InputError):  # If no options work, the file is rejected later, when it is fully read.
            sections = read_record_sections(path, options)
            first_records = (record for section in sections for _, record in islice(section.records, 1))
            if not (record := next(filter(is_review_record, first_records), None)):
                return None
            has_splits = resolve_columns(tuple(record), options).split
            return replace(source, options=options if has_splits else replace(options, split_column=None))
    return None


def _iter_text_target_pairs(table: pa.Table) -> Iterator[tuple[str, str]]:
    return zip(table["text"].to_pylist(), table["target"].to_pylist(), strict=True)


def _matches_old_label(target: str, old_label: str, tools: Mapping[str, Tool]) -> bool:
    """Compare `target` with `old_label`, allowing for model defaults that differ from those of this build."""
    calls, old_calls = parse_target(target, {}), parse_target(old_label, {})
    with suppress(InputError):
        old_calls = parse_target(old_label, tools)
    return len(calls) == len(old_calls) and all(
        are_equal_values(call, {key: old_call[key] for key in call if key in old_call})
        for call, old_call in zip(calls, old_calls, strict=True)
    )


class _ReviewFile:
    """A review file that is loaded before the other sources, so that their rows are corrected while streaming."""

    def __init__(self, source: RowSource, tools: Mapping[str, Tool], review: ReviewSummary) -> None:
        self.intake = Intake()
        self._tables = list(source.read_tables(tools, self.intake, review))
        self._old_labels, self._tools = review.old_labels, tools
        pairs = chain.from_iterable(map(_iter_text_target_pairs, self._tables))
        self._new_labels = {text: target for text, target in pairs if text in self._old_labels}
        self._texts = pa.array(list(self._new_labels), pa.string())
        self._applied: set[tuple[str, str]] = set()
        self.replaced_count = 0

    def apply_corrections(self, table: pa.Table) -> pa.Table:
        indices = np.flatnonzero(pc.is_in(table["text"], self._texts))
        if not len(indices):
            return table
        targets, is_changed = table["target"].to_pylist(), np.zeros(len(table), bool)
        for index, (text, target) in zip(indices, _iter_text_target_pairs(table.take(indices)), strict=True):
            # A row that was relabelled since the review is unchanged, and so is reported as a conflict.
            if any(_matches_old_label(target, label, self._tools) for label in self._old_labels[text]):
                targets[index] = self._new_labels[text]
                self._applied.add((text, targets[index]))
                is_changed[index] = targets[index] != target
        self.replaced_count += int(is_changed.sum())
        if "spans" in table.column_names:  # The spans of a corrected row describe its old target.
            spans = table["spans"].take(pa.array(np.arange(len(table)), mask=is_changed))
            table = table.set_column(table.column_names.index("spans"), "spans", spans)
        # A generated row also has a `tool` column, which may now be stale.
        table = table.select([name for name in table.column_names if name != "tool"])
        column_index = table.column_names.index("target")
        field = table.field(column_index)
        return table.set_column(column_index, field, pa.array(targets, field.type))

    def iter_new_rows(self) -> Iterator[pa.Table]:
        """Yield the checked rows that corrected no other row. Call this after all other sources are read."""
        for table in self._tables:
            if len(new_rows := table.filter([pair not in self._applied for pair in _iter_text_target_pairs(table)])):
                yield new_rows


class LabelCorrector:
    """Applies review corrections. Call `read_tables` in the order of `self.sources`, which has review files last."""

    def __init__(self, sources: Sequence[RowSource], tools: Mapping[str, Tool], *, is_single_source: bool) -> None:
        """Load the review files among `sources`, unless `is_single_source` leaves them nothing to correct."""
        self._tools = tools
        self._reviews = [(source, ReviewSummary(allow_empty=True)) for source in sources]
        self._files = {
            id(source): _ReviewFile(file, tools, review)
            for source, review in self._reviews
            if not is_single_source and (file := _detect_review_source(source))
        }
        self.sources = sorted(sources, key=lambda source: id(source) in self._files)
        self._pending_files = dict(self._files)
        self._reviews_by_source = {id(source): review for source, review in self._reviews}

    def apply_corrections(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        """Correct `tables` with the review files in argument order, so a later file can correct an earlier one."""
        for table in tables:
            for file in self._pending_files.values():
                table = file.apply_corrections(table)
            yield table

    def read_tables(self, source: RowSource, intake: Intake) -> Iterator[pa.Table]:
        """Return the tables of `source`, corrected by the review files that have not been read yet."""
        if not (file := self._pending_files.pop(id(source), None)):
            return self.apply_corrections(source.read_tables(self._tools, intake, self._reviews_by_source[id(source)]))
        intake.notes += file.intake.notes
        intake.unusable += file.intake.unusable
        if file.replaced_count:
            note = f"Rows of other sources whose old label {source.name} replaced: {file.replaced_count:,}."
            intake.notes.append(note)
        return self.apply_corrections(file.iter_new_rows())

    def validate_reviews_checked(self) -> None:
        """Raise `InputError` if a review file has no checked row, which may explain an empty build."""
        for source, review in self._reviews:
            if review.row_count and not review.checked_count:
                raise create_no_checked_rows_error(source.content)

    def get_review_counts(self) -> list[ReviewCounts]:
        return [
            ReviewCounts(
                source=source.name,
                checked=review.checked_count,
                changed=review.changed_count,
                rejected=review.rejected_count,
                unchecked=review.unchecked_count,
                replaced=self._files[id(source)].replaced_count if id(source) in self._files else 0,
            )
            for source, review in self._reviews
            if review.row_count
        ]
