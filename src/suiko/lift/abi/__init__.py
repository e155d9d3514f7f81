"""Passes that recover calls, parameters and the stack frame.

Arguments are counted in words, and the `Abi` says where each word travels. A word's *home* is its place on the stack.
Offsets in the frame are from the stack pointer at entry: the function's own frame is below zero, its caller's above.
"""
