"""Forms made from the declarations of settings."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from msgspec import Struct
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QToolButton,
    QToolTip,
    QWidget,
)

from playground.errors import PlaygroundError
from playground.fields import Field, fields_of, idle_settings
from playground.numerals import format_number, parse_number
from playground.ui.theme import icon, theme
from playground.ui.widgets.controls import (
    Choice,
    check_box,
    column,
    describe,
    label,
    plain,
    restyle,
)

NAME_WIDTH = 90
MOST_COUNTED = 1_000_000


class Refusal(QEvent):
    """Tells a field's window that what was typed has not been taken."""

    TYPE = QEvent.Type(QEvent.registerEventType())

    def __init__(self, message: str) -> None:
        super().__init__(self.TYPE)
        self.error = PlaygroundError(message)


class NumberField(QLineEdit):
    """Takes `0,5` and `1/3`. What was typed counts when Enter is pressed or focus leaves."""

    def __init__(
        self,
        name: str,
        tip: str,
        entered: Callable[[float], object],
        read: Callable[[str], float] = parse_number,
    ) -> None:
        super().__init__()
        describe(self, name, tip)
        self._tip, self._entered, self._read = tip or name, entered, read
        self.editingFinished.connect(self._commit)

    def show_value(self, value: float | str | None) -> None:
        """Show a number, or a blank for several that differ. Typing is never overwritten."""
        written = str if isinstance(value, int | str) else format_number
        text = "" if value is None else written(value)  # type: ignore[arg-type]
        if not (self.isModified() and self.hasFocus()) and text != self.text():
            self.setText(text)
            self._complain("")

    def _commit(self) -> None:
        if not self.isModified():
            return
        try:
            value = self._read(self.text())
        except PlaygroundError as error:
            self._complain(str(error))
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), plain(str(error)), self)
            if not self.hasFocus():  # the click that took the focus also hides the tip
                refusal = Refusal(f"{self.accessibleName()} was not changed. {error}")
                QCoreApplication.sendEvent(self.window(), refusal)
            return
        self.setModified(False)
        self._complain("")
        self._entered(value)

    def _complain(self, message: str) -> None:
        restyle(self, "invalid", bool(message))
        self.setToolTip(plain(message or self._tip))


class CountField(NumberField):
    """A whole number, or a blank that stands for something such as “No limit”."""

    def __init__(
        self,
        name: str,
        tip: str,
        blank: str,
        entered: Callable[[int | None], object],
        least: int = 0,
    ) -> None:
        super().__init__(name, tip, self._take, self._read_count)
        self.setPlaceholderText(blank)
        self.count: int | None = None
        self._counted = entered
        self._field = Field(name, int, name, tip, least, MOST_COUNTED, offer=dict, advanced=False)

    def show_count(self, count: int | None) -> None:
        self.count = count
        self.show_value(count)

    def limit_to(self, most: int) -> None:
        self._field = replace(self._field, high=most)
        if self.count and self.count > most:
            self.show_count(most)

    def _read_count(self, text: str) -> float:
        return self._field.read(text) if text.strip() else math.inf

    def _take(self, value: float) -> None:
        self.show_count(None if value == math.inf else int(value))
        self._counted(self.count)


class Fold(QWidget):
    """Keeps rarely needed controls out of sight until asked."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.toggle = QToolButton()
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setProperty("role", "fold")
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        describe(self.toggle, title, f"Show or hide: {title.lower()}")
        self._content = content
        self.setLayout(column(self.toggle, content, spacing=2))
        self.toggle.toggled.connect(self._open)
        self._open(False)
        self.toggle.setMinimumHeight(self.toggle.sizeHint().height())

    def _open(self, opened: bool) -> None:
        self.toggle.setIcon(icon("chevron-down" if opened else "chevron-right", theme().muted))
        self._content.setVisible(opened)


class RecordForm(QWidget):
    """A control for each setting of a record type. `changed` gets the name and the new value."""

    def __init__(
        self,
        record_type: type[Struct],
        changed: Callable[[str, object], object],
        omit: Collection[str] = (),
    ) -> None:
        super().__init__()
        self.record_type = record_type
        self.controls: dict[str, Choice | QCheckBox | NumberField] = {}
        self.withheld: Collection[str] = ()  # by a lesson
        common, advanced = QWidget(), QWidget()
        self._forms = forms = {False: form_layout(common), True: form_layout(advanced)}
        for name, field in fields_of(record_type).items():
            if name not in omit:
                self.controls[name] = control = _control(field, partial(changed, name))
                if isinstance(control, QCheckBox):
                    forms[field.advanced].addRow(control)
                else:
                    title = label(field.label, "muted")
                    title.setMinimumWidth(max(NAME_WIDTH, title.sizeHint().width()))
                    forms[field.advanced].addRow(title, control)
        self.more = Fold("More settings", advanced)
        self.setLayout(column(common, self.more))
        self.more.setHidden(not forms[True].rowCount())

    def show_records(self, records: Sequence[Struct], owners: Sequence[object]) -> None:
        """Show what one or several records hold. A setting on which they differ is blank.

        One that has no effect in any of their owners is not offered.
        """
        idle, fields = [*map(idle_settings, records, owners)], fields_of(self.record_type)
        for name, control in self.controls.items():
            hidden = name in self.withheld or all(name in each for each in idle)
            if control.isHidden() != hidden:
                self._forms[fields[name].advanced].setRowVisible(control, not hidden)
            values = {getattr(record, name) for record in records}
            value = values.pop() if len(values) == 1 else None
            if isinstance(control, Choice):
                control.select(value)
            elif isinstance(control, QCheckBox):
                control.setChecked(bool(value))
            else:
                control.show_value(value)


def field_name(text: str) -> QLabel:
    """Of one width, so that the fields of several forms line up. A long name is shortened."""
    name = label(role="muted")
    name.setText(name.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, NAME_WIDTH))
    name.setFixedWidth(NAME_WIDTH)
    name.setToolTip(plain(text))
    return name


def form_layout(parent: QWidget) -> QFormLayout:
    layout = QFormLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(5)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def _control(field: Field, changed: Callable[[object], object]) -> Choice | QCheckBox | NumberField:
    if field.choices:
        choice = Choice(field.label, field.help, field.choices, changed)
        choice.setMinimumWidth(80)
        return choice
    if field.type is bool:
        box: QCheckBox = check_box(field.label, field.help, lambda: changed(box.isChecked()))
        return box
    return NumberField(field.label, field.help, changed, field.read)
