"""The speed of builds, widening and encoding, as one table: `python -m benchmarks OLD_CHECKOUT`."""

from collections.abc import Iterator

from benchmarks import building, widening
from benchmarks.timing import BenchmarkResult, print_table


def run_benchmarks() -> Iterator[BenchmarkResult]:
    yield from building.run_benchmarks(options.old, rows=options.rows, growth=options.growth)
    yield from widening.run_benchmarks()
    # Torch is imported only now, since the peak memory of a child starts from that of this process.
    from benchmarks import encoding, training

    yield from encoding.run_benchmarks()
    if options.training is not None:
        yield from training.run_benchmarks(options.training or None)


parser = building.create_parser(__doc__)
parser.add_argument(
    "--training", nargs="?", const="", metavar="FILE", help="also time `Trainer`, on this file or an example spec"
)
options = parser.parse_args()
print_table(run_benchmarks())
