"""The orders that have a name, top card first."""

import re
from typing import Final

from ..cards import RANK_SIGNS, SUIT_SIGNS


def _chased(ranks: list[str]) -> str:
    """These ranks round and round, with the suits in the order clubs, hearts, spades, diamonds."""
    return " ".join(ranks[i % 13] + SUIT_SIGNS[i % 4] for i in range(52))


_BICYCLE: Final = "A-KH A-KC K-AD K-AS"
ORDERS: Final = {
    "standard": "A-KC A-KH A-KS A-KD",
    "new-deck": _BICYCLE,
    "bicycle": _BICYCLE,
    "fournier": "A-KS A-KH K-AD K-AC",
    "si-stebbins": _chased([RANK_SIGNS[3 * i % 13 + 1] for i in range(13)]),
    "eight-kings": _chased(["8", "K", "3", "10", "2", "7", "9", "5", "Q", "4", "A", "6", "J"]),
    # Juan Tamariz's stack.
    "mnemonica": "4C 2H 7D 3C 4H 6D AS 5H 9S 2S QH 3D QC 8H 6S 5S 9H KC 2D JH 3S 8S 6H 10C 5D KD "
    "2C 3H 8D 5C KS JD 8C 10S KH JC 7S 10H AD 4S 7H 4D AC 9C JS QD 7C QS 10D 6C AH 9D",
    # Simon Aronson's stack.
    "aronson": "JS KC 5C 2H 9S AS 3H 6C 8D AC 10S 5H 2D KD 7D 8C 3S AD 7S 5S QD AH 8S 3D 7H QH "
    "5D 7C 4H KH 4D 10D JC JH 10C JD 4S 10H 6H 3C 2S 9H KS 6S 4C 8H 9C QS 6D QC 2C 9D",
}


def _letters(name: str) -> str:
    return re.sub(r"[\s_()-]", "", name.lower())


_SPELLINGS: Final = {_letters(name): cards for name, cards in ORDERS.items()} | {
    "newdeckbicycle": _BICYCLE,
    "newdeckfournier": ORDERS["fournier"],
}


def named_order(name: str) -> str | None:
    """The cards of the order that has this name, however it is spaced and capitalised."""
    return _SPELLINGS.get(_letters(name)) if len(name) < 40 else None
