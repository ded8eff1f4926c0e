"""What is timed. Commands and calls run in the folder of their inputs, and write to `out`.

Nothing heavy is imported here, since a peer's process imports this too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import sabatier
from benchmarks.speed import peers

_METALS = """Pt Ni Cu Pd Ag Au Rh Ir Ru Os Co Fe Mn Cr V Ti Sc Y Zr Nb
Mo Tc Hf Ta W Re Zn Cd Hg Al Ga In Tl Sn Pb Bi La"""
_OER = {"reaction": "oer", "energies": "free"}
_OER_OPTIONS = "--reaction oer --energies free"
_NOTHING = "benchmarks.speed.nothing:Nothing"
_ROWS = (100, 10_000, 100_000)


@dataclass(frozen=True)
class Job:
    """Attributes:
    inputs: A function of `benchmarks.speed.inputs`. It takes the size, as the calls do.
    sizes: The last is about ten times the one before.
    command: What follows `sabatier`. `{metals}` stands for those whose alloys have the size.
    """

    command: str
    call: Callable[[int], object] | None = None
    inputs: str = ""
    sizes: tuple[int, ...] = (1,)
    unit: str = ""
    peer: str = ""
    peer_call: Callable[[int], object] | None = None


def metals(surfaces: int) -> list[str]:
    """Return the metals whose ordered alloys have about this many surfaces."""
    return _METALS.split()[: round(1 / 6 + (surfaces / 1.5) ** 0.5)]


def _last_step(name: str) -> object:
    calculation = sabatier.read(name)
    return calculation.energy, calculation.atoms


JOBS = {
    "--help": Job("--help", peer="NumPy's import", peer_call=lambda _: import_module("numpy")),
    "demo": Job("demo --out out"),
    "check": Job(
        f"check table.csv {_OER_OPTIONS}",
        lambda _: sabatier.check("table.csv", **_OER),
        inputs="energies",
        sizes=_ROWS,
        unit="rows",
    ),
    "screen --no-report": Job(
        f"screen table.csv {_OER_OPTIONS} --no-report --out out",
        lambda _: sabatier.screen("table.csv", **_OER).write("out", report=False),
        inputs="energies",
        sizes=_ROWS,
        unit="rows",
        peer="pandas",
        peer_call=lambda _: peers.ranking(),
    ),
    "screen": Job(
        f"screen table.csv {_OER_OPTIONS} --out out",
        lambda _: sabatier.screen("table.csv", **_OER).write("out"),
        inputs="energies",
        sizes=_ROWS,
        unit="rows",
        peer="pandas, matplotlib",
        peer_call=lambda _: peers.ranking(report=True),
    ),
    "volcano": Job(
        f"volcano --scaling table.csv {_OER_OPTIONS} --out out",
        lambda _: sabatier.volcano("table.csv", **_OER).write("out"),
        inputs="scaling",
    ),
    "stability": Job(
        "stability table.csv --potential 0.8 --out out",
        lambda _: sabatier.stability("table.csv", potential=0.8).write("out"),
        inputs="binding_energies",
        sizes=_ROWS,
        unit="rows",
    ),
    "formula": Job(
        "formula table.csv --target y",
        lambda _: sabatier.formula("table.csv", target="y"),
        inputs="law",
        sizes=(200, 2000),
        unit="rows",
        peer="gplearn",
        peer_call=lambda _: peers.formula(),
    ),
    "inspect OUTCAR": Job(
        "inspect OUTCAR",
        lambda _: _last_step("OUTCAR"),
        inputs="outcar",
        sizes=(1, 5, 50),
        unit="MB",
        peer="ASE",
        peer_call=lambda _: peers.last_steps("OUTCAR"),
    ),
    "inspect vasprun.xml": Job(
        "inspect vasprun.xml",
        lambda _: _last_step("vasprun.xml"),
        inputs="vasprun",
        sizes=(1, 5, 50),
        unit="MB",
        peer="ASE",
        peer_call=lambda _: peers.last_steps("vasprun.xml"),
    ),
    "dos vasprun.xml": Job(
        "dos vasprun.xml",
        lambda _: sabatier.read_dos("vasprun.xml"),
        inputs="vasprun_dos",
        sizes=(4, 60, 600),
        unit="sites",
        peer="pymatgen",
        peer_call=lambda _: peers.vasprun_dos(),
    ),
    "dos DOSCAR": Job(
        "dos DOSCAR",
        lambda _: sabatier.read_dos("DOSCAR"),
        inputs="doscar",
        sizes=(4, 60, 600),
        unit="sites",
        peer="ASE",
        peer_call=lambda _: peers.doscar_dos(),
    ),
    "orbital": Job("orbital WAVECAR --bands homo --out out", inputs="wavecar"),
    "collect": Job(
        "collect runs --workers 1 --out out",
        lambda _: sabatier.collect("runs", workers=1).write("out"),
        inputs="tree",
        sizes=(100, 1000),
        unit="runs",
        peer="ASE",
        peer_call=lambda _: peers.last_steps("OUTCAR"),
    ),
    "build alloy": Job(
        "build alloy --metals {metals} --adsorbates O OH OOH --no-sheet --out out",
        lambda size: sabatier.build_alloy(metals(size), adsorbates=["O", "OH", "OOH"]).write(
            "out", sheet=False
        ),
        sizes=(12, 210, 2035),
        unit="surfaces",
        peer="ASE",
        peer_call=lambda size: peers.alloys(metals(size)),
    ),
    "run": Job(
        f"run out --code {_NOTHING} --workers 1",
        lambda _: sabatier.run("out", _NOTHING, workers=1),
        inputs="slabs",
        sizes=(100, 1000),
        unit="runs",
        peer="ASE",
        peer_call=lambda _: peers.relaxations(),
    ),
    "train": Job(
        "train data --target energy --workers 1 --out out",
        lambda _: sabatier.train("data", "energy", workers=1, out="out"),
        inputs="labelled",
        sizes=(100, 1000),
        unit="rows",
        peer="ASE, LightGBM",
        peer_call=lambda _: peers.train(),
    ),
    "evaluate": Job(
        "evaluate data --target energy --workers 1",
        lambda _: sabatier.evaluate("data", "energy", workers=1),
        inputs="labelled",
        sizes=(100, 1000),
        unit="rows",
        peer="ASE, LightGBM",
        peer_call=lambda _: peers.train(folds=5),
    ),
    "predict alloys": Job(
        "predict alloys built --out predicted.csv",
        lambda _: sabatier.predict("alloys", "built", out="predicted.csv"),
        inputs="candidates_and_trees",
        sizes=(12, 117, 1162),
        unit="surfaces",
        peer="ASE, LightGBM",
        peer_call=lambda _: peers.predict(),
    ),
    "predict phonon-centers": Job(
        "predict phonon-centers cell.extxyz --out predicted.csv",
        lambda _: sabatier.predict("phonon-centers", "cell.extxyz", out="predicted.csv"),
        inputs="shaken_crystal",
        sizes=(1000, 10_000),
        unit="atoms",
    ),
    "screen --model": Job(
        "screen built --model alloys --reaction orr --workers 1 --out out",
        lambda _: sabatier.screen("built", model="alloys", reaction="orr", workers=1).write("out"),
        inputs="many_candidates",
        sizes=(210, 2035),
        unit="surfaces",
    ),
    "suggest": Job(
        "suggest built --model alloys --reaction her --workers 1 --out out",
        lambda _: sabatier.suggest("built", model="alloys", reaction="her", workers=1, out="out"),
        inputs="candidates",
        sizes=(117, 1162),
        unit="surfaces",
    ),
    "explain": Job(
        "explain alloy-dos platinum --id Pt-fcc-O --reaction orr --out out",
        lambda _: sabatier.explain("alloy-dos", "platinum", id="Pt-fcc-O", reaction="orr").write("out"),
    ),
}
