from collections import Counter

import pytest
from fuzz_imports import try_import
from fuzz_specs import try_spec


@pytest.mark.slow
def test_fuzzed_spec_builds_or_is_rejected(tmp_path):
    outcomes = Counter(try_spec(seed, tmp_path) for seed in range(400))
    assert min(outcomes["built"], outcomes["rejected"]) > 20


@pytest.mark.slow
def test_fuzzed_import_builds_or_is_rejected(tmp_path):
    outcomes = Counter(try_import(seed, tmp_path) for seed in range(30))
    assert min(outcomes["built"], outcomes["rejected"]) > 5
