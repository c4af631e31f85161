"""What several test files need. Everything here goes through the public interface."""

import json
import re
import textwrap
import unicodedata
from pathlib import Path

import pyarrow.parquet as pq
from typer.testing import CliRunner

import commandset
from commandset.cli.app import app

REPO_ROOT = Path(__file__).parent.parent


def run_cli(*words):
    return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)


def write_file(path, text):
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def write_rows(path, rows):
    return write_file(path, "".join(json.dumps(row) + "\n" for row in rows))


def make_row(text, tool="stop", /, split=None, **args):
    target = json.dumps({"tool": tool, **args}, separators=(",", ":"), ensure_ascii=False)
    return {"text": text, "target": target} | ({"split": split} if split else {})


def read_splits(directory):
    splits = {}
    for shard in sorted((directory / "data").glob("*.parquet")):
        splits.setdefault(shard.name.split("-")[0], []).extend(pq.read_table(shard).to_pylist())
    return splits


def build_spec(directory, text, *sources, **options):
    commandset.build(write_file(directory / "spec.yaml", text), *sources, output=directory / "out", **options)
    return read_splits(directory / "out")


def build_rows(directory, rows, **options):
    commandset.build(rows, output=directory / "out", **options)
    return read_splits(directory / "out")


def get_call_by_text(splits):
    return {row["text"]: json.loads(row["target"]) for rows in splits.values() for row in rows}


def get_split_by_text(splits):
    return {row["text"]: name for name, rows in splits.items() for row in rows}


def take_snapshot(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def get_normalized_tokens(text):
    """The slow reference for near-duplicates in the Latin script: letters, symbols and signs, and whole numbers."""
    text = unicodedata.normalize("NFC", text.strip().casefold()).replace("’", "'")
    is_quoted = re.search(r"(?<![\w'])['\"]\w", text)
    opens, kept = ' (,:;=["', ""
    for index, char in enumerate(text):
        earlier, before, after, later = f"  {text}  "[index : index + 2] + f"{text}  "[index + 1 : index + 3]
        follows_lone_letter = before.isalpha() and (earlier in opens or earlier.isdigit())
        if char == "-" and re.match(r"\.?\d", after + later):
            kept += " -" if follows_lone_letter or before in "$+<=>" else "-"
        elif char == "-" and after.isalpha():
            kept += "~" if before in opens and (index or not later.isalpha()) else "-"
        elif char == "-":
            kept += "~" if follows_lone_letter and after not in ".-" else "-"
        elif char == "'" and not is_quoted and text[:index].rstrip("'")[-1:].isdigit() and not after.isalpha():
            kept += " ' "
        else:
            is_symbol = char in "$%+<=>." or (char > "~" and unicodedata.category(char)[0] in "SM")
            kept += char if is_symbol or char.isalnum() else " "
    number = r"(?:(?<![^ ~])-)?(?:(?<![^ ~\d$+-])\.)?\d+"
    return tuple(re.findall(rf"{number}|[^ .-]", kept))


def assert_no_near_duplicate_leaks(splits):
    seen = {}
    for name, rows in splits.items():
        for row in rows:
            assert seen.setdefault(get_normalized_tokens(row["text"]), name) == name, row
