"""Batch conversion between strings and ids, and padding of ragged rows.

Ragged rows are stored as one flat array plus the length of each row.
"""

import json
import sys
from codecs import charmap_decode
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import suppress
from functools import cache, cached_property, lru_cache, reduce
from itertools import count
from operator import iadd
from struct import Struct
from struct import error as StructError
from typing import Any

import numpy as np

from char_tokenizer.format import IGNORE, UNK_ID
from char_tokenizer.serialization import RESERVED_ADDED_TOKENS, build_tokenizer_json, parse_vocabulary


def get_lengths(rows: Sequence[Sized]) -> np.ndarray:
    return np.fromiter(map(len, rows), np.int64, len(rows))


def compute_offsets(lengths: np.ndarray) -> np.ndarray:
    """Return the start offset of each row of `lengths`, followed by the total length."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def flatten_rows(rows: Any) -> np.ndarray:
    """Concatenate `rows` of integers (lists, arrays or tensors). Raise TypeError for any other element."""
    if set(map(type, rows)) <= {list, tuple}:
        # `bytearray` and `struct` read Python integers four times and twice as fast as NumPy does.
        with suppress(ValueError):
            return np.frombuffer(b"".join(map(bytearray, rows)), np.uint8)
        values: list[int] = reduce(iadd, rows, [])
        try:
            return np.frombuffer(Struct(f"{len(values)}q").pack(*values), np.int64)
        except StructError as error:
            raise TypeError(f"ids must be integers: {error}") from None
    arrays = [np.asarray(row.cpu() if hasattr(row, "cpu") else row) for row in rows if len(row)]
    return np.concatenate([np.empty(0, np.int64), *arrays], dtype=np.int64)


def find_row_index(position: int, lengths: np.ndarray) -> int:
    """Return the index of the row that contains the flat `position`."""
    return int(lengths.cumsum().searchsorted(position, "right"))


def round_up_width(width: int, multiple: int | None) -> int:
    return -(-width // multiple) * multiple if multiple else width


def make_sequence_mask(lengths: np.ndarray, width: int, side: str = "right", dtype: type = bool) -> np.ndarray:
    """Return a matrix that is true where rows of `lengths`, padded on `side` to `width`, have a value."""
    if side == "left":
        return _gather_windows((np.arange(2 * width) >= width).astype(dtype), lengths, width)
    return _gather_windows((np.arange(2 * width) < width).astype(dtype), width - lengths, width)


def pad_rows(values: np.ndarray, mask: np.ndarray, fill_value: int) -> np.ndarray:
    """Return an int64 matrix with the flat `values` where `mask` is true, and `fill_value` elsewhere."""
    padded = np.empty(mask.shape, np.int64)
    padded.fill(fill_value)
    padded[mask] = values
    return padded


def pad_with_zeros(values: np.ndarray, lengths: np.ndarray, width: int, side: str) -> np.ndarray:
    """Pad by copying a window of `width` per row and zeroing its excess. This beats `pad_rows` on many rows."""
    ends, margin = lengths.cumsum(), np.zeros(width, values.dtype)
    if side == "left":
        return _gather_windows(np.concatenate([margin, values]), ends, width) * make_sequence_mask(lengths, width, side)
    return _gather_windows(np.concatenate([values, margin]), ends - lengths, width) * make_sequence_mask(lengths, width)


def _gather_windows(values: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    """Return `values[start:start + width]` for each start. A void dtype lets NumPy copy each row in one step."""
    size = values.itemsize
    rows = np.ndarray(len(values) - width + 1, f"V{width * size}", values, strides=(size,))
    return rows[starts].view(values.dtype).reshape(len(starts), width)


def as_tensors(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Return torch tensors that share memory with `arrays`."""
    from_numpy = _import_torch().from_numpy
    return {name: from_numpy(array) for name, array in arrays.items()}


@cache
def _import_torch() -> Any:
    try:
        import torch
    except ImportError:
        raise ImportError(
            'return_tensors="pt" needs torch. Install the `train` extra (pip install ".[train]" in a clone), '
            'or pass return_tensors="np".'
        ) from None
    return torch


def to_code_points(text: str) -> np.ndarray:
    """Return the code points of `text`. Raise UnicodeEncodeError for a lone surrogate."""
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8)
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


