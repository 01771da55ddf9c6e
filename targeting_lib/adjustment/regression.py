"""Least squares for one coefficient, the effect. Every estimator of a trial ends here.

The estimate is a weighted sum of outcomes, a'y. The weights a are the smallest that add to 1 among
the treated and to -1 among the rest, and that balance every control: a'x = 0.

The last axis of an array runs over the rows. `run_study` puts a further axis in front, to fit many
trials at once, and ``...`` in an index stands for that.
"""

from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from .._kernels.hat import Absorbed
from ..core.arguments import Floats, listing
from ..core.controls import Controls
from .trial import Layout, codes_of, slice_means

FEW_TERMS = 9  # with no more, single products are faster than one matrix product
# Rounding alone can leave this much of a standardised control's variance, or of its imbalance.
COLLINEAR_BELOW, BALANCED_WITHIN = 1e-10, 1e-4


class Fit(NamedTuple):
    """A regression, in the form that its variance needs."""

    estimate: Any
    a: Floats  # the weights
    e: Floats  # the residuals
    spare: Any  # rows minus coefficients, n - K
    slopes: Floats  # for each control
    dropped: Any  # for each control: constant, or a combination of earlier ones
    confounded: Any  # dropped, and yet unbalanced: it copies the treatment
    basis: Floats  # orthonormal rows that span the regressors, apart from...
    absorbed: Absorbed  # ...the blocks and their effects, which are stored by code


def least_squares(y: Floats, d: Floats, x: Floats, layout: Layout) -> Fit:
    """Regress y on the treatment, any blocks, and the rows of x."""
    return unblocked_fit(y, d, x) if layout.block_count == 1 else _blocked_fit(y, d, x, layout)


def unblocked_fit(y: Floats, d: Floats, x: Floats) -> Fit:
    """Regress y on an intercept, d and the rows of x."""
    X = np.empty((*y.shape[:-1], 2 + x.shape[-2], y.shape[-1]))
    X[..., 0, :], X[..., 1, :], X[..., 2:, :] = 1, d, x
    wanted = 1.0 * (np.arange(X.shape[-2]) == 1)  # X a picks out the coefficient of d
    y = y - y[..., :1]  # so that a large offset loses no digits
    a, e, b, dropped, unmet, basis = project(y, X, wanted)
    spare = y.shape[-1] - np.sum(~dropped, axis=-1)
    return Fit(
        np.vecdot(a, y), a, e, spare, b[..., 2:], dropped[..., 2:], unmet[..., 2:], basis, ()
    )


def _blocked_fit(y: Floats, d: Floats, x: Floats, layout: Layout) -> Fit:
    """The same, with an intercept for each block and an effect for each group of blocks."""
    q = slice_means(d, layout.blocks)  # each block's treated share
    by_size = (d - q) / (len(y) * q * (1 - q))  # the blocks' differences in means, averaged by size
    contrast = (d - q) / np.sqrt(slice_means((d - q) ** 2, layout.groups))

    def net_of_design(v: Floats) -> Floats:
        v = v - slice_means(v, layout.blocks)
        return v - contrast * slice_means(contrast * v, layout.groups)

    change, e, b, dropped, unmet, basis = project(net_of_design(y), net_of_design(x), -x @ by_size)
    a, spare = (
        by_size + change,
        len(y) - layout.block_count - len(layout.groups) + 1 - sum(~dropped),
    )
    design = [(layout.blocks, 1), (layout.groups, contrast)]
    absorbed = tuple((codes_of(at), v / np.sqrt(np.diff(at))[codes_of(at)]) for at, v in design)
    return Fit(a @ (y - y[0]), a, e, spare, b, dropped, unmet, basis, absorbed)


def project(
    y: Floats, X: Floats, wanted: Floats
) -> tuple[Floats, Floats, Floats, Any, Any, Floats]:
    """The least weights with X a = wanted; y's residuals and slopes; and what X could not do."""
    recipe, dropped = orthonormalise(X)
    basis = recipe @ X
    a, along = combine(dot_each(recipe, wanted), basis), dot_each(basis, y)
    unmet = dropped & (np.abs(dot_each(X, a) - wanted) > BALANCED_WITHIN)
    return a, y - combine(along, basis), combine(along, recipe), dropped, unmet, basis


def orthonormalise(X: Floats) -> tuple[Floats, Any]:
    """Gram-Schmidt: a recipe such that recipe @ X has orthonormal rows, and which are dropped.

    A row of X that adds nothing to the earlier ones is dropped, and becomes a row of zeros.
    """
    products = gram(X)
    recipe = np.zeros(products.shape) + np.eye(X.shape[-2])
    for j in range(X.shape[-2]):
        earlier, row = recipe[..., :j, : j + 1], recipe[..., j : j + 1, : j + 1]
        with_j = products[..., : j + 1, j : j + 1]
        row -= (earlier @ with_j).mT @ earlier  # less its overlap with each earlier row
        left = row @ with_j  # the sum of squares of what remains
        left[left < COLLINEAR_BELOW * X.shape[-1]] = np.inf
        row /= np.sqrt(left)
    return recipe, np.linalg.diagonal(recipe) == 0


def net_of(v: Floats, x: Floats) -> tuple[Floats, Any]:
    """Partial the rows of x out of each row of v, both centred, and count those not dropped."""
    if x.shape[-2] == 0:
        return v, 0
    recipe, dropped = orthonormalise(x)
    basis = recipe @ x
    return v - (v @ basis.mT) @ basis, np.sum(~dropped, axis=-1)


def dot_each(X: Floats, v: Floats) -> Floats:
    """X @ v: each row of X times v."""
    return np.vecdot(X, v[..., None, :])


def combine(weights: Floats, X: Floats) -> Floats:
    """weights @ X: a weighted sum of the rows of X."""
    return (weights[..., None, :] @ X)[..., 0, :]


def gram(X: Floats) -> Floats:
    """X @ X.T: each row of X times each other."""
    if X.shape[-2] <= FEW_TERMS:
        return dot_each(X[..., None, :, :], X)
    return X @ X.mT


def dropped_note(controls: Controls, dropped: Any) -> list[str]:
    """A note that names the controls marked in `dropped`, if there are any."""
    listed = listing(compress(controls.names, dropped), 20)
    return [f"Dropped as constant or collinear: {listed}."] if listed else []
