"""Boosting on one sample, shared by both sieves: search the residual, then refit the model."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.sparse import csr_array

from rwverify.grid import Frequency, GridFunction, Reals, to_signs
from rwverify.oracles.examples import Examples
from rwverify.sieves.hypothesis import CONSTANT, Feature, Support, TableSum, iter_cell_indices
from rwverify.sieves.search import Search
from rwverify.sieves.selection import is_spanned, select_features, to_z_score

type Progress = Callable[[int, int], None]

_MIN_ADDITION_LIMIT = 32
_RIDGE_PENALTY = 0.02
_MAX_ITERATIONS = 60
_MIN_Z_SCORE = 2.5  # A table axis with a lower z-score is pruned.


def boost_model(
    model: TableSum, search: Search, train: Examples, held_out: Examples, goal: float, greedy: bool
) -> TableSum:
    """Search and refit until the error on `held_out` is at most `goal` or the loss plateaus."""

    def compute_held_out_loss(model: TableSum) -> float:
        return compute_loss(to_signs(held_out.labels) * model.compute_scores(held_out.points))

    def add_features(model: TableSum, frequencies: Sequence[Frequency]) -> TableSum:
        while additions := select_features(model, train, frequencies, greedy=greedy):
            limit = max(_MIN_ADDITION_LIMIT, len(model.tables))
            old_loss = compute_held_out_loss(model)
            extended = refit_model(model, train, additions[:limit])
            model = prune_model(extended, train)
            if model.tables.keys() != extended.tables.keys():
                model = refit_model(model, train)
            if compute_held_out_loss(model) > 0.98 * old_loss or not measure_error(model, held_out):
                break
        return model

    model = add_features(refit_model(model, train), ())
    while measure_error(model, held_out) > goal:
        old_loss = compute_held_out_loss(model)
        model = add_features(model, search.find_heavy_frequencies(model.compute_residuals))
        if compute_held_out_loss(model) > 0.85 * old_loss:
            break
    return model


def measure_error(hypothesis: GridFunction, examples: Examples) -> float:
    return float(np.mean(hypothesis.labels(examples.points) != examples.labels))


def compute_loss(margins: Reals) -> float:
    """Return the total logistic loss for `margins`, the products of score and label."""
    return float((np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)).sum())


def refit_model(model: TableSum, examples: Examples, additions: Iterable[Feature] = ()) -> TableSum:
    """Fit weights for the features of `model` and `additions`, omitting those that others span."""
    proposed = list(dict.fromkeys([CONSTANT, *model.tables, *additions]))
    spanned = {f for f in proposed if is_spanned(f, (other for other in proposed if other != f))}
    features = [feature for feature in proposed if feature == CONSTANT or feature not in spanned]
    sizes = [model.b**feature.axes for feature in features]
    offsets = np.cumsum([0, *sizes], dtype=np.int32)
    columns = np.array(list(iter_cell_indices(features, examples.points, model.b)), dtype=np.int32)
    columns += offsets[:-1, None]
    labels = to_signs(examples.labels)
    row_starts = np.arange(0, columns.size + 1, len(features), dtype=np.int32)
    entries = np.repeat(labels, len(features))
    design = csr_array((entries, columns.T.ravel(), row_starts), shape=(len(labels), offsets[-1]))
    transposed = design.T
    # Precondition so that the entries of large and small tables converge at the same rate.
    scale = np.sqrt(np.repeat(sizes, sizes) / len(labels))

    def evaluate_objective(scaled: Reals) -> tuple[float, Reals]:
        weights = scaled * scale
        margins = (design @ weights.astype(np.float32)).astype(float)
        slopes = (np.tanh(margins / 2) - 1) / 2
        gradient = transposed @ slopes.astype(np.float32) + _RIDGE_PENALTY * weights
        return compute_loss(margins) + _RIDGE_PENALTY * (weights @ weights) / 2, gradient * scale

    start = [model.tables.get(f, np.zeros(size)) for f, size in zip(features, sizes, strict=True)]
    initial, options = np.concatenate(start) / scale, {"maxiter": _MAX_ITERATIONS, "ftol": 1e-4}
    best = minimize(evaluate_objective, initial, jac=True, method="L-BFGS-B", options=options)
    tables = np.split(best.x * scale, offsets[1:-1])
    return TableSum(model.n, model.b, dict(zip(features, tables, strict=True)))


def prune_model(model: TableSum, examples: Examples) -> TableSum:
    """Return `model` with each table averaged over each axis with no significant effect on loss."""
    b, labels = model.b, to_signs(examples.labels)
    margins = labels * model.compute_scores(examples.points)
    kept: dict[Feature, Reals] = {}
    for feature, table in model.tables.items():
        for axis in reversed(range(feature.axes)):
            (cell,) = iter_cell_indices([feature], examples.points, b)
            along_axis = table.reshape(-1, b, b**axis)
            flat = along_axis.mean(axis=1, keepdims=True)
            reduced = margins + labels * (flat - along_axis).astype(np.float32).take(cell)
            deviance = 2 * (compute_loss(reduced) - compute_loss(margins))
            if to_z_score(deviance, len(table) - flat.size) < _MIN_Z_SCORE:
                margins, table, feature = reduced, flat.ravel(), _remove_axis(feature, axis)
        kept[feature] = kept.get(feature, 0) + table
    return TableSum(model.n, b, kept)


def _remove_axis(feature: Feature, axis: int) -> Feature:
    if isinstance(feature, Support):
        return Support(feature.variables[:axis] + feature.variables[axis + 1 :])
    return CONSTANT
