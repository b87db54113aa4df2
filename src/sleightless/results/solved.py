"""What every answer of `exact` and `prove` says of the question and of the search."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .stamp import Stamped
from .tables import fixed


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
        object.__setattr__(self, "parameters", fixed(self.parameters))
