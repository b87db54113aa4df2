"""Play a procedure many times, on all cores, and count what comes."""

from __future__ import annotations

import inspect
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from typing import Final

from ..language.errors import BadInput, WrongKind
from ..language.outcomes import MAX_STEPS, REJECTED, Tally
from ..language.procedures import Procedure
from ..language.shuffles import check_shuffle, shuffle_named
from ..results.estimate import Estimate
from .counting import BLOCK, STREAM, Stopped, Table
from .options import MAX_THREADS, MAX_TRIALS, Notice, check_procedure, check_seed, check_steps, whole
from .steps import SPENT, steps_left

ENGINES: Final = ("vector", "scalar", "python")
CHUNK_SECONDS: Final = 0.04  # long enough to hide the cost of handing out work, short enough to lose
REPORT_SECONDS: Final = 0.1


def simulate(
    p: Procedure,
    *,
    trials: int | float = 1_000_000,
    seed: int | None = None,
    threads: int | None = None,
    engine: str | None = None,
    progress: Callable[[Estimate], object] | None = None,
    max_steps: int = MAX_STEPS,
    shuffle: str | None = None,
) -> Estimate:
    """Play `p` for `trials` runs and count the outcomes.

    A seed gives the same counts on every engine and any number of threads; without one, a seed is picked and
    kept in the result. `engine` forces "vector", "scalar" or "python". A run whose loops turn more than
    `max_steps` times counts as UNFINISHED. `shuffle`, such as "riffle:3" or "overhand:10", puts that many
    real shuffles in the place of each uniform one.

    `progress` is called on this thread with the result so far, about ten times a second and once at the end.
    If it returns True, or on Ctrl-C, the work stops. The result then has `.stopped` set, and is just what
    asking for its smaller `.trials` would have given.
    """
    p = check_procedure(p)
    wanted = whole("trials", trials, 1, MAX_TRIALS)
    seed, max_steps = check_seed(seed), check_steps(max_steps)
    threads = usable_cores() if threads is None else whole("threads", threads, 1, MAX_THREADS)
    if engine is not None and engine not in ENGINES:
        raise BadInput(f"{engine!r} is not an engine: name one of {', '.join(ENGINES)}, or leave it out")
    if progress is not None and not callable(progress):
        raise WrongKind(f"progress={progress!r} is not a function: it is called with the result so far")

    shuffle = check_shuffle(shuffle)
    mix = shuffle_named(shuffle)
    table = Table(p, seed=seed, trials=wanted, engine=engine, max_steps=max_steps, shuffle=mix)
    if table.notice:
        warnings.warn(table.notice, Notice, stacklevel=2)
    tally: Tally[int] = Tally()
    played, began = 0, time.perf_counter()

    def so_far(stopped: bool) -> Estimate:
        return Estimate(
            name=p.name,
            rules=inspect.cleandoc(p._function.__doc__ or ""),
            parameters=p.parameters,
            counts={outcome: count for outcome, count in tally.items() if outcome is not REJECTED},
            trials=played,
            seed=seed,
            stream=STREAM,
            max_steps=max_steps,
            chooses=table.chooses,
            stopped=stopped,
            shuffle=shuffle,
            engine=table.engine,
            seconds=time.perf_counter() - began,
        )

    # CPython plays one game at a time whatever we do, and debuggers expect it on the caller's thread.
    chunks = (
        _on_this_thread(table, wanted) if table.engine == "python" else _on_threads(table, wanted, threads)
    )
    ctrl_c, report_at = _CtrlC(table), began + REPORT_SECONDS
    try:
        with ctrl_c.watching(), closing(chunks):
            for chunk in chunks:
                with ctrl_c.held():
                    tally.merge(chunk)
                    played += sum(chunk.values())
                if progress and played < wanted and (now := time.perf_counter()) >= report_at:
                    if progress(so_far(stopped=False)) is True:
                        break
                    report_at = now + max(REPORT_SECONDS, 5 * (time.perf_counter() - now))
    except (KeyboardInterrupt, Stopped):
        if not played:
            raise KeyboardInterrupt from None
    result = so_far(stopped=played < wanted)
    if progress:
        progress(result)
    return result


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


class _Pace:
    """Cuts the games into consecutive ranges that each take about CHUNK_SECONDS."""

    def __init__(self, table: Table, trials: int, *, least: int, hands: int) -> None:
        self._table, self._trials, self._least, self._hands = table, trials, least, hands
        self._size = least

    def __iter__(self) -> Iterator[range]:
        start = 0
        while start < self._trials:
            fair_share = max((self._trials - start) // self._hands, 16 * BLOCK)  # so that all end together
            size = min(self._size, fair_share)
            grain = min(BLOCK, 1 << size.bit_length() - 1)
            games = range(start, min((start + size) // grain * grain, self._trials))
            start = games.stop
            yield games

    def count(self, games: range) -> Tally[int]:
        began = time.perf_counter()
        tally = self._table.count(games.start, games.stop)
        growth = CHUNK_SECONDS / max(time.perf_counter() - began, CHUNK_SECONDS / 8)
        self._size = max(self._least, round(len(games) * growth))
        return tally


def _on_this_thread(table: Table, trials: int) -> Generator[Tally[int], None, None]:
    pace = _Pace(table, trials, least=1, hands=1)
    for games in pace:
        yield pace.count(games)


def _on_threads(table: Table, trials: int, threads: int) -> Generator[Tally[int], None, None]:
    """The chunks' tallies, with empty ones while waiting.

    They come in the order of their games. So what has come is always a prefix, and the error that is raised
    is that of the lowest-numbered game, however the threads were scheduled.
    """
    pace = _Pace(table, trials, least=BLOCK, hands=threads)
    ranges = iter(pace)
    handed_out: deque[Future[Tally[int]]] = deque()
    with ThreadPoolExecutor(threads, "sleightless") as pool:
        try:
            while True:
                while len(handed_out) < 3 * threads and (games := next(ranges, None)):
                    handed_out.append(pool.submit(pace.count, games))
                if not handed_out:
                    return
                ready = wait([handed_out[0]], REPORT_SECONDS).done
                yield handed_out.popleft().result() if ready else Tally()
        finally:
            table.stop()
            pool.shutdown(cancel_futures=True)


class _CtrlC:
    """Stops the table on Ctrl-C, and keeps KeyboardInterrupt out of a chunk that is half added up."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._held = self._pressed = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        main = threading.current_thread() is threading.main_thread()
        if not main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, self._press)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    @contextmanager
    def held(self) -> Iterator[None]:
        if self._pressed:  # the procedure swallowed it, which may have changed how its run ended
            raise KeyboardInterrupt
        self._held = True
        yield
        self._held = False
        if self._pressed:
            raise KeyboardInterrupt

    def _press(self, *_: object) -> None:
        self._pressed = True
        self._table.stop()
        if steps_left.get(None) is not None:  # within a run, which may be one that swallows KeyboardInterrupt
            steps_left.set(SPENT)
        if not self._held:
            raise KeyboardInterrupt
