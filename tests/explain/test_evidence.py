import numpy as np
import pytest

from playground import load
from playground.data.pictures import as_input
from playground.data.sources import Mnist, Pictures
from playground.document.building import chain
from playground.document.document import Document
from playground.explain.pictures.evidence import evidence, reading_of
from playground.nn.layers import Neurons
from tests.handwriting import BARRED_SEVEN, written

SEVEN = as_input(written(BARRED_SEVEN), Mnist())


def lead(document, picture, chosen):
    sums = document.model().read(picture[None], ["y"], "sums")["y"][0]
    return sums[chosen] - np.delete(sums, chosen).mean()


@pytest.mark.topic("digits")
@pytest.mark.parametrize("chosen", [7, 0])
def test_the_evidence_adds_up_to_what_the_ink_does_for_a_class(chosen):
    document = load("digit-reader").document
    credit = evidence(document, SEVEN, chosen)
    gained = lead(document, SEVEN, chosen) - lead(document, 0 * SEVEN, chosen)
    assert credit.sum() == pytest.approx(gained, rel=0.1)
    assert (credit.sum() > 0) == (chosen == 7)
    assert not credit[SEVEN[0] == 0].any()


def test_with_one_unit_it_is_each_pixel_times_its_weight():
    picture = np.random.default_rng(0).random((1, 2, 3))
    data = Pictures(classes=("no", "yes"), inputs=picture[None], answers=np.array([1]))
    document = Document(data=data, graph=chain(data.schema, [Neurons(1, "sigmoid")]))
    products = picture[0] * document.weights["picture->y"].reshape(2, 3)
    assert evidence(document, picture, 1) == pytest.approx(products, abs=1e-6)
    assert evidence(document, picture, 0) == pytest.approx(-products, abs=1e-6)
    reading, yes = reading_of(document, picture), 1 / (1 + np.exp(-products.sum()))
    assert reading.probabilities
    assert reading.values == pytest.approx([1 - yes, yes], abs=1e-6)
