"""Plots drawn straight with QPainter: quick enough for every frame, and vectors when saved."""
