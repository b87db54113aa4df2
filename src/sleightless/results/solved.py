"""What every answer of `exact` and `prove` says of the question and of the search."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..language.piles import Pile, frozen
from ..language.procedures import own_copy
from .stamp import Stamped
from .tables import ReadOnly


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Solved(Stamped):
    name: str
    """The procedure's name."""
    rules: str
    """Its docstring."""
    parameters: Mapping[str, Any]
    chooses: bool
    """The procedure has free choices. Any probability takes them as uniform."""
    method: str
    """How the runs were searched, in plain words."""
    states: int
    """The states or cases visited."""
    seconds: float

    def __post_init__(self) -> None:
        values = ((k, frozen(v) if isinstance(v, Pile) else own_copy(v)) for k, v in self.parameters.items())
        object.__setattr__(self, "parameters", ReadOnly(values))

    def __repr__(self) -> str:
        from ..views.show import text_of

        return text_of(self)
