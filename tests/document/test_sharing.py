"""Nodes that use one set of parameters."""

import json

import pytest

from playground.document.clippings import pasted, repeated, shared_beside, unshared
from playground.document.nodes import are_frozen, with_frozen, with_node_settings
from playground.document.options import with_options
from playground.document.splitting import split
from playground.document.wiring import without_nodes, without_weights
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.graph.model import WeightRef
from tests.document.test_blocks import RESIDUAL, clip, residual_network


def shared_row(times=3):
    """The copies are h1 → h2 → add1, and h3 → h4 → add2."""
    document = residual_network()
    return repeated(document, clip(document), times, share=True)


def originals(document):
    return {node.id: node.shares for node in document.graph.nodes if node.shares}


def test_a_sharer_always_names_an_original():
    document = shared_row(2)
    assert originals(document) == {"h1": "a", "h2": "b", "add1": "sum"}
    assert originals(shared_beside(document, clip(document, "h1"), (0, 0)))["h3"] == "a"
    assert originals(pasted(document, clip(document, "h1"), (0, 0))) == originals(document)
    assert originals(pasted(document, clip(document, "a", "h1"), (0, 0)))["h4"] == "h3"


def test_weights_of_another_shape_cannot_be_shared():
    document = residual_network()
    with pytest.raises(PlaygroundError, match="they are 3×5, 5, but it would need 5×5, 5"):
        repeated(document, clip(document, "a"), 2, share=True)
    with pytest.raises(PlaygroundError, match="Unshare it first"):
        split(shared_row(), "a")


def test_an_edit_of_one_twin_is_an_edit_of_all():
    document = shared_row()
    for wider in (
        with_node_settings(document, ["h3"], units=7),
        with_options(document, {"h1.units": 7}),
    ):
        assert [wider.graph[node].kind.units for node in ("a", "h1", "h3")] == [7, 7, 7]
    weights = [WeightRef(key, (0, 1)) for key in ("a->b", "h1->h2", "h3->h4")]
    frozen = with_frozen(document, weights[1:2], True)
    assert are_frozen(frozen, weights)
    assert not with_frozen(frozen, weights[2:], False).graph.frozen
    thinned = without_weights(document, weights[2:])
    assert [link.key for link in thinned.graph.links if link.absent] == [w.key for w in weights]


def test_the_first_sharer_succeeds_an_original():
    document = shared_row()
    heirs = {"h3": "h1", "h4": "h2", "add2": "add1"}
    assert originals(without_nodes(document, RESIDUAL)) == heirs
    assert originals(unshared(document, RESIDUAL)) == heirs
    assert originals(unshared(document, ["h1", "h2", "add1"])) == dict(
        zip(heirs, RESIDUAL, strict=True)
    )


@pytest.mark.parametrize("original", ["nobody", "h1", "h3", "b"])
def test_a_file_whose_sharer_has_no_original_is_refused(original, tmp_path):
    nnpg.save(shared_row(), path := tmp_path / "shared.nnpg")
    record = json.loads(path.read_text())
    next(node for node in record["graph"]["nodes"] if node["id"] == "h1")["shares"] = original
    path.write_text(json.dumps(record))
    with pytest.raises(PlaygroundError, match=f"h1 shares the weights of “{original}”"):
        nnpg.load(path)
