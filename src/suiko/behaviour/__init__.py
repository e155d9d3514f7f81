"""Runs a target and a candidate on the same inputs, and looks for a difference. It is testing, and proves nothing."""
