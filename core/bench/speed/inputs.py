"""The scans that are timed, each made when a row first asks for it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from scanmend.core.bench import Settings
from scanmend.core.bench.sites import scan_of
from scanmend.core.cloud import Cloud
from scanmend.core.io import read, write
from scanmend.core.scan import Scan
from scanmend.core.simulate import objects
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.facades import simulate_facade
from scanmend.core.simulate.streets import simulate_street

_SEED = 9
_ORIGIN = np.array([512_300.0, 5_403_200.0, 240.0])
_SMALL_SHARE = 0.002
_STREETS_APART = 110.0
_STREETS_IN_A_ROW = 4


@dataclass(frozen=True)
class Inputs:
    folder: Path
    settings: Settings

    def count(self, millions: float) -> int:
        return round(1e6 * millions * (_SMALL_SHARE if self.settings.small else 1))

    def saved(self, name: str, scan: Scan) -> Path:
        write(self.folder / name, scan)
        return self.folder / name

    @cached_property
    def facade(self) -> Scan:
        """The user's, or a simulated one of about 0.8 million points."""
        if self.settings.data:
            return read(self.settings.data)
        spacing, size = (0.06, (6, 4)) if self.settings.small else (0.03, (36, 26))
        return _placed(simulate_facade(_SEED, spacing, size, 0.2).measured)

    def facades(self, count: int) -> Scan:
        """`count` points, to the millimetre: copies of the facade, one after another."""
        copy, rows = np.divmod(np.arange(count), len(self.facade))
        scan, xyz = self.facade, self.facade.xyz[rows]
        xyz[:, 0] += copy * np.ptp(scan.xyz[:, 0])
        fields = {name: scan.fields[name][rows] for name in scan.colour_fields or ()}
        return Scan(xyz.round(3), fields, scan.colour_fields, scan.colour_full_scale, unit=1.0)

    def long_wall(self) -> Scan:
        spacing, size = (0.2, (30, 4)) if self.settings.small else (0.02, (100, 10))
        return _placed(simulate_facade(_SEED, spacing, size, 0.2).measured)

    def object(self) -> Scan:
        """One station's view of a chair."""
        dice, count = Dice(_SEED), self.count(1)
        chair = objects.make_object(dice, "chair")
        coarse = len(objects.scan_object(chair, Dice(_SEED), spacing=0.01))
        spacing = 0.01 * (coarse / count / 1.05) ** 0.5
        return _placed(_some(objects.scan_object(chair, Dice(_SEED), spacing=spacing), count))

    def site(self, streets: int) -> Path:
        """A PLY file of so many copies of one street of 10 million points."""
        path = self.folder / f"site-{streets}.ply"
        if not path.exists():
            scan = _placed(Cloud.join([self._street] * streets))
            for number, part in enumerate(np.split(scan.xyz, streets)):
                part[:, :2] += _STREETS_APART * np.array(divmod(number, _STREETS_IN_A_ROW))
            write(path, scan)
        return path

    @cached_property
    def _street(self) -> Cloud:
        count = self.count(10)
        coarse = sum(map(len, simulate_street(_SEED, step=0.02).scans))
        street = simulate_street(_SEED, step=0.02 * (coarse / count / 1.05) ** 0.5)
        return _some(Cloud.join(street.scans), count)


def _some(cloud: Cloud, count: int) -> Cloud:
    rows = np.linspace(0, len(cloud) - 1, min(count, len(cloud))).astype(int)
    return Cloud(cloud.xyz, cloud.colour).select(rows)


def _placed(cloud: Cloud) -> Scan:
    scan = scan_of(cloud)
    scan.xyz[:] += _ORIGIN
    return scan
