"""The results of a screening as plain data, for `summary.json` and `--json`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from sabatier.chemistry.table import Origin
from sabatier.screening.analysis import Analysis
from sabatier.screening.scaling import Relation

FORMAT = 1
_FIT_FIELDS = ("slopes", "intercept", "r2", "mae", "loo_mae", "loo_rmse", "points", "mixing_ratio", "r2_gain")


def summarise(analysis: Analysis) -> dict[str, Any]:
    mechanism, basis, volcano = analysis.mechanism, analysis.review.table.basis, analysis.volcano
    ranked = int(analysis.ranking["rank"].count())
    return {
        "format": FORMAT,
        "reaction": mechanism.reaction.name,
        "equation": mechanism.reaction.net.equation,
        "routes": {
            name: [step.equation for step in route] for name, route in mechanism.reaction.routes.items()
        },
        "competitors": [rival.reaction.name for rival in analysis.rivals],
        "equilibrium_potential": mechanism.equilibrium_potential,
        "ph": analysis.ph,
        **asdict(basis),
        "catalysts": len(analysis.ranking),
        "ranked": ranked,
        "best": analysis.ranking["catalyst"].iloc[0] if ranked else None,
        "descriptors": analysis.descriptors,
        "descriptor_ranges": {s: [c.min(), c.max()] for s, c in volcano.points.items()}
        if volcano and volcano.points is not None
        else None,
        "scaling": {
            species: fit | {"rests_on_estimates": _rests_on_estimates(analysis, species)}
            for species, fit in scaling_summary(analysis.scaling).items()
        },
        "apex": asdict(volcano.apex) if volcano and volcano.apex else None,
        "stability": {
            "tests": analysis.stability.tests,
            **asdict(analysis.stability.service),
            "statements": analysis.stability.statements,
        },
        "overpotential_limit": analysis.overpotential_limit,
        "sensitivity": [asdict(term) for term in analysis.sensitivity],
        "findings": [asdict(finding) for finding in analysis.findings],
    }


def _rests_on_estimates(analysis: Analysis, species: str) -> bool:
    """A fit to estimates partly repeats the relation that made them, so its errors are too small."""
    relation = analysis.scaling[species]
    origins = analysis.review.table.origin.loc[relation.residuals.index, [species, *relation.slopes]]
    return bool((origins == Origin.ESTIMATED.value).to_numpy().any())


def scaling_summary(relations: Mapping[str, Relation]) -> dict[str, dict[str, Any]]:
    return {
        species: {name: getattr(found, name) for name in _FIT_FIELDS} for species, found in relations.items()
    }
