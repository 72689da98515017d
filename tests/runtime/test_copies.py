"""Tests that a copy of a built-in learner gives the same results as the original."""

from dataclasses import replace
from importlib import import_module

import pytest
from support.edits import edit_source

import rwverify
from rwverify.learners import elimination, rvl
from rwverify.runtime.learner_sources import get_built_in_module, list_built_in_names


def write_copy(directory, module, *changes):
    (path := directory / "copy.py").write_text(f"# A copy.\n{edit_source(module, *changes)}")
    return path


@pytest.mark.parametrize("name", list_built_in_names())
def test_copy_matches_original(tmp_path, name):
    path = write_copy(tmp_path, import_module(get_built_in_module(name)))
    for options in ({"n": 4}, {"n": 16}, {"n": 70, "compiled": True}, {"n": 16, "trials": 5}):
        options = {"trials": 20_000} | options
        copy, original = (rwverify.learn("x1 x3", learner=k, **options) for k in (path, name))
        assert replace(copy, learner=name) == original
    copy, original = (rwverify.exact("x1 x2", learner=each) for each in (path, name))
    assert replace(copy, learner=name) == original


def test_edited_predict_of_rvl_is_not_bypassed(tmp_path):
    path = write_copy(
        tmp_path, rvl, ("return int(self.phase.get_entry(", "return 1 - int(self.phase.get_entry(")
    )
    for compiled in (False, True):
        run = rwverify.learn("x1 ^ x2", n=16, learner=path, trials=2_000, compiled=compiled)
        assert not run.identified and run.mistakes > 10


def test_harmless_edit_of_rvl_has_the_same_counts(tmp_path):
    path = write_copy(
        tmp_path, rvl, ("return self.phase.predict(x)", "return +self.phase.predict(x)")
    )
    edited, original = (rwverify.learn("x1 ^ x2 x3", n=40, learner=k) for k in (path, "rvl"))
    assert edited.identified and edited.hypothesis == original.hypothesis
    assert (edited.trials, edited.mistakes) == (original.trials, original.mistakes)


def test_formula_string_decides_identification_at_any_n(tmp_path):
    change = (
        "-> Dnf:\n        return",
        "-> str:\n        return str(self.build_dnf())\n\n    def build_dnf(self):\n        return",
    )
    run = rwverify.learn("x1 ~x200", learner=write_copy(tmp_path, elimination, change))
    assert run.identified and run.trials == rwverify.learn("x1 ~x200", learner="elimination").trials


@pytest.mark.parametrize("n", [3, 30])
def test_hypothesis_that_predictions_ignore_is_not_identification(tmp_path, n):
    path = write_copy(tmp_path, elimination, ("return int(point &", "return 0 * int(point &"))
    assert not rwverify.learn("x1 ~x2", n=n, learner=path, trials=5_000).identified
