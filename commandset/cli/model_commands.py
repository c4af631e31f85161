"""The commands that train and run models: `train`, `predict`, `evaluate`, `probes` and `label`."""

import json
import os
import shlex
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO

from typer import Argument, Option

import commandset
from commandset.cli.terminal import (
    add_read_options,
    print_diagnostic,
    print_json,
    print_result,
    show_progress,
    write_line,
)
from commandset.errors import InputError

if TYPE_CHECKING:
    from commandset.pipeline.label import LabelResult

ModelArgument = Annotated[str, Argument(help="A directory that `commandset train` wrote, or its Hub id.")]
MinConfidenceOption = Annotated[
    float | None,
    Option(min=0, max=1, metavar="P", help="Below this confidence the answer is null. Default: the model's own."),
]

_THIRD_PARTY_PANEL = "Third-party models and predictions"


def suppress_library_output() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def run_train(
    directory: Annotated[Path, Argument(help="A dataset directory.")],
    output: Annotated[Path, Option("--output", "-o", help="A new directory, or a previous model to replace.")],
    seed: Annotated[int, Option(help="The seed for the initial weights and the batch order.")] = 0,
    steps: Annotated[
        int | None, Option(min=1, help="Default: set by the data's size. To limit the time, use --minutes.")
    ] = None,
    minutes: Annotated[float | None, Option(help="The time limit. Training takes fewer steps if necessary.")] = None,
    base: Annotated[
        str | None, Option(metavar="NAME", help="Start from this pretrained encoder: a Hub id or a directory.")
    ] = None,
    gpt: Annotated[bool, Option(help="Also train a standard GPT for AutoModelForCausalLM.")] = False,
    resume: Annotated[bool, Option("--resume", help="Continue from an interrupted run's checkpoint.")] = False,
) -> None:
    """Train a small model that turns commands into calls."""
    suppress_library_output()
    is_main_process = os.environ.get("RANK", "0") == "0"  # torchrun starts several processes.
    with show_progress("Preparing", enabled=is_main_process) as progress:

        def report_training(fraction: float, loss: float) -> None:
            if fraction < 1:
                progress(f"Training, loss {loss:.4f}", fraction, 1)
            else:
                progress("Scoring and saving", 0, None)

        result = commandset.train(
            directory,
            output=output,
            seed=seed,
            steps=steps,
            minutes=minutes,
            base=base,
            gpt=gpt,
            resume=resume,
            progress=report_training,
        )
    if is_main_process:
        from commandset.cli.score_tables import print_score_summary

        print_result(f"Trained {result.parameters:,} parameters for {result.steps:,} steps in {result.seconds:.0f} s.")
        print_score_summary(result.scores)
        print_result("", f"Next: {shlex.join(['commandset', 'evaluate', str(output), str(directory)])}")


def run_predict(
    model: ModelArgument,
    texts: Annotated[list[str] | None, Argument(help="The commands. Default: the lines of standard input.")] = None,
    as_json: Annotated[
        bool, Option("--json", help='Print {"calls": [...], "confidence": 0.97} for each line.')
    ] = False,
    min_confidence: MinConfidenceOption = None,
) -> None:
    """Print one line per command: a call, an array of calls, or null if the model has no confident prediction."""
    suppress_library_output()
    # No progress bar if the output is a terminal, where it shows progress itself, or for an unbounded pipe-to-pipe run.
    input_size, is_file_output = _get_file_size(sys.stdin), _get_file_size(sys.stdout) is not None
    is_batch = not (texts or sys.stdin.isatty() or sys.stdout.isatty()) and (input_size is not None or is_file_output)
    with show_progress("Loading the model", enabled=is_batch) as progress:
        from commandset.runtime.onnx_model import print_answers

        predictor, completed = commandset.Predictor(model, min_confidence=min_confidence), 0

        def predict_lines(lines: Sequence[str]) -> list[Any]:
            nonlocal completed
            progress("Answering", completed, input_size)
            completed = sys.stdin.buffer.tell() if input_size else completed + len(lines)
            return predictor.answers(lines)

        print_answers(predict_lines, texts or [], as_json=as_json)


def _get_file_size(stream: TextIO) -> int | None:
    """Return the size of `stream` in bytes, or None if it is not a regular file."""
    with suppress(OSError):
        status = os.fstat(stream.fileno())
        return status.st_size if stat.S_ISREG(status.st_mode) else None
    return None


