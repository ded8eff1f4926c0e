"""The options that `train` and `evaluate` share."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from sabatier.cli.screening_options import Many
from sabatier.core.errors import InputError


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class LearningOptions:
    target: Many = None
    """One or several columns of the labels, or per-atom arrays; energy_ads if not given."""
    model: str | None = None
    """Such as graph, trees, dosnet or site-painn. The default is the best one for this kind of data."""
    seed: int = 0
    """Settles the splits and the fits."""
    preset: str | None = None
    """A named set of the model's settings, such as published."""
    settings: Annotated[list[str] | None, Parameter(name="--set", consume_multiple=True)] = None
    """Settings to change, such as epochs=200."""
    members: int | None = None
    """The size of the ensemble."""
    tune: bool = False
    """Search for better settings first, by Hyperband."""
    trials: int | None = None
    """How many settings to try; 24 if not given. Implies --tune."""
    start: Annotated[str | None, Parameter(name="--from")] = None
    """A model to fine-tune: its folder, or a shipped one's name."""
    workers: int | None = None
    """The number of processes. The default uses several only for a long job."""

    @property
    def keywords(self) -> dict[str, Any]:
        """As the workflows take them."""
        given = {name: value for name, value in vars(self).items() if name != "trials"}
        return given | {"settings": parsed_settings(self.settings or ()), "tune": self.trials or self.tune}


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
    except ValueError:
        return [_value(part) for part in text.split(",") if part] if "," in text else text
