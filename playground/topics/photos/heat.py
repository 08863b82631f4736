"""Where in a photo a class was seen: class activation maps (Zhou et al. 2016).

If a network ends by averaging its maps and weighing the averages, then weighing first and
averaging last gives the same sum. Before that averaging, it shows what each place adds.
"""

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.pictures.ascent import resized
from playground.graph.model import Graph, Link
from playground.nn.layers import GlobalPooling, Neurons


def link_from_averages(graph: Graph) -> Link | None:
    """The one link into the output layer, if it comes from the averages of some maps."""
    if len(graph.outputs) != 1 or not isinstance(graph.outputs[0].kind, Neurons):
        return None
    links = graph.links_into[graph.outputs[0].id]
    averaged = len(links) == 1 and isinstance(graph[links[0].source].kind, GlobalPooling)
    return links[0] if averaged else None


def heat_of(document: Document, picture: Array, chosen: int) -> Array:
    """(H, W) of the last maps. Its mean, plus the bias, is the class's sum."""
    link = link_from_averages(document.graph)
    assert link is not None
    node_id = document.graph.links_into[link.source][0].source
    (maps,) = document.model().read(picture[None], [node_id])[node_id]
    weights = document.answering_weights[link.key]
    # A single output speaks for class 1, and against class 0.
    own = weights[:, chosen] if weights.shape[1] > 1 else weights[:, 0] * (1 if chosen else -1)
    heat: Array = (own @ maps.reshape(len(maps), -1)).reshape((*maps.shape, 1, 1)[1:3])
    return heat


def warmth(heat: Array, height: int, width: int) -> Array:
    """Spread over a picture, from 0 where nothing speaks for the class to 1 where most does."""
    spread = resized(heat, height, width).clip(0)
    shares: Array = spread / (float(heat.max(initial=0)) or 1)
    return shares
