import numpy as np
import pytest
from PIL import Image

from playground.cli import main
from playground.formats import animation


def test_onnx_keeps_a_tables_columns_and_can_be_trained_on(command, tmp_path):
    random = np.random.default_rng(0)
    rows = [
        f"{size:.0f},{random.choice(['red', 'blue'])},{'big' if size > 500 else 'small'}"
        for size in random.uniform(0, 1000, 60)
    ]
    (table := tmp_path / "things.csv").write_text("\n".join(["size,colour,kind", *rows]))
    saved, model = tmp_path / "things.nnpg", tmp_path / "things.onnx"
    command("train", table, "--epochs", 20, "--out", saved)
    assert main(["export", str(saved), str(model)]) == 0
    for ours, theirs in zip(
        *(command("predict", each, table) for each in (saved, model)), strict=True
    ):
        assert theirs["label"] == ours["label"]
        assert theirs["outputs"] == pytest.approx(ours["outputs"], abs=1e-5)
    assert command("train", model, "--data", table, "--epochs", 1)["train"]["accuracy"] > 0.85


def test_an_animation(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "FRAMES", 4)
    path = tmp_path / "run.gif"
    assert main(["export", "circle", str(path), "--epochs", "2"]) == 0
    with Image.open(path) as gif:
        assert gif.n_frames == 4


@pytest.mark.parametrize(
    ("name", "option"),
    [("a.py", "--epochs=1"), ("a.onnx", "--view=curves"), ("a.gif", "--epochs=0")],
)
def test_options_that_do_not_fit_are_wrong_calls(name, option, qapp, refusal, tmp_path):
    refusal("export", "circle", tmp_path / name, option, status=2)
    assert not list(tmp_path.iterdir())
