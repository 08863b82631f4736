"""`playground bootstrap`"""

import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path

from playground.cli.evaluate import print_evaluation
from playground.cli.progress import on_interrupt, showing
from playground.cli.source import add_source, network_from
from playground.cli.train import OutFile, trained
from playground.engine.threads import one_blas_thread
from playground.errors import PlaygroundError, SettingError
from playground.topics.faces.bootstrap import afresh, false_alarms, with_false_alarms
from playground.topics.faces.examples import faces_of


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--rounds", type=int, default=1, help="how often to collect and train")
    parser.add_argument(
        "--restart", action="store_true", help="forget the training and the false alarms first"
    )
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="saved after every round"
    )


def run(arguments: Namespace) -> None:
    if arguments.rounds < 1:
        raise SettingError("There must be at least one round.")
    out, interrupted = OutFile(arguments.out), threading.Event()
    network = network_from(arguments)
    faces_of(network.document)
    if arguments.restart:
        network.document = afresh(network.document)
    for number in range(1, arguments.rounds + 1):
        if network.document.run:  # an untrained network's mistakes would teach nothing
            with showing(f"round {number}: scanning"), one_blas_thread:
                alarms, looked = false_alarms(network.document)
            network.document = with_false_alarms(network.document, alarms)
            print(f"Round {number}: {len(alarms):,} false alarms in {looked:,} windows.")
        with on_interrupt(interrupted.set):
            training = trained(network, network.document.settings.epochs, interrupted.is_set)
            if training.stopped == "diverged":
                raise PlaygroundError("Training diverged. Try a lower learning rate.")
            out.save(network)
        if interrupted.is_set():
            raise KeyboardInterrupt
    print_evaluation(network.document)
