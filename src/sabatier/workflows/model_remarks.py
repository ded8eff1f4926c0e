"""What the reader of a predicted ranking must know of the model behind it."""

from collections.abc import Sequence

import pandas as pd

from sabatier.chemistry.corrections import built_in_terms
from sabatier.core.errors import InputError, listing
from sabatier.core.words import counted
from sabatier.io.study import Study
from sabatier.screening.findings import Finding, note
from sabatier.workflows.predictor import Predictor


def on_solvent(study: Study, predictor: Predictor, needed: Sequence[str]) -> list[Finding]:
    solvent, is_on = predictor.model.method.get("solvent"), "solvation" in study.settings.terms
    if solvent not in (None, "none"):
        if is_on:
            raise InputError(f"The model's data have a solvent ({solvent}). Leave solvation out of --terms.")
        return []
    lack = f"The model's data {'have' if solvent else 'state'} no solvent"
    bound = [species for species in needed if species in built_in_terms()["solvation"].shifts]
    if is_on or not bound:
        return [note("solvent", f"{lack}{'; a constant term stands in for it' if is_on else ''}.")]
    message = f"{lack}, which would bind {listing(bound)} more strongly; --terms solvation estimates that."
    return [Finding("warning", "solvent", message)]


def description(predictor: Predictor, sites: pd.DataFrame) -> str:
    method = ", ".join(filter(None, map(predictor.model.method.get, ("functional", "code"))))
    return (
        f"The model {predictor.name} ({predictor.model.name}{f', trained on {method}' if method else ''}) "
        f"predicted {counted(len(sites), 'unrelaxed site')}, {(~sites['in_domain']).sum():,} of them outside "
        "its domain. Each adsorbate takes its most stable site."
    )


def on_new_pairs(predictor: Predictor, needed: Sequence[str]) -> list[Finding]:
    """Name the candidates' elements on which the model hardly saw an adsorbate. Those are still ranked."""
    formulas = predictor.catalysts.get("formula", predictor.catalysts["catalyst"])
    elements = set(formulas.astype("str").str.findall("[A-Z][a-z]?").explode())
    findings = []
    for name, strangers in predictor.model.record.targets[0].strangers.items():
        if f"*{name}" in needed and (present := sorted(elements.intersection(strangers))):
            message = (
                f"The model's data hardly have *{name} on {listing(present, 40)}. It is inferred from other "
                "adsorbates there, with a wider interval; compute it before you trust such a leader."
            )
            findings.append(Finding("warning", "model", message))
    return findings
