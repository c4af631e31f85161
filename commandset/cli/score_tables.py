"""Print the score tables of `train` and `evaluate`."""

from collections.abc import Mapping
from typing import Any

from commandset.cli.terminal import print_result, print_table
from commandset.errors import quote_value
from commandset.reporting.formatting import GENERATED_ROWS_NOTE, format_probe_score, format_score, format_train_overlap
from commandset.schema.json_values import to_json

Scores = Mapping[str, Any]

_MAX_CONFUSION_COLUMNS = 8
_MAX_EXAMPLES_SHOWN = 5
_MAX_GROUPS_SHOWN = 40
_METRIC_TITLES = {
    "exact_match": "exact match",
    "exact_match_new_wording": "  on new wordings",
    "tool_accuracy": "tool accuracy",
    "slot_f1": "slot F1",
    "several_calls": "several calls, exact",
    "false_actions": "false actions",
    "missed_stops": "missed stops",
    "withheld": "withheld for low confidence",
    "invalid": "invalid",
    "unanswered": "not answered",
}
_UNMATCHED_TITLES = {
    "missing": "Missing answers, scored as wrong",
    "extra": "Extra answers, for texts that the source lacks",
    "unparsable": "Unparsable answers, or calls that break a schema, scored as wrong",
}


def _print_tool_scores(scores: Scores) -> None:
    predicted_tools = sorted({name for counts in scores["confusion"].values() for name in counts})
    columns = predicted_tools if len(predicted_tools) <= _MAX_CONFUSION_COLUMNS else []
    rows = []
    for tool, score in scores["tools"].items():
        counts = scores["confusion"][tool]
        top_confusions = ", ".join([f"{name} {count:,}" for name, count in counts.items() if name != tool][:3])
        confusion_cells = [counts.get(name, 0) for name in columns] or [top_confusions]
        rows.append([tool, score["rows"], format_score(score), *confusion_cells])
    print_table(["tool", "rows", "exact", *([f"as {name}" for name in columns] or ["confused with"])], rows)


def _print_group_scores(column: str, groups: Scores) -> None:
    metrics = ("tool_accuracy", "slot_f1", "false_actions", "missed_stops")
    print_result("")
    print_table(
        [column, "rows", "wording in train", "exact (95% interval)", *(_METRIC_TITLES[key] for key in metrics)],
        (
            [
                name[:60],
                group["rows"],
                format_train_overlap(group),
                format_score(group["exact_match"], with_interval=True),
            ]
            + [format_score(group[key]) for key in metrics]
            for name, group in list(groups.items())[:_MAX_GROUPS_SHOWN]
        ),
    )
    if len(groups) > _MAX_GROUPS_SHOWN:
        print_result(f"{len(groups) - _MAX_GROUPS_SHOWN:,} smaller groups are left out. --json has them all.")


def _print_threshold_table(table: list[Scores], min_confidence: float | None) -> None:
    print_result("")
    print_table(
        ["min. confidence", "coverage", "accuracy", "false actions"],
        (
            [f"{row['min_confidence']:g}" + " (in use)" * (row["min_confidence"] == (min_confidence or 0))]
            + [format_score(row[key]) for key in ("coverage", "accuracy", "false_actions")]
            for row in table
        ),
    )


def _print_misprediction(misprediction: Scores) -> None:
    output = misprediction["output"] or "nothing"
    if misprediction["withheld"]:
        output = f"null, as its confidence was too low for {to_json(misprediction['withheld'])}"
    print_result(
        f"- {misprediction['kind']}: {quote_value(misprediction['text'])}",
        f"    gave {output[:200]}",
        f"    not  {to_json(misprediction['expected'])[:200]}",
    )


