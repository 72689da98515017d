"""Exact mixing, coupon and hitting-time calculations for the walks on the cube.

Results are fractions. Where a fraction would have too many digits, the result is a python-flint
interval that is guaranteed to contain the exact value.
"""
