import numpy as np
import pytest

from playground import load
from playground.explain.spaces.hidden import hidden_layers, hidden_space
from playground.explain.surface.projection import main_directions


def test_units_drawn_one_by_one_form_a_layer():
    document = load("xor-by-hand").document
    (layer,) = hidden_layers(document.graph)
    space = hidden_space(document, layer)
    assert (space.titles, space.points.tolist()) == (
        ("or", "and"),
        [[0, 0], [1, 0], [1, 0], [1, 1]],
    )


@pytest.mark.parametrize(("classes", "hidden"), [(2, "2"), (2, "7"), (3, "7"), (4, "7x2")])
def test_a_points_place_in_an_exact_picture_tells_its_class(classes, hidden):
    network = load("blobs", classes=classes, hidden=hidden, noise=0.6)
    network.train(3)
    document = network.document
    space = hidden_space(document, hidden_layers(document.graph)[0])
    from_picture = space.rest.model().predict(space.projection.inputs_at(space.points)).outputs
    assert space.exact
    assert from_picture == pytest.approx(network.predict(document.dataset.inputs).outputs, abs=1e-4)


def test_the_main_directions_are_the_principal_components():
    random = np.random.default_rng(1)
    offsets = random.normal(size=(200, 40)) * 0.8 ** np.arange(40)
    components = np.linalg.svd(offsets)[2][:2]
    assert np.abs(main_directions(offsets) @ components.T) == pytest.approx(np.eye(2), abs=1e-4)


def test_the_spiral_is_untangled_with_its_own_settings(command):
    assert command("train", "spiral")["test"]["accuracy"] >= 0.97
