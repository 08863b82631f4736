"""A view as a picture or as numbers, in a file or on the clipboard."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from playground.errors import SettingError
from playground.formats.exporting import write_together
from playground.formats.spreadsheet import as_csv, marked
from playground.ui.panel import View
from playground.ui.theme import theme

SHARPNESS = 2  # pixels of a saved picture for each of the window's


def picture(view: View, sharpness: float = SHARPNESS) -> QImage:
    image = QImage(view.figure().size() * sharpness, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(sharpness)
    _render(view, image)
    return image


def copy_picture(view: View) -> None:
    QApplication.clipboard().setImage(picture(view))


def copy_numbers(view: View) -> None:
    QApplication.clipboard().setText(as_csv(view.table(), "\t"))


def save_view(view: View, path: Path) -> None:
    """The suffix chooses the format."""
    if (write := WRITERS.get(path.suffix.lower())) is None:
        raise SettingError(f"A view is saved as {', '.join(WRITERS)}, not as “{path.name}”.")
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    write(view, buffer)
    write_together({path: buffer.data().data()})


def _png(view: View, buffer: QBuffer) -> None:
    picture(view).save(buffer, "PNG")  # type: ignore[call-overload]


def _svg(view: View, buffer: QBuffer) -> None:
    drawing, figure = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), view.figure()
    drawing.setOutputDevice(buffer)
    drawing.setResolution(figure.logicalDpiX())
    drawing.setSize(figure.size())
    drawing.setViewBox(figure.rect())
    drawing.setTitle(view.title)
    drawing.setDescription("")
    _render(view, drawing)


def _pdf(view: View, buffer: QBuffer) -> None:
    page, figure = QPdfWriter(buffer), view.figure()
    page.setResolution(figure.logicalDpiX())
    inches = QSizeF(figure.size()) / figure.logicalDpiX()
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    page.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, matchPolicy=exactly))
    page.setPageMargins(QMarginsF())
    page.setTitle(view.title)
    _render(view, page)


def _csv(view: View, buffer: QBuffer) -> None:
    buffer.write(marked(as_csv(view.table())).encode(errors="replace"))


def _render(view: View, device: QPaintDevice) -> None:
    figure = view.figure()
    with QPainter(device) as painter:
        painter.fillRect(figure.rect(), theme().card)
        # Through QWidget, because a QGraphicsView has another method of this name.
        QWidget.render(figure, painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)


WRITERS: dict[str, Callable[[View, QBuffer], None]] = {
    ".png": _png,
    ".svg": _svg,
    ".pdf": _pdf,
    ".csv": _csv,
}
