"""Sleightless: write a card trick or game once, then play it, simulate it, solve it or prove it."""

import importlib
from typing import TYPE_CHECKING

from .language.cards import ACE, CLUBS, DIAMONDS, HEARTS, JACK, KING, NO_SUIT, QUEEN, SPADES, Card
from .language.decisions import assume, chance, choose, say
from .language.errors import BadInput, ProcedureError, SleightlessError
from .language.outcomes import ENDLESS, FAILED, HELD, UNFINISHED
from .language.piles import STANDARD, Pile
from .language.procedures import Procedure, procedure

if TYPE_CHECKING:
    from . import catalog
    from .engines.options import Notice
    from .engines.play import play
    from .engines.simulate import simulate
    from .results.estimate import Estimate
    from .results.run import Decision, Run, Step

__version__ = "0.1.0"

# The module of each name that is imported only when first used, so that the command line starts quickly.
_LATER = {
    "Decision": "results.run",
    "Estimate": "results.estimate",
    "Notice": "engines.options",
    "Run": "results.run",
    "Step": "results.run",
    "catalog": "catalog",
    "play": "engines.play",
    "simulate": "engines.simulate",
}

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
    "BadInput",
    "Card",
    "Decision",
    "Estimate",
    "Notice",
    "Pile",
    "Procedure",
    "ProcedureError",
    "Run",
    "SleightlessError",
    "Step",
    "assume",
    "catalog",
    "chance",
    "choose",
    "play",
    "procedure",
    "say",
    "simulate",
]

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name):
        if name not in _LATER:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = importlib.import_module(f".{_LATER[name]}", __name__)
        globals()[name] = module if _LATER[name] == name else getattr(module, name)
        return globals()[name]

    def __dir__():
        return __all__
