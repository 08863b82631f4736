"""The input plane: what the network answers across it, and the examples that lie on it."""
