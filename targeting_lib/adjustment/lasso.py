"""The lasso, and two ways to choose its penalty: a formula, and cross-validation.

For a target t and standardised controls x, it finds the b that minimises

    mean of (t_i - x_i'b)^2  +  lambda * sum of psi_j |b_j|.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from .._kernels.paths import Sample
from .._kernels.plugin import plugin_lassos
from ..core.arguments import Floats, Integers, Seed, as_list, listing, number, one_of, whole_number
from ..core.columns import column, numbers, require_table
from ..core.controls import Controls, check_size, encode_controls
from ..core.labels import read_labels
from ..core.plain import plain
from .trial import NO_CLUSTERS, Layout, codes_of, nests

PENALTIES = ("plugin", "cv", "cv1se")
DEFAULT_C = 1.1  # as in Belloni, Chen, Chernozhukov and Hansen (2012)
GRID = np.geomspace(1, 1e-3, 100)  # scikit-learn's: shares of the least lambda that selects nothing
# A path holds the Gram matrix of every fold, and the coefficients at every penalty.
MAX_ON_A_PATH, MAX_PENALTIES, MAX_FOLDS = 2_000, 10_000, 1_000


@dataclass(frozen=True, repr=False)
class Selection:
    """What one lasso chose.

    Attributes
    ----------
    selected
        Names of the chosen controls.
    penalty, loadings
        Lambda and each psi, with the controls standardised. Under cross-validation every
        loading is 1.
    cv
        Under cross-validation, the ``error`` and its standard error ``se`` at each penalty.
    notes
        Each row dropped and value filled.
    """

    selected: tuple[str, ...]
    penalty: float
    loadings: pd.Series
    cv: pd.DataFrame | None
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        chose = f"Penalty {plain(self.penalty)} selects: {listing(self.selected, 12) or 'nothing'}"
        return "\n".join([chose, *(f"Note: {note}" for note in self.notes)])


def lasso_path(
    data: pd.DataFrame, *, outcome: str, controls: Sequence[str], penalties: ArrayLike | None = None
) -> pd.DataFrame:
    r"""The lasso's coefficients at each penalty, with the controls standardised and every psi 1.

    .. math:: \min_b \frac1n \sum_i (y_i - x_i'b)^2 + \lambda \sum_j \psi_j |b_j|

    The lasso is due to Tibshirani (1996). See :ref:`ch-lasso`.

    Parameters
    ----------
    data, outcome
        A table, and its column to predict. Rows with no outcome are dropped.
    controls
        At most 2,000 columns, read as in `ancova`.
    penalties
        At most 10,000 values of lambda. By default, 100 that fall from the smallest that selects
        nothing to a thousandth of it.

    Returns
    -------
    DataFrame
        A row for each penalty, largest first, and a column for each control: its coefficient per
        standard deviation. ``attrs["notes"]`` holds any notes.

    Examples
    --------
    >>> table = pd.DataFrame({"y": [0, 0, 4, 4], "x": [0, 0, 1, 1]})
    >>> tl.lasso_path(table, outcome="y", controls=["x"], penalties=[4, 2, 0])["x"].tolist()
    [0.0, 1.0, 2.0]
    """
    t, x, _ = _read(data, outcome, controls)
    check_size(len(x.x), len(t), MAX_ON_A_PATH)
    sample = Sample(x.x, t[None], np.zeros(len(t), np.intp))
    if penalties is None:
        penalties = sample.largest_penalties() * GRID
    whole_number("The number of penalties", np.size(penalties), 1, MAX_PENALTIES)
    grid = np.unique([number("penalties", v, 0) for v in np.ravel(penalties).tolist()])[::-1]
    _, (b,) = sample.coefficients(grid[None])
    table = pd.DataFrame(b, index=pd.Index(grid, name="penalty"), columns=x.names)
    table.attrs["notes"] = tuple(x.notes)
    return table


def lasso_select(
    data: pd.DataFrame,
    *,
    outcome: str,
    controls: Sequence[str],
    penalty: str = "plugin",
    c: float = DEFAULT_C,
    folds: int | str = 10,
    rng: Seed = None,
) -> Selection:
    r"""One step of `post_double_lasso`: the controls that predict any numeric column.

    The plug-in penalty and loadings (Belloni, Chen, Chernozhukov and Hansen 2012) are

    .. math:: \lambda = \frac{2c}{\sqrt n}\, \Phi^{-1}\Bigl(1 - \frac{\gamma}{2p}\Bigr)

    .. math:: \psi_j = \sqrt{\frac1n \sum_i x_{ij}^2 e_i^2}

    with gamma = 0.1 / ln n, and residuals e. See :ref:`ch-lasso`.

    Parameters
    ----------
    data, outcome
        As in `lasso_path`.
    controls, penalty, c, folds, rng
        As in `post_double_lasso`.

    Returns
    -------
    Selection
        The chosen controls, the penalty and the loadings.

    Examples
    --------
    >>> star = tl.datasets.load("trial_star")
    >>> tl.lasso_select(star, outcome="reading", controls=["free_lunch", "school"]).selected
    ('free_lunch',...)
    """
    t, x, rows = _read(data, outcome, controls)
    curve = None
    if one_of("penalty", penalty, PENALTIES) == "plugin":
        lam = plugin_penalty(len(t), len(x.x), c, len(t))
        (chosen,), (psi,) = plugin_lasso(x.x, t[None], lam)
    else:
        codes = fold_codes(data, folds, rows, Layout.simple(len(t)), rng)
        (tuned,) = cross_validate(x.x, t[None], codes, penalty == "cv1se")
        chosen, psi, lam = tuned.b != 0, np.ones(len(x.x)), tuned.grid[tuned.best]
        index = pd.Index(tuned.grid, name="penalty")
        curve = pd.DataFrame({"error": tuned.error, "se": tuned.error_se}, index=index)
    loadings = pd.Series(psi, x.names)
    return Selection(tuple(x[chosen].names), float(lam), loadings, curve, tuple(x.notes))


def plugin_penalty(n: int, p: int, c: float, independent_units: int) -> float:
    r"""The lambda at which any of p useless controls enters with a chance of about gamma, or less.

    .. math:: \lambda = \frac{2c}{\sqrt n}\, \Phi^{-1}\Bigl(1 - \frac{\gamma}{2p}\Bigr)
    """
    gamma = 0.1 / np.log(independent_units)
    return float(2 * number("c", c, 0) / np.sqrt(n) * ndtri(1 - gamma / (2 * max(p, 1))))


def plugin_lasso(
    x: Floats, targets: Floats, lam: float, clusters: Integers = NO_CLUSTERS
) -> tuple[Any, Floats]:
    """The rows of x that are selected for each of the centred `targets`, and their loadings.

    The loadings psi_j = sqrt(mean of x_ij^2 e_i^2) need the residuals e, so the lasso is fitted
    in passes, each with the residuals of the last.
    """
    grouping: tuple[Any, ...] = ()
    if len(clusters):  # a control is shared if most of its variance lies between clusters
        between = [np.sum(np.bincount(clusters, row) ** 2 / np.bincount(clusters)) for row in x]
        grouping = clusters, np.array(between) > np.vecdot(x, x) / 2
    one_sample = np.arange(x.shape[1])[None], targets[None], targets[None, :0], np.array([lam])
    selected, psi = plugin_lassos(x, *one_sample, *grouping)
    return selected[0], psi[0]


class Tuned(NamedTuple):
    """One target's cross-validation: the error at each lambda, the choice, and its lasso."""

    grid: Floats
    error: Floats
    error_se: Floats
    best: int
    intercept: float
    b: Floats


def cross_validate(x: Floats, targets: Floats, folds: Integers, one_se: bool) -> list[Tuned]:
    """Tune a lasso for each row of `targets`. Anyone in fold -1 takes no part.

    Each control is penalised as if it were standardised. The choice is the least mean error, or
    with `one_se` the largest penalty within one standard error of it.
    """
    check_size(len(x), len(folds), MAX_ON_A_PATH)
    sample = Sample(x, targets, folds)
    largest = sample.largest_penalties()
    grids = np.where(largest > 0, largest, 1)[:, None] * GRID  # any grid suits a constant target
    errors = sample.held_out_errors(grids)
    means, spreads = errors.mean(axis=0), errors.std(axis=0, ddof=1) / np.sqrt(len(errors))
    best, each = means.argmin(axis=1), np.arange(len(targets))
    if one_se:
        limits = means[each, best] + spreads[each, best]
        best = np.argmax(means <= limits[:, None], axis=1)
    intercepts, b = sample.coefficients(grids[each, best][:, None])
    return list(map(Tuned, grids, means, spreads, best.tolist(), intercepts[:, 0], b[:, 0]))


def fold_codes(
    data: pd.DataFrame, folds: int | str, rows: Integers, layout: Layout, rng: Seed
) -> Integers:
    """Each row's fold: read from a column, or dealt at random. Clusters are kept whole.

    So are blocks, when there are enough: once its pair's mean is removed, a row is the mirror
    image of its partner, and would give the answer away.
    """
    units, block = layout.assigned, codes_of(layout.blocks)
    if isinstance(folds, str):
        codes = read_labels(data, folds, "folds", rows).codes
        whole_number(f"The number of folds in {folds!r}", codes.max() + 1, 2, MAX_FOLDS)
        if not nests(units, codes):
            raise ValueError(f"folds {folds!r} splits a cluster. Give each cluster one fold.")
        return codes
    count = whole_number("folds", folds, 2, MAX_FOLDS)
    if layout.block_count >= count and nests(units, block):
        units = block
    return (np.random.default_rng(rng).permutation(units.max() + 1) % count)[units]


def _read(
    data: pd.DataFrame, outcome: str, controls: Sequence[str]
) -> tuple[Floats, Controls, Integers]:
    """The centred target, the candidates, and the rows that have a target."""
    require_table(data)
    target = column(data, outcome, "outcome")
    if any(column(data, name, "controls").name == target.name for name in as_list(controls)):
        raise ValueError(f"{outcome!r} is the outcome, so it cannot be a control.")
    t = numbers(target, "outcome")
    rows = np.flatnonzero(~np.isnan(t))
    if len(rows) < 3:
        raise ValueError(f"outcome {outcome!r} has {len(rows)} value(s); the lasso needs three.")
    x = encode_controls(data, as_list(controls), rows, candidates=True)
    if lost := len(t) - len(rows):
        x = replace(x, notes=[f"Dropped {lost:,} row(s) with no outcome.", *x.notes])
    return t[rows] - t[rows].mean(), x, rows
