"""`playground train`"""

import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from playground.api import Network, Training
from playground.cli.evaluate import print_scores, scores_as_json
from playground.cli.output import add_json, print_json
from playground.cli.source import add_source, network_from
from playground.errors import PlaygroundError, SettingError
from playground.formats.nnpg import SUFFIX
from playground.numerals import count, format_number
from playground.training.trainer import Trainer

BAR = "{percentage:3.0f}%|{bar}| epoch {n:.1f} of {total} [{elapsed}<{remaining}{postfix}]"
ENDINGS = {
    "epochs": "",
    "goal": " It reached its goal.",
    "early": " The tuning loss had stopped falling, so it went back to the best weights.",
    "diverged": " Then it diverged, so it went back to the last good weights.",
    "interrupted": " Then it was interrupted.",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--epochs", type=int, help="train exactly this many more epochs")
    parser.add_argument("--out", metavar="FILE", type=Path, help="save the trained network")
    add_json(parser)


def run(arguments: Namespace) -> int:
    if arguments.out:
        _check_destination(arguments.out)
    network = network_from(arguments)
    with _noting_interrupts() as interrupted:
        training = _train(network, arguments.epochs, interrupted)
        if arguments.out:
            network.save(arguments.out)
    scores = network.evaluate()
    if arguments.json:
        print_json(training._asdict() | scores_as_json(scores))
    else:
        done = f"Trained for {count(training.epochs, 'epoch')} in {training.seconds:.2f} s."
        print(done + ENDINGS[training.stopped])
        print_scores(scores)
    if training.stopped == "diverged":
        print("playground: training diverged. Try a lower learning rate.", file=sys.stderr)
    return int(training.stopped == "diverged")


def _check_destination(path: Path) -> None:
    """Find out before the training, not after it."""
    if not path.resolve().parent.is_dir() or path.is_dir():
        raise PlaygroundError(f"Cannot save {path}: that is not a file in an existing folder.")
    if path.exists() and path.suffix.lower() != SUFFIX:
        raise SettingError(f"--out would overwrite {path}, which is not a {SUFFIX} file.")


def _train(network: Network, epochs: int | None, interrupted: threading.Event) -> Training:
    first = network.document.epoch
    with tqdm(total=1, disable=None, leave=False, bar_format=BAR) as bar:

        def watch(trainer: Trainer) -> bool:
            if not bar.disable:
                bar.total = trainer.last_epoch - first
                bar.set_postfix_str(f"loss {format_number(trainer.curves[-1, 1], 3)}", False)
                bar.update(trainer.progress - first - bar.n)
            return interrupted.is_set()

        return network.train(epochs, watch)


@contextmanager
def _noting_interrupts() -> Iterator[threading.Event]:
    """Turn Ctrl-C into a flag, so that it lands between updates and never inside a save."""
    interrupted = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)
