import numpy as np
import pytest
import torch

from scanmend.core.training import spcnet_benchmark as trainer


def test_the_points_nearest_the_viewpoint_go_missing():
    points, viewpoints = torch.rand(2, 2048, 3), trainer.VIEWPOINTS[:2]
    given, missing = trainer.cut(points, viewpoints, 512)
    assert (given.shape[1], missing.shape[1]) == (1536, 512)
    far, near = ((part - viewpoints[:, None]).norm(dim=2) for part in (given, missing))
    assert (near.amax(1) <= far.amin(1)).all()


@pytest.mark.parametrize(
    ("percent", "cycle", "sizes", "terms"),
    [
        (50, "1L", [1024], 1),
        (50, "2L", [1024], 2),
        (50, "4L", [1024], 4),
        (75, "1L", [1536], 1),
        (25, "4L", [512, 1536], 4),
    ],
)
def test_the_cycle_has_its_losses_and_trains_its_networks(
    monkeypatch, percent, cycle, sizes, terms
):
    monkeypatch.setattr(trainer, "BATCH", 2)
    shapes = trainer.Shapes(torch.randn(3, 2048, 3), np.array([0, 0, 1]), ("a", "b"))
    lesson = trainer.BenchmarkLesson(shapes, trainer.benchmark_config("paper", percent), cycle)
    losses = lesson(lesson.batch(np.random.default_rng(0)))
    assert len(losses) == terms
    assert [network.config.missing for network in lesson.networks] == sizes
    sum(losses.values()).backward()
    assert all(network.coarse.guess.weight.grad.any() for network in lesson.networks)