class CharEncoder:
    """Encodes strings through a lookup table. Ids use the narrowest dtype, so callers convert them only once."""

    def __init__(self, characters: Sequence[str], added_tokens: Sequence[Mapping[str, Any]]) -> None:
        self.characters, self.added_tokens = characters, added_tokens
        self.vocab_size = max([len(characters), *(entry["id"] + 1 for entry in added_tokens)])
        self.user_tokens = [entry["content"] for entry in added_tokens if entry not in RESERVED_ADDED_TOKENS]
        self.is_characterwise = not self.user_tokens  # Whether each character always gives exactly one id.

        codes = [ord(character) for character in characters]
        # The table stops one entry past the highest character; clipping sends all later ones to that UNK.
        self._table = np.full(max(256, max(codes) + 2), UNK_ID, np.min_scalar_type(len(characters) - 1))
        self._table[codes] = np.arange(len(characters))
        # Sorting puts ASCII first, so its ids fit a byte however large the vocabulary is.
        self._ascii_table = self._table[:256].astype(np.uint8).tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the tables, pickles are small and `datasets` fingerprints them the same after any use.
        return CharEncoder, (self.characters, self.added_tokens)

    def create_backend(self) -> Any:
        """Return an equivalent `tokenizers.Tokenizer`, which implements the matching rules of added tokens."""
        from tokenizers import Tokenizer

        return Tokenizer.from_str(json.dumps(build_tokenizer_json(self.characters, self.added_tokens)))

    @cached_property
    def _backend(self) -> Any:
        return self.create_backend()

    def contains_user_token(self, text: str) -> bool:
        return any(map(text.__contains__, self.user_tokens))

    def lookup_ids(self, text: str) -> np.ndarray:
        """Return one id per character of `text`. Raise UnicodeEncodeError for a lone surrogate."""
        if text.isascii():
            return self._lookup_ascii(text.encode())
        return self._table.take(to_code_points(text), mode="clip")

    def _lookup_ascii(self, data: Any) -> np.ndarray:
        return np.frombuffer(bytearray(data).translate(self._ascii_table), np.uint8)

    def lookup_id_list(self, text: str) -> list[int]:
        return [*text.encode().translate(self._ascii_table)] if text.isascii() else self.lookup_ids(text).tolist()

    def lookup_int64_ids(self, codes: np.ndarray) -> np.ndarray:
        """Return the int64 ids of the code points `codes` in one pass. NumPy would need three."""
        import pyarrow.compute as pc

        ids = pc.take(self._int64_table, codes.ravel(), boundscheck=False)
        return np.frombuffer(ids.buffers()[1], np.int64, codes.size).reshape(codes.shape)

    @cached_property
    def _int64_table(self) -> np.ndarray:
        return self._table.take(np.arange(sys.maxunicode + 1), mode="clip").astype(np.int64)

    def encode_batch(self, strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the concatenated ids of `strings`, and the id count of each string."""
        joined = "".join(strings)
        try:
            ids = self.lookup_ids(joined)
        except UnicodeEncodeError as error:
            row_index = find_row_index(error.start, get_lengths(strings))
            raise ValueError(
                f"String {row_index} holds {joined[error.start]!r}, half of a surrogate pair. Remove it."
            ) from None
        if not self.contains_user_token(joined):
            return ids, get_lengths(strings)
        rows = [row.ids for row in self._backend.encode_batch_fast(strings)]
        return flatten_rows(rows), get_lengths(rows)

    def encode_arrow(self, strings: Any) -> tuple[np.ndarray, np.ndarray]:
        """Like `encode_batch` for the Arrow array `strings`, without creating a Python string per row."""
        import pyarrow as pa
        import pyarrow.compute as pc

        value_type = strings.type.value_type if pa.types.is_dictionary(strings.type) else strings.type
        if len(strings) and value_type not in (pa.string(), pa.large_string(), pa.string_view()):
            raise TypeError(f"The Arrow array holds {strings.type}. Give strings.")
        strings = strings.cast(pa.large_string())
        if strings.null_count:
            row = pc.index(strings.is_null(), True).as_py()
            raise ValueError(f"String {row} is null. Drop it, or fill it with `fill_null`.")
        if not self.is_characterwise or not len(strings):
            return self.encode_batch(strings.to_pylist())
        if isinstance(strings, pa.ChunkedArray):
            strings = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
        _, offset_buffer, data_buffer = strings.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64, len(strings) + 1, 8 * strings.offset)
        data = memoryview(data_buffer or b"")[offsets[0] : offsets[-1]]
        if np.frombuffer(data, np.uint8).max(initial=0) < 128:
            return self._lookup_ascii(data), offsets[1:] - offsets[:-1]
        return self.lookup_ids(str(data, "utf-8")), pc.utf8_length(strings).to_numpy()


class CallbackEncoder(CharEncoder):
    """Encodes each string with `encode_text`, so that the overrides of a CharTokenizer subclass apply."""

    def __init__(
        self, characters: Sequence[str], added_tokens: Sequence[Mapping[str, Any]], encode_text: Callable[[str], Any]
    ) -> None:
        super().__init__(characters, added_tokens)
        self._encode_text, self.is_characterwise = encode_text, False

    def __reduce__(self) -> tuple[Any, ...]:
        return CallbackEncoder, (self.characters, self.added_tokens, self._encode_text)

    def encode_batch(self, strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        rows = list(map(self._encode_text, strings))
        return flatten_rows(rows), get_lengths(rows)


def get_encoder(tokenizer: Any) -> CharEncoder:
    """Return the encoder of `tokenizer`: a CharTokenizer, or its saved files loaded by AutoTokenizer."""
    if isinstance(encoder := getattr(tokenizer, "encoder", None), CharEncoder):
        return encoder
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise TypeError(f"Got a {type(tokenizer).__name__} as the tokenizer. Give a CharTokenizer.")
    return _create_encoder_from_backend(tokenizer.backend_tokenizer, tokenizer.backend_tokenizer.get_vocab_size())


@lru_cache(maxsize=8)
def _create_encoder_from_backend(backend: Any, size: int) -> CharEncoder:
    """Create the encoder of `backend`. `size` is part of the cache key, so adding a token invalidates it."""
    tokenizer_json = json.loads(backend.to_str())
    return CharEncoder(parse_vocabulary(tokenizer_json, "The tokenizer"), tokenizer_json["added_tokens"])


class CharDecoder:
    """Decodes a batch as one string with a delimiter between rows, and then splits that string.

    Like `PreTrainedTokenizerFast`, it drops ids outside the vocabulary, which a model with a padded embedding can
    emit. It also drops IGNORE, so that labels can be decoded.
    """

    def __init__(self, characters: Sequence[str], added_tokens: Sequence[Mapping[str, Any]]) -> None:
        self.characters, self.added_tokens = characters, added_tokens
        tokens = dict(enumerate(characters)) | {entry["id"]: entry["content"] for entry in added_tokens}
        used_characters = set().union(*tokens.values())
        self._delimiter = next(
            chr(code) for code in count() if chr(code) not in used_characters and not 0xD800 <= code < 0xE000
        )
        # The two ids after the vocabulary stand for the empty string and for the delimiter.
        self._empty_id = max(tokens) + 1
        self._delimiter_id = max(255, self._empty_id + 1)
        self._tokens = [tokens.get(index, "") for index in range(self._delimiter_id)] + [self._delimiter]
        self._is_characterwise = all(len(token) <= 1 for token in self._tokens)
        self._charmap = "".join(token[:1] or self._delimiter for token in self._tokens)
        self._code_points = np.frombuffer(self._charmap.encode("utf-32-le"), "<u4")
        # U+FFFE means "undefined" to charmap_decode.
        self._fits_bytes = self._delimiter_id == 255 and self._is_characterwise and "\ufffe" not in used_characters
        self._latin_1 = self._charmap.encode("latin-1") if max(self._charmap) <= "\xff" else None

        is_known = np.array([bool(token) for token in self._tokens])
        is_regular = is_known.copy()
        is_regular[[entry["id"] for entry in added_tokens if entry["special"]]] = False
        self._keep_masks = {False: is_known, True: is_regular}
        self._dropped_bytes = {
            skip: bytes(np.flatnonzero(~kept[:256]).tolist()) for skip, kept in self._keep_masks.items()
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return CharDecoder, (self.characters, self.added_tokens)

    def decode_batch(self, rows: Any, skip_special: bool) -> list[str]:
        """Return one string per row of `rows`, which is a matrix or a non-empty sequence of rows."""
        if self._fits_bytes and set(map(type, rows) if isinstance(rows, list) else ()) == {list}:
            with suppress(ValueError):  # An id may be too large for a byte.
                texts = self._decode_bytes(b"\xff".join(map(bytearray, rows)), skip_special)
                if len(texts) == len(rows):  # Otherwise a row contained the delimiter id.
                    return texts
        ids = self._join_rows(rows)
        if self._fits_bytes:
            return self._decode_bytes(ids.tobytes(), skip_special)
        ids = ids[self._keep_masks[skip_special].take(ids)]
        if self._is_characterwise:
            return str(self._code_points.take(ids).data, "utf-32-le").split(self._delimiter)
        return "".join(map(self._tokens.__getitem__, ids.tolist())).split(self._delimiter)

    def _decode_bytes(self, ids: bytes, skip_special: bool) -> list[str]:
        if self._latin_1:
            return (
                ids.translate(self._latin_1, self._dropped_bytes[skip_special]).decode("latin-1").split(self._delimiter)
            )
        kept = ids.translate(None, self._dropped_bytes[skip_special])
        return charmap_decode(kept, "strict", self._charmap)[0].split(self._delimiter)

    def _join_rows(self, rows: Any) -> np.ndarray:
        """Concatenate `rows` in the narrowest dtype, with the delimiter id between them."""
        if isinstance(rows, np.ndarray) and rows.ndim == 2:
            ids = rows.astype(np.int64, casting="same_kind" if rows.size else "unsafe", copy=False)
        else:
            ids = flatten_rows(rows).astype(np.int64, copy=False)
        # Viewed as unsigned, a negative id is outside the vocabulary too.
        if ids.view(np.uint64).max(initial=0) > self._empty_id:
            if (invalid_ids := ids[(ids < 0) & (ids != IGNORE)]).size:
                raise ValueError(f"{invalid_ids[0]} is not an id. The only negative one that decodes is {IGNORE}.")
            ids = np.minimum(ids.view(np.uint64), np.uint64(self._empty_id)).view(np.int64)
        dtype = np.min_scalar_type(self._delimiter_id)
        if ids.ndim == 1:
            return np.insert(ids.astype(dtype), get_lengths(rows).cumsum()[:-1], self._delimiter_id)
        joined = np.full((len(ids), ids.shape[1] + 1), self._delimiter_id, dtype)
        joined[:, :-1] = ids
        return joined.ravel()[:-1]
