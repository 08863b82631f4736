"""Back-propagation: the chain rule, applied to a recording from its end to its beginning."""

from collections.abc import Sequence

from playground.tensor.primitives import sum
from playground.tensor.rearranging import broadcast_to
from playground.tensor.tensor import Tensor, in_order


def gradient(loss: Tensor, tensors: Sequence[Tensor]) -> list[Tensor]:
    """∂loss/∂x for each x of the tensors. A loss of several cells counts as their sum."""
    gradients = {loss: broadcast_to(1, loss.shape)}  # ∂loss/∂loss = 1
    for y in reversed(in_order([loss])):  # so y's turn comes after that of all who use it
        if y in gradients and y.primitive and y.primitive.derivative:
            shares = y.primitive.derivative(gradients[y], y, *y.operands, **y.options)
            for x, share in zip(y.operands, shares, strict=True):
                if share is not None:
                    share = _summed_over_copies(share, x)
                    # Where several paths lead from x to the loss, their shares add up.
                    gradients[x] = gradients[x] + share if x in gradients else share
    return [gradients.get(x, broadcast_to(0, x.shape)) for x in tensors]


def _summed_over_copies(share: Tensor, x: Tensor) -> Tensor:
    """Broadcasting uses one cell in many places, as a bias serves every example of a batch."""
    if share.shape == x.shape:
        return share
    padded = (1,) * (len(share.shape) - len(x.shape)) + x.shape
    copied = tuple(axis for axis, size in enumerate(padded) if size != share.shape[axis])
    return sum(share, copied, keepdims=True).reshape(*x.shape)
