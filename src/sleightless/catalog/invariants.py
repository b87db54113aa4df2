"""Tricks in which the spectator mixes the cards, and some order survives."""

from sleightless import Pile, SleightlessError, choose, procedure, say


@procedure
def gilbreath(sets: int = 3) -> None:
    """Gilbreath's principle: after a real riffle, every four cards still hold one of each suit.

    Stack the deck so that the suits repeat in one order. The spectator cuts, deals off as many cards as they
    like, which reverses them, and riffles the two piles together. Discovered by Norman Gilbreath.

    sets: how many sets of the four suits; 13 is a whole deck.
    """
    if sets < 1:
        raise SleightlessError(f"sets is {sets}: it must be 1 or more")
    deck = Pile("AC AH AS AD") * sets
    deck.cut()
    dealt = deck.deal(choose(range(len(deck) + 1), "Deal off as many as you like"))
    say("Riffle the two piles together, as badly as you like.")
    deck.riffle(dealt)
    while deck:
        four = deck.take(4)
        say(f"The next four are {four}.")
        assert len({card.suit for card in four}) == 4, "every four cards hold one of each suit"


@procedure
def baby_hummer(rounds: int = 3) -> None:
    """Baby Hummer: however four cards are mixed, the spectator's faces the other way.

    The spectator remembers the bottom card of four, moves the top card to the bottom, and turns the new top
    card face up. Then they cut and turn the top two over as one, as often as they like. At the end they turn
    the top card over, move the top two to the bottom, and turn the top card over. Charles Hudson's small
    version of Bob Hummer's principle.

    rounds: how many times the spectator cuts and turns two.
    """
    packet = Pile("AS 2H 3C 4D")
    card = packet.bottom
    say(f"Remember the bottom card, the {card.name}.")
    packet.cut(1)
    packet.turn_over(1)
    for _ in range(rounds):
        say("Cut anywhere, and turn the top two over as one.")
        packet.cut()
        packet.turn_over(2)
    packet.turn_over(1)
    packet.cut(2)
    packet.turn_over(1)
    say("Spread the cards: one faces the other way.")
    odd = [one for one in packet if sum(other.face_up == one.face_up for other in packet) == 1]
    assert odd == [card], "the card remembered is the only one facing its way"


@procedure
def cato(cards: Pile = Pile("AS AH 2S 2H 3S 3H")) -> None:
    """Cut and turn over two: after any mixing, the reds face one way and the blacks the other.

    Start with an even number of cards whose colours alternate. The spectator cuts and turns the top two over
    as one, as often as they like. Deal the packet into two piles, turn one over, and put them together.
    Invented by Bob Hummer.

    cards: the packet.
    """
    while choose([True, False], "Cut and turn two?"):
        cards.cut()
        cards.turn_over(2)
    say("Deal two piles, and close them like a book.")
    left, right = cards.deal_into(2)
    left.turn_over()
    right.put(left)
    assert len({card.red == card.face_up for card in right}) == 1, "reds face one way, blacks the other"
