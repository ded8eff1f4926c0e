import os
import platform
import subprocess
import sys
import time

from sabatier.core.scratch import ABANDONED_DAYS, scratch_folder

KILLED = """
import os, pathlib, sys
from sabatier.core.scratch import scratch_folder
with scratch_folder(pathlib.Path(sys.argv[1])) as scratch:
    (scratch / "half").touch()
    os._exit(9)
"""


def test_what_a_killed_process_left_is_removed_and_nothing_else(tmp_path):
    (tmp_path / ".sabatier-my-notes").mkdir()
    with scratch_folder(tmp_path) as in_use:
        subprocess.run([sys.executable, "-c", KILLED, tmp_path], check=False)
        assert len(list(tmp_path.glob("*/half"))) == 1
        with scratch_folder(tmp_path / "not" / "yet"):
            pass
        assert {path.name for path in tmp_path.iterdir()} == {in_use.name, ".sabatier-my-notes"}


def test_that_of_another_host_stays_until_it_is_old(tmp_path, monkeypatch):
    with scratch_folder(tmp_path) as theirs:
        monkeypatch.setattr(platform, "node", lambda: "another-node")
        for days, stays in ((ABANDONED_DAYS - 1, True), (ABANDONED_DAYS + 1, False)):
            os.utime(theirs, (0, time.time() - days * 86_400))
            with scratch_folder(tmp_path):
                assert theirs.exists() == stays
