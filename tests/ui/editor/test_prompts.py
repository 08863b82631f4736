from PySide6.QtCore import QCoreApplication, QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QWidget

from playground.ui.editor.prompts import PartPrompt


def test_a_prompt_ends_when_its_canvas_is_hidden_behind_a_menu(qtbot):
    canvas, chosen = QWidget(), []
    qtbot.addWidget(canvas)
    canvas.show()
    prompt = PartPrompt(canvas, QPointF(), lambda *part: chosen.append(part))
    to_a_menu = QFocusEvent(QEvent.Type.FocusOut, Qt.FocusReason.PopupFocusReason)
    QCoreApplication.sendEvent(prompt.line, to_a_menu)
    assert prompt.isVisible()
    canvas.hide()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not canvas.findChildren(PartPrompt)
    assert not chosen
