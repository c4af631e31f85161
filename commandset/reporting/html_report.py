"""Renders `report.html`: a page with no scripts or external requests, whose size is independent of the row count."""

import math
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from markupsafe import Markup

from commandset.reporting.formatting import (
    AUGMENTATION_DESCRIPTIONS,
    create_jinja_environment,
    describe_split,
    format_count_or_rate,
    format_names,
    format_split_overlap,
    select_sample_rows,
    to_printable,
)
from commandset.reporting.quality_warnings import (
    QualityWarning,
    find_coverage_gaps,
    find_quality_warnings,
    format_warnings,
)
from commandset.reporting.span_samples import split_into_segments
from commandset.storage.manifest import AuditFinding, DatasetManifest, DatasetReport

MAX_HISTOGRAM_BINS = 48
REFERENCE_BATCH_SIZE = 32
# Above these limits, the page shows the number of omitted items. report.json is complete.
MAX_TOOLS_SHOWN, MAX_ARGUMENTS_SHOWN, MAX_SAMPLES_SHOWN, MAX_FINDINGS_SHOWN = 300, 450, 60, 8

FINDING_TITLES = {
    "conflict": "One text with different targets",
    "exact": "The same text in two splits",
    "normalized": "The same text but for case, spacing or punctuation",
    "unseen_character": "Characters that train lacks",
    "template": "The same wording as a training row, with other values",
}
DROPPED_ROW_TITLES = {
    "conflict": "Left out for conflicting labels",
    "twin": "Left out for matching a row of another split",
    "repeat": "Left out as repeats",
}


@dataclass(frozen=True)
class HistogramBin:
    min_length: int
    max_length: int
    row_count: int


def compute_histogram(length_counts: dict[int, int]) -> list[HistogramBin]:
    """Group `length_counts` into equal-width bins between the minimum and the maximum length."""
    min_length = min(length_counts)
    width = math.ceil((max(length_counts) - min_length + 1) / MAX_HISTOGRAM_BINS)
    counts = [0] * ((max(length_counts) - min_length) // width + 1)
    for length, count in length_counts.items():
        counts[(length - min_length) // width] += count
    starts = range(min_length, max(length_counts) + 1, width)
    return [HistogramBin(start, start + width - 1, count) for start, count in zip(starts, counts, strict=True)]


def estimate_padding_fraction(length_counts: dict[int, int], batch_size: int) -> float:
    """Return the expected padding fraction when random batches of `batch_size` are padded to their longest row."""
    total = sum(length_counts.values())
    expected_width, cumulative = 0.0, 0
    for length, count in sorted(length_counts.items()):
        expected_width += length * (((cumulative + count) / total) ** batch_size - (cumulative / total) ** batch_size)
        cumulative += count
    return max(1 - sum(length * count for length, count in length_counts.items()) / total / expected_width, 0.0)


def _group_findings(findings: list[AuditFinding], titles: dict[str, str]) -> list[tuple[str, str, list[AuditFinding]]]:
    groups = {kind: [finding for finding in findings if finding["kind"] == kind] for kind in titles}
    return [(kind, titles[kind], _sample_findings(group)) for kind, group in groups.items() if group]


def _sample_findings(findings: list[AuditFinding]) -> list[AuditFinding]:
    """Return evenly spaced elements of `findings`, which is ordered by split."""
    return findings[:: math.ceil(len(findings) / MAX_FINDINGS_SHOWN)]


def _format_html_value(value: Any) -> str:
    if isinstance(value, str):
        return Markup("<code>{}</code>").format(to_printable(value, 80))
    if isinstance(value, list):
        return format_names(value, _format_html_value)
    return format_count_or_rate(value)


def _format_html_warnings(warnings: list[QualityWarning]) -> list[tuple[str, Markup]]:
    return [(title, Markup(message)) for title, message in format_warnings(warnings, _format_html_value)]


_HTML_ENVIRONMENT = create_jinja_environment(
    autoescape=True,
    show=lambda value: Markup(_format_html_value(value)),
    visible=to_printable,
    segments=split_into_segments,
    # The page may be published, so show only the base name of a source.
    file_name=lambda source: re.split(r"[/\\]", source)[-1],
)


def render_html_report(manifest: DatasetManifest, report: DatasetReport) -> str:
    length_counts = {int(length): count for length, count in report["lengths"].items()}
    totals = dict.fromkeys(manifest.tools, 0)
    for counts in report["tools_by_split"].values():
        for tool, count in counts.items():
            totals[tool] += count
    tools = sorted(totals, key=lambda tool: (-totals[tool], tool))
    arguments = [(tool, *item) for tool in tools for item in report["arguments"].get(tool, {}).items()]
    samples_by_kind = groupby(report.get("span_samples", []), lambda sample: sample["augmentation"])
    template = _HTML_ENVIRONMENT.get_template("page.html.jinja")
    html = template.render(
        manifest=manifest,
        report=report,
        measures=describe_split,
        wording_share=format_split_overlap,
        roles=manifest.roles,
        several_calls=report.get("several_calls", {}),
        weaknesses=_format_html_warnings(find_quality_warnings(manifest, report)),
        gaps=_format_html_warnings(find_coverage_gaps(manifest, report)),
        tools=tools[:MAX_TOOLS_SHOWN],
        totals=totals,
        bars=compute_histogram(length_counts),
        batch=REFERENCE_BATCH_SIZE,
        batch_waste=estimate_padding_fraction(length_counts, REFERENCE_BATCH_SIZE),
        arguments=arguments[:MAX_ARGUMENTS_SHOWN],
        argument_count=len(arguments),
        findings=_group_findings(report["audit"]["findings"], FINDING_TITLES),
        left_out=_group_findings(report["build"]["left_out"] if "build" in report else [], DROPPED_ROW_TITLES),
        samples=select_sample_rows(report, MAX_SAMPLES_SHOWN),
        span_samples={kind: list(samples) for kind, samples in samples_by_kind},
        kind_descriptions=AUGMENTATION_DESCRIPTIONS,
    )
    return re.sub(r"\n\s+", "\n", html) + "\n"
