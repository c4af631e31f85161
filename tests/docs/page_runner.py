"""Follows a page of the manual from top to bottom in the working folder, as its reader would.

| Block | What is done with it |
|---|---|
| `sh` | Each line is run, and must succeed. unexecuted_commands.py lists the lines that cannot be run here |
| `python` | It is run, with the names of the page's earlier blocks |
| `text` | Its lines must be in the output of the block before it, in order. `...` stands for anything |
| `yaml` | A spec is built. Without `tools`, it is a part of one, and is added to the default spec |
| `csv`, `tsv`, `json`, `jsonl` | Its rows are read |
| `markdown` | Its comments must be in a built card |

A data block is saved under the file name that the paragraph before it gives in backticks. If a later block
names that file or its folder, that block is its test. Any other block is an error.
"""

import io
import re
import runpy
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path
from unittest import mock

import openpyxl
import pytest
import unexecuted_commands
import yaml
from example_files import SPEC
from typer.testing import CliRunner

import commandset
from commandset.cli.app import app
from helpers import REPO_ROOT, assert_no_near_duplicate_leaks, build_spec, get_call_by_text

_DATA = ("csv", "json", "jsonl", "tsv", "yaml")
_FIGURE = re.compile(r"<?\d[\d,.]*")


def _split_commands(script):
    """The words of each command. A here-document, a pipe or a loop is refused when it is run."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        while words:
            end = words.index("&&") if "&&" in words else len(words)
            yield words[:end]
            words = words[end + 1 :]


def _pop_redirect(words, sign):
    """Takes `sign FILE` out of the words, and returns the file."""
    if sign not in words:
        return None
    index = words.index(sign)
    del words[index]
    return Path(words.pop(index))


def _mark_as_checked(review):
    """Stands in for the person who opens the sheet, and accepts each proposal."""
    workbook = openpyxl.load_workbook(review)
    header, *rows = workbook.worksheets[0].iter_rows()
    target, mark = ([cell.value for cell in header].index(name) for name in ("target", "checked (x or no)"))
    for row in rows:
        row[mark].value = "x" if row[target].value else "no"
    workbook.save(review)


class PageRunner:
    def __init__(self, example_files):
        """With None for `belongings`, the reader has only what the page makes."""
        self._example_files = example_files
        self.names = {}
        self._output, self._figures_vary = None, False

    def run_blocks(self, blocks, page):
        for number, block in enumerate(blocks):
            try:
                self._run_block(block, later="\n".join(other.text for other in blocks[number + 1 :]))
            except BaseException as error:
                error.add_note(f"in the block at {page}:{block.line}")
                raise

    def _run_block(self, block, later):
        if block.language in ("sh", "python"):
            self._figures_vary = False
            self._output = (self._run_shell if block.language == "sh" else self._run_python)(block.text)
        elif block.language in _DATA:
            self._check_data(block, later)
        elif block.language == "markdown":
            self._provide_file("out/default")
            card = Path("out/default/README.md").read_text(encoding="utf-8")
            comments = re.findall(r"<!--.*?-->", block.text)
            assert comments and all(comment in card for comment in comments)
        elif block.text.split()[0] not in unexecuted_commands.DIAGRAMS:
            assert block.language == "text" and self._output is not None, "Nothing runs this block."
            self._compare_output(block.text)

    def _provide_file(self, name, words=()):
        if self._example_files:
            self._example_files.provide_file(name, words)

    def _run_python(self, code):
        # A name that the code writes to is not provided.
        for before, name in re.findall(r'(output=|init\(|Path\()?"([\w/.-]+)"', code):
            if not before:
                self._provide_file(name)
        with redirect_stdout(io.StringIO()) as output:
            # The block's own earlier lines may make what it imports.
            first, *rest = re.split(r"(?m)^(?=from exported\b)", code, maxsplit=1)
            exec(first, self.names)
            if rest:
                self._provide_file("exported")
                exec(rest[0], self.names)
        return output.getvalue()

    def _run_shell(self, script):
        return "".join(map(self._run_command, _split_commands(script)))

    def _run_command(self, words):
        if words == ["make", "dataset"]:  # The environment is there, so only the recipe is left to run.
            recipe = re.search(r"(?m)^dataset:.*\n\t\$\(BIN\)/(.*)", (REPO_ROOT / "Makefile").read_text("utf-8"))
            return self._run_shell(recipe[1])
        if check := unexecuted_commands.find_check(words):
            check(words)
            return ""
        assert not {"|", "||", ";", "<<", ">>"} & set(words), f"Nothing runs this line: {words}"
        saved = _pop_redirect(words, ">")
        for before, word in pairwise(words):
            if before not in ("-o", "--output", "--mistakes", "init"):
                self._provide_file(word.rpartition("=")[2], words)
        stdin_text = _pop_redirect(words, "<")
        stdin_text = stdin_text.read_text(encoding="utf-8") if stdin_text else ""
        program = Path(words[0]).name
        assert program in ("commandset", "python", "python3"), f"Nothing runs this line: {words}"
        output = (self._run_commandset if program == "commandset" else self._run_script)(words[1:], stdin_text)
        if saved:
            saved.write_text(output, encoding="utf-8")
        return "" if saved else output

    def _run_commandset(self, words, stdin_text):
        if "onnx" in words:
            pytest.importorskip("onnxruntime")
        result = CliRunner().invoke(app, words, input=stdin_text, catch_exceptions=False)
        assert result.exit_code == 0, f"commandset {shlex.join(words)}\n{result.output}"
        if words[0] == "label":
            _mark_as_checked(words[words.index("-o") + 1])
        # The tests train and widen less than a reader does, so these figures differ from the page's.
        uses_model = words[0] in ("train", "label", "evaluate") and "--predictions" not in words
        self._figures_vary |= uses_model or bool(re.search('Widening|"confidence"', result.stdout))
        return result.stdout

    def _run_script(self, words, stdin_text):
        script, *arguments = words
        if script.startswith("examples/"):
            self._example_files.provide_pretrained((REPO_ROOT / script).read_text(encoding="utf-8"))
            with mock.patch("sys.argv", words), redirect_stdout(io.StringIO()) as output:
                runpy.run_path(str(REPO_ROOT / script), run_name="__main__")
            self._figures_vary = True
            return output.getvalue()
        assert Path(script).name == "run.py", f"Nothing runs this script: {script}"
        self._figures_vary |= "--json" in arguments
        return subprocess.check_output([sys.executable, "-I", *words], input=stdin_text, encoding="utf-8")

    def _compare_output(self, shown):
        def normalize_line(line):
            return " ".join((_FIGURE.sub("N", line) if self._figures_vary else line).split())

        printed = map(normalize_line, self._output.splitlines())
        for line in filter(None, map(normalize_line, shown.splitlines())):
            pattern = ".*".join(map(re.escape, line.split("...")))
            is_printed = line == "..." or any(re.fullmatch(pattern, printed_line) for printed_line in printed)
            assert is_printed, f"The page shows {line!r}, but the output is:\n{self._output}"

    def _check_data(self, block, later):
        path = Path(block.file_name or f"block-{block.line}.{block.language}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block.text, encoding="utf-8")
        keys = yaml.load(block.text, yaml.BaseLoader) if block.language == "yaml" else None
        if keys and "tools" in keys:
            self._check_spec(block.text, block.line)
        elif block.file_name and (block.file_name in later or f" {path.parent}/ " in later):
            return
        elif keys and "nlu" not in keys:
            whole = yaml.safe_load(SPEC.read_text(encoding="utf-8"))
            for key, part in yaml.safe_load(block.text).items():
                whole[key] = whole[key] | part if key in ("lists", "rules") else part
            self._check_spec(yaml.safe_dump(whole, sort_keys=False), block.line)
        else:
            assert commandset.show(path)

    def _check_spec(self, text, line):
        directory = Path(f"block-{line}")
        directory.mkdir()
        splits = build_spec(directory, text)
        targets = [target if isinstance(target, list) else [target] for target in get_call_by_text(splits).values()]
        declared = yaml.load(text, yaml.BaseLoader)["tools"]
        assert {call["tool"] for target in targets for call in target} >= set(declared)
        assert_no_near_duplicate_leaks(splits)
