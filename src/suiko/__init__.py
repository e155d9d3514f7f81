"""Matching decompilation: find C that compiles to a function's exact bytes."""
