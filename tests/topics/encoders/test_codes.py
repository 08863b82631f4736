from playground import load
from playground.topics.encoders.codes import codes_of


def test_the_encoder_invents_eight_distinct_codes():
    network = load("encoder-838")
    network.train()
    codes = codes_of(network.document, ("h",))
    assert len(set(codes.bits)) == 8
    assert codes.recalled.min() > 0.85
