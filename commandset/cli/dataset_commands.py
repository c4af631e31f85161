"""The commands that create, inspect and publish datasets: `init`, `show`, `build`, `audit`, `push` and `export`."""

import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

import commandset
from commandset.cli.model_commands import suppress_library_output
from commandset.cli.terminal import (
    add_read_options,
    create_console,
    escape_unprintable,
    print_diagnostic,
    print_json,
    print_result,
    print_table,
    show_progress,
    write_line,
)
from commandset.errors import format_location, quote_value

if TYPE_CHECKING:
    from commandset.pipeline.build import BuildResult
    from commandset.storage.manifest import AuditResult

DirectoryArgument = Annotated[str, Argument(metavar="DIR", help="A dataset or model directory.", show_default=False)]

_MAX_TOOLS_SHOWN = 20
# The heading and the maximum number of examples for each kind of finding.
_FINDING_SECTIONS = {
    "conflict": ("Conflicts: one text, several targets", 10),
    "exact": ("Exact leaks", 10),
    "normalized": ("Leaks once case, spacing and punctuation are ignored", 10),
    "held_out": ("Training rows with a held-out value", 10),
    "template": ("Same template, other values (not an error)", 2),
    "unseen_character": ("Rows with characters that train lacks (not an error)", 3),
}


@add_read_options
def run_init(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[SPEC]", help="The spec to create. Default: commands.yaml.", show_default=False),
    ] = None,
    sources: Annotated[
        list[Path] | None,
        Option(
            "--from",
            metavar="FILE...",
            help="Tool schemas, a data file with a `tools` column, or Home Assistant sentences.",
        ),
    ] = None,
    **read_options: Any,
) -> None:
    """Write a commented spec: a starter, or one from the files that you have."""
    # An option takes one value, so B and C in `--from A B C` are parsed as positional arguments.
    spec_path, *extra_sources = files or [Path("commands.yaml")]
    if extra_sources and not sources:
        raise commandset.InputError("`init` writes one spec. Put --from before the files to import.")
    with show_progress("Importing", enabled=bool(sources)):
        from commandset.pipeline.init import write_spec

        notes = write_spec(spec_path, [*(sources or ()), *extra_sources], **read_options)
    quoted_path = shlex.quote(str(spec_path))
    print_result(
        f"Wrote {quoted_path}.",
        *notes,
        "Edit it, then:",
        f"  commandset show {quoted_path}",
        f"  commandset build {quoted_path} -o DIR",
    )


@add_read_options
def run_show(
    source: Annotated[str, Argument(help="default, robust, a spec, a data file or a dataset directory.")],
    rows: Annotated[int, Option("--rows", "-n", min=1, max=10_000, help="The number of rows.")] = 12,
    seed: Annotated[int, Option(help="The seed for sampling rows.")] = 0,
    **read_options: Any,
) -> None:
    """Print sample rows, with the characters that the loss supervises highlighted."""
    from rich.cells import cell_len
    from rich.text import Text

    from char_tokenizer.format import SEPARATOR

    with show_progress("Reading"):
        sample = commandset.show(source, rows=rows, seed=seed, **read_options)
    console = create_console()
    for row in sample:
        prompt, supervised = escape_unprintable(row["text"] + SEPARATOR), escape_unprintable(row["target"]) + "<END>"
        with console.capture() as capture:
            console.print(Text.assemble(prompt, (supervised, "bold green")), end="")
        write_line(capture.get(), sys.stdout)
        if not sys.stdout.isatty() or console.no_color:
            print_result(" " * cell_len(prompt) + "^" * cell_len(supervised))


