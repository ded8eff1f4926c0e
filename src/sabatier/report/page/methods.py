"""A methods paragraph that says what was done, and nothing else."""

from importlib.metadata import version

import numpy as np

from sabatier.chemistry.table import Origin
from sabatier.core.words import counted
from sabatier.report.catalysts import Catalysts
from sabatier.report.typography import number, percent, series, typeset
from sabatier.screening.analysis import Analysis
from sabatier.screening.mechanism import NERNST
from sabatier.screening.uncertainty import COVERAGE

VERSION = version("sabatier")


def methods_paragraph(catalysts: Catalysts) -> str:
    analysis = catalysts.analysis
    sentences = [
        *_model(analysis),
        *analysis.review.table.basis.statements,
        *_estimates(analysis),
        *_ranking(catalysts),
        *_uncertainty(analysis),
        *_scaling(analysis),
        *(analysis.stability.statements if analysis.stability.tests else ["Stability was not assessed."]),
    ]
    return typeset(" ".join(sentences))


def _model(analysis: Analysis) -> list[str]:
    mechanism, reaction = analysis.mechanism, analysis.mechanism.reaction
    sentences = [
        f"We screened {counted(len(analysis.review.table.names), 'catalyst')} for {reaction.title} "
        f"({reaction.net.equation}) with sabatier {VERSION}, using the computational hydrogen electrode "
        "(Nørskov et al., J. Phys. Chem. B 108, 17886, 2004).",
        "The limiting potential is the mildest potential, against the reversible hydrogen electrode, at "
        "which no electrochemical step is uphill; the overpotential is its distance from the equilibrium "
        f"potential of {number(mechanism.equilibrium_potential)} V.",
        "Kinetic barriers were not considered.",
    ]
    if len(reaction.routes) > 1:
        sentences.append(
            f"Each catalyst was given the route ({series(reaction.routes, 'or')}) whose worst step is "
            "lowest, among those that its data cover best."
        )
    else:
        sentences.append(f"The route passes through {series(mechanism.species)}.")
    if not mechanism.electrons.all():
        sentences.append(
            "Chemical steps do not move with the potential, and the worst is reported separately."
        )
    if analysis.ph is not None:
        sentences.append(f"At pH {analysis.ph:g}, U(SHE) = U(RHE) - {NERNST * analysis.ph:.3f} V.")
    return sentences


def _estimates(analysis: Analysis) -> list[str]:
    # A finding about rows ends with their names, which a paper has no use for.
    sentences = [
        f"{finding.message.partition(': ')[0]}." if finding.catalysts else finding.message
        for finding in analysis.review.findings
        if finding.topic in ("model", "solvent", "offset", "estimate")
    ]
    if predicted := int(analysis.review.table.predicted.to_numpy().sum()):
        sentences.append(f"A model predicted {predicted:,} of the energies.")
    return sentences


def _ranking(catalysts: Catalysts) -> list[str]:
    analysis = catalysts.analysis
    sentences = ["Catalysts were ranked by overpotential, each on its own energies and not on the volcano."]
    if filtered := len(analysis.review.table.names) - len(catalysts.ranking):
        sentences.append(f"Filters removed {counted(filtered, 'row')}.")
    if apart := len(catalysts.set_apart):
        faults = ["implausible", "incomplete", "repeated", "stalled"]
        faults += ["outside the model's domain"] if catalysts.has_predictions else []
        sentences.append(f"We left {counted(apart, 'row')} unranked as {series(faults, 'or')}.")
    if analysis.rivals:
        sentences.append(
            "Selectivity is the margin in limiting potential over "
            f"{series(rival.reaction.title for rival in analysis.rivals)}"
            f"{', whichever starts first' if len(analysis.rivals) > 1 else ''}."
        )
    return sentences


def _uncertainty(analysis: Analysis) -> list[str]:
    table, species = analysis.review.table, analysis.mechanism.species
    errors, origins = table.uncertainty[species].to_numpy(float), table.origin[species].to_numpy()
    known = table.energies[species].notna().to_numpy() & np.isfinite(errors)
    sizes = []
    for origin in Origin:
        if len(found := errors[known & (origins == origin.value)]):
            ends = dict.fromkeys([number(found.min()), number(found.max())])
            sizes.append(f"{' to '.join(ends)} eV for {origin.name.lower()} energies")
    if not sizes:
        return []
    return [
        f"Independent normal errors, with a standard deviation of {series(sizes)}, were propagated by Latin "
        f"hypercube sampling to a {percent(COVERAGE)} interval and a chance of being in the top ten."
    ]


def _scaling(analysis: Analysis) -> list[str]:
    sentences = []
    if analysis.scaling:
        sentences.append(
            f"Linear scaling relations in {series(analysis.descriptors)} were fitted by least squares, "
            "without implausible rows, and tested by leave-one-out cross-validation."
        )
    if analysis.volcano and analysis.volcano.apex:
        sentences.append("The apex of the volcano was solved exactly, as a linear programme.")
    return sentences
