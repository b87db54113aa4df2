"""Effects in which Simon's separation hands out two halves whose power sums agree."""

from typing import NamedTuple

from sleightless import Card, Pile, choose, procedure, say

from .separation import separate


def either_pile(upper: Pile, lower: Pile) -> Pile:
    """Jumble the halves, separate them, and let the spectator have whichever pile they like."""
    packet = upper.shuffled() + lower.shuffled()
    yours, mine = separate(packet)
    if choose(["keep", "swap"], "Keep your pile, or swap it for mine?") == "swap":
        yours, mine = mine, yours
    return yours.hand(len(yours))


def deviation(cards: Pile, sample: bool) -> float:
    """The standard deviation of the values, to four places."""
    mean = sum(card.rank for card in cards) / len(cards)
    squares = sum((card.rank - mean) ** 2 for card in cards)
    spread: float = (squares / (len(cards) - 1 if sample else len(cards))) ** 0.5
    return round(spread, 4)


@procedure
def standard_deviation(
    upper: Pile = Pile("AS 4H 6C 7D"), lower: Pile = Pile("2S 3H 5C 8D"), sample: bool = False
) -> float:
    """A prediction for statisticians: whichever pile is taken, its standard deviation is known.

    Jumble each half of the packet and divide it by Simon's separation. The spectator takes either pile and
    works out the standard deviation of its values. The halves have equal sums and equal sums of squares, so
    it is 2.2913, or 2.6458 on a calculator that divides by n - 1. After Colm Mulcahy's Card Colm column
    "Plurality Events, Standard Deviations and Skewed Perspectives"; the separation is Bill Simon's.

    upper, lower: the two halves.
    sample: divide by n - 1, as for a sample, in place of n.
    """
    prediction = deviation(upper, sample)
    say("Anyone can predict a card. I shall predict how far your cards stray from their average.")
    hand = either_pile(upper, lower)
    found = deviation(hand, sample)
    say(f"You hold {hand}, with a standard deviation of {found}. My prediction says {prediction}.")
    assert found == prediction, "the standard deviation is the one predicted"
    return found


class Cubes(NamedTuple):
    yours: int
    mine: int


def total(cards: Pile, power: int) -> int:
    return sum(int(card.rank**power) for card in cards)


@procedure
def cube_duel(upper: Pile = Pile("AS 4H 6C 7D"), lower: Pile = Pile("2S 3H 5C 8D")) -> Cubes:
    """A wager: a draw on sums, a draw on squares, and the magician wins on cubes.

    Jumble each half of the packet and divide it by Simon's separation. The higher total is to win, but both
    have 18. Square the values to break the tie: both have 102. Cube them, and the magician wins by 672 to
    624. After Colm Mulcahy's Card Colm column "Plurality Events, Standard Deviations and Skewed
    Perspectives"; the separation is Bill Simon's.

    upper, lower: the spectator's half and the magician's.
    """
    say("You shall choose every card for both of us, and the higher total wins.")
    packet = upper.shuffled() + lower.shuffled()
    yours, mine = separate(packet)
    yours, mine = yours.hand(len(yours)), mine.hand(len(mine))
    say(f"You have {total(yours, 1)} and I have {total(mine, 1)}. What are the odds? Let us square them.")
    assert total(yours, 1) == total(mine, 1), "the sums are a draw"
    say(f"You have {total(yours, 2)} and I have {total(mine, 2)}. Cubes, then, for double the stake.")
    assert total(yours, 2) == total(mine, 2), "the squares are a draw"
    say(f"You have {total(yours, 3)} and I have {total(mine, 3)}. And they were all your own choices.")
    assert total(yours, 3) < total(mine, 3), "the magician wins on cubes"
    return Cubes(total(yours, 3), total(mine, 3))


class Totals(NamedTuple):
    values: int
    squares: int
    cubes: int


def signed(card: Card) -> int:
    return -card.rank if card.red else card.rank


def totals(cards: Pile) -> Totals:
    return Totals(
        sum(signed(card) for card in cards),
        sum(signed(card) ** 2 for card in cards),
        sum(signed(card) ** 3 for card in cards),
    )


@procedure
def joker_sixteen(
    upper: Pile = Pile("6H 3D AH - 3S 4C 6S 9C"), lower: Pile = Pile("5D 4H 2D AC 2S 5C 7S 8C")
) -> Totals:
    """Sixteen cards with a joker: three predictions hold for whichever pile is taken.

    Black cards are money in hand, red cards are debts, and the joker is worth nothing. Jumble each half of
    the packet and divide it by Simon's separation. In either pile the values add up to 12, their squares to
    188 and their cubes to 792: the square of a debt is positive, and its cube negative. After Colm Mulcahy's
    Card Colm column "Plurality Events, Standard Deviations and Skewed Perspectives"; the separation is Bill
    Simon's.

    upper, lower: the two halves; "-" is the joker.
    """
    prediction = totals(upper)
    say("Black cards are in credit, red ones in debt, and the joker is worthless. I have three predictions.")
    hand = either_pile(upper, lower)
    found = totals(hand)
    say(f"You hold {hand}. Your balance is {found.values}, and I wrote {prediction.values}.")
    say(f"Square each value: they make {found.squares}, and I wrote {prediction.squares}.")
    say(f"Now the cubes: they make {found.cubes}, and I wrote {prediction.cubes}.")
    assert found == prediction, "all three predictions hold"
    return found
