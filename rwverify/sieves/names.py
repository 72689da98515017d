"""Command-line names and defaults of the approximate learners."""

SIEVES = (
    "harmonic-cyclic",
    "harmonic-queries",
    "bounded-walk",
    "bounded-noise",
    "low-noise-parity",
    "uniform-greedy",
)

# For each notation, the learner with the weakest oracle that is known to suffice.
DEFAULT_SIEVES = {"top": "harmonic-cyclic", "ubox": "bounded-walk"}
DEFAULT_EPSILON = 0.01
DEFAULT_DELTA = 0.05
