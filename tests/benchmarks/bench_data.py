"""Loading large tables, and the default network beside scikit-learn's on the bundled ones."""

import statistics
import tempfile
import time
import warnings
from contextlib import suppress
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from playground import load
from playground.formats.opening import open_source
from playground.live.evaluations import Abandoned
from tests.benchmarks.measuring import Row, seconds, within

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def rows():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        _table(100_000).write_csv(path)
        yield within("Load 100,000 rows of 50 columns", _loading(path), 2)
        _table(100_000).write_csv(path, separator=";", decimal_comma=True)
        yield within("The same with semicolons and decimal commas", _loading(path), 2)
        _table(1_000_000).write_csv(path)
        yield within("Load a million rows of 50 columns", _loading(path), 20)
        yield within("Its longest step between reports of progress", _silence(path), 5)
    if find_spec("sklearn"):
        yield from map(_beside_scikit_learn, ("iris", "wine", "breast-cancer", "penguins"))
    if FASHION.exists():
        network = load("lenet5", data=FASHION)
        network.train()
        accuracy = network.evaluate()["test"].accuracy
        yield Row("`lenet5` on Fashion-MNIST", f"{accuracy:.2%}", "88%", accuracy >= 0.88)


def _table(size):
    """45 columns of numbers, one with blanks, four of words, and a class."""
    random = np.random.default_rng(0)
    columns = {f"number {n}": random.normal(50, 20, size).round(3) for n in range(45)}
    columns["number 0"][::50] = np.nan
    words = pl.Series(["north", "south", "east", "west"])
    columns |= {f"word {n}": words.gather(random.integers(4, size=size)) for n in range(4)}
    return pl.DataFrame(columns | {"class": random.integers(3, size=size)}).fill_nan(None)


def _loading(path):
    """From the file to scaled examples and a network for them."""
    return seconds(lambda: open_source(path).dataset)


def _silence(path):
    heard = [time.perf_counter()]

    def hear(share):
        heard.append(time.perf_counter())
        if share > 0.9:
            raise Abandoned

    with suppress(Abandoned):
        open_source(path, progress=hear)
    return max(after - before for before, after in pairwise(heard))


def _beside_scikit_learn(name):
    """The peer gets the same test rows, and trains on the tuning rows as well."""
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    ours, theirs = [], []
    for seed in range(5):
        network = load(name, seed=seed)
        network.train()
        ours.append(network.evaluate()["test"].accuracy)
        data = network.document.dataset
        test, rest = data.rows["test"], np.append(data.rows["train"], data.rows["tuning"])
        peer = make_pipeline(StandardScaler(), MLPClassifier(max_iter=1000, random_state=seed))
        with warnings.catch_warnings(action="ignore"):
            peer.fit(data.inputs[rest], data.answers[rest])
        theirs.append(peer.score(data.inputs[test], data.answers[test]))
    mean, peer_mean = statistics.mean(ours), statistics.mean(theirs)
    return Row(
        f"`{name}`, mean test accuracy over five seeds",
        f"{mean:.1%} (`MLPClassifier` {peer_mean:.1%})",
        "within 2 points",
        mean >= peer_mean - 0.02,
    )
