"""`playground [SOURCE]`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from playground.cli.source import add_source, network_from
from playground.formats.examples import DEFAULT_EXAMPLE
from playground.formats.hub import missing_from
from playground.formats.nnpg import SUFFIX
from playground.ui.application import application, show
from playground.ui.downloading import has_weights_for


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser, DEFAULT_EXAMPLE)


def run(arguments: Namespace) -> None:
    path = Path(arguments.source)
    if missing_from(arguments.source):
        application()
        if not has_weights_for(None, arguments.source):
            return  # the user has declined, or cancelled
    show(network_from(arguments).document, path if path.suffix == SUFFIX else None)
