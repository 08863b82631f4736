"""A convolutional network at a glance."""
