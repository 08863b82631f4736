"""One update, one example or one unit at a time."""
