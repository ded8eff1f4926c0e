"""Choose the run behind each energy of one catalyst."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sabatier.chemistry.species import BARE
from sabatier.collection.configuration import Configuration
from sabatier.collection.ledger import Ledger
from sabatier.collection.method import Method, differences
from sabatier.collection.run import Run
from sabatier.collection.state import State
from sabatier.collection.surface import Surface

MAGNETIC = 0.5  # μB
MOMENT_JUMP = 3.5  # μB; more than the three unpaired electrons of the most open adsorbate, N
SAME_ON_BOTH_MESHES = 0.05  # eV
_MESH = "k-point mesh"


@dataclass(frozen=True, eq=False)
class Choice:
    """A sound state and its run. `change` is its energy less that of the bare surface."""

    state: State
    run: Run
    change: float


@dataclass(frozen=True, eq=False)
class Catalyst:
    """One row of the table. `choices` lists each species' sound configurations, the best first."""

    name: str
    surface: Surface
    bare: Run
    choices: dict[str, list[Choice]]

    @property
    def best(self) -> dict[str, Choice]:
        return {species: choices[0] for species, choices in self.choices.items()}


def select(name: str | None, surface: Surface, method: Method, ledger: Ledger) -> Catalyst | None:
    """Choose the runs of a surface and its states, and record why each other run lost."""
    for configuration in surface.configurations:
        ledger.identify(configuration.runs, "surface", BARE, name)
        configuration.explain(method, ledger)
    for state in surface.states:
        ledger.identify(
            state.configuration.runs, "adsorbate", state.meant_species, name, state.adsorbate.site
        )
    if (reason := _missing_bare_surface(surface)) or name is None:
        for configuration in (*surface.configurations, *(state.configuration for state in surface.states)):
            ledger.set_aside(configuration.runs, reason or "No run holds an adsorbate on this surface.")
        return None

    sound = _sound_states(surface, method, ledger)
    if (bare := _bare_run(surface, sound, method, ledger)) is None:
        ledger.note("Left out for want of a usable run of the bare surface", name)
        for state in sound:
            reason = f"Its bare surface has no usable run: see {surface.bare.name}."
            ledger.set_aside(state.configuration.runs, reason)
        return None

    choices: dict[str, list[Choice]] = defaultdict(list)
    for state in sound:
        if run := _covered_run(state, bare, method, ledger):
            choices[state.species].append(
                Choice(state, run, run.energy - state.overlay.multiple * bare.energy)
            )
    for species, rivals in choices.items():
        # An energy on another k-point mesh can be lower for that reason alone.
        rivals.sort(key=lambda choice: (len(_unlike(choice.run, choice.state, bare)), choice.change))
        _record(f"{species} on {name}", rivals, bare, ledger)
    return Catalyst(name, surface, bare, dict(choices))


def final_run(runs: Iterable[Run]) -> Run:
    """Among runs of one geometry, a static run comes after the relaxation and is the more exact."""
    return min(runs, key=lambda run: (run.kind != "static", run.energy))


def record_lowest(best: Run, configurations: Iterable[Configuration], ledger: Ledger) -> None:
    """Record that `best` stands for all `configurations` of a bare surface or a molecule."""
    ledger.use(best)
    for configuration in configurations:
        if best in configuration.runs:
            ledger.set_aside(configuration.finished, f"The energy comes from {best.name}.", "superseded")
        else:
            ledger.set_aside(configuration.finished, f"The geometry in {best.name} is used.", "higher")


def _sound_states(surface: Surface, method: Method, ledger: Ledger) -> list[State]:
    sound = []
    for state in surface.states:
        configuration = state.configuration
        for run in configuration.runs:
            ledger[run].remarks = state.remark
        if fault := state.fault:
            ledger.set_aside(configuration.runs, fault)
        else:
            configuration.explain(method, ledger)
            sound.append(state)
    return sound


def _missing_bare_surface(surface: Surface) -> str | None:
    """Without its bare run, *O passes for a surface and *OH for *H. Catch that."""
    stated = (bare.override.species == BARE for bare in surface.configurations)
    if any(stated) or any(state.configuration.override.surface for state in surface.states):
        return None
    if lone := surface.lone_adsorbate():
        return f"No run holds its bare surface: {surface.bare.name} seems to carry {lone} itself."
    return None


