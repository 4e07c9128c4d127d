"""The spcnet method: measured detail where symmetry vouches for it, and the network's surface."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree
from threadpoolctl import ThreadpoolController

from scanmend.core.baselines.options import MirrorOptions
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.errors import RepairError
from scanmend.core.nearness import touching, tree_of
from scanmend.core.nets.device import sparing_a_core
from scanmend.core.objects.confidence import carried_confidence, surface_confidence
from scanmend.core.objects.detail import Detail, Layers
from scanmend.core.objects.floor import without_floor
from scanmend.core.objects.guesses import Guesses
from scanmend.core.objects.mirroring import reflections
from scanmend.core.objects.options import SpcNetOptions
from scanmend.core.objects.ridge import STEP, find_ridge
from scanmend.core.objects.shell import Shell
from scanmend.core.objects.surfels import Surfels
from scanmend.core.objects.symmetry import Evidence
from scanmend.core.objects.turning import turns
from scanmend.core.objects.viewpoint import likely_views
from scanmend.core.patch import Patch, Source
from scanmend.core.progress import silent
from scanmend.core.voxels import one_per_voxel

_FEWEST_SPOTS = 24
_TRUSTED = 0.5
"""The confidence from which carried detail takes the place of the network's surface."""
_MOST_EMPTINESS = 0.75
_SAME_SURFACE = 1.2
"""In steps of the shell: the network's surface this close to another one only doubles it."""
_SAME_AS_CARRIED = 3.5
_MOST_GROWTH = 5
"""Added points for each measured one, which bounds the work where a scan is dense in one spot."""
_LENDERS = 12
_MOST_LENDERS = 100_000


# NumPy's products here are all thin: its idle threads would only spin on the cores that we need.
@ThreadpoolController().wrap(limits={"libscipy_openblas": 1})
def fill(cloud: Cloud, options: SpcNetOptions, context: Context) -> Patch:
    context.progress(0.0, "Completing the shape")
    detail = _detail(cloud, options)
    # The search for symmetry needs nothing from the network, so they run side by side.
    with ThreadPoolExecutor(2) as beside, sparing_a_core():
        beside.submit(detail.prepare)
        search = beside.submit(_symmetry, detail, options, replace(context, progress=silent))
        guesses = Guesses.of(detail.shell, options, context.device)
        surfels = find_ridge(guesses.middle())
        context.progress(0.4, "Searching for symmetry")
        evidence, copies = search.result()
    context.progress(0.7, "Laying the surface")
    carried = _carried(copies, evidence, guesses)
    patch = Patch.join([carried, _generated(detail, surfels, carried, evidence, guesses)])
    return patch.select(context.allows(patch.xyz))


def stages(cloud: Cloud, options: SpcNetOptions, context: Context) -> list[np.ndarray]:
    """Four (M, 3) arrays from coarse to fine: the steps of the guess most like the others."""
    context.progress(0.0, "Completing the shape")
    shell = _detail(cloud, options).shell
    guesses = Guesses.of(shell, options, context.device)
    best = guesses.ranking()[0]
    return [shell.outward(stage[best]) for stage in guesses.stages]


def _detail(cloud: Cloud, options: SpcNetOptions) -> Detail:
    detail = without_floor(cloud) if options.floor else Detail(cloud, Shell.of(cloud.xyz))
    if len(detail.shell.points) < _FEWEST_SPOTS:
        raise RepairError("the scan has too few distinct points to show a shape; scan it closer")
    return detail


def _symmetry(
    detail: Detail, options: SpcNetOptions, context: Context
) -> tuple[Evidence, list[Patch]]:
    """What the scanner saw of space, and the measured points turned round an axis or mirrored."""
    evidence = Evidence(detail.shell, likely_views(detail.shell))
    if not options.symmetry:
        return evidence, []
    planes = MirrorOptions().most_planes
    return evidence, [turns(detail, evidence), reflections(detail, evidence, planes, context)]


