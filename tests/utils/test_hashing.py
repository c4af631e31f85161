import numpy as np

from commandset.utils.hashing import KeySet


def test_key_set_matches_python_set():
    rng = np.random.default_rng(0)
    universe = rng.integers(0, 2**64, 5000, np.uint64)
    key_set, reference = KeySet(universe[:0]), set()
    for size in rng.integers(0, 200, 40):
        added = rng.choice(universe, size)
        key_set.add_keys(added)
        reference.update(added.tolist())
        assert key_set.contains_keys(universe).tolist() == [key in reference for key in universe.tolist()]
