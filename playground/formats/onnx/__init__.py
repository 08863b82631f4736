"""ONNX, the format in which networks travel between tools. Its library is slow to import."""
