"""Rows of cells as a list of cards. What a column holds says what it is; a heading settles any doubt."""

from __future__ import annotations

import enum
import re
from collections import Counter
from collections.abc import Iterable
from typing import Final, NamedTuple

from ..cards import KING, NO_SUIT, Card
from .languages import Language, plain
from .scanning import BLANK, Unreadable, is_prose, words_of
from .text import Place, arranged, read_cards, read_lines


class Row(NamedTuple):
    line: int
    cells: dict[int, str]  # those that are not empty, by column


class Holds(enum.Enum):
    POSITION = (
        "position pos no nr num number # index idx order place stack id nummer numero posicion orden ordre"
    )
    CARD = "card cards karte karten carte cartes carta cartas"
    RANK = "rank value face pip wert rang valeur hauteur valor rango"
    SUIT = "suit suits farbe couleur enseigne palo"
    OTHER = ""


_HEADINGS: Final = {word: holds for holds in Holds for word in holds.value.split()}
_NUMBER: Final = re.compile(r"#?(\d{1,4})(?:[.,]0*|\)|st|nd|rd|th)?", re.ASCII)


def rows_of(lines: Iterable[tuple[int, Iterable[str]]]) -> list[Row]:
    rows = (Row(n, {i: text for i, cell in enumerate(cells) if (text := _tidy(cell))}) for n, cells in lines)
    return [row for row in rows if row.cells]


def _tidy(cell: str) -> str:
    text = cell and " ".join(plain(cell).split())
    return text and re.sub(r"""^(?:'|="(?=.*"$))|"$""", "", text).strip()  # Excel's marks for "this is text"


def _number(cell: str) -> int | None:
    match = _NUMBER.fullmatch(cell)
    return int(match[1]) if match else None


def _heading(cell: str) -> Holds:
    """What a heading announces. "Card number" is a position, and "card value" a rank."""
    named = {_HEADINGS.get(word) for word in re.findall(r"#|[a-z]+", cell.lower())}
    order = Holds.SUIT, Holds.RANK, Holds.POSITION, Holds.CARD
    return next((holds for holds in order if holds in named), Holds.OTHER)