def _print_build_summary(result: BuildResult) -> None:
    report, statistics = result.report, result.report["build"]
    split_counts = report["tools_by_split"].values()
    tools = list(dict.fromkeys(tool for counts in split_counts for tool in counts))
    rows: list[list[object]] = [
        [tool, *(counts.get(tool, 0) for counts in split_counts)] for tool in tools[:_MAX_TOOLS_SHOWN]
    ]
    if other_tools := tools[_MAX_TOOLS_SHOWN:]:
        rows.append(
            [
                f"({len(other_tools):,} more)",
                *(sum(counts.get(tool, 0) for tool in other_tools) for counts in split_counts),
            ]
        )
    print_result(
        f"Built {result.manifest.name} in {result.folder}: {statistics['written']:,} rows, no leaks, no conflicts.", ""
    )
    print_table(["tool", *report["sizes"]], [*rows, ["all", *report["sizes"].values()]])
    if multi_call_count := sum(report["several_calls"].values()):
        print_result(f"Rows with several calls: {multi_call_count:,}. Each counts for every tool that it calls.")
    if augmented_counts := statistics["widened"]:
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in augmented_counts.items())
        print_result(f"Widening made {sum(augmented_counts.values()):,} of the training rows: {kinds}.")

    dropped_counts = {
        "repeated another row": statistics["repeats"],
        "had the same text as a row of an evaluation split": statistics["twins"],
        "had conflicting targets": statistics["conflicts"],
    }
    print_result(
        "",
        f"Vocabulary {report['vocab_size']}; "
        f"encoded length {report['p50_len']} at the median, {report['max_len']} at most.",
    )
    if reasons := [f"{count:,} {reason}" for reason, count in dropped_counts.items() if count]:
        print_result(f"Of {statistics['read']:,} rows read, these were left out: {', '.join(reasons)}. See the report.")
    print_result(*statistics["notes"])
    directory = shlex.quote(str(result.folder))
    print_result(
        "",
        "Next:",
        f"  look     {result.folder / 'report.html'}",
        f"  load     datasets.load_dataset({str(result.folder)!r})",
        f"  train    commandset train {directory} -o MODEL",
        f"  publish  commandset push {directory} USER/REPO",
    )


@add_read_options
def run_build(
    output: Annotated[Path, Option("--output", "-o", help="A new directory, or a previous build to replace.")],
    sources: Annotated[
        list[str] | None,
        Argument(
            help="default (if omitted), robust, a spec, data files, directories, Hub ids, or SPLIT=FILE.",
            show_default=False,
        ),
    ] = None,
    seed: Annotated[
        int | None, Option(help="The seed for sampling, splitting and noise. Default: the spec's, or 0.")
    ] = None,
    resplit: Annotated[bool, Option("--resplit", help="Ignore the files' own splits.")] = False,
    on_conflict: Annotated[
        Literal["refuse", "drop"] | None, Option(help="What to do with a text that has two targets.")
    ] = None,
    widen: Annotated[bool | None, Option(help="Augment the training rows. Default: the spec's setting.")] = None,
    spans: Annotated[bool, Option("--spans", help="Add the column that locates each value in its text.")] = False,
    language: Annotated[
        str | None, Option(metavar="CODE", help="The rows' language, such as de. Default: the spec's, or en.")
    ] = None,
    **read_options: Any,
) -> None:
    """Build a dataset with its tokenizer, card and report."""
    with show_progress("Reading") as progress:
        result = commandset.build(
            *sources or (),
            output=output,
            seed=seed,
            resplit=resplit,
            on_conflict=on_conflict,
            widen=widen,
            spans=spans,
            language=language,
            progress=progress,
            **read_options,
        )
    _print_build_summary(result)


def _print_audit_result(result: AuditResult) -> None:
    rows = [
        [name, size, *result["leaks"].get(name, dict.fromkeys(range(3), "-")).values(), result["unseen"][name]["rows"]]
        for name, size in result["sizes"].items()
    ]
    print_table(["split", "rows", "exact", "normalized", "template", "with UNK"], rows)
    if "train" in result["sizes"]:
        print_result("exact, normalized and template count a split's rows that are also in train.")
    elif len(result["sizes"]) > 1:
        print_result("No split is named train, so the splits were only checked against one another.")
    else:
        print_result("The rows are one split, so only conflicts can be found. For leaks, add train=FILE test=FILE.")
    for name, shared_counts in result["shared"].items():
        print_result(*(f"{name} shares {count:,} of its rows with {other}." for other, count in shared_counts.items()))
    for name, tools in result["missing_tools"].items():
        if tools:
            print_result(f"{name} has no row of {quote_value(tools, 300)}.")
        if characters := result["unseen"][name]["characters"]:
            print_result(f"{name} has characters that train lacks: {quote_value(''.join(characters))}.")
    for kind, (heading, max_examples) in _FINDING_SECTIONS.items():
        if examples := [finding["rows"] for finding in result["findings"] if finding["kind"] == kind][:max_examples]:
            print_result("", f"{heading}, for example:")
        for example in examples:
            for index, row in enumerate(example):
                target = f" => {quote_value(row['target'])}" if kind == "conflict" else ""
                location = f"{row['split']}: {format_location(row['source'], row['line'])}"
                print_result(f"  {' ' if index else '-'} {quote_value(row['text'])}{target}  ({location})")
    leak_count = sum(overlap["normalized"] for overlap in result["leaks"].values())
    leak_count += sum(sum(shared_counts.values()) for shared_counts in result["shared"].values())
    leak_count += result["held_out_in_train"]
    failure_message = f"FAILED. Leaked rows: {leak_count:,}. Texts with conflicting targets: {result['conflicts']:,}."
    print_result("", "Passed: no leaks, no conflicts." if result["ok"] else failure_message)


