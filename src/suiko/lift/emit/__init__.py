"""Writes the IR as C. It decides nothing, so it asks for no pick."""
