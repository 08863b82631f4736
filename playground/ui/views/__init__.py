"""The pictures of a network. `catalogue.py` lists them."""
