"""Checks for the optional torch and ONNX dependencies, which only models need."""

import sys
from importlib.util import find_spec

from commandset.errors import InputError


def require_packages(*packages: str) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        raise InputError(
            f'this needs {" and ".join(missing)}. Install the `train` extra: pip install ".[train]" in a clone.'
        )


def require_torch() -> None:
    require_packages("torch", "accelerate")


def require_onnx() -> None:
    if sys.version_info >= (3, 15) and find_spec("onnxruntime") is None:
        raise InputError(
            "the ONNX export needs onnxruntime, which has no build for Python 3.15. Export with Python 3.14."
        )
    require_packages("torch", "onnx", "onnx_ir", "onnxscript", "onnxruntime")
