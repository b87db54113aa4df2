"""Locating one game among a seed's, at the speed of counting.

A table only counts. So a range of games that holds the outcome is halved, and halved again, until its first
such game stands alone. Ranges are judged in order, so the game does not depend on how they were cut.
"""

from __future__ import annotations

import itertools
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from typing import Any, Final, NamedTuple, TypeAlias

from ..language.decisions import Dealer
from ..language.errors import BadInput, ProcedureError
from ..language.outcomes import MAX_OUTCOMES, UNFINISHED, Ending, Outcome, Tally
from ..results.search import Goal
from ..results.tables import is_number, natural_order
from .counting import BLOCK, Table

Test: TypeAlias = Callable[[Tally[int]], bool]

RANGE_SECONDS: Final = 0.02
REPORT_SECONDS: Final = 0.1
EXAMPLES: Final = 1000  # outcomes kept to show what came instead


class Catch(NamedTuple):
    game: int
    outcome: Outcome
    dealer: Dealer


class Findings(NamedTuple):
    """What the first `played` games held."""

    played: int = 0
    unfinished: int = 0
    best: Catch | None = None


class _Look(NamedTuple):
    games: range
    tally: Tally[int]
    catch: Catch | None


def unsteady() -> BadInput:
    return BadInput(
        "a run ended differently when it was played again: a procedure must keep nothing between runs"
    )


class Hunt:
    """Looks for the first game whose tally passes a test, or for the first with the best outcome."""

    def __init__(self, table: Table, wish: Test | Goal, trials: int) -> None:
        self._table, self._wish, self._trials = table, wish, trials
        self._least = self._size = 1 if table.engine == "python" else BLOCK
        self.findings = Findings()  # replaced whole, so that it is true whenever Ctrl-C comes
        self.met: Tally[int] = Tally()

    def go(self, threads: int, progress: Callable[[int], object] | None) -> bool:
        """Search, and say whether `progress` stopped it."""
        report_at = time.perf_counter() + REPORT_SECONDS
        looks = self._here() if self._table.engine == "python" else self._on_threads(threads)
        with closing(looks):
            for look in looks:
                if look:
                    self._take(look)
                if self.findings.played == self._trials or (callable(self._wish) and self.findings.best):
                    break
                if progress and time.perf_counter() >= report_at:
                    if progress(self.findings.played) is True:
                        return True
                    report_at = time.perf_counter() + REPORT_SECONDS
        return False

    def _take(self, look: _Look) -> None:
        if len(self.met) < EXAMPLES:
            self.met.merge(dict(itertools.islice(look.tally.items(), EXAMPLES)))
        _, unfinished, best = self.findings
        if look.catch and self._beats(look.catch.outcome, best):
            best = look.catch
        self.findings = Findings(look.games.stop, unfinished + look.tally.get(UNFINISHED, 0), best)

    def _look(self, games: range) -> _Look:
        began = time.perf_counter()
        try:
            tally = self._table.count(games.start, games.stop)
        except ProcedureError:
            if not callable(self._wish):
                raise
            return _Look(games, Tally(), self._first(games, self._wish))  # it may come before the error
        self._resize(len(games), time.perf_counter() - began, len(tally))
        if callable(self._wish):
            return _Look(games, tally, self._first(games, self._wish) if self._wish(tally) else None)
        leaders = self._leaders(tally)
        if not leaders or not self._beats(leaders[0], self.findings.best):
            return _Look(games, tally, None)
        return _Look(games, tally, self._first(games, lambda part: leaders[0] in part))

    def _first(self, games: range, test: Test) -> Catch:
        """The first of these games to pass the test. If one before it raises an error, that is raised."""
        while len(games) > 1:
            half = len(games) // 2
            try:
                within = test(self._table.count(games.start, games[half]))
            except ProcedureError:
                within = True
            games = games[:half] if within else games[half:]
        if not test(alone := self._table.count(games.start, games.stop)):
            raise unsteady()
        return Catch(games.start, next(iter(alone)), self._table.dealer(games.start))

    def _leaders(self, outcomes: Iterable[Outcome]) -> list[Outcome]:
        """The best of these for the goal, the earlier of equals, in a list; or an empty list.

        Numbers are compared among themselves if there are any. An ending is no size at all.
        """
        values = [outcome for outcome in outcomes if not isinstance(outcome, Ending)]
        best: Any = max if self._wish == "max" else min
        return [best(list(filter(is_number, values)) or values, key=natural_order)] if values else []

    def _beats(self, outcome: Outcome, best: Catch | None) -> bool:
        return best is None or self._leaders([best.outcome, outcome])[0] != best.outcome

    def _resize(self, games: int, seconds: float, outcomes: int) -> None:
        """Aim at RANGE_SECONDS a range, but at far fewer different outcomes than a tally can hold."""
        growth = min(RANGE_SECONDS / max(seconds, RANGE_SECONDS / 8), MAX_OUTCOMES / 8 / outcomes)
        self._size = max(self._least, int(games * growth) // self._least * self._least)

    def _ranges(self) -> Iterator[range]:
        start = 0
        while start < self._trials:
            yield (games := range(start, min(start + self._size, self._trials)))
            start = games.stop

    def _here(self) -> Generator[_Look | None, None, None]:
        yield from map(self._look, self._ranges())

    def _on_threads(self, threads: int) -> Generator[_Look | None, None, None]:
        """The looks in the order of their games, and None now and then while waiting."""
        ranges = self._ranges()
        handed_out: deque[Future[_Look]] = deque()
        with ThreadPoolExecutor(threads, "sleightless") as pool:
            try:
                while True:
                    more = itertools.islice(ranges, 2 * threads - len(handed_out))
                    handed_out.extend(pool.submit(self._look, games) for games in more)
                    ready = wait([handed_out[0]], REPORT_SECONDS).done
                    yield handed_out.popleft().result() if ready else None
            finally:
                self._table.stop()
                pool.shutdown(cancel_futures=True)
