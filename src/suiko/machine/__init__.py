"""Objects and instruction sets. Nothing here knows C."""