def _bare_run(surface: Surface, states: list[State], method: Method, ledger: Ledger) -> Run | None:
    def fit(bare: Run) -> tuple[int, int]:
        """Count the species that can be paired with this run, then those computed just like it."""
        pairs = [
            (s, run) for s in states for run in s.configuration.usable(method) if not _conflicts(run, bare)
        ]
        alike = {state.species for state, run in pairs if not _unlike(run, state, bare)}
        return len({state.species for state, _ in pairs}), len(alike)

    fits = {run: fit(run) for bare in surface.configurations for run in bare.usable(method)}
    if not fits:
        return None
    top = max(fits.values())
    groups = [[run for run in bare.runs if fits.get(run) == top] for bare in surface.configurations]
    best = min((final_run(runs) for runs in groups if runs), key=lambda run: run.energy)
    record_lowest(best, surface.configurations, ledger)
    return best


def _covered_run(state: State, bare: Run, method: Method, ledger: Ledger) -> Run | None:
    runs = []
    for run in state.configuration.usable(method):
        ledger[run].surface = bare.name
        if differing := "; ".join(_conflicts(run, bare)):
            ledger.set_aside([run], f"Its method is not that of its bare surface: {differing}.")
        elif _is_on_another_mesh(run, state, bare) and not state.configuration.override.keep:
            meshes = " against ".join("x".join(map(str, one.kpoints or ())) for one in (run, bare))
            ledger.set_aside([run], f"Its k-point mesh is not that of its bare surface: {meshes}.")
        else:
            runs.append(run)
    if not runs:
        return None
    fewest = min(len(_unlike(run, state, bare)) for run in runs)
    best = final_run(run for run in runs if len(_unlike(run, state, bare)) == fewest)
    ledger.set_aside(set(runs) - {best}, f"The energy comes from {best.name}.", "superseded")
    return best


def _conflicts(run: Run, bare: Run) -> list[str]:
    """Name the differences that forbid a subtraction."""
    found = differences(run.method, bare.method)
    # One adsorbate cannot make a whole slab magnetic, or quench one without spin being allowed to.
    if run.spin_polarized is False and (bare.moment or 0) > MAGNETIC:
        found.append("no spin against a magnetic surface")
    if bare.spin_polarized is False and (run.moment or 0) > MOMENT_JUMP:
        found.append("a magnetic state against no spin")
    return found


def _is_on_another_mesh(run: Run, state: State, bare: Run) -> bool:
    """A whole slab's energy moves by tenths of an eV with the mesh. Only a supercell has to differ.

    The mesh is harmless where a run of the same geometry, on the bare surface's mesh, has the same energy.
    """
    if state.overlay.multiple > 1 or _MESH not in _unlike(run, state, bare):
        return False
    twins = (twin for twin in state.configuration.finished if twin.kpoints == bare.kpoints)
    return not any(abs(twin.energy - run.energy) < SAME_ON_BOTH_MESHES for twin in twins)


def _unlike(run: Run, state: State, bare: Run) -> list[str]:
    """Name the differences that only cost accuracy."""
    found = []
    if run.kpoints and bare.kpoints:
        density = math.prod(run.kpoints) * state.overlay.multiple / math.prod(bare.kpoints)
        if abs(density - 1) > (0.3 if state.overlay.multiple > 1 else 0):
            found.append(_MESH)
    if None not in (run.dipole, bare.dipole) and run.dipole != bare.dipole:
        found.append("dipole correction")
    return found


def _record(subject: str, rivals: list[Choice], bare: Run, ledger: Ledger) -> None:
    best, *others = rivals
    ledger.use(best.run)
    for other in others:
        if (gap := other.change - best.change) >= 0:
            ledger.set_aside([other.run], f"It lies {gap:.3f} eV above {best.run.name}.", "higher")
        else:
            unlike = " and ".join(_unlike(other.run, other.state, bare))
            ledger.set_aside([other.run], f"Its {unlike} is not the bare surface's, unlike {best.run.name}.")
    for setting in _unlike(best.run, best.state, bare):
        ledger.note(f"The {setting} is not that of the bare surface, which costs accuracy", subject)
    if remark := best.state.remark:
        ledger.note("Kept, though not as built", f"{subject} {remark}")
    if best.state.configuration.override.keep:
        ledger.note("Kept unchecked, as the manifest asks", subject)
    if best.run.moment is not None and bare.moment is not None:
        jump = abs(best.run.moment - best.state.overlay.multiple * bare.moment)
        if jump > MOMENT_JUMP:
            ledger.note(
                "The magnetic moment jumps on adsorption; check the spin state", f"{subject} ({jump:.1f} μB)"
            )
