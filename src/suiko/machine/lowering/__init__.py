"""Machine code to neutral operations, with one module for each instruction set."""
