"""Which games a simulation played, what it aimed at, and how its counts stood along the way."""

from __future__ import annotations

import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from ..language.outcomes import Outcome
from .averages import Sample
from .intervals import Interval, Probability, share
from .tables import ReadOnly, is_number

FOLLOWED: Final = 100


@dataclass(frozen=True)
class Games:
    """Games start to stop - 1 of a seed, as one version of the random stream deals them."""

    seed: int
    stream: int
    start: int
    stop: int

    def overlaps(self, other: Games) -> bool:
        """Streams may differ in only some of their deals, so a game's number is what tells."""
        return self.seed == other.seed and max(self.start, other.start) < min(self.stop, other.stop)


@dataclass(frozen=True)
class Aim:
    """The figure that matters most: an outcome's chance or, with None, the mean; and how closely."""

    outcome: Outcome = None
    precision: float | None = None

    def met_by(self, figure: Interval) -> bool:
        return self.precision is not None and reach_of(figure) <= self.precision


def reach_of(figure: Interval) -> float:
    """How far the interval's farther end is from the figure."""
    return max(figure.high - figure.value, figure.value - figure.low)


@dataclass(frozen=True)
class Milestone:
    """The counts after some trials. Of many outcomes it keeps only the commonest, and the mean of all."""

    trials: int
    kept: int
    counts: Mapping[Outcome, int]
    mean_of_all: Interval | None = None

    @classmethod
    def of(cls, counts: Mapping[Outcome, int], trials: int, named: Outcome = None) -> Milestone:
        whole = cls(trials, sum(counts.values()), ReadOnly(counts.items()))
        if len(counts) <= FOLLOWED:
            return whole
        followed = heapq.nlargest(FOLLOWED, counts.items(), key=lambda item: (item[0] == named, item[1]))
        return cls(trials, whole.kept, ReadOnly(followed), whole.mean)

    @property
    def whole(self) -> bool:
        return sum(self.counts.values()) == self.kept

    @property
    def mean(self) -> Interval | None:
        numbers = {outcome: count for outcome, count in self.counts.items() if is_number(outcome)}
        return Sample(numbers).mean() if numbers and self.whole else self.mean_of_all

    def probability(self, outcome: Outcome) -> Probability | None:
        known = self.kept and (outcome in self.counts or self.whole)
        return share(self.counts.get(outcome, 0), self.kept) if known else None
