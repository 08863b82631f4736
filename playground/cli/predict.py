"""`playground predict`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from playground.cli.output import add_json, print_json, print_table
from playground.cli.source import add_source, network_from
from playground.errors import PlaygroundError
from playground.numerals import format_number


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("inputs", metavar="INPUT", nargs="+", type=Path, help="a .npy array")
    add_json(parser)


def run(arguments: Namespace) -> None:
    network = network_from(arguments)
    results = []
    for path in arguments.inputs:
        try:
            inputs = np.load(path, mmap_mode="r")
        except (OSError, ValueError, EOFError) as error:
            raise PlaygroundError(f"Cannot read {path} as an array: {error}") from error
        labels, outputs = network.predict(inputs)
        for row, (label, values) in enumerate(zip(labels, outputs.tolist(), strict=True), 1):
            results.append({"input": f"{path}:{row}", "label": label, "outputs": values})
    if arguments.json:
        print_json(results)
        return
    rows = [
        (r["input"], str(r["label"]), " ".join(format_number(v, 3) for v in r["outputs"]))
        for r in results
    ]
    print_table([("input", "label", "outputs"), *rows], text_columns=3)
