"""Long walks: a learner runs as Python at first, and as compiled code once that pays."""

from rwverify.engines.runs.run import Run

__all__ = ["Run"]
