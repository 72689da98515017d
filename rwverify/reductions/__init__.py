"""Reductions between learning models, and simple learners to test them with."""
