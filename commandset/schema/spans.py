"""The `spans` column, and the marked text that carries spans while a row is edited.

A marked value is SPAN_START, one label character, the value and SPAN_END. No row can contain the two control
characters, so a marked text is a list of segments that can be wrapped, joined and reordered as a string.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.utils.arrays import to_utf8
from commandset.utils.row_schema import SPANS_TYPE

SPAN_START, SPAN_END = "\x01", "\x02"
# Labels of values that fill no argument: one whose spelling is significant, and words that only vary the text.
VALUE_SPAN, FILLER_SPAN = "m", "f"
SPAN_PATTERN = f"{SPAN_START}(.)([^{SPAN_END}]*){SPAN_END}"
_FIRST_LABEL = 0xF0000  # The label of an argument is a private-use character, which has four bytes in UTF-8.
_ARGUMENT_LABEL_PATTERN = re.compile(f"(?<={SPAN_START})[{chr(_FIRST_LABEL)}-\U0010ffff]")
_LABELLED_ARGUMENTS: list[tuple[int, str]] = []  # The call index and argument name of each label.


class Span(TypedDict):
    """One entry of the `spans` column. `start` and `end` are character offsets into the text."""

    call: int
    argument: str
    start: int
    end: int


@cache
def get_span_label(call_index: int, argument: str) -> str:
    """Return the label character of `argument` in the call at `call_index`. It is valid only in this process."""
    _LABELLED_ARGUMENTS.append((call_index, argument))
    return chr(_FIRST_LABEL + len(_LABELLED_ARGUMENTS) - 1)


def get_labelled_argument(label: str) -> tuple[int, str]:
    """Return the call index and argument name from which `get_span_label` made `label`."""
    return _LABELLED_ARGUMENTS[ord(label) - _FIRST_LABEL]


def mark_spans(text: str, spans: Iterable[Span]) -> str | None:
    """Return `text` with `spans` marked, or None if two spans overlap."""
    marked, offset = "", 0
    for span in sorted(spans, key=lambda span: span["start"]):
        if span["start"] < offset:
            return None
        label = get_span_label(span["call"], span["argument"])
        marked += f"{text[offset : span['start']]}{SPAN_START}{label}{text[span['start'] : span['end']]}{SPAN_END}"
        offset = span["end"]
    return marked + text[offset:]


def shift_call_indices(marked_text: str, offset: int) -> str:
    """Add `offset` to the call index of each span of `marked_text`."""

    def shift_label(match: re.Match[str]) -> str:
        call_index, argument = get_labelled_argument(match[0])
        return get_span_label(call_index + offset, argument)

    return _ARGUMENT_LABEL_PATTERN.sub(shift_label, marked_text)


def strip_span_markers(marked: pa.Array) -> pa.Array:
    # A pattern that starts with one literal is much faster than an alternation.
    return pc.replace_substring(pc.replace_substring_regex(marked, f"{SPAN_START}.", ""), SPAN_END, "")


def extract_spans(marked: pa.Array, is_unknown: np.ndarray | None = None) -> pa.Array:
    """Return the `spans` column of the texts in `marked`, with null where `is_unknown` is true."""
    data, offsets = to_utf8(marked)
    opens, closes = np.flatnonzero(data == ord(SPAN_START)), np.flatnonzero(data == ord(SPAN_END))
    continuations = np.flatnonzero(data & 0xC0 == 0x80)

    def to_character_offsets(byte_offsets: np.ndarray) -> np.ndarray:
        return byte_offsets - np.searchsorted(continuations, byte_offsets)

    first_span = np.searchsorted(opens, offsets)
    rows = np.repeat(np.arange(len(marked)), np.diff(first_span))
    # Each earlier span of the row has three marker characters.
    origins = to_character_offsets(offsets)[rows] + 3 * (np.arange(len(opens)) - first_span[rows])
    starts, ends = to_character_offsets(opens) - origins, to_character_offsets(closes) - origins - 2

    is_argument = data[opens + 1] >= 0xF0
    opens = opens[is_argument]
    label_bytes = data[opens[:, None] + np.arange(1, 5)].tobytes()
    labels = np.frombuffer(label_bytes.decode().encode("utf-32-le"), "<u4") - _FIRST_LABEL
    fields = [
        np.array([call_index for call_index, _ in _LABELLED_ARGUMENTS], np.int32)[labels],
        pa.array([argument for _, argument in _LABELLED_ARGUMENTS], pa.string()).take(labels),
        starts[is_argument].astype(np.int32),
        ends[is_argument].astype(np.int32),
    ]
    entries = pa.StructArray.from_arrays(fields, fields=list(SPANS_TYPE.value_type))
    mask = None if is_unknown is None else pa.array(is_unknown)
    return pa.ListArray.from_arrays(np.searchsorted(opens, offsets).astype(np.int32), entries, SPANS_TYPE, mask=mask)


def append_spans(table: pa.Table, marked: pa.Array) -> pa.Table:
    """Append the spans of `marked` to `table`. They are null where Unicode normalization changed the row's `text`."""
    is_unknown = pc.not_equal(strip_span_markers(marked), table["text"]).to_numpy(zero_copy_only=False)
    return table.append_column("spans", extract_spans(marked, is_unknown))
