"""Three-way merge of a newly rendered card with the user's edits to the previously rendered one.

In the body, only sections between markers are rewritten. A block that the user added or changed inside a section is
moved directly below it. In the YAML front matter, the user's keys and comments are preserved.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import yaml

from commandset.errors import InputError
from commandset.storage.manifest import CARD_FILE

_MARKER_PATTERN = re.compile(r"<!-- commandset:(?:begin|end) [\w-]+ -->")
_BLOCK_PATTERN = re.compile(
    r"""(?:<details>.*\n\n)? (?P<fence>`{3,}+|~{3,}+) (?s:.*?) ^[ ]*(?P=fence).* (?:\n\n</details>)?
      | <!-- (?s:(?!<!--).)*? -->
      | (?P<head> \|.* \n \|[-:| ]+$ )
      | [|#].*
      | \S.* (?: \n (?![ \t]*(?:$|[|#]|[-*+][ ]|```|~~~|<!--)) .+ )*
    """,
    re.VERBOSE | re.MULTILINE,
)
_FORMATTING_PATTERN = re.compile(r"\s+|-{2,}")  # characters that a Markdown formatter may change

# These keys describe the data files, so the dataset would not load if edits to them survived a rebuild.
MANAGED_METADATA_KEYS = ("size_categories", "configs", "dataset_info")
_FRONT_MATTER_PATTERN = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


class MarkdownBlock(NamedTuple):
    """A marker, code block, comment, table header, table row, heading, list item or paragraph."""

    leading_whitespace: str
    text: str
    is_table_header: bool

    @property
    def normalized_text(self) -> str:
        return _FORMATTING_PATTERN.sub("", self.text)


def _parse_blocks(body: str) -> list[MarkdownBlock]:
    # Match markers first, so that an unclosed fence or comment cannot hide one.
    matches: list[re.Match[str]] = []
    start = 0
    for marker in _MARKER_PATTERN.finditer(body):
        matches += [*_BLOCK_PATTERN.finditer(body, start, marker.start()), marker]
        start = marker.end()
    matches += _BLOCK_PATTERN.finditer(body, start)
    ends = [0, *(match.end() for match in matches)]
    return [
        MarkdownBlock(body[end : match.start()], match[0], match.lastgroup == "head")
        for end, match in zip(ends, matches, strict=False)
    ]


def _split_sections(rendered_body: str) -> tuple[str, dict[str, str]]:
    """Return the title of `rendered_body` and its sections, keyed by the slug of their heading."""
    # Older stored bodies delimit each figure with these two control characters.
    title, _, rest = re.sub("[\x0e\x0f]", "", rendered_body).partition("\n")
    summary, *parts = (part.strip() for part in re.split(r"(?m)^(?=## )", rest))
    sections = {"-".join(part.partition("\n")[0].lower().split()[1:]): part for part in parts}
    return title, {"summary": summary, **sections} if summary else sections


def _format_markers(name: str) -> tuple[str, str]:
    return f"<!-- commandset:begin {name} -->", f"<!-- commandset:end {name} -->"


def _wrap_in_markers(name: str, section: str) -> str:
    return f"\n\n{section}\n\n".join(_format_markers(name))


def add_section_markers(rendered_body: str) -> str:
    """Return `rendered_body` with markers around each section, as in a new card."""
    title, sections = _split_sections(rendered_body)
    return "\n\n".join([title, *(_wrap_in_markers(name, section) for name, section in sections.items())])


def _find_section(blocks: list[MarkdownBlock], name: str, section: str, *, has_markers: bool) -> tuple[list[int], bool]:
    """Return the indices of the generated `blocks` of section `name`, and whether the user edited the section.

    If one marker is missing, the search extends to that end of the card. If the card has no markers (it is an older
    card, or its comments were stripped), blocks are matched against `section` by text alone.
    """
    begin, end = _format_markers(name)
    marker_indices = [index for index, block in enumerate(blocks) if block.text in (begin, end)]
    if has_markers and not marker_indices:
        return [], False
    start = next((index for index in marker_indices if blocks[index].text == begin), 0)
    stop = next((index for index in marker_indices if blocks[index].text == end and index >= start), len(blocks))
    unmatched = Counter(block.normalized_text for block in _parse_blocks(section))
    matched_indices = []
    for index in range(start, stop):
        if unmatched[key := blocks[index].normalized_text]:
            unmatched[key] -= 1
            matched_indices.append(index)
    if not marker_indices and all(blocks[index].text.startswith("#") for index in matched_indices):
        return [], False  # Only the heading matches: the user replaced the section's text.
    indices = sorted(marker_indices + matched_indices)
    return indices, unmatched.total() > 0 or indices[-1] - indices[0] >= len(indices)


def rewrite_sections(body: str, old_body: str, new_body: str) -> tuple[str, list[str]]:
    """Replace the sections of `old_body` in `body` with those of `new_body`. Also return the edited sections' names.

    `old_body` is the previously rendered body, and `body` is the user's version of it. Deleted sections stay deleted,
    and the title is updated unless the user changed it.
    """
    if not body.strip():
        return add_section_markers(new_body), []
    (old_title, old_sections), (new_title, new_sections) = _split_sections(old_body), _split_sections(new_body)
    blocks, has_markers = _parse_blocks(body), bool(_MARKER_PATTERN.search(body))
    replacements = {index: new_title for index, block in enumerate(blocks) if block.text == old_title}
    edited_names, added = [], []
    for name, section in (new_sections | old_sections).items():
        indices, is_edited = _find_section(blocks, name, section, has_markers=has_markers)
        indices = [index for index in indices if index not in replacements]
        replacements |= dict.fromkeys(indices, "")
        if indices and name in new_sections:
            replacements[indices[0]] = _wrap_in_markers(name, new_sections[name])
        elif name not in old_sections:
            added.append(f"\n\n{_wrap_in_markers(name, new_sections[name])}")
        if is_edited:
            edited_names.append(name)
    return _join_blocks(blocks, replacements) + "".join(added), edited_names


def _join_blocks(blocks: list[MarkdownBlock], replacements: dict[int, str]) -> str:
    parts, table_header = [], ""
    for index, block in enumerate(blocks):
        if block.is_table_header or not block.text.startswith("|"):
            table_header = f"{block.text}\n" if block.is_table_header and index in replacements else ""
        if index in replacements:
            parts.append(replacements[index] and f"\n\n{replacements[index]}")
        elif table_header:
            # User rows in a generated table need a copy of its header to remain a table.
            parts.append(f"\n\n{table_header}{block.text}")
            table_header = ""
        elif index - 1 in replacements and "\n\n" not in block.leading_whitespace and not block.text.startswith("|"):
            parts.append("\n\n" + block.leading_whitespace.partition("\n")[2] + block.text)
        else:
            parts.append(block.leading_whitespace + block.text)
    return "".join(parts)


def dump_front_matter(metadata: Mapping[str, Any]) -> str:
    return yaml.safe_dump(dict(metadata), sort_keys=False, allow_unicode=True, width=10**6)


def join_card(front_matter: str, body: str) -> str:
    return f"---\n{front_matter}---\n\n" + body.strip("\n") + "\n"


def split_card(card: str) -> tuple[str, str]:
    """Return the front matter and the body of `card`, normalizing a byte order mark and CRLF line endings."""
    card = card.removeprefix("\ufeff").replace("\r\n", "\n")
    match = _FRONT_MATTER_PATTERN.match(card)
    return (match[1], card[match.end() :]) if match else ("", card)


def parse_front_matter(front_matter: str) -> dict[Any, Any]:
    try:
        metadata = yaml.safe_load(front_matter) or {}
        if isinstance(metadata, dict):
            return metadata
        problem, line = "it is not a mapping", 2
    except yaml.MarkedYAMLError as error:
        problem, line = str(error.problem), error.problem_mark.line + 2 if error.problem_mark else 2
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        problem, line = str(error).splitlines()[0], 2
    raise InputError(
        f"the YAML at the top of the card cannot be read ({problem}). "
        "Fix it, or delete the file and build again to generate a new card.",
        CARD_FILE,
        line,
    )


def _iter_yaml_comments(front_matter: str) -> Iterator[str]:
    """Yield the comments in `front_matter`. The parser drops them, so they are read from between its tokens."""
    tokens: Iterator[Any] = yaml.scan(front_matter, yaml.SafeLoader)
    for before, after in pairwise(tokens):
        yield from re.findall("#.*", front_matter[before.end_mark.index : after.start_mark.index])


def merge_front_matter(old_metadata: Mapping[str, Any], edited_yaml: str, new_metadata: Mapping[str, Any]) -> str:
    """Return `new_metadata` as YAML, with the changes that `edited_yaml` makes to `old_metadata` applied."""
    user_metadata = parse_front_matter(edited_yaml)
    merged, user_keys, comments = dict(new_metadata), set(), list(_iter_yaml_comments(edited_yaml))
    for key in filter(new_metadata.__contains__, MANAGED_METADATA_KEYS):
        if key in user_metadata and user_metadata[key] not in (old_metadata.get(key), new_metadata.get(key)):
            comments.append(f"# A build replaced your edit of `{key}`, which describes the files. You had:")
            comments += [f"# {line}" for line in dump_front_matter({key: user_metadata[key]}).splitlines()]
    for key in [*old_metadata, *user_metadata] if user_metadata else []:
        old_value, value, new_value = old_metadata.get(key), user_metadata.get(key), new_metadata.get(key, [])
        is_unchanged = key in user_metadata and key in old_metadata and value == old_value
        if is_unchanged or (key in MANAGED_METADATA_KEYS and key in new_metadata):
            continue
        if key not in user_metadata:
            merged.pop(key, None)
        elif isinstance(value, list) and isinstance(old_value, list) and new_value != old_value:
            # Merge lists such as `tags` by item: keep the user's items, and update the generated ones.
            merged[key] = [item for item in value if item in new_value or item not in old_value]
            merged[key] += [item for item in new_value if item not in old_value and item not in value]
        else:
            merged[key] = None
            user_keys.add(key)
    if "license" in user_keys and "license_name" not in user_keys and user_metadata["license"] != "other":
        merged.pop("license_name", None)

    # Serialize the user's original YAML nodes. Otherwise `1.10` would become 1.1, and `no` would become false.
    document: Any = yaml.compose(dump_front_matter(merged), yaml.SafeLoader)
    if user_keys:
        user_document: Any = yaml.compose(edited_yaml, yaml.SafeLoader)
        user_nodes = {key.value: value for key, value in user_document.value}
        document.value = [
            (key, user_nodes.get(key.value, value) if name in user_keys else value)
            for name, (key, value) in zip(merged, document.value, strict=True)
        ]
    text = yaml.serialize(document, Dumper=yaml.SafeDumper, allow_unicode=True, width=10**6)
    return "".join(f"{comment}\n" for comment in comments) + text
