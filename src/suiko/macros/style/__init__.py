"""What the project's C shows of its authors' habits, where those change the code."""
