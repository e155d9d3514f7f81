"""Machine code to C. Nothing here compiles."""
