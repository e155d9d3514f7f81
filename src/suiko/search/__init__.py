"""C to better C. It is given a way to score candidates, and knows nothing of compilers."""
