import numpy as np
import pytest
from scipy.spatial import cKDTree

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context, Mark, Sight
from scanmend.core.methods import METHODS
from scanmend.core.metrics import Reference

NAMES = ["hole-fill", "plane-fit", "poisson", "hybrid"]
BRICK = (150, 70, 50)


def in_shadow(xyz):
    return np.hypot(xyz[:, 0] - 2, xyz[:, 2] - 2) < 1


def in_window(xyz):
    return (np.abs(xyz[:, 0] - 5) < 0.5) & (np.abs(xyz[:, 2] - 2) < 0.5)


@pytest.fixture(scope="module")
def truth():
    """A leaning wall with a window."""
    x, z = np.mgrid[0:6.4:0.05, 0:4:0.05].reshape(2, -1)
    xyz = np.column_stack([x, 0.05 * z, z]) + np.random.default_rng(0).normal(0, 0.002, (len(x), 3))
    return xyz[~in_window(xyz)].astype(np.float32)


@pytest.fixture(scope="module")
def wall(truth):
    xyz = truth[~in_shadow(truth)]
    return Cloud(xyz, np.full(xyz.shape, BRICK, np.uint8), np.full(len(xyz), 0.4, np.float32))


def fill(name, cloud, context=None, **options):
    method = METHODS[name]
    if method.library == "open3d":
        options["depth"] = 6
    return method.fill(cloud, method.options(**options), context or Context())


@pytest.mark.parametrize("name", NAMES)
def test_fills_a_shadow_on_the_wall_in_its_colour(name, wall, truth):
    patch = fill(name, wall)
    # Poisson's surface sways by about 5 cm across a hole of this size.
    tolerance = 0.1 if name == "poisson" else 0.05
    assert Reference(wall.xyz, truth, tolerance, True, in_shadow).score(patch.xyz).f > 90
    assert (patch.colour == BRICK).all()
    assert patch.intensity == pytest.approx(0.4, abs=1e-4)
    assert ((patch.confidence > 0) & (patch.confidence < 1)).all()
    assert cKDTree(wall.xyz).query(patch.xyz)[0].min() > 0.03


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("count", [2, 200])
def test_points_on_a_line_get_nothing(name, count):
    line = np.linspace(0, 5, count, dtype=np.float32)[:, None] * np.float32([1, 0, 0])
    assert len(fill(name, Cloud(line))) == 0


def test_hole_fill_keeps_to_its_size_limits(wall):
    assert not in_window(fill("hole-fill", wall).xyz).any()
    only_small = fill("hole-fill", wall, smallest_hole=0.1, largest_hole=2).xyz
    assert in_window(only_small).sum() > 250
    assert not in_shadow(only_small).any()


def test_the_users_marks_overrule_hole_fill(wall):
    everything = Mark("shadow", ((0, 0), (7, 0), (7, 4), (0, 4)))
    left = Mark("opening", ((0, 0), (4, 0), (4, 4), (0, 4)))
    added = fill("hole-fill", wall, Context(marks=(everything, left))).xyz
    assert in_window(added).sum() > 250
    assert not in_shadow(added).any()


def test_nothing_goes_where_the_scanner_saw_through(wall):
    context = Context(sight=lambda xyz: np.where(in_window(xyz), Sight.SEEN_THROUGH, Sight.UNKNOWN))
    assert in_window(fill("plane-fit", wall).xyz).any()
    assert not in_window(fill("plane-fit", wall, context).xyz).any()


def test_plane_fit_gives_each_gap_to_its_own_plane(wall):
    step = np.float32([0, 0.5, 0]) * (wall.xyz[:, :1] > 3.5)
    added = fill("plane-fit", wall.moved_to(wall.xyz + step)).xyz
    depth = added[:, 1] - 0.05 * added[:, 2]
    assert np.median(depth[in_shadow(added)]) == pytest.approx(0, abs=0.01)
    assert np.median(depth[in_window(added)]) == pytest.approx(0.5, abs=0.01)
