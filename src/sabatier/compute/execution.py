"""Carry one job through its stages, so that a kill at any moment loses at most the step in hand.

A stage's record is written before the code starts, and replaced when it ends.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from ase import Atoms

from sabatier.compute.folder import BusyError, hold, lock
from sabatier.compute.jobs import Job
from sabatier.compute.launch import FailedError, StoppedError
from sabatier.compute.ledger import UNFINISHED, Ledger, Outcome
from sabatier.compute.settings import OF_STAGE, RunSettings
from sabatier.compute.stage import Code, Stage
from sabatier.core.disk import is_lack_of_room
from sabatier.core.errors import InputError
from sabatier.io.dft.output import CUT_OFF, NO_ENERGY, Kind, Output

CRASHED = "Its worker died each time that it was tried. Give it more memory or time, and --retry."


@dataclass(frozen=True)
class Plan:
    """What all jobs of one call share."""

    root: Path
    code: Code
    settings: RunSettings
    pre_relax: Code | None = None
    inputs_only: bool = False

    def outcome(self, job: Job) -> Outcome:
        return Ledger(job, self.settings).outcome()

    def execute(self, job: Job, *, wait: bool) -> Outcome:
        """Do what is left of a job. Without `wait`, one that another process holds stays pending."""
        with suppress(BusyError, StoppedError), self._locked(job, wait=wait) as locks:
            self._advance(Ledger(job, self.settings), locks)
        return self.outcome(job)

    def tidy(self, job: Job, *, retry: bool) -> bool:
        """Set aside what is out of date, and say whether anything was. `retry` reopens a failure."""
        ledger = Ledger(job, self.settings)
        is_stale = bool(ledger.stale())
        if is_stale or (retry and ledger.outcome().status == "failed"):
            with self._locked(job, wait=True):
                for name in ledger.stale():
                    ledger.set_aside(name)
                for name in job.stages if retry else ():
                    ledger.reopen(name)
        return is_stale

    def give_up(self, job: Job) -> Outcome:
        """Record that a job kills its workers, unless it was only waiting on one that died."""
        ledger = Ledger(job, self.settings)
        with suppress(BusyError), self._locked(job, wait=False):
            name = ledger.outcome().stage
            if name and (begun := ledger.read(name)) and begun.problem == UNFINISHED and begun.atoms:
                left = self._left(Stage(name, job.folder / name, begun.atoms, self.settings))
                ledger.write(name, replace(begun, problem=CRASHED, atoms=_moved(begun.atoms, left.atoms)))
        return ledger.outcome()

    @contextmanager
    def _locked(self, job: Job, *, wait: bool) -> Iterator[tuple[int, int]]:
        with hold(self.root) as method_lock:
            job.folder.mkdir(parents=True, exist_ok=True)
            with lock(job.folder / ".lock", wait=wait) as job_lock:
                yield method_lock, job_lock

    def _advance(self, ledger: Ledger, locks: tuple[int, ...]) -> None:
        for name in ledger.stale():
            ledger.set_aside(name)
        atoms, settings = self.code.ordered(ledger.job.atoms), self.settings.for_role(ledger.job.role)
        for name in ledger.job.stages:
            result = ledger.read(name)
            if result is None and name == "relax":
                for later in OF_STAGE:  # They stand on a geometry that is gone.
                    ledger.set_aside(later)
            if result is None or result.problem == UNFINISHED:
                stage = Stage(name, ledger.job.folder / name, atoms, settings, locks)
                self._attempt(ledger, stage, result)
                result = ledger.read(name)
            if result is None or result.problem:
                return
            atoms = _moved(atoms, result.atoms)

    def _attempt(self, ledger: Ledger, stage: Stage, begun: Output | None) -> None:
        """Start a stage, or continue the one whose record is `begun`."""
        start, began = stage.atoms, time.monotonic()

        def record(output: Output) -> None:
            ledger.write(stage.name, self._judged(ledger.job, stage, start, output), time.monotonic() - began)

        if begun:
            if (left := self._left(stage)).problem != CUT_OFF:
                record(left)  # The program outlived its worker, or the user ran it.
                return
            if self.inputs_only and (stage.folder / "INCAR").exists():
                return  # The user's own job may be running in there.
            if stage.name == "relax":
                stage = replace(stage, atoms=_moved(start, left.atoms or begun.atoms))
        stage.folder.mkdir(exist_ok=True)
        ledger.clear_attempt(stage.name)
        record(Output(stage.folder, problem=UNFINISHED))
        is_fresh = stage.name == "relax" and np.array_equal(stage.atoms.positions, start.positions)
        if output := self._computed(stage, pre_relax=is_fresh):
            record(output)

    def _computed(self, stage: Stage, *, pre_relax: bool) -> Output | None:
        try:
            return self.code.run(self._pre_relaxed(stage) if pre_relax else stage)
        except StoppedError:
            raise
        except Exception as error:  # A calculator may raise anything, and the other jobs must go on.
            if is_lack_of_room(error):
                raise  # no fault of this calculation, and the next would fare no better
            is_ours = isinstance(error, FailedError | InputError)
            problem = str(error) if is_ours else f"{type(error).__name__}: {error}"
            return Output(stage.folder, problem=problem, atoms=self._left(stage).atoms)

    def _left(self, stage: Stage) -> Output:
        """Return what the code's own files hold. Those that a kill damaged hold nothing."""
        with suppress(InputError):
            if found := self.code.earlier(stage):
                return found
        return Output(stage.folder, problem=CUT_OFF)

    def _pre_relaxed(self, stage: Stage) -> Stage:
        """Move the atoms as far as the cheap calculator gets, converged or not."""
        if self.pre_relax is None:
            return stage
        # Hidden, since its energies are those of another method.
        (folder := stage.folder / ".pre-relax").mkdir(exist_ok=True)
        output = self.pre_relax.run(
            replace(stage, folder=folder, settings=RunSettings(fmax=self.settings.fmax))
        )
        return replace(stage, atoms=_moved(stage.atoms, output.atoms if output else None))

    def _judged(self, job: Job, stage: Stage, start: Atoms, output: Output) -> Output:
        """Complete a code's result with what only we know of it."""
        has_energy = output.energy is not None and math.isfinite(output.energy)
        return replace(
            output,
            code=output.code or "unknown",
            kind=self._kind(job, stage),
            problem=output.problem or (None if has_energy else NO_ENERGY),
            atoms=_moved(stage.atoms, output.atoms) if stage.name == "relax" else start,
            # However often it was restarted, so that `collect` sees an adsorbate that moved or split.
            initial_atoms=start,
        )

    def _kind(self, job: Job, stage: Stage) -> Kind:
        if stage.name != "dos":
            return "relaxation" if stage.name == "relax" else "frequencies"
        # `collect` prefers a static run's energy, which is safe only if all energies come from such runs.
        is_extra = "relax" in job.stages or job.role == "approach" or self.settings.dos_kpoints
        return "other" if is_extra else "static"


def _moved(atoms: Atoms, reached: Atoms | None) -> Atoms:
    """Return `atoms` where a relaxation left them, with their tags, moments and constraints."""
    moved: Atoms = atoms.copy()
    if reached is not None:
        # Printed cells are rounded, and one that did not relax must stay that of the other runs.
        if np.abs(reached.cell.array - atoms.cell.array).max() > 1e-4:
            moved.cell = reached.cell
        moved.set_positions(reached.positions, apply_constraint=False)
    return moved
