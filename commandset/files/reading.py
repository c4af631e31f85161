"""Read a data file or Python rows as a stream of Arrow tables with `ROW_SCHEMA` and any `ANNOTATION_TYPES`.

To add a file format:

1. Write a `base.FileReader`: a generator `read_<format>(source, options)` that yields one `RecordSection` per file,
   sheet or key. Its records are `(line, record)` pairs, where `record` maps column names to values and `line` is the
   line number, or else the 1-based record number. `RowParser` does all interpretation and validation.
   For speed, a `ColumnBatch` may replace a run of records.
2. Raise `InputError(problem, source, line)` for malformed input. Open text with `base.open_text_file`, and convert
   rows of cells with `header.find_header` and `header.iter_body_batches`.
3. Register the reader under its suffix in `_READERS`. Compression and file discovery then support the format too, so
   list the names of non-data files with that suffix in `file_discovery._METADATA_FILE_NAME`.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

import pyarrow as pa

from commandset.errors import InputError
from commandset.files.arrow import iter_python_batches, read_arrow, read_parquet
from commandset.files.base import (
    FileReader,
    InvalidRecordError,
    RecordSection,
    flatten_batches,
    format_section_location,
)
from commandset.files.column_mapping import resolve_columns
from commandset.files.compression import get_format_suffix, is_compressed, read_compressed
from commandset.files.csv import read_delimited
from commandset.files.intake import InlineToolRegistry, Intake
from commandset.files.json import read_json
from commandset.files.nlu import YAML_SUFFIXES, read_rasa_yaml
from commandset.files.options import ReadOptions
from commandset.files.review import ReviewSummary
from commandset.files.row_parser import RowParser
from commandset.limits import MAX_NESTING
from commandset.schema.tool import Tool
from commandset.utils.resources import set_gc_threshold

_DEFAULT_OPTIONS = ReadOptions()
_NO_TOOLS: Mapping[str, Tool] = MappingProxyType({})


def _read_workbook(source: str, options: ReadOptions) -> Iterator[RecordSection]:
    from commandset.files.xlsx import read_workbook  # Imported lazily: few builds need its dependencies.

    return read_workbook(source, options)


_READERS: dict[str, FileReader] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".parquet": read_parquet,
    ".arrow": read_arrow,
    ".xlsx": _read_workbook,
    **dict.fromkeys(YAML_SUFFIXES, read_rasa_yaml),
}
DATA_SUFFIXES = tuple(suffix for suffix in _READERS if suffix not in YAML_SUFFIXES)  # A YAML file may be a spec.


def read_file(
    path: str | os.PathLike[str],
    options: ReadOptions = _DEFAULT_OPTIONS,
    tools: Mapping[str, Tool] = _NO_TOOLS,
    intake: Intake | None = None,
    review: ReviewSummary | None = None,
) -> Iterator[pa.Table]:
    """Yield every row of the data file `path` in order, duplicates included.

    Args:
        path: Data file. Its suffix selects the format, and may be followed by .gz, .bz2, .xz or .zst.
        options: Column names, encoding and other read options.
        tools: Declared tools by name. Calls to them are validated against their schemas.
        intake: Receives the notes, skipped record counts and inline tools. Complete once the iterator is exhausted.
        review: Receives the row counts of a review file, of which only the checked rows are yielded.

    Returns:
        An iterator of tables with the columns `text`, `target`, `split`, `source` and `line`. A table also has
        `augmentation` or `spans` if its records have that column, and `spans` if they have slot annotations.

    Raises:
        InputError: The file is missing, malformed, empty or over a limit, or has an invalid record that is not
            skipped. Raised during iteration, possibly after some tables were yielded.
    """
    yield from _iter_tables(RowParser(os.fspath(path), options, tools, intake, review), _read_sections(path, options))


def read_rows(
    rows: Iterable[Mapping[str, Any]] | pa.Table,
    name: str = "rows",
    options: ReadOptions = _DEFAULT_OPTIONS,
    tools: Mapping[str, Tool] = _NO_TOOLS,
    intake: Intake | None = None,
    review: ReviewSummary | None = None,
) -> Iterator[pa.Table]:
    """Yield every row of the Python object `rows` in order, duplicates included.

    Args:
        rows: An iterable of mappings, a `datasets` Dataset or IterableDataset, an Arrow table or a data frame.
        name: Name of `rows` in the `source` column and in messages.
        options: Column names and other read options.
        tools: Declared tools by name. Calls to them are validated against their schemas.
        intake: Receives the notes, skipped record counts and inline tools. Complete once the iterator is exhausted.
        review: Receives the row counts if `rows` has review columns, in which case only checked rows are yielded.

    Returns:
        An iterator of tables, as from `read_file`. The `line` column is the 1-based position in `rows`.

    Raises:
        InputError: `rows` is empty, has an unsupported type, or has an invalid record that is not skipped. Raised
            during iteration, possibly after some tables were yielded.
    """
    sections = [RecordSection(iter_python_batches(rows, name, options))]
    yield from _iter_tables(RowParser(name, options, tools, intake, review), sections)


def read_inline_tools(path: str | os.PathLike[str], options: ReadOptions = _DEFAULT_OPTIONS) -> dict[str, Tool]:
    """Return the tools defined in the `tools` column of `path`, without validating its texts and calls.

    Different definitions of one name are merged into a tool that accepts the calls of all of them.
    """
    source, registry = os.fspath(path), InlineToolRegistry()
    for section in read_record_sections(source, options):
        for line, record in section.records:
            try:
                if isinstance(record, Mapping) and (column := resolve_columns(tuple(record), options).tools):
                    registry.register_tools([registry.parse_tools(record[column])])
            except InputError as error:
                if not (options.skip_unusable and isinstance(error, InvalidRecordError)):
                    raise error.with_location(format_section_location(source, section.label), line) from None
    return registry.merge_tools()


def read_record_sections(path: str | os.PathLike[str], options: ReadOptions) -> Iterator[RecordSection]:
    """Return the sections of `path` with raw, uninterpreted records and no `ColumnBatch`."""
    return (replace(section, records=flatten_batches(section.records)) for section in _read_sections(path, options))


def _read_sections(path: str | os.PathLike[str], options: ReadOptions) -> Iterator[RecordSection]:
    source = os.fspath(path)
    reader = _READERS.get(get_format_suffix(Path(source)))
    if not Path(source).is_file():
        raise InputError("it is not a file." if Path(source).exists() else "there is no such file.", source)
    if reader is None:
        raise InputError(f"its name does not end in {', '.join(_READERS)}. Save it as one of those.", source)
    return read_compressed(source, options, reader) if is_compressed(Path(source)) else reader(source, options)


def _iter_tables(parser: RowParser, sections: Iterable[RecordSection]) -> Iterator[pa.Table]:
    tables = parser.iter_tables(sections)
    while True:
        try:
            with set_gc_threshold(0):  # Records are many small objects without reference cycles.
                table = next(tables, None)
        except RecursionError:
            raise InputError(f"it is nested deeper than {MAX_NESTING} levels. Flatten it.", parser.source) from None
        if table is None:
            break
        yield table
