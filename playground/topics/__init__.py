"""A folder a subject. Each comes in through `playground.topic`, and can be deleted."""
