"""Readers of object files, one for each format. `suiko.machine.loading` chooses among them."""
