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


def test_no_prompt_is_offered_while_another_pane_fills_the_window(open_window):
    window = open_window()
    desk, keys = window.desk, window.desk.show_view("network").keys
    window.bench.selection.update(nodes=("y",))
    for offered in (True, False, True):
        assert keys.add.isEnabled() == keys.rename.isEnabled() == offered
        desk.stage.toggle_maximised(desk.panes["main"])
