"""The indexed table of a traced learner's states, with one representative per symmetry orbit."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rwverify.engines.exact.batches import check_magnitude
from rwverify.engines.exact.chain import IntArray
from rwverify.engines.exact.symmetry import permute_sets
from rwverify.vocabulary.expressions import Sort
from rwverify.vocabulary.values import Table, VariableSet

_MAX_SCORES = 1 << 18  # Per matrix product.
_CONSTRUCTORS = {Sort.TABLE: Table, Sort.SET: VariableSet, Sort.FLAG: bool, Sort.COUNTER: int}


class StateTable:
    """Learner states stored as columns of words: n for each table, one for each other field."""

    def __init__(self, sorts: Mapping[str, Sort], symmetries: IntArray) -> None:
        self.sorts, self.n = sorts, symmetries.shape[1]
        self.offsets: dict[str, Any] = {}
        width = 0
        for field, sort in sorts.items():
            self.offsets[field] = slice(width, width + self.n) if sort is Sort.TABLE else width
            width += self.n if sort is Sort.TABLE else 1
        self._words = np.zeros((max(width, 1), 1), np.int32)
        self._indices: dict[bytes, int] = {}
        self._images = symmetries.T.astype(np.int32, order="C")
        self._permutable = [f for f, sort in sorts.items() if sort in (Sort.SET, Sort.TABLE)]
        self._weights = self._draw_weights(symmetries)

    def __len__(self) -> int:
        return len(self._indices)

    def get_words(self, indices: IntArray) -> IntArray:
        return self._words.take(indices, axis=1)

    def read_field(self, field: str, indices: IntArray) -> Any:
        values = self._words[self.offsets[field]].take(indices, axis=-1)
        return values != 0 if self.sorts[field] is Sort.FLAG else values

    def pack_state(self, fields: Mapping[str, Any]) -> IntArray:
        """Encode the concrete values in `fields` as a batch of one learner state."""
        words = np.zeros(len(self._words), np.int32)
        for field, offset in self.offsets.items():
            match fields[field]:
                case Table() as table:
                    words[offset] = [table[i].mask for i in range(self.n)]
                case VariableSet(mask=word) | word:
                    words[offset] = check_magnitude(word)
        return words[:, None]

    def unpack_state(self, index: int) -> dict[str, Any]:
        return {
            field: _CONSTRUCTORS[self.sorts[field]](self._words[offset, index].tolist())
            for field, offset in self.offsets.items()
        }

    def intern_states(self, words: IntArray, points: IntArray) -> tuple[IntArray, IntArray]:
        """Canonicalise and store the states `words`; return their indices and permuted `points`."""
        words, inverse = _deduplicate_columns(words)
        if self._weights is not None:
            images = self._images.take(self._select_symmetries(words), axis=1)
            for field in self._permutable:
                values = words[self.offsets[field]]
                values[:] = permute_sets(values, images)
                if self.sorts[field] is Sort.TABLE:
                    np.put_along_axis(values, images, values.copy(), axis=0)
            points = permute_sets(points, images.take(inverse, axis=1))
        keys = np.ascontiguousarray(words.T).view(f"V{words[:, 0].nbytes}").ravel().tolist()
        index_by_key = self._indices
        indices = np.array([index_by_key.setdefault(key, len(index_by_key)) for key in keys])
        if len(index_by_key) > self._words.shape[1]:
            self._words = np.pad(self._words, ((0, 0), (0, len(index_by_key))))
        self._words[:, indices] = words
        return indices[inverse], points

    def _draw_weights(self, symmetries: IntArray) -> Any:
        """Return a random weight for each bit of a state, permuted by each of `symmetries`."""
        if len(symmetries) == 1 or not self._permutable:
            return None
        n, random = self.n, np.random.default_rng(0)
        pairs = symmetries[:, :, None] * n + symmetries[:, None, :]
        indices = [pairs if self.sorts[f] is Sort.TABLE else symmetries for f in self._permutable]
        # Sums below 2^24 are exact in single precision, in whatever order they are added.
        bound = 2**24 // sum(bits[0].size for bits in indices)
        weights = [random.integers(bound, size=n * n)[bits] for bits in indices]
        return np.hstack([w.reshape(len(w), -1) for w in weights]).T.astype(np.float32, order="C")

    def _select_symmetries(self, words: IntArray) -> IntArray:
        """Return, for each state in `words`, the symmetry that minimises its weighted bit sum.

        A tie can leave two symmetric states unmerged, which costs time but changes no result.
        """
        sets = np.vstack([words[self.offsets[field]] for field in self._permutable]).T
        octets = sets.astype("<u2", order="C").view(np.uint8).reshape(*sets.shape, 2)
        bits = np.unpackbits(octets, axis=2, count=self.n, bitorder="little").reshape(len(sets), -1)
        parts = np.array_split(bits, 1 + len(bits) * self._weights.shape[1] // _MAX_SCORES)
        return np.concatenate([(part @ self._weights).argmin(axis=1) for part in parts])


def _deduplicate_columns(words: IntArray) -> tuple[IntArray, IntArray]:
    """Return the distinct columns of `words` and the inverse indices, by sorting on a hash."""
    digest = np.zeros(words.shape[1], np.int64)
    for row in words:
        digest = digest * 1_000_003 + row
    order = np.argsort(digest)
    ordered = words.take(order, axis=1)
    is_new = np.concatenate([[True], (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)])
    inverse = np.empty_like(order)
    inverse[order] = np.cumsum(is_new) - 1
    return ordered.compress(is_new, axis=1), inverse
