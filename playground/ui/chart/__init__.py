"""Plots: pyqtgraph's frame around layers that paint quickly, and as vectors when saved."""
