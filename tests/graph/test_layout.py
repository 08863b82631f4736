from itertools import combinations

from playground.formats.opening import open_source
from playground.graph.layout import Size, placed
from playground.graph.model import Graph, Link, Node
from playground.nn.layers import Add, BatchNorm, Convolution, Input

SIZE = Size(70, 100, 24)


def residual_network(blocks=11):
    """Every third block has a convolution on its shortcut."""
    nodes, links, last = {"x": Input((4, 8, 8))}, [], "x"
    for block in range(blocks):
        branches = {"main": [Convolution(4, 3, 1, 1), BatchNorm()] * 2}
        branches["side"] = [Convolution(4, 1), BatchNorm()] * (block % 3 == 1)
        for branch, kinds in branches.items():
            names = [f"{branch}{block}_{n}" for n in range(len(kinds))]
            nodes |= dict(zip(names, kinds, strict=True))
            links += map(Link, [last, *names], [*names, f"add{block}"])
        last = f"add{block}"
        nodes[last] = Add("relu")
    return Graph(tuple(Node(name, name, kind) for name, kind in nodes.items()), tuple(links))


def assert_apart(places):
    for (x, y), (other_x, other_y) in combinations(places.values(), 2):
        assert abs(x - other_x) > SIZE.width or abs(y - other_y) > SIZE.height


def test_a_deep_network_wraps_into_rows_between_its_residual_blocks():
    graph = residual_network()
    places = placed(graph, dict.fromkeys(graph.by_id, SIZE), {})
    assert len(places) > 60
    assert_apart(places)
    width, height = (max(values) - min(values) for values in zip(*places.values(), strict=True))
    assert 0.5 < width / height < 2.5
    for block in range(11):
        assert places[f"main{block}_0"][1] == places[f"add{block}"][1]


def test_a_new_layer_makes_room_between_nodes_that_were_placed_by_hand():
    graph = open_source("circle").graph
    given = {"x1": (0, 0), "x2": (0, 200), "h2": (100, 50), "y": (300, 70)}
    places = placed(graph, dict.fromkeys(graph.by_id, SIZE), given)
    assert_apart(places)
    assert places["x1"] == (0, 0)
    assert places["x1"][0] < places["h1"][0] < places["h2"][0] == places["y"][0] - 200