@add_read_options
def run_audit(
    sources: Annotated[list[str], Argument(help="A directory, a Hub id, a data file, or NAME=FILE pairs.")],
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    **read_options: Any,
) -> None:
    """Find leaks and conflicting labels in any splits. Exits with status 1 if any is found."""
    with show_progress("Reading") as progress:
        result = commandset.audit(*sources, progress=progress, **read_options)
    (print_json if as_json else _print_audit_result)(result)
    raise typer.Exit(0 if result["ok"] else 1)


def run_push(
    directory: DirectoryArgument,
    repo_id: Annotated[str, Argument(metavar="REPO_ID", help="Like user/name.", show_default=False)],
    public: Annotated[bool, Option("--public", help="Make a new repo public, not private.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would change, and send nothing.")] = False,
    force: Annotated[
        bool, Option("--force", help="Replace a card or files that someone else wrote or edited on the Hub.")
    ] = False,
    keep_hub_edits: Annotated[
        bool, Option("--keep-hub-edits", help="First merge the card's edits on the Hub into the directory.")
    ] = False,
    with_probes: Annotated[
        bool, Option("--with-probes", help="Also send a model's probes, which quote rows of its dataset.")
    ] = False,
    message: Annotated[str | None, Option("--message", "-m", help="The commit's title.")] = None,
) -> None:
    """Publish a dataset or a model to the Hugging Face Hub, as one commit."""
    if not sys.stderr.isatty():
        suppress_library_output()
    with ExitStack() as progress_stack:
        progress_stack.enter_context(show_progress("Comparing with the Hub"))
        result = commandset.push(
            directory,
            repo_id,
            public=public,
            dry_run=dry_run,
            force=force,
            keep_hub_edits=keep_hub_edits,
            with_probes=with_probes,
            message=message,
            before_upload=progress_stack.close,  # The Hub client shows its own progress bars for the upload.
        )
    if public and result.private:
        print_diagnostic(f"{result.repo_id} stays private: --public applies to new repos. Change it in its settings.")
    if result.up_to_date:
        print_result(f"{result.url} is up to date; no commit was made.")
        return
    print_result(*(f"add        {name}" for name in result.added))
    print_result(*(f"{'overwrite' if name in result.overwritten else 'update':<11}{name}" for name in result.changed))
    print_result(*(f"remove     {name}" for name in result.removed))
    visibility = "private" if result.private else "public"
    repo = f"{'a new' if result.created else 'the'} {visibility} repo, {result.url}"
    if dry_run:
        print_result(f"Dry run: nothing was sent. This would be one commit to {repo}")
    else:
        load_hint = f'Load it with datasets.load_dataset("{result.repo_id}")'
        run_hint = f"Run it with: commandset predict {result.repo_id} 'a command'"
        print_result(f"Pushed one commit to {repo}", run_hint if result.kind == "model" else load_hint)
    if result.created and result.private and result.kind == "dataset":
        print_result("On a free account, a private dataset has no viewer. It can still be loaded.")


def run_export(
    directory: DirectoryArgument,
    format: Annotated[
        str,
        Option(
            "--format",
            metavar="prompt-completion|messages|xlam|bio|onnx",
            help="The layout of a dataset's rows, or onnx for a model.",
            show_default=False,
        ),
    ],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="DIR2", help="A new directory, or a previous export.", show_default=False),
    ],
) -> None:
    """Export a dataset's rows for other trainers, or a model for inference without torch."""
    suppress_library_output()
    with show_progress("Exporting") as progress:
        result = commandset.export(directory, format=format, output=output, progress=progress)
    if result.needs:
        print_result(
            "Exported. To run it anywhere, copy the directory, and then:",
            f"  pip install {' '.join(result.needs)}",
            f"  {shlex.join(['python', str(result.folder / 'run.py'), 'a command'])}",
        )
        return
    print_table(("split", "rows"), result.sizes.items())
    print_result("", *result.notes)
    print_result(f"Exported as {result.format}. Load it with datasets.load_dataset({str(result.folder)!r})")
