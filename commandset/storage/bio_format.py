"""Conversion of dataset rows to the `bio` export format: `tokens`, one BIO tag per token, and an `intent`."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from char_tokenizer.codec import to_code_points
from commandset.errors import InputError
from commandset.schema.argument_table import ParsedTargets
from commandset.utils.arrays import ByteArray, Indices, Mask, as_contiguous, from_utf8, to_utf8

# Why a row has no single intent or tag sequence. A row is counted under the first reason that applies.
OMISSION_REASONS = ("several calls", "unknown spans", "overlapping spans")
BIO_SCHEMA = pa.schema({"tokens": pa.list_(pa.string()), "tags": pa.list_(pa.int64()), "intent": pa.int64()})

# Character classes. An _ISOLATED character is a token, and so is an _INFIX character unless it is inside a word.
_WORD, _SPACE, _ISOLATED, _INFIX = range(4)
_INFIX_CHARACTERS = ".,:\N{RIGHT SINGLE QUOTATION MARK}"
_SENTENCE_PUNCTUATION = ';!?"…¿¡\u060c\u061b\u061f\u0964\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f'
_KANA_AND_HAN_RANGES = ((0x3041, 0x3100), (0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x40000))


@cache
def _get_character_classes() -> ByteArray:
    """Return the class of every code point."""
    classes = np.full(0x110000, _WORD, np.uint8)
    for character in map(chr, range(0x10000)):
        if character.isspace():
            classes[ord(character)] = _SPACE
        elif character in _SENTENCE_PUNCTUATION or unicodedata.category(character) in ("Ps", "Pe", "Pi", "Pf"):
            classes[ord(character)] = _ISOLATED
    classes[list(map(ord, _INFIX_CHARACTERS))] = _INFIX
    for start, end in _KANA_AND_HAN_RANGES:
        classes[start:end] = _ISOLATED
    return classes


def _find_tokens(code_points: np.ndarray, row_offsets: Indices, span_bounds: Indices) -> tuple[Indices, Indices]:
    """Return the start and end of each token in `code_points`. No token crosses `row_offsets` or `span_bounds`."""
    classes = _get_character_classes()[code_points]
    is_boundary = np.zeros(len(classes) + 1, bool)
    is_boundary[row_offsets] = is_boundary[span_bounds] = True
    is_word, infixes = classes == _WORD, np.flatnonzero(classes == _INFIX)
    infixes = infixes[~is_boundary[infixes] & ~is_boundary[infixes + 1]]
    is_word[infixes] = is_word[infixes - 1] & is_word[infixes + 1]
    is_boundary[1:-1] |= ~(is_word[:-1] & is_word[1:])
    is_visible = classes != _SPACE
    return np.flatnonzero(is_boundary[:-1] & is_visible), np.flatnonzero(is_boundary[1:] & is_visible) + 1


def _get_label_ids(names: pa.Array, labels: pa.Array) -> Indices:
    """Return the index in `labels` of each of `names`."""
    ids = pc.index_in(names, labels)
    if ids.null_count:
        raise InputError("a row has a tool or a span that the manifest does not describe. Build the dataset again.")
    return ids.to_numpy().astype(np.int64)


class BioRows(NamedTuple):
    table: pa.Table
    omitted_counts: dict[str, int]  # reason -> row count


class BioConverter:
    """Converts rows with `text`, `target` and `spans`. Label ids depend only on `tool_names` and `argument_names`."""

    def __init__(self, tool_names: Iterable[str], argument_names: Iterable[str]) -> None:
        self.intents, self._argument_names = sorted(tool_names), sorted(argument_names)
        self.tags = ["O", *(f"{prefix}-{name}" for name in self._argument_names for prefix in "BI")]

    def get_card_features(self) -> list[dict[str, Any]]:
        """Return the features as a card's YAML declares them."""
        tags, intents = (
            {"class_label": {"names": {str(index): name for index, name in enumerate(names)}}}
            for names in (self.tags, self.intents)
        )
        return [
            {"name": "tokens", "list": "string"},
            {"name": "tags", "list": tags},
            {"name": "intent", "dtype": intents},
        ]

    def get_parquet_features(self) -> dict[str, Any]:
        """Return the features as `datasets` stores them in a Parquet file, which can then be read without the card."""
        return {
            "tokens": {"feature": {"dtype": "string", "_type": "Value"}, "_type": "List"},
            "tags": {"feature": {"names": self.tags, "_type": "ClassLabel"}, "_type": "List"},
            "intent": {"names": self.intents, "_type": "ClassLabel"},
        }

    def __call__(self, rows: pa.Table) -> BioRows:
        texts, spans = as_contiguous(rows["text"]), rows["spans"].combine_chunks()
        data, byte_offsets = to_utf8(texts)
        is_ascii = data.max(initial=0) < 128
        code_points = data if is_ascii else to_code_points(data.tobytes().decode())
        row_offsets = byte_offsets if is_ascii else np.append(0, np.cumsum(pc.utf8_length(texts).to_numpy()))

        # From here on, offsets count characters of the concatenated texts.
        entries = spans.flatten()
        span_rows = np.repeat(np.arange(len(rows)), pc.list_value_length(spans).fill_null(0).to_numpy())
        starts, ends = (
            entries.field(name).fill_null(-1).to_numpy() + row_offsets[span_rows] for name in ("start", "end")
        )
        if ((starts < row_offsets[span_rows]) | (ends < starts) | (ends > row_offsets[span_rows + 1])).any():
            raise InputError("a row has a span whose start or end is outside its text. Build the dataset again.")
        argument_ids = _get_label_ids(entries.field("argument"), pa.array(self._argument_names, pa.string()))
        is_overlapping = np.zeros(len(rows), bool)
        is_overlapping[span_rows[1:][starts[1:] < ends[:-1]]] = True

        targets = ParsedTargets(as_contiguous(rows["target"]))
        is_included: Mask = np.ones(len(rows), bool)
        omitted_counts = {}
        masks = (targets.is_list, spans.is_null().to_numpy(zero_copy_only=False), is_overlapping)
        for reason, mask in zip(OMISSION_REASONS, masks, strict=True):
            omitted_counts[reason] = int((mask & is_included).sum())
            is_included &= ~mask
        starts, ends, argument_ids = (column[is_included[span_rows]] for column in (starts, ends, argument_ids))

        token_starts, token_ends = _find_tokens(code_points, row_offsets, np.concatenate([starts, ends]))
        list_offsets = np.searchsorted(token_starts, row_offsets).astype(np.int32)
        first_tokens = np.searchsorted(token_starts, starts)
        token_counts = np.searchsorted(token_starts, ends) - first_tokens
        index_in_span = np.arange(token_counts.sum()) - np.repeat(np.cumsum(token_counts) - token_counts, token_counts)
        tags = np.zeros(len(token_starts), np.int64)
        tags[np.repeat(first_tokens, token_counts) + index_in_span] = np.repeat(2 * argument_ids + 1, token_counts) + (
            index_in_span > 0
        )

        bounds = np.stack([token_starts, token_ends], 1).ravel()
        if not is_ascii:
            bounds = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))[bounds]
        tokens = from_utf8(data, bounds).take(np.arange(0, len(bounds), 2))  # The other segments are whitespace.
        intent_ids = _get_label_ids(pa.array(targets.tool_names, pa.string()), pa.array(self.intents, pa.string()))
        columns = [
            pa.ListArray.from_arrays(list_offsets, tokens),
            pa.ListArray.from_arrays(list_offsets, tags),
            intent_ids[targets.row_tool_ids],
        ]
        table = pa.table(columns, schema=BIO_SCHEMA)
        return BioRows(table if is_included.all() else table.filter(is_included), omitted_counts)
