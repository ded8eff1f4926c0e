"""The d-band line is exact for the planted energies, so every answer is known in closed form."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sabatier
from sabatier.learning.explanations.response import Part, Response, reach
from sabatier.learning.explanations.steering import Path
from tests import planted

ORR = {"reaction": "orr", "shift_step": 0.02}


def limiting_potential(center):
    oh = planted.hydroxyl(center)
    return np.min([4.92 - (oh + 3.2), oh + 3.2 - 2 * oh, 2 * oh - oh, oh], axis=0)


@pytest.fixture(scope="module")
def examples():
    return planted.with_centres()


@pytest.fixture(scope="module")
def line(examples):
    tops = examples[np.flatnonzero(examples.labels["id"].str.contains("top"))]
    return sabatier.train(tops, target="energy", model="band-center", reference=planted.REFERENCE)


def catalyst(examples, name, site="top"):
    return examples[np.flatnonzero(examples.labels["id"].str.startswith(f"{name}-{site}"))]


def test_shifts_and_widths_follow_the_d_band_line(line, examples):
    found = sabatier.explain(line, catalyst(examples, "d-2.5"), id="d-2.5-top-OH")
    shifts = found.shifts.pivot(index="shift", columns="orbital", values="change")
    assert shifts.index.to_numpy() == pytest.approx(np.arange(-200, 201) * 0.005)
    # Raising the band binds more strongly, and one orbital is a fifth of it.
    for orbital, slope in {"all": -0.5, "d": -0.5, "dz2": -0.1, "s": 0, "px": 0}.items():
        assert shifts[orbital].to_numpy() == pytest.approx(slope * shifts.index.to_numpy(), abs=1e-4)
    assert found.widths["change"].abs().max() < 2e-3
    assert found.shifts["spread"].isna().all()
    assert found.orbitals.set_index("orbital")["shift_slope"]["d"] == pytest.approx(-0.5, abs=1e-4)
    electrons = found.shifts.query("orbital == 'd'")["electrons_added"]
    assert electrons.iloc[0] > 0 > electrons.iloc[-1]


@pytest.mark.parametrize(("center", "best_shift"), [(-2.0, -0.52), (-3.2, 0.68)])
def test_the_move_leads_to_the_apex_from_either_side(line, examples, center, best_shift):
    name = f"d{center}"
    found = sabatier.explain(line, catalyst(examples, name), id=f"{name}-top-O", **ORR)
    path = found.potentials.query("orbital == 'd'")
    assert path["limiting_potential"].to_numpy() == pytest.approx(
        limiting_potential(center + path["shift"]), abs=5e-3
    )
    move = found.recommendation
    assert (move.orbital, move.shift) == ("d", pytest.approx(best_shift, abs=0.021))
    assert move.gain == pytest.approx(0.86 - limiting_potential(center), abs=0.01)
    assert f"Move the d states {'up' if best_shift > 0 else 'down'} by" in repr(found)


def test_orbitals_that_do_the_same_are_named_together(line, examples):
    found = sabatier.explain(line, catalyst(examples, "d-2.0"), id="d-2.0-top-O", **ORR)
    steering = found.evidence.steering
    moves = {move.orbital: move for move in steering.moves}
    assert set(steering.twins(moves["dxz"])) == {"dxy", "dyz", "dz2", "dx2-y2"}
    orbitals = replace(
        steering, paths=[path for path in steering.paths if path.gains.part.name[1:] in ("xz", "yz")]
    )
    assert "instead does the same" in repr(
        replace(found, evidence=replace(found.evidence, steering=orbitals))
    )
    assert "instead" not in repr(found)


def test_an_oxidation_gains_by_a_lower_potential(line, examples):
    found = sabatier.explain(line, catalyst(examples, "d-3.5"), id="d-3.5-top-O", **ORR | {"reaction": "oer"})
    # The apex is at *O − *OH = 1.6 eV, and this catalyst has 1.35 eV.
    assert found.recommendation.shift == pytest.approx(-0.5, abs=0.021)
    assert (found.recommendation.limiting_potential, found.recommendation.gain) == pytest.approx(
        (1.6, 0.25), abs=0.01
    )


def test_no_move_is_recommended_outside_the_domain(examples):
    centers = examples.labels["group"].str[1:].astype(float)
    strong = examples[np.flatnonzero((centers >= -2.0) & examples.labels["id"].str.contains("top"))]
    model = sabatier.train(strong, target="energy", model="band-center", reference=planted.REFERENCE)
    found = sabatier.explain(model, catalyst(examples, "d-1.8"), id="d-1.8-top-O", **ORR)
    # The apex lies 0.72 eV down, and the training data end 0.2 eV down.
    assert -0.36 < found.recommendation.shift < -0.2
    assert found.recommendation.at_edge
    assert not found.potentials.query("orbital == 'd' and shift < -0.36")["in_domain"].any()
    outside = sabatier.explain(model, catalyst(examples, "d-4.0"), id="d-4.0-top-O", **ORR)
    assert outside.potentials["gain"].max() > 0.4
    assert outside.recommendation is None


def test_the_adsorbate_moves_to_a_site_that_binds_more_strongly(line, examples):
    rows = catalyst(examples, "d-2.0", site="")
    dos = rows.dos.copy()
    # The bridge has a lower band, and none of it is dz2, so it stays while the top's dz2 falls.
    dos[2:, 4:] = planted.peak(-2.1, 1)
    dos[2:, planted.ORBITALS.index("dz2")] = 0
    found = sabatier.explain(line, replace(rows, dos=dos), id="d-2.0-top-O", **ORR)
    path = found.potentials.query("orbital == 'dz2'")
    expected = planted.hydroxyl(np.maximum(-2 + path["shift"] / 5, -2.1))
    assert path["*OH"].to_numpy() == pytest.approx(expected, abs=1e-3)


def test_a_missing_adsorbate_is_refused_or_estimated(line, examples):
    rows = examples[np.flatnonzero(examples.labels["id"] == "d-2.0-top-OH")]
    with pytest.raises(sabatier.InputError, match=r"\*O\b"):
        sabatier.explain(line, rows, **ORR)
    found = sabatier.explain(line, rows, estimate="*O = 2 *OH", **ORR)
    assert found.potentials["*O"].to_numpy() == pytest.approx(2 * found.potentials["*OH"])
    assert found.recommendation.shift == pytest.approx(-0.52, abs=0.021)


@pytest.mark.parametrize(
    ("second_member", "chemical", "expected"),
    [([2, 1, 0, 0, 0], 0.0, -2), ([-0.1, 1, 0, 0, 0], 0.0, -1), ([2, 1, 0, 0, 0], [2.0, 2.0, 0, 0, 0], None)],
    ids=["agreed", "disputed", "slow"],
)
def test_a_move_needs_every_member_and_no_slow_step(second_member, chemical, expected):
    shifts, gains = np.arange(-2, 3), np.array([[3, 1, 0, 0, 0], second_member])
    response = Response(Part("d", np.arange(5)), shifts, gains, {"in_domain": np.ones(5, bool)})
    columns = {"shift": shifts, "gain": response.change, "chemical_step_energy": chemical}
    move = Path(response, pd.DataFrame(columns).assign(limiting_potential=0, spread=0, limiting_step="")).move
    assert (move and move.shift) == expected


def test_a_stretch_beyond_a_gap_is_not_in_the_domain():
    inside = np.array([1, 0, 1, 1, 1, 0, 1], bool)
    assert np.flatnonzero(reach(inside, 3)).tolist() == [2, 3, 4]
    assert not reach(inside, 1).any()
