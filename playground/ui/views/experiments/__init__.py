"""Fair comparisons: pinned runs side by side, and sweeps over a setting."""
