"""A small picture for each part that can be added."""

from PySide6.QtGui import QIcon

from playground.ui.theme import icon, theme

_ICONS = {
    "input": "import",
    "unit": "square-rounded-outline",
    "neurons": "view-agenda-outline",
    "output": "export",
    "convolution": "layers-triple-outline",
    "pooling": "arrow-collapse-all",
    "global_pooling": "image-filter-center-focus",
    "dropout": "dice-5-outline",
    "batch_norm": "chart-bell-curve",
    "add": "plus-circle-outline",
    "concatenate": "call-merge",
    "radial_basis": "bullseye",
    "kohonen": "grid",
}


def part_icon(tag: str) -> QIcon:
    return icon(_ICONS.get(tag, "function-variant"), theme().accent)
