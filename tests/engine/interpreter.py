"""A network computed one unit at a time in plain Python, sharing no code with the engine."""

import math
from functools import cache
from statistics import NormalDist

from playground.nn.layers import Input

FUNCTIONS = {
    "step": lambda s: float(s >= 0),
    "sign": lambda s: 1.0 if s >= 0 else -1.0,
    "identity": lambda s: s,
    "sigmoid": lambda s: 1 / (1 + math.exp(-s)),
    "tanh": math.tanh,
    "hard_tanh": lambda s: max(-1.0, min(1.0, s)),
    "relu": lambda s: max(s, 0.0),
    "leaky_relu": lambda s: s if s > 0 else 0.01 * s,
    "elu": lambda s: s if s > 0 else math.expm1(s),
    "gelu": lambda s: s * NormalDist().cdf(s),
    "gelu_tanh": lambda s: s * (1 + math.tanh((2 / math.pi) ** 0.5 * (s + 0.044715 * s**3))) / 2,
    "silu": lambda s: s / (1 + math.exp(-s)),
    "softplus": lambda s: math.log1p(math.exp(s)),
}


def interpret(graph, weights, example):
    """Every node's outputs for one example, by id."""

    @cache
    def outputs(node_id):
        kind = graph[node_id].kind
        if isinstance(kind, Input):
            return list(example[kind.column - 1 :][: kind.shape[0]])
        sums = [weighted_sum(node_id, unit) for unit in range(kind.units)]
        if kind.activation in ("softmax", "log_softmax"):
            shares = [math.exp(s) / sum(map(math.exp, sums)) for s in sums]
            return shares if kind.activation == "softmax" else list(map(math.log, shares))
        return [FUNCTIONS[kind.activation](s) for s in sums]

    def weighted_sum(node_id, unit):
        total = weights[f"{node_id}.bias"][unit] if graph[node_id].kind.bias else 0.0
        for link in graph.links:
            if link.target == node_id:
                for source_unit, value in enumerate(outputs(link.source)):
                    if (source_unit, unit) not in link.absent:
                        total += weights[link.key][source_unit, unit] * value
        return total

    return {node.id: outputs(node.id) for node in graph.nodes}
