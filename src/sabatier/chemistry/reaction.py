"""A reaction as its routes of steps, read from TOML."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pydantic import Field

from sabatier.chemistry.equation import Step, combine, parse_step
from sabatier.chemistry.species import BARE, adsorbate_name, composition, is_adsorbate, species_name
from sabatier.core.errors import InputError, listing, suggest
from sabatier.core.source import Source
from sabatier.core.toml_file import Strict, read_toml

_FOLDER = Path(__file__).with_name("data") / "reactions"
BUILT_IN = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))
MAX_STEPS = 30
MAX_ROUTES = 50

Route = tuple[Step, ...]


class _ReactionFile(Strict):
    format: int = Field(1, ge=1, le=1)
    name: str | None = None
    title: str | None = None
    steps: list[str] = Field([], max_length=MAX_STEPS)
    routes: dict[str, list[str]] = Field({}, max_length=MAX_ROUTES)
    optional: list[str] = Field([])
    competitors: list[str] = Field([])
    references: list[str] = Field([])
    molecules: dict[str, float] = Field({})


@dataclass(frozen=True)
class Reaction:
    """Routes that all add up to one net equation.

    `references` are molecules for elements other than H, O, C and N. `molecules` gives free
    energies, in eV against the references, of species that are not built in.
    """

    name: str
    title: str
    routes: Mapping[str, Route]
    optional: tuple[str, ...]
    competitors: tuple[str, ...]
    references: tuple[str, ...]
    molecules: Mapping[str, float]

    @property
    def net(self) -> Step:
        return combine(next(iter(self.routes.values())))

    @property
    def adsorbates(self) -> list[str]:
        return adsorbates_of(tuple(step for route in self.routes.values() for step in route))

    @property
    def rivals(self) -> list["Reaction"]:
        return list(map(built_in_reaction, self.competitors))

    def covered_by(self, available: Collection[str]) -> "Reaction":
        """Keep the routes that `available` adsorbates cover, which may be none."""
        routes = self._without_absent_options(available).items()
        return replace(self, routes={name: r for name, r in routes if set(adsorbates_of(r)) <= {*available}})

    def lacking(self, available: Collection[str]) -> list[str]:
        """Name the fewest adsorbates that would complete a route."""
        routes = self._without_absent_options(available).values()
        return min(([s for s in adsorbates_of(route) if s not in available] for route in routes), key=len)

    def _without_absent_options(self, available: Collection[str]) -> dict[str, Route]:
        present = [species for species in self.optional if species in available]
        absent = set(self.optional) - set(present)
        # Tables often have one column for N2, however it lies. To skip it would flatter the other routes.
        isomers = {old: new for old in absent for new in present if composition(old) == composition(new)}
        return {
            name: _joined([_renamed(step, isomers) for step in route], absent)
            for name, route in self.routes.items()
        }


def _renamed(step: Step, names: Mapping[str, str]) -> Step:
    if names.keys().isdisjoint(step.amounts):
        return step
    return combine([Step("", {names.get(species, species): n}) for species, n in step.amounts.items()])


def _joined(steps: list[Step], absent: set[str]) -> Route:
    """Make one step of those before and after each `absent` adsorbate."""
    merged: list[Step] = []
    for step in steps:
        joins = merged and absent.intersection(merged[-1].adsorbates, step.adsorbates)
        merged.append(combine([merged.pop(), step]) if joins else step)
    return tuple(merged)


def adsorbates_of(route: Route) -> list[str]:
    return list(dict.fromkeys(species for step in route for species in step.adsorbates))


@cache
def built_in_reaction(name: str) -> Reaction:
    if name.lower() not in BUILT_IN:
        raise InputError(f"There is no reaction {name!r}. {suggest(name, BUILT_IN)} Or give a .toml file.")
    return read_reaction(Source.read(_FOLDER / f"{name.lower()}.toml"))


def read_reaction(source: Source) -> Reaction:
    file = read_toml(source, _ReactionFile)
    name = file.name or Path(source.name).stem
    try:
        routes = {
            label: _route([*file.steps, *steps], f"route {label}, " if file.routes else "")
            for label, steps in (file.routes or {"direct": []}).items()
        }
        if len({frozenset(combine(route).amounts.items()) for route in routes.values()}) > 1:
            raise InputError("the routes add up to different reactions. Give each product its own file.")
        return Reaction(
            name=name,
            title=file.title or name,
            routes=routes,
            optional=tuple(map(adsorbate_name, file.optional)),
            competitors=_competitors(file.competitors),
            references=tuple(map(species_name, file.references)),
            molecules={species_name(species): energy for species, energy in file.molecules.items()},
        )
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error


def _route(equations: list[str], where: str) -> Route:
    if not 0 < len(equations) <= MAX_STEPS:
        raise InputError(f'{where}give 1 to {MAX_STEPS} equations, as in steps = ["* + H+ + e- -> *H", ...].')
    steps = []
    for number, equation in enumerate(equations, 1):
        try:
            steps.append(parse_step(equation))
        except InputError as error:
            raise InputError(f"{where}step {number} ({equation}): {error}") from error
    if left := [species for species in combine(steps).amounts if is_adsorbate(species) or species == BARE]:
        raise InputError(f"{where}the steps make or use up {listing(left)}. Close the cycle.")
    if len({step.electrons > 0 for step in steps if step.electrons}) != 1:
        raise InputError(f"{where}steps must transfer electrons (e-), and all in the same direction.")
    if not adsorbates_of(tuple(steps)):
        raise InputError(f"{where}no step involves an adsorbate. Mark adsorbates with a star, as in *OH.")
    return tuple(steps)


def _competitors(names: list[str]) -> tuple[str, ...]:
    for name in names:
        if name.lower() not in BUILT_IN:
            raise InputError(f"the competitor {name!r} is not a built-in reaction. {suggest(name, BUILT_IN)}")
    return tuple(name.lower() for name in names)
