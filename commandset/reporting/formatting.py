"""Formatting and escaping of values, splits and scores for cards, the HTML report and the terminal."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from commandset.storage.manifest import DatasetReport, SampleRow, SplitInfo

MAX_NAMES_SHOWN = 6

_INLINE_MARKUP_PATTERN = re.compile(r"[\\`*\[\]<>&|~${}#]|(?<![^\W_])_|_(?![^\W_])")
GENERATED_ROWS_NOTE = "These rows come from the spec's templates, so expect a lower score on people's own words."
AUGMENTATION_DESCRIPTIONS = {
    "values": "Training wordings with other values of the same kind",
    "talk": "Commands in other words, with openers, fillers and self-corrections",
    "no_command": "Chatter, other machines' requests, and negated or reported commands",
    "stops": "Ways to say stop, alone and inside other speech",
    "sequences": "Several commands in one sentence",
    "balance": "More rows for the tools that had the fewest",
    "noise": "Rows with random and misspelt words, which are not natural sentences",
}


def to_printable(value: object, width: int | None = None) -> str:
    """Return `value` on one line, truncated to `width`, with control and bidirectional characters escaped."""
    text = str(value)
    if width and len(text) > width:
        text = text[: width - 1] + "…"
    if text.isprintable():
        return text
    # Zero-width joiners occur in regular Persian and Indic text, and in emoji.
    return "".join(
        character if character.isprintable() or character in "\u200c\u200d\xa0\u3000" else repr(character)[1:-1]
        for character in text
    )


def format_percent(fraction: float) -> str:
    """Format `fraction` as a percentage, without rounding it to 0% or 100%."""
    if 0 < fraction < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"


def format_names(names: list[str], format_name: Callable[[str], str] = str) -> str:
    formatted = [format_name(name) for name in names[:MAX_NAMES_SHOWN]]
    if len(names) > MAX_NAMES_SHOWN:
        formatted.append(f"{len(names) - MAX_NAMES_SHOWN:,} more")
    return " and ".join(filter(None, [", ".join(formatted[:-1]), *formatted[-1:]]))


def format_count_or_rate(value: float) -> str:
    """Format an int `value` as a count, and a float as a percentage."""
    return f"{value:,}" if isinstance(value, int) else format_percent(value)


def get_delexicalized_overlap(report: DatasetReport) -> dict[str, int]:
    """Return, for each evaluation split, the number of rows whose delexicalized text occurs in train."""
    # Older reports have only the template count, which does not mask number words.
    fallback = {name: overlap["template"] for name, overlap in report["audit"]["leaks"].items()}
    return report.get("wordings_in_train", fallback)


def format_split_overlap(name: str, report: DatasetReport) -> str:
    return "" if name == "train" else format_percent(get_delexicalized_overlap(report)[name] / report["sizes"][name])


def describe_overlap(overlap_count: int, row_count: int) -> str:
    """Describe the overlap with train if `overlap_count` exceeds half of `row_count`. Otherwise return ""."""
    if 2 * overlap_count <= row_count:
        return ""
    return f"{'only' if overlap_count == row_count else 'mostly'} repeats trained wordings"


def describe_split(name: str, split: SplitInfo, report: DatasetReport) -> str:
    """Describe the purpose of `split`. The result needs no escaping."""
    if name == "train":
        return "Training, and the tokenizer's vocabulary"
    sampled_purpose = "New texts of the same kind as train" + ", and rows that their source put here" * split.given
    purpose = {
        "drawn": "Choosing settings and checkpoints" if name == "val" else sampled_purpose,
        "values": "Argument values that no other split has",
        "phrasings": "Wordings that were held out",
        "given": "Rows that the source set aside under this name",
    }[split.origin]
    overlap = describe_overlap(get_delexicalized_overlap(report)[name], report["sizes"][name])
    return f"{purpose}. It {overlap}" if overlap else purpose


def select_sample_rows(report: DatasetReport, count: int) -> list[SampleRow]:
    """Return up to `count` samples, selected round-robin by tool."""
    tool_counts: dict[str, int] = {}
    ranked = []
    for sample in report["samples"]:
        tool_counts[sample["tool"]] = tool_counts.get(sample["tool"], 0) + 1
        ranked.append((tool_counts[sample["tool"]], sample))
    return [sample for _, sample in sorted(ranked, key=lambda pair: pair[0])[:count]]


def create_jinja_environment(*, autoescape: bool, **filters: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader("commandset.reporting"),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # Each template is rendered once, so optimizing costs more than it saves.
    )
    environment.filters.update(filters)
    return environment


def _to_html_entity(match: re.Match[str]) -> str:
    return {"<": "&lt;", ">": "&gt;", "&": "&amp;"}.get(match[0], f"&#{ord(match[0])};")


def escape_markdown(value: object) -> str:
    line = _INLINE_MARKUP_PATTERN.sub(_to_html_entity, to_printable(" ".join(str(value).split())))
    # Escape prefixes that would start a list, a thematic break or a heading underline.
    return re.sub(r"^(?:[-+=:]|\d+[.)](?= |$))", lambda m: f"{m[0][:-1]}&#{ord(m[0][-1])};", line)


def format_inline_code(value: object, width: int = 200) -> str:
    text = to_printable(value, width)
    # A code span has no escape syntax, and renderers disagree about `|` inside one.
    if text.strip() != text or not text or re.search(r"[`|<]", text):
        return f"<code>{_INLINE_MARKUP_PATTERN.sub(_to_html_entity, text)}</code>"
    return f"`{text}`"


def format_fenced_json(value: Any) -> str:
    """Return `value` as one line of JSON, escaping characters that could close a code fence or open a tag."""
    line = json.dumps(value, ensure_ascii=False)
    return "".join(
        character if character.isprintable() and character not in "`<" else _escape_json_char(character)
        for character in line
    )


def _escape_json_char(char: str) -> str:
    return f"\\u{ord(char):04x}" if char.isascii() else json.dumps(char)[1:-1]


def format_markdown_value(value: Any) -> str:
    """Format `value`, which is a name, a list of names, a count or a fraction."""
    if isinstance(value, list):
        return format_names(value, format_inline_code)
    return format_inline_code(value) if isinstance(value, str) else format_count_or_rate(value)


# Jinja's autoescape supports only HTML. Markdown templates must pass every user value through one of these filters.
MARKDOWN_ENVIRONMENT = create_jinja_environment(
    autoescape=False, text=escape_markdown, code=format_inline_code, show=format_markdown_value, json=format_fenced_json
)


def format_score(score: Mapping[str, Any], *, with_interval: bool = False) -> str:
    if not score["rows"]:
        return "-"
    low, high = score["interval"]
    return f"{score['rate']:.1%}" + (f" ({low:.1%} to {high:.1%})" if with_interval else "")


def format_train_overlap(scores: Mapping[str, Any], *, verbose: bool = False) -> str:
    """Format the fraction of rows whose delexicalized text occurs in train. `verbose` appends an explanation."""
    overlap = scores["wording_in_training"]
    explanation = overlap and describe_overlap(overlap["count"], overlap["rows"])
    # Without argument values to mask, every delexicalized text is unique, however similar it is to train.
    explanation = explanation or (scores.get("shares_templates") and "from the same templates as train")
    return (format_percent(overlap["rate"]) if overlap else "unknown") + (
        f" ({explanation})" if verbose and explanation else ""
    )


def format_probe_score(scores: Mapping[str, Any]) -> tuple[str, str]:
    """Return a probe's formatted score and a label for what it counts."""
    label = "got an action" if scores["measure"] == "false_actions" else "are exact"
    return format_score(scores[scores["measure"]], with_interval=True), label
