"""`playground examples`"""

from argparse import ArgumentParser, Namespace

from playground.cli.output import add_json, print_json, print_table
from playground.formats.examples import examples


def add_arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.json:
        print_json([{"name": e.name, "title": e.title, "lesson": e.lesson} for e in examples()])
    else:
        print_table([(example.name, example.title) for example in examples()], text_columns=2)
