"""Running the procedure along a trail, within the budget."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Final

from ...language.errors import OutOfCards, ProcedureError
from ...language.outcomes import ENDLESS, UNFINISHED, Outcome
from ...language.procedures import Procedure
from ..runner import Runner
from ..survey import FAULT, Budget, Spent
from .dealers import TrailDealer
from .repeats import Repeats
from .rewriting import pries, rewrite
from .trail import Strayed

UNWATCHED: Final = 512  # most runs end within this many steps, and pay for no checks
STRIDE: Final = 128


class Follower(Runner):
    """A runner whose long runs heed the budget, and are watched for a state that repeats."""

    def __init__(self, procedure: Procedure, budget: Budget, max_steps: int) -> None:
        super().__init__(procedure, max_steps, rewrite(self._again))
        self.eager = pries(self._reach)
        self.erred = False
        """Some run raised an error other than running out of cards."""
        self.budget: Budget | None = budget
        self._unwatched = min(self._max_steps, UNWATCHED)
        self._repeats: Repeats | None = None

    def follow(self, dealer: TrailDealer) -> Outcome:
        """The run's outcome, which may be FAULT or ENDLESS. If it is UNFINISHED, the trail may say why."""
        self._dealer, self._repeats, dealer.made = dealer, None, 0
        trail = dealer.trail
        try:
            outcome = self.run(dealer)
        except ProcedureError as error:
            if isinstance(error.cause, MemoryError):
                raise Spent("memory") from None
            self.erred |= not isinstance(error.cause, OutOfCards)
            outcome = FAULT
        if trail.halted is None and trail.followed:
            return outcome
        if trail.halted is ENDLESS:
            return ENDLESS
        if isinstance(trail.halted, Spent):
            raise trail.halted
        if trail.halted is None or isinstance(trail.halted, Strayed):
            raise Strayed
        return UNFINISHED

    def _steps(self) -> Iterator[bool]:
        return chain(repeat(True, self._unwatched), self._watched_steps())

    def _watched_steps(self) -> Iterator[bool]:
        """Watching is slow, so it starts afresh at each doubling of the steps and lasts a quarter of that."""
        until = 0
        for done in range(UNWATCHED, self._max_steps, STRIDE):
            try:
                if self.budget:
                    self.budget.check()
            except Spent as spent:
                self._dealer.trail.halt(spent)
            if done.bit_count() == 1:
                self._repeats, until = Repeats(), done + done // 4
            elif done >= until:
                self._repeats = None
            yield from repeat(True, min(STRIDE, self._max_steps - done))

    def _again(self) -> None:
        if self._repeats:
            dealer = self._dealer
            if self._repeats.came_round(sys._getframe(1), (dealer.made, dealer.trail.depth)):
                dealer.trail.halt(ENDLESS)

    def _error(self, cause: BaseException, last: tuple[str, int] | None = None) -> ProcedureError:
        return ProcedureError("")  # wording it could read cards; the witness's replay does that
