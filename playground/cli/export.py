"""`playground export`"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from playground.api import Network
from playground.cli.source import add_source, network_from
from playground.errors import PlaygroundError, SettingError
from playground.formats.data_export import write_npz
from playground.formats.exporting import write_together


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
    for source in filter(None, (arguments.source, arguments.data)):
        if _belongs_to(out, Path(source)):
            raise PlaygroundError(f"Cannot export to {out}: that would overwrite the source.")
    export(network_from(arguments), arguments)


def _belongs_to(out: Path, source: Path) -> bool:
    """Whether a file is the source, under any name, or one of a source folder's files."""
    if not (out.exists() and source.exists()):
        return False
    return any(source.samefile(each) for each in (out, *out.resolve().parents))


def _view(network: Network, arguments: Namespace) -> None:
    # Qt is loaded only for the formats that need it.
    from playground.ui.offscreen import offscreen_view
    from playground.ui.saving import save_view

    with offscreen_view(network.document, arguments.view or "network") as view:
        save_view(view, arguments.out)


def _network(network: Network, arguments: Namespace) -> None:
    for path in network.export(arguments.out)[1:]:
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
