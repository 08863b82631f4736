"""The controls above the error surface, and the request that they add up to."""

from collections.abc import Callable
from typing import cast

from PySide6.QtWidgets import QWidget

from playground.document.document import Document
from playground.explain.surface.race import Contest
from playground.explain.surface.slices import as_single, exists, single_weights
from playground.explain.surface.survey import Mode, Request
from playground.graph.model import WeightRef
from playground.graph.names import weight_name
from playground.ui.widgets.controls import STRETCH, Choice, boxed, column, label, row, tool_button

MODES = {"path": "Training path", "weights": "Two weights", "random": "Random"}
CONTESTS = {"": "No race", "optimisers": "Race optimisers", "rates": "Race rates"}
MOST_LISTED = 120
FEW_WEIGHTS = 3  # a network this small is best seen over its own weights


class SurfaceControls(QWidget):
    def __init__(
        self, changed: Callable[[], object], refit: Callable[[], object], progress: QWidget
    ) -> None:
        super().__init__()
        self._changed = changed
        tip = "The plane of weights over which the loss is drawn"
        self.mode = Choice("Slice", tip, MODES, lambda _: changed())
        tip = "Let several optimisers, or rates, descend this slice from the present weights"
        self.contest = Choice("Race", tip, CONTESTS, lambda _: changed())
        self.redraw = tool_button("dice-multiple-outline", "Other random directions", self._redraw)
        self.solid = tool_button("rotate-3d", "Show it in 3-D; drag to turn it", changed, True)
        self.log = tool_button("math-log", "Log scale for the loss", changed, True)
        self.log.setChecked(True)
        self.fit = tool_button("fit-to-screen-outline", "Go back to the whole view (Home)", refit)
        tip = "The weight that runs {}. Selecting links in the network picks them too."
        self.across = Choice("Across", tip.format("across"), {}, self._choose_weights).fitted()
        self.up = Choice("Up", tip.format("upward"), {}, self._choose_weights).fitted()
        self._weights = boxed(row(self.up, label("against", "muted"), self.across, STRETCH))
        what, how = (self.mode, self.contest, self.redraw), (self.solid, self.log, self.fit)
        bar = row(*what, STRETCH, progress, *how, spacing=3)
        self.setLayout(column(bar, self._weights, spacing=2))
        self.settings = (self.mode, self.contest, self.solid, self.log, self.across, self.up)
        self._listed: list[WeightRef] = []
        self._pair: list[WeightRef] = []
        self._picked: tuple[WeightRef, ...] = ()
        self._shown: object = None
        self._attempt = 0

    @property
    def race(self) -> Contest | None:
        return cast(Contest, self.contest.key) or None

    def start_afresh(self, document: Document) -> None:
        few = document.plan.trainable.sum() <= FEW_WEIGHTS
        self.mode.select("weights" if few else "path")
        self.contest.select("")
        self._pair = []

    def follow(self, document: Document, selected: tuple[WeightRef, ...]) -> Request:
        plan = document.plan
        if selected != self._picked:
            self._picked = selected
            singles = [single for each in selected if (single := as_single(plan, each))]
            # A newly picked weight takes the place of the one that was picked longest ago.
            self._pair = list(dict.fromkeys([*self._pair, *singles][::-1]))[1::-1]
            if len(singles) > 1:
                self.mode.select("weights")
        if self._shown != (plan, self._pair):
            self._list_weights(document)
        self._weights.setVisible(self.mode.key == "weights")
        self.redraw.setVisible(self.mode.key == "random")
        pair = (self._pair[0], self._pair[1]) if self.mode.key == "weights" else None
        return Request(cast(Mode, self.mode.key), pair, self._attempt)

    def _list_weights(self, document: Document) -> None:
        plan = document.plan
        surviving = [weight for weight in self._pair if exists(plan, weight)]
        self._listed = list(dict.fromkeys([*single_weights(plan, MOST_LISTED), *surviving]))
        learning = [weight for weight in self._listed if plan.trainable[plan.position(weight)]]
        self._pair = list(dict.fromkeys([*surviving, *learning, *self._listed]))[:2]
        self._shown = (plan, self._pair)
        names = (weight_name(plan.graph, weight).replace("->", "→") for weight in self._listed)
        choices = {str(number): name for number, name in enumerate(names)}
        for choice, weight in zip((self.across, self.up), self._pair, strict=True):
            choice.offer(choices)
            choice.select(str(self._listed.index(weight)))

    def _choose_weights(self, _: str) -> None:
        across, up = (self._listed[int(choice.key)] for choice in (self.across, self.up))
        self._pair = self._pair[::-1] if across == up else [across, up]
        self._changed()

    def _redraw(self) -> None:
        self._attempt += 1
        self._changed()
