"""The classic models that a single unit becomes, by its activation and its loss."""

from typing import NamedTuple

from playground.data.sources import Gate
from playground.document.document import Document
from playground.document.options import with_options
from playground.engine.objective import loss_name


class Classic(NamedTuple):
    label: str
    activation: str
    loss: str


CLASSICS = {
    "perceptron": Classic("Perceptron, 0 and 1", "step", "squared_error"),
    "signed": Classic("Perceptron, ±1", "sign", "squared_error"),
    "criterion": Classic("Perceptron criterion", "identity", "perceptron"),
    "svm": Classic("Linear SVM", "identity", "hinge"),
    "widrow_hoff": Classic("Widrow-Hoff", "identity", "squared_error"),
    "logistic": Classic("Logistic regression", "sigmoid", "log_loss"),
}


def classic_of(document: Document) -> str | None:
    """Which of them a single unit is. A margin loss reads the sum, so any activation will do."""
    loss = loss_name(document.plan, document.settings.loss)
    activation = (
        "identity" if loss in ("perceptron", "hinge") else document.plan.outputs[0].activation
    )
    return next((name for name, each in CLASSICS.items() if each[1:] == (activation, loss)), None)


def as_classic(document: Document, name: str) -> Document:
    """The weights stay. A logic gate's inputs follow the perceptron's convention."""
    _, activation, loss = CLASSICS[name]
    unit = document.plan.outputs[0].name
    options: dict[str, object] = {f"{unit}.activation": activation, "loss": loss}
    if isinstance(document.data, Gate) and activation in ("step", "sign"):
        options["signed"] = activation == "sign"
    return with_options(document, options)
