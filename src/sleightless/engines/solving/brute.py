"""What the solver asks of machine code: how long every case would take, and then all of them."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from ...backends.stream import Misfit
from ...compiler import ir
from ...language.errors import ProcedureError
from ...language.outcomes import FAILED, REJECTED, UNFINISHED, Outcome
from ...language.piles import Pile
from ...language.procedures import Procedure
from ...results.run import Decision
from ..runner import Runner
from ..survey import FAULT, Budget, Spent
from .blocks import TOKEN
from .cases import EveryCase, TooMany, dealing_a_hand
from .machine import End, Machine, Mix, Reveal
from .states import Shuffled, State, all_cards, key_of, serial_of

Witnesses = dict[Outcome, tuple[Decision, ...]]
Refutes = Callable[[set[Outcome]], bool]


class Played(NamedTuple):
    odds: dict[End, Fraction]
    witnesses: Witnesses
    spent: str
    trouble: str


class Brute:
    def __init__(
        self, procedure: Procedure, program: ir.Program, machine: Machine, budget: Budget, max_steps: int
    ) -> None:
        self._procedure, self._budget, self._max_steps = procedure, budget, max_steps
        self._shuffle = _hand_shuffle(program, machine)
        self._cases = self._prepare(1)

    @property
    def seconds(self) -> float:
        return self._cases.seconds if self._cases else math.inf

    def play(self, refutes: Refutes | None) -> Played | None:
        """None if there prove to be more cases than were numbered, or runs that only exploring can see into.

        `seconds` then tells what another try would take.
        """
        cases, spent = self._cases, "time"
        witnesses: Witnesses = {}
        assert cases is not None
        try:
            cases.play(lambda met: UNFINISHED in met or bool(refutes and refutes(met)))
        except Misfit as misfit:
            self._cases = self._prepare(cases.cases * misfit.args[0])
            return None
        except Spent as out:
            spent = out.what
        except ProcedureError as error:
            witnesses[FAULT] = error.run.decisions
        if UNFINISHED in cases.tally:
            self._cases = None
            return None
        if refutes:
            witnesses |= self._witnesses(cases)
        odds = {End(outcome): Fraction(count, cases.size) for outcome, count in cases.tally.items()}
        return Played(odds, witnesses, spent, f"it has {cases.size:.2g} cases, and few are alike")

    def _prepare(self, multiple: int) -> EveryCase | None:
        with suppress(TooMany):
            return EveryCase(self._procedure, self._budget, self._max_steps, self._shuffle, multiple)
        return None

    def _witnesses(self, table: EveryCase) -> Witnesses:
        met = table.first_met
        bad = [outcome for outcome in met if outcome is False or outcome is FAILED]
        others = [outcome for outcome in met if outcome not in bad and outcome is not REJECTED]
        runner, found = Runner(self._procedure, self._max_steps), {}
        for outcome in bad + others[:2]:
            games = met[outcome]
            while len(games) > 1:
                half = games[: len(games) // 2]
                games = half if outcome in table.count(half.start, half.stop) else games[len(half) :]
            found[outcome] = runner.record(table.dealer(games[0])).decisions
        return found


def _hand_shuffle(program: ir.Program, machine: Machine) -> Callable[[Pile], None] | None:
    """A shuffle with one case for each hand, if a hand is all that is ever read of the only shuffle."""
    statements = list(ir.walk(program.code))
    shuffles = [stmt for stmt in statements if isinstance(stmt, ir.Shuffle)]
    loops = [stmt for stmt in statements if isinstance(stmt, ir.Loop)]
    state = machine.start(rename=False)
    if (
        len(shuffles) != 1
        or any(shuffles[0] in ir.walk(loop.body) for loop in loops)
        or not isinstance(state, State)
    ):
        return None
    mix = machine.event(state)
    if not isinstance(mix, Mix) or not isinstance(mix.pool, Shuffled):
        return None
    state = machine.follow(state, mix, None, rename=False)
    if not isinstance(state, State) or not isinstance(hand := machine.event(state), Reveal) or hand.copied:
        return None
    if {key for key in map(key_of, all_cards(state)) if key >= TOKEN} != set(hand.tokens):
        return None
    return dealing_a_hand(sum(mix.pool.counts), tuple(sorted(map(serial_of, hand.tokens))))
