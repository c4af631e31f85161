"""Define the Typer application with its error and SIGINT handling. Commands import lazily to keep `--help` fast."""

import errno
import functools
import gc
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from commandset.cli import dataset_commands, model_commands
from commandset.cli.terminal import print_diagnostic, print_result, redirect_to_devnull
from commandset.errors import InputError, InputErrorGroup
from commandset.utils.resources import set_gc_threshold
from commandset.version import __version__

# Launchers forward SIGINT, so one Ctrl-C may arrive twice. The second signal must not abort the cleanup.
_SIGINT_DEBOUNCE_SECONDS = 1
_COMMANDS: dict[str, Callable[..., None]] = {
    "init": dataset_commands.run_init,
    "show": dataset_commands.run_show,
    "build": dataset_commands.run_build,
    "audit": dataset_commands.run_audit,
    "push": dataset_commands.run_push,
    "export": dataset_commands.run_export,
    "train": model_commands.run_train,
    "evaluate": model_commands.run_evaluate,
    "probes": model_commands.run_probes,
    "predict": model_commands.run_predict,
    "label": model_commands.run_label,
}


@contextmanager
def handle_interrupts() -> Iterator[None]:
    """Convert any exception after SIGINT to `KeyboardInterrupt`, which Typer maps to exit status 130."""
    has_default_handler = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not has_default_handler or threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupt_times: list[float] = []
    previous_hook = sys.unraisablehook

    def handle_sigint(*_: object) -> None:
        if not interrupt_times or time.monotonic() > interrupt_times[-1] + _SIGINT_DEBOUNCE_SECONDS:
            interrupt_times.append(time.monotonic())
            raise KeyboardInterrupt

    def handle_unraisable(unraisable: Any) -> None:
        """Raise SIGINT again if `unraisable` is an interrupt in a finalizer, which Python would print and ignore."""
        if unraisable.exc_type is KeyboardInterrupt:
            interrupt_times.clear()
            threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
        elif not interrupt_times:  # After an interrupt, it comes from a partially initialized object.
            previous_hook(unraisable)

    signal.signal(signal.SIGINT, handle_sigint)
    sys.unraisablehook = handle_unraisable
    try:
        yield
    except Exception as error:
        if interrupt_times:  # For example, an interrupted import raises ImportError.
            raise KeyboardInterrupt from error
        raise
    finally:
        if not interrupt_times:  # After an interrupt, both handlers are needed until the process exits.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            sys.unraisablehook = previous_hook


class _CliCommand(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        """Clear the metavar of flags, for which Typer's help would show `<bool>` as if they took a value."""
        params: list[Any] = super().get_params(ctx)
        for param in params:
            if getattr(param, "is_flag", False):
                param.metavar = ""
        return params


class _CliGroup(TyperGroup, _CliCommand):
    pass


app = typer.Typer(cls=_CliGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print_result(f"commandset {__version__}")
        raise typer.Exit


@app.callback()
def _handle_global_options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Leak-free Hugging Face datasets of robot commands and their tool calls."""


def _format_error(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.errno:
        return str(error)
    hint = " Free some space and try again; no earlier result was changed." if error.errno == errno.ENOSPC else ""
    location = f"{error.filename}: " if error.filename else ""
    return f"{location}{os.strerror(error.errno)}.{hint}"


def _handle_errors(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run_command(**arguments: Any) -> None:
        try:
            with handle_interrupts():
                command(**arguments)
        except BrokenPipeError:
            redirect_to_devnull(sys.stdout)  # The reader, such as `head`, closed the pipe. That is not an error.
        except (InputError, OSError) as exception:
            errors = exception.errors if isinstance(exception, InputErrorGroup) else [exception]
            print_diagnostic(*(f"error: {_format_error(error)}" for error in errors))
            raise typer.Exit(2) from None

    return run_command


for _name, _command in _COMMANDS.items():
    app.command(_name, cls=_CliCommand)(_handle_errors(_command))


@set_gc_threshold()
def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The console's encoding may lack some characters.
    # With a shared allocator, Arrow and NumPy reuse each other's freed memory, which saves memory and time.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Otherwise NumPy's BLAS threads spin for 0.1 s after the import, and slow down the worker threads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    try:
        app(prog_name="commandset")
    finally:
        # Unloading torch is slow, and a SIGINT during that time would print a traceback.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # Freezing skips the final garbage collection. With torch, nanobind would report the frozen objects as leaks.
        if "torch" not in sys.modules:
            gc.freeze()
