"""How alike the functions are, and how hard each is likely to be."""
