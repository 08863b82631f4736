"""The editor on 200 units with 5,000 links, each drawn by itself."""

import statistics
from functools import partial
from itertools import count, pairwise

from PySide6.QtCore import QPointF

from playground.document.document import Document
from playground.document.edits import with_weights
from playground.graph.model import Graph, Link, Node, WeightRef
from playground.nn.layers import Input, Neurons
from tests.benchmarks.measuring import Row, frame_times, median_seconds, window_on, within
from tests.ui.driving import settle, shown
from tests.ui.editor.hands import Hands

WIDTHS = (29, 29, 29, 28, 28, 28, 28, 1)


def large_network():
    inputs = [Node(f"x{n}", f"x{n}", Input(column=n)) for n in (1, 2)]
    columns = [inputs] + [
        [Node(f"h{depth}_{n}", f"h{depth}_{n}", Neurons()) for n in range(width)]
        for depth, width in enumerate(WIDTHS, 1)
    ]
    links = [Link(a.id, b.id) for left, right in pairwise(columns) for b in right for a in left]
    skips = [Link(a.id, b.id) for a in inputs for column in columns[2:] for b in column]
    nodes = tuple(node for column in columns for node in column)
    return Document(graph=Graph(nodes, tuple(links + skips)[:5_000]))


def rate(work, seconds_each, least):
    return Row(
        work, f"{1 / seconds_each:.0f} frames/s", f"{least} frames/s", seconds_each * least <= 1
    )


def dragging(hands, start, button):
    steps = count()
    hands.press(start, button)
    each = median_seconds(
        lambda: shown(lambda: hands.move(start + QPointF(10 + next(steps) % 30, 5))), 90
    )
    hands.release(start, button)
    settle(hands.window)
    return each


def edits(window):
    commands, bench = Hands(window).canvas.commands, window.bench
    numbers = count()

    def change_weight():
        values = {WeightRef("x1->h1_0", (0, 0)): next(numbers) / 10}
        bench.apply("Change weight", partial(with_weights, values=values))

    def delete_unit():
        commands.select([f"h4_{next(numbers) % 28}"])
        commands.delete()

    return {
        "changed weight": change_weight,
        "new link": lambda: commands.link(["h1_0"], [f"h3_{next(numbers) % 28}"]),
        "new unit": lambda: commands.add("unit"),
        "deleted unit": delete_unit,
    }


def rows():
    with window_on(large_network()) as window:
        hands = Hands(window)
        for name, steps in (("whole", 0), ("zoomed in", 5)):
            hands.canvas.zoom(steps)
            middle, unit = QPointF(30, 30), hands.node("h4_14")
            yield rate(
                f"Pan 200 units and 5,000 links, {name}", dragging(hands, middle, "Middle"), 60
            )
            yield rate(f"Drag one of the units, {name}", dragging(hands, unit, "Left"), 60)
        hands.canvas.fit()
        window.bench.train()
        yield rate("Train, changing every link", statistics.fmean(frame_times(window)), 30)
        window.bench.pause()
        for name, edit in edits(window).items():
            settle(window)
            yield within(f"Show a {name}", median_seconds(partial(shown, edit), 7), 0.05)
        for name, jump in (("an undo", window.bench.undo), ("a redo", window.bench.redo)):
            yield within(f"Show {name}", median_seconds(partial(shown, jump), 7), 0.05)
