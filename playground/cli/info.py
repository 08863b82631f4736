"""`playground info`"""

from argparse import ArgumentParser, Namespace

from playground.cli.output import add_json, print_json, print_table
from playground.cli.source import add_source, network_from, print_data
from playground.document.checks import problems
from playground.explain.scores.yardsticks import examples_remark
from playground.nn.layers import shape_text
from playground.numerals import count


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser)
    add_json(parser)


def run(arguments: Namespace) -> None:
    network = network_from(arguments, quiet=not arguments.json, download=False)
    document = network.document
    messages = [problem.message for problem in problems(document)]
    if arguments.json:
        layers = [layer._asdict() for layer in network.layers]
        print_json({"parameters": network.parameters, "layers": layers, "problems": messages})
        return
    state = (
        f"trained for {count(document.epoch, 'epoch') if document.epoch else 'less than an epoch'}"
    )
    if published := document.draw.published:
        state = f"with the published weights {published.name}" + f", {state}" * bool(document.run)
    elif document.pristine:
        state = "untrained: its weights are random"
    elif document.run is None:
        state = "untrained, with weights that were set by hand or imported"
    print(f"{document.title}, {state}\n")
    rows = [
        (name, kind, shape_text(shape) if shape else "?", f"{parameters:,}")
        for name, kind, shape, parameters in network.layers
    ]
    total = ("total", "", "", f"{network.parameters:,}")
    print_table([("name", "kind", "shape", "parameters"), *rows, total], text_columns=3)
    print(examples_remark(network.parameters).explanation)
    print(f"\n{document.data.label}: ", end="")
    print_data(document)
    for message in messages:
        print(f"! {message}")
