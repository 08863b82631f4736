"""What each unit detects."""
