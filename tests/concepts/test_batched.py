import numpy as np
from hypothesis import example, given
from support.formulas import draw_dnf

from rwverify.concepts.batched import BatchedFormula
from rwverify.concepts.dnf import Dnf, Term
from rwverify.points import to_bits

POINTS = np.array([to_bits(point, 4) for point in range(16)], np.uint8).T


@given(draw_dnf(4))
@example(Dnf(4, ()))
@example(Dnf(4, (Term(0),)))
def test_batched_labels_match_pointwise_labels_for_any_batch_size(dnf):
    expected, batched = np.array([dnf(point) for point in range(16)]), BatchedFormula(dnf)
    assert np.array_equal(batched.labels(POINTS[:, :13]), expected[:13])
    assert np.array_equal(batched.labels(np.tile(POINTS, 70_000)), np.tile(expected, 70_000))
