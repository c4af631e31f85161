"""Terminal input and output shared by the commands: escaped printing, progress bars and the file-reading options."""

import functools
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

if TYPE_CHECKING:
    from rich.console import Console


def escape_unprintable(text: object) -> str:
    """Escape the control characters in `text`, so that user data cannot control the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(text))


def create_console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def redirect_to_devnull(stream: TextIO) -> None:
    """Discard further writes to `stream` after a broken pipe, as the Python documentation recommends."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def write_line(text: str, stream: TextIO) -> None:
    """Write `text` to `stream`. A broken pipe is ignored, so that the exit status still reflects the result."""
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        redirect_to_devnull(stream)


def print_result(*lines: object) -> None:
    """Print `lines` to standard output."""
    for line in lines:
        write_line(escape_unprintable(line), sys.stdout)


def print_diagnostic(*lines: object) -> None:
    """Print `lines` to standard error."""
    for line in lines:
        write_line(escape_unprintable(line), sys.stderr)


def print_json(result: Any) -> None:
    write_line(json.dumps(result, indent=2), sys.stdout)


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Print `rows` with the first column left-aligned. Unlike a rich table, this never truncates a cell."""
    from rich.cells import cell_len

    lines = [
        [f"{cell:,}" if isinstance(cell, int) else escape_unprintable(cell) for cell in row] for row in (header, *rows)
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        paddings = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [line[0] + paddings[0], *(padding + cell for padding, cell in zip(paddings[1:], line[1:], strict=True))]
        write_line("  ".join(cells).rstrip(), sys.stdout)


@contextmanager
def show_progress(first_stage: str, *, enabled: bool = True) -> Iterator[Callable[[str, float, float | None], None]]:
    """Yield `report_progress(stage, completed, total)`, which draws a bar if `enabled` and stderr is a terminal.

    The bar is indeterminate before the first call and whenever `total` is None.
    """
    if not (enabled and sys.stderr.isatty()):
        yield lambda stage, completed, total: None
        return
    from rich import progress

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.fields[count]}"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    # By default, rich redirects standard output to the progress bar's console.
    with progress.Progress(*columns, console=create_console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(first_stage, total=None, count="")
        task_key: tuple[str, float | None] = (first_stage, None)

        def report_progress(stage: str, completed: float, total: float | None) -> None:
            nonlocal task, task_key
            # rich stops the timer at `total`, but some work always follows a stage's last update.
            clamped = min(completed, 0.999 * total) if total else completed
            # The text after a comma in `stage` is a changing value, such as the loss.
            if task_key != (key := (stage.partition(",")[0], total)):
                bar.remove_task(task)  # rich cannot reset a task's total to None.
                task, task_key = bar.add_task(stage, completed=int(clamped), total=total, count=""), key
            bar.update(task, description=stage, completed=clamped, count=f"{completed:,}" if completed else "")

        yield report_progress


def _create_option(name: str, value_type: Any, help_text: str, flag: str | None = None) -> inspect.Parameter:
    flag = flag or "--" + name.replace("_", "-")
    option = typer.Option(flag, help=help_text, rich_help_panel="Reading data files", show_default=False)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[value_type, option]
    )


_READ_OPTIONS = [
    _create_option("text_column", str | None, "The column that holds the command."),
    _create_option("target_column", str | None, "The column that holds the JSON call."),
    _create_option("tool_column", str | None, "The column that names the tool; other columns are then its arguments."),
    _create_option("messages_column", str | None, "The column that holds chat messages."),
    _create_option("split_column", str | None, "The column that names each row's split."),
    _create_option(
        "ignore_columns", list[str] | None, "A column that is not an argument. Repeatable.", "--ignore-column"
    ),
    _create_option("encoding", str | None, "The encoding of text files, where it is not UTF-8."),
    _create_option("sheet", str | None, "The one sheet of a workbook to read."),
    _create_option(
        "skip_unusable", bool | None, "Skip rows that do not contain a single command, and count them by cause."
    ),
]


def add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the `**read_options` of `command` with one option each. It receives only the options that are set."""

    @functools.wraps(command)
    def run_command(**arguments: Any) -> None:
        unset = {option.name for option in _READ_OPTIONS if not arguments[option.name]}
        command(**{name: value for name, value in arguments.items() if name not in unset})

    parameters = [*list(inspect.signature(command).parameters.values())[:-1], *_READ_OPTIONS]
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command
