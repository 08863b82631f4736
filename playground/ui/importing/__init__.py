"""Bringing the user's data into the window."""
