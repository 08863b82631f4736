"""From the name of a weight, as the window shows it, back to the weight."""

import difflib
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from playground.engine.plan import Plan
from playground.errors import SettingError
from playground.graph.model import Cell, WeightRef, lies_within
from playground.graph.names import weight_name

_NUMBERED = re.compile(r"(.*?)(?:\[([0-9]+(?:,[0-9]+)*)\]|([0-9]+))", re.DOTALL)


class UnknownWeight(SettingError, KeyError):
    """Also a `KeyError`, as a mapping's `in` and `get` expect."""

    __str__ = Exception.__str__  # without the quotation marks that a KeyError adds


@lru_cache(maxsize=4)
def block_keys(plan: Plan) -> dict[str, str]:
    """The key of each block of weights, by its name."""
    return {weight_name(plan.graph, WeightRef(key)): key for key in plan.slots}


def weight_named(plan: Plan, name: str) -> WeightRef:
    """A whole block, such as `h1->y`, or one weight, such as `h1[3]->y` or `bias->h1[2]`."""
    keys = block_keys(plan)
    if key := keys.get(name):
        shape = plan.slots[key].shape
        return WeightRef(key, (0,) * len(shape) if set(shape) == {1} else ())
    for weight in _readings(plan, name):
        slot = plan.slots[weight.key]
        inside = min(weight.cell) >= 0 and lies_within(weight.cell, slot.shape)
        exists = inside and (slot.exists is None or slot.exists[weight.cell])
        if exists and weight_name(plan.graph, weight) == name:
            return weight
    close = difflib.get_close_matches(name, keys, n=1)
    advice = f" There is {close[0]}, whose units count from 1." if close else ""
    raise UnknownWeight(f"There is no weight “{name}”.{advice}")


def _readings(plan: Plan, name: str) -> Iterator[WeightRef]:
    """The weights that a name might mean: `y2` may be a node, or the second unit of `y`."""
    for ends in product(*map(_with_and_without_number, name.split("->", 1))):
        if key := block_keys(plan).get("->".join(stem for stem, _ in ends)):
            cell = tuple(index for _, indices in ends for index in indices)
            single = (0,) * (len(plan.slots[key].shape) - len(cell))  # such a unit has no number
            if len(cell + single) == len(plan.slots[key].shape):
                yield from (WeightRef(key, cell + single), WeightRef(key, single + cell))


def _with_and_without_number(end: str) -> Iterator[tuple[str, Cell]]:
    yield end, ()
    if match := _NUMBERED.fullmatch(end):
        yield match[1], tuple(int(number) - 1 for number in (match[2] or match[3]).split(","))
