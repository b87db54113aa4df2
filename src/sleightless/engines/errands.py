"""Work handed to a Dask client or any concurrent.futures executor, and done again if it is lost."""

from __future__ import annotations

import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final

from ..language.errors import BadInput, ProcedureError, WrongKind
from .options import Notice
from .pacing import REPORT_SECONDS

TRIES: Final = 3
QUIET_SECONDS: Final = 15.0


def check_executor(executor: Any) -> None:
    if isinstance(executor, type) or not callable(getattr(executor, "submit", None)):
        hint = (
            "Client(address)"
            if isinstance(executor, str)
            else "a Dask Client or a concurrent.futures executor"
        )
        raise WrongKind(f"executor={executor!r:.60} cannot be handed work: give {hint}")


@dataclass(eq=False)
class Errand:
    """A call for a worker, and one that does the same on this machine."""

    call: tuple[Any, ...]
    here: Callable[[], Any]
    future: Any = None
    tries: int = 0
    failure: str = ""
    """Why it is being done here, if it is."""


class Courier:
    """An errand has one future at a time and gives one answer, so nothing is ever counted twice.

    What fails on the workers is tried again, and then done here. If no worker has ever answered, that is an
    error instead. An error in the procedure is met again here, where it can be told in full.
    """

    def __init__(self, executor: Any, threads: int) -> None:
        self._executor, self._home = executor, ThreadPoolExecutor(threads, "sleightless")
        self._options = (
            {"pure": False} if hasattr(executor, "get_executor") else {}
        )  # Dask's, to keep no result
        self._news = threading.Event()
        self._answered = self._complained = self._waited = False
        self._since = time.perf_counter()
        self.out: list[Errand] = []

    def send(self, errand: Errand) -> Errand:
        errand.tries += 1
        try:
            errand.future = self._executor.submit(_attempt, *errand.call, **self._options)
        except Exception as error:
            errand.future = Future()
            errand.future.set_exception(error)
        return self._watch(errand)

    def answers(self) -> dict[Errand, Any]:
        """The workers' answers that have come, or come within a moment; for one done here, its future."""
        self._news.wait(REPORT_SECONDS)
        self._news.clear()
        answers = {}
        for errand in [errand for errand in self.out if errand.future.done()]:
            self.out.remove(errand)
            if errand.failure:
                if errand.future.exception() is None:
                    self._complain(errand.failure)
                answers[errand] = errand.future
            elif (answer := self._collect(errand)) is not None:
                answers[errand], self._answered = answer, True
        if not (self._answered or self._waited) and time.perf_counter() > self._since + QUIET_SECONDS:
            self._waited = True
            warnings.warn("no worker has answered yet: are any running?", Notice, stacklevel=2)
        return answers

    def close(self) -> None:
        for errand in self.out:
            with suppress(Exception):  # the executor may be gone
                errand.future.cancel()
        self._home.shutdown(wait=False, cancel_futures=True)

    def _collect(self, errand: Errand) -> Any:
        try:
            answer, failure, faulted = errand.future.result()
        except (Exception, CancelledError) as error:
            answer, failure, faulted = None, f"{type(error).__name__}: {error}".rstrip(": "), False
        if not failure:
            return answer
        if not faulted and errand.tries < TRIES:
            self.send(errand)
        else:
            if not faulted:
                self._complain(failure)
            errand.failure, errand.future = failure, self._home.submit(errand.here)
            self._watch(errand)
        return None

    def _watch(self, errand: Errand) -> Errand:
        self.out.append(errand)
        news = self._news
        errand.future.add_done_callback(lambda _: news.set())
        return errand

    def _complain(self, failure: str) -> None:
        if not self._answered:
            raise BadInput(f"the workers cannot do the work: {failure:.500}")
        if not self._complained:
            self._complained = True
            warnings.warn(f"work that the workers fail is done on this machine: {failure:.500}", Notice, 2)


def _attempt(function: Callable[..., object], *arguments: object) -> tuple[object, str, bool]:
    """Runs on the worker: the answer, or why there is none and whether the procedure is at fault."""
    try:
        return function(*arguments), "", False
    except Exception as error:
        reason = str(error) if isinstance(error, BadInput | ProcedureError) else repr(error)
        return None, reason, isinstance(error, ProcedureError)
