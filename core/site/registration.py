"""Finding the motion that lays one scan on another. Nothing here moves a point."""

from dataclasses import dataclass

import numpy as np

from scanmend.core.errors import RepairError
from scanmend.core.local import LocalFrame
from scanmend.core.progress import Progress, portion, silent
from scanmend.core.scan import Scan
from scanmend.core.site.motion import moved, to_world

_PICK = "pick three pairs of matching points"
_GEOREFERENCED = 10_000.0
"""Metres from the origin, past which a scan is not in its scanner's own frame."""


class RegistrationError(RepairError):
    """No match between two scans can be trusted."""


@dataclass(frozen=True, eq=False)
class Registration:
    transform: np.ndarray
    """(4, 4), from the moving scan's coordinates to the fixed one's."""
    residual: float
    """Metres between the two scans' planes where they overlap: the root mean square."""
    overlap: float
    """The share, 0 to 1, of the moving scan's surface that lies on the fixed one's."""
    shift: float
    """Metres that the middle of the scan moves."""
    turn: float
    """Degrees."""

    def apply(self, xyz: np.ndarray) -> np.ndarray:
        return moved(xyz, self.transform)

    @property
    def summary(self) -> str:
        return (
            f"residual {1000 * self.residual:.1f} mm, overlap {self.overlap:.0%}, "
            f"moved {self.shift:,.3f} m and turned {self.turn:.2f}°"
        )


def register(
    fixed: Scan, moving: Scan, pairs: np.ndarray | None = None, *, progress: Progress = silent
) -> Registration:
    """Lay `moving` on `fixed`, or raise `RegistrationError` if the match is doubtful.

    `pairs` is (K, 2, 3): three or more spots, each in `fixed`'s coordinates and then in `moving`'s.
    Without them both scans must be levelled.

        found = register(read("east.e57"), read("west.e57"))
        found.residual, found.overlap
    """
    from scipy.spatial.transform import Rotation

    from scanmend.core.site.matching import Doubt, Matcher

    progress(0.0, "Finding surfaces")
    frames = LocalFrame.of(fixed), LocalFrame.of(moving)
    into_world, from_world = to_world(frames[0]), np.linalg.inv(to_world(frames[1]))
    as_it_lies = np.linalg.inv(from_world @ into_world)
    rest = portion(progress, 0.3, 1)
    try:
        matcher = Matcher.of(fixed, moving, *frames)
        if pairs is not None:
            picked = np.asarray(pairs, np.float64).reshape(-1, 2, 3)
            ours, theirs = (frame.to_local(picked[:, i]) for i, frame in enumerate(frames))
            fit = matcher.from_pairs(ours, theirs, rest)
        else:
            is_placed = _is_georeferenced(frames[1]) and frames[0].unit == frames[1].unit
            fit = (is_placed and matcher.nearby(as_it_lies, rest)) or matcher.anywhere(rest)
    except Doubt as doubt:
        cure = _PICK if pairs is None else "check the pairs, and that the scans overlap"
        raise RegistrationError(f"{moving.name}: not registered, as {doubt}; {cure}") from None
    shift = float(np.linalg.norm((fit.matrix - as_it_lies)[:3, 3]))
    turn = float(np.degrees(Rotation.from_matrix(fit.matrix[:3, :3]).magnitude()))
    progress(1.0, "Registered")
    return Registration(
        into_world @ fit.matrix @ from_world, fit.residual, fit.overlap, shift, turn
    )


def _is_georeferenced(frame: LocalFrame) -> bool:
    return bool(np.abs(frame.origin).max() * frame.unit > _GEOREFERENCED)
