"""Letting CPython itself work out, while compiling, whatever does not depend on the deal."""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ..language.cards import Card
from ..language.piles import Pile
from . import rows
from .shapes import Fixed, Value, constant
from .translator import Translator

_ATOMS = (int, bool, float, str, type(None), Fraction, Card, Pile, range)


def is_data(value: Any, depth: int = 0) -> bool:
    """Whether it is plain data throughout, so that no operation on it can run the user's code."""
    if type(value) in _ATOMS or isinstance(value, enum.Enum):
        return True
    if type(value) is dict:
        value = [*value, *value.values()]
    if isinstance(value, tuple) and not is_plain_tuple(type(value)):
        return False
    if isinstance(value, tuple) or type(value) in (list, set, frozenset):
        return depth < 20 and all(is_data(item, depth + 1) for item in value)
    return False


def is_plain_tuple(cls: object) -> bool:
    """Whether it is tuple, or a NamedTuple that leaves Python's operators as they are."""
    if not isinstance(cls, type) or cls.__bases__ != (tuple,) or not hasattr(cls, "_fields"):
        return cls is tuple
    usual = ("__new__", "__repr__", "__str__", "__getnewargs__", "__replace__", "__annotate_func__")
    return not any(
        name.startswith("__") and callable(member) and name not in usual for name, member in vars(cls).items()
    )


def fold(
    c: Translator,
    function: Callable[..., Any],
    args: Sequence[Value],
    named: Mapping[str, Value] | None = None,
    any_order: bool = False,
) -> Value | None:
    """The value of a pure function, if all its arguments are constant data. What it makes is the run's own.

    A set is passed only if the function does not depend on its order.
    """
    known = []
    for value in [*args, *(named or {}).values()]:
        if not isinstance(value.shape, Fixed) or not is_data(data := value.shape.value):
            return None
        if (rows.is_set(value) and not any_order) or (isinstance(data, range) and data[rows.MAX_TABLE :]):
            return None
        known.append(data)
    try:
        made = function(*known[: len(args)], **dict(zip(named or (), known[len(args) :])))
    except Exception:
        c.bail()
    # min and max give back one of their arguments, not something new.
    return constant(made) if function in (min, max) else rows.fresh(c, made, "folded")
