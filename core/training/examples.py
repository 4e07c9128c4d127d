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

    def crops(self, rng: np.random.Generator) -> tuple[Tensor, list[Example]]:
        """Random parts, perhaps mirrored, of examples whose "image" is (rows, columns, channels)
        from `to_bytes`, as one (batch, channels, rows, columns) tensor padded with zeros.

        If an example has (N, 2) "places" in its image, its other (N, ...) tensors are returned for
        the places that the crop holds, with "places" counted within the crop.
        """
        count, *size = _CROPS[rng.integers(len(_CROPS))]
        crops, lists = [], []
        for _ in range(count):
            example = self.draw(rng)
            image = example.pop("image")
            row, column = rng.integers(
                np.maximum(np.subtract(image.shape[:2], size), 0) + 1
            ).tolist()
            part = image[row : row + size[0], column : column + size[1]]
            is_mirrored = rng.random() < 0.5
            crop = image.new_zeros(*size, image.shape[2])
            crop[: part.shape[0], : part.shape[1]] = part.flip(1) if is_mirrored else part
            crops.append(crop)
            if example:
                places = example["places"] - torch.tensor([row, column])
                inside = ((places >= 0) & (places < torch.tensor(size))).all(1).nonzero()[:, 0]
                if is_mirrored:
                    places[:, 1] = part.shape[1] - 1 - places[:, 1]
                lists.append({k: v[inside] for k, v in (example | {"places": places}).items()})
        return from_bytes(torch.stack(crops)).permute(0, 3, 1, 2), lists


def to_bytes(values: Tensor) -> Tensor:
    """Values from -2 to 2 in steps of 1/63, which is all that a network input needs."""
    return (values * 63).round().clamp(-127, 127).to(torch.int8)


def from_bytes(values: Tensor) -> Tensor:
    return values.float().div_(63)
