"""ALVINN at the wheel."""
