"""A function as a scratch for decomp.me: what to send, under which compiler, and sending it."""