class Table:
    def __init__(self, rows: list[Row], language: Language) -> None:
        self._language = language
        start = next((i for i, row in enumerate(rows) if not self._is_title(row)), len(rows))
        self.rows = rows[start:]
        self._columns = sorted({i for row in self.rows for i in row.cells})
        above = [row.cells for row in rows[:start] if len(row.cells) > 1]
        self._headings = above[-1] if above else {}

    def cards(self) -> list[Card]:
        if len(self._columns) <= 1 or len(self.rows) == 1:
            lines = [(row.line, ", ".join(map(self._as_text, row.cells.values()))) for row in self.rows]
            return read_lines(lines, self._language)
        if len(self.rows) <= 3 and len(self._columns) > 4 and self._is_counting(self.rows[0].cells.values()):
            return self._on_its_side().cards()
        holds = {i: self._holds(i) for i in self._columns}
        cards, ranks, suits, numbers = (
            [i for i in self._columns if holds[i] is kind]
            for kind in (Holds.CARD, Holds.RANK, Holds.SUIT, Holds.POSITION)
        )
        if len(cards) > 1 and len(numbers) == len(cards):  # positions 1 to 26 beside 27 to 52
            return arranged([place for at, i in zip(numbers, cards) for place in self._places(at, [i])])
        sources = [[i] for i in cards]
        if (suits or not cards) and (
            rank := self._rank_column(ranks, numbers, suits, bool(cards))
        ) is not None:
            sources += [[rank, suit] for suit in suits] or [[rank]]
            numbers = [i for i in numbers if i != rank]
        if not sources:
            raise self._no_column()
        self._check_the_rest(holds, sources)
        at = self._position_column(numbers, sources[0][0])
        readings = [self._places(at, source) for source in sources]
        if any(reading != readings[0] for reading in readings):
            raise self._several()
        return arranged(readings[0])

    def shows_a_suit(self) -> bool:
        cells = (cell for row in self.rows for cell in row.cells.values())
        return any(self._kind(cell) in (Holds.CARD, Holds.SUIT) for cell in cells)

    def _is_title(self, row: Row) -> bool:
        cells = list(row.cells.values())
        if any(self._kind(cell) in (Holds.CARD, Holds.SUIT) and not is_prose(cell) for cell in cells):
            return False
        if len(cells) > 1 and _number(cells[0]) is not None:
            return False
        text = " ".join(cells)
        worded = any(_heading(cell) is not Holds.OTHER or is_prose(cell, self._language) for cell in cells)
        return worded or text.startswith("#") or not re.search(r"[^\s=*_#~]", text)

    def _kind(self, cell: str) -> Holds:
        if _number(cell) is not None:
            return Holds.POSITION
        if cell.lower() in self._language.suits and cell.lower() not in self._language.ranks:
            return Holds.SUIT
        try:
            cards = read_cards(cell, self._language.code) if len(cell) < 4000 else ()
        except Unreadable:
            return Holds.OTHER
        if not cards:
            return Holds.OTHER
        return Holds.CARD if any(card.suit != NO_SUIT for card in cards) else Holds.RANK

    def _column(self, i: int) -> list[str]:
        return [row.cells[i] for row in self.rows if i in row.cells]

    def _holds(self, i: int) -> Holds:
        """What most of the column holds. POSITION stands for any numbers, until a closer look."""
        cells = self._column(i)
        kinds = Counter(map(self._kind, cells))
        if kinds[Holds.RANK] and 2 * (kinds[Holds.RANK] + kinds[Holds.POSITION]) > len(cells):
            return Holds.RANK
        found = kinds.most_common(1)[0][0]
        headed = self._headed(i)
        if headed is Holds.SUIT or (found is Holds.OTHER and headed in (Holds.CARD, Holds.RANK)):
            return headed
        return found

    def _headed(self, i: int) -> Holds | None:
        return _heading(self._headings[i]) if i in self._headings else None

    def _is_counting(self, cells: Iterable[str]) -> bool:
        numbers = sorted(n for cell in cells if (n := _number(cell)) is not None)
        return len(numbers) > 1 and numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[-1] + 1))

    def _rank_column(self, ranks: list[int], numbers: list[int], suits: list[int], spare: bool) -> int | None:
        headed = [i for i in ranks + numbers if self._headed(i) in (Holds.RANK, Holds.CARD)]
        small = [
            i
            for i in numbers
            if self._headed(i) is not Holds.POSITION
            and all((_number(c) or 0) <= KING for c in self._column(i))
        ]
        likely = [i for i in headed if i in ranks] or headed or ranks or ([] if spare else small)
        if len(likely) > 1 and suits:
            likely = [i for i in likely if not self._is_counting(self._column(i))] or likely[-1:]
        if len(likely) > 1:
            raise self._several()
        return likely[0] if likely else None

    def _position_column(self, numbers: list[int], cards_at: int) -> int | None:
        headed = [i for i in numbers if self._headed(i) is Holds.POSITION]
        counting = [
            i for i in numbers if self._headed(i) is not Holds.RANK and self._is_counting(self._column(i))
        ]
        leading = [i for i in numbers if i < cards_at and self._headed(i) is None]
        likely = [i for i in headed if i in counting] or headed or counting or leading
        orders = {
            tuple(sorted(range(len(self.rows)), key=lambda k: _number(self.rows[k].cells.get(i, "")) or 0))
            for i in likely
        }
        unnamed = not headed and any(self._headed(i) for i in likely)
        if len(orders | ({tuple(range(len(self.rows)))} if unnamed else set())) > 1:
            raise Unreadable(
                "the columns of numbers leave the order in doubt: keep one, and head it Position",
                self.rows[0].line,
            )
        return likely[0] if likely else None

    def _check_the_rest(self, holds: dict[int, Holds], sources: list[list[int]]) -> None:
        """A column with no heading is passed over only if it is plainly notes."""
        used = {i for source in sources for i in source}
        for i in self._columns:
            if i not in used and i not in self._headings and holds[i] is not Holds.POSITION:
                for row in self.rows:
                    if i in row.cells and not is_prose(row.cells[i], self._language):
                        self._read(row.cells[i], row.line)
                        raise self._several()

    def _places(self, at: int | None, source: list[int]) -> list[Place]:
        places: list[Place] = []
        for line, cells in self.rows:
            if not any(i in cells for i in [at, *source]):
                continue
            cards = self._card(*(cells.get(i, "") for i in source), line=line)
            position = len(places) + 1 if at is None else _number(cells.get(at, ""))
            if position is None:
                given = (
                    f"{cells[at][:40]!r} is not a position" if at in cells else "this card has no position"
                )
                raise Unreadable(given, line)
            places.append((position, cards, line))
        suited = any(card.suit != NO_SUIT for _, cards, _ in places for card in cards)
        for _, cards, line in places:
            if suited and (bare := [card for card in cards if card.suit == NO_SUIT and card != BLANK]):
                raise Unreadable(f"'{bare[0]}' has no suit, though other cards have one", line)
        return places

    def _card(self, rank: str, suit: str = "", *, line: int) -> list[Card]:
        if rank.upper() == "JK":
            return [BLANK]
        cards = self._read(self._as_text(rank), line)
        if not suit or cards == [BLANK]:
            return cards
        if words_of(suit).lower() not in self._language.suits:
            if self._kind(f"{rank} {suit}") is Holds.OTHER and re.search("[A-Za-z?]", suit):
                self._read(f"{rank} {self._language.of} {suit}", line)
            raise Unreadable(f"{suit[:40]!r} is not a suit: write {self._language.advice}", line)
        if len(cards) != 1 or not cards[0].rank <= KING or cards[0].suit != NO_SUIT:
            raise Unreadable(f"{rank[:40]!r} is not a rank: write {self._language.advice}", line)
        return [Card(cards[0].rank, self._language.suits[words_of(suit).lower()])]

    def _read(self, cell: str, line: int) -> list[Card]:
        if cell.startswith(("#", "=", "//")):  # not a comment here, but a formula or its error
            raise Unreadable(f"{cell[:40]!r} is not a card: the cell has no value", line)
        return read_lines([(line, cell)], self._language)

    @staticmethod
    def _as_text(cell: str) -> str:
        return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)

    def _on_its_side(self) -> Table:
        rows = [
            Row(self.rows[-1].line, {k: row.cells[i] for k, row in enumerate(self.rows) if i in row.cells})
            for i in self._columns
        ]
        return Table(rows, self._language)

    def _no_column(self) -> Unreadable:
        for line, cells in self.rows:
            for cell in cells.values():
                if self._kind(cell) is Holds.OTHER:
                    self._read(cell, line)
        return Unreadable("no column holds cards: head one Card, or two Rank and Suit", self.rows[0].line)

    def _several(self) -> Unreadable:
        return Unreadable(
            "more than one column holds cards, so they could be read across, down or as several decks: "
            "keep one column or one row, or give each card its position",
            self.rows[0].line,
        )
