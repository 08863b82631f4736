"""The loss over a plane of weights, as contours or as a solid."""
