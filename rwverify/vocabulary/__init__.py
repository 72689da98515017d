"""The embedded language for learners, whose source is both executed and verified.

A learner keeps sets of variables, tables of one set per variable, flags and counters. Its source
runs directly on bitmasks; run on symbolic values, it yields a decision tree that holds for all n.
"""

from rwverify.vocabulary.constructors import nothing, only, table_of
from rwverify.vocabulary.harness import Step, Teacher, learner
from rwverify.vocabulary.predicates import assume, invariant
from rwverify.vocabulary.values import Table, Variable, VariableSet

__all__ = [
    "Step",
    "Table",
    "Teacher",
    "Variable",
    "VariableSet",
    "assume",
    "invariant",
    "learner",
    "nothing",
    "only",
    "table_of",
]
