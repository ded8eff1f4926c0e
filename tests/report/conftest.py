import re
import shutil
from types import SimpleNamespace

import pytest

import sabatier
from sabatier.workflows.demo import demo

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    demo(folder)
    return folder


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """Screen a table of free energies, write the results, and return their folder."""

    def write(table, reaction, figures=("svg",), **options):
        folder = tmp_path_factory.mktemp("report")
        sabatier.screen(table, reaction=reaction, **{"energies": "free", **options}).write(
            folder, figures=figures
        )
        return folder

    return write


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip(f"needs one of {', '.join(BROWSERS)} on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_report(browser):
    """Open the page in a folder. The test fails if it logs, throws, opens a dialog or asks for anything."""
    context = browser.new_context(offline=True, viewport={"width": 1366, "height": 768})
    seen = SimpleNamespace(noise=[], requests=[])

    def visit(folder):
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happening: seen.noise.append(str(happening)))
        page.on("request", lambda request: seen.requests.append(request.url))
        page.goto((folder / "report.html").as_uri())
        page.locator("#count:not(:empty)").wait_for()
        return page

    yield visit
    context.close()
    # Without a graphics card, Chromium remarks on the speed of WebGL.
    assert [text for text in seen.noise if not re.search("GPU stall|willReadFrequently", text)] == []
    assert [
        url for url in seen.requests if not (url.startswith("file:") and url.endswith("report.html"))
    ] == []
