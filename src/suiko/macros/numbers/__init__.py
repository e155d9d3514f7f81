"""The names that a project gives to numbers: constants, flags and sizes."""
