import numpy as np
import pytest

import playground
from playground.data.photos import PHOTOS, read_photo
from playground.errors import PlaygroundError
from playground.explain.examples import shifted
from playground.explain.pictures.filters import FILTERS, filter_name, with_filter
from playground.explain.pictures.sliding import Sweep, size_formula, slide_of
from playground.formats.opening import open_source
from playground.nn.layers import Convolution, Neurons, Pooling
from playground.tensor.windows import Window
from tests.pictures import bands

EDGE = np.array([[[1.0, 1, 0, 0]] * 4])


def test_the_size_formula_is_filled_in():
    assert size_formula(Window(5, 3, 0), 32) == "floor((32 + 2×0 − 5) / 3) + 1 = 10"


def test_sobel_on_an_edge_is_written_out():
    workbench = open_source("filter-workbench")
    slide = slide_of(workbench, Sweep("conv1"), 0, EDGE)
    assert slide.output[0, 1].tolist() == [-4, 4, 4, 0]
    terms = "1×1 + 1×0 + 0×(−1) + 1×2 + 1×0 + 0×(−2) + 1×1 + 1×0 + 0×(−1)"
    assert slide.working(0, 0, 1, 1) == (terms, "= 4")
    rectified = slide_of(workbench, Sweep("conv1", True), 0, EDGE)
    assert rectified.working(0, 0, 1, 0) == ("max(0, −4)", "= 0")


@pytest.mark.parametrize(
    ("method", "working"),
    [("max", ("max((−1), (−2))", "= −1")), ("average", ("(0 + 0 + (−1) + (−2)) / 4", "= −0.75"))],
)
def test_only_an_average_counts_the_padding(method, working):
    document = bands([Pooling(method, 2, 1, 1), Neurons(3)])
    slide = slide_of(document, Sweep("pool1"), 0, np.array([[[-1.0, -2], [-3, -4]]]))
    assert slide.working(0, 0, 0, 1) == working


@pytest.mark.parametrize("kind", [Convolution(4, 3, 2, 2, groups=2), Convolution(4, 4, 3, 1)])
def test_the_numbers_on_show_add_up_to_the_engines_at_every_place(kind):
    document = bands([Convolution(4, 3), kind, Neurons(3)])
    picture = document.dataset.inputs[0]
    slide = slide_of(document, Sweep("conv2"), 3, picture)
    sums = document.model().read(picture[None], ["conv2"], "sums")["conv2"][0, 3]
    for place, total in np.ndenumerate(sums):
        assert (slide.patch(0, *place) * slide.weights).sum() + slide.bias == pytest.approx(total)


def test_a_grey_filter_takes_each_colour_of_a_photo_alone():
    workbench, photo = open_source("filter-workbench"), read_photo(PHOTOS["Cat"])
    blurred = slide_of(workbench, Sweep("conv1"), 2, photo).output
    assert blurred.shape == photo.shape == (3, 170, 256)
    assert blurred[:, 50, 60] == pytest.approx(photo[:, 49:52, 59:62].mean(axis=(1, 2)))
    assert read_photo(PHOTOS["Cat"], grey=True).shape == (1, 170, 256)


def test_shifting_the_picture_shifts_the_map():
    workbench, picture = open_source("filter-workbench"), np.pad(EDGE, ((0, 0), (4, 4), (4, 4)))
    before, after = (
        slide_of(workbench, Sweep("conv1"), 1, each).output
        for each in (picture, shifted(picture, 2, -1))
    )
    assert (after == np.roll(before, (2, -1), (1, 2))).all()


@pytest.mark.parametrize("name", FILTERS)
def test_a_classic_filter_is_recognised_in_any_size_and_colour(name):
    document = with_filter(bands([Convolution(2, 5), Neurons(3)], (3, 9, 9)), "conv1", 1, name)
    filters = document.weights["conv1.filters"]
    assert [filter_name(each) for each in filters] == ["", name]
    assert filters[1].sum() == pytest.approx(0 if "sobel" in name else 1)


def test_what_does_not_fit_is_explained():
    with pytest.raises(PlaygroundError, match="at least 3"):
        with_filter(bands([Convolution(2, 2), Neurons(3)]), "conv1", 0, "sharpen")
    with pytest.raises(PlaygroundError, match="conv2 has a 3×3 filter, larger than its 2×2"):
        slide_of(bands(), Sweep("conv2"), 0, EDGE)


@pytest.mark.parametrize("method", ["", "max", "average", "inner_average"])
def test_an_oblong_window_with_gaps_shows_the_cells_that_the_engine_uses(method):
    windows = Window(2, 1, 1, -1, 2), Window(3, 2, 0, 2)
    kind = Pooling.of(windows, method=method) if method else Convolution.of(windows, bias=False)
    pictures = np.random.default_rng(0).random((20, 1, 7, 8))
    document = playground.build(pictures, np.arange(20) % 2, [kind]).document
    slide = slide_of(document, Sweep(document.graph.nodes[1].id), 0, pictures[0])
    combine = {"": lambda cells: (cells * slide.weights).sum(), "max": np.nanmax}
    for place, value in np.ndenumerate(slide.output[0]):
        patch = slide.patch(0, *place)
        outlined = slide.padded(slide.border)[0, 0][np.ix_(*slide.under(*place))]
        np.testing.assert_array_equal(patch[0], outlined)
        assert combine.get(method, np.nanmean)(patch) == pytest.approx(value, abs=1e-6)
    assert size_formula(windows[0], 7) == "floor((7 + 2×1 − 1 − (2×1 + 1)) / 1) + 1 = 6"
