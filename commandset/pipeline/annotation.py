"""The build steps for the annotation columns: aligning rows without spans, and keeping augmented rows in train."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.runtime.preprocessing import NumberParser
from commandset.schema.alignment import align_rows
from commandset.utils.row_schema import CHUNK_ROWS, SPANS_TYPE, select_columns


def _align_tables(tables: list[pa.Table], number_parser: NumberParser) -> Iterator[pa.Table]:
    rows = pa.concat_tables(select_columns(table, ["text", "target", "spans"]) for table in tables)
    spans = rows["spans"].combine_chunks()
    indices, unaligned = np.arange(len(rows)), np.flatnonzero(spans.is_null())
    plain_rows = rows.take(unaligned)
    aligned = align_rows(plain_rows["text"].to_pylist(), plain_rows["target"].to_pylist(), number_parser)
    indices[unaligned] = len(rows) + np.arange(len(unaligned))
    spans = pa.concat_arrays([spans, pa.array(aligned, SPANS_TYPE)]).take(indices)
    for table in tables:
        other_columns = table.select([name for name in table.column_names if name != "spans"])
        yield other_columns.append_column("spans", spans[: len(table)])
        spans = spans[len(table) :]


def fill_missing_spans(tables: Iterable[pa.Table], number_parser: NumberParser) -> Iterator[pa.Table]:
    """Yield `tables` with a `spans` column. Small tables are aligned together, since the aligner learns from rows."""
    pending, row_count = list[pa.Table](), 0
    for table in tables:
        if not pending and "spans" in table.column_names and not table["spans"].null_count:
            yield table
            continue
        pending.append(table)
        if (row_count := row_count + len(table)) >= CHUNK_ROWS:
            yield from _align_tables(pending, number_parser)
            pending, row_count = [], 0
    if pending:
        yield from _align_tables(pending, number_parser)


def pin_augmented_rows(table: pa.Table) -> pa.Table:
    """Assign the augmented rows of `table` that name no split to train, since they are no evidence for a test."""
    if "augmentation" not in table.column_names:
        return table
    splits = pc.coalesce(table["split"], pc.if_else(table["augmentation"].is_valid(), "train", None))
    return table.set_column(table.column_names.index("split"), "split", splits)
