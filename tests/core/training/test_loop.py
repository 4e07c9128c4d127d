import subprocess
import sys

import pytest
import torch
from torch import nn

from scanmend.core.training import loop
from scanmend.core.training.loop import Lesson, Run, teach


class Doubling(Lesson):
    learning_rate = 0.05

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layer = nn.Linear(16, 16)

    def batch(self, rng):
        return {"x": torch.from_numpy(rng.standard_normal((32, 16), "f4"))}

    def forward(self, batch):
        return {"error": (self.layer(batch["x"]).float() - 2 * batch["x"]).square().mean()}


def test_a_lesson_is_learnt(tmp_path):
    teach(lesson := Doubling(), "doubling", 300, Run(tmp_path, device="cpu"))
    assert torch.allclose(lesson.layer.weight, 2 * torch.eye(16), atol=0.1)


def test_a_broken_run_goes_on_to_the_same_weights(tmp_path, monkeypatch):
    def interrupt(fraction, message):
        if fraction == 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_REPORT_SECONDS", 0)
    teach(unbroken := Doubling(), "doubling", 10, Run(tmp_path / "a", device="cpu"))
    with pytest.raises(KeyboardInterrupt):
        teach(Doubling(), "doubling", 10, Run(tmp_path / "b", 0, "cpu", interrupt))
    reports = []
    run = Run(tmp_path / "b", 0, "cpu", lambda fraction, _: reports.append(fraction))
    teach(resumed := Doubling(), "doubling", 10, run)
    assert reports == [0.6, 0.7, 0.8, 0.9, 1.0]
    assert torch.equal(resumed.layer.weight, unbroken.layer.weight)


def test_two_processes_share_their_gradients(tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    local = ["--standalone", "--local-addr", "127.0.0.1"]
    subprocess.run([*launch, *local, __file__, tmp_path], check=True, timeout=240)
    first, second = (torch.load(tmp_path / f"{rank}.weight") for rank in (0, 1))
    teach(alone := Doubling(), "alone", 20, Run(tmp_path, device="cpu"))
    assert torch.equal(first, second)
    assert not torch.equal(first, alone.layer.weight)


if __name__ == "__main__":
    from pathlib import Path

    teach(lesson := Doubling(), "shared", 20, Run(Path(sys.argv[1]), device="cpu"))
    torch.save(lesson.layer.weight, Path(sys.argv[1]) / f"{torch.distributed.get_rank()}.weight")
