"""The letters and words for ranks and suits, in each language that can be read."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from ..cards import CLUBS, DIAMONDS, HEARTS, JACK, KING, SPADES
from ..errors import BadInput

SYMBOLS: Final = {"♣": CLUBS, "♥": HEARTS, "♠": SPADES, "♦": DIAMONDS}
KNIGHTS: Final = "🂬🂼🃌🃜"


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str
    ranks: dict[str, int]
    suits: dict[str, int]
    of: str  # what stands between a rank and its suit
    fillers: tuple[str, ...]
    jokers: tuple[str, ...]
    advice: str


def _language(
    code: str, name: str, ranks: str, suits: str, of: str, fillers: str, jokers: str, advice: str
) -> Language:
    """Ranks run from ace to king and suits from clubs to diamonds, with a slash between spellings."""

    def table(words: str, values: Iterable[int]) -> dict[str, int]:
        pairs = zip(words.split(), values, strict=True)
        return {word: value for group, value in pairs for word in group.split("/")}

    numbers = {text: n for n in range(1, KING + 1) for text in (str(n), f"{n:02}")}
    return Language(
        code,
        name,
        numbers | table(ranks, range(1, KING + 1)),
        SYMBOLS | table(suits, range(4)),
        of,
        tuple(fillers.split()),
        ("joker", "jkr", "jo", "red joker", "black joker", "joker1", "joker2", *jokers.split(",")),
        advice,
    )


ENGLISH: Final = _language(
    "en",
    "English",
    "a/ace two/deuce three/trey four five six seven eight nine t/ten j/jack/knave q/queen k/king",
    "c/club/clubs h/heart/hearts s/spade/spades d/diamond/diamonds",
    of="of",
    fillers="the and",
    jokers="blank,big joker,little joker",
    advice="a rank (A, 2 to 10, J, Q, K) and a suit (C, H, S, D)",
)
GERMAN: Final = _language(
    "de",
    "German",
    "a/as/ass zwei drei vier funf/fuenf sechs sieben acht neun zehn b/bube/bauer d/dame k/konig/koenig",
    "kr/kreuz/t/treff h/herz p/pik ka/karo",
    of="in",
    fillers="und",
    jokers="jolly",
    advice="a rank (A, 2 to 10, B, D, K) and a suit (Kr, H, P, Ka)",
)
FRENCH: Final = _language(
    "fr",
    "French",
    "a/as deux trois quatre cinq six sept huit neuf dix v/valet d/dame/reine r/roi",
    "t/trefle/trefles c/co/coeur/coeurs p/pique/piques k/ca/carreau/carreaux",
    of="de",
    fillers="le la et",
    jokers="joker rouge,joker noir",
    advice="a rank (A, 2 to 10, V, D, R) and a suit (T, C, P, K)",
)
SPANISH: Final = _language(
    "es",
    "Spanish",
    "a/as dos tres cuatro cinco seis siete ocho nueve diez j/jota/sota q/reina/dama k/rey",
    "t/trebol/treboles c/corazon/corazones p/pica/picas d/diamante/diamantes/rombo/rombos",
    of="de",
    fillers="el la y",
    jokers="comodin",
    advice="a rank (A, 2 to 10, J, Q, K) and a suit (T, C, P, D)",
)
LANGUAGES: Final = (ENGLISH, GERMAN, FRENCH, SPANISH)
_OWN_NAMES: Final = {"deutsch": GERMAN, "francais": FRENCH, "espanol": SPANISH}


def language_called(name: object) -> Language:
    known = _OWN_NAMES | {key: one for one in LANGUAGES for key in (one.code, one.name.lower())}
    if isinstance(name, str) and (language := known.get(plain(name).strip().lower())):
        return language
    listed = ", ".join(f"{one.code} ({one.name})" for one in LANGUAGES)
    raise BadInput(f"{name!r} is not a language that cards can be read in: there are {listed}")


def _unicode_cards() -> dict[str, str]:
    """Unicode has a row of sixteen for each suit, with a knight between the jack and the queen."""
    cards = dict.fromkeys("🂿🃏🃟", " joker ")
    for row, symbol in enumerate("♠♥♦♣"):
        for rank in range(1, KING + 1):
            cards[chr(0x1F0A0 + 16 * row + rank + (rank > JACK))] = f" {rank}{symbol} "
    return cards


_PLAIN: Final = str.maketrans(
    _unicode_cards()
    | dict(zip("♧♡❤♤♢‐‑−", "♣♥♥♠♦---", strict=True))
    | {"œ": "oe", "Œ": "OE", "ß": "ss", "\x1a": ""}
)


def plain(text: str) -> str:
    """The text with one sign for each suit, and without accents, emoji selectors or invisible marks."""
    if not text.isascii():
        parts = unicodedata.normalize("NFKD", text)
        text = "".join(sign for sign in parts if unicodedata.category(sign) not in ("Mn", "Cf"))
    return text.translate(_PLAIN)
