"""Checks the manual's prose: its links, the options that it names, and its limits."""

import re
import runpy

import typer
from pages import PAGES, each_page, find_inline_code

from commandset.cli.app import app
from helpers import REPO_ROOT

COMMANDS = {
    name: {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)} | {"--help"}
    for name, command in typer.main.get_command(app).commands.items()
}
SCRIPTS = [
    *REPO_ROOT.glob("benchmarks/*.py"),
    *REPO_ROOT.glob("examples/*.py"),
    *REPO_ROOT.glob("commandset/runtime/*.py"),
]


@each_page
def test_documented_commands_and_options_exist(page):
    scripts = "".join(script.read_text(encoding="utf-8") for script in SCRIPTS)
    anywhere = {*re.findall(r'"(--[\w-]+)"', scripts), *set().union(*COMMANDS.values())}
    for code in find_inline_code(page.read_text(encoding="utf-8")):
        first, *words = code.split() or [""]
        if first == "commandset" and words and not words[0].startswith("-"):
            first = words[0]
            assert first in COMMANDS, code
        if first in COMMANDS or first.startswith("--"):
            assert set(re.findall(r"(?<!\S)--[\w-]+", code)) <= COMMANDS.get(first, anywhere), code


@each_page
def test_links_resolve_to_files_and_headings(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))  # Markup in code is no link.
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def is_stated(name, value):
    """Whether one table row holds the whole figure, and the stem of a word of the limit's name."""
    figure = rf"(?<![\d,.^])({value:,}(?![,.]?\d| MiB)|{value / 2**20:.12g} MiB)"
    subject = "|".join(word[:5] for word in name.split("_")[1:])
    lines = [line for page in PAGES[2:] for line in page.read_text(encoding="utf-8").splitlines()]
    return any(re.match(rf"(?i)\|(?=.*({subject})).*\|.*{figure}", line) for line in lines)


def test_every_limit_is_documented():
    limits = [
        (name, value)
        for module in (REPO_ROOT / "commandset").rglob("*limits.py")
        for name, value in runpy.run_path(module).items()
        if name.startswith("MAX_")
    ]
    assert len(limits) > 10
    assert [name for name, value in limits if not is_stated(name, value)] == []
    assert [name for name, value in limits if is_stated(name, value + 1)] == []
