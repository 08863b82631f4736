import numpy as np
import pytest
from msgspec.structs import replace

import playground
from playground.data.photos import PHOTOS, read_photo
from playground.errors import PlaygroundError
from playground.explain.examples import shifted
from playground.explain.pictures.filters import FILTERS, filter_name, with_filter
from playground.explain.pictures.overview import Feed, columns_of, feeding_maps
from playground.explain.pictures.sliding import maker_of, size_formula, slide_of
from playground.formats.opening import open_source
from playground.graph.model import Link
from playground.nn.layers import Add, BatchNorm, Convolution, Neurons, Pooling
from playground.tensor.windows import Window
from playground.training.trainer import Trainer
from tests.pictures import bands

EDGE = np.array([[[1.0, 1, 0, 0]] * 4])


def test_the_size_formula_is_filled_in():
    assert size_formula(Window(5, 3, 0), 32) == "floor((32 + 2×0 − 5) / 3) + 1 = 10"


def test_sobel_on_an_edge_is_written_out():
    workbench = open_source("filter-workbench")
    slide = slide_of(workbench, "conv1", 0, EDGE)
    assert slide.output[0, 1].tolist() == [-4, 4, 4, 0]
    terms = "1×1 + 1×0 + 0×(−1) + 1×2 + 1×0 + 0×(−2) + 1×1 + 1×0 + 0×(−1)"
    assert slide.working(0, 0, 1, 1)[0] == ("Sum", f"{terms} =\xa04")
    assert slide.working(0, 0, 1, 0)[-1] == ("ReLU", "max(0, −4) =\xa00")


@pytest.mark.parametrize(
    ("method", "working"),
    [("max", "max((−1), (−2)) =\xa0−1"), ("average", "(0 + 0 + (−1) + (−2)) / 4 =\xa0−0.75")],
)
def test_only_an_average_counts_the_padding(method, working):
    document = bands([Pooling(method, 2, 1, 1), Neurons(3)])
    slide = slide_of(document, "pool1", 0, np.array([[[-1.0, -2], [-3, -4]]]))
    assert slide.working(0, 0, 0, 1)[0][1] == working
    assert np.nansum(slide.kept(0, 0, 1)) == slide.output[0, 0, 1]


@pytest.mark.parametrize(
    "kind",
    [Convolution(4, 3, 2, 2, groups=2), Convolution(4, 4, 3, 1), Convolution(4, 3, 2, dilation=2)],
)
def test_the_numbers_on_show_add_up_to_the_engines_at_every_place(kind):
    document = bands([Convolution(4, 3), kind, Neurons(3)])
    picture = document.dataset.inputs[0]
    slide = slide_of(document, "conv2", 3, picture)
    sums = document.model().read(picture[None], ["conv2"], "sums")["conv2"][0, 3]
    for place, total in np.ndenumerate(sums):
        assert (slide.patch(0, *place) * slide.weights).sum() + slide.bias == pytest.approx(total)
    assert slide.shares[0].sum(0) + slide.bias == pytest.approx(sums)
    assert slide.channels == (range(2, 4) if kind.groups == 2 else range(4))


def residual():
    layers = [Convolution(4, 3), Convolution(4, 3, padding=1, groups=2, activation="identity")]
    document = bands([*layers, BatchNorm(), Add("relu"), Neurons(3, "softmax")], epochs=2)
    links = (*document.graph.links, Link("conv1", "add1"))
    return Trainer(replace(document, graph=replace(document.graph, links=links))).finish()


def test_each_written_line_is_true_and_the_last_gives_the_engines_cell():
    document = residual()
    picture = document.dataset.inputs[0]
    slide = slide_of(document, maker_of(document, "add1"), 3, picture)
    cells = document.model().read(picture[None], ["add1"])["add1"][0, 3]
    for place, cell in np.ndenumerate(cells):
        lines = dict(slide.working(0, 1, *place))
        assert list(lines) == ["Channel 4", "Sum of 2", "Bias", "norm1", "+ conv1", "ReLU"]
        for line in lines.values():
            working, result = line.translate(str.maketrans("−×≈\xa0", "-*= ")).split("=")
            assert eval(working) == pytest.approx(float(result), abs=0.01)
        assert float(result) == pytest.approx(cell, abs=0.0005)


def test_lines_come_from_a_maps_own_group_and_its_residual_link():
    document = residual()
    columns = columns_of(document)
    assert columns["norm1"] == ("conv2", ("conv2", "norm1"))
    assert feeding_maps(document.plan, "norm1", 3, columns) == [Feed("conv1", 2), Feed("conv1", 3)]
    assert set(feeding_maps(document.plan, "add1", 3, columns)) == {
        Feed("norm1", 3),
        Feed("conv1", 3),
    }


def test_a_grey_filter_takes_each_colour_of_a_photo_alone():
    workbench, photo = open_source("filter-workbench"), read_photo(PHOTOS["Cat"])
    blurred = slide_of(workbench, "conv1", 2, photo).output
    assert blurred.shape == photo.shape == (3, 170, 256)
    assert blurred[:, 50, 60] == pytest.approx(photo[:, 49:52, 59:62].mean(axis=(1, 2)))
    assert read_photo(PHOTOS["Cat"], grey=True).shape == (1, 170, 256)


def test_shifting_the_picture_shifts_the_map():
    workbench, picture = open_source("filter-workbench"), np.pad(EDGE, ((0, 0), (4, 4), (4, 4)))
    before, after = (
        slide_of(workbench, "conv1", 1, each).output for each in (picture, shifted(picture, 2, -1))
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
        slide_of(bands(), "conv2", 0, EDGE)


@pytest.mark.parametrize("method", ["", "max", "average", "inner_average"])
def test_an_oblong_window_with_gaps_shows_the_cells_that_the_engine_uses(method):
    windows = Window(2, 1, 1, -1, 2), Window(3, 2, 0, 2)
    kind = Pooling.of(windows, method=method) if method else Convolution.of(windows, bias=False)
    pictures = np.random.default_rng(0).random((20, 1, 7, 8))
    document = playground.build(pictures, np.arange(20) % 2, [kind]).document
    slide = slide_of(document, document.graph.nodes[1].id, 0, pictures[0])
    combine = {"": lambda cells: (cells * slide.weights).sum(), "max": np.nanmax}
    for place, value in np.ndenumerate(slide.output[0]):
        patch = slide.patch(0, *place)
        outlined = slide.padded[0, 0][np.ix_(*slide.under(*place))]
        np.testing.assert_array_equal(patch[0], outlined)
        assert combine.get(method, np.nanmean)(patch) == pytest.approx(value, abs=1e-6)
    assert size_formula(windows[0], 7) == "floor((7 + 2×1 − 1 − (2×1 + 1)) / 1) + 1 = 6"
