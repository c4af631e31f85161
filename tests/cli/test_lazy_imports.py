import subprocess
import sys

import pytest

PRINT_MODULES_SCRIPT = """
import atexit, runpy, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def get_imported_packages(*arguments):
    result = subprocess.run(
        [sys.executable, "-c", PRINT_MODULES_SCRIPT, *arguments], capture_output=True, text=True, check=True
    )
    return {name.split(".")[0] for name in result.stderr.split()}


def test_help_imports_no_heavy_library():
    modules = get_imported_packages("commandset", "--help")
    assert "typer" in modules
    assert modules.isdisjoint({"numpy", "pyarrow", "pydantic", "datasets", "transformers", "torch"})


def test_build_imports_no_training_library(tmp_path):
    modules = get_imported_packages("commandset", "build", "-o", tmp_path)
    assert "pyarrow" in modules
    assert modules.isdisjoint({"torch", "transformers", "datasets", "huggingface_hub"})


def test_collator_does_not_import_commandset():
    modules = get_imported_packages("collator")
    assert "char_tokenizer" in modules
    assert modules.isdisjoint({"commandset", "robot_commands"})


@pytest.mark.slow
def test_torch_command_exits_with_empty_stderr(default_directory, tmp_path):
    command = [sys.executable, "-m", "commandset", "train", default_directory, "-o", tmp_path, "--steps", "1"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stderr == ""
