"""Whole commands beside release 9120b15: `python -m benchmarks.building OLD_CHECKOUT`. It needs POSIX."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks import inputs
from benchmarks.timing import BenchmarkResult, measure_commands, print_table

ROOT = Path(__file__).resolve().parent.parent
MILLION = 1_000_000
MAX_MEMORY_GIB = 2
RELEASE = "9120b15"


def run_python(checkout: Path, *arguments: object, output: Path | str = os.devnull) -> float:
    """Runs Python on the code of a checkout, and gives its peak memory in GiB."""
    # Bytecode is kept, as it is for an installed package, but none is written into the other checkout.
    settings = {"PYTHONPATH": str(checkout), "PYTHONPYCACHEPREFIX": str(ROOT / "__pycache__")}
    environment = os.environ | settings | {"PYTHONDONTWRITEBYTECODE": ""}
    with Path(output).open("wb") as file:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=checkout, env=environment, stdout=file)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{arguments} failed in {checkout}")
    return usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)


run_commandset = partial(run_python, ROOT, "-m", "commandset")


def _hash_rows(rows: Iterable[object]) -> int:
    """It ignores the rows' order. They are never all in memory, since a child's peak starts from ours."""
    return sum(hash(repr(row)) for row in rows)


def _read_rows(directory: Path, columns: list[str]) -> Iterator[tuple[str, tuple[object, ...]]]:
    """The split and the values of each row."""
    for shard in directory.glob("data/*.parquet"):
        split = shard.name.split("-")[0]
        for batch in pq.ParquetFile(shard).iter_batches(columns=columns):
            yield from ((split, row) for row in zip(*batch.to_pydict().values(), strict=True))


def _require_same(name: str, ours: object, theirs: object) -> None:
    if not ours or ours != theirs:
        raise SystemExit(f"{name}: the two sides did not give the same rows")


def _measure_generation(rows: int, work_directory: Path) -> BenchmarkResult:
    name, script = f"`build`, {rows:,} generated rows", inputs.get_plain_script(rows)
    ours = partial(
        run_commandset, "build", inputs.write_bays_spec(work_directory, rows), "-o", work_directory / "generated"
    )
    seconds = measure_commands([ours, partial(run_python, ROOT, "-c", script)], rounds=3)
    printing = "print(*(row['text'] + row['target'] for row in rows), sep='\\n')"
    run_python(ROOT, "-c", script + printing, output=work_directory / "plain.txt")
    with (work_directory / "plain.txt").open(encoding="utf-8") as lines:
        built = (
            f"{text}{target}\n" for _, (text, target) in _read_rows(work_directory / "generated", ["text", "target"])
        )
        _require_same(name, _hash_rows(built), _hash_rows(lines))
    return BenchmarkResult(name, "plain Python: list, shuffle, cut", *seconds, goal=2)


def _measure_scaling(rows: int, work_directory: Path) -> BenchmarkResult:
    """Start-up is taken off both sides, or it would count twelve times on one of them."""
    peaks = []

    def build_dataset(size: int) -> None:
        peaks.append(
            run_commandset(
                "build", inputs.write_bays_spec(work_directory, size), "-o", work_directory / f"grown-{size}"
            )
        )

    start_up, small, large = measure_commands([partial(build_dataset, n) for n in (2000, rows, 10 * rows)], rounds=1)
    memory = (
        f"peak {max(peaks):.2f} GiB, {'within' if max(peaks) <= MAX_MEMORY_GIB else '**over**'} {MAX_MEMORY_GIB} GiB"
    )
    name = f"`build`, {10 * rows:,} generated rows ({memory})"
    return BenchmarkResult(name, f"12 times {rows:,} rows", large - start_up, 12 * (small - start_up))


class _ReleaseComparison:
    """Runs one command in both checkouts, in turns, and compares what they made."""

    def __init__(self, old: Path, work_directory: Path) -> None:
        self._directories = {ROOT: work_directory / "new", old: work_directory / "old"}
        for side_directory in self._directories.values():
            side_directory.mkdir()

    def _measure_command(self, name: str, arguments: list[object], goal: float, rounds: int) -> BenchmarkResult:
        """A word that starts with HOME names a path in each side's own folder."""
        jobs = [
            partial(run_python, checkout, "-m", "commandset", *resolved_arguments, output=side_directory / "printed")
            for checkout, side_directory in self._directories.items()
            for resolved_arguments in [
                [
                    side_directory / argument[5:] if argument.startswith("HOME/") else argument
                    for argument in map(str, arguments)
                ]
            ]
        ]
        return BenchmarkResult(name, RELEASE, *measure_commands(jobs, rounds=rounds), goal=goal)

    def _compare_rows(self, name: str, directory: str, columns: list[str], part: Callable[..., object] = tuple) -> None:
        sides = (_read_rows(side_directory / directory, columns) for side_directory in self._directories.values())
        _require_same(name, *(_hash_rows((split, part(row)) for split, row in rows) for rows in sides))

    def measure_build(self, description: str, source: object, *, goal: float = 1, rounds: int = 1) -> BenchmarkResult:
        result = self._measure_command(f"`build`, {description}", ["build", source, "-o", "HOME/built"], goal, rounds)
        self._compare_rows(result.name, "built", ["text", "target"])
        return result

    def measure_audit(self, description: str, source: object) -> BenchmarkResult:
        result = self._measure_command(f"`audit`, {description}", ["audit", source, "--json"], 1, 1)
        audits = (
            json.loads((side_directory / "printed").read_bytes()) for side_directory in self._directories.values()
        )
        _require_same(result.name, *([audit[key] for key in ("sizes", "conflicts", "leaks")] for audit in audits))
        return result

    def measure_export(self, description: str, kind: str) -> BenchmarkResult:
        """Exports the latest build."""
        arguments: list[object] = ["export", "HOME/built", "--format", kind, "-o", f"HOME/{kind}"]
        result = self._measure_command(f"`export` {kind}, {description}", arguments, 1, 1)
        if kind == "messages":
            # Only the turn of the user is compared, since the release writes a call for no action too.
            self._compare_rows(result.name, kind, ["messages"], lambda row: row[0][0])
        else:
            self._compare_rows(result.name, kind, ["prompt", "completion"])
        return result


