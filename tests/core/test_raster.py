import numpy as np

from scanmend.core.raster import ImageGrid, close_gaps, paint


def test_image_is_upright_and_shows_the_frontmost_point():
    xyz = np.array([[0.5, 0.2, 1.5], [0.6, -0.3, 1.4], [2.5, 0, 0.5], [9, 0, 0], [-0.1, 0, 1]])
    front = ImageGrid(left=0, top=2, pixel=1, rows=2, columns=3).front_points(xyz)
    assert front.tolist() == [[1, -1, -1], [-1, -1, 2]]
    assert paint(front, np.array([10, 11, 12]), 0).tolist() == [[11, 0, 0], [0, 0, 12]]


def test_grid_around_holds_every_point_within_half_a_pixel_of_a_centre():
    xyz = np.random.default_rng(0).uniform(-7, 3, (500, 3)).astype(np.float32)
    grid = ImageGrid.around(xyz, 0.13)
    centres = grid.centres(*np.divmod(grid.cells(xyz), grid.columns))
    assert np.abs(centres - xyz)[:, [0, 2]].max() <= 0.065


def test_gaps_between_points_close_and_a_hole_keeps_its_size():
    front = np.arange(400, dtype=np.int32).reshape(20, 20)
    front[5:11, 5:11] = front[15, 15] = -1
    closed = close_gaps(front, 1)
    assert (closed < 0).sum() == 36
    assert closed[15, 15] in (295, 314, 316, 335)
    assert (closed == front)[front >= 0].all()
