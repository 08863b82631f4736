import json
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from playground.course.authoring import lesson_from
from playground.course.pictures import packed
from playground.course.text import MOST_FIGURES, MOST_LATEX, page_of
from playground.document.lesson import LONGEST_SIDE, MOST_PICTURE_BYTES, Lesson
from playground.errors import PlaygroundError
from playground.formats import nnpg
from tests.course.exercises import exercise


def page(text, **parts):
    return page_of(Lesson(text=(text,), **parts))


def png(size):
    Image.new("RGB", size, "red").save(file := BytesIO(), "PNG")
    return file.getvalue()


def test_formulas_stand_in_a_line_or_on_their_own():
    shown = page("So $\\frac{a_1}{b_1}$ is\n\n$$\\frac{a_1}{b_1}$$\n\nsmall.")
    inline, display = shown.figures
    assert 0 < inline.ascent < inline.height < display.height
    assert '<p align="center"><img src="1"' in shown.html
    assert not shown.mistakes


def test_a_full_stop_stays_with_its_formula():
    assert page("$x$. So").html.endswith("> So</p>\n")
    assert page("$x$. So").figures[0].width > page("$x$").figures[0].width
    assert page("$x^$. So").html == "<p>$x^$. So</p>\n"


def test_a_line_may_break_between_formulas_but_not_inside_one():
    assert len(page(r"$$a = 1, \quad b = 2, \qquad c = 3$$").figures) == 3
    assert len(page(r"$$\frac{a, \quad b}{2}$$").figures) == 1


@pytest.mark.parametrize(
    "latex",
    [r"\frac{a", "x^", r"\alhpa", r"\hspace{9999em}x", r"\def\a{\a\a}\a", "x+" * 300 + "x",
     r"\text{<b>}"],
)  # fmt: skip
def test_a_wrong_formula_is_shown_as_its_text(latex):
    shown = page(f"${latex}$")
    assert shown.html == f"<p>${latex.replace('<b>', '&lt;b&gt;')}$</p>\n"
    assert "cannot be typeset" in shown.mistakes[0]


@pytest.mark.parametrize("text", ["$5 or $10", "from 5$ to 6$", "$5-$6", r"\$a\$", "`$a$`"])
def test_money_is_no_formula(text):
    shown = page(text)
    assert (shown.figures, shown.html.count("$")) == ([], 2)


def test_dollar_signs_of_version_1_stay_also_when_saved_again(tmp_path):
    path = tmp_path / "old.nnpg"
    nnpg.save(exercise("and", text="US$/A$ and $x$, $$y$$"), path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": 1}))
    nnpg.save(nnpg.load(path), path)
    assert page_of(nnpg.load(path).lesson).html == "<p>US$/A$ and $x$, $$y$$</p>\n"


def test_a_picture_travels_in_the_file(tmp_path):
    picture = png((30, 20))
    nnpg.save(exercise("and", text="![Red](a)", pictures={"a": picture}), tmp_path / "a.nnpg")
    assert page_of(nnpg.load(tmp_path / "a.nnpg").lesson).figures == [picture]


@pytest.mark.parametrize("content", [b"<svg/>", png((300, 300))[:90], png((LONGEST_SIDE + 1, 1))])
def test_a_bad_picture_is_shown_as_its_words(content):
    shown = page("![Red & round](a)", pictures={"a": content})
    assert shown.html == "<p>Red &amp; round</p>\n"
    assert "The picture “a”" in shown.mistakes[0]


def test_a_large_photograph_is_shrunk_to_the_limits():
    noise = np.random.default_rng(0).integers(0, 256, (1500, 2000, 3), np.uint8)
    content = packed(Image.fromarray(noise))
    assert page("![](a)", pictures=lesson_from("", pictures={"a": content}).pictures).figures


def test_the_limits_hold():
    with pytest.raises(PlaygroundError, match="pictures"):
        lesson_from("", pictures={"a": bytes(MOST_PICTURE_BYTES + 1)})
    assert len(page("$x$ " * (MOST_FIGURES + 5)).figures) == MOST_FIGURES
    assert len(page(f"${'x' * 100}$ " * 100).figures) == MOST_LATEX // 100
