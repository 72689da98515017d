"""Numeric claims in the mistake bound of RVL (Bentov 4)."""
