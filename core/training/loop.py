"""The training loop: seeded, resumable, and on every GPU that accelerate was launched with."""

import time
from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from scanmend.core.nets.device import choose_device
from scanmend.core.progress import Progress, silent
from scanmend.core.training.muon import Muon

Batch = dict[str, Tensor]

_WARM_UP_STEPS = 60
_DECAY_SHARE = 0.5
_REPORT_SECONDS = 30


class Lesson(nn.Module, ABC):
    """Networks, with the batches and losses that teach them."""

    learning_rate = 2e-3

    @abstractmethod
    def batch(self, rng: np.random.Generator) -> Batch:
        """Decided by `rng` alone, so that a resumed run repeats an unbroken one."""

    @abstractmethod
    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Named scalar losses. Their sum is minimised."""


@dataclass(frozen=True)
class Run:
    folder: Path
    """Holds the checkpoints and the prepared examples."""
    seed: int = 0
    device: str = "auto"
    progress: Progress = silent


def teach(lesson: Lesson, name: str, steps: int, run: Run) -> None:
    """Train until `steps`, going on from the checkpoint `name` in the run's folder if it exists."""
    accelerator = Accelerator(cpu=choose_device(run.device).type == "cpu")
    device = accelerator.device
    optimisers = _optimisers(lesson.to(device), device)
    checkpoint = run.folder / f"{name}.checkpoint"
    done, seconds = 0, 0.0
    if checkpoint.exists():
        state = torch.load(checkpoint, device, weights_only=True)
        lesson.load_state_dict(state["lesson"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        done, seconds = state["step"], state["seconds"]
    parallel = accelerator.prepare(lesson.train())
    recent: dict[str, list[float]] = defaultdict(list)
    reported = time.monotonic()

    for step in range(done + 1, steps + 1):
        rng = np.random.default_rng((run.seed, step, accelerator.process_index))
        torch.manual_seed(int(rng.integers(1 << 62)))
        batch = {key: value.to(device) for key, value in lesson.batch(rng).items()}
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            losses = parallel(batch)
        accelerator.backward(sum(losses.values()))
        is_sound = nn.utils.clip_grad_norm_(lesson.parameters(), 1.0).isfinite()
        share = min(step / _WARM_UP_STEPS, 1, (steps + 1 - step) / (steps * _DECAY_SHARE))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = lesson.learning_rate * share
            if is_sound:
                optimiser.step()
            optimiser.zero_grad()
        for key, value in losses.items():
            recent[key].append(value.item())

        elapsed = time.monotonic() - reported
        if accelerator.is_main_process and (elapsed > _REPORT_SECONDS or step == steps):
            seconds, reported = seconds + elapsed, reported + elapsed
            state = {"lesson": lesson.state_dict(), "step": step, "seconds": seconds}
            _save(state | {"optimisers": [each.state_dict() for each in optimisers]}, checkpoint)
            means = ", ".join(f"{key} {np.mean(values):.4f}" for key, values in recent.items())
            run.progress(step / steps, f"{name}: step {step}, {seconds / 60:.1f} min, {means}")
            recent.clear()
    lesson.eval()


def _optimisers(lesson: Lesson, device: torch.device) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, which learns in far fewer steps, and AdamW for the rest."""
    learned = [each for each in lesson.parameters() if each.requires_grad]
    matrices = [each for each in learned if each.ndim == 2 and min(each.shape) >= 16]
    others = [each for each in learned if not any(each is matrix for matrix in matrices)]
    return [
        Muon(matrices, torch.bfloat16 if _has_bfloat16(device) else torch.float32),
        torch.optim.AdamW(others, weight_decay=0.0, betas=(0.9, 0.99)),
    ]


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _save(state: dict[str, object], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    torch.save(state, unfinished)
    unfinished.replace(path)
