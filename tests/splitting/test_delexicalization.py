"""Checks vectorized value masking against sequential `bytes.replace` calls."""

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from commandset.schema.argument_table import ParsedTargets
from commandset.splitting.delexicalization import VALUE_MASK, mask_argument_values
from commandset.utils.normalization import normalize_texts, split_normalized
from helpers import make_row

PHRASES = st.lists(st.sampled_from(["a", "b", "7", "é", "longer-than-eight", "longer than nine"]), max_size=5)
ROWS = st.lists(st.tuples(PHRASES.map(" ".join), st.lists(PHRASES.map(lambda p: " ".join(p[:2])), max_size=3)))


def normalize_text(text):
    return split_normalized(normalize_texts(pa.array([text])))[0]


@settings(derandomize=True, deadline=None)
@given(ROWS.filter(bool))
def test_masking_matches_reference_implementation(rows):
    expected = []
    for text, values in rows:
        masked = normalize_text(text)
        for value in sorted(map(normalize_text, filter(None, values)), key=len, reverse=True):
            masked = masked.replace(value, f" {VALUE_MASK} ".encode())
        expected.append(masked.decode())
    texts = pa.array([text for text, _ in rows])
    targets = pa.array([make_row(text, "say", items=values)["target"] for text, values in rows])
    assert (
        mask_argument_values(normalize_texts(texts), ParsedTargets(targets), include_names=False).to_pylist()
        == expected
    )
