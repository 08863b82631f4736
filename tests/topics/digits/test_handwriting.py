import numpy as np
import pytest
from PIL import Image, ImageOps

from playground.data.mnist import read_mnist
from playground.data.pictures import as_input, read_picture
from playground.data.sources import Mnist, Pictures, Points
from playground.errors import PlaygroundError
from playground.topics.digits.handwriting import like_mnist
from tests.handwriting import BARRED_SEVEN, CONTINENTAL_ONE, ZERO, photographed, written

GREY_PAPER = Image.fromarray(
    np.random.default_rng(0).normal(np.linspace(110, 190, 400), 5, (300, 400)).astype(np.uint8)
)


@pytest.fixture
def through_file(tmp_path):
    def read(picture, name="picture.png", **options):
        picture.save(tmp_path / name, **options)
        return read_picture(tmp_path / name)

    return read


def likeness(digit):
    """To a plainly written seven. Rounding the centre of mass may move either by a pixel."""
    usual = as_input(written(BARRED_SEVEN), Mnist())
    moved = (np.roll(usual, (down - 1, right - 1), (1, 2)) for down, right in np.ndindex(3, 3))
    return max(np.corrcoef(digit.ravel(), each.ravel())[0, 1] for each in moved)


def on_nothing(picture, colour):
    ink = Image.new("RGBA", picture.size, colour)
    ink.putalpha(ImageOps.invert(picture))
    return ink


@pytest.mark.parametrize(
    ("height", "corner", "pen"), [(70, (5, 200), 4), (250, (10, 15), 4), (150, (120, 12), 18)]
)
def test_size_place_and_pen_make_no_difference(height, corner, pen):
    (digit,) = as_input(written(BARRED_SEVEN, height, corner, pen), Mnist())
    assert digit.any(axis=1).sum() == 20
    assert digit.max() == 1
    for axis in (0, 1):
        assert np.average(range(28), weights=digit.sum(axis)) == pytest.approx(14, abs=0.5)
    assert likeness(digit) > 0.8


@pytest.mark.parametrize(
    "disguise",
    [
        ImageOps.invert,
        lambda picture: on_nothing(picture, "black"),
        lambda picture: on_nothing(picture, "white"),
        lambda picture: ImageOps.colorize(picture, "yellow", "white"),
        lambda picture: picture.crop(ImageOps.invert(picture).getbbox()),
        lambda picture: Image.fromarray(np.asarray(picture).astype(np.uint16) * 200 + 3000),
        lambda picture: picture.convert("1"),
        photographed,
        lambda picture: photographed(picture, darkness=0.3),
        lambda picture: ImageOps.invert(photographed(picture)),
    ],
)
def test_ink_is_found_on_any_background(disguise, through_file):
    assert likeness(as_input(through_file(disguise(written(BARRED_SEVEN))), Mnist())) > 0.8


def test_a_photo_is_turned_the_way_the_phone_was_held(through_file):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = photographed(written(BARRED_SEVEN)).rotate(90, expand=True)
    assert likeness(as_input(through_file(sideways, "photo.jpg", exif=exif), Mnist())) > 0.8


def test_mnist_digits_come_through_nearly_unchanged():
    digits = read_mnist()[0][:50]
    again = np.array([as_input(Image.fromarray(digit[0]), Mnist()) for digit in digits])
    assert np.abs(again - digits / 255).mean() < 0.03


@pytest.mark.parametrize(
    "blank",
    [written([]), GREY_PAPER, Image.new("RGBA", (9, 9)), Image.new("L", (1, 1))],
)
def test_a_blank_picture_is_no_digit(blank, through_file):
    assert as_input(through_file(blank), Mnist()) is None


@pytest.mark.parametrize("size", [(1, 3000), (3000, 2), (3, 3)])
def test_odd_shapes_are_survived(size):
    noise = np.random.default_rng(0).integers(0, 255, size, np.uint8)
    digit = as_input(Image.fromarray(noise), Mnist())
    assert digit is None or digit.shape == (1, 28, 28)


def test_only_data_that_look_like_mnist_are_normalised():
    digits, answers = read_mnist()[0][:20], np.arange(20) % 2
    assert like_mnist(Pictures(classes=("0", "1"), inputs=digits, answers=answers))
    assert not like_mnist(Pictures(classes=("coat", "shoe"), inputs=digits, answers=answers))
    on_white = Pictures(classes=("0", "1"), inputs=255 - digits, answers=answers)
    assert as_input(written(BARRED_SEVEN), on_white)[0, 0, 0] == 1
    with pytest.raises(PlaygroundError, match="not pictures"):
        as_input(written([]), Points())


def test_the_digit_reader_reads_picture_files(command, tmp_path):
    pictures = {
        "small.png": written(CONTINENTAL_ONE, 70, (200, 10), 4),
        "chalk.png": ImageOps.invert(written(ZERO)),
        "photo.jpg": photographed(written(BARRED_SEVEN)),
        "blank.png": written([]),
    }
    for name, picture in pictures.items():
        picture.save(tmp_path / name)
    results = command("predict", "digit-reader", *(tmp_path / name for name in pictures))
    assert [result["label"] for result in results] == ["1", "0", "7", None]
