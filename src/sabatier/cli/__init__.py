"""The `sabatier` command. Each subcommand parses its options, calls one workflow and prints."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

from sabatier import InputError, __version__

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
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        _app(arguments)(arguments, exit_on_error=False, print_error=False)
        print(end="", flush=True)
    except (InputError, CycloptsError) as error:
        print(f"sabatier: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:  # while commands load; cyclopts ends a running one in the same way
        return 130
    except OSError as error:
        # A reader that has left, as `head` does, needs no message.
        if not isinstance(error, BrokenPipeError):
            print(f"sabatier: {error}", file=sys.stderr)
        # Python would fail again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _app(arguments: Sequence[str]) -> App:
    app = App(
        name="sabatier",
        help="From DFT energies to a shortlist of catalysts that you can defend.\n\nExample: sabatier demo",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    # A command that is named need not wait for the others to load.
    for position, name in enumerate([name for name in arguments[:1] if name in COMMANDS] or COMMANDS):
        app.command(getattr(import_module(f"sabatier.cli.{name}"), name))
        app[name].sort_key = position
    return app
