"""The chain rule, path by path."""
