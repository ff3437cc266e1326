import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import kstest, qmc

from numeric import normals
from numeric.normals import KeptSobolPiece, SobolPiece, sobol_pieces


def points(*pieces):
    return ndtr(np.concatenate([block for piece in pieces for block in piece.blocks()]))


def test_without_the_scramble_the_points_are_those_of_scipy(monkeypatch):
    monkeypatch.setattr(normals, "_scrambled", lambda rows, _: (rows, np.zeros(40, np.uint64)))
    pieces = list(sobol_pieces(40, 2**12, 1, (0,)))
    ours, theirs = points(*pieces), qmc.Sobol(40, scramble=False).random_base2(12)
    assert len(pieces) > 1
    np.testing.assert_allclose(
        ours[ours[:, 0].argsort()], theirs[theirs[:, 0].argsort()], atol=1e-12
    )


@pytest.mark.parametrize(
    "pieces", [list(sobol_pieces(2, 2**10, 2, (1,))), [KeptSobolPiece(2, 2**10, 2, (1,))]]
)
def test_each_scramble_has_one_point_in_every_box(pieces):
    first, second = points(*pieces).reshape(2, 2**10, 2)
    assert not np.isin(first, second).any()
    for scramble in (first, second):
        for digits in range(11):
            boxes = np.floor(scramble * [2**digits, 2 ** (10 - digits)])
            assert len(np.unique(boxes, axis=0)) == 2**10


def test_a_point_is_uniform_and_so_is_its_neighbour_within_the_other_half():
    directions = normals._directions(1, 1)
    pairs = np.array([points(SobolPiece(directions, (0, run), 0, 2))[:, 0] for run in range(500)])
    assert kstest(pairs[:, 0], "uniform").pvalue > 1e-3
    # A shift alone would leave the two exactly 1/2 apart.
    assert kstest(2 * (pairs[:, 0] - pairs[:, 1]) % 1, "uniform").pvalue > 1e-3
