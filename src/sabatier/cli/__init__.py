"""The `sabatier` command. Each subcommand parses its options, calls one workflow and prints."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

from sabatier import InputError, __version__
from sabatier.cli.output import print_error
from sabatier.cli.signals import exit_status, stopping_like_ctrl_c
from sabatier.core.files import require_writable

# Each is defined under this name in the module of this name.
COMMANDS = (
    "demo",
    "check",
    "screen",
    "volcano",
    "stability",
    "formula",
    "inspect",
    "collect",
    "dos",
    "orbital",
    "train",
    "evaluate",
    "predict",
    "explain",
    "build",
    "run",
    "suggest",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
        _collect_garbage_seldom()
    try:
        with stopping_like_ctrl_c():
            _run(arguments)
    except (InputError, CycloptsError) as error:
        print_error(str(error))
    except KeyboardInterrupt as stop:
        print_error(" ".join(["stopped.", *getattr(stop, "__notes__", ["No result is half written."])]))
        return exit_status(stop)
    except MemoryError:
        print_error("out of memory. Split the input, give fewer --workers, or use a machine with more.")
    except OSError as error:
        # A reader that has left, as `head` does, needs no message.
        if not isinstance(error, BrokenPipeError):
            place = f"{error.filename}: " if error.filename else ""
            print_error(f"{place}{error.strerror or error}. Mend that, and give the command again.")
        _flush_or_drop_output()
    else:
        return 0
    return 1


def _collect_garbage_seldom() -> None:
    """Scanning the objects of imported libraries, on the way and at exit, took a third of a short command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _run(arguments: Sequence[str]) -> None:
    command, bound, _ = make_app(arguments).parse_args(arguments, exit_on_error=False, print_error=False)
    if out := bound.arguments.get("out"):
        require_writable(out)
    command(*bound.args, **bound.kwargs)
    print(end="", flush=True)


def _flush_or_drop_output() -> None:
    try:
        print(end="", flush=True)
    except OSError:  # Python would fail again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def make_app(arguments: Sequence[str] = ()) -> App:
    app = App(
        name="sabatier",
        help="From DFT energies to a shortlist of catalysts that you can defend.\n\nExample: sabatier demo",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=()),
    )
    # A command that is named need not wait for the others to load.
    for position, name in enumerate([name for name in arguments[:1] if name in COMMANDS] or COMMANDS):
        app.command(getattr(import_module(f"sabatier.cli.{name}"), name))
        app[name].sort_key = position
    return app
