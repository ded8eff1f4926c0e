"""Every public result shows in a notebook, and hands out its figures."""

import base64
import pickle
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest

import sabatier
from examples.toy_runs import write_tree
from sabatier.electronic import Dos
from sabatier.report.plot import PaperFigure
from sabatier.workflows.display import VIEWS
from tests.report.tables import hydrogen, oxides

EXAMPLES = Path(__file__).parents[2] / "examples"
ODD_NAME = "<img src=x onerror=alert(1)> $\\frac{a$"


class Shown(HTMLParser):
    """The tags, text and images of a result's HTML."""

    def __init__(self, result):
        super().__init__()
        self.tags, self.text, self.images, self.html = [], "", {}, result._repr_html_()
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "img":
            found = dict(attributes)
            self.images[found["alt"]] = base64.b64decode(found["src"].removeprefix("data:image/png;base64,"))

    def handle_data(self, data):
        self.text += data


def flat_band(**options):
    energies = np.linspace(-12, 6, 181)
    return Dos(
        energies, (np.abs(energies + 2) < 2.05)[None, None, None] * 1.0, ("d",), (0,), ("Pt",), **options
    )


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("display")
    write_tree(folder / "runs")
    built = sabatier.build_alloy(["Pt", "Cu"], reaction="her", sites=["hollow"])
    built.write(folder / "built", sheet=False)
    x = np.linspace(1, 2, 30)
    table = pd.DataFrame({"id": [ODD_NAME, *map(str, range(29))], "x": x, "y": 2 * x})
    learning = {"model": "linear", "settings": {"columns": ["x"]}}
    model = sabatier.train(table, "y", **learning)
    return {
        "Audit": sabatier.check(EXAMPLES / "orr.csv", reaction="orr"),
        "Build": built,
        "Calculation": sabatier.read(folder / "runs/Pt/OH"),
        "Collection": sabatier.collect(folder / "runs"),
        "Discovery": sabatier.formula(table[["x", "y"]], target="y", effort=0.1, regression=False, folds=2),
        "Dos": flat_band(),
        "Evaluation": sabatier.evaluate(table, "y", folds=2, intervals=False, **learning),
        "Explanation": sabatier.explain(model, table, id="3"),
        "Model": model,
        "Predictions": model.predict(table),
        "PublishedVolcano": sabatier.volcano(
            EXAMPLES / "oxygen-scaling.csv", reaction="orr", energies="free"
        ),
        "Runs": sabatier.run(folder / "built", "emt", only=["Cu_bare"]),
        "Screening": sabatier.screen(hydrogen({ODD_NAME: 0.0, "Au": 0.4}), reaction="her", energies="free"),
        "Suggestions": sabatier.suggest(folder / "built", reaction="her", count=2, out=folder / "campaign"),
        "Survival": sabatier.stability(pd.DataFrame({"metal": ["Fe", "Ag"], "Ebind": [7.0, 0.5]})),
    }


EXPECTED = {
    "Audit": ("probably split", None),
    "Build": ("Pt_H_fcc-Pt-Pt-Pt", "structures"),
    "Calculation": ("-165.335000 eV", "structures"),
    "Collection": ("Au/OOH-try2", "outcomes"),
    "Discovery": ("y = 2", "parity"),
    "Dos": ("-2.000", "dos"),
    "Evaluation": ("mean (baseline)", "parity"),
    "Explanation": ("Prediction", "importances"),
    "Model": ("Held-out error", "intervals"),
    "Predictions": (ODD_NAME, "predictions"),
    "PublishedVolcano": ("Apex", "volcano-activity"),
    "Runs": ("1 done", "times"),
    "Screening": (f"{ODD_NAME} leads", "free-energy"),
    "Suggestions": ("2 pending", None),
    "Survival": ("1 of 2 catalysts are stable", "lifetime"),
}


@pytest.mark.parametrize("kind", VIEWS)
def test_each_result_shows_its_numbers_and_figures(results, kind):
    result, (text, figure) = results[kind], EXPECTED[kind]
    shown = Shown(result)
    assert type(result).__name__ == kind
    assert text in shown.text
    assert len(repr(result)) < 10_000
    # Users' text makes no tags of its own.
    assert shown.tags.count("img") == len(shown.images) <= 3
    assert "<img src=x" not in shown.html
    if figure:
        assert shown.images[figure].startswith(b"\x89PNG")
        assert all(isinstance(one, PaperFigure) for one in result.figures.values())


def test_a_large_result_stays_small():
    shown = Shown(sabatier.screen(oxides(20_000).assign(note="x" * 500), reaction="orr", energies="free"))
    assert "10 of 20,000 rows" in shown.text
    assert len(shown.html) < 300_000


def test_a_figure_keeps_its_changes_and_the_journals_style(results, tmp_path):
    figures = results["Screening"].figures
    figures["shortlist"].axes[0].set_xlabel("Mine")
    with matplotlib.rc_context({"svg.fonttype": "path", "text.usetex": True}):
        results["Screening"].figures["shortlist"].savefig(tmp_path / "mine.svg")
    assert ">Mine</text>" in (tmp_path / "mine.svg").read_text()
    assert figures.captions["shortlist"].endswith("Corrections: included in the input.")
    assert figures.numbers["shortlist"]["catalyst"].tolist() == [ODD_NAME, "Au"]
    with pytest.raises(KeyError, match="Did you mean shortlist"):
        figures["short-list"]


def test_predictions_are_a_data_frame_like_any_other(results):
    table = results["Predictions"]
    assert type(table.head()) is pd.DataFrame
    changed = pickle.loads(pickle.dumps(table))
    del changed["low"]
    assert "<table" in changed._repr_html_()


def test_what_cannot_be_drawn_says_why(tmp_path):
    assert "Fermi level" in Shown(flat_band(fermi_level=None)).text
    (tmp_path / "OUTCAR").write_bytes(bytes(100))
    assert "damaged" in Shown(sabatier.read(tmp_path)).text


def test_a_real_notebook_shows_results_and_figures_with_no_set_up(tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    cells = [
        "import pandas as pd, sabatier\n"
        "result = sabatier.screen(pd.DataFrame({'catalyst': ['Pt'], 'dG_H': [0.1]}), reaction='her')\n"
        "result",
        "result.diagram()",
        "result.diagram('Pd')",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=300, startup_timeout=300, allow_errors=True).execute(cwd=tmp_path)
    (page,), (figure,), (error,) = (cell.outputs for cell in notebook.cells)
    assert re.search("Pt is the only ranked catalyst.*<table.*<img", page.data["text/html"], re.DOTALL)
    assert "image/png" in figure.data
    assert error.traceback == ["InputError: No catalyst 'Pd' has a route. Choose from: Pt."]
