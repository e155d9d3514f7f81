"""What suiko does besides runs, for any interface to call."""
