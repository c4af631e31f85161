"""Checked datasets of robot commands and the tool calls that they mean."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from commandset.errors import InputError
from commandset.version import __version__

if TYPE_CHECKING:
    from commandset.evaluation.evaluator import evaluate
    from commandset.evaluation.probes import probes
    from commandset.hub.push import push
    from commandset.model.predictor import Predictor, predict
    from commandset.pipeline.build import build
    from commandset.pipeline.export import export
    from commandset.pipeline.init import init
    from commandset.pipeline.inspection import audit, audit_splits, dataset_report, show
    from commandset.pipeline.label import label
    from commandset.pipeline.train import train

__all__ = [
    "InputError",
    "Predictor",
    "__version__",
    "audit",
    "audit_splits",
    "build",
    "dataset_report",
    "evaluate",
    "export",
    "init",
    "label",
    "predict",
    "probes",
    "push",
    "show",
    "train",
]

# Imported on first use, so that the command line starts quickly.
_LAZY_IMPORTS = {
    "Predictor": "model.predictor",
    "audit": "pipeline.inspection",
    "audit_splits": "pipeline.inspection",
    "build": "pipeline.build",
    "dataset_report": "pipeline.inspection",
    "evaluate": "evaluation.evaluator",
    "export": "pipeline.export",
    "init": "pipeline.init",
    "label": "pipeline.label",
    "predict": "model.predictor",
    "probes": "evaluation.probes",
    "push": "hub.push",
    "show": "pipeline.inspection",
    "train": "pipeline.train",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_IMPORTS:
        raise AttributeError(f"module 'commandset' has no attribute {name!r}")
    return getattr(import_module(f"commandset.{_LAZY_IMPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
