"""Passes that recover the source's expressions and variables.

Each pass opens with an example: some C, what a compiler makes of it, and what the pass makes of that. The IR is as
`suiko lift --after PASS` prints it, with names from the source where they help, and without what does not matter.
"""
