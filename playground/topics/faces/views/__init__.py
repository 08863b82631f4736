"""The face detector at work on a photo."""
