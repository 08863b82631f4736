"""`playground export`"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from playground.api import Network
from playground.cli.source import add_source, network_from
from playground.errors import SettingError
from playground.formats.data_export import write_npz
from playground.formats.destination import check_sources_spared
from playground.formats.exporting import exported, write_together


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument(
        "out", metavar="OUT", type=Path, help=f"the file to write: {', '.join(EXPORTS)}"
    )
    parser.add_argument(
        "--view",
        metavar="NAME",
        help="network (the default), boundary, curves, hidden, surface, or any other tab",
    )
    parser.add_argument(
        "--epochs", type=int, help="in a .gif, how many epochs to show, from the starting weights"
    )


def run(arguments: Namespace) -> None:
    out: Path = arguments.out
    if (export := EXPORTS.get(out.suffix.lower())) is None:
        raise SettingError(f"“{out.name}” must end in one of {', '.join(EXPORTS)}.")
    if arguments.epochs is not None and export is not _animation:
        raise SettingError("--epochs is for a .gif. To export a trained network, train it first.")
    if arguments.view and export not in (_view, _animation):
        raise SettingError(f"--view makes no sense for {out.name}.")
    check_sources_spared([out], _sources(arguments))
    export(network_from(arguments), arguments)


def _sources(arguments: Namespace) -> list[Path]:
    return [Path(each) for each in (arguments.source, arguments.data) if each]


def _view(network: Network, arguments: Namespace) -> None:
    # Qt is loaded only for the formats that need it.
    from playground.ui.offscreen import offscreen_view
    from playground.ui.saving import save_view

    with offscreen_view(network.document, arguments.view or "network") as view:
        save_view(view, arguments.out)


def _network(network: Network, arguments: Namespace) -> None:
    files = exported(network.document, arguments.out)
    check_sources_spared(files, _sources(arguments))
    write_together(files)
    for path in list(files)[1:]:
        print(f"Also wrote {path}, which the script reads.", file=sys.stderr)


def _examples(network: Network, arguments: Namespace) -> None:
    write_npz(network.document, arguments.out)


def _animation(network: Network, arguments: Namespace) -> None:
    from playground.formats.animation import as_gif, retrained
    from playground.ui.filming import film, liveliest_view

    document = network.document
    view, moments = (
        arguments.view or liveliest_view(document),
        retrained(document, arguments.epochs),
    )
    with tqdm(total=1, disable=None, leave=False, bar_format="{l_bar}{bar}|") as bar:
        frames = film(document, view, moments, lambda done: bar.update(done - bar.n))
    write_together({arguments.out: as_gif(frames)})


EXPORTS: dict[str, Callable[[Network, Namespace], None]] = {
    ".onnx": _network,
    ".py": _network,
    ".gif": _animation,
    ".npz": _examples,
    ".png": _view,
    ".svg": _view,
    ".pdf": _view,
    ".csv": _view,
}
