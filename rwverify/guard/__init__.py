"""The regression guard: whether an edited learner is still right and, if not, a witness."""

from rwverify.guard.api import check, replay
from rwverify.guard.report import Report

__all__ = ["Report", "check", "replay"]
