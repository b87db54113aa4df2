"""The step budget of a run under CPython, and a slow way to count steps in code that has no twin.

A step is one start of a loop's body, or one item bound by a comprehension's `for`, in the user's code.
"""

from __future__ import annotations

import dis
import functools
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise, repeat
from types import CodeType, FrameType
from typing import Any, Final, NoReturn, TypeAlias

Trace: TypeAlias = Callable[[FrameType, str, Any], Any]

# An iterator with an item for each step left: taking one is the cheapest count that Python has.
steps_left: ContextVar[Iterator[bool]] = ContextVar("steps_left", default=repeat(True))  # noqa: B039
SPENT: Final[Iterator[bool]] = iter(())


class OutOfSteps(BaseException):
    """The budget is spent. Not an Exception, so that a procedure cannot swallow it."""


def stop() -> NoReturn:
    steps_left.set(SPENT)  # remembered, in case of a bare `except:`
    raise OutOfSteps


@functools.lru_cache(maxsize=1024)
def loop_starts(code: CodeType) -> frozenset[int]:
    """The offsets at which a step begins, read from the bytecode alone.

    Every cycle passes one. The count is that of the source for all `for` loops and for ordinary `while`
    loops; it can be out for a `while` that never repeats, opens another `while`, or holds a `try`.
    """
    ops = list(dis.get_instructions(code))
    starts = {after.offset for op, after in pairwise(ops) if op.opname == "FOR_ITER"}
    jumps = defaultdict(list)
    for op in ops:
        if "JUMP_BACKWARD" in op.opname and op.opname != "JUMP_BACKWARD_NO_INTERRUPT":
            target = next(o for o in ops if o.offset >= op.argval and o.opname != "EXTENDED_ARG")
            if target.opname != "FOR_ITER":
                jumps[op.argval].append(op.offset)
    for top, sources in jumps.items():
        # `continue` goes back to a while's test, and the end of its body to the start of its body.
        if not any(top < body <= sources[0] and sources[-1] < ends[-1] for body, ends in jumps.items()):
            starts.add(top)
    return frozenset(starts)


def counting(frame: FrameType, inner: Trace | None = None) -> Trace | None:
    """A trace function that counts this frame's steps, and passes all other events to `inner`."""
    starts = loop_starts(frame.f_code)
    if not starts:
        return inner

    def trace(frame: FrameType, event: str, arg: Any) -> Trace:
        if event == "opcode":
            if frame.f_lasti in starts and not next(steps_left.get(), False):
                stop()
        elif inner:
            inner(frame, event, arg)
        return trace

    frame.f_trace = trace  # Python 3.13 heeds the next line only once this is set
    frame.f_trace_opcodes = True
    return trace


@contextmanager
def tracing(trace: Trace) -> Iterator[None]:
    """Trace this thread, and then give it back to the debugger or coverage tool that had it."""
    before = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 reports opcodes only if asked before tracing starts
    sys._getframe().f_trace_opcodes = False
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)
