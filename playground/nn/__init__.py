"""Array mathematics: activations, losses, layer operations and optimisers."""
