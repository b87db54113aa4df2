"""Text made during a run. Compiled code never builds it, but has to fail wherever CPython would."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from ..language.cards import Card
from ..language.piles import Pile
from .folding import fold, is_data
from .ir import BOOL, CARD, FLOAT, INT
from .shapes import TEXT, Either, Fixed, Group, Plain, Seq, Shape, Value
from .translator import Translator

MAX_TRIALS = 256
_SAMPLES = {INT: 1, BOOL: True, FLOAT: 1.0, CARD: Card(1)}


def is_text(shape: Shape) -> bool:
    if isinstance(shape, Either):
        return all(map(is_text, shape.options))
    return shape == TEXT or (isinstance(shape, Fixed) and type(shape.value) is str)


def written(c: Translator, function: Callable[..., Any], args: Sequence[Value]) -> Value:
    """The text that a pure function gives. Whether it would raise is found by trying a value of each type."""
    if known := fold(c, function, args):
        return known
    trials = list(itertools.islice(itertools.product(*(_samples(arg.shape) for arg in args)), MAX_TRIALS))
    answers = {_works(function, trial) for trial in trials}
    if answers == {False}:
        c.bail()
    if answers == {True} and len(trials) < MAX_TRIALS:
        return Value(TEXT)
    i = next((i for i, arg in enumerate(args) if isinstance(arg.shape, Either)), None)
    if i is None:
        raise TEXT.refuse()
    return c.cases(args[i], lambda one: written(c, function, [*args[:i], one, *args[i + 1 :]]))


def _works(function: Callable[..., Any], args: Sequence[object]) -> bool:
    try:
        function(*args)
    except Exception:
        return False
    return True


def _samples(shape: Shape) -> list[Any]:
    if isinstance(shape, Fixed) and is_data(shape.value):
        return [shape.value]
    if isinstance(shape, Plain):
        return [_SAMPLES[shape.kind]]
    if isinstance(shape, Either):
        return list({type(one): one for option in shape.options for one in _samples(option)}.values())
    if isinstance(shape, Group) and shape.cls is not range:
        rows = itertools.product(*map(_samples, shape.items))
        return [tuple.__new__(shape.cls, row) for row in itertools.islice(rows, MAX_TRIALS)]
    if isinstance(shape, Seq):  # empty, and not: some functions fail on only one of these
        return [Pile(), Pile("AS")] if shape.cls is Pile else [shape.cls(), shape.cls([1])]
    if shape == TEXT:
        return ["", " "]
    raise TEXT.refuse()
