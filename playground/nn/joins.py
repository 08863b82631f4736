"""Operations without weights that bring several signals together."""

import numpy as np

from playground.nn.operation import Gradients, Operation


class Sum(Operation):
    """Adds its inputs cell by cell. With one input, it passes that on."""

    def forward(self) -> None:
        self.sums[...] = self.inputs[0]
        for maps in self.inputs[1:]:
            self.sums += maps

    def backward(self, gradients: Gradients) -> None:
        for at_input in gradients.inputs:
            if at_input is not None:
                at_input[...] = gradients.sums


class Stack(Operation):
    """Puts the channels of its inputs one after another."""

    def forward(self) -> None:
        np.concatenate(self.inputs, axis=1, out=self.sums)

    def backward(self, gradients: Gradients) -> None:
        ends = np.cumsum([maps.shape[1] for maps in self.inputs])
        parts = np.split(gradients.sums, ends[:-1], axis=1)
        for at_input, part in zip(gradients.inputs, parts, strict=True):
            if at_input is not None:
                at_input[...] = part
