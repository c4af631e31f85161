"""Converts commands to JSON tool calls. Requires onnxruntime and NumPy, and tokenizers for a pretrained encoder.

    python run.py "a command" "another one"
    python run.py --json --min-confidence 0.9 < commands.txt

Or from Python, with this directory on `sys.path`:

    from run import Predictor

    predictor = Predictor()
    predictor(["a command"])          # for each text a call, a list of calls, or None
    predictor.answers(["a command"])  # for each text its `calls` and `confidence`

`commandset export` generated this directory, and the next export to it overwrites this file.
"""

import sys
from pathlib import Path

MODEL_DIRECTORY = Path(__file__).absolute().parent
# If an export was killed while replacing this directory, its complete set of files is in this subdirectory.
if (MODEL_DIRECTORY / ".commandset-committed" / "new").is_dir():
    MODEL_DIRECTORY = MODEL_DIRECTORY / ".commandset-committed" / "new"
sys.path.insert(0, str(MODEL_DIRECTORY))

from commandset_portable.onnx_model import ExportedModel, main  # noqa: E402


class Predictor(ExportedModel):
    """Loads the model in `folder` once. It abstains below `min_confidence` (default: chosen in training)."""

    def __init__(
        self, folder: str | Path = MODEL_DIRECTORY, *, min_confidence: float | None = None, threads: int = 1
    ) -> None:
        super().__init__(Path(folder), min_confidence=min_confidence, threads=threads)


if __name__ == "__main__":
    main(MODEL_DIRECTORY)
