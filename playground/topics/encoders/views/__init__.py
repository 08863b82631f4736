"""The table of codes that the Hidden view shows for an encoder."""
