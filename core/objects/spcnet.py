"""The spcnet method: measured detail where symmetry vouches for it, and the network's surface."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.baselines.mirror import Surface, reflections
from scanmend.core.baselines.options import MirrorOptions
from scanmend.core.baselines.patching import allowed
from scanmend.core.baselines.shell import Shell
from scanmend.core.baselines.symmetry import Evidence
from scanmend.core.baselines.viewpoint import likely_views
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.errors import RepairError
from scanmend.core.objects.confidence import carried_confidence, surface_confidence
from scanmend.core.objects.floor import without_floor
from scanmend.core.objects.guesses import Guesses
from scanmend.core.objects.options import SpcNetOptions
from scanmend.core.objects.ridge import STEP, find_ridge
from scanmend.core.objects.surfels import Surfels
from scanmend.core.objects.turning import turns
from scanmend.core.patch import Patch, Source
from scanmend.core.progress import portion
from scanmend.core.site.guard import touching
from scanmend.core.spacing import typical_spacing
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


def fill(cloud: Cloud, options: SpcNetOptions, context: Context) -> Patch:
    cloud, shell, guesses = _guess(cloud, options, context)
    context.progress(0.25, "Finding the scanner's side")
    evidence = Evidence(shell, likely_views(shell))
    carried = Patch.empty()
    if options.symmetry:
        step = replace(context, progress=portion(context.progress, 0.3, 0.75))
        carried = _carried(cloud, evidence, guesses, step)
    context.progress(0.75, "Laying the surface")
    patch = Patch.join([carried, _generated(cloud, carried, evidence, guesses)])
    return patch.select(allowed(patch.xyz, context))


def stages(cloud: Cloud, options: SpcNetOptions, context: Context) -> list[np.ndarray]:
    """Four (M, 3) arrays from coarse to fine: the steps of the guess most like the others."""
    _, shell, guesses = _guess(cloud, options, context)
    best = guesses.ranking()[0]
    return [shell.outward(stage[best]) for stage in guesses.stages]


def _guess(cloud: Cloud, options: SpcNetOptions, context: Context) -> tuple[Cloud, Shell, Guesses]:
    context.progress(0.0, "Completing the shape")
    if options.floor:
        cloud = without_floor(cloud)
    shell = Shell.of(cloud.xyz)
    if len(shell.points) < _FEWEST_SPOTS:
        raise RepairError("the scan has too few distinct points to show a shape; scan it closer")
    return cloud, shell, Guesses.of(shell, options, context.device)


def _carried(cloud: Cloud, evidence: Evidence, guesses: Guesses, context: Context) -> Patch:
    """Measured points turned round an axis or mirrored, where the network does not gainsay it."""
    shell, patches = evidence.shell, list[Patch]()
    for patch in turns(cloud, evidence), reflections(cloud, evidence, MirrorOptions(), context):
        if not len(patch):
            continue
        points = shell.inward(patch.xyz)
        rows = one_per_voxel(points, shell.step)
        confidence = carried_confidence(points[rows], guesses, evidence, patch.confidence[rows])
        around = cKDTree(points[rows]).query(points[rows], range(1, min(30, len(rows)) + 1))[1]
        confidence = confidence[around].mean(1)
        for earlier in patches:
            laid = shell.inward(earlier.xyz)
            confidence *= ~touching(points[rows], laid, _SAME_AS_CARRIED * shell.step)
        confidence = confidence[cKDTree(points[rows]).query(points, workers=-1)[1]]
        patch = replace(patch, confidence=confidence.astype(np.float32))
        patches.append(patch.select(confidence >= _TRUSTED))
    return Patch.join(patches)


def _generated(cloud: Cloud, carried: Patch, evidence: Evidence, guesses: Guesses) -> Patch:
    """The network's surface, where neither the scan nor its carried detail has one."""
    shell = evidence.shell
    measured, copied = shell.inward(cloud.xyz), shell.inward(carried.xyz)
    surfels = find_ridge(guesses.middle())
    surfels = surfels.select(evidence.emptiness(surfels.points) < _MOST_EMPTINESS)
    # A scan made all round shows both faces of a thin part, so nothing is missing just behind one.
    doubling = _SAME_SURFACE if evidence.oriented else _SAME_AS_CARRIED
    layers = (measured, doubling * shell.step), (copied, _SAME_AS_CARRIED * shell.step)
    spacing = typical_spacing(measured)
    for points, depth in layers:
        lacking = Surface(points, max(spacing, 0.7 * STEP), depth).lacks
        surfels = surfels.select(lacking(surfels.points, surfels.normals))
    surfels = surfels.without_crumbs()
    if not len(surfels):
        return Patch.empty()

    spacing = max(spacing, STEP * np.sqrt(len(surfels) / (_MOST_GROWTH * len(cloud) + 1e5)))
    known = cloud.moved_to(measured), Cloud(copied, carried.colour, carried.intensity)
    looks = _looks(Cloud.join([each for each in known if len(each)]), surfels)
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
