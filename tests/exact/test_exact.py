import json
from fractions import Fraction

import pytest
from support.edits import edit_source

from rwverify.engines.exact import TooLargeError, exact
from rwverify.errors import InputError
from rwverify.learners import rom_dnf
from rwverify.reports import exact as report
from rwverify.terminal import render_text

# Computed by a separate implementation of each learner.
REFERENCE_MISTAKES = """
rom-dnf 2 0 2
rom-dnf 2 x1 13/5
rom-dnf 2 x1|x2 1
rom-dnf 2 x1x2 0
rom-dnf 3 0 3
rom-dnf 3 x1 4628849/1176120
rom-dnf 3 x1|x2 10818739/2135676
rom-dnf 3 x1|x2|x3 1822/551
rom-dnf 3 x1x2 981/319
rom-dnf 3 x1x2|x3 451433/238525
rom-dnf 3 x1x2x3 0
rom-dnf 4 0 4
rom-dnf 4 x1 2770535730477206782487535997/579261402564044777603532000
rom-dnf 4 x1|x2|x3 1085883326242447790357021/129398101569302795611200
rom-dnf 4 x1|x2|x3|x4 1204321/227695
rom-dnf 4 x1x2|x3x4 8490501557/2403258363
rom-dnf 4 x1x2x3 18668921421/5587225336
rom-dnf 4 x1x2x3|x4 901775310399497/395723643012897
rom-dnf 4 x1x2x3x4 0
ro-dnf 2 x1|x2 2
ro-dnf 2 x1&~x2 2
ro-dnf 2 ~x1 3
ro-dnf 3 x1|x2|x3 3
ro-dnf 3 ~x1x3|x2 41827285956281938786567/9512289796011383327100
ro-dnf 3 x1&~x2x3 3
ro-dnf 3 ~x1|~x2 22224104/3660525
"""
TOGGLE = "self.mode_b = not self.mode_b"
MODE_INIT = "self.mode_b = False"
FIRST_LINE = "terms = self.terms\n"


@pytest.fixture
def write_edited_learner(tmp_path):
    def write_source(*changes):
        (path := tmp_path / "edited.py").write_text(edit_source(rom_dnf, *changes))
        return path

    return write_source


class Memoriser:
    def __init__(self, n):
        self.ones = 0

    def predict(self, x):
        return self.ones >> int("".join(map(str, x)), 2) & 1

    def update(self, x, label):
        self.ones |= label << int("".join(map(str, x)), 2)


class RepeatSensitiveLearner(Memoriser):
    """A memoriser that makes one extra mistake if the second trial repeats the first point."""

    def __init__(self, n):
        super().__init__(n)
        self.points = ()

    def predict(self, x):
        return super().predict(x) ^ (self.points == (x,))

    def update(self, x, label):
        super().update(x, label)
        self.points = (x,) if self.points == () else None


@pytest.mark.parametrize("row", REFERENCE_MISTAKES.strip().splitlines())
def test_exact_matches_reference_fractions(row):
    learner, n, target, mistakes = row.split()
    result = exact(target, n=int(n), learner=learner)
    assert result.expected_mistakes.fraction == Fraction(mistakes)
    assert result.identification_probability.fraction == 1
    assert result.why_outside is None


def test_float_error_bound_encloses_exact_fraction():
    expected = exact("x1 x2 | x3 x4", n=5).expected_mistakes.fraction
    rounded = exact("x1 x2 | x3 x4", n=5, rational=False).expected_mistakes
    assert rounded.fraction is None
    assert abs(Fraction(rounded.value) - expected) <= rounded.error < 1e-9


def test_inequivalent_hypothesis_is_not_identification(write_edited_learner):
    untraceable = write_edited_learner((TOGGLE, f"for _ in [0]:\n                {TOGGLE}"))
    for learner in ("rom-dnf", untraceable):
        result = exact("1", n=3, learner=learner)
        assert result.expected_mistakes.fraction == 2
        assert result.identification_probability.fraction == 0
        assert "constant 1" in result.why_outside


def test_exact_analyses_learner_with_constant_mode(write_edited_learner):
    mode_a_result = exact("x1 | x2 | x3 | x4", learner=write_edited_learner((TOGGLE, "pass")))
    assert mode_a_result.expected_mistakes.fraction == Fraction(52019, 7345)
    mode_b_learner = write_edited_learner((TOGGLE, "pass"), (MODE_INIT, "self.mode_b = True"))
    mode_b_result = exact("x1", n=2, learner=mode_b_learner)
    assert mode_b_result.expected_mistakes is None
    assert mode_b_result.identification_probability.fraction == 0


