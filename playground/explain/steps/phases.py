"""The phases of an update, and moving through them in both directions."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

from playground.document.document import Document
from playground.engine.plan import Plan
from playground.explain.steps.update import Update, next_update
from playground.nn.activations import ACTIVATIONS
from playground.training.timeline import Timeline, updates_of

PhaseKind = Literal["example", "forward", "loss", "backward", "update"]
StepUnit = Literal["phase", "example", "batch", "epoch"]


class Phase(NamedTuple):
    kind: PhaseKind
    nodes: tuple[str, ...]  # the ids of those that work in it


@lru_cache(maxsize=4)
def phases_of(plan: Plan) -> tuple[Phase, ...]:
    """A phase for each stage going forward, and for each going back."""
    outputs = tuple(node.id for node in plan.outputs)
    inputs, *layers = (
        tuple(node.id for node in stage.nodes if node.id in plan.in_use) for stage in plan.stages
    )
    layers = [layer for layer in layers if layer]
    # Going back ends where nothing is left to learn. A perceptron's Δ is its error already.
    learning = [layer for layer in layers if _learns(plan, layer)]
    if len(learning) == 1 and ACTIVATIONS[plan.outputs[0].activation].threshold:
        learning = []
    return (
        Phase("example", inputs),
        *(Phase("forward", layer) for layer in layers),
        Phase("loss", outputs),
        *(Phase("backward", layer) for layer in reversed(learning)),
        Phase("update", tuple(node for layer in layers for node in layer)),
    )


def _learns(plan: Plan, layer: tuple[str, ...]) -> bool:
    return any(plan.parameters[node] for node in plan.graph.upstream(layer))


class Moment(NamedTuple):
    """A point inside an update. A phase handles the whole batch; one example of it is on show."""

    update: Update
    example: int  # counts within the batch
    phase_number: int

    @classmethod
    def ahead_of(cls, document: Document) -> "Moment":
        """Where the next step will begin."""
        return cls(next_update(document), 0, 0)

    @classmethod
    def end_of(cls, update: Update) -> "Moment":
        return cls(update, update.size - 1, len(phases_of(update.plan)) - 1)

    @property
    def phases(self) -> tuple[Phase, ...]:
        return phases_of(self.update.plan)

    @property
    def phase(self) -> Phase:
        return self.phases[self.phase_number]

    @property
    def made(self) -> bool:
        """Whether the weights have changed yet."""
        return self.phase.kind == "update"

    @property
    def number(self) -> int:
        """The example's place in its epoch, from 1."""
        return self.update.position + self.example + 1

    @property
    def row(self) -> int:
        """Where the example is in the data set."""
        return int(self.update.rows[self.example])

    def has_passed(self, kind: PhaseKind, node_id: str | None = None) -> bool:
        so_far = self.phases[: self.phase_number + 1]
        return any(kind == each.kind and node_id in (None, *each.nodes) for each in so_far)


def following(
    document: Document, moment: Moment | None, unit: StepUnit, heed_rules: bool = False
) -> Moment:
    """One phase, example or batch later."""
    if moment is None or moment.made:
        moment = Moment(next_update(document, heed_rules=heed_rules), 0, -1)
    update, example, number = moment
    worked_out = len(moment.phases) - 2  # the last phase before the weights change
    if unit == "phase":
        return Moment(update, example, number + 1)
    example += number == worked_out
    if unit == "example" and example < update.size - 1:
        return Moment(update, example, worked_out)
    return Moment.end_of(update)


def preceding(
    document: Document,
    timeline: Timeline,
    moment: Moment | None,
    unit: StepUnit,
    watch: Callable[[], object],
) -> tuple[Document, Moment | None]:
    """One phase, example or batch earlier, with the document as it was then."""
    if (moment := moment or latest(document, timeline, watch)) is None:
        return document, None
    update, example, number = moment
    if unit == "phase" and number > 0:
        return update.before, Moment(update, example, number - 1)
    if unit == "example" and example > 0:
        return update.before, Moment(update, example - 1, len(moment.phases) - 2)
    return update.before, latest(update.before, timeline, watch)


def latest(document: Document, timeline: Timeline, watch: Callable[[], object]) -> Moment | None:
    """The end of the update that led to a document, if the timeline reaches back that far."""
    if updates_of(document) <= timeline.first.updates:
        return None
    return Moment.end_of(next_update(timeline.replay(updates_of(document) - 1, watch=watch)))
