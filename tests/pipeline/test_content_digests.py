"""Pins the rows that a seed produces, so that a refactoring cannot change them unnoticed.

Update a digest only with a deliberate change to generation or augmentation. `default` never changes.
"""

import pytest

import commandset
from helpers import write_file

FREE_TEXT_SPEC = """
widen: {rows: 3000}
sequences: {rows: 20}
lists:
  aisle: {range: [1, 30], words: true}
  message: [the floor is wet, we close in ten minutes, please keep the exit clear]
tools:
  go: {args: {aisle: integer}, sentences: ["(go|drive) to aisle {aisle}"]}
  announce: {args: {message: string}, sentences: ["(announce|tell everyone) {message}"]}
  halt: {role: stop, sentences: [stop, halt]}
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [("default", "1ab89516117873a7"), pytest.param("robust", "5b9fb20ff6458428", marks=pytest.mark.slow)],
)
def test_builtin_config_digest_is_unchanged(name, expected, tmp_path):
    assert commandset.build(name, output=tmp_path).manifest.content_digest[:16] == expected


def test_augmented_free_text_digest_is_unchanged(tmp_path):
    result = commandset.build(write_file(tmp_path / "spec.yaml", FREE_TEXT_SPEC), output=tmp_path / "out")
    assert result.manifest.content_digest[:16] == "bfb1bbf3bace8cfa"
