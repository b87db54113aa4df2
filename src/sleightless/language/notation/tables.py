"""Rows of cells as a list of cards. What a column holds says what it is; a heading settles any doubt."""

from __future__ import annotations

import enum
import re
from collections import Counter
from collections.abc import Iterable
from typing import Final, NamedTuple

from ..cards import KING, NO_SUIT, Card
from ..errors import BadInput
from .languages import LANGUAGES, Language, plain
from .scanning import BLANK, LOST_SYMBOL, Unreadable, is_prose, which_language, words_of
from .text import Place, arranged, check_no_card_was_taken_for, read_cards, read_lines

MAX_FILLED: Final = 10_000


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


def _is_heading(row: Row) -> bool:
    words = (re.findall(r"#|\w+", cell.lower()) for cell in row.cells.values())
    return any(some and all(word in _HEADINGS for word in some) for some in words)


def _is_remark(row: Row) -> bool:
    """A comment, a rule, or the fence round a block of Markdown."""
    text = " ".join(row.cells.values())
    return bool(re.match(r"# \w|```|[\s=*_~]+$", next(iter(row.cells.values())))) and "#" not in text[1:]


def _is_counting(cells: Iterable[str]) -> bool:
    numbers = sorted(n for cell in cells if (n := _number(cell)) is not None)
    return len(numbers) > 1 and numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[-1] + 1))


def _check_has_value(cell: str, line: int) -> None:
    if re.match(r"=|#[^\d]", cell):
        raise Unreadable(f"{cell[:40]!r} is not a card: it is a formula with no value", line)


def _upright(rows: list[Row]) -> list[Row]:
    """The rows, or the columns as rows if the positions run along a row with the cards below them."""
    for height in 2, 3:
        across = list(rows[-height].cells.values())[1:] if len(rows) >= height else []
        if (
            len(across) > 4
            and None not in map(_number, across)
            and _is_counting(rows[-height].cells.values())
        ):
            block = rows[-height:]
            return [
                Row(block[-1].line, {k: row.cells[i] for k, row in enumerate(block) if i in row.cells})
                for i in sorted({i for row in block for i in row.cells})
            ]
    return rows


class Table:
    def __init__(self, rows: list[Row], language: Language) -> None:
        self._language = language
        if sum(len(row.cells) for row in rows) > MAX_FILLED:
            raise BadInput(f"this table is too large for a deck: the limit is {MAX_FILLED:,} filled cells")
        rows = _upright(rows)
        start = next((i for i, row in enumerate(rows) if not self._is_title(row)), len(rows))
        headed = [i for i, row in enumerate(rows[:start]) if _is_heading(row)]
        if headed:  # whatever follows the headings is meant as a card
            start = headed[-1] + 1
        self.rows = [row for row in rows[start:] if not _is_remark(row)]
        self._columns = sorted({i for row in self.rows for i in row.cells})
        titles = [row for row in rows[:start] if not _is_remark(row)]
        self._headings = titles[-1].cells if headed or (titles and len(titles[-1].cells) > 1) else {}
        self._title = (
            (titles[-1].line, " ".join(titles[-1].cells.values())) if titles and not headed else None
        )

    def cards(self) -> list[Card]:
        if self._title and not self.rows:  # with nothing below, it is no title
            return read_lines([self._title], self._language)
        cards = self._cards() if self.rows else []
        check_no_card_was_taken_for(self._title, cards)
        return cards

    def _cards(self) -> list[Card]:
        self._check_headings()
        if len(self._columns) <= 1 or len(self.rows) == 1:
            lines = [(row.line, ", ".join(map(self._as_text, row.cells.values()))) for row in self.rows]
            for line, cells in self.rows:
                for cell in cells.values():
                    _check_has_value(cell, line)
            return read_lines(lines, self._language)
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
        if not cards and not suits and (unused := set(self._columns) - {at, *sources[0]}):
            line, cell = next((row.line, row.cells[i]) for row in self.rows for i in row.cells if i in unused)
            raise Unreadable(
                f"no card has a suit, and {cell[:40]!r} is not one: {self._suit_advice(cell)}", line
            )
        if any(reading != readings[0] for reading in readings):
            raise self._several()
        return arranged(readings[0])

    def shows_a_suit(self) -> bool:
        cells = (cell for row in self.rows[:100] for cell in row.cells.values())
        return any(self._kind(cell) in (Holds.CARD, Holds.SUIT) for cell in cells)

    def _check_headings(self) -> None:
        """A column that is announced and empty leaves only part of each card, or just its position."""
        said = {_heading(cell): cell for i, cell in self._headings.items() if i not in self._columns}
        filled = {self._headed(i) for i in self._columns}
        lost = said.get(Holds.CARD) or said.get(Holds.RANK) or said.get(Holds.SUIT)
        if lost and not self.shows_a_suit():
            raise Unreadable(f"the column {lost[:40]!r} is empty", self.rows[0].line)
        numbers = all(_number(cell) is not None for row in self.rows for cell in row.cells.values())
        if filled == {Holds.POSITION} and numbers:
            raise Unreadable("there are positions, but no column of cards", self.rows[0].line)

    def _is_title(self, row: Row) -> bool:
        cells = list(row.cells.values())
        if _is_remark(row):
            return True
        if any(self._kind(cell) in (Holds.CARD, Holds.SUIT) and not is_prose(cell) for cell in cells):
            return False
        if len(cells) > 1 and _number(cells[0]) is not None:
            return False
        return any(_heading(cell) is not Holds.OTHER or is_prose(cell, self._language) for cell in cells)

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
        cells = self._column(i)[:100]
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
            likely = [i for i in likely if not _is_counting(self._column(i))] or likely[-1:]
        if len(likely) > 1:
            raise self._several()
        return likely[0] if likely else None

    def _position_column(self, numbers: list[int], cards_at: int) -> int | None:
        headed = [i for i in numbers if self._headed(i) is Holds.POSITION]
        counting = [i for i in numbers if self._headed(i) is not Holds.RANK and _is_counting(self._column(i))]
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
            raise Unreadable(f"{suit[:40]!r} is not a suit: {self._suit_advice(suit)}", line)
        if len(cards) != 1 or not cards[0].rank <= KING or cards[0].suit != NO_SUIT:
            raise Unreadable(f"{rank[:40]!r} is not a rank: write {self._language.advice}", line)
        return [Card(cards[0].rank, self._language.suits[words_of(suit).lower()])]

    def _suit_advice(self, cell: str) -> str:
        others = [other for other in LANGUAGES if cell.lower() in other.suits]
        if others:
            return which_language(others)
        return LOST_SYMBOL if cell == "?" else f"write {self._language.advice.partition(' and ')[2]}"

    def _read(self, cell: str, line: int) -> list[Card]:
        _check_has_value(cell, line)
        return read_lines([(line, cell)], self._language)

    @staticmethod
    def _as_text(cell: str) -> str:
        return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)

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
