"""Deals that take a pile and give it back in another order, for which `design.stack` finds the start."""

from sleightless import KING, STANDARD, Pile, SleightlessError, procedure, say

VALUES = "ace two three four five six seven eight nine ten jack queen king"


def duck(cards: Pile, times: int) -> None:
    """Move cards one at a time from the top to the bottom."""
    for _ in range(times):
        cards.tuck(cards.draw())


@procedure
def spelling_deal(cards: Pile = STANDARD[:KING], words: str = VALUES) -> Pile:
    """Spell each word and turn up the next card: in which order do the cards come?

    For each letter of a word, move a card from the top to the bottom. Turn up the next card and put it
    aside, and go on with the next word. The deal is traditional.

    cards: the packet.
    words: one word for each card turned up, with spaces between.
    """
    shown = Pile()
    for letters in [len(word) for word in words.split()]:
        duck(cards, letters)
        shown.append(cards.draw())
        say(f"After {letters} letters: the {shown.bottom.name}.")
    return shown


@procedure
def duck_and_deal(cards: Pile = STANDARD[:KING], under: int = 1) -> Pile:
    """One under, one face up, until none is left: in which order do the cards come?

    Move a card from the top to the bottom, turn up the next and put it aside, and repeat. The deal is
    traditional.

    cards: the packet.
    under: how many cards go under before each that is turned up.
    """
    if under < 0:
        raise SleightlessError(f"under is {under}: it must be 0 or more")
    shown = Pile()
    while cards:
        duck(cards, under)
        shown.append(cards.draw())
        say(f"{under} under, and up comes the {shown.bottom.name}.")
    return shown
