"""Which processor the networks run on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import torch

from scanmend.core.context import Context
from scanmend.core.errors import RepairError
from scanmend.core.patch import Patch

HALVED = ("cuda",)


def choose_device(wanted: str = "auto") -> torch.device:
    """`auto` takes CUDA, then MPS, then the CPU."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    usable = [name for name, present in available.items() if present]
    if wanted == "auto":
        return torch.device(usable[0])
    if wanted not in usable:
        raise RepairError(f"this computer has no {wanted} device: choose {' or '.join(usable)}")
    return torch.device(wanted)


def in_half_precision(like: torch.Tensor) -> torch.autocast:
    """For running a network where that is faster: on the CUDA device that a tensor is on."""
    return torch.autocast(like.device.type, torch.float16, like.device.type in HALVED)


@contextmanager
def sparing_a_core() -> Iterator[None]:
    """torch's threads wait for each other, so one that shares a core holds them all up."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, threads - 1))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def within_memory(fill: Callable[[Context], Patch], context: Context) -> Patch:
    """Where the GPU runs out of memory, try smaller tiles, and then the CPU."""
    ways_out = (
        (replace(context, tile=context.tile // 3), "smaller tiles were tried"),
        (replace(context, device="cpu"), "the CPU was used"),
    )
    for fallback, note in ways_out:
        try:
            return fill(context)
        except RuntimeError as error:
            # MPS has no exception of its own for it.
            if context.device == "cpu" or "out of memory" not in str(error):
                raise
        context = fallback
        context.notes.append(f"the GPU ran out of memory, so {note}")
    return fill(context)
