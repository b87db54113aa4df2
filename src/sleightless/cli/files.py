"""Files that a command writes: checked before the work starts, and never left half written."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..language.errors import BadInput
from ..results.files import CHART_KINDS as CHART_KINDS
from ..results.files import write_whole


class Destination:
    """A path given to a flag, whose extension says what kind of file is wanted."""

    def __init__(self, flag: str, name: str, kinds: Sequence[str]) -> None:
        self._given = f"{flag} {name}"
        self._path = Path(os.path.realpath(os.path.expanduser(name)))
        self.kind = Path(name).suffix.lower().removeprefix(".")
        if self.kind not in kinds:
            raise BadInput(f"{self._given}: the name must end in one of {', '.join('.' + k for k in kinds)}")
        try:
            if self._path.is_dir():
                raise BadInput(f"{self._given}: that is a folder")
            if not self._path.parent.is_dir():
                raise BadInput(f"{self._given}: there is no folder {Path(name).parent}")
            if self._path.exists():
                self._path.open("ab").close()
            tempfile.TemporaryFile(dir=self._path.parent).close()
        except OSError as error:
            raise self._unwritable(error) from None

    def write(self, data: bytes) -> None:
        try:
            write_whole(self._path, data)
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> BadInput:
        return BadInput(f"{self._given}: cannot write there: {error.strerror}")
