"""A whole project: how its build compiles each file, what functions it has, and how they relate."""
