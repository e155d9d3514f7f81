"""What a function can see: its own file or the headers, more where those lack something, and less in a benchmark."""
