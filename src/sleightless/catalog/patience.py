"""Games for one player, who has nothing to decide."""

from sleightless import STANDARD, Card, Pile, SleightlessError, procedure, say


def discard(row: Pile) -> None:
    """Compare the newest card with the one three before it, and discard, for as long as they match."""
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
        discard(row)
    say(f"{len(row)} cards are left." if row else "No card is left: you win.")
    return len(row)


@procedure
def one_handed_rotating(cards: Pile = STANDARD, tries: int = 3) -> int:
    """One-handed solitaire with a second chance: how many cards are left? Leaving none wins.

    Turn the cards one by one onto the end of a row, and compare the newest with the one three before it: the
    same rank discards all four, and the same suit the two between. When the deck is used up, move the oldest
    card of the row to its end, as if it had just been turned. Go on until three such moves in a row have
    brought no discard. A house rule for the traditional game.

    cards: the deck.
    tries: how many moves without a discard end the game.
    """
    deck = cards.shuffled()
    row = Pile()
    for card in deck:
        row.append(card)
        discard(row)
    in_vain = 0
    while len(row) >= 4 and in_vain < tries:
        say(f"{row[0]} moves round to the end.")
        row.append(row.draw())
        before = len(row)
        discard(row)
        in_vain = in_vain + 1 if len(row) == before else 0
    say(f"{len(row)} cards are left." if row else "No card is left: you win.")
    return len(row)


@procedure
def clock(cards: Pile = STANDARD, ranks: int = 13, report: str = "win") -> bool | int:
    """Clock patience: is every card turned before the last king?

    Deal thirteen piles, one for each hour and one in the middle for the kings. Turn up a card from the
    middle. Its rank names the pile from which the next card is turned, and so on, until a pile that is
    named has no card left. The game is traditional.

    cards: the deck.
    ranks: how many piles, which is the highest rank in the deck.
    report: "win" for whether it came out, or "cards" for how many were turned.
    """
    if report not in ("win", "cards"):
        raise SleightlessError(f"report is {report!r}: it must be 'win' or 'cards'")
    if min(cards).rank < 1 or max(cards).rank > ranks:
        raise SleightlessError(f"ranks is {ranks}: every card needs a pile, so a rank from 1 to {ranks}")
    piles = cards.shuffled().deal_into(ranks)
    hour, turned = ranks, 0
    while piles[hour - 1]:
        hour = piles[hour - 1].draw().rank
        turned += 1
        say(f"On to pile {hour}.")
    say(f"Pile {hour} is empty, after {turned} cards.")
    return turned if report == "cards" else not any(piles)


@procedure
def frustration(cards: Pile = STANDARD, ranks: int = 13, calls: tuple[int, ...] = ()) -> bool:
    """Frustration solitaire: can you call your way through the deck without a match?

    Shuffle, and turn the cards one by one, calling "ace, two, three" up to "king", and round again. You lose
    as soon as a card has the rank that you call. The game is traditional; Peter Doyle, Charles Grinstead and
    Laurie Snell worked out its odds.

    cards: the deck.
    ranks: the highest rank called before starting again: 3 calls "one, two, three".
    calls: in place of that, the ranks to call in turn, such as 1,1,13.
    """
    if ranks < 1:
        raise SleightlessError(f"ranks is {ranks}: it must be 1 or more")
    deck = cards.shuffled()
    for turn, card in enumerate(deck):
        call = calls[turn % len(calls)] if calls else turn % ranks + 1
        if card.rank == call:
            say(f"You call {call}, and card {turn + 1} is the {card.name}: you lose.")
            return False
    say("No call matched: you win.")
    return True


@procedure
def mousetrap(n: int = 6) -> bool:
    """Mousetrap: is every card caught?

    Shuffle cards numbered from 1. Count "one, two, three", moving a card from the top to the bottom on each
    count. A card whose number is the count is caught: put it aside and start again from one. You lose if the
    count passes the highest number. Invented by Arthur Cayley.

    n: how many cards.
    """
    deck = Pile.numbered(n).shuffled()
    count = 1
    while deck and count <= n:
        card = deck.draw()
        if card.rank == count:
            say(f"Number {count} is caught.")
            count = 1
        else:
            deck.tuck(card)
            count += 1
    say(f"The count has passed {n}: you lose." if deck else "All are caught: you win.")
    return not deck


def matches(card: Card, other: Card) -> bool:
    return card.rank == other.rank or card.suit == other.suit


def squeeze(row: Pile, prefer: tuple[int, ...]) -> bool:
    """Make the move that is farthest to the left, if there is one."""
    for place in range(len(row)):
        for gap in prefer:
            if place >= gap and matches(row[place], row[place - gap]):
                say(f"{row[place]} goes onto {row[place - gap]}.")
                row[place - gap] = row[place]
                del row[place]
                return True
    return False


@procedure
def accordion(cards: Pile = STANDARD, prefer: tuple[int, ...] = (3, 1)) -> int:
    """Accordion: into how many piles does the deck squeeze? One pile wins.

    Shuffle, and turn the cards one by one into a row. A pile goes onto its neighbour on the left, or onto
    the third pile to its left, if their top cards have the same rank or suit. Make every move before turning
    the next card, the leftmost first. Only top cards matter, so the row here holds one for each pile. The
    game is traditional.

    cards: the deck.
    prefer: how far a pile may move, in the order tried.
    """
    if any(gap < 1 for gap in prefer):
        raise SleightlessError(f"prefer is {prefer}: a pile moves 1 place or more")
    deck = cards.shuffled()
    row = Pile()
    for card in deck:
        row.append(card)
        while squeeze(row, prefer):
            pass
    say(f"{len(row)} piles are left." if len(row) != 1 else "One pile is left: you win.")
    return len(row)
