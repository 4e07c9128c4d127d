"""Draws docs/images/structure.png from the built-in sample: python docs/structure_figure.py"""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.facade.grid import Grid
from scanmend.core.facade.raster import Raster
from scanmend.core.methods import METHODS
from scanmend.core.simulate.facades import simulate_facade
from scanmend.core.simulate.samples import SAMPLES

PIXEL, CAPTION = 0.06, 26


def repaired(wall: Cloud, name: str) -> Cloud:
    method = METHODS[name]
    patch = method.fill(wall, method.options(), Context())
    added = patch.xyz[patch.confidence >= method.threshold].astype(np.float32)
    return Cloud(np.vstack([wall.xyz, added]))


def depth_picture(cloud: Cloud, grid: Grid) -> Image.Image:
    raster = Raster.of(cloud, grid)
    shade = (110 + 20 * raster.relief.numpy()).clip(0, 255).astype(np.uint8)
    picture = cv2.applyColorMap(255 - shade, cv2.COLORMAP_VIRIDIS)[..., ::-1].copy()
    picture[~raster.surface.numpy()] = 255
    return Image.fromarray(picture[::-1])


def main() -> None:
    sample = SAMPLES["apartments"]
    wall = simulate_facade(sample.seed, sample.spacing, sample.size, hidden_share=0.25)
    grid = Grid.around(wall.truth.xyz, PIXEL)
    panels = {"Measured": wall.measured, "Truth": wall.truth}
    panels |= {name: repaired(wall.measured, name) for name in ("pix2pix", "structure")}
    wide, high = grid.columns + 10, grid.rows + CAPTION + 6
    sheet = Image.new("RGB", (2 * wide, 2 * high), "white")
    for index, (title, cloud) in enumerate(panels.items()):
        left, top = index % 2 * wide + 5, index // 2 * high
        ImageDraw.Draw(sheet).text((left, top + 4), title, "black", ImageFont.load_default(16))
        sheet.paste(depth_picture(cloud, grid), (left, top + CAPTION))
    sheet.quantize(64).save(Path(__file__).parent / "images" / "structure.png", optimize=True)


if __name__ == "__main__":
    main()
