"""Errors for invalid user input, and helpers that format their messages."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Invalid input. The message names the location, the value and the fix. The command line exits with status 2.

    Args:
        problem: The message without its location.
        source: The file or other source of the input, if known.
        line: The line number in `source`, if known.
    """

    def __init__(self, problem: str, source: object = None, line: int | None = None) -> None:
        self.problem, self.source, self.line = problem, source, line
        super().__init__(problem if source is None else f"{format_location(source, line)}: {problem}")

    def with_location(self, source: object, line: int | None = None) -> InputError:
        """Return an error with the same `problem`, located at `source` and `line`."""
        return InputError(self.problem, source, line)


class InputErrorGroup(InputError):
    """Several `errors`, one per message line. `problem`, `source` and `line` are those of the first."""

    def __init__(self, errors: list[InputError]) -> None:
        super().__init__(errors[0].problem, errors[0].source, errors[0].line)
        self.errors, self.args = errors, (errors,)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


class NewerFormatError(InputError):
    """The file has a newer format version than this release supports, so it is neither read nor replaced."""


def validate_format_version(version: object, max_version: int, source: object, line: int | None = None) -> None:
    if isinstance(version, int) and version > max_version:
        problem = f"this has format version {version}, and this commandset reads up to {max_version}."
        raise NewerFormatError(f"{problem} Upgrade commandset.", source, line)


def format_location(source: object, line: int | None) -> str:
    return f"{source}, line {line}" if line else str(source)


def quote_value(value: object, width: int = 120) -> str:
    """Return the repr of `value`, which escapes control characters, truncated to `width` characters."""
    text = repr(value[: width + 1] if isinstance(value, str) else value)
    return text if len(text) <= width else text[: width - 3] + "..."


def suggest_name(name: str, known: Iterable[str]) -> str:
    """Return a hint for the unknown `name`: the closest of `known`, or else all of them."""
    names = list(known)
    if matches := difflib.get_close_matches(name[:100].lower(), names, n=1):
        return f"Did you mean {quote_value(matches[0])}?"
    return f"Choose from {quote_value(names, 300)}." if names else "None is declared."
