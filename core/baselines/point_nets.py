"""Completion by a network that predicts the whole cloud afresh (Chen et al. 2020, section 5)."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.spatial import cKDTree

from scanmend.core.baselines.normalise import evenly, pose_for
from scanmend.core.baselines.options import PointNetOptions
from scanmend.core.baselines.patching import as_patch, fill_grid, is_wall, spans_a_surface
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.limits import FEWEST_POINTS
from scanmend.core.nearness import surface_normals
from scanmend.core.nets.device import choose_device
from scanmend.core.nets.point_nets import GIVEN, POINT_NETS
from scanmend.core.nets.weights import load_network, shipped
from scanmend.core.objects.floor import without_floor
from scanmend.core.objects.surfels import Surfels
from scanmend.core.patch import Patch, Source
from scanmend.core.raster import close_gaps
from scanmend.core.spacing import typical_spacing

_MOST_POINTS = 1_000_000
_NEIGHBOURS = 10
_CLOSEST = 0.04
_REACH = 0.2
"""Both in radii of the scan: how near to it an object's new surface may be, and how far from it
the confidence halves."""


@torch.inference_mode()
def fill(cloud: Cloud, options: PointNetOptions, context: Context) -> Patch:
    if len(cloud) < FEWEST_POINTS or not spans_a_surface(cloud):
        return Patch.empty()
    device = choose_device(context.device)
    weights = Path(options.weights or shipped(options.network))
    network = load_network(POINT_NETS[options.network], weights, device)
    context.progress(0.0, "Predicting the whole shape")
    random, on_wall = np.random.default_rng(0), is_wall(cloud.xyz)
    given = evenly((cloud if on_wall else without_floor(cloud).cloud).xyz, GIVEN, random)
    pose = pose_for(given, on_wall, random)
    predicted = network(torch.from_numpy(pose.inward(given))[None].to(device))[-1]
    xyz = pose.outward(predicted[0].cpu().numpy())

    context.progress(0.4, "Keeping what the scan lacks")
    if options.upsample:
        xyz = upsampled(xyz, cloud.spacing)
    # The prediction covers the measured surface too, a little off it, and would double it.
    if on_wall:
        grid = fill_grid(cloud)
        is_gap = close_gaps(grid.front_points(cloud.xyz), 1) < 0
        xyz = xyz[np.append(is_gap, False)[grid.cells(xyz)]]
    closest = 0.0 if on_wall else _CLOSEST * pose.radius
    patch = as_patch(cloud, Cloud(xyz.astype(np.float32)), context, _REACH * pose.radius, closest)
    return replace(patch, source=np.full_like(patch.source, Source.GENERATED))


def upsampled(xyz: np.ndarray, step: float) -> np.ndarray:
    """A surface through sparse points, sampled at `step` or as finely as a million points allow."""
    reach = 1.25 * typical_spacing(xyz)
    step = max(step, reach * np.sqrt(np.pi * len(xyz) / _MOST_POINTS))
    surfels = Surfels(xyz, surface_normals(cKDTree(xyz), xyz, _NEIGHBOURS), reach)
    return surfels.cover(step, np.empty((len(xyz), 0)))[0]
