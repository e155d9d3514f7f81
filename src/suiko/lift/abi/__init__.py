"""Passes that recover calls, parameters and the stack frame."""
