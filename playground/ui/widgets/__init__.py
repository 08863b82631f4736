"""The pieces that panels and views are made of."""
