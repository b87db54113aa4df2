"""The built-in functions that compile."""

from __future__ import annotations

import ast
import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from ..language.cards import ACE, KING, MAX_CARDS, NO_SUIT, Card
from ..language.piles import Pile
from . import ir, prelude, rows, sequences
from .algebra import between, negate, op
from .arithmetic import ask, binary, negative
from .calls import PURE, call, knows
from .flow import Meeting
from .folding import fold
from .ir import BOOL, FLOAT, INT, Expr
from .iteration import Generator, Walker, backwards, in_any_order, walker
from .operators import as_float, integer, less, number, truth
from .sequences import bounded
from .shapes import NONE, TEXT, Fixed, Group, Value, constant, family, group, members, plain, python_type
from .signals import Unsupported
from .translator import Translator
from .wording import a

MISSING = constant(prelude.MISSING)
ZERO, ONE, NO, EMPTY = constant(0), constant(1), constant(False), constant(())

PURE.update({id(function): False for function in (Fraction, frozenset, ord, chr, math.prod, math.fsum)})


def numeric(c: Translator, value: Value, handle: Callable[[Expr], Value]) -> Value:
    def apply(option: Value) -> Value:
        n = number(option)
        if n is None and option.shape != NONE.shape:
            raise Unsupported(f"{a(python_type(option.shape))} used as a number")
        return c.bail() if n is None else handle(n)

    return c.cases(value, apply)


@knows(len)
def _len(c: Translator, value: Value, /) -> Value:
    return plain(rows.length(c, value))


@knows(bool)
def _bool(c: Translator, value: Value = NO, /) -> Value:
    return plain(truth(c, value))


@knows(int, pure=True)
def _int(c: Translator, value: Value, /) -> Value:
    def convert(one: Value) -> Value:
        known = fold(c, int, [one])
        return known or numeric(c, one, lambda n: ask(c, int, INT, n) if n.kind is FLOAT else plain(n))

    return c.cases(value, convert)


@knows(float, pure=True)
def _float(c: Translator, value: Value, /) -> Value:
    return numeric(c, value, lambda n: plain(as_float(n)))


@knows(abs, pure=True)
def _abs(c: Translator, value: Value, /) -> Value:
    def size(n: Expr) -> Value:
        n = c.brief(n)
        if n.kind is INT:
            return plain(op("max", n, negative(n)))
        return plain(op("select", op("lt", n, ir.Lit(0.0, FLOAT)), negative(n), n))

    return numeric(c, value, size)


@knows(round, pure=True)
def _round(c: Translator, value: Value, /, ndigits: Value = NONE) -> Value:
    if ndigits.shape == NONE.shape:
        return numeric(c, value, lambda n: ask(c, round, INT, n) if n.kind is FLOAT else plain(n))
    return numeric(c, value, lambda n: ask(c, round, n.kind, n, integer(c, ndigits)))


@knows(divmod, pure=True)
def _divmod(c: Translator, x: Value, y: Value, /) -> Value:
    return group([binary(c, ast.FloorDiv(), x, y), binary(c, ast.Mod(), x, y)])


@knows(pow)
def _pow(c: Translator, x: Value, y: Value, /) -> Value:
    return binary(c, ast.Pow(), x, y)


def _mathematical(function: Callable[..., Any], kind: ir.Kind, c: Translator, /, *args: Value) -> Value:
    def gather(numbers: list[Expr]) -> Value:
        if len(numbers) == len(args):
            return ask(c, function, kind, *numbers)
        return numeric(c, args[len(numbers)], lambda n: gather([*numbers, n]))

    if len(args) > 2:
        raise Unsupported(f"math.{function.__name__} of more than two numbers", "take them two at a time")
    return gather([])


for _kind, _names in (
    (FLOAT, "sqrt log log2 log10 exp hypot pow fabs sin cos tan"),
    (INT, "floor ceil trunc gcd lcm isqrt comb perm factorial"),
):
    for _function in map(vars(math).get, _names.split()):
        knows(_function, pure=True)(partial(_mathematical, _function, _kind))  # type: ignore[arg-type]


@knows(isinstance)
def _isinstance(c: Translator, value: Value, classes: Value, /) -> Value:
    if not isinstance(classes.shape, Fixed):
        raise Unsupported("isinstance with a class that varies")
    known = classes.shape.value
    return c.cases(value, lambda one: constant(issubclass(python_type(one.shape), known)))


@knows(range)
def _range(c: Translator, first: Value, stop: Value | None = None, step: Value = ONE, /) -> Value:
    ends = [integer(c, end) for end in ((ZERO, first, step) if stop is None else (first, stop, step))]
    c.check(negate(op("eq", ends[2], 0)))
    return group([plain(end) for end in ends], range)


@knows(iter)
def _iter(c: Translator, source: Value, /) -> Value:
    return constant(walker(c, bounded(c, source)))


@knows(reversed)
def _reversed(c: Translator, source: Value, /) -> Value:
    c.cases(source, lambda one: c.bail() if rows.is_set(one) else NONE)
    return constant(backwards(c, bounded(c, source)))


@knows(enumerate)
def _enumerate(c: Translator, source: Value, /, start: Value = ZERO) -> Value:
    inner, count = walker(c, bounded(c, source)), c.let(integer(c, start))

    def advance(done: Meeting) -> Value:
        item, now = inner.advance(done), c.let(count)
        c.emit(ir.Let(count, op("add", count, 1)))
        return group([plain(now), item])

    return constant(Walker(advance))


