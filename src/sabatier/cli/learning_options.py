"""The options that `train` and `evaluate` share."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from sabatier.cli.options import Many, QueueSettings, Scheduler, Workers
from sabatier.core.errors import InputError


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class LearningOptions:
    target: Many = None
    """One or several columns of the labels, or per-atom arrays; energy_ads if not given."""
    model: str | None = None
    """Such as graph, trees, dos-kernel or site-cgcnn. The default is the best one for this kind of data."""
    seed: int = 0
    """Settles the splits and the fits."""
    preset: str | None = None
    """A named set of the model's settings, such as published."""
    changes: Annotated[list[str] | None, Parameter(name="--set", consume_multiple=True)] = None
    """Settings to change, such as epochs=200."""
    members: int | None = None
    """The size of the ensemble."""
    tune: bool = False
    """Search for better settings first, by Hyperband."""
    trials: int | None = None
    """How many settings to try; 24 if not given. Implies --tune."""
    start: Annotated[str | None, Parameter(name="--from")] = None
    """A model to fine-tune: its folder, or a shipped one's name."""
    descriptors_from: str | None = None
    """A per-site model that predicts each site's descriptors, so that a bare structure is enough."""
    workers: Workers = None
    scheduler: Scheduler = None
    settings: QueueSettings = None

    @contextmanager
    def keywords(self) -> Iterator[dict[str, Any]]:
        """Open the cluster, if one is named, and yield the options as the workflows take them."""
        from sabatier.workflows.engine import engine

        names = ("target", "model", "seed", "preset", "members", "start", "descriptors_from")
        given = {name: getattr(self, name) for name in names}
        given |= {"settings": parsed_settings(self.changes or ()), "tune": self.trials or self.tune}
        with engine(self.scheduler, self.workers, self.settings) as workers:
            yield given | {"workers": workers}


def parsed_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """Read `epochs=200`, `loss=l1` and `window=-8,4`."""
    return {key: _value(text) for key, text in split_pairs(pairs, "--set", "epochs=200").items()}


def split_pairs(pairs: Iterable[str], option: str, example: str) -> dict[str, str]:
    found = {}
    for pair in pairs:
        key, _, text = map(str.strip, pair.partition("="))
        if not key or not text:
            raise InputError(f"{option} {pair} is not KEY=VALUE. Write it like {example}.")
        found[key] = text
    return found


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return [_value(part) for part in text.split(",") if part] if "," in text else text
