"""The first screen and the methods paragraph say what is true of the numbers."""

import pandas as pd

import sabatier
from sabatier.report.catalysts import Catalysts
from sabatier.report.page.methods import methods_paragraph
from sabatier.report.page.verdict import verdict_on
from tests.report.tables import hydrogen, nitrides, oxides


def screened(table, reaction, **options):
    return Catalysts(sabatier.screen(table, reaction=reaction, energies="free", **options).analysis)


def cautions(verdict):
    return [remark.text for remark in (*verdict.which, *verdict.how_sure, *verdict.why) if remark.caution]


def test_ties_depend_on_the_stated_error():
    table = hydrogen({"Pt": -0.3, "Ir": 0.4, "Au": 0.9})
    # The leader's interval reaches 1.645 standard deviations.
    assert "1 other ties" in verdict_on(screened(table, "her", uncertainty=0.07)).standing
    assert "no other ties" in verdict_on(screened(table, "her", uncertainty=0.05)).standing


def test_a_flagged_leader_comes_with_the_best_that_has_no_flag():
    verdict = verdict_on(screened(hydrogen({"Y": 0.0, "Pt": -0.1}, OH=[-1.0, 1.0]), "her"))
    assert cautions(verdict)[0] == "At that potential *OH would block the site."
    assert verdict.which[1].text == "Best without a flag: Pt, at rank 2."


def test_a_blocker_that_is_only_an_estimate_is_marked():
    verdict = verdict_on(screened(hydrogen({"Y": 0.0}), "her", estimate="*OH = *H - 1"))
    assert cautions(verdict)[0] == "At that potential *OH (estimated) would block the site."


def test_an_estimate_behind_the_leader_is_a_caution():
    catalysts = screened(oxides().drop(columns="*OOH"), "oer", estimate="*OOH = *OH + 3.2")
    assert "It rests on an estimate of *OOH." in cautions(verdict_on(catalysts))
    paragraph = methods_paragraph(catalysts)
    assert "*OOH is estimated for 12 catalysts as *OOH = *OH + 3.200." in paragraph
    assert "0.15 eV for computed energies and 0.25 eV for estimated energies" in paragraph


def test_a_rival_that_starts_first_is_a_caution():
    table = pd.DataFrame({"catalyst": ["Cu"], "*COOH": [0.9], "*CO": [0.3], "*H": [0.2]})
    assert "It starts 0.70 V after hydrogen evolution." in cautions(verdict_on(screened(table, "co2rr-co")))


def test_a_term_that_unseats_the_leader_is_named_as_switched_on_or_off():
    assert any(
        "loses the lead with solvation" in text for text in cautions(verdict_on(screened(oxides(), "oer")))
    )
    solvated = verdict_on(screened(oxides(), "oer", terms=["solvation"]))
    assert any("without solvation" in text for text in cautions(solvated))


def test_a_leader_above_the_volcano_is_not_sent_to_its_apex():
    table = oxides(40)
    table.loc[0, ["*OH", "*O", "*OOH"]] = [1.0, 2.4, 3.8]
    why = verdict_on(screened(table, "oer", descriptors=["*OH"])).why
    assert why[-1].text.startswith("It beats the")
    assert not any("apex" in remark.text for remark in why)


def test_the_methods_name_only_what_was_done():
    nitrogen = methods_paragraph(screened(nitrides(), "nrr", ph=13))
    assert "(distal or alternating)" in nitrogen
    assert "U(SHE) = U(RHE) − 0.769 V" in nitrogen
    assert not any(word in nitrogen for word in ("scaling", "apex", "Selectivity", "estimated", "unranked"))


def test_the_methods_count_rows_but_list_no_names():
    table = oxides()
    table.loc[3, "*O"], table.loc[5, "*OH"] = None, 3000.0
    paragraph = methods_paragraph(screened(table, "oer"))
    assert "Empty cells of *O are estimated by scaling" in paragraph
    assert "We left 1 row unranked" in paragraph
    assert "oxide-" not in paragraph
