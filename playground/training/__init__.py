"""The trainer and what surrounds it: batches, scores, curves and stop rules."""
