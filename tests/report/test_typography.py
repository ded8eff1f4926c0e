import pytest

from sabatier.report.typography import as_html, label, number, percent, printable, series, typeset


@pytest.mark.parametrize(
    ("plain", "printed"),
    [
        ("* + CO2 + H+ + e- -> *COOH", "* + CO₂ + H⁺ + e⁻ → *COOH"),
        ("2 H2O -> O2 + 4 H+ + 4 e-", "2 H₂O → O₂ + 4 H⁺ + 4 e⁻"),
        ("*O + OH- -> *OOH + e-", "*O + OH⁻ → *OOH + e⁻"),
        ("CO3^2- and NH4+", "CO₃²⁻ and NH₄⁺"),
        ("Fe^2+, Ag+, Ru(OH)+ and CuO2^2-", "Fe²⁺, Ag⁺, Ru(OH)⁺ and CuO₂²⁻"),
        ("*OOH - *OH is -0.2 eV", "*OOH − *OH is −0.2 eV"),
        ("two- against four-electron, 2-3 V", "two- against four-electron, 2-3 V"),
    ],
)
def test_equations_and_sentences(plain, printed):
    assert typeset(plain) == printed


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("Cr@g-C3N4", "Cr@g-C₃N₄"),
        ("Ti(SnO2)2(111)-14358", "Ti(SnO₂)₂(111)-14358"),
        ("Pt(111)", "Pt(111)"),
        ("S12", "S12"),
        ("Fe-N2 and Fe-N3 on C126", "Fe-N₂ and Fe-N₃ on C₁₂₆"),
        ("new105", "new105"),
        ("a -> b", "a -> b"),
    ],
)
def test_only_the_formulas_in_a_name_change(name, printed):
    assert label(name) == printed


def test_html_is_escaped_around_its_subscripts():
    assert as_html("<b>CO2</b> & 5") == "&lt;b&gt;CO<sub>2</sub>&lt;/b&gt; &amp; 5"


def test_a_long_name_keeps_both_ends():
    assert printable("start" + "x" * 99 + "end", 10) == "startx…end"


def test_control_characters_are_replaced():
    assert printable("a\0b\nc") == "a\ufffdb c"


def test_numbers():
    values = (-0.361, -0.001, float("nan"), -3e30)
    assert [number(value) for value in values] == ["−0.36", "0.00", "–", "−3.00e+30"]


def test_a_sampled_chance_is_never_certain():
    assert [percent(share)[:-2] for share in (0, 0.5, 1)] == ["< 1", "50", "> 99"]


def test_series():
    assert (series("a"), series("abc", "or")) == ("a", "a, b or c")
