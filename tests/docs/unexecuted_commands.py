"""All that the manual shows and these tests cannot run, with the reason, and what is checked in its place."""

import argparse
import re
import runpy
import sys
import tomllib
from importlib.util import find_spec
from unittest import mock

import pytest
import typer

from commandset.cli.app import app
from helpers import REPO_ROOT

# Plain-text diagrams, by their first word. They hold nothing to run.
DIAGRAMS = {"spec"}


def _read_source(name):
    return (REPO_ROOT / name).read_text(encoding="utf-8")


def _check_make(words):
    targets = [word for word in words[1:] if "=" not in word]
    assert set(targets) <= set(re.findall(r"(?m)^(\w+):", _read_source("Makefile"))), f"No such target: {words}"


def _check_venv(words):
    assert words[1:] == [".venv/bin/activate"] or len(words) == len(["python3", "-m", "venv", "DIR"])


def _check_pip(words):
    project = tomllib.loads(_read_source("pyproject.toml"))["project"]
    extras = project["optional-dependencies"]
    needed = [*project["dependencies"], *(name for names in extras.values() for name in names)]
    known = {".", *(f".[{extra}]" for extra in extras), *(re.match(r"[\w-]+", name)[0] for name in needed)}
    assert set(words[2:]) <= known, f"The project does not use these packages: {words}"


def _check_hf(words):
    from huggingface_hub.cli.hf import app

    app.get_command(None, "auth").get_command(None, "login").make_context("login", words[3:])


def _check_torchrun(words):
    from torch.distributed.run import get_args_parser

    launch = get_args_parser().parse_args(words[1:])
    assert launch.module and launch.training_script == "commandset"
    name, *arguments = launch.training_script_args
    typer.main.get_command(app).commands[name].make_context(name, arguments)


def _check_ros(words):
    declared = re.findall(r'declare_parameter\("(\w+)"', _read_source(words[1]))
    assert {word.split(":=")[0] for word in words if ":=" in word} <= set(declared)


class _ArgumentsParsed(Exception):
    pass


def _check_benchmark(words):
    module, arguments = words[2], words[3:]
    source = _read_source(f"benchmarks/{module.partition('.')[2] or '__main__'}.py")
    if "parse_args(" not in source:
        assert not [word for word in arguments if word.startswith("-")], f"{module} takes no options"
        return
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        parse(parser, arguments)
        raise _ArgumentsParsed

    with pytest.MonkeyPatch.context() as patch, pytest.raises(_ArgumentsParsed):
        patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
        # The peers come with the `bench` extra, which the tests do not need.
        for name in re.findall(r"(?m)^(?:import|from) ([\w.]+)", source):
            if name.startswith(("gigatoken", "utf8_tokenizer")) and not find_spec(name.split(".")[0]):
                patch.setitem(sys.modules, name, mock.MagicMock())
        runpy.run_module(module, run_name="__main__")


# The start of a command line, why it is not run here, and its check.
COMMANDS = [
    (r"make ", "It installs packages. .ci/run runs each target but `bench`.", _check_make),
    (r"source |python3 -m venv ", "The tests have their environment. .ci/installs makes others.", _check_venv),
    (r"(\S+/)?pip install ", "It needs a registry. .ci/installs installs these packages.", _check_pip),
    (r"hf auth login", "It asks for a token of the live Hub.", _check_hf),
    (r"torchrun ", "Each process would load torch. tests/model trains in several processes.", _check_torchrun),
    (r"python3? \S+ --ros-args", "It needs ROS. tests/deploy runs the node against a mock.", _check_ros),
    (r"python3? -m benchmarks", "It takes minutes, and needs data or an earlier release.", _check_benchmark),
]


def find_check(words):
    return next((check for start, _, check in COMMANDS if re.match(start, " ".join(words))), None)
