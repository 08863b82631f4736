"""Edits in any order keep blocks nested, twins alike and the canvas paintable."""

import random

import pytest
from PySide6.QtCore import QPointF

from playground.document.adding import PARTS
from playground.formats import nnpg
from playground.graph.blocks import blocks_in, check_nesting
from playground.graph.model import WeightRef
from tests.document.test_blocks import residual_network
from tests.ui.editor.test_blocks import assert_tidy


@pytest.mark.parametrize("seed", range(2))
def test_random_edits(open_window, tmp_path, seed):
    window, chance = open_window(residual_network()), random.Random(seed)
    bench, canvas = window.bench, window.desk.show_view("network").canvas
    do = canvas.commands

    def some():
        nodes = list(bench.document.graph.by_id)
        few = chance.sample(nodes, min(chance.randint(1, 3), len(nodes)))
        return chance.choice([few, few, *(block.nodes for block in bench.document.blocks[:3])])

    def unlink():
        do.select(weights=[WeightRef(link.key) for link in bench.document.graph.links[-3::2]])
        do.delete()

    edits = [
        *[do.fold_or_open] * 5, do.fold_or_open_all, do.dissolve, do.share_beside, do.unshare,
        do.delete, do.delete, do.cut, do.paste, do.duplicate, do.split, do.merge, do.toggle_frozen,
        do.arrange, do.arrange, bench.undo, unlink,
        lambda: do.repeat(2, share=chance.random() < 0.5),
        lambda: do.repeat(2, share=True),
        lambda: do.resize(chance.choice([1, -1])),
        lambda: do.link(some(), some()),
        lambda: do.add(chance.choice(list(PARTS))),
        lambda: canvas.pointer.put("neurons", QPointF(300, 200)),
        lambda: do.move(QPointF(9, 30), canvas.scene, None),
    ]  # fmt: skip
    for step in range(120):
        if step % 40 == 0:
            bench.open(residual_network())
        canvas.bias_links = chance.random() < 0.3
        do.select(some())
        chance.choice(edits)()
        document, graph = bench.document, bench.document.graph
        canvas.grab()
        window.desk.sidebar.inspector.draw(document)
        assert document.blocks == blocks_in(graph, document.blocks)
        check_nesting(document.blocks)
        for node in (node for node in graph.nodes if node.shares):
            assert (graph[node.shares].kind, graph[node.shares].shares) == (node.kind, "")
        if not document.positions:
            assert_tidy(canvas.scene)
        if step % 10 == 9:
            nnpg.save(document, tmp_path / "random.nnpg")
            loaded = nnpg.load(tmp_path / "random.nnpg")
            assert (loaded.graph, loaded.blocks) == (graph, document.blocks)
