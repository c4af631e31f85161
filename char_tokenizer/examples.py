"""Validate raw or encoded training rows, and convert them to flat arrays of ids, labels and lengths."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from char_tokenizer.codec import CharEncoder, find_row_index, flatten_rows, get_encoder, get_lengths
from char_tokenizer.format import END, END_ID, IGNORE, PAD, PAD_ID, RESERVED, SEPARATOR, UNK


def _get_column_names(rows: Any) -> Any:
    """Return the column names of a dict of columns, an Arrow table or a Dataset, or None for a list of rows."""
    return rows.keys() if hasattr(rows, "keys") else getattr(rows, "column_names", None)


def is_encoded(rows: Any) -> bool:
    names = _get_column_names(rows)
    if names is None and len(rows):
        names = _get_column_names(rows[0])
    return "input_ids" in (names or ())


def get_column(rows: Any, name: str, first_row_index: int = 0) -> Any:
    """Return the column `name` of `rows`. Errors number the rows from `first_row_index`."""
    is_columnar = _get_column_names(rows) is not None
    try:
        column: Any = rows[name] if is_columnar else [row[name] for row in rows]
    except KeyError, TypeError:
        for row_index, row in enumerate([rows] if is_columnar else rows, first_row_index):
            if (names := _get_column_names(row)) is None:
                raise ValueError(
                    f"Row {row_index} is {truncate_repr(row)}. Give a dict with text and target."
                ) from None
            if name not in names:
                raise ValueError(
                    f"Row {row_index} has no column {name!r}, only {truncate_repr(list(names))}. "
                    "Raw rows need text and target; encoded rows need input_ids and labels. Trainer removes the "
                    "columns that the model does not take: give it tokenizer.encode_dataset(rows), or set "
                    "remove_unused_columns=False in TrainingArguments."
                ) from None
        raise
    if isinstance(column, str):
        raise ValueError(f"Got the single row {truncate_repr(rows)}. Put it in a list.")
    if not len(column):
        raise ValueError("The batch is empty. Give at least one row.")
    if not hasattr(column, "to_pylist"):
        return column
    # Arrow strings convert to Python faster through NumPy.
    return column.to_numpy(zero_copy_only=False).tolist() if column.type == "string" else column.to_pylist()


def validate_and_join_rows(texts: Sequence[Any], targets: Sequence[Any], first_row_index: int = 0) -> str:
    """Return `texts` and `targets` joined. That string is validated; rows are scanned only to locate an error."""
    if len(texts) != len(targets):
        raise ValueError(f"Got {len(texts)} texts and {len(targets)} targets. Give each text one target.")
    with suppress(TypeError, UnicodeEncodeError):
        joined = "".join(strings := [*texts, *targets])
        if not joined.isascii():
            joined.encode("utf-16-le")  # This fails on a lone surrogate.
        if not (PAD in joined or END in joined or UNK in joined) and all(map(str.strip, strings)):
            return joined
    raise next(
        ValueError(f"{_format_row_reference(row_index, text)}: its {column} {problem}")
        for row_index, (text, target) in enumerate(zip(texts, targets, strict=True), first_row_index)
        for column, value in (("text", text), ("target", target))
        if (problem := _describe_invalid_value(value))
    )


def _describe_invalid_value(value: Any) -> str | None:
    if isinstance(value, Mapping):
        # A Dataset adds the keys of all other rows to each object, so converting it would give a wrong target.
        return (
            f"is the object {truncate_repr(value)}, not a string. `commandset build` turns objects into the "
            'canonical string; or use json.dumps(target, separators=(",", ":"), ensure_ascii=False).'
        )
    if not isinstance(value, str):
        return f"is {truncate_repr(value)}, not a string. Give it one, or drop the row."
    if not value.strip():
        return "is empty. Fill it in, or drop the row."
    for position, character in enumerate(value):
        if character in RESERVED or "\ud800" <= character <= "\udfff":
            reason = "reserved for PAD, END or UNK" if character in RESERVED else "half of a surrogate pair"
            return f"holds {character!r} at index {position}, which is {reason}. Remove it."
    return None


def describe_row(row_index: int, rows: Any, characters: Sequence[str]) -> str:
    """Identify a row by `row_index` and by its text, since an index in a shuffled batch is of little use."""
    if not is_encoded(rows):
        return _format_row_reference(row_index, get_column(rows, "text")[row_index])
    ids = [int(index) for index in get_column(rows, "input_ids")[row_index][:81]]
    return _format_row_reference(
        row_index, "".join(characters[index] if 0 <= index < len(characters) else UNK for index in ids)
    )


def _format_row_reference(row_index: int, text: Any) -> str:
    return f"Row {row_index} ({truncate_repr(text)})" if isinstance(text, str) else f"Row {row_index}"


def truncate_repr(value: Any) -> str:
    text = repr(value[:81] if isinstance(value, str) else value)
    return text if len(text) <= 80 else text[:77] + "..."


class FlatExamples(NamedTuple):
    ids: np.ndarray  # All rows, concatenated.
    labels: np.ndarray
    lengths: np.ndarray


def encode_raw_rows(encoder: CharEncoder, rows: Any, mask_prompt: bool, first_row_index: int = 0) -> FlatExamples:
    """Validate and encode the text and target of `rows`. Errors number the rows from `first_row_index`."""
    texts, targets = get_column(rows, "text", first_row_index), get_column(rows, "target", first_row_index)
    validate_and_join_rows(texts, targets, first_row_index)
    return build_examples(*_encode_prompts_and_targets(encoder, texts, targets), mask_prompt)


def build_examples(ids: np.ndarray, segment_lengths: np.ndarray, mask_prompt: bool) -> FlatExamples:
    """Add labels to `ids`. `segment_lengths` alternates the lengths of each prompt and its target with END."""
    labels = ids
    if mask_prompt:
        # The mask comes from lengths, never from a search, because a text may hold the separator.
        is_prompt = np.frombuffer(b"\1\0" * (len(segment_lengths) // 2), bool).repeat(segment_lengths)
        labels = ids.astype(np.int32)
        labels[is_prompt] = IGNORE
    return FlatExamples(ids, labels, segment_lengths[::2] + segment_lengths[1::2])


def _encode_prompts_and_targets(
    encoder: CharEncoder, texts: Sequence[str], targets: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `ids` and `segment_lengths` arguments of `build_examples`."""
    if not encoder.is_characterwise:
        # Encode prompt and target separately, so that no token spans both: at inference there is only a prompt.
        pairs = zip(texts, targets, strict=True)
        return encoder.encode_batch([segment for text, target in pairs for segment in (text + SEPARATOR, target + END)])
    segments = ["", SEPARATOR, "", END] * len(texts)
    segments[::4], segments[2::4] = texts, targets
    segment_lengths = get_lengths(segments[::2])
    segment_lengths[::2] += len(SEPARATOR)
    segment_lengths[1::2] += len(END)
    return encoder.lookup_ids("".join(segments)), segment_lengths


