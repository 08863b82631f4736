"""Shows and changes whatever is selected."""
