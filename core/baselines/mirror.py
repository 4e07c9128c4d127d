"""Mirroring: complete an object with its own reflections in the planes that its scan supports."""

from scanmend.core.baselines.options import MirrorOptions
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.objects.floor import without_floor
from scanmend.core.objects.mirroring import reflections
from scanmend.core.objects.symmetry import Evidence
from scanmend.core.objects.viewpoint import likely_views
from scanmend.core.patch import Patch

_FEWEST_POINTS = 100


def fill(cloud: Cloud, options: MirrorOptions, context: Context) -> Patch:
    if len(cloud) < _FEWEST_POINTS:
        return Patch.empty()
    context.progress(0.0, "Finding the scanner's side")
    detail = without_floor(cloud)
    if len(detail.shell.points) < _FEWEST_POINTS / 2:
        return Patch.empty()
    evidence = Evidence(detail.shell, likely_views(detail.shell))
    return reflections(detail, evidence, options.most_planes, context)
