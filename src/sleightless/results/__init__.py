"""Immutable results and their statistics."""
