"""Vectorized operations on NumPy arrays and Arrow string columns, with no Python object per row."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from char_tokenizer.format import SEPARATOR

ByteArray = NDArray[np.uint8]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
KeyArray = NDArray[Any]

_PREFIX_MASKS = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)  # Element n selects n bytes.


def as_contiguous(strings: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
    return strings if strings.type == pa.string() else strings.cast(pa.string())


def join_elementwise(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def concatenate_to_bytes(strings: pa.Array, terminator: bytes) -> bytes:
    """Concatenate `strings`, with `terminator` after each one."""
    single_list = pa.ListArray.from_arrays([0, len(strings)], strings.view(pa.binary()))
    return pc.binary_join(single_list, terminator)[0].as_py() + terminator if len(strings) else b""


def to_utf8(strings: pa.Array | pa.ChunkedArray) -> tuple[ByteArray, Indices]:
    """Return the concatenated bytes of `strings` and the row offsets into them, which start at 0."""
    strings = as_contiguous(strings)
    if not len(strings):
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    _, offset_buffer, data_buffer = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(strings) + 1, 4 * strings.offset).astype(np.int64)
    return np.frombuffer(data_buffer, np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def from_utf8(data: ByteArray, offsets: Indices) -> pa.Array:
    offset_buffer = pa.py_buffer(offsets.astype(np.int32))
    return pa.StringArray.from_buffers(len(offsets) - 1, offset_buffer, pa.py_buffer(data))


def as_uint64_windows(data: ByteArray) -> NDArray[np.uint64]:
    """Return the 8 bytes at each offset of `data`, including its end, as zero-padded little-endian integers."""
    return np.ndarray(len(data) + 1, "<u8", np.append(data, np.zeros(8, np.uint8)), strides=(1,))


def has_flagged_byte(flagged_bytes: Mask, offsets: Indices) -> Mask:
    """Return whether each row delimited by `offsets` has a true element in `flagged_bytes`."""
    if not flagged_bytes.any():
        return np.zeros(len(offsets) - 1, bool)
    return np.diff(np.searchsorted(np.flatnonzero(flagged_bytes), offsets)) > 0


def has_non_ascii(strings: pa.Array) -> Mask:
    """Return whether each of `strings` contains a non-ASCII character."""
    data, offsets = to_utf8(strings)
    if data.max(initial=0) < 128:
        return np.zeros(len(strings), bool)
    return pc.utf8_length(strings).to_numpy() < np.diff(offsets)


def mark_run_starts(*sorted_keys: KeyArray) -> Mask:
    """Return a mask of the rows that differ from the previous row in any of `sorted_keys`."""
    is_start = np.zeros(len(sorted_keys[0]), bool)
    is_start[:1] = True
    for keys in sorted_keys:
        is_start[1:] |= keys[1:] != keys[:-1]
    return is_start


def get_run_start_indices(is_start: Mask) -> Indices:
    """Return the index of the first row of each row's run, given `is_start` from `mark_run_starts`."""
    return np.flatnonzero(is_start)[np.cumsum(is_start) - 1]


def get_sorted_unique(keys: KeyArray) -> KeyArray:
    """Return the distinct `keys`, sorted. NumPy's set operations are several times slower on 64-bit hashes."""
    keys = np.sort(keys)
    return keys[mark_run_starts(keys)]


def is_in_sorted(keys: KeyArray, sorted_keys: KeyArray) -> Mask:
    if not len(sorted_keys):
        return np.zeros(len(keys), bool)
    # Searching for the keys in ascending order improves cache locality.
    order = np.argsort(keys)
    ascending_keys = keys[order]
    is_member = np.empty(len(keys), bool)
    is_member[order] = sorted_keys.take(np.searchsorted(sorted_keys, ascending_keys), mode="clip") == ascending_keys
    return is_member


def is_duplicated(keys: KeyArray) -> Mask:
    """Return whether each of `keys` occurs more than once."""
    sorted_keys = np.sort(keys)
    return is_in_sorted(keys, sorted_keys[~mark_run_starts(sorted_keys)])


def group_indices_by_label(labels: NDArray[np.integer]) -> list[tuple[int, Indices]]:
    """Return a (label, indices) pair for each distinct value in `labels`, in ascending order."""
    if not len(labels):
        return []
    # NumPy uses radix sort for 16-bit integers.
    order = np.argsort(labels.astype(np.uint16) if labels.max() < 2**16 else labels, kind="stable")
    starts = np.flatnonzero(mark_run_starts(labels[order]))
    return list(zip(labels[order[starts]].tolist(), np.split(order, starts[1:]), strict=True))


