"""A character tokenizer for commands and their calls."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from char_tokenizer.tokenizer import CharTokenizer

__all__ = ["CharTokenizer"]


def __getattr__(name: str) -> Any:
    # Importing transformers takes a second, and `format` and `serialization` do not need it.
    if name == "CharTokenizer":
        from char_tokenizer.tokenizer import CharTokenizer

        return CharTokenizer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
