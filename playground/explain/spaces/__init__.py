"""What a network does to the space of its inputs."""
