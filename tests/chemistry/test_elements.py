import math

import numpy as np
import pytest
from ase.data import atomic_masses, atomic_numbers, chemical_symbols, covalent_radii

from sabatier.chemistry.elements import descriptor_names, element_descriptors, element_properties


def test_iron_has_its_textbook_values():
    assert element_properties("Fe") == pytest.approx(
        {
            "atomic_radius": 1.40,
            "atomic_mass": 55.845,
            "electron_affinity": 0.151,
            "ionization_energy": 7.902,
            "element_work_function": 4.5,
            "electronegativity_allen": 1.80,
            "electronegativity_pauling": 1.8,
            "electronegativity_revised_pauling": 1.83,
            "group_number": 8,
            "period_number": 4,
            "valence_electrons": 8,
            "d_electrons": 6,
        }
    )


def test_the_d_block_has_as_many_valence_electrons_as_its_group_number():
    rows = [element_properties(symbol) for symbol in chemical_symbols[21:31] + chemical_symbols[72:81]]
    assert [row["valence_electrons"] for row in rows] == [row["group_number"] for row in rows]


def test_what_is_not_tabulated_is_nan():
    assert math.isnan(element_properties("O")["element_work_function"])
    assert all(map(math.isnan, element_properties("Og").values()))


def test_descriptors_agree_with_ase_up_to_plutonium():
    number, mass, radius = element_descriptors("atomic_number", "atomic_mass", "covalent_radius")[1:95].T
    assert number.tolist() == list(range(1, 95))
    assert mass == pytest.approx(atomic_masses[1:95], rel=0.002)
    assert radius == pytest.approx(covalent_radii[1:95], abs=0.005)


def test_valence_electrons_are_those_beyond_the_last_noble_gas():
    numbers, nobles = np.arange(1, 95), np.array([0, 2, 10, 18, 36, 54, 86])
    shells = element_descriptors("s_valence", "p_valence", "d_valence", "f_valence")[numbers]
    assert (shells.sum(axis=1) == numbers - nobles[np.searchsorted(nobles, numbers) - 1]).all()


def test_every_element_has_22_finite_descriptors():
    table = element_descriptors()
    assert table.shape == (119, len(descriptor_names())) == (119, 22)
    assert np.isfinite(table).all()
    volume = element_descriptors("volume")[:, 0]
    assert volume[atomic_numbers["Ra"]] == volume[atomic_numbers["Ba"]]
