"""Comparison of learners: exact on small targets, and on paired random walks at larger n."""

from rwverify.comparison.api import Comparison, compare

__all__ = ["Comparison", "compare"]
