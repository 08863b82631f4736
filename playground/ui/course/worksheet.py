"""Prints the step table as a worksheet, blank or solved."""

from pathlib import Path

from PySide6.QtCore import QMarginsF
from PySide6.QtGui import QPagedPaintDevice, QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QDialog, QSpinBox, QTextEdit, QWidget

from playground.course.calculations import first_rows
from playground.document.checks import require_working
from playground.document.document import Document
from playground.document.lesson import MOST_ROWS
from playground.ui.course.sheet import MOST_ACROSS, as_html, sheet_of
from playground.ui.files.saving import buffer_for
from playground.ui.theme import font
from playground.ui.widgets.controls import STRETCH, button, check_box, column, describe, label, row
from playground.ui.widgets.dialogs import ask_where_to_save, reporting


class Worksheet(QDialog):
    """An exercise brings its own rows and blanks. `solvable` offers the answers."""

    def __init__(self, document: Document, parent: QWidget, solvable: bool) -> None:
        require_working(document)
        first_rows(document, 1)  # refuses a network that is too large, before anything is shown
        super().__init__(parent)
        self.setWindowTitle("Worksheet")
        self.resize(760, 620)
        self._document = document
        goals = document.lesson.calculations if document.lesson else []
        self._blanks = {blank for goal in goals for blank in goal.blanks}
        self.rows = QSpinBox(minimum=1, maximum=MOST_ROWS, prefix="Rows: ")
        usual = min(len(document.dataset.rows["train"]), 8)
        self.rows.setValue(max((blank.row for blank in self._blanks), default=usual))
        self.rows.setEnabled(not self._blanks)
        describe(self.rows, "Rows", "How many examples the table goes on for, from Reset")
        self.rows.valueChanged.connect(self._fill)
        self.solved = check_box("Solved", "Fill in the answers", self._fill)
        self.solved.setEnabled(solvable)
        self.paper = QTextEdit(readOnly=True)
        self.paper.setAccessibleName("Worksheet")
        self.paper.setStyleSheet("QTextEdit { background: white; color: black; padding: 16px; }")
        self._problem = label(role="danger", wrap=True)
        controls = row(
            self.rows, self.solved, STRETCH,
            button("Print…", "Send the worksheet to a printer", self._print, "printer-outline"),
            button("Save as PDF…", "Save the worksheet as a PDF file", self._save, primary=True),
            button("Close", "Close this window", self.reject),
        )  # fmt: skip
        self.setLayout(column(self.paper, self._problem, controls, margin=12))
        self._fill()

    def save_to(self, path: Path) -> None:
        with buffer_for(path) as buffer:
            pdf = QPdfWriter(buffer)
            pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
            pdf.setPageMargins(QMarginsF(), QPageLayout.Unit.Millimeter)
            pdf.setTitle(self._document.title)
            self._print_on(pdf)

    def _fill(self) -> None:
        key = first_rows(self._document, self.rows.value())
        sheet = sheet_of(self._document, key, self._blanks)
        self._wide = len(sheet.across) > MOST_ACROSS
        self._html = as_html(self._document, sheet, self._blanks, self.solved.isChecked())
        self.paper.setHtml(self._html)

    def _print_on(self, device: QPagedPaintDevice) -> None:
        if self._wide:
            device.setPageOrientation(QPageLayout.Orientation.Landscape)
        page, face = QTextDocument(), font()
        face.setPointSize(9)
        page.setDefaultFont(face)
        page.setHtml(self._html)
        page.print_(device)

    def _print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter  # it looks for printers

        printer = QPrinter()
        if QPrintDialog(printer, self).exec():
            self._print_on(printer)

    def _save(self) -> None:
        name = "solved.pdf" if self.solved.isChecked() else "worksheet.pdf"
        with reporting(lambda error: self._problem.setText(str(error))):
            if path := ask_where_to_save(self, "Save the worksheet", "PDF", Path(name)):
                self.save_to(path)
