"""The colours that carry meaning in the views. They are the same in both themes."""

from dataclasses import dataclass

import numpy as np

Ink = tuple[int, int, int]

MEASURED: Ink = (205, 212, 222)
ADDED: Ink = (255, 150, 30)
SELECTED: Ink = (0, 205, 255)
FACADE: Ink = (80, 145, 255)
OPENING: Ink = (200, 120, 255)
MEASURING: Ink = (255, 225, 60)
BOX: Ink = (60, 210, 150)

SEQUENCE = ((48, 36, 110), (44, 104, 160), (42, 168, 148), (158, 212, 88), (252, 240, 150))
DIVERGING = ((24, 72, 170), (120, 175, 235), (244, 244, 240), (245, 150, 110), (180, 28, 40))
GOOD_TO_BAD = ((30, 110, 200), (90, 200, 190), (250, 230, 110), (245, 140, 50), (200, 30, 45))


@dataclass(frozen=True)
class Ramp:
    title: str
    low: float
    high: float
    stops: tuple[Ink, ...]

    def colours(self, values: np.ndarray) -> np.ndarray:
        """(N, 3) uint8."""
        places = np.linspace(self.low, self.high, len(self.stops))
        channels = [np.interp(values, places, channel) for channel in np.transpose(self.stops)]
        return np.column_stack(channels).astype(np.uint8)