def read_encoded_rows(encoder: CharEncoder, rows: Any, mask_prompt: bool) -> FlatExamples:
    """Validate and flatten encoded `rows`. With `mask_prompt` their labels are kept: only those locate the prompt."""
    ids, lengths = _flatten_column(rows, "input_ids")
    if not lengths.all():
        raise ValueError(f"Row {lengths.argmin()} has no input_ids. Drop it.")
    if ids.min() <= PAD_ID or ids.max() >= encoder.vocab_size:
        position = int(((ids <= PAD_ID) | (ids >= encoder.vocab_size)).argmax())
        row = describe_row(find_row_index(position, lengths), rows, encoder.characters)
        raise ValueError(
            f"{row} holds the id {ids[position]}; an unpadded row has only 1 to {encoder.vocab_size - 1}. "
            "Encode it with this tokenizer's encode_dataset."
        )
    if not mask_prompt:
        return FlatExamples(ids, ids, lengths)
    labels, label_counts = _flatten_column(rows, "labels")
    if len(label_counts) != len(lengths):
        raise ValueError(f"Got {len(lengths)} rows of input_ids and {len(label_counts)} of labels. Give as many.")
    if (is_mismatched := label_counts != lengths).any():
        row_index = int(is_mismatched.argmax())
        raise ValueError(
            f"{describe_row(row_index, rows, encoder.characters)} has {lengths[row_index]} input_ids and "
            f"{label_counts[row_index]} labels. Give one label for each id, unshifted, as encode_dataset does."
        )
    return FlatExamples(ids, labels, lengths)


def validate_complete_examples(tokenizer: Any, examples: FlatExamples, rows: Any) -> None:
    """Reject `rows` that were encoded without their target or truncated, as SFTTrainer does by default."""
    ids, labels, lengths = examples
    ends = lengths.cumsum()
    starts = ends - lengths
    for row, (last_id, first_label) in enumerate(zip(ids[ends - 1].tolist(), labels[starts].tolist(), strict=True)):
        # A row that begins with a masked label has a prompt, so only the others are decoded.
        if last_id != END_ID or (
            first_label != IGNORE and SEPARATOR not in tokenizer.decode(ids[starts[row] : ends[row]].tolist())
        ):
            raise ValueError(
                f"{describe_row(row, rows, get_encoder(tokenizer).characters)} is not a text, {SEPARATOR!r}, a "
                "target and END, so it would not teach its call. SFTTrainer encodes the `text` column alone, "
                "and cuts long rows: give it train_dataset=tokenizer.encode_dataset(rows), and set "
                "max_length=None in SFTConfig."
            )


def _flatten_column(rows: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    column = get_column(rows, name)
    try:
        return flatten_rows(column), get_lengths(column)
    except TypeError, ValueError:
        for row_index, values in enumerate(column):
            try:
                flatten_rows([values])
            except TypeError, ValueError:
                raise ValueError(
                    f"Row {row_index}: its {name} are {truncate_repr(values)}. Give a list of rows, each with a flat "
                    "list of integers."
                ) from None
        raise
