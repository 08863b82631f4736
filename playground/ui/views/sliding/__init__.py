"""The sliding window of convolution and pooling, with its arithmetic."""
