"""64-bit hashes, hash sets and seeded sampling. They determine rows and splits, so their values must never change."""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from commandset.utils.arrays import Indices, Mask, as_contiguous, is_in_sorted

Hashes = NDArray[np.uint64]

_SPLITMIX_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_BATCH_ROWS = 2048


def hash_batches(batches: Iterable[Iterable[bytes]]) -> Hashes:
    """Hash each item of `batches`. Small batches halve the time, because Python reuses their memory."""
    digests = b"".join(b"".join(map(xxh3_64_digest, batch)) for batch in batches)
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def hash_strings(strings: pa.Array | pa.ChunkedArray) -> Hashes:
    items = as_contiguous(strings).view(pa.binary())
    batches = (items.slice(start, _BATCH_ROWS) for start in range(0, len(items), _BATCH_ROWS))
    return hash_batches(batch.to_numpy(zero_copy_only=False) for batch in batches)


def derive_seed(*seed_parts: object) -> int:
    return xxh3_64_intdigest(ascii(seed_parts).encode())


def hash_with_seed(values: NDArray[np.integer], *seed_parts: object) -> Hashes:
    """Hash each of `values` independently, seeded by `ascii(seed_parts)`. Distinct values never collide."""
    return apply_splitmix64(values, np.uint64(derive_seed(*seed_parts)))


def apply_splitmix64(values: NDArray[np.integer], seeds: np.uint64 | Hashes) -> Hashes:
    """Mix `values` with `seeds`. NumPy's generators do not guarantee a stable stream across releases."""
    state = values.astype(np.uint64, copy=False) * _SPLITMIX_GAMMA
    state += seeds
    state ^= state >> np.uint64(30)
    state *= np.uint64(0xBF58476D1CE4E5B9)
    state ^= state >> np.uint64(27)
    state *= np.uint64(0x94D049BB133111EB)
    state ^= state >> np.uint64(31)
    return state


def to_unit_interval(hashes: Hashes) -> NDArray[np.float64]:
    return (hashes >> np.uint64(11)) * 2.0**-53


class SeededRandom:
    """A random generator built only on `Random.random`, whose stream is stable across Python releases."""

    def __init__(self, *seed_parts: object) -> None:
        self.draw_uniform = Random(ascii(seed_parts)).random

    def choose_item[Item](self, items: Sequence[Item]) -> Item:
        return items[int(self.draw_uniform() * len(items))]

    def draw_index(self, count: int) -> int:
        return int(self.draw_uniform() * count)

    def create_item_sampler[Item](self, items: Sequence[Item], weights: Sequence[float]) -> Callable[[], Item]:
        """Return a function that samples one of `items` in proportion to `weights`."""
        *bounds, total = accumulate(weights)
        return lambda: items[bisect(bounds, self.draw_uniform() * total)]

    def draw_uniforms(self, count: int) -> NDArray[np.float64]:
        return to_unit_interval(hash_with_seed(np.arange(count), self.draw_uniform()))

    def sample_indices(self, count: int, probability: float | NDArray[np.floating]) -> Indices:
        """Return the indices below `count` that are selected, each independently with `probability`."""
        return np.flatnonzero(self.draw_uniforms(count) < probability)

    def choose_items(self, items: Sequence[Any], count: int) -> NDArray[np.object_]:
        indices = (self.draw_uniforms(count) * len(items)).astype(np.int64)
        return np.fromiter(map(items.__getitem__, indices.tolist()), object, count)

    def create_index_sampler(self, weights: Iterable[float]) -> Callable[[int], Indices]:
        """Return a function that samples a given number of indices in proportion to `weights`."""
        bounds = np.array(list(accumulate(weights)))
        return lambda count: np.searchsorted(bounds[:-1], self.draw_uniforms(count) * bounds[-1], side="right")


class KeySet:
    """A growing set of 64-bit keys that uses 8 bytes per key and is never sorted as a whole.

    It stores sorted runs, each over twice as long as the next, so a key is merged only a few times.
    """

    def __init__(self, keys: Hashes) -> None:
        self._runs: list[Hashes] = []
        self.add_keys(keys)

    def add_keys(self, keys: Hashes) -> None:
        if not len(keys):
            return
        run = np.sort(keys)
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")  # A stable sort detects the two runs and only merges them.
        self._runs.append(run)

    def contains_keys(self, keys: Hashes) -> Mask:
        is_member = np.zeros(len(keys), bool)
        for run in self._runs:
            is_member |= is_in_sorted(keys, run)
        return is_member
