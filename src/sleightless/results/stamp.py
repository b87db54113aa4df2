"""What every result of a procedure says of where it came from."""

from dataclasses import dataclass, field

from ..language.display import Displayed
from ..language.version import __version__


@dataclass(frozen=True, kw_only=True, repr=False, eq=False, slots=True)
class Stamped(Displayed):
    fingerprint: str = field(default="", compare=False)
    """A digest of the procedure's code, with the helpers and constants that it reaches."""
    library: str = field(default=__version__, compare=False)
    """The version of Sleightless that made the result."""
