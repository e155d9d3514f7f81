"""Passes that give every value a type, and every variable a declaration."""
