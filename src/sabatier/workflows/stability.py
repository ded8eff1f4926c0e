"""`stability`: whether single atoms sinter or dissolve."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

import pandas as pd

from sabatier.chemistry.table import Basis, Origin
from sabatier.core.display import Displayed
from sabatier.core.errors import InputError, listing, suggest
from sabatier.core.files import StrPath, output_folder
from sabatier.core.json_text import to_json
from sabatier.io.csv_output import write_csv
from sabatier.io.study import Study
from sabatier.io.tables.headers import parse_header
from sabatier.io.tables.sites import catalysts_of_sheet, read_site_sheet, read_sites
from sabatier.screening.filters import parse_condition, refuse_unknown, select
from sabatier.screening.findings import Finding, about_rows
from sabatier.screening.flags import joined
from sabatier.screening.ranking import with_carried
from sabatier.screening.selectivity import BLOCKERS
from sabatier.screening.stability.assessment import Stability, assess
from sabatier.screening.stability.pourbaix import Pourbaix
from sabatier.screening.summary import FORMAT
from sabatier.workflows.prepare import prepare, service_of
from sabatier.workflows.study import OpenStudy, Table, open_study

_DOUBTED = "Implausible adsorption energies take no part in the resting state"


@dataclass(frozen=True, repr=False)
class Survival(Displayed):
    """The result of `stability`. `table` has one catalyst a row, in the input's order.

    `estimated` marks the adsorption energies that were not computed, and `basis` says what they are against.
    """

    table: pd.DataFrame
    stability: Stability
    statements: list[str]
    findings: list[Finding]
    study: Study
    estimated: pd.DataFrame
    basis: Basis | None

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            **asdict(self.stability.service),
            "catalysts": len(self.table),
            "stable": int(self.table["stable"].sum()),
            "statements": self.statements,
            "findings": [asdict(finding) for finding in self.findings],
        }

    def pourbaix(self, catalyst: str) -> Pourbaix:
        """Return the states of one catalyst against potential and pH."""
        names = self.table["catalyst"]
        if not (names == catalyst).any():
            raise InputError(f"There is no catalyst {catalyst!r}. {suggest(catalyst, names)}")
        return self.stability.pourbaix(names.index[names == catalyst][0])

    def write(self, folder: StrPath, *, report: bool = True, figures: Sequence[str] = ("svg",)) -> None:
        """Write `stability.csv`, `summary.json` and the figures into `folder`, whole or not at all."""
        with output_folder(folder, self.study.paths) as staged:
            write_csv(self.table, staged / "stability.csv")
            (staged / "summary.json").write_text(to_json(self.summary) + "\n")
            if report:
                from sabatier.report.sites import Sites
                from sabatier.report.stability import write_stability_figures

                sites = Sites.of_table(self.stability, self.table["catalyst"], self.estimated)
                write_stability_figures(sites, self.basis, staged, figures)


def stability(
    table: Table,
    *,
    temperature: float | None = None,
    lifetime: str | float | None = None,
    cohesive: Literal["computed", "measured"] | None = None,
    potential: float | None = None,
    ph: float | None = None,
    concentration: float | None = None,
    hull_limit: float | None = None,
    energies: str | None = None,
    molecules: Table | None = None,
    where: str | Sequence[str] | None = None,
    sheet: str | None = None,
) -> Survival:
    """Judge the single atoms of a table with the columns `metal`, `Ebind` and, if known, `Ec`.

    The options are those of `sabatier stability`. `lifetime` is in s, or a text such as "12 h".
    """
    study = open_study(
        table,
        {
            "sintering_temperature": temperature,
            "lifetime": lifetime,
            "cohesive": cohesive,
            "potential": potential,
            "ph": ph,
            "concentration": concentration,
            "hull_limit": hull_limit,
            "energies": energies,
            "molecules": molecules,
            "where": where,
            "sheet": sheet,
        },
    )
    if "input" not in study.files:
        raise InputError(f"{table} is a study of a model, and holds no table. Give one with `Ebind`.")
    source, conditions = study.settings.input, [parse_condition(text) for text in study.settings.where]
    cells = read_site_sheet(study.files["input"], study.settings.sheet)
    catalysts = catalysts_of_sheet(cells)
    keep, conditions = select(catalysts, conditions)
    catalysts = catalysts[keep]
    sites = read_sites(source, catalysts, only_metal_binds=True).reset_index(drop=True)
    if "metal" not in sites:
        raise InputError(
            f"{source}: none of {listing(cells.header)} holds the metal's binding energy. Add `Ebind`."
        )
    adsorbed, catalysts = _adsorbed(study, catalysts), catalysts.reset_index(drop=True)

    found = assess(sites, adsorbed.energies, None, service_of(study))
    results = catalysts[["catalyst"]].join(found.table).assign(flags=joined(found.marks, "; "))
    results = with_carried(results, catalysts.drop(columns="metal", errors="ignore"))
    keep, unknown = select(results, conditions)
    refuse_unknown(unknown, results.columns)
    names, basis = results["catalyst"][keep], adsorbed.basis
    doubted = names[adsorbed.doubted.any(axis=1)[keep]]
    findings = [*about_rows("warning", "implausible", _DOUBTED, doubted), *found.findings(names)]
    statements = [*(basis.statements if basis else ()), *found.statements]
    return Survival(results[keep], found, statements, findings, study, adsorbed.estimated, basis)


class _Adsorbed(NamedTuple):
    """Each catalyst's trusted free energies, and marks of those that are estimates or were left out."""

    energies: pd.DataFrame
    estimated: pd.DataFrame
    doubted: pd.DataFrame
    basis: Basis | None


def _adsorbed(study: OpenStudy, catalysts: pd.DataFrame) -> _Adsorbed:
    """Read the adsorption energies as `screen` does, but keep the catalysts that have none."""
    titles = [title for title in catalysts.columns if (h := parse_header(title)) and h.species in BLOCKERS]
    if not catalysts[titles].count().any():
        nothing = pd.DataFrame(index=range(len(catalysts)))
        return _Adsorbed(nothing, nothing, nothing, None)
    prepared = prepare(study)
    table = prepared.review.table
    trusted, given, origin = (
        part.filter(list(BLOCKERS)).set_axis(prepared.rows).reindex(catalysts.index).reset_index(drop=True)
        for part in (prepared.review.trusted, table.energies, table.origin)
    )
    return _Adsorbed(trusted, origin > Origin.COMPUTED, given.notna() & trusted.isna(), table.basis)
