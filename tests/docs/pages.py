"""The manual's pages, and the blocks of code in them."""

import re
from dataclasses import dataclass

import pytest
from markdown_it import MarkdownIt

from helpers import REPO_ROOT

PAGES = [REPO_ROOT / "README.md", REPO_ROOT / "CHANGELOG.md", *sorted((REPO_ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@dataclass(frozen=True)
class CodeBlock:
    language: str
    text: str
    line: int
    lead: str  # the paragraph before the block

    @property
    def file_name(self):
        """The last file of the block's type that the paragraph before it names in backticks."""
        names = re.findall(rf"`([\w/.-]+\.{re.escape(self.language)})`", self.lead)
        return names[-1] if names else None


def parse_blocks(markdown):
    found, lead = [], ""
    for token in MarkdownIt().parse(markdown):
        if token.type in ("fence", "code_block"):
            found.append(CodeBlock(token.info, token.content, token.map[0] + 1, lead))
        if token.content:
            lead = token.content if token.type == "inline" else ""
    return found


def find_inline_code(markdown):
    children = (child for token in MarkdownIt().parse(markdown) for child in token.children or ())
    return [child.content for child in children if child.type == "code_inline"]