def _carried(copies: list[Patch], evidence: Evidence, guesses: Guesses) -> Patch:
    """The copied points that the network does not gainsay. The likeliest copy is laid first."""
    shell, laid = evidence.shell, list[Patch]()
    judged = [_judged(copy, evidence, guesses) for copy in copies if len(copy)]
    for patch in sorted(judged, key=lambda each: -each.confidence.mean()):
        patch = patch.select(patch.confidence >= _TRUSTED)
        for earlier in laid:
            there = shell.inward(earlier.xyz)
            there = there[one_per_voxel(there, shell.step / 2)]
            reach = _SAME_AS_CARRIED * shell.step
            patch = patch.select(~touching(shell.inward(patch.xyz), there, reach))
        laid.append(patch)
    return Patch.join(laid)


def _judged(copy: Patch, evidence: Evidence, guesses: Guesses) -> Patch:
    points = evidence.shell.inward(copy.xyz)
    rows = one_per_voxel(points, evidence.shell.step)
    confidence = carried_confidence(points[rows], guesses, evidence, copy.confidence[rows])
    spots = cKDTree(points[rows])
    confidence = confidence[spots.query(spots.data, range(1, min(30, spots.n) + 1))[1]].mean(1)
    confidence = confidence[spots.query(points, workers=-1)[1]]
    return replace(copy, confidence=confidence.astype(np.float32))


def _generated(
    detail: Detail, surfels: Surfels, carried: Patch, evidence: Evidence, guesses: Guesses
) -> Patch:
    """The network's surface, where neither the scan nor its carried detail has one."""
    cloud, shell, spacing = detail.cloud, detail.shell, detail.spacing
    copied = shell.inward(carried.xyz)
    surfels = surfels.select(evidence.emptiness(surfels.points) < _MOST_EMPTINESS)
    # A scan made all round shows both faces of a thin part, so nothing is missing just behind one.
    doubling = _SAME_SURFACE if evidence.oriented else _SAME_AS_CARRIED
    for tree, steps in (detail.tree, doubling), (tree_of(copied), _SAME_AS_CARRIED):
        lacking = Layers(tree, max(spacing, 0.7 * STEP), steps * shell.step).lacks
        surfels = surfels.select(lacking(surfels.points, surfels.normals))
    surfels = surfels.without_crumbs()
    if not len(surfels):
        return Patch.empty()

    spacing = max(spacing, STEP * np.sqrt(len(surfels) / (_MOST_GROWTH * len(cloud) + 1e5)))
    known = Cloud(detail.points, cloud.colour, cloud.intensity)
    lenders = known.select(slice(0, None, len(known) // _MOST_LENDERS + 1))
    twins = Cloud(copied, carried.colour, carried.intensity)
    looks = _looks(Cloud.join([each for each in (lenders, twins) if len(each)]), surfels)
    confidence = surface_confidence(surfels.points, guesses, evidence)
    points, values = surfels.cover(spacing, np.column_stack([confidence, looks]))
    colour = None if cloud.colour is None else values[:, 1:4].round().astype(np.uint8)
    intensity = None if cloud.intensity is None else values[:, 4]
    return Patch.of(shell.outward(points), values[:, 0], Source.GENERATED, colour, intensity)


def _looks(known: Cloud, surfels: Surfels) -> np.ndarray:
    """(S, 4) colour and intensity, from the nearest known points; 0 for what the scan lacks."""
    known = known.select(one_per_voxel(known.xyz, STEP))
    ranks = range(1, min(_LENDERS, len(known)) + 1)
    lenders = cKDTree(known.xyz).query(surfels.points, ranks, eps=0.1)[1]
    looks = np.zeros((len(surfels), 4))
    if known.colour is not None:
        looks[:, :3] = np.median(known.colour[lenders], axis=1)
    if known.intensity is not None:
        looks[:, 3] = np.median(known.intensity[lenders], axis=1)
    return looks
