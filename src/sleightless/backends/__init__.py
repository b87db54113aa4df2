"""IR to machine code, scalar and vector."""
