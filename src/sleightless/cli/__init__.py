"""The command line: parse, call, show."""

from .app import main

__all__ = ["main"]
