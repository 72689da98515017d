import inspect
import json
import subprocess
import sys
from itertools import islice
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rwverify.concepts.junta import Junta, sample_junta
from rwverify.concepts.read_once import sample_monotone_target
from rwverify.engines.induction.proofs import proofs_of
from rwverify.engines.learning import learn, session
from rwverify.engines.learning.formulas import compute_cover
from rwverify.errors import InputError
from rwverify.learners import rom_dnf
from rwverify.learners.rvl import Rvl
from rwverify.online import teach
from rwverify.walks import Walk

seeds = st.integers(0, 2**32)
PAIRS = " | ".join(f"x{k} x{k + 1}" for k in range(1, 120, 2))


class Memoriser:
    def __init__(self, n):
        self.ones = frozenset()

    def predict(self, x):
        return int(x in self.ones)

    def update(self, x, label):
        if label and x not in self.ones:
            self.ones |= {x}


class CountingLearner(Memoriser):
    trials = 0

    def update(self, x, label):
        super().update(x, label)
        self.trials += 1


class LateFaultLearner(Memoriser):
    """A learner that predicts 0 for about 5,000 trials, and 1 afterwards."""

    trials = 0

    def predict(self, x):
        return int(self.trials > 5000)

    def update(self, x, label):
        self.trials += 1


def find_identification_trial(online, target, seed, is_identified):
    """Return the number of the first trial after which `is_identified` holds, and the mistakes."""
    mistakes, points = 0, Walk.UNIFORM.points(target.n, seed=seed)
    for trial_number, trial in enumerate(islice(teach(online, target, points), 10**5), start=1):
        mistakes += trial.mistake
        if is_identified(online):
            return trial_number, mistakes
    raise AssertionError("is_identified is false after 100,000 trials")


def are_equivalent(first, second):
    return all(first(point) == second(point) for point in range(1 << first.n))


@given(n=st.integers(1, 6), seed=seeds, compiled=st.booleans())
def test_rom_dnf_reports_exact_identification_trial(n, seed, compiled):
    target, proofs = sample_monotone_target(n, Random(seed)), proofs_of(rom_dnf.RomDnfL)
    run = learn(target, learner="rom-dnf", seed=seed, compiled=compiled)
    expected = find_identification_trial(
        rom_dnf.RomDnfL(n), target, seed, lambda online: proofs.is_identified(online, target)
    )
    assert (run.trials, run.mistakes) == expected
    assert run.identified and are_equivalent(run.hypothesis, target)


@given(n=st.integers(3, 6), k=st.integers(0, 3), seed=seeds, compiled=st.booleans())
def test_rvl_reports_exact_identification_trial(n, k, seed, compiled):
    target = sample_junta(n, k, Random(seed))
    run = learn(target, learner="rvl", seed=seed, compiled=compiled)
    expected = find_identification_trial(
        Rvl(n), target, seed, lambda online: are_equivalent(online.hypothesis(), target)
    )
    assert (run.trials, run.mistakes) == expected
    assert are_equivalent(run.hypothesis, target) and run.relevant == target.relevant


def test_identification_can_follow_last_mistake():
    class LatentMistakeLearner(Memoriser):
        """A learner that mispredicts 111 until it has seen 100, which a walk may reach first."""

        is_ready = False

        def predict(self, x):
            return int(x == (1, 1, 1) and not self.is_ready)

        def update(self, x, label):
            self.is_ready |= x == (1, 0, 0)

    late_identification_count = 0
    for seed in range(8):
        target = Junta(3, (), 0)
        run = learn(target, learner=LatentMistakeLearner, seed=seed)
        expected = find_identification_trial(
            LatentMistakeLearner(3), target, seed, lambda online: online.is_ready
        )
        assert (run.trials, run.mistakes) == expected
        late_identification_count += not run.mistakes and run.trials > 2
    assert late_identification_count


@given(k=st.integers(0, 6), seed=seeds)
def test_cover_is_equivalent_and_uses_only_relevant_variables(k, seed):
    junta = sample_junta(7, k, Random(seed))
    formula = compute_cover(junta)
    assert are_equivalent(formula, junta) and formula.variables == junta.relevant


@pytest.mark.parametrize(
    ("target", "learner", "hypothesis"),
    [
        ("x1 x2 | x3", "rom-dnf", "x1 x2 | x3"),
        ("x1 (x2 | x2 x3) | x4", "rom-dnf", "x1 x2 | x4"),
        ("x1 ~x2 | x3", "ro-dnf", "x1 ~x2 | x3"),
        ("x1 x2 | x40", "ro-dnf", "x1 x2 | x40"),
        ("x1 x2 | x2 x3", "rvl", "x1 x2 | x2 x3"),
        ("x1 | ~x1", "rvl", "1"),
        ("x1 ~x1", "rom-dnf", "0"),
    ],
)
def test_learn_selects_learner_for_target_class(target, learner, hypothesis):
    run = learn(target)
    assert (run.learner, run.identified, str(run.hypothesis)) == (learner, True, hypothesis)


