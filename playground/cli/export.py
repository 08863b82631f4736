"""`playground export`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from playground.api import Network
from playground.cli.source import add_source, network_from
from playground.errors import PlaygroundError, SettingError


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


def run(arguments: Namespace) -> None:
    out: Path = arguments.out
    if (export := EXPORTS.get(out.suffix.lower())) is None:
        raise SettingError(f"“{out.name}” must end in one of {', '.join(EXPORTS)}.")
    for source in filter(None, (arguments.source, getattr(arguments, "data", None))):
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


EXPORTS: dict[str, Callable[[Network, Namespace], None]] = {
    ".png": _view,
    ".svg": _view,
    ".pdf": _view,
    ".csv": _view,
}
