"""An SPCNet whose weights file also holds its config, since the benchmark has many forms."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from scanmend.core.errors import RepairError
from scanmend.core.nets.spcnet.config import Config
from scanmend.core.nets.spcnet.network import SpcNet


class DescribedSpcNet(SpcNet):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        text = json.dumps(asdict(config)).encode()
        self.register_buffer("description", torch.tensor(list(text), dtype=torch.uint8))

    @classmethod
    def load(cls, path: Path) -> "DescribedSpcNet":
        cure = "give --weights a file from scanmend train spcnet-benchmark"
        try:
            state = load_file(path)
            settings = json.loads(bytes(state["description"].tolist()))
            settings |= {key: tuple(v) for key, v in settings.items() if isinstance(v, list)}
            network = cls(Config(**settings))
            network.load_state_dict(state)
        except FileNotFoundError as error:
            raise RepairError(f"{path}: no such weights file; {cure}") from error
        except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise RepairError(f"{path}: these are not benchmark weights; {cure}") from error
        return network.eval()
