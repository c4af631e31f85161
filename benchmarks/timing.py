"""What the benchmarks share: interleaved timing, a result row, and the table that prints them."""

import gc
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from time import perf_counter

Job = Callable[[], object]

ROUND_SECONDS = 0.05


@dataclass(frozen=True)
class BenchmarkResult:
    """Seconds for the same job, done by us and by a peer. With no stated goal, ours must not be slower."""

    name: str
    peer_name: str
    ours: float
    peer: float
    goal: float = 1.0

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def met(self) -> bool:
        return self.ratio >= self.goal


def measure_jobs(jobs: Sequence[Job], *, rounds: int = 5) -> list[float]:
    """The median seconds a call for each job.

    The jobs take turns, so that a busy spell of the machine falls on all of them. One call that is not
    counted warms each job up, and a quick job is repeated until its round lasts about ROUND_SECONDS.
    """
    gc.freeze()  # Otherwise every collection would walk the benchmark's own data.
    try:
        calls = [_count_calls_per_round(job) for job in jobs]
        samples = [[_measure_call(*pair) for pair in zip(jobs, calls, strict=True)] for _ in range(rounds)]
    finally:
        gc.unfreeze()
    return [statistics.median(times) for times in zip(*samples, strict=True)]


def measure_commands(jobs: Sequence[Job], *, rounds: int) -> list[float]:
    """`time_jobs` for whole processes, which gain nothing from a warm-up."""
    samples = [[_measure_call(job, 1) for job in jobs] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*samples, strict=True)]


def _count_calls_per_round(job: Job) -> int:
    if _measure_call(job, 1) >= ROUND_SECONDS:
        return 1
    return max(1, int(ROUND_SECONDS / max(_measure_call(job, 1), 1e-6)))


def _measure_call(job: Job, calls: int) -> float:
    # The collector stays on, as it is for users, but no job pays for another's garbage.
    gc.collect()
    start = perf_counter()
    for _ in range(calls):
        job()
    return (perf_counter() - start) / calls


def compare_with_peers(
    name: str, ours: Job, peers: dict[str, Job], goal: float = 1.0, *, rounds: int = 5
) -> BenchmarkResult:
    """Ours against whichever of the peers is fastest."""
    our_time, *peer_times = measure_jobs([ours, *peers.values()], rounds=rounds)
    peer_time, peer_name = min(zip(peer_times, peers, strict=True))
    return BenchmarkResult(name, peer_name, our_time, peer_time, goal)


def format_seconds(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    value = seconds * scale
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def print_table(run_benchmarks: Iterable[BenchmarkResult]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| Through | Against | Ours | Peer | Ratio | Goal | Met |\n|---|---|--:|--:|--:|--:|---|")
    for result in run_benchmarks:
        times = f"{format_seconds(result.ours)} | {format_seconds(result.peer)}"
        verdict = f"{result.ratio:.1f}x | {result.goal:g}x | {'yes' if result.met else '**no**'}"
        print(f"| {result.name} | {result.peer_name} | {times} | {verdict} |", flush=True)
