"""Questions that one pass through a shuffled deck answers."""

from sleightless import ACE, KING, QUEEN, STANDARD, Pile, SleightlessError, procedure, say


@procedure
def first_ace(cards: Pile = STANDARD) -> int:
    """The first ace: how many cards are turned, up to and including it?

    Shuffle, and turn cards until an ace shows. The four aces cut the other 48 cards into five stretches that
    are equally long on average, so the mean is 48/5 + 1.

    cards: the deck.
    """
    deck = cards.shuffled()
    turned = 1
    while deck.draw().rank != ACE:
        turned += 1
    say(f"Card {turned} is an ace.")
    return turned


@procedure
def every_suit(cards: Pile = STANDARD) -> int:
    """Collecting the suits: how many cards are turned until all four have shown?

    Shuffle, and turn cards until you have seen a club, a heart, a spade and a diamond. This is the coupon
    collector's problem, without replacement.

    cards: the deck.
    """
    deck = cards.shuffled()
    seen: set[int] = set()
    for turned, card in enumerate(deck, 1):
        if card.red or card.black:  # a joker has no suit
            seen.add(card.suit)
        if len(seen) == 4:
            say(f"Card {turned} brings the last suit.")
            return turned
    raise SleightlessError("cards does not hold all four suits")


@procedure
def colour_runs(cards: Pile = STANDARD) -> int:
    """Runs of colour: into how many stretches of red and of black does a shuffled deck fall?

    Shuffle, spread the cards, and count the runs: a new one starts wherever the colour changes. Far fewer
    than the mean of 27 is a sign of poor shuffling.

    cards: the deck.
    """
    deck = cards.shuffled()
    red, runs = deck.draw().red, 1
    for card in deck:
        if card.red != red:
            red, runs = card.red, runs + 1
    say(f"The runs number {runs}.")
    return runs


@procedure
def adjacent(cards: Pile = STANDARD, a: int = KING, b: int = QUEEN) -> bool:
    """A king beside a queen: do two ranks that are named lie together somewhere?

    Name two ranks, shuffle, and spread the deck. As a bet it is traditional, and close to even.

    cards: the deck.
    a, b: the two ranks, from 1 for an ace to 13 for a king.
    """
    deck = cards.shuffled()
    last = deck.draw()
    for card in deck:
        if (last.rank == a and card.rank == b) or (last.rank == b and card.rank == a):
            say(f"{last} and {card} lie together.")
            return True
        last = card
    say("They are nowhere together.")
    return False


@procedure
def no_equal_neighbours(cards: Pile = STANDARD) -> bool:
    """No snap: does a shuffled deck have no two cards of one rank side by side?

    Shuffle, and turn the cards one by one. You lose as soon as a card has the rank of the one before it,
    which happens three times in a deck on average.

    cards: the deck.
    """
    deck = cards.shuffled()
    last = deck.draw()
    for card in deck:
        if card.rank == last.rank:
            say(f"{last} and {card}: snap!")
            return False
        last = card
    say("No two neighbours match.")
    return True
