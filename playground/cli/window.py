"""`playground [SOURCE]`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from playground.cli.source import add_source, network_from
from playground.formats.examples import DEFAULT_EXAMPLE
from playground.formats.nnpg import SUFFIX
from playground.ui.application import show


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser, DEFAULT_EXAMPLE)


def run(arguments: Namespace) -> None:
    path = Path(arguments.source)
    show(network_from(arguments).document, path if path.suffix == SUFFIX else None)
