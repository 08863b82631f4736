"""Turns a recording into prepared NumPy calls. All tuning for speed lives here."""
