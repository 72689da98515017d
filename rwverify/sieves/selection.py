"""Feature selection: test candidate features by their correlation with the residual."""

from collections.abc import Iterable, Iterator

import numpy as np
lazy from scipy.sparse import csc_array

from rwverify.grid import Frequency, Indices, Labels, Points, Reals, to_indices
from rwverify.oracles.examples import Examples
from rwverify.sieves.hypothesis import Character, Feature, Support, TableSum, iter_cell_indices

_MIN_Z_SCORE = 4.2
_MAX_SUPPORT_SIZE = 6  # A frequency on more variables becomes a `Character`.
_MIN_EXAMPLES_PER_CELL = 8
_VARIABLE_BATCH_SIZE = 64


def to_z_score(chi_square: float, degrees_of_freedom: int) -> float:
    """Convert `chi_square` to the normal deviate of equal tail probability (Wilson-Hilferty)."""
    variance = 2 / (9 * degrees_of_freedom)
    return float((np.cbrt(chi_square / degrees_of_freedom) - 1 + variance) / np.sqrt(variance))


def is_spanned(feature: Feature, others: Iterable[Feature]) -> bool:
    variables = set(feature.variables)
    return any(
        variables.issubset(other.variables) if isinstance(other, Support) else feature == other
        for other in others
    )


def build_histogram(cell: Indices, weights: Reals, size: int) -> csc_array:
    """Build the sparse matrix that sums weighted example rows into their histogram bins."""
    return csc_array((weights, cell, np.arange(len(cell) + 1)), shape=(size, len(cell)))


def select_features(
    model: TableSum, examples: Examples, frequencies: Iterable[Frequency], *, greedy: bool
) -> list[Feature]:
    """Return the new features with significant residual energy, by descending z-score.

    If `greedy` is true, also test each support of `model` with one more variable.
    """
    b, residuals = model.b, model.compute_residuals(examples)
    max_cells = len(residuals) // _MIN_EXAMPLES_PER_CELL
    mask = mask_large_weights(residuals)
    points, residuals = examples.points.compress(mask, axis=1), residuals[mask]
    noise = float(residuals @ residuals)
    if not noise:
        return []
    proposed = dict.fromkeys(_build_feature(frequency, b, max_cells) for frequency in frequencies)
    features = [feature for feature in proposed if not is_spanned(feature, model.tables)]
    scores: dict[Feature, float] = {}
    for feature, cell in zip(features, iter_cell_indices(features, points, b), strict=True):
        chi_square = _compute_energy(feature, cell, residuals, b) / noise
        scores[feature] = to_z_score(chi_square, (b - 1) ** feature.axes)
    if greedy:
        for feature, z in _score_extensions(model, points, residuals, max_cells):
            scores[feature] = max(z, scores.get(feature, z))
    significant = (feature for feature, z in scores.items() if z > _MIN_Z_SCORE)
    new = (feature for feature in significant if not is_spanned(feature, model.tables))
    return sorted(new, key=lambda feature: -scores[feature])


def mask_large_weights(weights: Reals) -> Labels:
    """Mask out the smallest `weights`, which total under 1/20 of the sum of squares."""
    squares = weights**2
    return np.asarray(squares > squares.mean() / 20)


def _build_feature(frequency: Frequency, b: int, max_cells: int) -> Feature:
    variables = Character(frequency).variables
    if len(variables) <= _MAX_SUPPORT_SIZE and b ** len(variables) <= max_cells:
        return Support(variables)
    return Character(min(frequency, tuple(-entry % b for entry in frequency)))


def _compute_energy(feature: Feature, cell: Indices, residuals: Reals, b: int) -> float:
    """Return the sum of squared correlations of the characters that involve every axis."""
    centred = np.bincount(cell, residuals, b**feature.axes).reshape((b,) * feature.axes)
    for axis in range(feature.axes):
        centred = centred - centred.mean(axis=axis, keepdims=True)
    return float(centred.size * (centred**2).sum())


def _score_extensions(
    model: TableSum, points: Points, residuals: Reals, max_cells: int
) -> Iterator[tuple[Feature, float]]:
    """Yield each support plus one variable, scored by the cell that the variable splits best.

    A rectangle's missing variable affects one cell, so this excludes the noise of other cells.
    """
    b = model.b
    supports = [f.variables for f in model.tables if isinstance(f, Support)]
    histograms = {
        support: build_histogram(to_indices(points, b, support), residuals, b ** len(support))
        for support in supports
        if b ** (len(support) + 1) <= max_cells
    }
    for first in range(0, model.n, _VARIABLE_BATCH_SIZE):
        block = points[first : first + _VARIABLE_BATCH_SIZE].T.copy()
        indicators = np.hstack([block == value for value in range(b)], dtype=np.float32)
        for support, histogram in histograms.items():
            noise = histogram @ residuals
            sums = (histogram @ indicators).reshape(len(noise), b, -1)[noise > 0]
            chi_squares = b * b * sums.var(axis=1) / noise[noise > 0, None]
            best = chi_squares.max(axis=0) - 2 * np.log(len(noise))  # Selection bias correction.
            for variable in np.flatnonzero(best > 0).tolist():
                if first + variable not in support:
                    wider = Support(tuple(sorted((*support, first + variable))))
                    yield wider, to_z_score(best[variable], b - 1)
