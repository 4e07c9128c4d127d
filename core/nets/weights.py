"""Trained weights, as half-precision safetensors files."""

from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from scanmend.core.errors import RepairError
from scanmend.resources import FOLDER

Network = TypeVar("Network", bound=nn.Module)


def shipped(name: str) -> Path:
    return FOLDER / "weights" / f"{name}.safetensors"


def load_network(kind: type[Network], path: Path, device: torch.device | str = "cpu") -> Network:
    """A network for inference, shared between calls until its file changes."""
    if not path.is_file():
        raise RepairError(f"{path}: no such weights file; make one with scanmend train")
    return _load(kind, path, path.stat().st_mtime_ns, str(device))  # type: ignore[arg-type, return-value]


@lru_cache(maxsize=4)
def _load(kind: type[nn.Module], path: Path, modified: int, device: str) -> nn.Module:
    network = kind()
    try:
        network.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError) as error:
        cure = "choose a file that scanmend train made for it"
        raise RepairError(f"{path}: these are not this method's weights; {cure}") from error
    return network.to(device).eval().requires_grad_(False)


def save_network(network: nn.Module, path: Path) -> None:
    state = network.state_dict()
    halved = {k: (v.half() if v.is_floating_point() else v).contiguous() for k, v in state.items()}
    path.write_bytes(save(halved))  # `save_file` would leave it readable by its owner alone
