"""The time and memory of widening: `python -m benchmarks.widening`."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

from benchmarks.building import MILLION, run_commandset
from benchmarks.timing import BenchmarkResult, measure_jobs, print_table

HOTEL = Path(__file__).resolve().parent.parent / "examples" / "hotel.yaml"
MAX_MEMORY_GIB = 2


def build_hotel(rows: int, work_directory: Path) -> float:
    """Builds the hotel robot with that many widened rows, and gives the peak memory in GiB."""
    spec, directory = work_directory / "hotel.yaml", work_directory / f"built-{rows}"
    text = HOTEL.read_text(encoding="utf-8")
    spec.write_text(text.replace("widen: true", f"widen: {{rows: {rows}}}"), encoding="utf-8")
    peak = run_commandset("build", spec, "--widen" if rows else "--no-widen", "-o", directory)
    augmented_row_count = sum(json.loads((directory / "manifest.json").read_bytes())["widened"].values())
    if augmented_row_count != rows:
        raise SystemExit(f"widening made {augmented_row_count:,} rows of {rows:,}")
    return peak


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with tempfile.TemporaryDirectory() as name:
        sizes, job = (0, 300_000, MILLION), partial(build_hotel, work_directory=Path(name))
        plain, small, million = measure_jobs([partial(job, rows) for rows in sizes], rounds=3)
        yield BenchmarkResult("300,000 widened rows, with their audit", "a limit of 10 s", small - plain, 10)

        # This job takes minutes, so it runs only once.
        start = perf_counter()
        peak = job(10 * MILLION)
        seconds = perf_counter() - start
        verdict = "within" if peak <= MAX_MEMORY_GIB else "**over**"
        title = f"`build --widen`, 10M rows (peak {peak:.2f} GiB, {verdict} {MAX_MEMORY_GIB} GiB)"
        yield BenchmarkResult(title, "12 times 1M rows", seconds, 12 * million)


if __name__ == "__main__":
    print_table(run_benchmarks())
