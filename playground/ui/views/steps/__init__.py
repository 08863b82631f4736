"""An update with every number in view: its formulas, its table, and its traces on other views."""