def test_learn_diagnoses_near_constant_labels_and_steered_walk_succeeds(monkeypatch):
    monkeypatch.setattr(session, "DEFAULT_TRIALS_WITH_ONE_LABEL", 20_000)
    unidentified = learn(PAIRS, compiled=False)
    reasons = " ".join(unidentified.diagnosis.reasons)
    assert unidentified.exit_code == 3 and 20_000 < unidentified.trials < 21_000
    assert "hardly ever changes" in reasons and "undecided: 120 of 120" in reasons
    assert "--walk steered" in unidentified.diagnosis.advice[0]
    assert str(learn(PAIRS, walk="steered").hypothesis) == PAIRS


def test_diagnosis_reports_undecided_irrelevant_variables():
    diagnosis = learn("x1 x2 | x30", learner="rom-dnf", trials=3000).diagnosis
    assert "Terms found: 2 of 2. Variables undecided: 27 of 30." in diagnosis.reasons
    assert "ro-dnf" in diagnosis.advice[0]


def test_plain_learner_is_identified_by_state_search():
    run = learn("x1 ^ x2 x3", learner=Memoriser)
    assert (
        run.identified and run.mistakes == 4 and are_equivalent(run.hypothesis, run.target.concept)
    )


@pytest.mark.parametrize(
    ("target", "learner", "cause"),
    [("x11 ~x11", Memoriser, "supports n <= 10"), ("x2", CountingLearner, "keeps changing")],
)
def test_consecutive_correct_predictions_are_not_identification(target, learner, cause):
    run = learn(target, learner=learner, trials=2000)
    assert not run.identified and cause in run.diagnosis.reasons[1]
    assert not learn("x1 ~x1", learner=LateFaultLearner, trials=2000).identified


def test_nonconverging_edit_is_not_identified(tmp_path):
    source = inspect.getsource(rom_dnf).replace("mistake(self.mode_b)", "mistake(True)")
    (path := tmp_path / "nonconverging.py").write_text(source)
    run = learn("x1 x2 | x3", learner=path, trials=500)
    assert not run.identified and run.diagnosis.undecided == 0


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("x1 ~x2", {"learner": "rom-dnf"}, "negated variable ~x2. Use --learner ro-dnf"),
        ("x1 x2 | x2 x3", {"learner": "ro-dnf"}, "share x2. Use --learner rvl"),
        ("x1 | x2", {"learner": "elimination"}, "not a conjunction, because it needs 2 terms"),
        ("x1 ^ x2", {"k": 1}, "outside the class of 1-juntas"),
        ("x1", {"learner": "rom-dnf", "k": 1}, "no junta learner"),
        (" ^ ".join(f"x{k}" for k in range(1, 24)), {}, "no exact learner suits"),
        ("x1 ^ x2", {"walk": "steered"}, "only a read-once DNF has a steered walk"),
        ("x1", {"walk": "unknown"}, "not a walk"),
        ("x1", {"trials": 0}, "at least one"),
    ],
)
def test_learn_rejects_invalid_options_with_reason(target, options, message):
    with pytest.raises(InputError, match=message):
        learn(target, **options)


def test_command_uses_variable_names_from_file(rwverify, tmp_path):
    (tmp_path / "net.bnet").write_text("Erk, Mek & !Raf | Ras\nMek, Erk\n")
    result = rwverify("learn", "net.bnet", "--output", "Erk", "--json")
    data = json.loads(result.stdout)
    assert result.returncode == 0 and data["identified"] and data["n"] == 4
    assert (data["terms"], data["relevant"]) == ([["Mek", "~Raf"], ["Ras"]], ["Mek", "Raf", "Ras"])


def test_command_reports_learner_exception_with_line(rwverify, tmp_path):
    source = inspect.getsource(Memoriser).replace("int(x in self.ones)", "print('hi') or x[9]")
    (tmp_path / "mine.py").write_text(source)
    result = rwverify("learn", "x1", "--learner", "mine.py", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert "failed at mine.py, line 6: predict raises IndexError" in result.stderr


def test_command_prints_partial_result_on_sigint(rwverify, tmp_path):
    sigint_source = "os.kill(psutil.Process().parent().ppid(), signal.SIGINT)\n        self.ones = "
    source = inspect.getsource(Memoriser).replace("self.ones = ", sigint_source)
    (tmp_path / "mine.py").write_text(f"import os, psutil, signal\n{source}")
    result = rwverify("learn", "x1 x20", "--learner", "mine.py")
    assert result.returncode == 3 and "interrupted" in result.stdout and not result.stderr


def test_command_runs_approximate_learner(rwverify):
    result = rwverify("learn", "x1 ^ x2", "--learner", "bounded-walk", "--epsilon", 0.2, "--json")
    assert result.returncode == 0 and json.loads(result.stdout)["epsilon"] == 0.2


def test_short_run_does_not_import_numba():
    program = (
        "import sys; from rwverify.engines.learning import learn\n"
        "assert learn('x1 ^ x2 x3').identified and 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
