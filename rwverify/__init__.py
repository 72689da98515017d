"""Formal checks and property tests for learning Boolean functions from random walks.

Each command is also a function here. The imports are lazy, so `import rwverify` is fast.
"""

lazy from rwverify.auditing.api import audit
lazy from rwverify.comparison import compare
lazy from rwverify.engines.exact import exact
lazy from rwverify.engines.learning import learn, learn_from_recording
lazy from rwverify.engines.rules import prove
lazy from rwverify.errors import InputError
lazy from rwverify.formats import load_target
lazy from rwverify.guard import check, replay
lazy from rwverify.sieves.learning import learn_approximately
lazy from rwverify.verdicts import Verdict

__all__ = [
    "InputError",
    "Verdict",
    "audit",
    "check",
    "compare",
    "exact",
    "learn",
    "learn_approximately",
    "learn_from_recording",
    "load_target",
    "prove",
    "replay",
]
