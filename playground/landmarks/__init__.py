"""What only one of the landmark systems needs."""
