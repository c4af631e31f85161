"""Accumulate a draft spec with its notes for the user, and serialize it as commented YAML."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from commandset.errors import quote_value
from commandset.schema.json_values import KeyPath
from commandset.spec.template_syntax import DISCARD_SLOT, escape_template

YAML_LINE_WIDTH = 110
_MAX_WARNING_EXAMPLES = 3
_PLAIN_SCALAR_PATTERN = re.compile(r"[^\W\d][\w -]*(?<! )")
_YAML_KEYWORDS = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}  # non-strings in some YAML parsers


@dataclass
class SpecBuilder:
    language: str = "en"
    sections: dict[str, dict[str, Any]] = field(default_factory=lambda: {"lists": {}, "rules": {}, "tools": {}})
    comments: dict[KeyPath, str] = field(default_factory=dict)
    todo_items: list[str] = field(default_factory=list)
    limitations: list[str] = field(default_factory=list)  # for the card, until the user completes `todo_items`
    _warning_examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _assigned_names: dict[tuple[str, str, str], str] = field(default_factory=dict)
    _collision_counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add_definition(self, section: str, name: str, value: Any, comment: str = "") -> str:
        """Add a list or rule to `section` and return its name, with a numeric suffix if `name` has another `value`."""
        name = re.sub(r"[\W_]+", "_", name).strip("_")[:80] or "value"
        key = section, name, repr(value)
        if key not in self._assigned_names:
            unique_name = name
            while unique_name in self.sections[section]:
                self._collision_counts[section, name] += 1
                unique_name = f"{name}_{self._collision_counts[section, name] + 1}"
            self._assigned_names[key], self.sections[section][unique_name] = unique_name, value
            if comment:
                self.comments[section, unique_name] = comment
        return self._assigned_names[key]

    def sanitize_argument_name(self, name: str) -> str:
        if name not in ("tool", DISCARD_SLOT):
            return name
        self.record_warning("argument names that a spec reserves, which now end in `_value`", name, deduplicate=True)
        return f"{name}_value"

    def record_warning(self, category: str, example: str, *, deduplicate: bool = False) -> None:
        """Count `example` under `category`, a plural noun phrase for the items that were not imported as given."""
        if not (deduplicate and example in self._warning_examples[category]):
            self._warning_examples[category].append(example)

    @property
    def warnings(self) -> list[str]:
        lines = []
        for category, examples in self._warning_examples.items():
            quoted = [quote_value(example, 60) for example in dict.fromkeys(examples)]
            ellipsis = ", ..." if len(quoted) > _MAX_WARNING_EXAMPLES else ""
            lines.append(f"{category}: {len(examples):,} ({', '.join(quoted[:_MAX_WARNING_EXAMPLES])}{ellipsis})")
        return lines


def format_slot(list_name: str, arg: str) -> str:
    return f"{{{list_name}}}" if list_name == arg else f"{{{list_name}:{escape_template(arg)}}}"


def build_value_list(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return the most compact list definition for `pairs` of a template and its value."""
    if any(escape_template(text) != text for text, _ in pairs) or len(dict(pairs)) < len(pairs):
        return {"values": [{"in": text, "out": value} for text, value in pairs]}
    return {"values": [text for text, _ in pairs] if all(text == value for text, value in pairs) else dict(pairs)}


def _format_inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_format_inline(key)}: {_format_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_format_inline, value)) + "]"
    if isinstance(value, str) and _PLAIN_SCALAR_PATTERN.fullmatch(value) and value.lower() not in _YAML_KEYWORDS:
        return value
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)


def _should_inline(value: Any, path: KeyPath, max_width: int) -> bool:
    if not isinstance(value, dict | list) or not value:
        return True
    is_tool_block = path[0] == "tools" and (len(path) == 2 or path[2:] in (("args",), ("sentences",)))
    return len(path) > 1 and not is_tool_block and len(_format_inline(value)) <= max_width


def iter_yaml_lines(data: Any, comments: Mapping[KeyPath, str], path: KeyPath = ()) -> Iterator[str]:
    """Yield `data` as YAML lines, in flow style where it fits. Each of `comments` must be one printable line."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        child_path, prefix = (*path, key), f"{_format_inline(key)}:" if isinstance(data, dict) else "-"
        comment = f"  # {comments[child_path]}" if child_path in comments else ""
        if _should_inline(value, child_path, YAML_LINE_WIDTH - 2 * len(path) - len(prefix) - 1):
            yield f"{prefix} {_format_inline(value)}{comment}"
            continue
        lines = iter_yaml_lines(value, comments, child_path)
        if not path:
            yield ""
        yield f"- {next(lines)}" if prefix == "-" else prefix + comment
        yield from (f"  {line}" for line in lines)