def run_benchmarks(old: Path, *, rows: int = MILLION, growth: bool = False) -> Iterator[BenchmarkResult]:
    with tempfile.TemporaryDirectory() as name:
        work_directory = Path(name)
        comparison = _ReleaseComparison(old.resolve(), work_directory)
        comparison.measure_build("to compile the bytecode", "default")
        yield _measure_generation(rows, work_directory)
        if growth:
            yield _measure_scaling(rows, work_directory)
        for kind, make in (("CSV", inputs.write_csv_file), ("JSON Lines", inputs.write_jsonl_file)):
            yield comparison.measure_build(f"{rows:,} rows of {kind}", make(work_directory, rows), goal=1.5, rounds=3)
        yield comparison.measure_audit(f"{rows:,} built rows", "HOME/built")
        yield comparison.measure_export(f"{rows:,} rows", "prompt-completion")
        yield comparison.measure_export(f"{rows:,} rows", "messages")
        yield comparison.measure_build(
            f"{rows // 5:,} chat records", inputs.write_chat_file(work_directory, rows // 5), goal=2, rounds=3
        )
        yield comparison.measure_build(
            f"{rows // 10:,} rows of xlsx", inputs.write_xlsx_file(work_directory, rows // 10)
        )
        for kind, with_lists in (("plain sentences", False), ("sentences with lists", True)):
            spec = inputs.write_sentences_spec(work_directory, rows // 20, with_lists=with_lists)
            yield comparison.measure_build(f"a spec of {rows // 20:,} {kind}", spec, goal=3)
        yield comparison.measure_build("`default`", "default", rounds=5)


def create_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("old", type=Path, metavar="OLD_CHECKOUT", help=f"a checkout of release {RELEASE}")
    parser.add_argument("--rows", type=int, default=MILLION, help="of the large builds; all sizes follow it")
    parser.add_argument("--growth", action="store_true", help="also generate ten times as many rows")
    return parser


if __name__ == "__main__":
    options = create_parser(__doc__).parse_args()
    print_table(run_benchmarks(options.old, rows=options.rows, growth=options.growth))
