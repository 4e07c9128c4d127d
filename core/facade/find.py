"""Finding a scan's walls."""

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.facade.frame import Facade


def find_facades(cloud: Cloud) -> list[Facade]:
    """The dominant vertical plane, if it is as large as a wall."""
    sample = cloud.xyz[:: max(1, len(cloud) // 20_000)].astype(np.float64)
    if len(sample) < 100 or np.ptp(sample[:, 2]) < 2:
        return []

    def layers(angle: float, size: float) -> tuple[np.ndarray, float]:
        depth = sample[:, :2] @ [-np.sin(angle), np.cos(angle)]
        return np.bincount(((depth - depth.min()) / size).astype(int)), depth.min()

    angle, reach = 0.0, np.pi / 2
    for size in (0.3, 0.03, 0.01):
        tried = angle + np.linspace(-reach, reach, 121)
        angle = max(tried, key=lambda each: np.square(layers(each, size)[0]).sum())
        reach /= 30
    counts, nearest = layers(angle, 0.02)
    inward = np.array([-np.sin(angle), np.cos(angle)])
    origin = inward * (nearest + 0.02 * (counts.argmax() + 0.5))
    depth = (sample[:, :2] - origin) @ inward
    if np.clip(depth[np.abs(depth) < 0.6], -0.2, 0.2).mean() < 0:
        inward = -inward
    along = np.array([inward[1], -inward[0]])
    near = cloud.xyz[np.abs((cloud.xyz[:, :2] - origin) @ inward) <= 1.6]
    x = (near[:, :2] - origin) @ along
    ends = tuple(tuple((origin + along * end).tolist()) for end in (x.min(), x.max()))
    return [Facade(ends, float(near[:, 2].min()), float(near[:, 2].max()), -1.6, 1.6)]
