"""Puts a C file through the preprocessor of its own compiler."""
