"""The manual's examples run, its links lead somewhere, and it knows the versions of the formats."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def commands(page):
    for language, text in EXAMPLE.findall(page.read_text()):
        if language == "python":
            yield ["python", "-c", text]
        else:
            lines = text.replace("\\\n", " ").splitlines()
            yield from (shlex.split(line[2:], comments=True) for line in lines if line.startswith("$ "))


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands(page):
        run = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert run.returncode == 0, f"{command}\n{run.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("Study", "io.study"),
        ("Data set", "io.dataset"),
        ("Run folder", "io.dft.record"),
        ("Model folder", "learning.store"),
        ("Campaign", "workflows.campaign.record"),
    ],
)
def test_the_page_of_formats_has_each_version(name, module):
    page = (ROOT / "docs" / "formats.md").read_text()
    [version] = re.findall(rf"^\| \[{name}\].*\| (\d+) \|", page, re.MULTILINE)
    assert int(version) == import_module(f"sabatier.{module}").FORMAT
