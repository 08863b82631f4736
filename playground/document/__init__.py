"""The document, an immutable value, and the edits that make one from another."""
