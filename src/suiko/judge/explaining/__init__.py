"""Why a candidate misses: the C line of each row, the operands that differ, and the differences grouped by cause."""
