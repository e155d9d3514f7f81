"""Values that a compiler moves into, out of and around loops."""
