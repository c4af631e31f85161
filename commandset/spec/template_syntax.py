"""Template syntax checks. They reject input that hassil, which parses the templates, would misread or crash on."""

import re
from collections.abc import Container
from functools import lru_cache
from itertools import pairwise

from commandset.errors import InputError, quote_value
from commandset.limits import MAX_NESTING, MAX_TEMPLATE_CHARACTERS

DISCARD_SLOT = "_"  # {list:_} renders a value without assigning it to an argument.

_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_SYNTAX_TOKEN = re.compile(r"\\.?|[()\[\]{}<>|;]")
_REFERENCE_PATTERN = re.compile(r"\\.|\{([^{}]*)\}|<([^<>]*)>")
# Plain parentheses are excluded, because "Yesterday (live)" is more likely a name than a template.
_TEMPLATE_SYNTAX = re.compile(r"[|\[{<]|\(.*;|\\[()\]}>]")

# Other tools' syntax, which parses as a valid template but not with the meaning that its author intended.
_UNSUPPORTED_SYNTAX = [
    (
        re.compile(r"\[[^\[\]]+\](\([A-Za-z_][\w.:/-]*\)|\{\s*[\"'])|\[\w+:[\w/]+\]\("),
        "Rasa's or Snips' syntax for a value. Put the values under `lists`, and write {list:argument}",
    ),
    (
        re.compile(r"(?<![\\\w])[~@%]\[\w[^\[\]]*\]"),
        "Chatito's syntax for a slot or an alias. Write {list:argument} or <rule>",
    ),
    (
        re.compile(r"(?<![\d.])-?\d+\.\.-?\d+"),
        "Rhasspy's syntax for a range. Write it in braces, as in {0..100:argument}",
    ),
    (
        re.compile(r"(?<![^\s(|])[^\W\d]\w*:\w+(?=\s*[|)])"),
        "Rhasspy's syntax for a substitution. Write {values: {phrase: value}} under `lists`, and use {list}",
    ),
    (
        re.compile(r"(?<![\\\w])\$[a-z][a-z_/]+"),
        "Rhasspy's syntax for a list. Put the values under `lists`, and write {list:argument}",
    ),
]
# Characters that are significant in the template syntax or in `_UNSUPPORTED_SYNTAX`.
_SPECIAL_CHARACTER = re.compile(r"[\\()\[\]{}<>|;]|\$(?=[a-z])|\.(?=\.-?\d)|:(?<=[^\W\d]:)(?=\w)")
_ESCAPE_OR_SLOT = re.compile(r"\\.|\{[^{}\"']*\}")


def escape_template(text: str) -> str:
    """Return a template that renders `text` literally."""
    return _SPECIAL_CHARACTER.sub(r"\\\g<0>", text)


def _format_escape_hint(token: str) -> str:
    return f"write \\{token} for the literal character"


def find_bracket_error(template: str) -> str | None:
    """Return the first bracket error in `template`, as a predicate to follow the quoted template, or None."""
    stack: list[tuple[str, int, set[str]]] = [("", -1, set())]  # (bracket, offset, separators inside it)
    for match in _SYNTAX_TOKEN.finditer(template):
        token = match[0]
        bracket, start, separators = stack[-1]
        if token == "\\":
            return f"ends in a backslash. Remove it, or {_format_escape_hint(token)}"
        if token[0] == "\\":
            continue
        if token == _CLOSING_BRACKETS.get(bracket):
            content = template[start + 1 : match.start()]
            if not (content if bracket == "[" else content.strip()):  # "[ ]" is an optional space.
                return f"has an empty {bracket}{token}. Fill it or remove it"
            stack.pop()
        elif bracket in ("{", "<"):
            return f"has {token!r} inside a name. Close the name, or {_format_escape_hint(bracket)}"
        elif token in _CLOSING_BRACKETS:
            stack.append((token, match.start(), set()))
            if len(stack) > MAX_NESTING + 1:
                return f"is nested deeper than {MAX_NESTING} levels. Flatten it"
        elif token in "|;":
            separators.add(token)
            if len(separators) > 1:
                return "mixes '|' and ';' in one group. Bracket one of them, as in ((a|b);c)"
        else:
            return f"has an unmatched {token!r}. Match the brackets, or {_format_escape_hint(token)}"
    if bracket := stack[-1][0]:
        return f"never closes its {bracket!r}. Add {_CLOSING_BRACKETS[bracket]!r}, or {_format_escape_hint(bracket)}"
    return None


@lru_cache(4096)
def find_references(template: str) -> tuple[frozenset[tuple[str, str]], frozenset[str]]:
    """Return the (list, argument) pairs and the rule names that `template` references directly."""
    slots, rules = set(), set()
    for slot, rule in _REFERENCE_PATTERN.findall(template):
        if slot:
            name, _, arg = (part.strip().removeprefix("@") for part in slot.partition(":"))
            slots.add((name, arg or name))
        elif rule:
            rules.add(rule.strip())
    return frozenset(slots), frozenset(rules)


def is_template(entry: str, lists: Container[str], rules: Container[str]) -> bool:
    """Return whether the list `entry` is a template like "(tv|telly)", not a literal with brackets like "<none>"."""
    if not _TEMPLATE_SYNTAX.search(entry) or find_bracket_error(entry):
        return False
    if not re.search(r"\w", re.sub(r"\[.*?\]", "", entry)):
        return False
    slots, rule_names = find_references(entry)
    return all(name in lists for name, _ in slots) and all(rule in rules for rule in rule_names)


def _reject_unsupported_syntax(template: str) -> None:
    text = _ESCAPE_OR_SLOT.sub("\0", template)
    for pattern, hint in _UNSUPPORTED_SYNTAX:
        if match := pattern.search(text):
            raise InputError(
                f"{quote_value(template)} has {quote_value(match[0])}, which is {hint}. "
                "For the literal text, put a backslash before each of its special characters."
            )


def parse_template(template: str) -> list[str]:
    """Validate `template` and split it into literal text (even indices) and bracketed groups (odd indices).

    A large spec repeats a few groups among different literals, so each group needs to be parsed only once.
    """
    template = " ".join(template.split())
    if len(template) > MAX_TEMPLATE_CHARACTERS:
        raise InputError(f"a template is limited to {MAX_TEMPLATE_CHARACTERS:,} characters. Move words to a list.")
    if not template:
        raise InputError("this template is empty. Write a sentence, or remove it.")
    if not _SPECIAL_CHARACTER.search(template):
        return [template]
    _reject_unsupported_syntax(template)
    if problem := find_bracket_error(template):
        raise InputError(f"{quote_value(template)} {problem}.")
    bounds, depth = [0], 0
    for match in _SYNTAX_TOKEN.finditer(template):
        if match[0] in _CLOSING_BRACKETS:
            bounds += [] if depth else [match.start()]
            depth += 1
        elif match[0] in ")]}>":
            depth -= 1
            bounds += [] if depth else [match.end()]
        elif match[0] in "|;" and not depth:
            return ["", f"({template})", ""]
    segments = [template[start:end] for start, end in pairwise([*bounds, None])]
    if "\\" in template:
        segments[::2] = (re.sub(r"\\(.)", r"\1", text) for text in segments[::2])
    return segments
