"""Kruskal's count: two people who start on different cards usually end on the same one."""

from sleightless import JACK, STANDARD, Card, Pile, SleightlessError, chance, choose, procedure, say


def value(card: Card, court: int | None) -> int:
    """How far a key card sends the count."""
    return court if court is not None and card.rank >= JACK else card.rank


def check_set_up(cards: Pile, court: int | None) -> None:
    if len(cards) < 10:
        raise SleightlessError(f"cards holds only {len(cards)}: a count of up to 10 needs 10 cards or more")
    if court is not None and court < 1:
        raise SleightlessError(f"court is {court}: it must be 1 or more, or None for 11, 12 and 13")


@procedure
def kruskal(cards: Pile = STANDARD, court: int | None = 5, magician: int | None = None) -> bool:
    """Kruskal's count: does the magician end on the spectator's secret card?

    The spectator shuffles and thinks of a number from 1 to 10. As the cards are dealt face up, the card at
    that number is the first key card; its value is the count to the next key card, and so on to the end of
    the deck. The magician counts along in the same way from a start of their own, and names their last key
    card. Invented by Martin Kruskal.

    cards: the deck.
    court: what a jack, queen or king counts, or None for 11, 12 and 13.
    magician: the card on which the magician starts, or None for a random one of the first ten.
    """
    check_set_up(cards, court)
    if magician is not None and not 1 <= magician <= len(cards):
        raise SleightlessError(
            f"magician is {magician}: start on a card from 1 to {len(cards)}, or give None"
        )
    deck = cards.shuffled()
    yours = choose(range(1, 11), "Think of a number from 1 to 10")
    mine = chance(range(1, 11)) if magician is None else magician
    say(f"You count to card {yours}; I count to card {mine}.")
    your_key = my_key = 0
    for position, card in enumerate(deck, 1):
        yours, mine = yours - 1, mine - 1
        if yours == 0:
            yours, your_key = value(card, court), position
            say(f"Your key card is the {card.name}: count on {yours}.")
        if mine == 0:
            mine, my_key = value(card, court), position
            say(f"My key card is the {card.name}: count on {mine}.")
    say(f"You ended on card {your_key}, and I on card {my_key}.")
    return your_key == my_key


def last_key(deck: Pile, start: int, court: int | None) -> int:
    """The position of the last key card for someone who starts at this one."""
    key = start
    while key + value(deck.at(key), court) <= len(deck):
        key += value(deck.at(key), court)
    say(f"A start on card {start} ends on card {key}.")
    return key


@procedure
def kruskal_ten(cards: Pile = STANDARD, court: int | None = 5) -> float:
    """Kruskal's count from all ten starts: for what share of pairs does this deck work?

    Shuffle once, and follow the key cards from each of the first ten cards. Of the hundred pairs of starts
    that spectator and magician could have, count those that end on the same card. The mean is the chance
    that the trick works with a random magician, and needs fewer decks than one pair a deck does. The count
    was invented by Martin Kruskal.

    cards: the deck.
    court: what a jack, queen or king counts, or None for 11, 12 and 13.
    """
    check_set_up(cards, court)
    deck = cards.shuffled()
    ends = [last_key(deck, start, court) for start in range(1, 11)]
    together = sum(yours == mine for yours in ends for mine in ends)
    say(f"{together} of the 100 pairs of starts end together.")
    return together / 100
