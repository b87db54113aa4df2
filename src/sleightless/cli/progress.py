"""The progress bar, on standard error and only in a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..views import words


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int, float], None] | None]:
    """A function to call with the runs done and the seconds they took, or None if nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(24), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=sys.stdout.isatty(),
    )
    task = bar.add_task("starting", total=total)

    def advance(done: int, seconds: float) -> None:
        if done:
            left = words.duration(round((total - done) * seconds / done + 0.5))
            text = f"{done:,} runs, {words.rate(done, seconds)}, {left} left"
            bar.update(task, completed=done, description=text, refresh=True)

    with bar:
        yield advance
