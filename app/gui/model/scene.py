"""What a view is to show: layers of points, which of them count, and their colours."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scanmend.app.gui.model import inks
from scanmend.app.gui.model.inks import Ramp
from scanmend.core.facade.frame import Facade
from scanmend.core.review.blocks import Blocks, Keep
from scanmend.core.review.fills import Fill
from scanmend.core.review.measure import Spot
from scanmend.core.review.prepared import Wall, wall_depth
from scanmend.core.review.work import Work
from scanmend.core.site.working import Box

Colouring = Literal[
    "colour", "intensity", "depth", "height", "origin", "confidence", "deviation", "error"
]
COLOURINGS: dict[Colouring, str] = {
    "colour": "Colour",
    "intensity": "Intensity",
    "origin": "Measured / added",
    "depth": "Depth",
    "height": "Height",
    "confidence": "Confidence",
    "deviation": "Deviation",
    "error": "Error",
}

Side = Literal["front", "side", "top"]
SIDES: dict[Side, np.ndarray] = {
    "front": np.eye(3, dtype=np.float32),
    "side": np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], np.float32),
    "top": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32),
}
"""The sheets that show the whole site: their right, depth and up, as rows."""


@dataclass(frozen=True)
class Layer:
    blocks: Blocks
    added: bool
    fill: Fill | None = None


@dataclass(frozen=True)
class Scene:
    """Equal scenes look the same, so a view draws only when its scene changes."""

    work: Work
    wall: Wall | None
    """Given, the layers are that facade's, in its frame; else the site's."""
    colouring: Colouring
    show_measured: bool = True
    show_added: bool = True
    selected: tuple[int, ...] = ()
    clip: Box | None = None
    deviation: float = 0.05
    """Metres off the wall's plane at which its map saturates."""
    side: Side = "top"
    """Where the panel looks from, when it shows no wall."""
    bared: Facade | None = None
    """What stands in front of this facade is hidden."""
    errors: "Errors | None" = None

    def layers(self) -> list[Layer]:
        """The measured points come first, if they are shown."""
        source = self.wall or self.work.prepared
        layers = [Layer(source.measured, False)] if self.show_measured else []
        if self.show_added:
            layers += [Layer(source.earlier, True)] if source.earlier else []
            for fill in self.work.active_fills:
                if self.wall is None:
                    layers.append(Layer(fill.local, True, fill))
                elif fill.on_wall and fill.facade == self.wall.index:
                    layers.append(Layer(fill.on_wall, True, fill))
        return layers

    def keep(self, layer: Layer) -> Keep:
        def shown(rows: np.ndarray, xyz: np.ndarray) -> np.ndarray:
            kept = self.work.kept(layer.fill, rows) if layer.fill else np.ones(len(rows), bool)
            if self.bared:
                kept &= self.bared.to_wall(xyz)[:, 1] >= self.bared.front
            return kept & self.clip.holds(self.to_local(xyz)) if self.clip else kept

        return shown

    def to_local(self, xyz: np.ndarray) -> np.ndarray:
        return self.wall.facade.to_local(xyz) if self.wall else xyz

    def on_sheet(self, xyz: np.ndarray) -> np.ndarray:
        """A layer's points as right, depth and up in the panel."""
        return xyz if self.wall else xyz @ SIDES[self.side].T

    def spot(self, number: int, row: int) -> Spot:
        layer = self.layers()[number]
        x, y, z = self.to_local(layer.blocks.cloud.xyz[row : row + 1])[0].tolist()
        return Spot((x, y, z), layer.added)

    def hole(self, number: int, row: int) -> int | None:
        fill = self.layers()[number].fill
        return int(fill.patch.hole_id[row]) if fill else None

    def is_selected(self, layer: Layer, rows: np.ndarray) -> np.ndarray:
        if layer.fill is None:
            return np.zeros(len(rows), bool)
        return np.isin(layer.fill.patch.hole_id[rows], self.selected)

    @property
    def ramp(self) -> Ramp | None:
        """The scale of a colouring that has one."""
        prepared = self.work.prepared
        heights = prepared.spread[:, 2]
        reach = 1000 * self.deviation
        ramps = {
            "depth": Ramp("Depth (m)", *prepared.depths, inks.SEQUENCE[::-1]),
            "height": Ramp("Height (m)", 0, max(float(np.ptp(heights)), 1e-3), inks.SEQUENCE),
            "confidence": Ramp("Confidence (%)", 0, 100, inks.GOOD_TO_BAD[::-1]),
            "deviation": Ramp("In front of the plane (mm)", -reach, reach, inks.DIVERGING),
            "error": self.errors.ramp if self.errors else None,
        }
        return ramps.get(self.colouring)

    def colours(self, layer: Layer, rows: np.ndarray) -> np.ndarray:
        """(N, 3) uint8."""
        cloud = layer.blocks.cloud
        if self.colouring == "colour" and cloud.colour is not None:
            return self.work.prepared.exposure.take(cloud.colour.take(rows, axis=0))
        grey = self._brightness(layer, rows)[:, None]
        if self.colouring == "intensity":
            return np.repeat(255 * grey, 3, axis=1).astype(np.uint8)
        ink = inks.ADDED if layer.added and self.colouring == "origin" else inks.MEASURED
        colours = ((0.55 + 0.45 * grey) * np.array(ink, np.float32)).astype(np.uint8)
        if (ramp := self.ramp) and (values := self._values(layer, rows)) is not None:
            known = np.isfinite(values)
            colours[known] = ramp.colours(values[known])
        return colours

    def _brightness(self, layer: Layer, rows: np.ndarray) -> np.ndarray:
        cloud = layer.blocks.cloud
        if cloud.intensity is not None and (self.colouring == "intensity" or cloud.colour is None):
            low, high = self.work.prepared.shades
            return np.clip(np.nan_to_num(cloud.intensity[rows] - low) / (high - low), 0, 1)
        if cloud.colour is not None:
            return self.work.prepared.exposure.take(cloud.colour[rows, 1]) / np.float32(255)
        return np.ones(len(rows), np.float32)

    def _values(self, layer: Layer, rows: np.ndarray) -> np.ndarray | None:
        if self.colouring == "confidence":
            return 100 * layer.fill.patch.confidence[rows] if layer.fill else None
        if self.colouring == "error":
            known = self.errors.millimetres if self.errors else {}
            return known[layer.fill.facade][rows] if layer.fill else None
        xyz = layer.blocks.cloud.xyz[rows]
        if self.colouring == "height":
            return xyz[:, 2] - self.work.prepared.spread[:, 2].min()
        depth = xyz[:, 1] if self.wall else wall_depth(self.work.facades, xyz)
        return depth if self.colouring == "depth" else -1000 * depth


@dataclass(frozen=True, eq=False)
class Errors:
    """How far a compared result lies from the truth."""

    millimetres: Mapping[int, np.ndarray]
    """By facade, for each point of its fill."""
    ramp: Ramp


def colourings_for(work: Work) -> list[Colouring]:
    """Those that the scan has data for, the most telling first."""
    cloud = work.prepared.site.cloud
    has: dict[Colouring, bool] = {
        "colour": cloud.colour is not None,
        "intensity": cloud.intensity is not None,
        "depth": bool(work.facades),
        "deviation": bool(work.facades),
        "error": False,
    }
    return [name for name in COLOURINGS if has.get(name, True)]
