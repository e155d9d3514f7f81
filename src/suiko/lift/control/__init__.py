"""Passes that recover conditions, loops and switches.

Old compilers lay blocks out in the order of the source, so these passes keep that order unless they have a reason.
"""
