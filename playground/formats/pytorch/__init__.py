"""A PyTorch script that builds and trains a network. Writing one needs no PyTorch."""
