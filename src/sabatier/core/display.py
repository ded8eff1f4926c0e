"""The one hook by which a result shows itself in a notebook and hands out its figures."""

from functools import cached_property
from importlib import import_module
from typing import Any


class Displayed:
    """A result that `workflows.display` has a view of."""

    @cached_property
    def figures(self) -> Any:
        """Its matplotlib figures by name, sized for a journal, with their `captions` and `numbers`."""
        return self._view().figures()

    def _repr_html_(self) -> str:
        return str(self._view().html())

    def __repr__(self) -> str:
        return str(self._view().text())

    def _view(self) -> Any:
        # Results of every layer are drawn by `report`, which lies above most of them and is slow to
        # import. So this one call upward is bound by name, when a person first asks to see something.
        return import_module("sabatier.workflows.display").view_of(self)
