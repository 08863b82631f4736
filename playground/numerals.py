"""Numbers as people type and read them."""

import math

from playground.errors import SettingError

ROUNDING_NOISE = 1e-14  # all that rounding leaves of a sum that is zero on paper


def parse_number(text: str) -> float:
    """Read `0.5`, `0,5`, `1/3`, `−2` or `1e-3`."""
    top, slash, bottom = text.replace(",", ".").replace("−", "-").partition("/")
    try:
        value = float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise SettingError(f"“{text}” is not a number. Write it like 0.5, 0,5 or 1/3.")
    return value


def format_number(value: float, digits: int = 6) -> str:
    """Write `digits` significant digits at most, so that 0.1 + 0.2 reads 0.3."""
    if abs(value) < ROUNDING_NOISE:
        return "0"
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}"


def on_screen(value: float, digits: int = 6) -> str:
    """With a true minus sign, which reads better but which other programs would not parse."""
    return format_number(value, digits).replace("-", "−")


def fixed(value: float, places: int, *, sign: str = "", minus: str = "−") -> str:
    """Always so many decimal places. What rounds to zero has no minus sign."""
    return f"{value:{sign}z.{places}f}".replace("-", minus)


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 unit`, `23,860 weights`, `3 classes`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
