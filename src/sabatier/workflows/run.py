"""Compute the structures of a data set, and continue wherever an earlier call stopped."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from sabatier.compute.calculators import AseCalculator
from sabatier.compute.codes import choose_code
from sabatier.compute.execution import Plan
from sabatier.compute.folder import RUNS, read_method, use_method
from sabatier.compute.jobs import Job, read_jobs
from sabatier.compute.ledger import Outcome
from sabatier.compute.settings import OF_STAGE, RunSettings, StageName, load_settings
from sabatier.core.cluster import cluster
from sabatier.core.display import Displayed
from sabatier.core.errors import InputError, suggest
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress, default_workers, map_long_tasks
from sabatier.core.source import Source
from sabatier.io.dataset import LABELS
from sabatier.io.labels import read_labels
from sabatier.workflows.campaign.record import RECORD
from sabatier.workflows.engine import check_engine

STATUSES = ("done", "failed", "pending")


@dataclass(frozen=True, eq=False, repr=False)
class Runs(Displayed):
    """Where the structures of a data set stand.

    Attributes:
        folder: The tree of runs, which `collect` and `screen` read.
        table: A row for each structure: `id`, `group`, `role`, `status` (done, failed or pending), the
            `stage` that failed or is next, its `problem`, `energy` in eV, `seconds` and `path`.
        stages: The stages that were asked for, with those that they need.
        reused: How many structures were done before this call.
        outdated: How many had results of an earlier structure or other settings, now set aside.
    """

    folder: Path
    table: pd.DataFrame
    stages: tuple[StageName, ...]
    reused: int
    outdated: int

    def summary(self) -> dict[str, Any]:
        counts = {status: int((self.table["status"] == status).sum()) for status in STATUSES}
        return {**counts, "reused": self.reused, "outdated": self.outdated, "stages": self.stages}


def run(
    folder: StrPath,
    code: str,
    *,
    stages: Collection[str] = ("relax",),
    settings: StrPath | Mapping[str, Any] | None = None,
    preset: str | None = None,
    command: str | None = None,
    potentials: StrPath | None = None,
    pre_relax: str | None = None,
    only: Collection[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    inputs_only: bool = False,
    retry: bool = False,
    switch: bool = False,
    progress: Progress | None = None,
) -> Runs:
    """Compute what `build` wrote into `folder`. Nothing that is finished is repeated.

    The arguments are the options of `sabatier run`, and `settings` may also be a mapping. A failed
    calculation raises nothing: it is a row of the result's `table`.
    """
    root, chosen = Path(folder).resolve(), load_settings(settings, preset)
    program = choose_code(code, command, potentials, inputs_only=inputs_only)
    if (root / RECORD).is_file() and not (root / LABELS).exists():  # a campaign that asks for nothing
        return Runs(root / RUNS, _table({}, root), (), 0, 0)
    if not isinstance(program, AseCalculator) and _needs_dipole_correction(root, chosen):
        chosen = chosen.model_copy(update={"dipole": True})
    plan = Plan(root, program, chosen, AseCalculator(pre_relax) if pre_relax else None, inputs_only)
    names = _stages(root, code, [stages] if isinstance(stages, str) else stages, switch)
    _check(plan, names, workers, scheduler)
    jobs = read_jobs(root, names, [only] if isinstance(only, str) else only)
    elements = sorted({symbol for job in jobs for symbol in job.atoms.symbols.species()})
    method = {**program.method(chosen, elements), "fmax": chosen.fmax if "relax" in names else "unrelaxed"}

    # A command or a calculator usually fills the machine by itself.
    fills_machine = command is not None or inputs_only or isinstance(program, AseCalculator)
    count = workers or (1 if fills_machine or scheduler else default_workers())
    try:
        with use_method(root, method, switch=switch):
            outdated = sum(plan.tidy(job, retry=retry) for job in jobs)
            outcomes = {job: plan.outcome(job) for job in jobs}
            reused = sum(outcome.status == "done" for outcome in outcomes.values())
            _finish(plan, outcomes, scheduler, count, progress)
    except OSError as error:
        raise InputError(
            f"{error.filename or root}: cannot write ({error.strerror}). Finished runs are kept; "
            "mend that, and run again."
        ) from error
    return Runs(root / RUNS, _table(outcomes, root), names, reused, outdated)


def _needs_dipole_correction(root: Path, settings: RunSettings) -> bool:
    """Slabs that were built by termination have unlike faces. Runs that began without it stay so."""
    if "dipole" in settings.model_fields_set or (read_method(root / RUNS) or {}).get("dipole") is False:
        return False
    return (root / LABELS).is_file() and "termination" in read_labels(Source.read(root / LABELS))


def _stages(root: Path, code: str, asked: Collection[str], switch: bool) -> tuple[StageName, ...]:
    """Put the stages in order, after a relaxation unless only the DOS of unrelaxed structures is meant."""
    for name in asked or [""]:
        if name not in OF_STAGE:
            raise InputError(f"There is no stage {name!r}. {suggest(name, OF_STAGE)}")
    earlier = read_method(root / RUNS) or {}
    is_relaxed = not switch and earlier.get("code") == code and earlier.get("fmax") != "unrelaxed"
    wanted = {*asked, "relax"} if is_relaxed or "frequencies" in asked else asked
    return tuple(name for name in OF_STAGE if name in wanted)


def _check(plan: Plan, stages: Sequence[StageName], workers: int | None, scheduler: str | None) -> None:
    check_engine(scheduler, workers)
    if "dos" in stages and isinstance(plan.code, AseCalculator):
        raise InputError(
            f"{plan.code.name} gives no projected DOS. Use gpaw, espresso or vasp for that stage."
        )
    if plan.pre_relax and "relax" not in stages:
        raise InputError("--pre-relax comes before a relaxation. Add the stage relax.")
    if scheduler is None:  # Otherwise only the workers need the programs.
        for code in filter(None, (plan.code, plan.pre_relax)):
            code.check_program()


def _finish(
    plan: Plan, outcomes: dict[Job, Outcome], scheduler: str | None, workers: int, progress: Progress | None
) -> None:
    """Bring `outcomes` up to date by doing all that is pending."""

    def pending() -> list[Job]:
        return [job for job, outcome in outcomes.items() if outcome.status == "pending"]

    settled = len(outcomes) - len(pending())
    with ExitStack() as stack:
        client = None
        if pending() and (scheduler or min(workers, len(pending())) > 1):
            client = stack.enter_context(
                cluster(scheduler, min(workers, len(pending())), plan.settings.queue)
            )
        # The first pass leaves what another process holds, so that two drivers share the work.
        for wait in (False, True):
            for job, outcome in map_long_tasks(partial(plan.execute, wait=wait), pending(), client):
                outcomes[job] = outcome or plan.give_up(job)
                settled += outcomes[job].status != "pending"
                if progress:
                    progress(settled, len(outcomes))


def _table(outcomes: Mapping[Job, Outcome], root: Path) -> pd.DataFrame:
    rows = [
        {"id": job.id, "group": job.group, "role": job.role, **asdict(outcome)}
        | {"path": job.folder.relative_to(root).as_posix()}
        for job, outcome in outcomes.items()
    ]
    return pd.DataFrame(rows, columns=["id", "group", "role", *asdict(Outcome("done")), "path"])
