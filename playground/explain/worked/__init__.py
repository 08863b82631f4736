"""An update worked out as on paper: each formula in symbols, then with the engine's numbers."""
