"""Files: networks, bundled examples and exports."""
