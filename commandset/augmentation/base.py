"""The row generator interface, and the array helpers that its implementations share.

Rows are generated in batches, as arrays of Python objects, so that each step visits only the rows that it changes.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from commandset.schema.spans import extract_spans, strip_span_markers

ObjectArray = NDArray[np.object_]
RowGenerator = Callable[[int], pa.Table]  # takes a number of attempts, some of which may yield no row


def to_object_array(items: Iterable[Any]) -> ObjectArray:
    return np.fromiter(items, object)


def map_arrays(function: Callable[..., Any], *columns: Iterable[Any]) -> ObjectArray:
    return to_object_array(map(function, *columns, strict=False))


def build_row_table(marked_texts: Iterable[str], targets: Iterable[str], *, has_values: bool = True) -> pa.Table:
    """Return the `text`, `target` and `spans` of rows. Unless `has_values`, marked values fill no argument."""
    marked = pc.utf8_trim_whitespace(pa.array(list(marked_texts), pa.string()))
    texts = strip_span_markers(marked)
    spans = extract_spans(marked if has_values else texts)
    return pa.table({"text": texts, "target": pa.array(list(targets), pa.string()), "spans": spans})
