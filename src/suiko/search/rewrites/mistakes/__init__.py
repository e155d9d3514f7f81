"""Edits that correct what a person gets wrong: a number, a member, a name, an operator, or a statement left out.

The lifter reads those from the code, so its drafts never need them, and they are not among the search's rewrites. Each
changes the meaning. They are tried on a written draft only, the likeliest first.
"""
