"""A job, its attempts, and the run record."""
