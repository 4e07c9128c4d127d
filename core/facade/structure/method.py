"""The structure method's steps, in order."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context, Sight
from scanmend.core.facade import images
from scanmend.core.facade.grid import Grid, fill_by_tiles, pixel_for
from scanmend.core.facade.options import StructureOptions
from scanmend.core.facade.raster import Raster
from scanmend.core.facade.structure.briefing import Briefing
from scanmend.core.facade.structure.columns import Columns
from scanmend.core.facade.structure.continuations import Continuations
from scanmend.core.facade.structure.known import KnownWall
from scanmend.core.facade.structure.points import make_points
from scanmend.core.facade.structure.probes import Probes, choose_probes, propose_probes
from scanmend.core.facade.structure.shifts import propose_shifts
from scanmend.core.facade.structure.votes import collect_votes
from scanmend.core.facade.verdicts import marked, overruled, verdicts
from scanmend.core.nets.device import choose_device, in_half_precision
from scanmend.core.nets.structure import Judge, StructureNetworks
from scanmend.core.nets.weights import load_network, shipped
from scanmend.core.patch import Patch

_LOWEST_CONFIDENCE = 0.2
_JUDGES_VIEW = 64
"""Pixels around the region whose votes still bear on it."""
_PROBES_AT_ONCE = 16_384
_LEAST_FILL_OF_A_MARK = 0.15


def fill(wall: Cloud, options: StructureOptions, context: Context) -> Patch:
    fill_tile = partial(_fill_tile, options)
    return fill_by_tiles(wall, options.pixel or pixel_for(wall), context, fill_tile)


@torch.inference_mode()
def _fill_tile(options: StructureOptions, cloud: Cloud, grid: Grid, context: Context) -> Patch:
    device = choose_device(context.device)
    networks = load_network(
        StructureNetworks, Path(options.weights or shipped("structure")), device
    )
    context.progress(0.0, "Telling shadows from openings")
    raster = Raster.of(cloud, grid, device)
    said = verdicts(raster, context)
    wall = KnownWall.of(raster, networks.finder)
    wall = replace(wall, shadow=overruled(wall.shadow, said))
    region = context.region or grid.box
    in_view = torch.from_numpy(grid.mask_of(region, _JUDGES_VIEW)).to(device)
    pixels = (wall.open_to_repair & in_view).flatten().nonzero()[:, 0]
    if not len(pixels):
        return Patch.empty()

    context.progress(0.2, "Finding where the facade repeats")
    shifts = propose_shifts(wall, options.repeats, options.mirrors)
    votes = collect_votes(wall, shifts, pixels, networks.chooser)
    briefing = Briefing(wall, votes, Continuations.of(wall, pixels))

    context.progress(0.6, "Weighing the evidence")
    image = briefing.image()
    with in_half_precision(image):
        logits, overview = (each[0].float() for each in networks.judge.look(image[None]))
    is_hidden = overruled(logits.sigmoid(), said).masked_fill(raster.occupied, 0) > 0.5
    is_wanted = wall.worth_filling(is_hidden)
    is_wanted &= torch.from_numpy(grid.mask_of(region)).to(device)
    columns = Columns(cloud, raster)
    probes = propose_probes(raster, columns, votes, briefing.onward)
    probes = probes[images.take(is_wanted, pixels[probes.gap])]
    if not len(probes):
        return Patch.empty()
    confidence, nudge = _weigh(networks.judge, briefing, image, overview, probes)
    confidence = _doubted_where_afloat(confidence, pixels[probes.gap], raster)
    confidence = _insisted(confidence, pixels[probes.gap], said, grid, context)

    context.progress(0.85, "Placing points")
    chosen = choose_probes(probes, confidence, _LOWEST_CONFIDENCE)
    probes = replace(probes, depth=probes.depth + nudge)[chosen]
    return make_points(cloud, wall, columns, votes, probes, confidence[chosen])


def _weigh(
    judge: Judge, briefing: Briefing, image: Tensor, overview: Tensor, probes: Probes
) -> tuple[Tensor, Tensor]:
    """Each probe's confidence, and its correction in depth."""
    results, overview = [], overview.contiguous()
    for start in range(0, len(probes), _PROBES_AT_ONCE):
        some = probes[start : start + _PROBES_AT_ONCE]
        pixel = briefing.votes.pixels[some.gap]
        context, own = (images.take(each, pixel).T for each in (overview, image))
        about = briefing.about(some)
        with in_half_precision(about):
            results.append(judge.weigh(context, own, about))
    logit, nudge = map(torch.cat, zip(*results, strict=True))
    return logit.sigmoid(), nudge


def _doubted_where_afloat(confidence: Tensor, pixel: Tensor, raster: Raster) -> Tensor:
    """Masonry does not float: a piece that nothing joins to the measured wall is unlikely."""
    is_likely = torch.zeros_like(raster.occupied)
    is_likely.view(-1)[pixel[confidence > 0.5]] = True
    is_afloat = is_likely & ~images.joined_to(raster.surface, is_likely)
    return confidence * (1 - 0.5 * images.take(is_afloat, pixel))


def _insisted(
    confidence: Tensor, pixel: Tensor, said: Tensor, grid: Grid, context: Context
) -> Tensor:
    """A shadow marked over a tree keeps the windows behind it. But where the evidence would leave
    a mark all but empty, the user is saying that there is a surface: given that, which depth?"""
    for mark in context.marks:
        under = torch.from_numpy(marked(grid, mark)).to(said.device) & (said == Sight.HIDDEN)
        rows = images.take(under, pixel).nonzero()[:, 0]
        if mark.verdict == "shadow" and len(rows):
            gaps, gap = pixel[rows].unique(return_inverse=True)
            blank = confidence.new_zeros(len(gaps))
            best = blank.scatter_reduce(0, gap, confidence[rows], "amax")
            if (best > 0.5).float().mean() < _LEAST_FILL_OF_A_MARK:
                given = confidence[rows] / blank.index_add(0, gap, confidence[rows])[gap]
                is_best = confidence[rows] == best[gap]
                confidence = confidence.index_put((rows,), given.clamp(0.5, 0.9) * is_best)
    return confidence
