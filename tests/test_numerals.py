import pytest

from playground.document.settings import Settings
from playground.errors import SettingError
from playground.fields import changed
from playground.numerals import fixed, format_number, parse_number


@pytest.mark.parametrize(
    ("text", "value"), [("0,5", 0.5), (" 1/4 ", 0.25), ("−2", -2), ("1e-3", 0.001), ("-,5", -0.5)]
)
def test_numbers_as_people_type_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "1/0", "nan", "inf", "1,2,3", "two"])
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(SettingError, match="not a number"):
        parse_number(text)


def test_rounding_noise_is_never_shown():
    assert [format_number(x) for x in (0.1 + 0.2, 0.3 - 0.1 - 0.2, 1234567.0)] == [
        "0.3",
        "0",
        "1234567",
    ]


def test_settings_are_read_from_typed_text():
    settings = changed(Settings(), epochs="1,000", loss="Cross entropy", shuffle="no", l2="0,001")
    assert settings == Settings(epochs=1000, loss="cross_entropy", shuffle=False, l2=0.001)


def test_what_rounds_to_zero_has_no_minus_sign():
    assert fixed(-0.0004, 3) == fixed(-0.0004, 3, minus="-") == "0.000"
    assert [fixed(value, 2, sign="+") for value in (-0.001, -0.5)] == ["+0.00", "−0.50"]
