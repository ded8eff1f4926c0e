from pathlib import Path

import pytest

from sabatier.compute.settings import RunSettings
from sabatier.compute.stage import Stage
from sabatier.workflows.build import build_alloy, build_perovskite, build_single_atom


def totals(built, spin="auto"):
    """Return the total starting moment of each structure on a surface, or None without spin."""
    settings = RunSettings(spin=spin)
    stages = [Stage("relax", Path(), atoms, settings) for atoms in built.structures() if atoms.pbc.any()]
    return [None if stage.moments is None else round(stage.moments.sum(), 6) for stage in stages]


def test_a_radical_on_a_closed_shell_starts_unpaired():
    built = build_single_atom("Zn", size=(3, 3), adsorbates=["H", "O", "O2", "CO"])
    assert totals(built) == [None, 1, 2, 2, None]
    assert totals(built, "always") == [0, 1, 2, 2, 0]
    assert totals(built, "never") == [None] * 5
    assert totals(build_perovskite("SrTiO3", adsorbates="OH")) == [None, 1, None, 1]


def test_the_support_may_make_the_count_odd():
    assert totals(build_single_atom("Zn", "bn", size=(3, 3), adsorbates="CO")) == [1, 1]


def test_a_metal_quenches_what_is_bound_but_not_what_approaches():
    built = build_alloy("Cu", size=(1, 1), sites="top", adsorbates="H", approach=True)
    assert totals(built) == [None, None, *[1] * 6]
    assert totals(built, "always") == [0, *[1] * 7]


def test_a_magnetic_site_keeps_its_own_start():
    assert totals(build_single_atom("Fe", size=(3, 3), adsorbates=["OH", "O"])) == [4, 4, 4]


@pytest.mark.parametrize(("metal", "moment"), [("La", 1), ("Eu", 7), ("Gd", 7), ("Tm", 2), ("Lu", 1)])
def test_a_lanthanide_starts_with_its_f_electrons(metal, moment):
    assert totals(build_single_atom(metal, size=(3, 3))) == [moment]
