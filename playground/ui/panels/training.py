"""The training settings."""

from playground.document.document import Document
from playground.document.edits import with_settings
from playground.document.settings import Settings
from playground.fields import fields_of
from playground.live.workbench import Workbench
from playground.ui.forms import Fold, RecordForm
from playground.ui.panel import Panel
from playground.ui.panels.augmentation import AugmentationPanel
from playground.ui.widgets import STRETCH, column


class TrainingPanel(Panel):
    training_interval = 250

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.form = RecordForm(Settings, self._change)
        self.augmentation = Fold("Augmentation", AugmentationPanel(bench))
        self.setLayout(column(self.form, self.augmentation, STRETCH))

    def draw(self, document: Document) -> None:
        self.form.show_records([document.settings], [document])
        self.augmentation.setVisible(document.data.schema.pictures)

    def _change(self, name: str, value: object) -> None:
        label = fields_of(Settings)[name].label
        self.bench.apply(label, lambda document: with_settings(document, **{name: value}))
