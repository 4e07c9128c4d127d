"""Training examples, each made from its number when first drawn and then kept on disk."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

Example = dict[str, Tensor]

# Batch, rows, columns. Some crops are wide enough to hold the shadow of a whole tree.
_CROPS = ((6, 128, 256), (4, 192, 256), (4, 192, 256), (2, 256, 384), (1, 384, 512))


@dataclass(frozen=True)
class Examples:
    folder: Path
    count: int
    make: Callable[[int], Example]

    def draw(self, rng: np.random.Generator) -> Example:
        number = int(rng.integers(self.count))
        path = self.folder / f"{number}.safetensors"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(f".{os.getpid()}")
            with torch.no_grad():
                save_file(
                    {k: v.cpu().contiguous() for k, v in self.make(number).items()}, unfinished
                )
            unfinished.replace(path)
        return load_file(path)

    def crops(self, rng: np.random.Generator) -> Tensor:
        """(batch, channels, rows, columns) float32 from examples whose "image" is (rows, columns,
        channels) bytes from `to_bytes`. Zeros pad an image that is smaller than the crop."""
        count, rows, columns = _CROPS[rng.integers(len(_CROPS))]
        crops = []
        for _ in range(count):
            image = self.draw(rng)["image"]
            row, column = (
                rng.integers(max(1, n - m + 1))
                for n, m in zip(image.shape, (rows, columns), strict=False)
            )
            part = image[row : row + rows, column : column + columns]
            crop = image.new_zeros(rows, columns, image.shape[2])
            crop[: part.shape[0], : part.shape[1]] = part.flip(1) if rng.random() < 0.5 else part
            crops.append(crop)
        return from_bytes(torch.stack(crops)).permute(0, 3, 1, 2)


def to_bytes(values: Tensor) -> Tensor:
    """Values from -2 to 2 in steps of 1/63, which is all that a network input needs."""
    return (values * 63).round().clamp(-127, 127).to(torch.int8)


def from_bytes(values: Tensor) -> Tensor:
    return values.float().div_(63)
