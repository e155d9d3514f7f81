"""Passes over the C tree, which give statements their usual form."""
