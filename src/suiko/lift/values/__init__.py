"""Passes that recover the source's expressions and variables."""
