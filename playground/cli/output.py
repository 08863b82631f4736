"""How commands print their results."""

import json
from argparse import ArgumentParser
from collections.abc import Sequence


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def print_json(result: object) -> None:
    # JSON has no NaN or infinity; reading the text back turns them into null.
    print(json.dumps(json.loads(json.dumps(result), parse_constant=lambda _: None)))


def print_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    """Columns of text to the left, then columns of numbers to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(cells).rstrip())
