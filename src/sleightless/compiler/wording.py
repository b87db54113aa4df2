"""Plain words, and a way round, for the Python that does not compile."""

from __future__ import annotations

import ast

from .signals import Unsupported

_A_LIST = "use a list indexed by number, such as counts = [0] * 14"
_SYNTAX: dict[type[ast.AST], tuple[str, str]] = {
    ast.Try: ("try and except", "test for the case with an if first"),
    ast.TryStar: ("try and except", "test for the case with an if first"),
    ast.With: ("a with block", "move it outside the procedure"),
    ast.Match: ("a match statement", "use if and elif"),
    ast.Import: ("an import inside a function", "move it to the top of the file"),
    ast.ImportFrom: ("an import inside a function", "move it to the top of the file"),
    ast.ClassDef: ("a class defined inside a function", "define a NamedTuple at the top of the file"),
    ast.Global: ("a global variable that is changed", "make it a local variable, and return it"),
    ast.Yield: ("a function that yields", "return a list instead"),
    ast.YieldFrom: ("a function that yields", "return a list instead"),
    ast.DictComp: ("a dict built during the run", _A_LIST),
    ast.Dict: ("a dict built during the run", _A_LIST),
    ast.Starred: ("a * in this place", "write the items out"),
}
_CALLS = {
    "print": "narrate with say(...), which only play shows",
    "input": "ask the spectator with choose(...)",
    "Counter": _A_LIST,
    "defaultdict": _A_LIST,
    "dict": _A_LIST,
    "deque": "use a list or a pile",
    "combinations": "use nested for loops, or a constant table made at the top of the file",
    "permutations": "use nested for loops, or a constant table made at the top of the file",
    "product": "use nested for loops",
    "count": "use a while loop, or range(...) with a limit",
    "cycle": "index with a counter and %",
    "attrgetter": "use a lambda",
    "itemgetter": "use a lambda",
    "frozenset": "use set(...)",
    "type": "use isinstance(...)",
    "Fraction": "use whole numbers over a common denominator",
}


def refusal_of(node: ast.AST) -> Unsupported:
    return Unsupported(*_SYNTAX.get(type(node), ("this kind of statement", "")))


def refusal_to_call(function: object) -> Unsupported:
    name = getattr(function, "__name__", type(function).__name__)
    return Unsupported(f"a call to {name}", _CALLS.get(name, "write what it does as a plain function"))


def a(cls: type) -> str:
    """The class as a noun: "an int", "a pile"."""
    name = {"Pile": "pile", "Card": "card", "str": "string"}.get(cls.__name__, cls.__name__)
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"
