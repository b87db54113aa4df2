"""What a procedure's asserts promise."""

from __future__ import annotations

import ast
import dis
from collections.abc import Iterator
from types import FunctionType

from ..compiler.source import codes_in, find_source
from ..language.procedures import Procedure
from .reach import Reach


def claims_of(procedure: Procedure) -> tuple[str, ...]:
    """Each assert that the procedure can reach, by its message, or else by its own text."""
    functions = sorted(
        Reach(procedure).functions, key=lambda f: (f.__module__ or "", f.__code__.co_firstlineno)
    )
    return tuple(dict.fromkeys(claim for function in functions for claim in _claims_in(function)))


def _claims_in(function: FunctionType) -> Iterator[str]:
    if node := find_source(function):
        for part in sorted(filter(_is_claim, ast.walk(node)), key=lambda part: vars(part)["lineno"]):
            match part:
                case ast.Assert(msg=ast.Constant(str(text))) if text:
                    yield text
                case ast.Assert(test=test):
                    yield ast.unparse(test)
                case _:
                    yield f"it never comes to: {ast.unparse(part)}"
        return
    for code in codes_in(function.__code__):
        for op in dis.get_instructions(code):
            if op.opname == "LOAD_ASSERTION_ERROR" or op.argrepr == "AssertionError":
                yield f"the assert at line {op.positions and op.positions.lineno} of {function.__name__}"


def _is_claim(node: ast.AST) -> bool:
    match node:
        case ast.Raise(ast.Name("AssertionError") | ast.Call(ast.Name("AssertionError"))) | ast.Assert():
            return True
    return False
