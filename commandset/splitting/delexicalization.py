"""Masks argument values and numbers in normalized texts, so that rows can be compared by phrasing.

A masked text has its argument values masked. A delexicalized text also has every number masked, in digits or words.
A model trained on a row's delexicalized text only has to copy the values, so its score on that row says little about
other phrasings. Augmentation, the report and `evaluate` all compare phrasings by these hashes.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.errors import InputError
from commandset.schema.argument_table import ArgumentEntries, ParsedTargets
from commandset.spec.language_packs import DEFAULT_LANGUAGE, get_number_speller, read_language_pack
from commandset.utils.arrays import (
    Indices,
    get_run_start_indices,
    group_indices_by_label,
    invert_permutation,
    mark_run_starts,
    replace_per_row,
    to_utf8,
)
from commandset.utils.hashing import Hashes
from commandset.utils.normalization import hash_normalized_array, normalize_texts, split_normalized, to_normalized_array

VALUE_MASK = "\ue000"  # a private-use character that replaces any value
_FREQUENT_VALUE_THRESHOLD = 2000  # rows
# Any other number can be composed from the words of these.
_BASIC_NUMBERS = (*range(101), *range(200, 1001, 100), 2000, 1_000_000, 2_000_000)
_DIGITS_PATTERN = r"[-.]*[0-9]*[\x10-\x19]"  # Normalization recodes the last digit of a number.


def _select_leaves_to_mask(normalized: bytes, leaves: ArgumentEntries, values: pa.Array) -> Indices:
    """Return the `leaves` that may occur in the texts, by row and longest first ("new york" before "york")."""
    sizes, chunk = np.diff(to_utf8(values)[1]), pa.array([normalized], pa.binary())
    may_occur = sizes > 1
    # One search of the whole chunk excludes a frequent value that occurs in no text, such as a default.
    for value_id in np.flatnonzero(np.bincount(leaves.value_ids) > _FREQUENT_VALUE_THRESHOLD).tolist():
        # Without the value's leading space, the search does not stop at every word.
        prefix = re.escape(values[value_id].as_py()[1:100])
        may_occur[value_id] &= pc.match_substring_regex(chunk, prefix)[0].as_py()
    indices = np.flatnonzero(may_occur[leaves.value_ids])
    sort_keys = leaves.row_indices[indices] * (sizes.max(initial=0) + 1) - sizes[leaves.value_ids[indices]]
    return indices[np.argsort(sort_keys, kind="stable")]


def mask_argument_values(
    normalized: bytes, targets: ParsedTargets, *, include_names: bool = True
) -> pa.DictionaryArray:
    """Mask the values of `targets` in the `normalized` texts. With `include_names`, each argument has its own mask."""
    leaves = targets.get_leaf_entries()
    raw_values = leaves.values
    if (to_utf8(raw_values)[0] == ord("\\")).any():
        raw_values = pc.replace_substring_regex(raw_values, r"\\[nrt\\]", " ")
    values = to_normalized_array(normalize_texts(raw_values))
    masks = pa.array([f" {VALUE_MASK}{name.encode().hex() * include_names} " for name in leaves.names], pa.string())
    entries = _select_leaves_to_mask(normalized, leaves, values)
    rows = leaves.row_indices[entries]

    # Iteration n masks the nth value of each row. Rows with fewer values move to `finished`.
    texts, finished = to_normalized_array(normalized), []
    active = np.arange(len(texts))
    for _, nth in group_indices_by_label(np.arange(len(rows)) - get_run_start_indices(mark_run_starts(rows))):
        if len(nth) < len(active):
            has_value = np.isin(active, rows[nth], kind="table")
            finished.append((active[~has_value], texts.filter(~has_value)))
            active, texts = active[has_value], texts.filter(has_value)
        texts = replace_per_row(texts, values, leaves.value_ids[entries[nth]], masks, leaves.name_ids[entries[nth]])
    positions, parts = zip(*finished, (active, texts), strict=True)
    return pa.concat_arrays(parts).dictionary_encode().take(invert_permutation(np.concatenate(positions)))


def hash_masked_texts(masked: pa.DictionaryArray) -> Hashes:
    return hash_normalized_array(masked.dictionary)[masked.indices.to_numpy()]


def _build_word_pattern(phrases: Iterable[str]) -> str:
    """Return a pattern that matches any one normalized word of `phrases`."""
    words = b"".join(split_normalized(normalize_texts(pa.array([*phrases, ""], pa.string())))).decode().split()
    return "(?:" + "|".join(rf"\Q{word}\E" for word in sorted({VALUE_MASK, *words})) + ")"


@cache
def _build_value_run_pattern(languages: tuple[str, ...]) -> str:
    """Return a pattern that matches a run of masked values and numbers, with the surrounding spaces."""
    number_words: list[str] = []
    for language in languages:
        for number in _BASIC_NUMBERS:
            with suppress(InputError):  # Some languages have no number words.
                number_words += get_number_speller(language)(str(number))
    conventions = [read_language_pack(language, "numbers").get("numbers", {}) for language in languages]
    signs, links = (
        _build_word_pattern(word for convention in conventions for key in keys for word in convention.get(key, ()))
        for keys in (["minus"], ["point", "links", "zeros"])
    )
    # Languages such as German write a number as one compound word.
    value = f"(?:{VALUE_MASK}[0-9a-f]*|{_DIGITS_PATTERN}|{_build_word_pattern(number_words)}+)"
    return f" (?:{signs} )?{value} (?:(?:{links} )?{value} )*"


def hash_delexicalized_texts(masked: pa.DictionaryArray, languages: Sequence[str]) -> Hashes:
    """Hash `masked`, the output of `mask_argument_values`, after masking the numbers of `languages`."""
    pattern = _build_value_run_pattern(tuple(languages) or (DEFAULT_LANGUAGE,))
    texts = pc.replace_substring_regex(masked.dictionary.view(pa.binary()), pattern, VALUE_MASK)
    return hash_normalized_array(texts)[masked.indices.to_numpy()]


def hash_delexicalized_rows(rows: pa.Table, languages: Sequence[str]) -> Hashes:
    masked = mask_argument_values(normalize_texts(rows["text"]), ParsedTargets(rows["target"]))
    return hash_delexicalized_texts(masked, languages)
