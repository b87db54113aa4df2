"""Sampled figures with their 95% intervals."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import Final

TAIL: Final = 0.025  # what a 95% interval leaves out on each side


@dataclass(frozen=True)
class Interval:
    """A sampled figure, and the 95% interval for the true one."""

    value: float
    low: float
    high: float

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True)
class Probability(Interval):
    """The share of runs that had some outcome."""

    @property
    def one_in(self) -> Interval:
        """The N of "1 in N"; infinite for what never came."""
        return Interval(*(1 / p if p else math.inf for p in (self.value, self.high, self.low)))


@functools.lru_cache(maxsize=4096)
def share(hits: int, runs: int) -> Probability:
    """Clopper and Pearson's interval, which keeps its promise for any number of hits, even none."""
    low = beta_quantile(hits, runs - hits + 1, TAIL)
    high = beta_quantile(hits + 1, runs - hits, 1 - TAIL)
    return Probability(hits / runs if runs else math.nan, low, high)


def beta_quantile(a: float, b: float, level: float) -> float:
    """The point below which a beta distribution has `level` of its weight."""
    from scipy.special import betainc, betaincinv

    if a == 0 or b == 0:
        return float(a > 0)
    guess = float(betaincinv(a, b, level))
    if abs(betainc(a, b, guess) - level) < 1e-7:
        return guess
    # SciPy 1.17's inverse is far out for some arguments, such as 1,000 hits in 10**9. Its betainc is sound.
    low, high = 0.0, 1.0
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if betainc(a, b, middle) < level else (low, middle)
    return low if level < 0.5 else high
