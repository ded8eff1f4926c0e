"""Let `kill`, a queue's time limit and a closed terminal end a command as tidily as Ctrl-C does."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_STOPS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def stopping_like_ctrl_c() -> Iterator[None]:
    with ExitStack() as restore:
        for number in _STOPS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) == signal.SIG_DFL:  # and not ignored, as under nohup
                restore.callback(signal.signal, number, signal.signal(number, _interrupt))
        yield


def exit_status(stop: KeyboardInterrupt) -> int:
    """Return what a shell reports for a program that the signal has ended."""
    return 128 + next((number for number in _STOPS if number in stop.args), signal.SIGINT)


def _interrupt(number: int, frame: object) -> None:
    raise KeyboardInterrupt(number)
