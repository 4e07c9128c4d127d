"""From chosen spots to points: the source's own where it is a copy, at the density around them."""

import numpy as np
import torch
from torch import Tensor

from scanmend.core.cloud import Cloud
from scanmend.core.facade import images
from scanmend.core.facade.raster import bell, point_looks, split_looks
from scanmend.core.facade.structure.columns import Columns
from scanmend.core.facade.structure.known import KnownWall
from scanmend.core.facade.structure.probes import Kind, Probes
from scanmend.core.facade.structure.votes import Votes
from scanmend.core.nearness import nearest_within
from scanmend.core.patch import Patch, Source

_HALF_LAYER = 0.65
_MOST_SHARE = 1.5
_LEAST_DENSITY = 0.7
"""Points a pixel: fewer would leave parts of the surface a whole pixel from any point."""
_CLEARANCE = 0.9
"""From a measured point, in spacings."""
# Steps of the plastic-number sequence, whose first n points spread evenly for any n.
_EVEN_STEPS = (0.7548777, 0.5698403)


def make_points(
    cloud: Cloud,
    wall: KnownWall,
    columns: Columns,
    votes: Votes,
    probes: Probes,
    confidence: Tensor,
) -> Patch:
    raster, grid = wall.raster, wall.raster.grid
    pixel = votes.pixels[probes.gap]
    near, far = probes.source_depth - _HALF_LAYER, probes.source_depth + _HALF_LAYER
    start, available = columns.between(probes.source, near, far)
    wanted = images.take(wall.density, pixel)
    usual = images.take(wall.density_where_occupied, probes.source)
    share = torch.where(probes.is_copy, (available / usual).clamp(max=_MOST_SHARE), 1)
    dither = (pixel % grid.columns * _EVEN_STEPS[0] + pixel // grid.columns * _EVEN_STEPS[1]) % 1
    count = ((wanted * share).clamp(min=_LEAST_DENSITY) + dither).long()
    # A measured pixel is topped up only where it is short by more than chance.
    has = images.take(raster.count, pixel)
    count *= (has == 0) | (has < wanted - 1.5 * wanted.sqrt())

    # One row a point from here on. A copy takes evenly many of the source's points; the rest, and
    # all of a probe that is no copy, are spread over the pixel.
    probe = torch.repeat_interleave(count)
    rank = torch.arange(len(probe), device=probe.device) - (count.cumsum(0) - count)[probe]
    have, pixel = available[probe], pixel[probe]
    is_copy = probes.is_copy[probe] & (rank < have)
    pick = (rank + dither[probe]) * (have / count[probe]).clamp(min=1)
    place = (start[probe] + pick.long() % have.clamp(min=1)).clamp(max=len(cloud) - 1)
    row = columns.rows[place].cpu().numpy()

    source_centres = grid.centres(probes.source[probe].cpu().numpy(), np.zeros(len(row)))
    copied = torch.from_numpy(cloud.xyz[row] - source_centres).to(probe.device) / grid.pixel
    shifts = votes.shifts[votes.shift[votes.cell[probes.gap], probes.voter]]
    across = [
        (_noise(pixel, axis + 1) + rank * step) % 1 - 0.5 for axis, step in enumerate(_EVEN_STEPS)
    ]
    is_alone = count[probe] == 1
    x = torch.where(
        is_copy, copied[:, 0] * shifts.direction[probe], across[0] * (1 - 0.5 * is_alone)
    )
    z = torch.where(is_copy, copied[:, 2], across[1] * (1 - 0.5 * is_alone))
    detail = (copied[:, 1] - probes.source_depth[probe]) * (is_copy & ~is_alone)
    offset = torch.stack([x, probes.depth[probe] + detail, z], 1).cpu().numpy() * grid.pixel
    xyz = grid.centres(pixel.cpu().numpy(), np.zeros(len(row))) + offset

    looks = _blended_looks(wall, votes, probes)[:, probe]
    grain = torch.from_numpy(point_looks(cloud.select(row))).to(looks.device)
    grain -= images.take(raster.looks, probes.source[probe])
    looks += grain * ((have > 0) & (~is_alone | (probes.kind[probe] == Kind.LAYER)))
    colour, intensity = split_looks(looks.cpu().numpy(), cloud)

    source = torch.where(shifts.direction < 0, Source.MIRRORED, Source.REPEATED)
    source[shifts.is_short | ~probes.is_copy] = Source.CONTINUED
    source[probes.kind == Kind.PLANE] = Source.GENERATED
    belief, origin = (each[probe].cpu().numpy() for each in (confidence, source))
    patch = Patch.of(xyz, belief, origin, colour, intensity)
    clearance = _CLEARANCE * grid.pixel * wanted[probe].clamp(min=1).rsqrt()
    return patch.select(_is_clear(cloud, wall, xyz, pixel, clearance.cpu().numpy()))


def _noise(pixel: Tensor, stream: int) -> Tensor:
    """From 0 to 1, and the same for a pixel on every run and device."""
    mixed = (pixel + 7919 * stream) * 2_654_435_761 % (1 << 31)
    return (mixed ^ mixed >> 13) * 1_274_126_177 % (1 << 31) // (1 << 15) / 65536


def _blended_looks(wall: KnownWall, votes: Votes, probes: Probes) -> Tensor:
    """(looks, probes): the mean of the voters for each, matched to the light around the gap."""
    raster = wall.raster
    if not len(raster.looks):
        return raster.looks.new_zeros(0, len(probes))
    gap, pixel = probes.gap, votes.pixels[probes.gap]
    leader = votes.depth[gap, probes.voter]
    front = torch.where(probes.kind == Kind.LAYER, leader, probes.depth)
    solid, depth, source = (
        images.rows_of(each, gap) for each in (votes.solid, votes.depth, votes.source)
    )
    weight = solid * bell(depth - front[:, None], 0.8)
    voted = images.rows_of(raster.looks.flatten(1).T.contiguous(), source)
    voted += images.rows_of(votes.offsets, votes.cell[gap])
    around = images.spread(raster.looks, raster.occupied * bell(raster.relief, 1.5), 2)
    unvoted = torch.lerp(images.take(raster.looks, probes.source), images.take(around, pixel), 0.5)
    looks = (torch.einsum("pvl,pv->lp", voted, weight) + 0.03 * unvoted) / (weight.sum(1) + 0.03)

    # On the measured rim the answer is known: carry what is left of the error inwards.
    on_rim = images.take(raster.occupied, pixel) * bell(
        probes.depth - images.take(raster.depth, pixel), 0.8
    )
    error = images.take(raster.looks, pixel) - looks
    # A large error is another material, such as a blind for a pane, and says nothing of the light.
    contrast = raster.looks[:, raster.occupied].std(1, correction=0, keepdim=True) + 1e-9
    on_rim *= bell((error / contrast).abs().mean(0), 1.0)
    error *= on_rim
    painted = looks.new_zeros(len(looks) + 1, raster.depth.numel())
    painted = painted.index_add(1, pixel, torch.cat([error, on_rim[None]])).view(
        -1, *raster.grid.shape
    )
    weights = painted[-1] + 0.004
    return looks + images.take(images.spread(painted[:-1] / weights, weights, 2), pixel)


def _is_clear(
    cloud: Cloud, wall: KnownWall, xyz: np.ndarray, pixel: Tensor, clearance: np.ndarray
) -> np.ndarray:
    """Which added points are not where a measured one already is."""
    raster = wall.raster
    is_near = (images.take(raster.distance, pixel) < 1.5).cpu().numpy()
    touched = torch.zeros_like(raster.occupied)
    touched.view(-1)[pixel] = True
    beside = images.take(images.dilate(touched), raster.point_pixel).cpu().numpy()
    distance = np.full(len(xyz), np.inf)
    distance[is_near] = nearest_within(xyz[is_near], cloud.xyz[beside], raster.grid.pixel)[0]
    return distance > clearance
