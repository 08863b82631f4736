"""`playground evaluate`"""

from argparse import ArgumentParser, Namespace

from playground.cli.output import add_json, print_json, print_table
from playground.cli.source import add_source, network_from
from playground.numerals import format_number
from playground.training.scores import Scores


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser)
    add_json(parser)


def run(arguments: Namespace) -> None:
    scores = network_from(arguments).evaluate()
    if arguments.json:
        print_json(scores_as_json(scores))
    else:
        print_scores(scores)


def scores_as_json(scores: Scores) -> dict[str, object]:
    return {name: score and score._asdict() for name, score in scores.items()}


def print_scores(scores: Scores) -> None:
    rows = [("set", "examples", "loss", "accuracy")]
    for name, score in scores.items():
        if score:
            accuracy = "-" if score.accuracy is None else f"{score.accuracy:.2%}"
            rows.append((name, f"{score.examples:,}", format_number(score.loss, 4), accuracy))
    print_table(rows)
