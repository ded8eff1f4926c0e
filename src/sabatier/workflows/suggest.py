"""`suggest`: one round of a campaign. Take in the results, rank again, and choose what to compute next."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sabatier.compute.folder import digest, lock
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath, output_folder
from sabatier.core.parallel import Progress
from sabatier.core.toml_file import read_toml, validate
from sabatier.io.dataset import LABELS
from sabatier.io.study import FILE_NAME, Settings, file_name
from sabatier.screening.analysis import Analysis
from sabatier.screening.filters import select
from sabatier.workflows.campaign.batch import next_batch
from sabatier.workflows.campaign.belief import Belief
from sabatier.workflows.campaign.folder import KEPT, Campaign
from sabatier.workflows.campaign.outcome import Suggestions
from sabatier.workflows.campaign.ranking import rank
from sabatier.workflows.campaign.record import RECORD, Choices, Record, Standing, Suggestion
from sabatier.workflows.campaign.results import from_runs, from_study
from sabatier.workflows.campaign.start import request_of, start
from sabatier.workflows.candidates import several
from sabatier.workflows.prepare import Wishes
from sabatier.workflows.study import Options

_LOCK = ".campaign.lock"
_MAY_CHANGE = ("where", "terms")


def suggest(
    study: StrPath | None = None,
    *,
    out: StrPath | None = None,
    count: int | None = None,
    top: int | None = None,
    tolerance: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Suggestions:
    """Start a campaign in the folder `out`, or go on with it, so that `count` calculations await `run`.

    `study` is the study.toml of a screen with a model, a folder from `build`, or the campaign itself. The
    `options` are those of `screen`. What is not given stays as it was in the last call.
    """
    if study is not None and Path(study, RECORD).is_file():
        if out is not None and Path(out).resolve() != Path(study).resolve():
            raise InputError(f"{study} is a campaign, which goes on in its own folder. Leave out --out.")
        study, out = None, study
    if study is not None and Path(study, FILE_NAME).is_file() and not Path(study, LABELS).is_file():
        study = Path(study, FILE_NAME)  # the results of a screen
    if out is None:
        raise InputError("Give the campaign a folder, as in --out campaign.")
    given = {"count": count, "top": top, "tolerance": tolerance, "seed": seed}
    given = {name: value for name, value in given.items() if value is not None}
    validate(given, Choices, "options")
    folder = Path(out)
    with _alone_in(folder):
        if (folder / RECORD).exists():
            record = _continued(folder, study, options)
            campaign = Campaign.open(folder, record)
        else:
            campaign, record = start(study, options, folder, workers, progress)
        record = record.model_copy(update={"choices": Choices.model_validate(dict(record.choices) | given)})
        return _advance(campaign, record, workers, progress)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Keep a second call waiting. A campaign that is refused at its start leaves nothing behind."""
    is_new = not (folder / RECORD).exists()
    if is_new and folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} is neither a campaign nor an empty folder. Give --out a new folder.")
    existed = folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with lock(folder / _LOCK):
            try:
                yield
            finally:
                if not existed and not (folder / RECORD).exists():
                    shutil.rmtree(folder)
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: {error.strerror}. No result is lost; mend that, and try again."
        ) from error


def _continued(folder: Path, study: StrPath | None, options: Mapping[str, Any]) -> Record:
    record = Record.read(folder)
    fixed = {name: value for name, value in options.items() if name not in _MAY_CHANGE}
    for name, value in request_of(study, fixed).items():
        if record.request.get(name) != value and not (name == "model" and _kept_model(folder) == value):
            option = name if name == "STUDY" else f"--{name.replace('_', '-')}"
            raise InputError(
                f"The campaign in {folder} began with another {option}. Go on with `sabatier suggest "
                f"{folder}`, or start a new one with another --out."
            )
    changed = {name: several(options[name]) for name in _MAY_CHANGE if options.get(name) is not None}
    filters = {name: list(filter(None, texts)) for name, texts in changed.items()}
    return record.model_copy(update={"filters": record.filters | filters})


def _kept_model(folder: Path) -> str | None:
    """Digest the campaign's model anew, since a later release may read more from the same files."""
    name = read_toml(folder / KEPT / FILE_NAME, Settings).model
    copy = folder / KEPT / file_name(name or "")
    return name and request_of(None, {"model": copy if copy.is_dir() else name})["model"]


def _advance(
    campaign: Campaign, record: Record, workers: int | None, progress: Progress | None
) -> Suggestions:
    earlier, runs = from_study(campaign), from_runs(campaign, workers, progress)
    random = np.random.default_rng(record.choices.seed)
    belief = Belief.of(campaign, record, earlier, runs, random)
    ranked = rank(campaign, record, belief, earlier, runs)
    catalysts = campaign.candidates.catalysts
    passing = catalysts["catalyst"][select(catalysts, Wishes.of(campaign.study).conditions)[0]]
    batch = next_batch(belief, ranked, record.choices, belief.sites["group"].isin(passing).to_numpy(), random)

    analysis = ranked[0] if ranked else None
    number = 1 + max((suggestion.batch for suggestion in record.suggestions), default=0)
    new = [Suggestion(id=name, batch=number, chance=chance, reason=why) for name, chance, why in batch.picks]
    record = record.advanced(_standing(analysis, runs.energies), new)
    result = Suggestions.of(campaign, record, belief, earlier, runs, analysis, batch)
    # The record is replaced in one step, and first. Whatever a kill leaves undone, the next call writes.
    record.write(campaign.folder)
    with output_folder(campaign.folder) as staged:
        result.fill(staged)
        if record.suggestions:
            campaign.write_calculations(staged, [suggestion.id for suggestion in record.suggestions])
    return result


def _standing(analysis: Analysis | None, energies: pd.Series) -> Standing:
    rows = (
        analysis.ranking[["catalyst", "rank", "limiting_potential"]].itertuples(index=False)
        if analysis
        else ()
    )
    places = {
        name: (None if pd.isna(rank) else int(rank), None if pd.isna(u) else round(u, 4))
        for name, rank, u in rows
    }
    return Standing(results=digest(energies.round(4).to_dict()), places=places)
