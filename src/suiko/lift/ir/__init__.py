"""What every pass needs to know about blocks, steps and values."""
