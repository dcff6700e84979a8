"""Trains a cost model on timings of generated loop nests."""
