"""Runs an exported model on onnxruntime, and implements the command line of the export's `run.py`."""

import argparse
import hashlib
import json
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .inference import (
    ENCODER_TOKENIZER_FILE,
    SETTINGS_FILE,
    BasePredictor,
    InferenceEngine,
    ModelAnswer,
    validate_threshold,
)

ONNX_METADATA_FILE = "exported_model.json"
ENCODER_FILE, DECODER_FILE = "encoder.onnx", "decoder.onnx"
_MAX_BATCH_WORDS = 64  # Larger batches use more memory and are barely faster.
_MAX_LINE_BYTES = 2**20  # No model accepts a text of this size, so longer lines are truncated.


class _OnnxSession:
    def __init__(self, path: Path, threads: int) -> None:
        # onnxruntime sends telemetry to Microsoft unless this is set before the import.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        options.enable_mem_pattern = False  # It would cache an allocation plan for every batch shape.
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._input_names = [graph_input.name for graph_input in self._session.get_inputs()]

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return self._session.run(None, {name: inputs[name] for name in self._input_names})


class _OnnxBackend:
    def __init__(self, directory: Path, threads: int) -> None:
        self._encoder = _OnnxSession(directory / ENCODER_FILE, threads)
        self._decoder = _OnnxSession(directory / DECODER_FILE, threads)

    def run_encoder(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return self._encoder(inputs)

    def run_decoder_step(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return self._decoder(inputs)


def _verify_checksums(directory: Path) -> None:
    """Reject corrupted files in `directory`: corrupted weights would load without error and produce wrong calls."""
    name = ONNX_METADATA_FILE
    try:
        for name, expected_digest in json.loads((directory / ONNX_METADATA_FILE).read_bytes())["files"].items():
            if not name.endswith(".py"):
                with (directory / name).open("rb") as file:
                    digest = hashlib.sha256()
                    while block := file.read(2**18):
                        digest.update(block)
                if digest.hexdigest() != expected_digest:
                    raise ValueError("it has changed since it was exported")
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise ValueError(
            f"{directory / name}: this file cannot be used ({reason}). Copy the whole directory again, or export again."
        ) from None


class ExportedModel(BasePredictor):
    """The exported model in `directory`, run by onnxruntime on `threads` CPU threads."""

    def __init__(self, directory: Path, *, min_confidence: float | None = None, threads: int = 1) -> None:
        validate_threshold(min_confidence)
        if threads < 1:
            raise ValueError(f"threads must be at least 1, got {threads}.")
        _verify_checksums(directory)
        settings = json.loads((directory / SETTINGS_FILE).read_bytes())
        tokenizer: Any = None
        if settings["encoder"]:
            from tokenizers import Tokenizer

            tokenizer = Tokenizer.from_file(str(directory / ENCODER_TOKENIZER_FILE))
            if hasattr(tokenizer, "compile"):  # From tokenizers 1.0, only a compiled tokenizer can encode.
                tokenizer = tokenizer.compile()
        self.min_confidence, backend = min_confidence, _OnnxBackend(directory, threads)
        self._engine = InferenceEngine(settings, backend, tokenizer, max_batch_words=_MAX_BATCH_WORDS)
        self._engine.warm_up()

    def answers(self, texts: Sequence[str]) -> list[ModelAnswer]:
        return self._engine(texts, self.min_confidence)


def _iter_stdin_batches() -> Iterator[list[str]]:
    """Yield the lines available on stdin as a batch: interactive input has low latency, and a file high throughput."""
    stream: Any = sys.stdin.buffer
    partial_line = b""
    while block := stream.read1(2**16):
        *lines, partial_line = (partial_line + block).split(b"\n")
        partial_line = partial_line[:_MAX_LINE_BYTES]
        yield [line.decode("utf-8-sig", "surrogateescape") for line in lines]
    yield [partial_line.decode("utf-8-sig", "surrogateescape")] if partial_line else []


def _format_json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # Fall back to ASCII escapes if the terminal would interpret a character or cannot display it.
    is_printable = line.isprintable() and sys.stdout.encoding.lower().startswith("utf")
    return line if is_printable else json.dumps(value, separators=(",", ":"))


def print_answers(predict: Callable[[Sequence[str]], list[ModelAnswer]], texts: list[str], *, as_json: bool) -> None:
    """Print one JSON line for each of `texts`, or for each line of stdin if `texts` is empty."""
    for batch in [texts] if texts else _iter_stdin_batches():
        for answer in predict(batch):
            print(_format_json_line(answer._asdict() if as_json else answer.target))
        sys.stdout.flush()


def main(directory: Path) -> None:
    parser = argparse.ArgumentParser(
        description="Print one line per text: a call, an array of calls, or null if the model abstains."
    )
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="commands; default: lines of standard input")
    parser.add_argument("--json", action="store_true", help='print {"calls": [...], "confidence": 0.97}')
    parser.add_argument(
        "--min-confidence", type=float, metavar="P", help="print null below this confidence; default: set by training"
    )
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="default: 1")
    args = parser.parse_intermixed_args()
    # Exit without a traceback on Ctrl-C or a closed pipe, as with `head`.
    for name in ("SIGINT", "SIGPIPE"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    try:
        model = ExportedModel(directory, min_confidence=args.min_confidence, threads=args.threads)
    except ValueError as error:
        parser.exit(2, f"error: {error}\n")
    except ModuleNotFoundError as error:
        parser.exit(2, f"error: this needs {error.name}. Install it: pip install {error.name}\n")
    print_answers(model.answers, args.texts, as_json=args.json)
