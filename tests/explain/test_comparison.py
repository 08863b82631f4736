from playground import load
from playground.explain.scores.comparison import differences, results


def test_only_the_settings_that_differ_are_listed():
    runs = [load("circle", hidden=3), load("circle", hidden=6, optimizer="adam", noise=0.2)]
    assert differences([run.document for run in runs]) == {
        "Layers": ["2-3-1", "2-6-1"],
        "Parameters": ["13", "25"],
        "Optimiser": ["SGD", "Adam"],
        "Noise": ["0.05", "0.2"],
    }


def test_training_is_not_a_setting():
    trained = load("sine")
    trained.train(2)
    assert not differences([trained.document, load("sine").document])
    assert {"Epochs done", "Tuning R²", "Test loss"} <= results(trained.document).keys()


def test_the_results_on_the_curves_are_those_of_scoring_afresh():
    trained = load("circle")
    trained.train(2)
    assert list(results(trained.document, 0).items()) == list(results(trained.document).items())
