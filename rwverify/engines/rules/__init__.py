"""Prover for numeric statements. Importing this package loads neither SymPy nor Z3."""

from .declarations import numeric_claim, refuted_claim
from .statement import Statement, cases, induction, lemma, use
from .timed import prove

__all__ = [
    "Statement",
    "cases",
    "induction",
    "lemma",
    "numeric_claim",
    "prove",
    "refuted_claim",
    "use",
]
