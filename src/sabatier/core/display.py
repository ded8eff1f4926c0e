"""The one hook by which a result shows itself in a notebook and hands out its figures."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar


class Displayed:
    """A result that has a view. What draws it lies above most results, so the package supplies that."""

    _view: ClassVar[Callable[["Displayed"], Any]]

    @cached_property
    def figures(self) -> Any:
        """Its matplotlib figures by name, sized for a journal, with their `captions` and `numbers`."""
        return self._view().figures()

    def _repr_html_(self) -> str:
        return str(self._view().html())

    def __repr__(self) -> str:
        return str(self._view().text())
