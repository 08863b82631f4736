"""The course in the window: lessons, exercises, the gallery and Help."""
