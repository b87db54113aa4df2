"""Every error that Sleightless raises on purpose."""


class SleightlessError(Exception):
    """The base of all Sleightless errors."""


class BadInput(SleightlessError, ValueError):
    """A value that cannot be used. The message names it and says why."""


class WrongKind(BadInput, TypeError):
    """A value of the wrong type, or a change to a frozen pile."""


class OutOfCards(SleightlessError, IndexError):
    """A move needed a card that the pile does not hold."""
