import json
import shutil

import pytest

from sabatier import InputError
from sabatier.core.files import MANIFEST, output_folder


def write(folder, files, inputs=()):
    with output_folder(folder, inputs) as staged:
        for name, text in files.items():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_text(text)


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_second_run_replaces_the_first_and_keeps_other_files(tmp_path):
    out = tmp_path / "deep" / "out"
    write(out, {"a": "1", "figures/b": "1"})
    (out / "notes").write_text("mine")
    write(out, {"a": "2"})
    assert content(out) == {"a": "2", "notes": "mine"}
    assert not (out / "figures").exists()


def test_a_failure_leaves_nothing(tmp_path):
    def fail():
        with output_folder(tmp_path / "deep" / "out") as staged:
            (staged / "a").write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("failing_move", range(1, 7))
def test_a_failure_while_moving_restores_the_first_run(tmp_path, monkeypatch, failing_move):
    write(tmp_path, {"a": "1", "b": "1"})
    moves, move = [], shutil.move

    def flaky(source, target):
        moves.append(source)
        if len(moves) == failing_move:
            raise OSError(28, "No space left on device")
        move(source, target)

    monkeypatch.setattr(shutil, "move", flaky)
    with pytest.raises(InputError, match="No space left"):
        write(tmp_path, {"a": "2", "b": "2"})
    assert content(tmp_path) == {"a": "1", "b": "1"}


def test_somebody_elses_file_is_never_replaced(tmp_path):
    (tmp_path / "a").write_text("mine")
    with pytest.raises(InputError, match="not written by sabatier"):
        write(tmp_path, {"a": "1", "b": "1"})
    assert content(tmp_path) == {"a": "mine"}


def test_an_edited_result_is_never_replaced(tmp_path):
    write(tmp_path, {"a": "1"})
    (tmp_path / "a").write_text("annotated")
    with pytest.raises(InputError, match="edited"):
        write(tmp_path, {"a": "2"})


def test_an_input_is_neither_replaced_nor_removed(tmp_path):
    write(tmp_path, {"a": "1"})
    with pytest.raises(InputError, match="is an input"):
        write(tmp_path, {"a": "2"}, inputs=[tmp_path / "a"])
    write(tmp_path, {"b": "2"}, inputs=[tmp_path / "a"])
    assert content(tmp_path) == {"a": "1", "b": "2"}


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    write(tmp_path / "out", {"a": "1"})
    (tmp_path / "outside").write_text("1")
    manifest = json.loads((tmp_path / "out" / MANIFEST).read_text())
    manifest["files"] |= dict.fromkeys(["../outside", str(tmp_path / "outside")], manifest["files"]["a"])
    (tmp_path / "out" / MANIFEST).write_text(json.dumps(manifest))
    write(tmp_path / "out", {"a": "2"})
    assert (tmp_path / "outside").exists()


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="cannot write"):
        write(tmp_path / "out", {"a": "1"})


@pytest.mark.parametrize("last_move", range(1, 7))
def test_ctrl_c_just_after_a_move_restores_the_first_run(tmp_path, monkeypatch, last_move):
    write(tmp_path, {"a": "1", "b": "1"})
    moves, move = [], shutil.move

    def interrupted(source, target):
        moves.append(move(source, target))
        if len(moves) == last_move:
            raise KeyboardInterrupt

    monkeypatch.setattr(shutil, "move", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, {"a": "2", "b": "2"})
    assert content(tmp_path) == {"a": "1", "b": "1"}
    write(tmp_path, {"a": "3"})  # which takes the manifest of the first run
