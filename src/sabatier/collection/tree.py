"""From a tree of runs to its tables: find, read, group, pair, choose, describe."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from sabatier.chemistry.references import STANDARD
from sabatier.chemistry.thermo import TEMPERATURE, harmonic_correction
from sabatier.collection import manifest as manifests
from sabatier.collection.binding import Binding
from sabatier.collection.configuration import Configuration, group_runs
from sabatier.collection.corrections import state_corrections
from sabatier.collection.descriptors import Site, describe
from sabatier.collection.finding import find_runs
from sabatier.collection.ledger import Ledger
from sabatier.collection.manifest import Manifest, read_manifest
from sabatier.collection.method import Method, common_part
from sabatier.collection.method_choice import choose_method, note_mixed_methods
from sabatier.collection.molecules import molecule_table, name_gases, select_gases
from sabatier.collection.names import catalyst_names
from sabatier.collection.pairing import pair
from sabatier.collection.result import Collection
from sabatier.collection.run import Run, read_run
from sabatier.collection.selection import Catalyst, select
from sabatier.collection.site_data import SiteData
from sabatier.collection.surface import Surface
from sabatier.collection.tables import energy_table
from sabatier.collection.training import Training
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress, parallel_map
from sabatier.structures.adsorbate import ADSORBATE_ELEMENTS

LARGEST_GAS = 24  # atoms; a larger molecule, such as a flake of graphene, is a catalyst


def collect_runs(
    root: StrPath,
    *,
    manifest: StrPath | None = None,
    method: Method | None = None,
    temperature: float = TEMPERATURE,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Collection:
    """Recognise the runs under `root` from their structures, and pair them.

    Args:
        root: The top folder.
        manifest: A file that overrules the pairing. The default is collect.toml in `root`, if any.
        method: Use only runs that agree with this, such as another collection's `method`. The
            default is the one that gives the most adsorption energies.
        temperature: Of the corrections from frequency runs, in K.
        workers: The number of processes. The default uses several only for a long job.
        progress: Is called with the steps done and their number, for the runs and then the catalysts.
    """
    root = Path(root)
    harmonic_correction((), temperature)  # refuses a bad temperature before the long part
    runs, rules = _read_tree(root, manifest, workers, progress)
    ledger = Ledger(runs.values())
    configurations = group_runs(list(runs.values()), rules)
    slabs, boxes = _sort_by_shape(configurations, ledger)
    surfaces, gases = pair(slabs, rules), name_gases(boxes, ledger)
    stated = runs[rules.method].method if rules.method else {}
    method = choose_method(surfaces, gases, {**stated, **(method or {})})

    catalysts = _catalysts(surfaces, method, rules, ledger)
    note_mixed_methods(catalysts, ledger)
    corrections = [state_corrections(catalyst, runs, temperature, ledger) for catalyst in catalysts]
    molecules = select_gases(gases, method, runs, temperature, ledger)
    sites = [Site.of(catalyst) for catalyst in catalysts]
    descriptions = list(parallel_map(describe, sites, workers=workers, progress=progress))
    energies = energy_table(catalysts, corrections, descriptions, ledger)
    energies = energies.join(Binding(configurations, method, ledger).table(catalysts))
    site_data = SiteData.of(configurations, surfaces, method, ledger)
    _explain_the_rest(runs.values(), ledger)

    references = {species: gas.run for species, gas in molecules.items()}
    used = [*references.values(), *(c.run for catalyst in catalysts for c in catalyst.best.values())]
    shared = {name: value for run in used for name, value in common_part(run.method).items()}
    return Collection(
        root=root,
        energies=energies,
        molecules=molecule_table(molecules),
        runs=ledger.table(),
        notes=ledger.notes(),
        method=shared,
        temperature=temperature,
        _training=Training(catalysts, descriptions, references),
        _site_data=site_data,
    )


def collect_molecules(
    folder: StrPath, method: Method | None = None, *, temperature: float = TEMPERATURE
) -> Collection:
    """Collect a folder of gas references, keeping those that agree with `method` if it is given.

    The result's `require_molecules` says why a needed one is missing from its `molecules`.
    """
    found = collect_runs(folder, method=method, temperature=temperature)
    if found.molecules.empty:
        found.require_molecules(STANDARD)
        found.require_molecules(found.runs["species"].dropna())
        raise InputError(
            f"{folder} holds no run of a molecule in a box. Give the folder of the gas references."
        )
    return found


def _read_tree(
    root: Path, manifest: StrPath | None, workers: int | None, progress: Progress | None
) -> tuple[dict[str, Run], Manifest]:
    # The workers of a scheduler have another current folder.
    top = root.absolute()
    paths = {name: top / path.relative_to(root) for name, path in find_runs(root).items()}
    path = Path(manifest or root / manifests.NAME)
    rules = read_manifest(path, paths) if manifest or path.exists() else Manifest()
    wanted = [path for name, path in paths.items() if not rules.skips(name)]
    read = parallel_map(partial(read_run, top), wanted, workers=workers, progress=progress)
    runs = {name: Run(name, path, "The manifest skips it.") for name, path in paths.items()}
    runs |= {run.name: run for run in read}
    if rules.method and not runs[rules.method].has_final_energy:
        raise rules.refuse(
            rules.method, "has no final energy, so it cannot set the method. Name another run."
        )
    for name in filter(None, (override.frequencies for override in rules.runs.values())):
        if not runs[name].modes:
            raise rules.refuse(name, "is not a finished frequency run. Name one that is.")
    return runs, rules


def _sort_by_shape(
    configurations: Iterable[Configuration], ledger: Ledger
) -> tuple[list[Configuration], list[Configuration]]:
    """Return the surfaces, bare or covered, and the boxes of gas."""
    slabs, boxes = [], []
    for configuration in configurations:
        atoms = configuration.atoms
        if atoms.pbc.all():
            ledger.identify(configuration.runs, "bulk")
            ledger.set_aside(configuration.runs, "A crystal gives per-atom labels, but no adsorption energy.")
        elif atoms.pbc.any() or configuration.override.species or configuration.override.surface:
            slabs.append(configuration)
        elif len(atoms) <= LARGEST_GAS and ADSORBATE_ELEMENTS.issuperset(atoms.symbols):
            boxes.append(configuration)
        elif len(atoms) == 1:
            ledger.identify(configuration.runs, "atom", atoms.symbols[0])
            ledger.set_aside(configuration.runs, "No single atom is measured against this free atom.")
        else:
            slabs.append(configuration)
    return slabs, boxes


def _catalysts(
    surfaces: Sequence[Surface], method: Method, rules: Manifest, ledger: Ledger
) -> list[Catalyst]:
    """Return a row for each surface that has a usable bare run and was tried with an adsorbate."""
    tried = [surface for surface in surfaces if surface.states]
    names = dict(zip(tried, catalyst_names(tried, rules), strict=True))
    found = (select(names.get(surface), surface, method, ledger) for surface in surfaces)
    return sorted(filter(None, found), key=lambda catalyst: catalyst.name)


def _explain_the_rest(runs: Iterable[Run], ledger: Ledger) -> None:
    for run in runs:
        if run.kind == "frequencies":
            ledger.set_aside([run], "A frequency run gives no energy, and no modes are needed from this one.")
        elif run.kind == "other":
            ledger.set_aside([run], "Dynamics, NEB and runs for the DOS alone give no final energy.")
        elif run.doubt and ledger[run].status == "used":
            ledger.note("Used, though the files cannot confirm convergence", run.name)
