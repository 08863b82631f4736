import numpy as np
import pytest

from playground import build, load
from playground.data.dataset import SETS
from playground.explain.scores.headline import headline_of
from playground.training.samples import sample_of
from playground.training.scores import scores


def rare_class(rows, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4))
    return x, np.where(random.random(rows) < 0.01 * (1 + np.tanh(x[:, 0])), "fraud", "honest")


def rare_outliers(rows, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4))
    return x, x[:, 0] + 50 * (random.random(rows) < 0.003)


@pytest.mark.parametrize("table", [rare_class, rare_outliers])
@pytest.mark.parametrize("rows", [7_000, 70_000])
@pytest.mark.parametrize("seed", range(3))
def test_the_curves_and_quick_figures_agree_with_the_exact_scores(table, rows, seed):
    network = build(*table(rows, seed), [4])
    network.train(3)
    document, exact = network.document, [score.loss for score in network.evaluate().values()]
    assert document.run.curves[-1, 1:4] == pytest.approx(exact, rel=1e-5 if rows < 1e4 else 0.02)
    assert [each.loss for each in scores(document, 1_000).values()] == pytest.approx(exact, 0.05)
    quick = headline_of(document, ("train", "test"), 1_000, lambda: None).figures
    assert [quick["train"].loss, quick["test"].loss] == pytest.approx(exact[::2], rel=0.05)


@pytest.mark.parametrize("name", SETS)
def test_a_sample_stands_for_each_class_exactly(name):
    dataset = build(*rare_class(20_000, 0), [4]).document.dataset
    rows, weights = sample_of(dataset, name, 500)
    assert len(set(rows) & set(dataset.rows[name])) == 500
    wanted = np.bincount(dataset.answers[dataset.rows[name]])
    assert np.bincount(dataset.answers[rows], weights) == pytest.approx(wanted)


def test_a_sample_may_be_smaller_than_the_number_of_classes():
    assert scores(load("circle", classes=10).document, 3)["train"].examples == 3
