import pytest
from PIL import Image

from playground.data.pictures import fitted, read_picture
from playground.errors import PlaygroundError
from tests.handwriting import BARRED_SEVEN, written


def test_fitting_keeps_the_middle_and_its_colours():
    picture = Image.new("RGB", (90, 30), "blue")
    picture.paste("red", (15, 0, 75, 30))
    assert fitted(picture, (3, 8, 8)).mean(axis=(1, 2)).tolist() == [255, 0, 0]
    assert fitted(picture, (1, 4, 6)).shape == (1, 4, 6)


def test_bad_files_are_refused_with_the_cause(tmp_path):
    path = tmp_path / "picture.png"
    with pytest.raises(PlaygroundError, match="No such file"):
        read_picture(path)
    path.write_text("seven")
    with pytest.raises(PlaygroundError, match="not a picture"):
        read_picture(path)
    written(BARRED_SEVEN).save(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(PlaygroundError, match="truncated"):
        read_picture(path)
    Image.new("1", (9000, 8000)).save(path)
    with pytest.raises(PlaygroundError, match="64 million pixels"):
        read_picture(path)
