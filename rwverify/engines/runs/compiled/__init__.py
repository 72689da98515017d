"""Compiled kernels for long walks, generated from a learner's decision tree.

Most modules here import numba, which takes longer than a short run. Use them through
`rwverify.engines.runs`, which imports them only after a run exceeds its JIT threshold.
"""
