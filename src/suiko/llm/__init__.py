"""Conversations with models: back ends, time-outs, money and the reply cache. Nothing here knows decompiling."""
