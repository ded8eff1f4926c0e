import numpy as np
import pytest
from ase import Atoms
from hypothesis import given
from hypothesis import strategies as st

import sabatier
from sabatier.electronic import Bond, Cohp
from sabatier.io.dos import read_cohp
from sabatier.learning.dos.learner import masked_passes
from sabatier.learning.explanations.bonding import adsorbate_bonds, compare
from sabatier.learning.explanations.contributions import contributions
from sabatier.learning.explanations.occlusion import Masks, occlude
from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.sweeps import shift, shift_grid, widen
from tests import planted

MASKS = Masks.along(planted.GRID)
BONDS = tuple(
    Bond(sites, elements, 2.0, (-1.0,))
    for sites, elements in [((0, 1), ("Ni", "O")), ((0, 2), ("Ni", "O")), ((2, 3), ("O", "H"))]
)


@pytest.fixture(scope="module")
def window_probe():
    """A model of the planted window, at a row that it was not trained on."""
    examples = planted.with_window()
    options = {"model": "dos-kernel", "members": 2, "settings": {"steps": 16}}
    model = sabatier.train(examples[np.arange(1, len(examples))], target="energy", **options)
    return Probe(model, model.read(examples)[np.array([0])])


@pytest.fixture(scope="module")
def occluded(window_probe):
    return {response.part.name: response for response in occlude(window_probe, MASKS)}


def test_occlusion_finds_the_planted_window(window_probe, occluded):
    found, energy = occluded["dz2"], window_probe.example.labels["energy"][0]
    assert found.amounts[found.peak] == pytest.approx(np.mean(planted.WINDOW), abs=0.25)
    # The energy is all in that window, so masking it must lower the prediction by about as much.
    assert found.change[found.peak] == pytest.approx(-energy, rel=0.4)
    elsewhere = [found.change[np.abs(found.amounts + 2.5) > 1.5]]
    elsewhere += [occluded[name].change for name in planted.ORBITALS if name != "dz2"]
    assert np.abs(np.concatenate(elsewhere)).max() < 0.2 * energy
    assert contributions(window_probe.model, window_probe.example)[0].index[0] == "dz2"


def test_an_empty_orbital_shows_no_response(window_probe, occluded):
    part = occluded[planted.EMPTY].part
    responses = [occluded[planted.EMPTY], shift(window_probe, part, shift_grid()), widen(window_probe, part)]
    assert not any(response.changes.any() for response in responses)
    assert planted.EMPTY not in contributions(window_probe.model, window_probe.example)[0]


def test_the_map_has_the_values_of_forward_passes(window_probe, occluded):
    model, example = window_probe.model, window_probe.example
    for name in ("all", "p", "dz2"):
        channels = occluded[name].part.channels
        slow = masked_passes(model.learner, model.states, example, channels, MASKS.starts, MASKS.stops)
        assert occluded[name].changes == pytest.approx(
            slow[..., 0] - window_probe.predictions[:, None], abs=1e-3
        )


@given(st.floats(0.001, 7.5), st.floats(0.01, 1))
def test_masks_of_any_width_are_centred_and_leave_no_gap(width, share):
    masks = Masks.along(planted.GRID, width, share * width)
    assert abs(masks.width - max(width, 0.05)) <= 0.025 + 1e-9
    assert (masks.starts[1:] <= masks.stops[:-1]).all()
    assert (masks.starts[0], masks.stops[-1]) == (0, 301)
    for start, stop, center in zip(masks.starts, masks.stops, masks.centers, strict=True):
        assert np.flatnonzero(np.abs(planted.GRID - center) < masks.width / 2).tolist() == [
            *range(start, stop)
        ]


@pytest.mark.parametrize(("center", "sign", "expected"), [(-2.5, 1, 1.0), (-2.5, -1, -1.0), (-5.5, 1, 0.0)])
def test_agreement_with_the_cohp_has_the_sign_of_bonding(occluded, center, sign, expected):
    # The planted states weaken binding, as antibonding ones do, whose COHP is positive.
    curve = sign * planted.peak(center, 0.35)
    cohp = Cohp(BONDS, planted.GRID, np.array([[curve], [0 * curve], [50 * planted.peak(0, 1)]]))
    agreement = compare(occluded["all"], MASKS.width, cohp, [0, 1], "COHPCAR").agreement
    assert agreement.correlation == pytest.approx(expected, abs=0.1 if expected else 0.35)
    assert agreement.size_correlation == pytest.approx(abs(expected), abs=0.1 if expected else 0.35)
    assert abs(agreement.dos_correlation) < 0.6


def test_only_bonds_to_the_adsorbate_count():
    cohp, oxide = Cohp(BONDS, planted.GRID, np.zeros((3, 1, 301))), Atoms("NiOOH", tags=[0, 0, 2, 2])
    assert adsorbate_bonds(cohp, oxide, {"O", "H"}, "COHPCAR") == [1]
    assert adsorbate_bonds(cohp, None, {"O", "H"}, "COHPCAR") == [0, 1]
    with pytest.raises(sabatier.InputError, match="Ni0–O1 is not in this row's structure"):
        adsorbate_bonds(cohp, Atoms("PtOOH", tags=[0, 0, 2, 2]), set(), "COHPCAR")
    with pytest.raises(sabatier.InputError, match="no bond between the adsorbate and the catalyst"):
        adsorbate_bonds(cohp, None, {"C"}, "COHPCAR")


def test_the_sum_over_spins_integrates_to_lobsters_icohp(shared, occluded):
    cohp = read_cohp(shared / "dft/project-oer-ni111/OH/COHP")
    bonding = compare(occluded["all"], 1.0, cohp, adsorbate_bonds(cohp, None, {"O", "H"}, ""), "")
    filled = bonding.energies <= 0
    below_grid = 0.32336 + 0.32452  # the first line of the file
    integral = np.trapezoid(bonding.minus_cohp[filled], bonding.energies[filled])
    assert integral + below_grid == pytest.approx(-cohp.bonds[0].icohp, abs=0.03)
