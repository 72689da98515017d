"""Trusted kernel: the soundness of a proof depends on this package and not on the search.

Every function is total in the kernel: outside its domain it has a fixed, unspecified value. So
each lemma states its side conditions, and that a statement is defined is a proof obligation.
"""
