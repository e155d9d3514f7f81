"""C as text: how the project writes it, and what stands at the top of a file."""
