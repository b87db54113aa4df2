"""Tricks in which a card is moved for each letter of a word."""

from sleightless import ACE, KING, STANDARD, Card, Pile, SleightlessError, choose, procedure, say

LETTERS = [len(Card(rank).name) for rank in range(KING + 1)]


def letters(card: Card) -> int:
    """How many letters spell the card's value: three for A-C-E."""
    return LETTERS[card.rank]


def spell(packet: Pile, word: str) -> None:
    """Deal a card to the table for each letter, and drop the rest of the packet on top."""
    say(f"Spell {word.upper()}, and drop the rest on top.")
    packet.tuck(packet.deal(len(word.replace(" ", ""))))


@procedure
def low_down_triple(size: int = 10) -> None:
    """Low-down triple dealing: spell any flavour three times, and the bottom card rises to the top.

    Note the bottom card of a small packet. The spectator names an ice cream flavour. Spell it, dealing a
    card for each letter, and drop the rest on top; do this three times. It works whenever the word takes at
    least half of the packet, and no more than all of it. Invented by Colm Mulcahy.

    size: how many cards; these flavours need 10 to 14.
    """
    if not 1 <= size <= 52:
        raise SleightlessError(f"size is {size}: it must be from 1 to 52")
    packet = STANDARD[:size]
    card = packet.bottom
    flavour = choose(["vanilla", "chocolate", "mint chip", "strawberry"], "Name a flavour")
    for _ in range(3):
        spell(packet, flavour)
    say(f"The top card is the {packet.top.name}.")
    assert packet.top == card, "the bottom card is now on top"


SUITS = ["Clubs", "Hearts", "Spades", "Diamonds"]


@procedure
def nine_card_spell() -> None:
    """The nine card problem: spell the name of any card, true or not, and MAGIC finds yours.

    The spectator remembers the third of nine cards. They name a card, lying if they like, and spell its
    three words: for each, they deal a card a letter and drop the rest on top. Their card is then always in
    the middle, where M-A-G-I-C ends. Invented by Jim Steinmeyer.
    """
    packet = STANDARD[:9]
    card = packet.at(3)
    say(f"Remember the third card, the {card.name}.")
    named = choose(STANDARD, "Name any card; you may lie")
    say(f"Spell {named.name.upper()}, dropping the rest on top after each word.")
    for length in letters(named), len("of"), len(SUITS[named.suit]):
        packet.tuck(packet.deal(length))
    found = packet.deal(len("magic")).top
    say(f"M-A-G-I-C: the {found.name}.")
    assert found == card, "MAGIC ends on the card remembered"


@procedure
def spelling_bee() -> Pile:
    """The spelling bee: in which order do thirteen cards answer to their own names?

    Spell A-C-E, moving a card from the top to the bottom for each letter, and turn up the next card: it is
    the ace. Put it aside and spell T-W-O, and so on to the king. The stack is found by doing all this
    backwards, and is then performed. The trick is traditional.
    """
    suit = STANDARD[:KING]
    stack = Pile()
    for card in reversed(suit):
        stack.put(card)
        for _ in range(letters(card)):
            stack.put(stack.pop(-1))
    packet = stack.copy()
    for rank in range(ACE, KING + 1):
        for _ in range(LETTERS[rank]):
            packet.tuck(packet.draw())
        card = packet.draw()
        say(f"After {LETTERS[rank]} letters: the {card.name}.")
        assert card.rank == rank, "each card comes when its name is spelled"
    return stack
