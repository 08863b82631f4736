import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.data.dataset import TEST, TRAIN, TUNING, UNUSED
from playground.data.identity import Identities
from playground.data.splits import limit_training, split, with_fold_held_out
from playground.errors import SettingError


def labels(*counts):
    return np.repeat(np.arange(len(counts)), counts)


def fold_rows(membership, answers, fold, folds, seed):
    distinct = Identities(*[np.arange(len(answers))] * 3)
    sets = with_fold_held_out(membership, answers, distinct, fold, folds, seed)
    return np.flatnonzero(sets == TEST)


def test_each_set_gets_its_share_of_each_class():
    answers = labels(700, 200, 100)
    membership = split(answers, 0.2, 0.3, seed=0)
    found = [np.bincount(answers[membership == code]).tolist() for code in (TRAIN, TUNING, TEST)]
    assert found == [[350, 100, 50], [140, 40, 20], [210, 60, 30]]


@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.integers(0, 9), max_size=8), st.floats(0, 0.49), st.floats(0, 0.49))
def test_every_class_keeps_an_example_to_train_on(counts, tuning_share, test_share):
    answers = labels(*counts) if counts else np.zeros(0, int)
    membership = split(answers, tuning_share, test_share, seed=1)
    assert set(answers[membership == TRAIN]) == set(answers)


def test_single_examples_do_not_shrink_the_other_sets():
    membership = split(labels(96, 1, 1, 1, 1), 0.3, 0.5, seed=0)
    assert np.bincount(membership).tolist() == [20, 30, 50]


def test_regression_rows_are_split_by_share():
    assert np.bincount(split(np.zeros((50, 2)), 0.2, 0.1, seed=0)).tolist() == [35, 10, 5]


def test_the_test_set_follows_the_seed_but_not_the_tuning_share():
    answers = labels(60, 40)
    first, wider, other = (
        split(answers, *each) == TEST for each in [(0.1, 0.2, 0), (0.4, 0.2, 0), (0.1, 0.2, 1)]
    )
    assert (first == wider).all()
    assert (first != other).any()


def test_shares_that_leave_nothing_are_refused():
    with pytest.raises(SettingError, match="nothing to train on"):
        split(labels(5, 5), 0.7, 0.3, seed=0)


def test_a_larger_training_limit_only_adds_examples():
    answers = labels(150, 50)
    membership = split(answers, 0.2, 0.2, seed=0)
    few, more = (limit_training(membership, answers, most, seed=0) for most in (8, 40))
    assert np.bincount(answers[few == TRAIN]).tolist() == [6, 2]
    assert (more[few == TRAIN] == TRAIN).all()
    assert (membership[more != membership] == TRAIN).all()


def test_folds_share_out_the_classes_and_leave_the_test_rows_alone():
    answers = labels(100, 25)
    membership = split(answers, 0.2, 0.2, seed=0)
    folds = [fold_rows(membership, answers, fold, 5, seed=0) for fold in range(5)]
    assert [np.bincount(answers[rows]).tolist() for rows in folds] == [[16, 4]] * 5
    assert sorted(np.concatenate(folds)) == np.flatnonzero(membership != TEST).tolist()
    membership[folds[0]] = UNUSED
    assert not set(fold_rows(membership, answers, 0, 2, seed=0)) & set(folds[0])
