from playground.arrays import PAPER_ZERO, Array, Shape

__all__ = ["PAPER_ZERO", "Array", "Shape"]
