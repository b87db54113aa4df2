"""An outcome that is asked about, as it was counted."""

from __future__ import annotations

from collections.abc import Iterable

from ..language.cards import Card
from ..language.errors import BadInput, WrongKind
from ..language.outcomes import Outcome, Tally, outcome_of
from ..language.piles import Pile


def asked_outcome(asked: object) -> Outcome:
    try:
        return outcome_of(asked)
    except BadInput:
        raise WrongKind(
            f"{asked!r:.60} is not an outcome: give an int, bool, float, string, card, pile or tuple"
        ) from None


def key_among(name: str, asked: object, outcomes: Iterable[Outcome]) -> Outcome:
    """The key for `asked` among a procedure's outcomes. What could only be answered wrongly is refused."""
    kinds = {type(outcome): outcome for outcome in outcomes}
    if isinstance(asked, str) and str not in kinds:
        asked = Pile(asked) if Pile in kinds else Card(asked) if Card in kinds else asked
    key = asked_outcome(asked)
    for seen in kinds.values():
        pair: Tally[int] = Tally()
        try:
            pair.add(seen, 1)
            pair.add(key, 1)
        except WrongKind:
            raise WrongKind(
                f"{name} returns outcomes like {seen!r}, so it cannot be asked for {asked!r}: "
                "bools and numbers are different outcomes"
            ) from None
    return key
