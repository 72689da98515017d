"""Numeric claims in the conversion to a random-walk learner (Bentov Appendix A)."""
