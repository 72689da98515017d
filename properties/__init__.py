"""Claims about algorithms and constructions."""
