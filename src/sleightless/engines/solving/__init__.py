"""Exact odds and proofs from the IR. `solve.py` says how the parts fit together."""
