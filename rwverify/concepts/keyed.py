"""The functions of Roch's Theorem 3, which separate membership queries from the cyclic walk.

The theorem requires a pseudorandom family. This demonstration substitutes a keyed hash.
"""

from dataclasses import dataclass
from hashlib import shake_256
from typing import ClassVar

import numpy as np

from rwverify.grid import Labels, Points
from rwverify.points import to_bits


@dataclass(frozen=True)
class KeyedFunction:
    """A function equal to bit i of `key` at unit vector i, and to a keyed hash bit elsewhere."""

    n: int
    key: int
    b: ClassVar[int] = 2

    def compute_hash_labels(self, points: Points) -> Labels:
        """Return the hash bit for each of `points`, without the key bits at the unit vectors."""
        key = bytes(to_bits(self.key, self.n))
        bits = [shake_256(key + point.tobytes()).digest(1)[0] & 1 for point in points.T]
        return np.array(bits, dtype=bool)

    def labels(self, points: Points) -> Labels:
        key_bits = np.array(to_bits(self.key, self.n), dtype=bool)
        is_unit = points.sum(axis=0) == 1
        return np.where(is_unit, key_bits[points.argmax(axis=0)], self.compute_hash_labels(points))
