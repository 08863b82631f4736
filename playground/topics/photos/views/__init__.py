"""Views of a deep network at work on a photo: naming it, dreaming over it, restyling it."""
