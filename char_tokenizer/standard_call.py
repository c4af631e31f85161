"""The implementation of `tokenizer(...)`: truncation, padding, attention masks and tensors.

Common calls take a fast path through the lookup table. Calls that need more than the id of each token are delegated
to a `PreTrainedTokenizerFast` with the same vocabulary.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import repeat
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizerFast, logging

from char_tokenizer.codec import (
    CharEncoder,
    as_tensors,
    get_lengths,
    make_sequence_mask,
    pad_with_zeros,
    round_up_width,
    to_code_points,
)
from char_tokenizer.format import PAD

if TYPE_CHECKING:
    from char_tokenizer.tokenizer import CharTokenizer

_MAX_PURE_PYTHON_ROWS = 64  # Up to this row count, the overhead of a NumPy call exceeds its gain.
_MIN_STRING_PADDING_WIDTH = 1000  # From this width on, padding strings is faster than padding arrays.
_MIN_INT64_LOOKUP_SIZE = 2**18
_FAST_TOKENIZER_OPTIONS = (
    "is_split_into_words",
    "return_length",
    "return_offsets_mapping",
    "return_overflowing_tokens",
    "return_special_tokens_mask",
    "return_token_type_ids",
    "sanitize_control_tokens",
    "stride",
)
_SHARED_SETTINGS = (
    "model_input_names",
    "model_max_length",
    "pad_token",
    "padding_side",
    "split_special_tokens",
    "truncation_side",
)


def to_batch_encoding(data: dict[str, Any]) -> BatchEncoding:
    result = BatchEncoding()
    result.data = data  # The constructor would copy it key by key.
    return result


def call_fast_tokenizer(tokenizer: CharTokenizer, text: Any, pair: Any, options: Mapping[str, Any]) -> BatchEncoding:
    """Delegate a call. `options` are those of `_encode_plus`, which has `padding_strategy` for `padding`."""
    fast_tokenizer = _get_fast_tokenizer(tokenizer.encoder)
    for name in _SHARED_SETTINGS:
        setattr(fast_tokenizer, name, getattr(tokenizer, name))
    return fast_tokenizer(text, pair, **{name.removesuffix("_strategy"): value for name, value in options.items()})


# Cached outside the tokenizer, because `datasets` fingerprints a tokenizer by its attributes, which must not change.
@lru_cache(maxsize=8)
def _get_fast_tokenizer(encoder: CharEncoder) -> Any:
    return PreTrainedTokenizerFast(tokenizer_object=encoder.create_backend())


def try_fast_path(
    tokenizer: CharTokenizer,
    text: Any,
    pair: Any = None,
    *,
    padding_strategy: str,
    truncation_strategy: str = "do_not_truncate",
    max_length: int | None = None,
    pad_to_multiple_of: int | None = None,
    padding_side: str | None = None,
    return_tensors: str | None = None,
    return_attention_mask: bool | None = None,
    verbose: bool = True,
    **other_options: Any,
) -> BatchEncoding | None:
    """Encode `text`, or return None if `call_fast_tokenizer` must encode it or report an invalid argument.

    With one id per character, rows can be joined, truncated and padded while they are still strings.
    """
    output_names = tokenizer.model_input_names
    if (other_options and any(map(other_options.get, _FAST_TOKENIZER_OPTIONS))) or "token_type_ids" in output_names:
        return None
    try:
        texts = _to_text_batch(text, pair)
        joined = "".join(texts)
    except TypeError:
        return None
    encoder = tokenizer.encoder
    if encoder.user_tokens and encoder.contains_user_token(joined):
        return None

    lengths, max_row_length = _measure_lengths(texts)
    if truncation_strategy != "do_not_truncate" and max_length is not None and max_row_length > max_length:
        if pair is not None or truncation_strategy != "longest_first" or max_length <= 0:
            return None
        window = slice(-max_length, None) if tokenizer.truncation_side == "left" else slice(max_length)
        texts = [row[window] for row in texts]
        joined, (lengths, max_row_length) = "".join(texts), _measure_lengths(texts)
    if 0 < tokenizer.model_max_length < max_row_length and max_length is None and verbose:
        _warn_text_too_long(tokenizer.model_max_length)
    with_mask = "attention_mask" in output_names if return_attention_mask is None else return_attention_mask

    if padding_strategy == "do_not_pad":
        if return_tensors is None:
            return _wrap_lists(
                _build_unpadded_lists(encoder.lookup_id_list(joined), texts, with_mask), isinstance(text, str)
            )
        width, fits_width, pad_token = max_row_length, len(joined) == max_row_length * len(texts), PAD
    else:
        pad_token = tokenizer.pad_token
        width = (max_length or 0) if padding_strategy == "max_length" else max_row_length
        width = round_up_width(width, pad_to_multiple_of)
        fits_width = max_row_length <= width and pad_token is not None
    side = padding_side or tokenizer.padding_side
    if not (fits_width and side in ("left", "right") and return_tensors in (None, "np", "pt")):
        return None

    if len(texts) * width >= _MIN_INT64_LOOKUP_SIZE:
        ids = encoder.lookup_int64_ids(_convert_and_pad(to_code_points, texts, joined, lengths, width, side))
        mask = make_sequence_mask(get_lengths(texts) if lengths is None else lengths, width, side, np.int64)
    elif PAD in joined:
        return None
    else:
        narrow_ids = _convert_and_pad(encoder.lookup_ids, texts, joined, lengths, width, side)
        ids, mask = narrow_ids.astype(np.int64), narrow_ids.astype(bool).astype(np.int64)  # Only padding has id 0.
    if pad_token != PAD:
        ids[mask == 0] = tokenizer.pad_token_id
    arrays = {"input_ids": ids, "attention_mask": mask} if with_mask else {"input_ids": ids}
    if return_tensors is None:
        return _wrap_lists({name: array.tolist() for name, array in arrays.items()}, isinstance(text, str))
    return to_batch_encoding(as_tensors(arrays) if return_tensors == "pt" else arrays)


def _convert_and_pad(
    convert: Callable[[str], np.ndarray],
    texts: Sequence[str],
    joined: str,
    lengths: np.ndarray | None,
    width: int,
    side: str,
) -> np.ndarray:
    """Return a zero-padded matrix of the values that `convert` gives for the characters of `texts`."""
    if lengths is not None and 0 < width < _MIN_STRING_PADDING_WIDTH:
        return pad_with_zeros(convert(joined), lengths, width, side)
    padded = map(str.ljust if side == "right" else str.rjust, texts, repeat(width), repeat(PAD))
    return convert("".join(padded)).reshape(len(texts), width)


def _measure_lengths(texts: Sequence[str]) -> tuple[np.ndarray | None, int]:
    """Return the lengths of `texts` (None for a small batch, where NumPy is slower) and the maximum length."""
    if len(texts) <= _MAX_PURE_PYTHON_ROWS:
        return None, max(map(len, texts)) if texts else 0
    lengths = get_lengths(texts)
    return lengths, int(lengths.max())


@cache  # Warn only once per limit.
def _warn_text_too_long(limit: int) -> None:
    logging.get_logger("transformers").warning(
        f"A text is longer than the {limit} tokens that the model takes. Shorten it, or pass truncation=True."
    )


def _to_text_batch(text: Any, pair: Any) -> Sequence[str]:
    if isinstance(text, str):
        return [text if pair is None else text + pair]
    if not isinstance(text, (list, tuple)):
        raise TypeError("not a batch")
    if pair is None:
        return text
    if not isinstance(pair, (list, tuple)) or len(pair) != len(text):
        raise TypeError("not a batch of pairs")
    return list(map(add, text, pair, strict=False))


def _build_unpadded_lists(ids: list[int], texts: Sequence[str], with_mask: bool) -> dict[str, Any]:
    end = 0
    lists = {"input_ids": [ids[end : (end := end + len(text))] for text in texts]}
    if with_mask:
        lists["attention_mask"] = [[1] * len(text) for text in texts]
    return lists


def _wrap_lists(lists: dict[str, Any], is_single_text: bool) -> BatchEncoding:
    return to_batch_encoding({name: rows[0] for name, rows in lists.items()} if is_single_text else lists)
