"""Hole filling for the large holes, then Poisson reconstruction for the rest."""

from dataclasses import replace

import numpy as np

from scanmend.core.baselines.hole_fill import cover_holes
from scanmend.core.baselines.options import HybridOptions
from scanmend.core.baselines.poisson import rebuild
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.patch import Patch
from scanmend.core.progress import portion


def fill(cloud: Cloud, options: HybridOptions, context: Context) -> Patch:
    first = replace(context, progress=portion(context.progress, 0, 0.2))
    second = replace(context, progress=portion(context.progress, 0.2, 1))
    covered = np.vstack([cloud.xyz, cover_holes(cloud, options, first).xyz])
    return rebuild(cloud, covered, options, second)
