"""IDO unrolls a loop that calls nothing: it writes the body out four times, or twice if it is long."""
