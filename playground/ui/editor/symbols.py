"""A small picture for each kind of node, shared by the palette and the canvas."""

_ICONS = {
    "input": "import",
    "unit": "square-rounded-outline",
    "neurons": "dots-vertical",
    "output": "export",
    "convolution": "layers-triple-outline",
    "pooling": "arrow-collapse-all",
    "global_pooling": "image-filter-center-focus",
    "dropout": "dice-5-outline",
    "batch_norm": "chart-bell-curve",
    "add": "plus-circle-outline",
    "concatenate": "call-merge",
}


def icon_name(tag: str) -> str:
    return _ICONS.get(tag, "function-variant")
