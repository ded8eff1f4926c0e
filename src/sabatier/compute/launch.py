"""Start a DFT program in a stage's folder."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from sabatier.compute.stage import Stage
from sabatier.core.errors import InputError

# How a user or a queue ends a job. A shell or mpirun reports a signal as 128 plus its number.
_STOPS = {code for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) for code in (-stop, 128 + stop)}
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class StoppedError(Exception):
    """The program was told to stop, which is no fault of the calculation."""


class FailedError(Exception):
    """The calculation cannot give a result, for the reason in the message."""


def split_command(command: str) -> tuple[str, ...]:
    """Split a command into words as a shell would. No shell ever sees them."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"The command {command!r} cannot be split ({error}). Check its quotes.") from error
    if not words:
        raise InputError('The command is empty. Give one such as --command "mpirun -n 8 vasp_std".')
    # It starts in another folder than this one.
    return tuple(
        str(Path(word).absolute()) if "/" in word and Path(word).is_file() else word for word in words
    )


def need_program(command: Sequence[str], cure: str) -> None:
    if not shutil.which(command[0]):
        raise InputError(f"{command[0]} is not a program on the PATH. {cure}")


def _environment() -> dict[str, str]:
    """Give each library one thread, since more only compete with MPI ranks or other workers.

    A user who sets OMP_NUM_THREADS, as for a hybrid build, gets that many in all of them.
    """
    threads = os.environ.get("OMP_NUM_THREADS") or "1"
    return {**os.environ, **{name: os.environ.get(name) or threads for name in _THREADS}}


def launch(command: Sequence[str], stage: Stage, log: str) -> None:
    """Run `command`, with all that it prints in the file `log`."""
    path = stage.folder / log
    with (
        path.open("wb") as file,
        subprocess.Popen(
            command,
            cwd=stage.folder,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=subprocess.STDOUT,
            env=_environment(),
            pass_fds=stage.locks,
        ) as program,
    ):
        try:
            status = program.wait()
        except BaseException:
            program.terminate()  # killed outright, mpirun would leave its ranks running
            raise
    if status in _STOPS:
        raise StoppedError
    if status:
        ending = f"signal {-status}" if status < 0 else f"status {status}"
        raise FailedError(f"{Path(command[0]).name} ended with {ending}. See {path}.")
