"""Linear layers of the given widths, with ReLU between them."""

from itertools import pairwise

from torch import nn


def perceptron(*widths: int) -> nn.Sequential:
    layers = [each for pair in pairwise(widths) for each in (nn.Linear(*pair), nn.ReLU(True))]
    return nn.Sequential(*layers[:-1])
