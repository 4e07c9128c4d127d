"""Which processor the networks run on."""

import torch

from scanmend.core.errors import RepairError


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
