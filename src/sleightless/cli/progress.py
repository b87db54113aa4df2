"""The progress bar, on standard error and only in a terminal."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..views import words


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[..., None] | None]:
    """A function to call with the runs done, the seconds they took and any better guess at the total.

    It is None if nobody is watching.
    """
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

    def advance(done: int, seconds: float, total: float = total) -> None:
        if done:
            text = f"{done:,} runs, {words.rate(done, seconds)}"
            if total < math.inf:
                text += f", {words.duration(round(max(total - done, 0) * seconds / done + 0.5))} left"
            bar.update(task, completed=done, total=min(total, 1e300), description=text, refresh=True)

    with bar:
        yield advance


@contextmanager
def search_bar(max_seconds: float | None) -> Iterator[Callable[[int], None] | None]:
    """A function to call with the states visited. Nobody knows how many there are, so it shows the time."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    from ..engines.inquiry import MAX_SECONDS

    began, spinner = time.monotonic(), Spinner("line", "starting")

    def advance(states: int) -> None:
        used = f"{time.monotonic() - began:.0f} s of at most {max_seconds or MAX_SECONDS:,g}"
        spinner.update(text=Text(f"{states:,} states, {used}; Ctrl-C stops"))

    with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()):
        yield advance