@knows(zip)
def _zip(c: Translator, first: Value, /, *others: Value, strict: Value = NO) -> Value:
    sources = [bounded(c, source) for source in (first, *others)]
    unchecked = negate(truth(c, strict))
    for other in others if strict != NO else ():
        c.check(op("or", unchecked, op("eq", rows.length(c, first), rows.length(c, other))))
    walkers = [walker(c, source) for source in sources]
    return constant(Walker(lambda done: group([inner.advance(done) for inner in walkers])))


@knows(itertools.pairwise)
def _pairwise(c: Translator, source: Value, /) -> Value:
    if isinstance(source.shape, Fixed) and isinstance(source.shape.value, Walker):
        raise Unsupported("pairwise over an iterator", "make a list of it first")
    return _zip(c, source, sequences.subscript(c, source, sequences.Slice(ir.Lit(1, INT), None, None)))


@knows(map)
def _map(c: Translator, function: Value, source: Value, /) -> Value:
    inner = walker(c, bounded(c, source))
    return constant(Walker(lambda done: call(c, function, [inner.advance(done)], {})))


@knows(next, consumes=True)
def _next(c: Translator, source: Value, default: Value = MISSING, /) -> Value:
    if not (isinstance(source.shape, Fixed) and isinstance(source.shape.value, Walker | Generator)):
        c.bail()
    return c.library(prelude.first, source, default)


@knows(sum, pure=True, consumes=True)
def _sum(c: Translator, source: Value, /, start: Value = ZERO) -> Value:
    items = in_any_order(source)
    adder = prelude.compensated_total if prelude.COMPENSATED_SUMS else prelude.total
    total = c.library(adder, bounded(c, items), start)
    generator = source.shape.value if isinstance(source.shape, Fixed) else None
    unordered = items is not source or (isinstance(generator, Generator) and generator.met_a_set)
    if unordered and any(part.kind not in (INT, BOOL) for part in total.parts):
        raise Unsupported("a sum over a set that depends on its order", "add up sorted(...) of it")
    return total


@knows(any, pure=True, consumes=True)
def _any(c: Translator, source: Value, /) -> Value:
    return c.library(prelude.any_of, bounded(c, in_any_order(source)))


@knows(all, pure=True, consumes=True)
def _all(c: Translator, source: Value, /) -> Value:
    return c.library(prelude.all_of, bounded(c, in_any_order(source)))


def _extreme(
    largest: bool, c: Translator, /, *args: Value, key: Value = NONE, default: Value = MISSING
) -> Value:
    def better(best: Value, item: Value) -> Value:
        if family(best.shape) is INT and family(item.shape) is INT:
            return plain(op("max" if largest else "min", rows.whole(best), rows.whole(item)))
        return c.branch(less(c, best, item) if largest else less(c, item, best), lambda: item, lambda: best)

    if not args or (len(args) > 1 and default != MISSING):
        c.bail()
    if len(args) > 1 and key == NONE:
        return reduce(better, args)
    source = group(args) if len(args) > 1 else in_any_order(args[0]) if key == NONE else args[0]
    return c.library(prelude.extreme, bounded(c, source), key, default, constant(largest))


knows(min, pure=True, consumes=True)(partial(_extreme, False))
knows(max, pure=True, consumes=True)(partial(_extreme, True))


@knows(sorted, pure=True, consumes=True)
def _sorted(c: Translator, source: Value, /, *, key: Value = NONE, reverse: Value = NO) -> Value:
    made = sequences.joined(c, list, [in_any_order(source) if key == NONE else source])
    changes = c.changes
    sequences.sort(c, made, key, plain(truth(c, reverse)))
    c.changes = changes if key == NONE else c.changes
    return made


@knows(list, pure=True, consumes=True)
def _list(c: Translator, source: Value = EMPTY, /) -> Value:
    return sequences.joined(c, list, [source])


@knows(tuple, pure=True, consumes=True)
def _tuple(c: Translator, source: Value = EMPTY, /) -> Value:
    if isinstance(source.shape, Group) and source.shape.cls is not range:
        return group(members(source))
    return sequences.joined(c, tuple, [source])


@knows(set, pure=True, consumes=True)
def _set(c: Translator, source: Value = EMPTY, /) -> Value:
    return sequences.set_of(c, source)


@knows(Pile, pure=True, consumes=True)
def _pile(c: Translator, cards: Value = EMPTY) -> Value:
    def make(one: Value) -> Value:
        if python_type(one.shape) is str:
            return fold(c, Pile, [one]) or c.bail()
        return sequences.joined(c, Pile, [one])

    return c.cases(cards, make)


@knows(Card, pure=True)
def _card(c: Translator, rank: Value, suit: Value = constant(NO_SUIT)) -> Value:
    def make(one: Value) -> Value:
        if python_type(one.shape) is str:
            return fold(c, Card, [one, suit]) or c.bail()
        r, s = c.brief(integer(c, one)), c.brief(integer(c, suit))
        bare = op("eq", s, NO_SUIT)
        c.check(between(0, s, NO_SUIT))
        c.check(between(op("select", bare, 0, ACE), r, op("select", bare, MAX_CARDS, KING)))
        return plain(op("card", op("add", op("mul", r, 8), s)))

    return c.cases(rank, make)


def _text(function: Callable[..., str], c: Translator, value: Value, /) -> Value:
    return c.cases(value, lambda one: fold(c, function, [one]) or Value(TEXT))


for _writer in str, repr, bin:
    knows(_writer)(partial(_text, _writer))
PURE.update({id(function): True for function in (set, any, all)})
