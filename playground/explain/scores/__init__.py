"""How well a network does, and why."""
