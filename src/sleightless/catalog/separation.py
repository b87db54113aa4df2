"""Bill Simon's separation: whatever the spectator chooses, they end with the packet's top half."""

from typing import NamedTuple

from sleightless import STANDARD, Pile, SleightlessError, choose, procedure, say


def separate(packet: Pile) -> tuple[Pile, Pile]:
    """Deal the packet into the spectator's pile and the magician's, as the spectator directs."""
    if len(packet) < 2 or len(packet) % 2:
        raise SleightlessError(f"the packet has {len(packet)} cards: it needs an even number, such as 8")
    yours, mine = Pile(), Pile()
    while len(packet) > 2:
        pairs = len(packet) // 4
        for pile in (yours, mine):
            say("Now for your pile." if pile is yours else "Now for mine.")
            for _ in range(pairs):
                if choose(["table", "under"], "Top card to the table, or under the packet?") == "table":
                    pile.put(packet.draw())
                    packet.tuck(packet.draw())
                else:
                    packet.tuck(packet.draw())
                    pile.put(packet.draw())
    say("Two cards are left: one for you and one for me.")
    yours.put(packet.draw())
    mine.put(packet.draw())
    return yours, mine


@procedure
def simon(
    upper: Pile = Pile("AS 4H 6C 7D"), lower: Pile = Pile("2S 3H 5C 8D"), size: int | None = None
) -> None:
    """Simon's separation: free choices always give the spectator the top half.

    Jumble each half of a packet of 8, 16 or 32 cards, and put one on the other. Of the top two cards, the
    spectator chooses which goes to the table and which under the packet. Do that until a quarter of the
    packet is in the spectator's pile, and as often again for the magician's. Repeat with what remains, down
    to two cards: the first is the spectator's and the last the magician's. Invented by Bill Simon.

    upper, lower: the two halves.
    size: in place of those, a packet of this many cards from a standard deck, such as 8, 16 or 32.
    """
    if size is not None:
        if not 2 <= size <= len(STANDARD) or size % 2:
            raise SleightlessError(
                f"size is {size}: it must be an even number from 2 to 52, such as 8, 16 or 32"
            )
        upper, lower = STANDARD[: size // 2], STANDARD[size // 2 : size]
    say(f"I predict that you will end with {upper}.")
    packet = upper.shuffled() + lower.shuffled()
    yours, _ = separate(packet)
    say(f"You hold {yours}.")
    assert set(yours) == set(upper), "the spectator gets the top half"


class Place(NamedTuple):
    page: int
    paragraph: int


@procedure
def book_test(upper: Pile = Pile("AS 6C 7S 8H"), lower: Pile = Pile("2D 3H 5D 4C")) -> Place:
    """A book test: free choices always lead to page 22, paragraph 3.

    Jumble each half of the packet and divide it by Simon's separation. The spectator squares the values in
    their pile, adds the black ones and subtracts the red: that is the page. The number of black cards is
    the paragraph, which the magician has read beforehand. After Colm Mulcahy's Card Colm column "Plurality
    Events, Standard Deviations and Skewed Perspectives"; the separation is Bill Simon's.

    upper, lower: the two halves; other cards force other places.
    """
    packet = upper.shuffled() + lower.shuffled()
    yours, _ = separate(packet)
    page = sum(card.rank**2 if card.black else -(card.rank**2) for card in yours)
    say(f"You hold {yours}. Black squares less red squares make {page}: turn to that page.")
    paragraph = sum(card.black for card in yours)
    say(f"Your black cards number {paragraph}: read that paragraph.")
    return Place(page, paragraph)
