"""Compiles a candidate and compares it with the target."""
