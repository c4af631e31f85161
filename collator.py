"""`CommandCollator`, the data collator for `transformers.Trainer`."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from char_tokenizer.codec import as_tensors, compute_offsets, get_encoder, make_sequence_mask, pad_rows, round_up_width
from char_tokenizer.examples import (
    describe_row,
    encode_raw_rows,
    is_encoded,
    read_encoded_rows,
    validate_complete_examples,
)
from char_tokenizer.format import IGNORE, NO_LIMIT, PAD_ID

__all__ = ["CommandCollator"]


@dataclass
class CommandCollator:
    """Collates rows into causal language model batches, with the loss on the target and END only.

    >>> from char_tokenizer import CharTokenizer
    >>> rows = [{"text": "go", "target": "{}"}, {"text": "o", "target": "{}"}]
    >>> batch = CommandCollator(CharTokenizer.from_dataset(rows))(rows)
    >>> batch["input_ids"]
    tensor([[6, 7, 3, 4, 5, 8, 9, 1],
            [7, 3, 4, 5, 8, 9, 1, 0]])
    >>> batch["attention_mask"]
    tensor([[1, 1, 1, 1, 1, 1, 1, 1],
            [1, 1, 1, 1, 1, 1, 1, 0]])
    >>> batch["labels"]
    tensor([[-100, -100, -100, -100, -100,    8,    9,    1],
            [-100, -100, -100, -100,    8,    9,    1, -100]])

    No row is truncated or dropped. Padding is always on the right, because a generation pipeline switches the
    `padding_side` of a shared tokenizer.

    Args:
        tokenizer: A `CharTokenizer`, or its saved files loaded by `AutoTokenizer`.
        mask_prompt: Whether the labels of the text and the separator are -100. If true, encoded rows keep their
            labels. If false, every id is a label.
        padding: "longest" (or True) pads to the longest row of the batch, and "max_length" to `max_length`.
        max_length: The maximum row length in tokens. The default is the `model_max_length` of the tokenizer.
        pad_to_multiple_of: Rounds the batch width up to a multiple of this value, even above `max_length`.
        return_tensors: "pt" for torch tensors, or "np" for NumPy arrays.
        padding_free: Whether to concatenate the rows into one sequence, delimited by `position_ids` and `seq_idx`.

    Raises:
        TypeError: `tokenizer` is not a tokenizer of a supported class.
        ValueError: An option is invalid, or `tokenizer` is not a character tokenizer.
    """

    tokenizer: Any
    mask_prompt: bool = True
    padding: Literal["longest", "max_length", True] = "longest"
    max_length: int | None = None
    pad_to_multiple_of: int | None = None
    return_tensors: Literal["pt", "np"] = "pt"
    padding_free: bool = False

    def __post_init__(self) -> None:
        get_encoder(self.tokenizer)
        if self.padding not in ("longest", "max_length", True):
            raise ValueError(f'padding={self.padding!r}: choose "longest" or "max_length", or set padding_free.')
        if self.return_tensors not in ("pt", "np"):
            raise ValueError(f'return_tensors={self.return_tensors!r}: choose "pt" or "np".')
        for name in ("max_length", "pad_to_multiple_of"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value > 0):
                raise ValueError(f"{name}={value!r}: give a whole number above 0, or None.")
        if self.padding == "max_length" and self.padding_free:
            raise ValueError('padding="max_length" contradicts padding_free=True. Leave one of them out.')
        if self.padding == "max_length" and self._length_limit > NO_LIMIT:
            raise ValueError('padding="max_length" needs a length. Pass max_length.')

    @property
    def _length_limit(self) -> int:
        return self.max_length or self.tokenizer.model_max_length

    def __call__(self, rows: Any) -> dict[str, Any]:
        """Collate one batch.

        Args:
            rows: Raw rows (`text`, `target`) or encoded rows (`input_ids`, `labels`), as a list or a dict of columns.
                `Trainer` passes raw rows only with `remove_unused_columns=False`.

        Returns:
            `input_ids`, `attention_mask` and unshifted `labels`, each of shape (rows, width). With `padding_free`:
            `input_ids`, `position_ids`, `labels` and `seq_idx`, each of shape (1, tokens), and `use_cache`.

        Raises:
            ValueError: A row is invalid, incomplete or longer than `max_length`. The message names the row.
        """
        encoder = get_encoder(self.tokenizer)
        if is_encoded(rows):
            examples = read_encoded_rows(encoder, rows, self.mask_prompt)
            validate_complete_examples(self.tokenizer, examples, rows)
        else:
            examples = encode_raw_rows(encoder, rows, self.mask_prompt)
        ids, labels, lengths = examples
        longest_index = int(lengths.argmax())
        length = int(lengths[longest_index])
        if length > self._length_limit:
            raise ValueError(
                f"{describe_row(longest_index, rows, encoder.characters)} needs {length} tokens, and the limit is "
                f"{self._length_limit}. Rows are never cut: pass max_length={length} or more, or remove the row."
            )
        batch = (
            self._pack_examples(ids, labels, lengths)
            if self.padding_free
            else self._pad_examples(ids, labels, lengths, length)
        )
        return as_tensors(batch) if self.return_tensors == "pt" else batch

    def _pad_examples(self, ids: np.ndarray, labels: np.ndarray, lengths: np.ndarray, length: int) -> dict[str, Any]:
        width = self._length_limit if self.padding == "max_length" else length
        mask = make_sequence_mask(lengths, round_up_width(width, self.pad_to_multiple_of))
        return {
            "input_ids": pad_rows(ids, mask, PAD_ID),
            "attention_mask": mask.astype(np.int64),
            "labels": pad_rows(labels, mask, IGNORE),
        }

    def _pack_examples(self, ids: np.ndarray, labels: np.ndarray, lengths: np.ndarray) -> dict[str, Any]:
        starts = compute_offsets(lengths)[:-1]
        mask = make_sequence_mask(np.array([len(ids)]), round_up_width(len(ids), self.pad_to_multiple_of))
        packed_labels = pad_rows(labels, mask, IGNORE)
        packed_labels[0, starts] = IGNORE  # Otherwise the last token of a row would predict the next row.
        row_indices = np.arange(len(lengths)).repeat(lengths)
        return {
            "input_ids": pad_rows(ids, mask, PAD_ID),
            "position_ids": pad_rows(np.arange(len(ids)) - starts.repeat(lengths), mask, 0),
            "labels": packed_labels,
            # Convolutions, as in LFM2, read the row boundaries from this. A model that cannot use it raises.
            "seq_idx": pad_rows(row_indices, mask, len(lengths)).astype(np.int32),
            # With an attention mask or a cache, rows silently attend to each other, and default configs enable the
            # cache. This False is an array so that it survives code that moves or splits batches.
            "use_cache": np.zeros(1, np.int64),
        }
