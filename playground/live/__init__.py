"""State that changes while the window is open, free of Qt."""
