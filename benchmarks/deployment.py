"""How quickly models answer, through `Predictor` and exported, beside the release 9120b15.

    python -m benchmarks.deployment OLD_CHECKOUT OLD_MODEL TEXTS MODEL...

OLD_MODEL was trained by OLD_CHECKOUT, on the dataset of each MODEL. TEXTS has a command a line, or is JSONL
with a `text`. Every job runs on one thread of the CPU, in a process of its own. It needs a POSIX system.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timing import BenchmarkResult, print_table

ROOT = Path(__file__).resolve().parent.parent
ONE_THREAD = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "CUDA_VISIBLE_DEVICES": ""}
QUIET = {"TRANSFORMERS_VERBOSITY": "error", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
SINGLE_TEXTS, STARTS = 100, 5

JOB = """
import json, statistics, sys, time
job = json.load(sys.stdin)
if job["model"]:
    from commandset import Predictor
    predictor = Predictor(job["model"])
else:
    from run import Predictor
    predictor = Predictor()
clock = getattr(time, job["clock"])

def timed(texts):
    start = clock()
    answers = predictor(texts)
    return clock() - start, answers

predictor(job["singles"][:1])
one = statistics.median(timed([text])[0] for text in job["singles"])
json.dump([one, *timed(job["batch"])], sys.stdout)
"""


@dataclass(frozen=True)
class PredictorTiming:
    one: float  # the median seconds for a single text
    batch: float
    answers: list[object]


def run_python(*arguments: object, cwd: Path, stdin_text: str = "") -> str:
    """Runs Python with the packages of `cwd` first on its path."""
    command, environment = [sys.executable, *map(str, arguments)], os.environ | ONE_THREAD | QUIET
    return subprocess.check_output(command, cwd=cwd, env=environment, input=stdin_text, encoding="utf-8")


def measure_predictor(code: Path, model: Path | None, job: dict[str, object]) -> PredictorTiming:
    stdin_text = json.dumps(job | {"model": model and str(model)})
    return PredictorTiming(*json.loads(run_python("-c", JOB, cwd=code, stdin_text=stdin_text)))


def measure_script(script: Path, texts: list[str], clock: str) -> tuple[float, float]:
    """The seconds that `run.py` takes from start to exit, and its peak memory in MB."""
    with tempfile.TemporaryFile() as lines:
        lines.write("\n".join(texts).encode())
        lines.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, script], stdin=lines, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{script} failed.")
    seconds = time.perf_counter() - start if clock == "perf_counter" else usage.ru_utime + usage.ru_stime
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def read_texts(path: Path) -> list[str]:
    """Each text once, since a model answers a repeated one at no cost."""
    lines = list(filter(str.strip, path.read_text(encoding="utf-8").split("\n")))
    texts = [json.loads(line)["text"] for line in lines] if path.suffix == ".jsonl" else lines
    return list(dict.fromkeys(" ".join(text.split()) for text in texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("old_checkout", "old_model", "texts"):
        parser.add_argument(name, type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--batch", type=int, default=10_000, help="use up to this many of TEXTS")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy")
    options = parser.parse_args()
    clock = "process_time" if options.cpu else "perf_counter"
    texts = read_texts(options.texts)[: options.batch]
    job = {"singles": texts[:: -(-len(texts) // SINGLE_TEXTS)], "batch": texts, "clock": clock}
    old = measure_predictor(options.old_checkout, options.old_model.resolve(), job)
    export_rows = []

    def run_benchmarks() -> Iterator[BenchmarkResult]:
        for model in (path.resolve() for path in options.models):
            has_base = json.loads((model / "commandset.json").read_bytes())["base"]
            with tempfile.TemporaryDirectory() as work_directory:
                directory = Path(work_directory)
                run_python("-m", "commandset", "export", model, "--format", "onnx", "-o", directory, cwd=ROOT)
                disk = sum(path.stat().st_size for path in directory.rglob("*") if path.is_file()) / 1e6
                ours, exported = measure_predictor(ROOT, model, job), measure_predictor(directory, None, job)
                start = statistics.median(
                    measure_script(directory / "run.py", texts[:1], clock)[0] for _ in range(STARTS)
                )
                _, memory = measure_script(directory / "run.py", texts, clock)
            same = sum(one == other for one, other in zip(ours.answers, exported.answers, strict=True))
            agreement = f"{same / len(texts):.2%} of {len(texts):,}"
            export_rows.append(f"| {model.name} | {agreement} | {start:.2f} s | {memory:.0f} MB | {disk:.1f} MB |")
            for interface, seconds, before, goal in [
                ("one command, exported", exported.one, old.one, 10 if has_base else 20),
                ("one command, `Predictor`", ours.one, old.one, 5),
                (f"{len(texts):,} commands, `Predictor`", ours.batch, old.batch, 4),
            ]:
                yield BenchmarkResult(f"{model.name}: {interface}", "9120b15", seconds, before, goal)

    print_table(run_benchmarks())
    print("\n| Exported | Agrees with `predict` | Start, answer and exit | Peak memory | Disk |")
    print("|---|--:|--:|--:|--:|", "| Goal | 99% | 0.40 s | 120 MB | 25 MB |", *export_rows, sep="\n")


if __name__ == "__main__":
    main()
