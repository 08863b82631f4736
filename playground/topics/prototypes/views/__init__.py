"""Prototypes on their own grid, and among the points."""
