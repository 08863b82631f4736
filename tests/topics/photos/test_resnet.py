import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import playground
from playground.data.photos import PHOTOS
from playground.document.edits import redrawn, reset, with_weights
from playground.engine import frozen
from playground.formats import nnpg
from playground.graph.model import WeightRef
from playground.tensor import Tensor
from playground.topics.photos.dreaming import dream
from playground.topics.photos.heat import heat_of
from playground.topics.photos.imagenet import centre_of, imagenet_classes
from playground.topics.photos.styling import (
    STYLES,
    gram,
    read_style,
    relative_error,
    roughness,
    stylise,
)
from playground.training.trainer import Trainer
from tests.gradients import check_formula
from tests.stand_in import picture_folder, pytorch_logits, random_tensors


@pytest.fixture
def document(small_resnet):
    return nnpg.load(small_resnet)


@pytest.fixture
def photo(document):
    return document.dataset.inputs[0] / np.float32(255)


@pytest.fixture
def transfer(small_resnet, tmp_path, monkeypatch):
    monkeypatch.setattr(frozen, "FEWEST_WEIGHTS", 1_000)
    folder = picture_folder(tmp_path / "mine")
    return playground.load(small_resnet, data=folder, optimizer="adam", batch_size=4)


def test_logits_match_pytorch(document, photo):
    torch = pytest.importorskip("torch")
    tensors = {name: torch.from_numpy(each) for name, each in random_tensors(4).items()}
    ours = document.model().read(photo[None], ["fc"], "sums")["fc"]
    np.testing.assert_allclose(ours, pytorch_logits(tensors, photo[None]), atol=1e-3)


def test_photos_are_resized_to_235_and_cropped_to_224():
    with Image.open(PHOTOS["Cat"]) as cat:
        assert cat.size == (256, 170)
        wanted = np.asarray(cat.resize((353, 235), Image.Resampling.BICUBIC))[6:230, 64:288]
        np.testing.assert_allclose(centre_of(cat, 224).transpose(1, 2, 0), wanted, atol=1)
    assert centre_of(Image.new("L", (2_000, 1)), 224).shape == (3, 224, 224)


def test_predict_names_the_class(small_resnet, command):
    (answer,) = command("predict", small_resnet, PHOTOS["Cameraman"])
    assert answer["label"] == imagenet_classes()[np.argmax(answer["outputs"])]
    assert (imagenet_classes()[285], len(set(imagenet_classes()))) == ("Egyptian cat", 1_000)


def test_the_heat_averages_to_the_sum(document, photo):
    sums = document.model().read(photo[None], ["fc"], "sums")["fc"]
    mean = heat_of(document, photo, 7).mean()
    assert mean + document.weights["fc.bias"][7] == pytest.approx(sums[0, 7], abs=1e-4)


def test_only_a_new_last_layer_learns(transfer, document):
    transfer.set(learning_rate=0.3).train(30)
    assert transfer.evaluate()["test"].accuracy == 1
    weights = transfer.document.weights
    changed = {key for key in weights if not np.array_equal(weights[key], document.weights[key])}
    assert changed == {"avgpool->fc", "fc.bias"}


def test_skipping_the_frozen_front_changes_nothing_but_rounding(transfer, monkeypatch):
    assert frozen.FrozenFront(transfer.document.plan, transfer.document.weights.vector).last
    cold, warm = (Trainer(transfer.document, 2).finish().weights.vector for _ in range(2))
    explained = Trainer(transfer.document, 2, explaining=True).finish().weights.vector
    assert cold.tobytes() == warm.tobytes() == explained.tobytes()
    monkeypatch.setattr(frozen, "FEWEST_WEIGHTS", 10**9)
    np.testing.assert_allclose(
        Trainer(transfer.document, 2).finish().weights.vector, cold, atol=1e-4
    )


def test_an_edited_front_is_not_answered_from_memory(transfer, photo):
    before = transfer.document
    off = tuple(replace(n, off=(0, 1)) if n.id == "bn1" else n for n in before.graph.nodes)
    edits = (
        before,
        with_weights(before, {WeightRef("bn1.shift"): 1}),
        replace(before, graph=replace(before.graph, nodes=off)),
    )
    for each in edits:
        outputs = each.model().predict(photo[None]).outputs
        np.testing.assert_allclose(outputs, each.model().read(photo[None], ["fc"])["fc"], atol=1e-6)


def test_a_file_holds_only_what_differs(transfer, tmp_path):
    transfer.train(1)
    transfer.weights["norm0.shift"] = 0.5
    transfer.save(path := tmp_path / "mine.nnpg")
    with nnpg.opened(path) as (record, _):
        assert set(record["run"]["weights"]) == {"avgpool->fc", "fc.bias", "bn1.shift"}
        assert set(record["run"]["memory"][0]) == {"avgpool->fc", "fc.bias"}
    again = playground.load(path)
    for network in (transfer, again):
        network.train(1)
    assert again.document.weights.vector.tobytes() == transfer.document.weights.vector.tobytes()


def test_reset_keeps_published_weights_and_a_redraw_only_frozen_ones(transfer, document, tmp_path):
    published = document.weights["conv1.filters"]
    transfer.train(1)
    assert not np.array_equal(redrawn(document).weights["conv1.filters"], published)
    for kept in (reset(transfer.document), redrawn(transfer.document)):
        nnpg.save(kept, path := tmp_path / "kept.nnpg")
        with nnpg.opened(path) as (record, _):
            assert "conv1.filters" not in (record["start"] or ())
        np.testing.assert_array_equal(nnpg.load(path).weights.vector, kept.weights.vector)
        np.testing.assert_array_equal(kept.weights["conv1.filters"], published)


@pytest.mark.parametrize("one_map", [False, True])
def test_dreaming_excites_the_layer(document, photo, one_map):
    (maps,) = document.model().read(photo[None], ["layer3_0"])["layer3_0"]
    channel = int(maps.sum(axis=(1, 2)).argmax()) if one_map else None
    *_, last = dream(document, photo, "layer3_0", channel, steps=6)
    maps = document.model().read(np.stack([photo, last.picture]), ["layer3_0"])["layer3_0"]
    before, after = np.square(maps if channel is None else maps[:, [channel]]).mean(axis=(1, 2, 3))
    assert after > 1.05 * before
    assert (last.done, last.picture.shape) == (1, photo.shape)
    assert 0 <= last.picture.min() <= last.picture.max() <= 1


def test_style_transfer_lowers_its_loss(document, photo):
    frames = list(stylise(document, photo, read_style(STYLES["Swirls"]), steps=15))
    assert frames[-1].measure < frames[0].measure / 2


def test_the_style_losses_have_the_right_gradients():
    maps, other = np.random.default_rng(0).random((2, 1, 3, 4, 5))
    check_formula(lambda each: roughness(each[0]), maps)
    check_formula(lambda each: relative_error(gram(each), gram(Tensor(other)).value), maps)
