"""What lessons mean: their text and links, their goals, and the marking of hand-ins."""
