"""Cards as text."""

import re

from .cards import MAX_CARDS, NO_SUIT, RANK_SIGNS, SUIT_SIGNS, Card
from .errors import BadInput

_RANKS = {sign: rank for rank, sign in enumerate(RANK_SIGNS)} | {"T": 10}
_CARD = re.compile(r"([-AJQKT]|[0-9]{1,4})([CHSD]?)")


def read_card(text: str) -> Card:
    """One card, such as QH, 10S, Q (no suit) or - (a blank)."""
    match = _CARD.fullmatch(text.strip().upper())
    if match:
        rank = _RANKS[match[1]] if match[1] in _RANKS else int(match[1])
        suit = SUIT_SIGNS.index(match[2])
        if 1 <= rank <= 13 or (suit == NO_SUIT and rank <= MAX_CARDS):
            return Card(rank, suit)
    raise BadInput(f"{text!r} is not a card: write a rank (A, 2 to 10, J, Q, K) and a suit (C, H, S, D)")


def read_cards(text: str) -> list[Card]:
    """Cards with spaces or commas between them, top card first."""
    return [read_card(word) for word in text.replace(",", " ").split()]
