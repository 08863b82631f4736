"""Students' own parts in the window."""

from importlib.util import find_spec

import numpy as np
import pytest

import playground
from playground import plugins
from playground.api import Network
from playground.document.edits import with_settings
from playground.document.options import with_options
from playground.nn.layers import LAYERS
from playground.ui.editor.commands import Commands
from playground.ui.files.recovery import Draft
from playground.ui.panels.code import Code
from tests.explain.test_worked import check_all
from tests.formats.test_onnx_writing import run as onnx_answers
from tests.formats.test_pytorch_script import check_same_run, run, torch  # noqa: F401
from tests.test_plugins import with_all_four
from tests.ui.driving import click, settle, wait_for_training


@pytest.fixture
def choosing(homework, monkeypatch):
    """The user agrees to load a plugin, and chooses the homework. Gives what they were told."""
    told = []
    monkeypatch.setattr("playground.ui.shell.plugins._chosen", lambda _: [homework])
    monkeypatch.setattr(
        "playground.ui.shell.plugins.ask", lambda *words: told.append(words[2]) or True
    )
    return told


def code_behind(button, window):
    click(button)
    dialog = next(each for each in window.findChildren(Code) if each.isVisible())
    text = dialog.page.toPlainText()
    assert not dialog.page.horizontalScrollBar().maximum()
    assert not dialog.page.verticalScrollBar().maximum()
    dialog.reject()
    return text


def test_four_own_parts_serve_everywhere(open_window, qtbot, choosing, request, tmp_path):
    window = open_window("sine")
    bench = window.bench
    window.plugins.choose()
    assert "the layer “gated”" in window.desk.notice.message.text()
    assert not bench.unsaved
    sidebar = window.desk.sidebar
    click(sidebar.show_panel("Build").buttons["gated"])
    settle(window)
    assert sidebar.inspector.heading.text() == "Gated gated1"
    assert [*sidebar.inspector.node.form.controls] == ["units"]
    assert "gates = T.sigmoid" in code_behind(sidebar.inspector.node.code, window)
    bench.selection.update(nodes=(bench.document.graph.hidden[0].id,))
    settle(window)
    training = sidebar.show_panel("Training")
    for choice, text in (
        (sidebar.inspector.node.form.controls["activation"], "Mish"),
        (training.form.controls["loss"], "Quartic"),
        (training.form.controls["optimizer"], "Adagrad"),
    ):
        choice.setCurrentText(text)
        choice.activated.emit(choice.currentIndex())
    settle(window)
    assert "def mish" in code_behind(sidebar.inspector.node.code, window)
    assert "** 4" in code_behind(training.code, window)
    bench.train(20)
    wait_for_training(qtbot, window)
    losses = bench.document.run.curves[:, 1]
    assert losses[-1] < losses[0] and bench.document.settings.optimizer == "adagrad"
    for pane in window.desk.panes.values():
        for view in list(pane.offered):
            window.desk.show_view(view.name)
            settle(window)
    window.desk.show_view("steps")
    for _ in range(12):
        bench.step("phase")
        settle(window)
    bench.selection.update(nodes=("gated1",))
    settle(window)
    assert "/ (1 + exp(−(" in window.desk.show_view("steps").page.toPlainText()

    window.files.save_to(path := tmp_path / "own.nnpg")
    network = playground.load(path)
    assert network.evaluate() == Network(bench.document).evaluate()
    check_all(playground.load(path, precision="float64").document, after_updates=2)
    found = network.sweep({"gated1.units": [2, 5], "activation": ["mish"]}, epochs=2)
    assert [choice.diverged for choice in found.candidates] == [False, False]
    network.export(model := tmp_path / "own.onnx")
    inputs = np.float32(network.data["test"][0])
    np.testing.assert_allclose(
        onnx_answers(model, inputs), network.predict(inputs).outputs, 0, 1e-5
    )
    if find_spec("torch"):
        # A script begins at the start of an epoch, and with empty running values.
        assert network.document.run.position
        network.train(1)
        network.set(optimizer="sgd").set(optimizer="adagrad")
        check_same_run(request.getfixturevalue("run"), network)


def test_an_edited_plugin_is_offered_for_reloading(open_window, qtbot, homework):
    playground.load_plugin(homework)
    window = open_window(with_all_four().document)
    bench, text = window.bench, homework.read_text()
    bench.selection.update(nodes=("gated1",))
    Commands(bench).copy()
    bench.apply("Rate", lambda document: with_settings(document, learning_rate=0.5))
    homework.write_text(text + "(")
    qtbot.waitUntil(lambda: "has changed" in window.desk.notice.message.text())
    click(window.desk.notice.remedy)
    assert "SyntaxError" in window.desk.notice.message.text()
    homework.write_text(text.replace("int = 4", "int = 4\n    note: str = 'a'"))
    window.plugins.reload()
    settle(window)
    assert window.desk.sidebar.inspector.node.form.controls["note"].text() == "a"
    for act in (bench.undo, bench.undo, Commands(bench).paste):
        act()
        kinds = [node.kind for node in bench.document.graph.nodes if node.kind.tag() == "gated"]
        assert set(kinds) == {LAYERS["gated"](units=3)}
    assert bench.apply("Units", lambda document: with_options(document, {"gated1.note": "b"}))


@pytest.mark.parametrize("draft", [False, True])
def test_a_file_that_lacks_parts_asks_for_a_plugin(open_window, homework, choosing, draft):
    playground.load_plugin(homework)
    with_all_four().save(path := homework.with_suffix(".nnpg"))
    plugins.go_back_to({})
    window = open_window()
    window.recovery.restore(Draft(path, "")) if draft else window.files.open(path)
    settle(window)
    (told,) = choosing
    assert all(name in told for name in ("gated", "mish", "quartic", "adagrad"))
    assert "gated1" in window.bench.document.graph
    assert "gated" in window.desk.sidebar.panels["Build"].buttons
