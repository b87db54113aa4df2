"""Cards, piles, decisions and notation: what a procedure is written in."""
