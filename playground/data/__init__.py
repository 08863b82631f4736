"""Examples to learn from: generators, readers, splits and pictures."""