@add_read_options
def run_evaluate(
    model: Annotated[
        str,
        Argument(
            help="A commandset model, or a causal language model fine-tuned on an export: a directory or a Hub id. "
            "Omit it with --predictions."
        ),
    ],
    source: Annotated[str | None, Argument(help="A dataset directory or a data file.")] = None,
    predictions: Annotated[
        str | None, Option(metavar="FILE", help="Score these predictions instead of a model: rows of text and target.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="OTHER", help="Compare with this model, or this prediction file.")
    ] = None,
    split: Annotated[list[str] | None, Option(help="Score only this split, without sampling. Repeatable.")] = None,
    limit: Annotated[
        int | None, Option(min=1, help="Score a sample of this many rows of each split and probe.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Break the scores down by a column, an argument or tool.")
    ] = None,
    mistakes: Annotated[
        Path | None, Option(metavar="FILE", help="Write every misprediction to this .csv or .jsonl file.")
    ] = None,
    probes: Annotated[bool, Option(help="Score a model on its probes too.")] = True,
    min_confidence: MinConfidenceOption = None,
    stop: Annotated[
        list[str] | None, Option(metavar="TOOL", help="Treat this tool as having the role stop. Repeatable.")
    ] = None,
    dataset: Annotated[
        Path | None,
        Option(metavar="DIR", help="The dataset that it was trained on.", rich_help_panel=_THIRD_PARTY_PANEL),
    ] = None,
    format: Annotated[
        Literal["prompt-completion", "messages"] | None,
        Option(help="The export that it was trained on. Default: both are tried.", rich_help_panel=_THIRD_PARTY_PANEL),
    ] = None,
    on_conflict: Annotated[
        Literal["refuse", "drop"] | None, Option(help="What to do with a text that has two targets.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    **read_options: Any,
) -> None:
    """Score a model, or any system's predictions, on labelled rows."""
    from commandset.cli.score_tables import (
        print_score_comparison,
        print_score_summary,
        print_split_scores,
        print_unmatched_predictions,
    )

    if predictions is not None and source is not None:
        raise InputError("name a model or --predictions, not both. To compare them, use --against.")
    suppress_library_output()
    with show_progress("Reading") as progress:
        result = commandset.evaluate(
            model,
            source,
            predictions=predictions,
            against=against,
            splits=split or (),
            limit=limit,
            by=by,
            mistakes=mistakes,
            probes=probes,
            min_confidence=min_confidence,
            dataset=dataset,
            format=format,
            stops=stop or (),
            on_conflict=on_conflict,
            progress=progress,
            **read_options,
        )
    if as_json:
        print_json(result)
        return
    if "format" in result:
        print_result(f"The model is prompted as in a {result['format']} export.")
    for name, scores in result["splits"].items():
        print_split_scores(name, scores, column=by, min_confidence=result["min_confidence"])
    for name, system_result in ((predictions, result), (against, result.get("against", {}))):
        if "predictions" in system_result:
            print_unmatched_predictions(str(name), system_result["predictions"])
    if "unanswered_splits" in result:
        print_result(f"Splits with no answer at all, which are not scored: {', '.join(result['unanswered_splits'])}")
    print_score_summary(result)
    if against is not None:
        print_score_comparison(result)
    if mistakes is not None:
        print_result("", f"Wrong rows written to {mistakes}: {result['mistakes_written']:,}")


def run_probes(directory: Annotated[Path, Argument(help="A dataset directory.")]) -> None:
    """Print a dataset's probes as JSON Lines, for a system that only --predictions can score."""
    with show_progress("Making probes"):
        probe_sets = commandset.probes(directory)
    for name, probe in probe_sets.items():
        if probe.skipped:
            print_diagnostic(f"No probe of {name.replace('_', ' ')}: {probe.skipped}.")
        for text, target in probe.rows:
            write_line(json.dumps({"text": text, "target": target, "split": name}), sys.stdout)


def _print_label_summary(result: LabelResult) -> None:
    print_result(*result.notes)
    if result.proposed:
        print_result(f"Lines without a label: {result.lines:,}, of which {result.proposed:,} are distinct.")
    if result.unanswered:
        print_result(f"The model has no prediction for {result.unanswered:,} of them, whose target is left empty.")
    if result.labelled:
        print_result(f"Labelled rows: {result.labelled:,}, of which the model disputes {result.disputed:,}.")
    if result.trained_on:
        print_result(f"It was trained on {result.trained_on:,} of them, and may have memorized a wrong label.")
    if result.file is None:
        print_result("There is nothing to review, so no file was written. A lower --min-confidence may find some.")
        return
    sections = [
        *["the disputed rows, most confident first"] * bool(result.disputed),
        *["the lines, least confident first"] * bool(result.proposed),
    ]
    print_result(
        f"Wrote {result.file}: {', then '.join(sections)}.",
        "Its targets are model-labelled until they are checked, and a build takes only checked rows.",
        "",
        "Next:",
        "  review  correct each wrong target, then mark the row x; mark it no to leave it out",
        f"  build   commandset build SOURCES {shlex.quote(str(result.file))} -o DIR",
    )
    if result.disputed:
        print_result("There a checked row replaces its old label. The other old labels stay.")


@add_read_options
def run_label(
    model: ModelArgument,
    sources: Annotated[
        list[str],
        Argument(
            metavar="LOG...", help="A .txt or .log file with one command per line, a data file, or a dataset directory."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="A new .xlsx or .csv file.")],
    min_confidence: Annotated[
        float | None,
        Option(min=0, max=1, metavar="P", help="The minimum confidence for disputing a label. Default: 0.8."),
    ] = None,
    **read_options: Any,
) -> None:
    """Propose calls for a log's lines, or list doubtful labels, in a file to review and then build from."""
    suppress_library_output()
    with show_progress("Reading") as progress:
        result = commandset.label(
            model, *sources, output=output, min_confidence=min_confidence, progress=progress, **read_options
        )
    _print_label_summary(result)
