"""The ways in which a translation is cut short."""

from .ir import Where


class Unsupported(Exception):
    """The procedure uses something that does not compile, and will run under CPython."""

    def __init__(self, what: str, rewrite: str = "") -> None:
        super().__init__(what)
        self.what = what
        self.rewrite = rewrite or "keep to numbers, cards, piles, tuples and short lists"
        self.where: Where | None = None


class Restart(Exception):
    """Something was learnt that the code written so far did not allow for."""


class Dead(Exception):
    """No run gets past this point: it has finished, bailed or jumped."""