@pytest.mark.parametrize(
    "edit",
    [
        (TOGGLE, "self.mode_b = not self.mode_b and i != 1"),
        ("return self.terms", "return self.terms.without_rows(only(1))"),
    ],
)
def test_symmetry_reduction_is_disabled_for_constant_variable_index(write_edited_learner, edit):
    assert exact("x1 | x2 | x3").symmetries == 6
    assert exact("x1 | x2 | x3", learner=write_edited_learner(edit)).symmetries == 1


def test_exact_ignores_write_only_counter(write_edited_learner):
    counter_edits = (
        (MODE_INIT, f"{MODE_INIT}; self.trials = 0"),
        (FIRST_LINE, f"self.trials += 1; {FIRST_LINE}"),
    )
    write_only = write_edited_learner(*counter_edits)
    assert exact("x1", n=2, learner=write_only).expected_mistakes.fraction == Fraction(13, 5)
    read_write = write_edited_learner(*counter_edits, (TOGGLE, "self.mode_b = self.trials < 0"))
    with pytest.raises(TooLargeError, match="counter `trials`"):
        exact("x1", n=2, learner=read_write)


@pytest.mark.parametrize("entry", [1, ("trial",)])
def test_exact_rejects_plain_learner_with_unbounded_state(entry):
    class AccumulatingLearner(Memoriser):
        def update(self, x, label):
            self.record = self.record + entry if hasattr(self, "record") else entry

    with pytest.raises(TooLargeError, match="may be infinite"):
        exact("x1", n=2, learner=AccumulatingLearner)


@pytest.mark.parametrize(
    ("walk", "stay_probability"), [("uniform", "1/4"), ("lazy", "1/2"), ("simple", "0")]
)
def test_expected_mistakes_depend_on_stay_probability(walk, stay_probability):
    result = exact("x1 x2", n=3, learner=RepeatSensitiveLearner, walk=walk)
    assert result.expected_mistakes.fraction == 2 + Fraction(stay_probability)


def test_start_point_is_parsed_with_x1_first():
    assert exact("x1", n=2, start="10").start == 1
    assert exact("x1 x2", start="11").expected_mistakes.fraction == 1


def test_report_shows_small_rvl_failure_probability():
    result = exact("x1 x2", learner="rvl")
    assert 0.99 < result.identification_probability.fraction < 1
    assert "below 1, by about" in render_text(report.render_summary(result))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 17}, "stops at 16"),
        ({"n": 5, "max_states": 100}, "more than 100 states"),
        ({"n": 3, "max_states": 5, "learner": Memoriser}, "more than 5 states"),
        ({"n": 3, "max_states": 0}, "from 1 to"),
        ({"n": 2, "start": "012"}, "give 2 bits"),
        ({"walk": "steered"}, "uniform, lazy, simple"),
        ({"learns": "cnf"}, "not a class"),
    ],
)
def test_exact_rejects_invalid_options(options, message):
    with pytest.raises(InputError, match=message):
        exact("x1", **options)


def test_command_matches_reference_on_benchmark_target(rwverify):
    run = rwverify("exact", "x1x2 | x3x4 | x5x6", "--json")
    report_json = json.loads(run.stdout)
    assert run.returncode == 0
    assert report_json["expected_mistakes"] == pytest.approx(7.76356, abs=5e-6)
    assert report_json["expected_mistakes_fraction"] is None
    assert report_json["expected_mistakes_error"] < 1e-9
    assert report_json["identification_probability"] == 1


def test_command_reports_target_outside_class(rwverify):
    report_json = json.loads(rwverify("exact", "x1 ~x2 | ~x1 x2", "--json").stdout)
    assert report_json["expected_mistakes"] is None
    assert report_json["in_class"] is False


def test_command_reports_learner_exception_with_line(rwverify, tmp_path):
    (tmp_path / "broken.py").write_text(
        "class Learner:\n"
        "    def __init__(self, n): print('hello')\n"
        "    def predict(self, x): return 1 // (1 - x[0])\n"
        "    def update(self, x, label): pass\n"
    )
    run = rwverify("exact", "x1", "--learner", "broken.py", "--json")
    assert (run.returncode, run.stdout) == (2, "")
    assert "broken.py, line 3: predict raises ZeroDivisionError" in run.stderr
