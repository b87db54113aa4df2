"""Cards and decks as people write them: in text, in tables and in files."""

from .text import read_card, read_cards

__all__ = ["read_card", "read_cards"]
