"""Passes that recover conditions, loops and switches."""
