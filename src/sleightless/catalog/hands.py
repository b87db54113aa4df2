"""Questions about a hand of cards, in which the order of the deal does not matter."""

from itertools import permutations

from sleightless import ACE, SPADES, STANDARD, Card, Pile, SleightlessError, assume, procedure, say

# A hand's name, by how many of its ten pairs of cards have equal ranks.
MATCHED = {0: "high card", 1: "pair", 2: "two pair", 3: "trips", 4: "full house", 6: "quads"}


@procedure
def poker() -> str:
    """Poker: what do five cards make?

    Deal five cards from a shuffled deck. In a straight the ace may be high or low, and a royal flush counts
    as a straight flush.
    """
    hand = STANDARD.shuffled().hand(5)
    say(f"You hold {hand}.")
    pairs = sum(hand[i].rank == hand[j].rank for i in range(5) for j in range(i))
    if pairs:
        return MATCHED[pairs]
    flush = all(card.suit == hand[0].suit for card in hand)
    # A hand is sorted, with an ace first.
    straight = hand[4].rank - hand[0].rank == 4 or (hand[0].rank == ACE and hand[1].rank == 10)
    if straight:
        return "straight flush" if flush else "straight"
    return "flush" if flush else MATCHED[0]


ORDERS = list(permutations(range(3)))  # the six ways to lay out three cards, which signal 1 to 6


def assistant(hand: Pile) -> tuple[Card, Pile]:
    """The card to hide, and the other four in the order that names it."""
    lead, hidden = next((a, b) for a in hand for b in hand if a < b and a.suit == b.suit)
    if hidden.rank - lead.rank > 6:
        lead, hidden = hidden, lead
    rest = [card for card in hand if card not in (lead, hidden)]
    shown = Pile([lead])
    for place in ORDERS[(hidden.rank - lead.rank) % 13 - 1]:
        shown.append(rest[place])
    return hidden, shown


def magician(shown: Pile) -> Card:
    """The hidden card, from the four that are shown."""
    lead, rest = shown.top, shown[1:]
    first, second, third = [sum(other < card for other in rest) for card in rest]
    steps = next(n for n, order in enumerate(ORDERS, 1) if order == (first, second, third))
    return Card((lead.rank + steps - 1) % 13 + 1, lead.suit)


@procedure
def fitch_cheney() -> None:
    """Fitch Cheney's five-card trick: four cards, in the right order, name the fifth.

    The spectator hands any five cards to the assistant. Two share a suit, and with the ranks in a circle one
    is at most six steps past the other. The assistant hides that one and shows the other first. The order of
    the remaining three, low, middle and high, signals the number of steps, and the magician names the hidden
    card. Invented by William Fitch Cheney.
    """
    hand = STANDARD.shuffled().hand(5)
    hidden, shown = assistant(hand)
    say(f"The assistant hides one card and shows {shown}.")
    named = magician(shown)
    say(f"The magician names the {named.name}.")
    assert named == hidden, "the magician names the hidden card"


@procedure
def second_ace(cards: Pile = STANDARD, size: int = 13, spade: bool = False) -> bool:
    """The paradox of the second ace: a player has an ace; is there another?

    Deal a bridge hand. If its holder says "I have an ace", the chance of a second is about 37%. If they say
    "I have the ace of spades", it is about 56%. A classic of conditional probability.

    cards: the deck.
    size: how many cards are in the hand.
    spade: whether the ace is known to be the ace of spades.
    """
    hand = cards.shuffled().hand(size)
    aces = sum(card.rank == ACE for card in hand)
    say('Can you say "I have the ace of spades"?' if spade else 'Can you say "I have an ace"?')
    assume(Card("AS") in hand if spade else aces >= 1)
    say(f"Yes; and the aces in the hand number {aces}.")
    return aces >= 2


@procedure
def bridge_shape() -> tuple[int, ...]:
    """Bridge: how are the thirteen cards of a hand divided among the suits?

    Deal a hand, count each suit, and give the lengths with the longest first.
    """
    hand = STANDARD.shuffled().hand(13)
    lengths = [sum(card.suit == suit for card in hand) for suit in range(4)]
    say(f"Clubs {lengths[0]}, hearts {lengths[1]}, spades {lengths[2]}, diamonds {lengths[3]}.")
    return tuple(sorted(lengths, reverse=True))


@procedure
def trump_split(missing: int = 4) -> tuple[int, int]:
    """Bridge: how do the missing trumps split between the two defenders?

    Spades are trumps. The defenders hold 26 cards, among them the trumps that declarer cannot see; blanks
    stand for the rest. Deal them out, and give the longer holding first.

    missing: how many trumps the defenders hold.
    """
    if not 0 <= missing <= 13:
        raise SleightlessError(f"missing is {missing}: it must be from 0 to 13")
    unseen = Pile("2S") * missing + Pile("-") * (26 - missing)
    east = sum(card.suit == SPADES for card in unseen.shuffled().hand(13))
    west = missing - east
    say(f"East holds {east} of the trumps, and West {west}.")
    return max(east, west), min(east, west)
