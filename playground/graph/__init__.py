"""What the user drew: nodes, links, their shapes and their mistakes."""
