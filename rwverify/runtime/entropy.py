"""Makes a learner's pseudorandom generators repeat, whether or not it seeds them."""

import ast
import random
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

lazy import numpy as np

_ENTROPY_MODULES = {"random", "secrets", "urandom", "uuid", "time"}

_seeds = random.Random(0)


def seed_generators(seed: int) -> None:
    """Seed the global generators, and each generator that is made later without a seed.

    Call this only in a worker. `secrets`, `os.urandom` and the clock stay unpredictable.
    """
    _replace_default_seeds()
    _seeds.seed(f"unseeded {seed}")
    random.seed(seed)
    np.random.seed(seed % 2**32)


def mentions_entropy(sources: Iterable[str]) -> bool:
    """Whether any of `sources` names a source of randomness, so that two instances may differ."""
    for source in sources:
        with suppress(SyntaxError):
            for node in ast.walk(ast.parse(source)):
                names = (getattr(node, field, None) or "" for field in ("attr", "module", "name"))
                if any(_ENTROPY_MODULES.intersection(str(name).split(".")) for name in names):
                    return True
    return False


@cache
def _replace_default_seeds() -> None:
    original = random.Random.seed

    def seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
        original(self, _seeds.getrandbits(128) if a is None else a, version)

    patched: Any = random.Random
    patched.seed = seed_generator
    random.seed = seed_generator.__get__(random.getrandbits.__self__)  # type: ignore[attr-defined]
    vars(np.random.bit_generator)["randbits"] = _seeds.getrandbits
