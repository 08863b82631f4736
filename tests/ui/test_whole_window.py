import pytest

import playground
from playground.live.pace import FLAT_OUT
from tests.ui.driving import click, settle, wait_for_training
from tests.ui.monkey import Monkey


def every_view(window):
    return [kind.name for pane in window.desk.panes.values() for kind in pane.offered]


@pytest.mark.parametrize(
    ("example", "options"),
    [("circle", {"keep": 0.8}), ("lenet5", {"train_size": 96, "learning_rate": 0.001})],
)
def test_the_window_and_the_command_agree_whichever_views_are_open(
    qtbot, open_window, command, tmp_path, example, options
):
    options |= {"optimizer": "adam", "epochs": 1}
    window = open_window(playground.load(example, **options).document)
    window.bench.set_speed(FLAT_OUT)
    for name in (names := every_view(window)):
        window.desk.show_view(name)
        click(window.desk.transport.train)
        qtbot.waitUntil(lambda: not window.bench.training, timeout=60_000)
    settings = [word for key, value in options.items() for word in ("--set", f"{key}={value}")]
    command("train", example, *settings, "--epochs", len(names), "--out", tmp_path / "out.nnpg")
    expected = playground.load(tmp_path / "out.nnpg").document.weights.vector
    assert window.bench.document.weights.vector.tobytes() == expected.tobytes()


def test_train_pause_step_and_reset_move_the_network_the_boundary_and_the_curves(
    qtbot, open_window
):
    window = open_window("circle")
    bench, transport = window.bench, window.desk.transport
    start = bench.document.weights.vector

    def pictures():
        settle(window)
        views = (window.desk.show_view(name) for name in ("network", "boundary", "curves"))
        return [view.grab().toImage() for view in views]

    window.desk.show_view("curves")  # unfolded, so that the boundary keeps its size
    untrained = pictures()
    click(transport.train)
    qtbot.waitUntil(lambda: bench.document.epoch >= 3, timeout=30_000)
    click(transport.train)
    paused, epoch = pictures(), bench.document.epoch
    assert not bench.training
    click(transport.step)
    wait_for_training(qtbot, window)
    assert bench.document.epoch == epoch + 1
    for before, between, after in zip(untrained, paused, pictures(), strict=True):
        assert before != between != after
    click(transport.reset)
    assert bench.document.weights.vector.tobytes() == start.tobytes()
    assert pictures()[1:] == untrained[1:]


def test_a_monkey_breaks_nothing(open_window, tmp_path):
    monkey = Monkey(open_window("circle"), seed=0, folder=tmp_path, patient=True)
    monkey.play(300)
    assert not monkey.faults, "\n".join(monkey.faults.values())
