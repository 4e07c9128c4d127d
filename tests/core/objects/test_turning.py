import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.objects.detail import Detail
from scanmend.core.objects.shell import Shell
from scanmend.core.objects.symmetry import Evidence
from scanmend.core.objects.turning import turns
from scanmend.core.objects.viewpoint import likely_views


def turned(cloud):
    shell = Shell.of(cloud.xyz)
    return turns(Detail(cloud, shell), Evidence(shell, likely_views(shell)))


def test_a_vase_is_carried_all_round_with_its_stripes(vase):
    xyz, radius = vase
    stripes = np.repeat(np.where(xyz[:, 2:] > 0.5, 200, 20), 3, axis=1).astype(np.uint8)
    patch = turned(Cloud(xyz.astype(np.float32), stripes))
    x, y, z = patch.xyz.T
    assert np.quantile(np.abs(np.hypot(x, y) - radius(z)), 0.99) < 0.01
    counts = np.histogram(np.arctan2(-y, -x), 8, (-1.8, 1.8))[0]
    assert counts.min() > 0.6 * len(xyz) * 0.45 / 2.44
    assert np.mean((patch.colour[:, 0] == 200) == (z > 0.5)) > 0.98


def test_a_cabinet_has_no_axis(scanned):
    assert not len(turned(scanned("cabinet")[0]))


def test_an_axis_that_explains_little_of_the_scan_is_trusted_less(vase):
    xyz = vase[0]
    board = np.random.default_rng(0).uniform((0.33, 0.3, 0), (0.33, 1.3, 1), (9000, 3))
    alone, beside = (turned(Cloud(each.astype("f4"))) for each in (xyz, np.vstack([xyz, board])))
    assert alone.confidence.min() > 0.95
    assert 0.3 < beside.confidence.max() < 0.85
