"""The sequence format of a row: text + SEPARATOR (the prompt), then the target, then END."""

from collections.abc import Iterable

PAD, END, UNK = RESERVED = "\x00", "\x01", "\x02"
PAD_ID, END_ID, UNK_ID = 0, 1, 2
SEPARATOR = "\n=>"
IGNORE = -100  # The label that the loss ignores.
NO_LIMIT = 2**31  # transformers represents "no limit" as a `model_max_length` above this value.


def build_vocabulary(characters: Iterable[str]) -> list[str]:
    """Return the tokens in id order: RESERVED, then the sorted union of `characters` and SEPARATOR."""
    tokens = sorted(set(SEPARATOR).union(*characters).difference(RESERVED))
    for character in tokens:
        if "\ud800" <= character <= "\udfff":
            raise ValueError(f"{character!r} is half of a surrogate pair and cannot be a token. Remove it.")
    return [*RESERVED, *tokens]
