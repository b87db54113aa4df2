"""Decks in a known order, and the perfect shuffles that keep them known."""

from sleightless import STANDARD, Card, Pile, SleightlessError, choose, procedure, say


def next_in_stack(card: Card) -> Card:
    """Three ranks higher, and the next suit in the order clubs, hearts, spades, diamonds."""
    return Card((card.rank + 2) % 13 + 1, (card.suit + 1) % 4)


@procedure
def si_stebbins() -> None:
    """The Si Stebbins stack: a glimpse of the bottom card names the card that was taken.

    Stack the deck so that each card is three ranks higher than the one above, with the suits in CHaSeD
    order. Cuts keep the cycle. The spectator cuts twice and takes the top card, which is the one that
    follows the bottom card. An old system, named after the performer who made it popular.
    """
    deck = Pile("AC")
    while len(deck) < 52:
        deck.tuck(next_in_stack(deck.bottom))
    deck.cut()
    deck.cut()
    card = deck.draw()
    named = next_in_stack(deck.bottom)
    say(f"I glimpse the {deck.bottom.name}, so you hold the {named.name}.")
    assert named == card, "the card named is the card taken"


@procedure
def faro_order(size: int = 52, out: bool = True) -> int:
    """Perfect shuffles: how many faros bring a deck back to its order?

    Cut the deck exactly in half, and weave the halves card for card. An out faro keeps the top card on top;
    an in faro puts it second. Repeat until the deck is as it began.

    size: how many cards.
    out: out faros, or else in faros.
    """
    start = Pile.numbered(size)
    deck = start.copy()
    deck.faro(out)
    faros = 1
    while deck != start:
        deck.faro(out)
        faros += 1
    say(f"After faro {faros} the deck is back in order.")
    return faros


@procedure
def elmsley(size: int = 52) -> None:
    """Elmsley's binary faros: the top card goes to any position named.

    Write one less than the position in binary. Reading from the left, make an in faro for each 1 and an out
    faro for each 0. Discovered by Alex Elmsley.

    size: how many cards, up to 52.
    """
    if not 1 <= size <= 52:
        raise SleightlessError(f"size is {size}: it must be from 1 to 52")
    deck = STANDARD[:size]
    card = deck.top
    position = choose(range(1, size + 1), "Name a position")
    above = position - 1
    say(f"{above} cards must lie above the {card.name}: in binary, {above:b}.")
    for place in reversed(range(above.bit_length())):
        deck.faro(out=(above >> place) % 2 == 0)
    assert deck.at(position) == card, "the top card is now at the position named"


@procedure
def mnemonica() -> Pile:
    """Mnemonica from a new deck: which order do these few moves make?

    Open a Fournier deck. Give it four out faros, and reverse the top 26 cards. Cut off 18, and weave them
    into the top of the rest as an out faro. Cut nine cards to the bottom. The result is the stack that Juan
    Tamariz devised and memorised.
    """
    deck = Pile("A-KS A-KH K-AD K-AC")
    say("Four out faros.")
    for _ in range(4):
        deck.faro()
    say("Reverse the top 26 cards.")
    deck.put(deck.deal(26))
    say("Weave the top 18 into the next 18.")
    packet = deck.take(18 + 18)
    packet.faro()
    deck.put(packet)
    say("Cut nine cards to the bottom.")
    deck.cut(9)
    return deck
