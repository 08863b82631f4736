import pytest

from tests.ui.views.pointing import shown, trained


def test_the_errors_of_the_encoders_outputs_add_up_to_its_loss(open_window):
    document = trained("encoder-838", 50)
    errors = shown(open_window(document), "hidden").sheet.errors
    whole = errors.epochs % 1 == 0
    losses = document.run.curves[errors.epochs[whole].astype(int), 1]
    assert errors.epochs[[0, -1]].tolist() == [0, 50]
    assert errors.values[whole].sum(axis=1) / 2 / 8 == pytest.approx(losses)
