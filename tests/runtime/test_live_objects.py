"""Tests that a learner class passed as an object runs in a worker with its in-memory state."""

import os
import pkgutil
import sys
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

import pytest
from support.edits import edit_source, import_edited_module

import rwverify
from rwverify.learners import rom_dnf
from rwverify.vocabulary import invariant, learner, table_of


@dataclass
class Memorizer:
    n: int
    ones: frozenset[Undefined] = field(default_factory=frozenset)  # noqa: F821

    def predict(self, x: Undefined):  # noqa: F821
        return int(x in self.ones)

    def update(self, x, label):
        self.ones |= {x} if label and x not in self.ones else set()


class ExitingLearner(Memorizer):
    def predict(self, x):
        os._exit(0)


def test_exact_accepts_dataclass_with_forward_references():
    assert rwverify.exact("x1 x2", learner=Memorizer).expected_mistakes.fraction == 1


def test_learner_exit_does_not_terminate_caller():
    with pytest.raises(rwverify.InputError, match="exits with status 0"):
        rwverify.learn("x1", learner=ExitingLearner)


def test_global_lock_is_created_anew(tmp_path, monkeypatch):
    (tmp_path / "locking.py").write_text(
        "import threading\nfrom rwverify.learners.elimination import Elimination\n"
        "LOCK = threading.Lock()\nclass LockingLearner(Elimination):\n"
        "    def update(self, x, label):\n        with LOCK: super().update(x, label)"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "locking", module := __import__("locking"))
    assert rwverify.learn("x1 x2", learner=module.LockingLearner).identified


def test_unpicklable_class_raises_input_error():
    class UnpicklableLearner(Memorizer):
        generator = (k for k in range(3))

    with pytest.raises(rwverify.InputError, match="put it in a file"):
        rwverify.check(UnpicklableLearner)


def test_exact_accepts_partial_of_built_in_learner():
    result = rwverify.exact("x1", n=2, learner=partial(rom_dnf.RomDnfL))
    assert result.expected_mistakes.fraction == Fraction(13, 5)


def test_vocabulary_learner_keeps_its_lemmas(tmp_path):
    false_lemma = "return not state.terms[i] or i in", "return i in"
    proved = rwverify.check(import_edited_module(rom_dnf, tmp_path).RomDnfL, only="proof")
    undecided = rwverify.check(
        import_edited_module(rom_dnf, tmp_path, false_lemma).RomDnfL, only="proof"
    )
    assert proved.checks["proof"].verdict == "proved"
    assert "the lemma holds_own_variable" in undecided.checks["proof"].scope


def test_module_and_its_functions_share_globals(tmp_path, monkeypatch):
    (tmp_path / "flags.py").write_text("flag = 0\ndef set_flag():\n    global flag\n    flag = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "flags", flags := __import__("flags"))

    class FlagSettingLearner(Memorizer):
        def predict(self, x):
            return 1 - flags.flag

        def update(self, x, label):
            flags.set_flag()

    assert rwverify.exact("x1 ~x1", learner=FlagSettingLearner).expected_mistakes.fraction == 1


def test_learn_from_recording_returns_trained_learner(tmp_path):
    (path := tmp_path / "mine.py").write_text(edit_source(rom_dnf))
    points, labels = [[0, 0], [1, 0], [0, 0], [1, 0]], [0, 1, 0, 1]
    for argument in (path, Memorizer):
        trained = rwverify.learn_from_recording(points, labels, learner=argument).learner
        assert trained.predict((1, 0)) == 1
    assert type(trained) is Memorizer


def test_cached_function_and_inner_import_see_live_settings(tmp_path, monkeypatch):
    (tmp_path / "settings.py").write_text("PREDICTION = 0")
    (tmp_path / "tunable.py").write_text(
        "import enum, functools, pickle, typing\nOFFSET = 0\n"
        "class Sign(enum.Enum):\n    PLUS = 1\n    def __init__(self, k): self.factor = k\n"
        "class Box(typing.NamedTuple):\n    value: int\n"
        "@functools.cache\ndef get_offset(): return OFFSET\n"
        "class Mine:\n    def __init__(self, n): pass\n    def update(self, x, label): pass\n"
        "    def predict(self, x):\n        import settings\n"
        "        box = pickle.loads(pickle.dumps(Box(settings.PREDICTION)))\n"
        "        return box.value * get_offset() * Sign.PLUS.factor"
    )
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("settings", "tunable"):
        monkeypatch.setitem(sys.modules, name, __import__(name))
    sys.modules["settings"].PREDICTION = sys.modules["tunable"].OFFSET = 1
    assert rwverify.learn("1", n=2, learner=sys.modules["tunable"].Mine, trials=9).mistakes == 0


def test_lemma_in_the_defining_function_is_checked():
    @learner(learns="rom-dnf")
    class Cautious:
        def __init__(self, variables):
            self.terms = table_of(variables)

        def trial(self, previous, x, i, last_label, teacher):
            teacher.mistake(last_label)

        def hypothesis(self):
            return self.terms

    @invariant
    def is_empty(state, i):
        return not state.terms[i]

    assert Cautious.lemmas == [is_empty]


@pytest.mark.parametrize("name", ["rom_dnf:RomDnfL", "rvl:Rvl"])
def test_instance_method_is_not_bypassed(name):
    definition = pkgutil.resolve_name(f"rwverify.learners.{name}")

    def create_learner(n):
        instance = definition(n)
        instance.predict = lambda x: 0
        return instance

    assert not rwverify.learn("x1 x2", learner=create_learner, trials=500)


def test_claim_sees_conftest_settings_and_can_skip(pytester):
    pytester.makeconftest("import limits\nlimits.LIMIT = 100")
    pytester.makepyfile(
        limits="LIMIT = 1",
        test_claims="""
            import limits, pytest
            from rwverify.claims import claim
            from rwverify.verdicts import exhaust

            @claim("my.small", "1", "All are small", recorded="bounded")
            def check_small():
                return exhaust(({"k": k} if k > 9 else None for k in range(limits.LIMIT)), scope="")

            skipped = claim("my.skipped", "2", "s")(lambda: pytest.importorskip("absent_module"))
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(failed=1, skipped=1)
