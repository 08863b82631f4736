"""Turns a graph into matrix products, and runs them forward and backward."""
