"""Writes the IR as C. It asks for no pick, and every variable and type comes from `types/`.

Expressions nest, so the writer is one object. Each module adds a layer to it, and uses those above it in this list:

    places        members, elements and addresses
    conversions   a value as an integer, a float or a pointer
    comparisons
    operations
    calls
    statements
"""
