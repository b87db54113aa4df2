"""Sleightless: write a card trick or game once, then play it, simulate it, solve it or prove it."""

from .language.cards import ACE, CLUBS, DIAMONDS, HEARTS, JACK, KING, NO_SUIT, QUEEN, SPADES, Card
from .language.decisions import assume, chance, choose, say
from .language.errors import SleightlessError
from .language.outcomes import ENDLESS, FAILED, HELD, UNFINISHED
from .language.piles import STANDARD, Pile
from .language.procedures import Procedure, procedure

__all__ = [
    "ACE",
    "CLUBS",
    "DIAMONDS",
    "ENDLESS",
    "FAILED",
    "HEARTS",
    "HELD",
    "JACK",
    "KING",
    "NO_SUIT",
    "QUEEN",
    "SPADES",
    "STANDARD",
    "UNFINISHED",
    "Card",
    "Pile",
    "Procedure",
    "SleightlessError",
    "assume",
    "chance",
    "choose",
    "procedure",
    "say",
]
