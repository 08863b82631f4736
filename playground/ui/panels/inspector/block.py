"""What can be done with several nodes as a whole: folding, repeating and sharing."""

from PySide6.QtWidgets import QGridLayout, QSpinBox, QWidget

from playground.document.clippings import MOST_REPEATS
from playground.graph.blocks import Block
from playground.ui.editor.commands import Commands
from playground.ui.panels.inspector.node import NameField
from playground.ui.widgets.controls import button, describe


class BlockFields(QWidget):
    """Nodes that are no block yet are only offered to become one."""

    def __init__(self, do: Commands, block: Block | None) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setSpacing(4)
        grid.setContentsMargins(0, 0, 0, 0)
        self.fold = button(
            "Fold into a block", "A folded block is shown as one box (G)", do.fold_or_open
        )
        grid.addWidget(self.fold, 1, 0)
        if block is None:
            return
        self.name = NameField(do, block.nodes)
        grid.addWidget(self.name, 0, 0, 1, 2)
        self.times = QSpinBox(minimum=2, maximum=MOST_REPEATS, prefix="× ")
        describe(self.times, "Repeats", "How many there will be in a row")
        self.repeat = button(
            "Repeat",
            "Put copies after it, each with weights of its own (R)",
            lambda: do.repeat(self.times.value()),
        )
        self.share = button(
            "Share after",
            "Put copies after it that use the very same weights (H)",
            lambda: do.repeat(self.times.value(), share=True),
        )
        tip = "Put a copy beside it that uses the very same weights (Shift+H)"
        others = (
            button("Dissolve", "Keep its nodes, but not as a block (Shift+G)", do.dissolve),
            self.repeat, self.times, self.share, button("Share beside", tip, do.share_beside),
        )  # fmt: skip
        for number, widget in enumerate(others, 3):
            grid.addWidget(widget, *divmod(number, 2))

    def follow(self, block: Block) -> None:
        self.name.follow(block.name)
        self.fold.setText("Open" if block.folded else "Fold")
        self.fold.setAccessibleName(self.fold.text())
