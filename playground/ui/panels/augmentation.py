"""The augmentation settings, above a preview of what they do to some training pictures."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap

from playground.arrays import Array
from playground.data.augmentation import Augmentation
from playground.document.document import Document
from playground.document.teaching import with_augmentation
from playground.fields import fields_of
from playground.live.workbench import Workbench
from playground.training.batches import preview
from playground.ui.colours import picture_image
from playground.ui.panel import Panel
from playground.ui.widgets.controls import STRETCH, column, describe, label, row, tool_button
from playground.ui.widgets.forms import RecordForm

EXAMPLES, VARIANTS = 4, 5
PREVIEW_WIDTH = 210


class AugmentationPanel(Panel):
    training_interval = 250

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._attempt = 0
        self.form = RecordForm(Augmentation, self._change)
        self.preview = label()
        describe(self.preview, "Preview", "Each row: a picture, then as training may show it")
        others = tool_button("dice-multiple-outline", "Preview other pictures", self._show_others)
        caption = row(label("Original, then augmented", "caption"), STRETCH, others)
        self.setLayout(column(caption, self.preview, self.form, spacing=4))

    def can_draw(self, document: Document) -> bool:
        return document.data.schema.pictures

    def draw(self, document: Document) -> None:
        self.form.show_records([document.augmentation], [document])
        self.evaluate_if_new(
            (document.data, document.augmentation, document.seed, self._attempt),
            partial(preview, document, EXAMPLES, VARIANTS, self._attempt),
            self._show,
        )

    def _show(self, pictures: Array) -> None:
        """Lay (examples, variants, C, H, W) out as one picture."""
        if not len(pictures):
            self.preview.setText("There are no training pictures.")
            return
        sheet = picture_image(np.block([list(variants) for variants in pictures]))
        ratio = self.devicePixelRatio()
        smooth = Qt.TransformationMode.SmoothTransformation
        pixmap = QPixmap.fromImage(sheet.scaledToWidth(round(PREVIEW_WIDTH * ratio), smooth))
        pixmap.setDevicePixelRatio(ratio)
        self.preview.setPixmap(pixmap)

    def _show_others(self) -> None:
        self._attempt += 1
        self.invalidate()

    def _change(self, name: str, value: object) -> None:
        title = fields_of(Augmentation)[name].label
        self.bench.apply(title, lambda document: with_augmentation(document, **{name: value}))
