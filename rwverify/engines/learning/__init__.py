"""Learning one target exactly: from a walk that is drawn, steered or recorded."""

from rwverify.engines.learning.api import Learning, learn
from rwverify.engines.learning.recording import Replay, learn_from_recording

__all__ = ["Learning", "Replay", "learn", "learn_from_recording"]
