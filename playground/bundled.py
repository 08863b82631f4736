"""Where the bundled examples and data lie."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_IN_CHECKOUT = (_PACKAGE.parent / "pyproject.toml").exists()

# A wheel carries the folder inside the package; a checkout keeps it at the top.
RESOURCES = (_PACKAGE.parent if _IN_CHECKOUT else _PACKAGE) / "resources"
