"""`CharTokenizer`, a character-level `transformers.PreTrainedTokenizer`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizer

from char_tokenizer.codec import CallbackEncoder, CharDecoder, CharEncoder, compute_offsets
from char_tokenizer.examples import encode_raw_rows
from char_tokenizer.format import IGNORE, NO_LIMIT, UNK_ID, build_vocabulary
from char_tokenizer.serialization import (
    CHAT_TEMPLATE,
    FORMAT_KEY,
    SPECIAL_TOKEN_FLAGS,
    SPECIAL_TOKENS,
    build_tokenizer_config,
    build_tokenizer_json,
    parse_vocabulary,
    validate_tokenizer_version,
    write_json,
)
from char_tokenizer.standard_call import call_fast_tokenizer, to_batch_encoding, try_fast_path

_FAST_PATH_OPTIONS = {"padding", "return_tensors", "add_special_tokens"}  # There are no special tokens to add.
_FAST_PATH_PADDING = {False: "do_not_pad", True: "longest", "longest": "longest"}
_DEFAULT_INPUT_NAMES = ["input_ids", "attention_mask"]
# These describe how an instance was loaded, or duplicate tokenizer.json.
_UNSAVED_CONFIG_KEYS = ("added_tokens_decoder", "backend", "is_local", "local_files_only")
# The lookup tables bypass these methods, so they are used only if a subclass overrides none of them.
_ENCODING_HOOKS = (
    "_convert_token_to_id",
    "_tokenize",
    "build_inputs_with_special_tokens",
    "convert_tokens_to_ids",
    "prepare_for_tokenization",
    "tokenize",
)
_DECODING_HOOKS = ("_convert_id_to_token", "_decode", "convert_ids_to_tokens", "convert_tokens_to_string")


class CharTokenizer(PreTrainedTokenizer):
    """A tokenizer with one id per Unicode code point. PAD, END and UNK are 0, 1 and 2; the characters follow, sorted.

    >>> CharTokenizer("opst")("stop!")["input_ids"]
    [8, 9, 6, 7, 2]

    Batches are encoded through a lookup table. If a subclass overrides `_tokenize` or another tokenization hook, every
    method and `CommandCollator` use the override instead, at the speed of the base class.

    Args:
        characters: The vocabulary, in any order. The characters of the separator are always added.
        **settings: Options of `PreTrainedTokenizer`, such as `model_max_length`.

    Raises:
        ValueError: `characters` is missing or has a lone surrogate, or the loaded files are not a character tokenizer.
    """

    vocab_files_names = {"tokenizer_file": "tokenizer.json"}  # noqa: RUF012

    def __init__(self, characters: Iterable[str] | None = None, **settings: Any) -> None:
        validate_tokenizer_version(settings.pop(FORMAT_KEY, 1), settings.get("name_or_path"))
        tokenizer_file = settings.pop("tokenizer_file", None)
        if characters is not None:
            self._characters = build_vocabulary(characters)
        elif tokenizer_file:
            self._characters = parse_vocabulary(json.loads(Path(tokenizer_file).read_bytes()), tokenizer_file)
        else:
            path = settings.get("name_or_path")
            raise ValueError(
                f"{path} has no tokenizer.json. In a built dataset it is in the `tokenizer` directory."
                if path
                else "Give the characters, or use CharTokenizer.from_dataset or from_pretrained."
            )
        self._ids = {character: index for index, character in enumerate(self._characters)}
        self._has_encoding_override = self._has_override(_ENCODING_HOOKS)
        self._has_decoding_override = self._has_override(_DECODING_HOOKS)
        super().__init__(**{**SPECIAL_TOKENS, "chat_template": CHAT_TEMPLATE, **settings})

    def _has_override(self, method_names: Iterable[str]) -> bool:
        return any(getattr(type(self), name) is not getattr(CharTokenizer, name) for name in method_names)

    @classmethod
    def from_dataset(cls, rows: Iterable[Mapping[str, Any]], **settings: Any) -> Self:
        """Create a tokenizer from every character in the texts and targets of `rows`.

        Args:
            rows: The training split only, so that no test data shapes the vocabulary: a Dataset, an iterable of rows
                or a dict of columns.
            **settings: Options of `PreTrainedTokenizer`.

        Returns:
            The new tokenizer.

        Raises:
            ValueError: `rows` is empty or a DatasetDict, or a text or target is blank or has a reserved character.
        """
        from char_tokenizer.dataset_encoding import collect_characters

        return cls(collect_characters(rows), **settings)

    def encode_example(self, row: Mapping[str, Any], mask_prompt: bool = True) -> dict[str, list[int]]:
        """Encode one row as its text, the separator, its target and END.

        Args:
            row: A mapping with the strings `text` and `target`.
            mask_prompt: Whether the labels of the text and the separator are -100, which the loss ignores.

        Returns:
            `input_ids` and `labels`, as lists of equal length. The labels are not shifted.

        Raises:
            ValueError: The text or target is missing, blank, not a string, or has a reserved character.
        """
        example = encode_raw_rows(self.encoder, [row], mask_prompt)
        return {"input_ids": example.ids.tolist(), "labels": example.labels.tolist()}

    def encode_dataset(self, dataset: Any, mask_prompt: bool = True, *, keep_columns: Iterable[str] = ()) -> Any:
        """Encode every row of `dataset` as `encode_example` does.

        Args:
            dataset: A Dataset or DatasetDict, streaming or not, with `text` and `target` columns.
            mask_prompt: Whether the labels of each prompt are -100.
            keep_columns: The input columns to keep.

        Returns:
            A dataset of the same type and format, with `keep_columns`, `input_ids`, `labels` and `length`.

        Raises:
            TypeError: `dataset` is not a Dataset or DatasetDict.
            ValueError: A row is invalid, or a column of `keep_columns` does not exist.
        """
        from char_tokenizer.dataset_encoding import encode_splits

        columns = [keep_columns] if isinstance(keep_columns, str) else list(keep_columns)
        return encode_splits(self.encoder, dataset, mask_prompt, columns)

    def encode_flat(self, strings: Any) -> tuple[np.ndarray, np.ndarray]:
        """Encode many strings without padding or a Python list per string.

        Args:
            strings: A list, Dataset column or Arrow array of strings.

        Returns:
            The int64 arrays `ids` and `offsets`. String `i` has the ids `ids[offsets[i]:offsets[i + 1]]`.

        Raises:
            TypeError: `strings` is a single string, or its values are not strings.
            ValueError: A string is null or has a lone surrogate.
        """
        if isinstance(strings, str):
            raise TypeError("encode_flat takes many strings. Put this one in a list.")
        strings = _materialize_column(strings)
        if hasattr(strings, "null_count"):
            ids, lengths = self.encoder.encode_arrow(strings)
        else:
            ids, lengths = self.encoder.encode_batch(strings if isinstance(strings, list) else list(strings))
        return ids.astype(np.int64), compute_offsets(lengths)

    # Vocabulary

    @property
    def vocab_size(self) -> int:
        return len(self._characters)

    def get_vocab(self) -> dict[str, int]:
        return self._ids | self.added_tokens_encoder

    def _convert_token_to_id(self, token: str) -> int:
        return self._ids.get(token, UNK_ID)

    def _convert_id_to_token(self, index: int) -> Any:
        return self._characters[index] if 0 <= index < len(self._characters) else None

    def _add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        count = super()._add_tokens(new_tokens, special_tokens)
        added_tokens = [
            {"id": index, **{name: getattr(token, name) for name in ("content", *SPECIAL_TOKEN_FLAGS)}}
            for index, token in self.added_tokens_decoder.items()
        ]
        self.encoder = (
            CallbackEncoder(self._characters, added_tokens, self._encode_with_hooks)
            if self._has_encoding_override
            else CharEncoder(self._characters, added_tokens)
        )
        self._decoder = CharDecoder(self._characters, added_tokens)
        return count

    # Encoding

    def __call__(self, text: Any = None, *args: Any, **options: Any) -> BatchEncoding:
        # Parsing the options in the base class takes longer than encoding a small batch.
        if args or self._has_encoding_override or not options.keys() <= _FAST_PATH_OPTIONS:
            return super().__call__(text, *args, **options)
        if type(text) is str and not options and self._has_default_output(text):
            ids = self.encoder.lookup_id_list(text)
            return to_batch_encoding({"input_ids": ids, "attention_mask": [1] * len(ids)})
        padding, result = _FAST_PATH_PADDING.get(options.get("padding", False)), None
        if padding:
            tensors = options.get("return_tensors")
            result = try_fast_path(self, text, padding_strategy=padding, return_tensors=tensors)
        return super().__call__(text, **options) if result is None else result

    def _has_default_output(self, text: str) -> bool:
        return (
            len(text) <= self.model_max_length
            and self.model_input_names == _DEFAULT_INPUT_NAMES
            and self.encoder.is_characterwise
        )

    def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:  # type: ignore[override]
        text, text_pair = _materialize_column(text), _materialize_column(text_pair)
        if self._has_encoding_override:
            return super()._encode_plus(text, text_pair, **options)
        result = try_fast_path(self, text, text_pair, **options)
        return call_fast_tokenizer(self, text, text_pair, options) if result is None else result

    def tokenize(self, text: str, pair: str | None = None, **options: Any) -> list[str]:  # type: ignore[override]
        """Return the tokens of `text` and `pair`. As in the fast tokenizer, an unknown character becomes UNK."""
        if self._has_encoding_override:
            return super().tokenize(text, **options) + (super().tokenize(pair, **options) if pair else [])
        return self.convert_ids_to_tokens(self.encode(text, pair, **options))

    def _tokenize(self, text: str, **options: Any) -> list[str]:
        """Split `text`, which has no added tokens, into characters. A subclass may override this."""
        return list(text)

    def _encode_with_hooks(self, text: str) -> Any:
        return self.convert_tokens_to_ids(self.tokenize(text))

    def apply_chat_template(self, conversation: Any, *args: Any, **options: Any) -> Any:
        tokenizer_options = options.get("tokenizer_kwargs") or {}
        if not options.get("return_assistant_tokens_mask") or tokenizer_options.get("return_offsets_mapping"):
            return super().apply_chat_template(conversation, *args, **options)
        # The base class derives the mask from token offsets, which are computed only on request.
        options["tokenizer_kwargs"] = {**tokenizer_options, "return_offsets_mapping": True}
        result: Any = super().apply_chat_template(conversation, *args, **options)
        del result["offset_mapping"]
        return result

    # Decoding

    def decode(self, token_ids: Any, skip_special_tokens: bool = False, **options: Any) -> Any:
        """Return the exact text of `token_ids`. `clean_up_tokenization_spaces` is ignored.

        Args:
            token_ids: One row or a batch, as lists, an array or a tensor. -100 and ids above the vocabulary are
                dropped, so labels can be decoded.
            skip_special_tokens: Whether to drop PAD, END, UNK and added special tokens.

        Returns:
            A string for one row, or a list of strings for a batch.
        """
        ids = _to_array_or_list(token_ids)
        if len(ids) and hasattr(ids[0], "__len__") and getattr(ids[0], "ndim", 1):
            return self._decode_rows(ids, skip_special_tokens)
        one_row = ids[None] if isinstance(ids, np.ndarray) else [ids]
        return self._decode_rows(one_row, skip_special_tokens)[0]

    def batch_decode(self, sequences: Any, skip_special_tokens: bool = False, *_: Any, **options: Any) -> list[str]:
        texts = self.decode(sequences, skip_special_tokens) if len(sequences) else []
        return [texts] if isinstance(texts, str) else texts

    def _decode_rows(self, rows: Any, skip_special_tokens: bool) -> list[str]:
        if not self._has_decoding_override:
            return self._decoder.decode_batch(rows, skip_special_tokens)
        vocab_size = self.encoder.vocab_size
        id_rows = ([int(index) for index in row if index != IGNORE and index < vocab_size] for row in rows)
        return [self._decode(ids, skip_special_tokens, clean_up_tokenization_spaces=False) for ids in id_rows]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return "".join(tokens)

    # Saving

    def _save_pretrained(
        self, save_directory: Any, file_names: Any, legacy_format: Any = None, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        config_path = Path(file_names[0])  # The base class has written it with the name of this class.
        settings = json.loads(config_path.read_bytes())
        for name in _UNSAVED_CONFIG_KEYS:
            settings.pop(name, None)
        if self.model_max_length > NO_LIMIT:
            del settings["model_max_length"]
        write_json(config_path, build_tokenizer_config(settings))
        return *file_names, *self.save_vocabulary(save_directory, filename_prefix)

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str, ...]:
        path = Path(save_directory, f"{filename_prefix}-tokenizer.json" if filename_prefix else "tokenizer.json")
        write_json(path, build_tokenizer_json(self._characters, self.encoder.added_tokens))
        return (str(path),)


def _materialize_column(strings: Any) -> Any:
    """Convert a Dataset column or an array to a list. Slicing reads a column at once, unlike iteration."""
    if strings is None or isinstance(strings, str | list | tuple):
        return strings
    return list(strings[:]) if isinstance(strings, Sequence | np.ndarray) else strings


def _to_array_or_list(ids: Any) -> Any:
    if isinstance(ids, list):
        return ids
    if isinstance(ids, Mapping):
        return _to_array_or_list(ids["input_ids"])
    if isinstance(ids, Sequence):
        return _to_array_or_list(rows) if hasattr(rows := ids[:], "ndim") else list(rows)
    return np.atleast_1d(ids.cpu().numpy() if hasattr(ids, "cpu") else ids)
