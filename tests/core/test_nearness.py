import numpy as np

from scanmend.core.nearness import piece_sizes, touching

ROW = np.array([[0.0, 0, 0], [1, 0, 0], [2, 0, 0], [9, 0, 0]])


def test_points_touch_within_reach_and_never_touch_nothing():
    assert touching(ROW, np.array([[0.4, 0, 0]]), 0.7).tolist() == [True, True, False, False]
    assert touching(ROW, ROW[:0], 99).tolist() == [False] * 4


def test_pieces_are_joined_by_short_steps():
    assert piece_sizes(ROW, 1.5).tolist() == [3, 3, 3, 1]
    assert not len(piece_sizes(ROW[:0], 1.5))
