"""Whatever ends a command, the user gets one line, and earlier results stay as they were."""

import signal
from pathlib import Path

import pytest

BUILD = ("build", "alloy", "--metals", "Cu", "--adsorbates", "H", "--sites", "top", "--no-sheet")
MID_WRITE = "sabatier.io.dataset.to_json"


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_the_middle_of_a_write(cli, monkeypatch, stop):
    default = signal.default_int_handler if stop == signal.SIGINT else signal.SIG_DFL
    inherited = signal.signal(stop, default)
    cli(*BUILD, "--out", "out")
    before = everything()
    monkeypatch.setattr(MID_WRITE, lambda _: signal.raise_signal(stop))
    result = cli(*BUILD, "--size", "3", "3", "--out", "out")
    assert signal.signal(stop, inherited) == default
    assert (result.status, result.err) == (128 + stop, "sabatier: stopped. No result is half written.\n")
    assert everything() == before


def test_nohup_is_respected(cli, monkeypatch):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    monkeypatch.setattr(MID_WRITE, lambda _: signal.raise_signal(signal.SIGHUP) or "{}")
    status = cli(*BUILD, "--out", "out").status
    signal.signal(signal.SIGHUP, inherited)
    assert status == 0


def test_running_out_of_memory(cli, monkeypatch):
    monkeypatch.setattr(MID_WRITE, lambda _: bytearray(2**62))
    result = cli(*BUILD, "--out", "out")
    assert (result.status, everything()) == (1, {})
    assert result.err.startswith("sabatier: out of memory.")


@pytest.mark.parametrize("command", ["evaluate never-read --target y", "build surface never-read"])
def test_a_place_that_cannot_be_written_is_refused_before_the_work(cli, command):
    Path("file").touch()
    result = cli(*command.split(), "--out", "file/out")
    assert "file/out: cannot write results (Not a directory)" in result.err


def test_a_message_cannot_steer_the_terminal(cli):
    assert "\x1b" not in cli("check", "\x1b[2J.csv").err


def test_a_path_that_the_system_refuses(cli):
    result = cli("check", "a" * 300 + ".csv")
    assert (result.status, "File name too long" in result.err) == (1, True)
