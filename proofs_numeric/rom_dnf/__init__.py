"""Numeric claims in the mistake bound of ROM-DNF-L (Bentov 5.1)."""
