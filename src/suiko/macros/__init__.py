"""The project's own macros and named constants: where its C uses them, and where other C could."""
