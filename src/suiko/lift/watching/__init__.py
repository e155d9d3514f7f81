"""Ways to see what the passes do: a printer and a verifier for the IR."""
