"""Writes an edited tree as edits of the text that it was parsed from, so that all else stays as its author wrote it.

The search works on C whose macros are expanded. `written.py` knows which text each node of that came from,
`patching.py` compares the edited tree with it, and `spelling.py` writes the new parts in the author's words.
"""
