"""Selects sample rows of each augmentation kind, and divides their texts into segments for highlighting."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.storage.manifest import SpanSample
from commandset.utils.arrays import Indices, get_run_start_indices, mark_run_starts
from commandset.utils.hashing import Hashes

SAMPLES_PER_KIND = 6
MAX_SAMPLED_KINDS = 12
MAX_TEXT_LENGTH = 400  # characters shown


class SpanSampler:
    """Collects up to SAMPLES_PER_KIND rows of each augmentation kind, and of the original rows."""

    def __init__(self) -> None:
        self._samples: dict[str | None, list[SpanSample]] = {}

    def add_rows(self, table: pa.Table, tool_ids: Indices, text_hashes: Hashes) -> None:
        """Sample `table` if it has a `spans` column. `tool_ids` and `text_hashes` have one element per row."""
        if "spans" not in table.column_names:
            return
        if "augmentation" not in table.column_names:
            table = table.append_column("augmentation", pa.nulls(len(table), pa.string()))
        kinds = table["augmentation"].cast(pa.string())
        for kind in kinds.unique().to_pylist():
            if kind not in self._samples and len(self._samples) >= MAX_SAMPLED_KINDS:
                continue
            samples = self._samples.setdefault(kind, [])
            if missing_count := SAMPLES_PER_KIND - len(samples):
                is_kind = kinds.is_null() if kind is None else pc.equal(kinds, kind).fill_null(False)
                has_no_span = pc.list_value_length(table["spans"]).fill_null(0).to_numpy() == 0
                # Take rows round-robin by tool. Rows with spans come first, and the hash breaks ties.
                rows = np.flatnonzero(is_kind.to_numpy())
                rows = rows[np.lexsort((text_hashes[rows], has_no_span[rows], tool_ids[rows]))]
                ranks = np.arange(len(rows)) - get_run_start_indices(mark_run_starts(tool_ids[rows]))
                rows = rows[np.lexsort((text_hashes[rows], has_no_span[rows], ranks))[:missing_count]]
                samples += table.select(["augmentation", "text", "target", "spans"]).take(rows).to_pylist()

    def get_samples(self) -> list[SpanSample]:
        """Return the original rows, followed by the other kinds in alphabetical order."""
        return [sample for kind in sorted(self._samples, key=lambda kind: kind or "") for sample in self._samples[kind]]


class TextSegment(NamedTuple):
    text: str
    is_value: bool  # inside at least one span
    labels: list[str]  # of the spans that end with this segment


def split_into_segments(sample: SpanSample) -> list[TextSegment]:
    """Divide the text of `sample`, truncated to MAX_TEXT_LENGTH, at the bounds of its spans, which may overlap."""
    text, has_several_calls = sample["text"][:MAX_TEXT_LENGTH], sample["target"].startswith("[")
    spans = [
        (span["start"], min(span["end"], len(text)), f"{span['call'] + 1}: " * has_several_calls + span["argument"])
        for span in sample["spans"] or []
        if span["start"] < len(text)
    ]
    bounds = sorted({0, len(text), *(offset for start, end, _ in spans for offset in (start, end))})
    segments = [
        TextSegment(
            text[start:end],
            any(span_start <= start < span_end for span_start, span_end, _ in spans),
            [label for _, span_end, label in spans if span_end == end],
        )
        for start, end in pairwise(bounds)
    ]
    return segments + [TextSegment("…", False, [])] * (text != sample["text"])