def invert_permutation(permutation: Indices) -> Indices:
    """Return the indices that restore the original order of an array indexed by `permutation`."""
    inverse = np.empty(len(permutation), np.int64)
    inverse[permutation] = np.arange(len(permutation))
    return inverse


def invert_grouping(groups: list[tuple[int, Indices]]) -> Indices:
    """Return the indices that restore row order to per-group results concatenated in the order of `groups`."""
    return invert_permutation(np.concatenate([indices for _, indices in groups]))


def _select_non_overlapping(starts: Indices, ends: Indices) -> Indices:
    """Return the indices of the non-overlapping matches that a left-to-right search selects."""
    is_selected, last_end = np.ones(len(starts), bool), 0
    for index in np.flatnonzero(starts[1:] < ends[:-1]).tolist():
        last_end = ends[index] if is_selected[index] else last_end
        is_selected[index + 1] = starts[index + 1] >= last_end
    return np.flatnonzero(is_selected)


def _find_matches(data: ByteArray, offsets: Indices, patterns: pa.Array, pattern_ids: Indices) -> tuple[Indices, ...]:
    """Return the row, start and end of each match. Matches start only at spaces; 8 bytes are compared at a time."""
    pattern_data, pattern_offsets = to_utf8(patterns)
    text_windows, pattern_windows = as_uint64_windows(data), as_uint64_windows(pattern_data)
    pattern_starts, sizes = pattern_offsets[pattern_ids], np.diff(pattern_offsets)[pattern_ids]
    starts = np.flatnonzero(data == ord(" "))
    rows = np.repeat(np.arange(len(pattern_ids)), np.diff(np.searchsorted(starts, offsets)))
    differences = text_windows[starts] ^ pattern_windows[pattern_starts][rows]
    matches = np.flatnonzero(differences & _PREFIX_MASKS[np.minimum(sizes, 8)][rows] == 0)
    rows, starts = rows[matches], starts[matches]
    ends = starts + sizes[rows]
    is_match, offset = ends <= offsets[rows + 1], 8
    pending = np.flatnonzero(is_match)
    while len(pending := pending[is_match[pending] & (sizes[rows[pending]] > offset)]):
        differences = text_windows[starts[pending] + offset] ^ pattern_windows[pattern_starts[rows[pending]] + offset]
        is_match[pending] = differences & _PREFIX_MASKS[np.minimum(sizes[rows[pending]] - offset, 8)] == 0
        offset += 8
    matches = np.flatnonzero(is_match)
    matches = matches[_select_non_overlapping(starts[matches], ends[matches])]
    return rows[matches], starts[matches], ends[matches]


def replace_per_row(
    texts: pa.Array, patterns: pa.Array, pattern_ids: Indices, replacements: pa.Array, replacement_ids: Indices
) -> pa.Array:
    """Replace `patterns[pattern_ids[n]]` with `replacements[replacement_ids[n]]` in row n of `texts`.

    Arrow has no replacement with a pattern per row. Every pattern must start with a space.
    """
    data, offsets = to_utf8(texts)
    rows, starts, ends = _find_matches(data, offsets, patterns, pattern_ids)
    if not len(rows):
        return texts
    # Split the bytes at the match boundaries, then substitute a replacement for every second segment.
    bounds = np.concatenate([[0], np.stack([starts, ends], 1).ravel(), offsets[-1:]])
    order = np.arange(len(bounds) - 1)
    order[1::2] = len(order) + replacement_ids[rows]
    replaced, new_bounds = to_utf8(pa.concat_arrays([from_utf8(data, bounds), replacements]).take(order))
    growth = np.append(0, np.cumsum(np.diff(new_bounds)[1::2] - (ends - starts)))
    preceding_match_counts = np.append(0, np.cumsum(np.bincount(rows, minlength=len(pattern_ids))))
    return from_utf8(replaced, offsets + growth[preceding_match_counts])


def get_evenly_spaced_indices(count: int, total: int) -> Indices:
    """Return `count` evenly spaced indices below `total`: where an augmented split stores its original rows."""
    return np.arange(count, dtype=np.int64) * total // max(1, count)


def compute_encoded_lengths(rows: pa.Table) -> Indices:
    """Return the token count of each of `rows` without encoding it."""
    lengths = pc.add(pc.utf8_length(rows["text"]), pc.utf8_length(rows["target"]))
    return lengths.to_numpy().astype(np.int64) + len(SEPARATOR) + 1