def print_split_scores(name: str, scores: Scores, *, column: str | None, min_confidence: float | None) -> None:
    sample_note = f", a sample of {scores['rows_in_split']:,}" if scores["rows_in_split"] > scores["rows"] else ""
    train_overlap = format_train_overlap(scores, verbose=True)
    print_result("", f"== {name}: {scores['rows']:,} rows{sample_note}. Wording in train: {train_overlap}")
    is_shown = {
        key: scores[key]["count" if key in ("withheld", "invalid", "unanswered") else "rows"] for key in _METRIC_TITLES
    }
    print_table(
        ["score", "of", "share (95% interval)"],
        (
            [title, scores[key]["rows"], format_score(scores[key], with_interval=True)]
            for key, title in _METRIC_TITLES.items()
            if is_shown[key]
        ),
    )
    print_result("")
    _print_tool_scores(scores)
    print_result(f"The macro average over the tools is {scores['macro_average']:.1%}.")
    if scores["seen_in_training"] and name != "train":
        print_result(f"Rows whose text is in the training set: {scores['seen_in_training']:,}.")
    if scores["out_of_reach"]:
        print_result(f"Rows whose call the model's schemas rule out: {scores['out_of_reach']:,}.")
    if scores["arguments"]:
        lowest_scores = sorted(scores["arguments"].items(), key=lambda entry: entry[1]["rate"])[:8]
        accuracies = ", ".join(f"{arg} {format_score(score)}" for arg, score in lowest_scores)
        print_result(f"Arguments, where the tool is right: {accuracies}")
    if column:
        _print_group_scores(column, scores["by"])
    if scores["thresholds"] and name != "train":
        _print_threshold_table(scores["thresholds"], min_confidence)
    for misprediction in scores["mistakes"][:_MAX_EXAMPLES_SHOWN]:
        _print_misprediction(misprediction)


def print_score_summary(result: Scores) -> None:
    """Print one line per split and probe. `result` may be the summary stored in a model's metadata."""
    if result["splits"]:
        print_result("")
        print_table(
            ["split", "rows", "exact (95% interval)", "false actions", "missed stops", "wording in train"],
            (
                [
                    name,
                    scores["rows"],
                    format_score(scores["exact_match"], with_interval=True),
                    format_score(scores["false_actions"]),
                    format_score(scores["missed_stops"]),
                    format_train_overlap(scores, verbose=True),
                ]
                for name, scores in result["splits"].items()
            ),
        )
        if result["is_generated"]:
            print_result(GENERATED_ROWS_NOTE)
    scored_probes = {name: scores for name, scores in result["probes"].items() if "skipped" not in scores}
    if scored_probes:
        print_result("")
        print_table(
            ["probe", "rows", "share (95% interval)", "of rows that", "wording in train"],
            (
                [name.replace("_", " "), scores["rows"], *format_probe_score(scores), format_train_overlap(scores)]
                for name, scores in scored_probes.items()
            ),
        )
    skipped_by_reason: dict[str, list[str]] = {}
    for name in (name for name in result["probes"] if name not in scored_probes):
        skipped_by_reason.setdefault(result["probes"][name]["skipped"], []).append(name.replace("_", " "))
    for reason, names in skipped_by_reason.items():
        subject = "probes" if len(names) == len(result["probes"]) else f"probe of {', '.join(names)}"
        print_result(f"No {subject}: {reason}.")


def print_unmatched_predictions(name: str, diagnostics: Scores) -> None:
    print_result("", f"== Answers in {name}")
    for key, title in _UNMATCHED_TITLES.items():
        print_result(f"{title}: {diagnostics[key]['count']:,}")
        for row in diagnostics[key]["examples"][:_MAX_EXAMPLES_SHOWN]:
            line = f"line {row['line']}: " if "line" in row else ""
            output = f" -> {row['output'][:100]}" if key == "unparsable" else ""
            print_result(f"- {line}{quote_value(row['text'])}{output}")


def _describe_comparison(comparison: Scores) -> str:
    if not comparison["is_significant"]:
        return "may be noise" if comparison["fixed"] or comparison["broken"] else "the same"
    return "better" if comparison["fixed"] > comparison["broken"] else "worse"


def print_score_comparison(result: Scores) -> None:
    print_result("", f"== Against {result['against']['name']}, on the same rows")
    probes = {
        name.replace("_", " ") + " (got an action)" * (scores["measure"] == "false_actions"): scores
        for name, scores in result["probes"].items()
        if "against" in scores
    }
    rows = []
    for name, scores in [*result["splits"].items(), *probes.items()]:
        comparison, metric = scores["against"], scores.get("measure", "exact_match")
        rows.append(
            [
                name,
                format_score(comparison["other"][metric]),
                format_score(scores[metric]),
                comparison["fixed"],
                comparison["broken"],
                f"{comparison['p_value']:.3f}" if comparison["p_value"] >= 0.001 else "<0.001",
                _describe_comparison(comparison),
                f"{format_train_overlap(comparison['other'])}, {format_train_overlap(scores)}",
            ]
        )
    print_table(["rows", "other", "this", "fixed", "broken", "p", "this is", "wording in train (other, this)"], rows)
    for kind in ("fixed", "broken"):
        examples = [row for scores in result["splits"].values() for row in scores["against"][f"{kind}_rows"]]
        for row in examples[:3]:
            print_result(
                f"- {kind}: {quote_value(row['text'])}",
                f"    other {row['other'][:200]}",
                f"    this  {row['output'][:200]}",
            )
