"""Is this answer right, and if not, why? NumPy only, with no I/O, so it also runs in a browser."""
