"""Exact analysis of the Markov chain of a learner and a walk."""

from rwverify.engines.exact.analysis import Analysis, analyse_machine
from rwverify.engines.exact.api import ExactResult, exact
from rwverify.engines.exact.chain import Quantity, TooLargeError
from rwverify.engines.exact.learners import analyse, analyse_each

__all__ = [
    "Analysis",
    "ExactResult",
    "Quantity",
    "TooLargeError",
    "analyse",
    "analyse_each",
    "analyse_machine",
    "exact",
]
