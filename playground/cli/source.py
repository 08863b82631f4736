"""The SOURCE that most commands start from, and the options that change it."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from playground.api import Network, load


def add_source(parser: ArgumentParser, default: str | None = None) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        nargs="?" if default else None,
        default=default,
        help="an example's name, or a file",
    )
    parser.add_argument("--seed", type=int, help="redraw an untouched network's weights and splits")
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        type=key_and_value,
        action="append",
        default=[],
        help="change a setting, such as learning_rate=0.1 or hidden=8x8",
    )


def network_from(arguments: Namespace) -> Network:
    network = load(arguments.source, seed=arguments.seed)
    if arguments.seed not in (None, network.document.seed):
        print("--seed is ignored: the weights are trained or set by hand.", file=sys.stderr)
    return network.set(**dict(arguments.set))


def key_and_value(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"“{text}” is not of the form KEY=VALUE")
    return key.strip(), value.strip()
