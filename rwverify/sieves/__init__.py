"""Roch's approximate learners over [b]^n: the Harmonic Sieve, the Bounded Sieve, and parities."""
