"""Children's games for two, which the deal alone decides."""

from sleightless import ACE, JACK, KING, QUEEN, STANDARD, Card, Pile, SleightlessError, procedure, say

PICK_UPS = ("played", "winner-first", "loser-first", "shuffled")


def strength(card: Card, ace_high: bool) -> int:
    return KING + 1 if ace_high and card.rank == ACE else card.rank


def refill(hand: Pile, winnings: Pile, needed: int) -> None:
    """A player who is short of cards shuffles those set aside, and plays on with them."""
    if len(hand) < needed and winnings:
        winnings.shuffle()
        hand.tuck(winnings)


@procedure
def war(
    cards: Pile = STANDARD,
    down: int = 1,
    pick_up: str = "played",
    reshuffle: bool = False,
    keep_last: bool = False,
    ace_high: bool = True,
    report: str = "winner",
) -> str | int:
    """War: who takes all the cards, if anyone ever does?

    Deal the deck between two players. Each turns up a card, and the higher puts both under their hand. Equal
    cards start a war: each adds a card face down and turns up another, and the winner takes them all. A
    player with no card to turn loses. With no shuffling on the way, many deals never end. The game is
    traditional, and every family has its own rules.

    cards: the deck.
    down: how many cards each lays face down in a war; 1 and 3 are usual.
    pick_up: the order in which won cards are taken: "played" (mine before yours), "winner-first" or
        "loser-first" (of the two cards that decide), or "shuffled".
    reshuffle: set won cards aside, and shuffle them when the hand runs out.
    keep_last: a player who is short of cards in a war keeps the last one back to turn up.
    ace_high: whether an ace beats a king, or loses to a two.
    report: "winner", or "battles" for how many pairs of cards were turned up.
    """
    if down < 0:
        raise SleightlessError(f"down is {down}: it must be 0 or more")
    if pick_up not in PICK_UPS:
        raise SleightlessError(f"pick_up is {pick_up!r}: it must be one of {', '.join(PICK_UPS)}")
    if report not in ("winner", "battles"):
        raise SleightlessError(f"report is {report!r}: it must be 'winner' or 'battles'")
    me, you = cards.shuffled().deal_into(2)
    my_winnings, your_winnings, pot = Pile(), Pile(), Pile()
    battles = 0
    while me and you:
        mine, yours = me.draw(), you.draw()
        battles += 1
        i_win = strength(mine, ace_high) > strength(yours, ace_high)
        tie = mine.rank == yours.rank
        if not tie and pick_up == ("loser-first" if i_win else "winner-first"):
            pot.extend([yours, mine])
        else:
            pot.extend([mine, yours])
        if tie:
            say(f"{mine} against {yours}: war!")
            for hand, winnings in (me, my_winnings), (you, your_winnings):
                refill(hand, winnings, down + 1)
                spare = max(len(hand) - 1, 0) if keep_last else len(hand)
                pot.tuck(hand.take(min(down, spare)))
        else:
            say(f"{mine} against {yours}: {'I' if i_win else 'you'} take {len(pot)} cards.")
            if pick_up == "shuffled":
                pot.shuffle()
            if reshuffle:
                (my_winnings if i_win else your_winnings).tuck(pot)
                refill(me, my_winnings, 1)
                refill(you, your_winnings, 1)
            else:
                (me if i_win else you).tuck(pot)
    say("I win." if me else "You win." if you else "We both ran out: a draw.")
    if report == "battles":
        return battles
    return "me" if me else "you" if you else "draw"


PENALTY = {JACK: 1, QUEEN: 2, KING: 3, ACE: 4}


@procedure
def beggar(cards: Pile = STANDARD, deal: Pile | None = None, report: str = "cards") -> int:
    """Beggar-my-neighbour: how long does the game last?

    Each player takes half of the deck, and they turn cards in turn onto a pile in the middle. A jack, queen,
    king or ace makes the other player pay 1, 2, 3 or 4 cards. If one of those is such a card too, the debt
    changes sides. If none is, the creditor takes the trick, puts it under their hand, and leads. A player
    with no card to turn loses. The game is traditional; Brayden Casella found a deal that never ends.

    cards: the deck.
    deal: in place of a shuffled deck, these cards as they lie: the leader's hand and then the other, as
        records are printed, with a dash for each plain card.
    report: "cards" for how many were played, or "tricks".
    """
    if report not in ("cards", "tricks"):
        raise SleightlessError(f"report is {report!r}: it must be 'cards' or 'tricks'")
    deck = cards.shuffled() if deal is None else Pile(deal)
    player = deck.take(len(deck) // 2)
    other = deck.take(len(deck))
    middle = Pile()
    owed = played = tricks = 0
    while player and (other or middle):
        card = player.draw()
        middle.append(card)
        played += 1
        if card.rank in PENALTY:
            owed = PENALTY[card.rank]
        elif owed > 1:
            owed -= 1
            continue
        elif owed == 1:
            owed = 0
            tricks += 1
            other.tuck(middle)
            say(f"Trick {tricks} is taken: its winner holds {len(other)} cards.")
        player, other = other, player
    if middle:  # the loser ran out in the course of a trick, which goes to the winner
        tricks += 1
    say(f"The game is over, after {played} cards and {tricks} tricks.")
    return tricks if report == "tricks" else played
