"""Tricks and games that are ready to play. Each entry's docstring has its rules."""

from .key_cards import kruskal, kruskal_ten
from .patience import one_handed
from .separation import book_test, simon

__all__ = ["book_test", "kruskal", "kruskal_ten", "one_handed", "simon"]
