"""The script's loss: the engine's own, written with PyTorch's functions."""

from typing import NamedTuple

from playground.document.document import Document
from playground.engine.objective import Objective
from playground.formats.pytorch.module import Module

# Each gives the sum of the losses of a batch's examples.
LOSS_FORMS = {
    "squared_error": 'F.mse_loss(model.activate(sums), {targets}, reduction="sum") / 2',
    "log_loss": 'F.binary_cross_entropy_with_logits(sums, {targets}, reduction="sum")',
    "cross_entropy": 'F.cross_entropy(sums{columns}, {targets}{columns}, reduction="sum")',
    # Unlike relu, clamp has a slope at 0, without which zero weights would never learn.
    "perceptron": "(-margins(sums, answers)).clamp(min=0).sum()",
    "hinge": "F.relu(1 - margins(sums, answers)).sum()",
}


class LossLines(NamedTuple):
    label: str
    targets: str  # how they follow from the `answers`; empty if those serve as they are
    terms: list[str]
    margin: bool


def loss_lines(document: Document, module: Module) -> LossLines:
    objective = Objective(document.plan, document.settings.loss)
    name, lows = objective.loss_name, objective.lows.tolist()
    # Each softmax has a loss of its own.
    parts = [columns for _, columns in module.heads] if name == "cross_entropy" else [""]
    if name == "logits":
        name, lows = "cross_entropy" if lows[1:] else "log_loss", [0] * len(lows)
    margin = objective.loss.margin is not None
    takes_numbers = margin or (name == "cross_entropy" and len(parts) == 1)
    targets = _targets(lows) if document.data.schema.classes and not takes_numbers else ""
    wanted = "targets" if targets else "answers"
    terms = [LOSS_FORMS[name].format(targets=wanted, columns=columns) for columns in parts]
    return LossLines(objective.loss.label, targets, terms, margin)


def _targets(lows: list[int]) -> str:
    """1 at the output of an example's class, and the target that means "no" at the others."""
    right = f"F.one_hot(answers, {len(lows)})" if lows[1:] else "answers[:, None]"
    if not any(lows):
        return f"{right}.to(sums.dtype)"
    no = "-1.0" if all(lows) else f"sums.new_tensor({lows})"
    return f"torch.where({right} == 1, 1.0, {no})"
