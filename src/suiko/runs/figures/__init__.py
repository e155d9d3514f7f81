"""Figures that are worked out from run records."""
