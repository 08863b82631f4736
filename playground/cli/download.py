"""`playground download`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from playground.cli.progress import showing
from playground.formats.hub import adopt, missing_from, provide


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", nargs="?", default="resnet18",
        help="an example's name or a network file (default: resnet18)",
    )  # fmt: skip
    parser.add_argument(
        "--from", metavar="FILE", dest="file", type=Path, help="use this .safetensors file instead"
    )


def run(arguments: Namespace) -> None:
    if arguments.file and (published := missing_from(arguments.source)):
        adopt(published, arguments.file)
    with showing("downloading") as progress:
        provide(arguments.source, progress)
    print(f"This computer has all the weights that {arguments.source} needs.")
