"""Every run of a procedure under CPython, with cards left undecided until they are read."""
