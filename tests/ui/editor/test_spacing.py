"""Folding and opening many blocks at once, in a layout by hand."""

import pytest
from msgspec.structs import replace

from playground.data.sources import Points
from playground.document.blocks import with_blocks
from playground.document.building import chain
from playground.document.document import Document
from playground.document.nodes import with_positions
from playground.graph.blocks import Block
from playground.nn.layers import Neurons
from playground.ui.editor import spacing
from playground.ui.editor.scene import Scene
from tests.ui.editor.test_blocks import assert_tidy


def in_blocks(number, nested):
    """A chain of open blocks of two layers, pinned where the automatic layout has them."""
    graph = chain(Points().schema, [Neurons(2)] * (2 * number) + [Neurons(1)])
    ids = [node.id for node in graph.hidden]
    blocks = [
        Block(f"{size} from {start}", tuple(ids[start : start + size]), folded=False)
        for size in (2, 4)[: 1 + nested]
        for start in range(0, len(ids), size)
    ]
    document = with_blocks(Document(graph=graph), *blocks)
    return with_positions(document, Scene(document).places)


@pytest.mark.parametrize("nested", [False, True])
def test_all_blocks_fold_and_open_tidily_from_two_scenes(monkeypatch, nested):
    document, scenes = in_blocks(40, nested), []
    monkeypatch.setattr(spacing, "Scene", lambda each: scenes.append(each) or Scene(each))
    for folded in (True, False):
        scenes.clear()
        document = spacing.with_folded(document, document.blocks, folded)
        assert {block.folded for block in document.blocks} == {folded}
        assert len(scenes) == 2
        assert_tidy(Scene(document))


def test_blocks_that_were_never_on_show_open_tidily():
    document = in_blocks(12, nested=True)
    document = spacing.with_folded(replace(document, positions={}), document.blocks, True)
    document = with_positions(document, Scene(document).places)
    assert_tidy(Scene(spacing.with_folded(document, document.blocks, False)))
