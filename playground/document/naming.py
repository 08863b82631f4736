"""From the name of a weight, as the window shows it, back to the weight."""

import difflib
import re
from functools import lru_cache

from playground.engine.plan import Plan
from playground.errors import SettingError
from playground.graph.model import WeightRef, lies_within
from playground.graph.names import weight_name

_SUBSCRIPT = r"\[([0-9]+(?:,[0-9]+)*)\]"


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
    if key := keys.get(re.sub(_SUBSCRIPT, "", name)):
        slot = plan.slots[key]
        numbers = ",".join(re.findall(_SUBSCRIPT, name)).split(",")
        cell = tuple(int(number) - 1 for number in numbers)
        ones = (0,) * (len(slot.shape) - len(cell))  # a single unit has no subscript
        for weight in (WeightRef(key, cell + ones), WeightRef(key, ones + cell)):
            inside = min(cell) >= 0 and lies_within(weight.cell, slot.shape)
            exists = inside and (slot.exists is None or slot.exists[weight.cell])
            if exists and weight_name(plan.graph, weight) == name:
                return weight
        raise UnknownWeight(f"There is no weight “{name}”. Subscripts count from 1.")
    close = difflib.get_close_matches(name, keys, n=1)
    advice = f" Did you mean {close[0]}?" if close else ""
    raise UnknownWeight(f"There is no weight “{name}”.{advice}")
