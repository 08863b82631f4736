"""Which units dropout silences while the network learns from one example."""

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.examples import affordable
from playground.explain.steps.update import Update, next_update

Dropped = dict[str, Array]  # by node id, true for each silent value; shaped like the node's output


def dropped_in(update: Update, example: int) -> Dropped:
    graph = update.plan.graph
    gates = {node: update.gates(node) for node in update.plan.places if graph[node].keep < 1}
    return {node: gate[example] == 0 for node, gate in gates.items() if gate is not None}


def dropped_next(document: Document) -> Dropped:
    """For the first example of the next update, unless that takes too long to be worth a look."""
    batch = document.settings.batch_size or len(document.dataset.rows["train"])
    return dropped_in(next_update(document), 0) if batch <= affordable(document.plan, 0.02) else {}
