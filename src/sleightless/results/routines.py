"""What was designed: a packet that forces a number, a stack, and a route of moves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..language.cards import Card
from ..language.piles import Pile, frozen
from ..language.procedures import Procedure
from .stamp import Shown

if TYPE_CHECKING:
    from .verdict import Verdict


@dataclass(frozen=True, kw_only=True, repr=False)
class Force(Shown):
    """A packet with which Simon's separation always brings the spectator to `number`."""

    number: int
    black: int | None
    """How many of the spectator's cards are black, if that is forced too."""
    tie: bool
    """Both halves give the same, so the spectator may take either pile."""
    score: str
    """The rule by which the spectator adds up, in words."""
    packet: Pile
    """The top half goes to the spectator."""
    points: tuple[int, ...]
    """What each card of the packet scores."""
    set_up: tuple[str, ...]
    """What to prepare, and what may be jumbled."""
    steps: tuple[str, ...]
    """The performance."""
    prediction: str
    procedure: Procedure = field(compare=False)
    """The routine, ready for `play` and `prove`."""
    verdict: Verdict = field(compare=False)
    """Its proof."""

    @property
    def upper(self) -> Pile:
        return frozen(self.packet[: len(self.packet) // 2])

    @property
    def lower(self) -> Pile:
        return frozen(self.packet[len(self.packet) // 2 :])


@dataclass(frozen=True, kw_only=True, repr=False)
class Stack(Shown, Sequence[Card]):
    """The starting order that makes a procedure end in `target`. It iterates as its cards."""

    name: str
    """The procedure's name."""
    order: Pile
    target: Pile
    sure: Mapping[int, int] = field(hash=False)
    """The starting positions whose cards are sure to arrive, and where. Positions count from 1."""
    together: tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]
    """Groups of starting positions, each with the positions that its cards are sure to fill in some order."""
    chooses: bool
    """The procedure has choices, chances or shuffles. Only `sure` and `together` can then be relied on."""

    def __getitem__(self, index: Any) -> Any:
        return self.order[index]

    def __len__(self) -> int:
        return len(self.order)


@dataclass(frozen=True, kw_only=True, repr=False)
class Route(Shown, Sequence[str]):
    """A shortest sequence of moves. It iterates as their names."""

    moves: tuple[str, ...]
    orders: tuple[Pile, ...]
    """The cards at the start and after each move, as the replay left them."""
    positions: tuple[int, ...]
    """Where the one card that matters lies in each of those, or empty if the whole order matters."""
    allowed: tuple[str, ...]
    """The moves that the search could use."""

    def __getitem__(self, index: Any) -> Any:
        return self.moves[index]

    def __len__(self) -> int:
        return len(self.moves)
