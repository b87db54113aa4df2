"""Games for one player, who has nothing to decide."""

from sleightless import STANDARD, Pile, procedure, say


@procedure
def one_handed(cards: Pile = STANDARD) -> int:
    """One-handed solitaire: how many cards are left? Leaving none wins.

    Shuffle, and turn the cards one by one onto the end of a row. Compare the newest card with the one three
    before it. If they have the same rank, discard all four; if the same suit, the two between them. After a
    discard, compare again. The game is traditional.

    cards: the deck.
    """
    deck = cards.shuffled()
    row = Pile()
    for card in deck:
        row.append(card)
        while len(row) >= 4:
            first, last = row[-4], row[-1]
            if first.rank == last.rank:
                say(f"{first} and {last} have the same rank: all four go.")
                del row[-4:]
            elif first.suit == last.suit:
                say(f"{first} and {last} have the same suit: the two between go.")
                del row[-3:-1]
            else:
                break
    say(f"{len(row)} cards are left." if row else "No card is left: you win.")
    return len(row)
