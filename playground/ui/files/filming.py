"""The frames of an animation: one view, drawn off screen at each moment of a run."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace
from PIL import Image, ImageQt
from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QImage, QPainter

from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.formats.animation import Moment
from playground.ui.files.offscreen import offscreen_view, settle
from playground.ui.files.saving import picture
from playground.ui.panel import View
from playground.ui.theme import theme
from playground.ui.views.catalogue import views_for
from playground.ui.widgets.pixels import LEFT, RIGHT, elided, fitted_font

CAPTION_HEIGHT, BAR_HEIGHT, MARGIN = 34, 3, 12
LIVELIEST = ("boundary", "hidden", "filters", "detectors")  # where learning shows best


def liveliest_view(document: Document) -> str:
    suited = views_for(document)
    return next((name for name in LIVELIEST if name in suited), "curves")


def film(
    document: Document,
    name: str,
    moments: Iterable[Moment],
    progress: Callable[[float], object] = lambda done: None,
) -> list[Image.Image]:
    """Every frame has the document's layout. Moments that the view cannot show are left out."""
    frames: list[Image.Image] = []
    with offscreen_view(document, name) as view:
        for moment in moments:
            then = moment.document
            if then.graph is document.graph:
                then = replace(then, positions=document.positions, blocks=document.blocks)
            if view.can_draw(then):
                if frames:  # some views draw the path that training has taken
                    view.bench.timeline = view.bench.timeline.reached(then, moment.epoch)
                    view.bench.revisit(then)
                else:
                    view.bench.open(view.bench.for_saving(then))
                settle(view)
                frames.append(_frame(view, moment, frames[0].size if frames else None))
            progress(moment.done)
    if len(frames) < 2:
        raise PlaygroundError(
            "There is no run to animate. If it diverges, lower the learning rate."
        )
    return frames


def _frame(view: View, moment: Moment, size: tuple[int, int] | None) -> Image.Image:
    figure, look = picture(view, sharpness=1), theme()
    usual = figure.width() + 2 * MARGIN, figure.height() + CAPTION_HEIGHT + 2 * MARGIN
    width, height = size or usual
    image = QImage(width, height, QImage.Format.Format_RGB888)
    image.fill(QColor(look.card))
    with QPainter(image) as painter:
        painter.drawImage(MARGIN, CAPTION_HEIGHT + MARGIN, figure)
        bar = QRect(0, CAPTION_HEIGHT - BAR_HEIGHT, width, BAR_HEIGHT)
        painter.fillRect(bar, look.line)
        painter.fillRect(bar.adjusted(0, 0, round((moment.done - 1) * width), 0), look.accent)
        painter.setFont(fitted_font(15))
        painter.setPen(look.text)
        line = QRect(MARGIN, 0, width - 2 * MARGIN, bar.top())
        epoch = f"{moment.epoch:,.2f}" if moment.epoch < 10 else f"{int(moment.epoch):,}"
        painter.drawText(line, RIGHT, f"Epoch {epoch}")
        title = elided(painter, " ".join(moment.document.title.split()), 2 * width // 3)
        painter.drawText(line, LEFT, title)
    return ImageQt.fromqimage(image)
