from itertools import islice

import numpy as np
import pytest

from rwverify.engines.learning import learn_from_recording
from rwverify.errors import InputError
from rwverify.formats import load_target
from rwverify.learners.ro_dnf import RoDnfL
from rwverify.online import teach
from rwverify.points import to_bits
from rwverify.walks import Walk


@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_learn_from_recording_matches_online_run(dtype):
    target = load_target("x1 ~x2 | x4", n=5).concept
    walk = list(islice(Walk.LAZY.points(5, seed=3, start=9), 1000))
    points = np.array([to_bits(point, 5) for point in walk], dtype)
    result = learn_from_recording(points, list(map(target, walk)), learner="ro-dnf")
    mistake_rows = [
        row for row, trial in enumerate(teach(RoDnfL(5), target, walk)) if trial.mistake
    ]
    assert (result.trials, result.mistakes) == (1000, len(mistake_rows))
    assert (result.last_mistaken_row, result.hypothesis) == (mistake_rows[-1], target)


def test_learn_from_recording_accepts_single_row():
    assert str(learn_from_recording([[0, 1]], [1]).hypothesis) == "1"


@pytest.mark.parametrize(
    ("points", "labels", "message"),
    [
        ([[0, 0], [0, 1], [1, 0]], [0, 0, 0], r"row 2 of points .* 2 bits \(x1, x2\)"),
        ([[0, 0], [0, 0]], [0, 1], "row 1 repeats the point"),
        ([[0, 0], [0, 2]], [0, 0], "row 1 of points contains 2"),
        ([[0, 0], [0, 1]], [0, float("nan")], "row 1 of labels contains nan"),
        ([["0", "1"]], [0], "row 0 of points contains '0'"),
        ([[0, 0], [0]], [0, 0], "differ in length"),
        ([0, 1], [0, 1], r"shape \(2,\)"),
        ([[0, 0]], [0, 1], "1 points but 2 labels"),
        (np.zeros((0, 3)), [], "not empty"),
    ],
)
def test_learn_from_recording_rejects_invalid_arrays(points, labels, message):
    with pytest.raises(InputError, match=message):
        learn_from_recording(points, labels)
