"""The post-double lasso: two lassos choose the controls, and one regression finds the effect.

The penalty and loadings are in lasso.py, and the standard error in variance.py.
"""

from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.arguments import Floats, Seed, as_list, one_of
from ..core.estimate import Estimate
from ..core.labels import Columns
from .analysis import regress
from .lasso import DEFAULT_C, PENALTIES, cross_validate, fold_codes, plugin_lasso, plugin_penalty
from .regression import COLLINEAR_BELOW, dropped_note, least_squares, net_of
from .trial import Layout, codes_of, nests, read_trial, slice_means


class Lassos(NamedTuple):
    """Which lassos run, and whether the effect is first removed from the outcome."""

    outcome: bool = True
    treatment: bool = True
    net: bool = False


SELECTIONS = {
    "double": Lassos(),
    "outcome": Lassos(treatment=False),
    "treatment": Lassos(outcome=False),
    "net": Lassos(net=True),
}
# Candidates for each row, past which the outcome lasso can find some that mimic the effect.
CROWDED = {"plugin": 1.0, "cv": 0.125, "cv1se": 0.125}
MOST_SELECTED = 0.75  # for each row; with more, the last regression is nearly saturated


def post_double_lasso(
    data: pd.DataFrame,
    *,
    outcome: str,
    treatment: str,
    controls: Columns,
    always: Columns = (),
    penalty: str = "plugin",
    c: float = DEFAULT_C,
    selection: str = "double",
    folds: int | str = 10,
    rng: Seed = None,
    treated: Any = None,
    versus: Any = None,
    blocks: Columns | None = None,
    clusters: Columns | None = None,
    se: str | None = None,
    level: float = 0.95,
) -> Estimate:
    r"""ANCOVA on the controls that a lasso finds to predict the outcome or the treatment.

    1. A lasso of y on the controls keeps the set :math:`S_y`.
    2. A lasso of d on the controls keeps the set :math:`S_d`.
    3. The estimate is the coefficient of d in the least-squares regression

    .. math:: y_i = b_0 + \tau d_i + \sum_{j \in S_y \cup S_d} b_j x_{ij} + e_i .

    With blocks, each has its own effect, and these are averaged by size. With more candidates than
    rows, or many under cross-validation, a third lasso widens the interval and leaves the estimate
    alone; see :ref:`variances`.

    The method is due to Belloni, Chernozhukov and Hansen (2014). See :ref:`ch-double-selection`.

    Parameters
    ----------
    controls
        The candidates, read as in `ancova`. There may be more of them than rows: at most 5,000, or
        2,000 under cross-validation.
    always
        Controls that are kept whatever happens. Like block effects, neither lasso penalises them.
    penalty, c
        ``"plugin"``, the formula of `lasso_select` with the constant c; ``"cv"``, the least cross-
        validated error; or ``"cv1se"``, the largest penalty within one standard error of that.
        With K unpenalised terms, the plug-in penalty is multiplied by the root of (n - 1) /
        (n - K). With clusters, that factor and gamma count clusters.
    selection
        For experiments on the method: ``"outcome"`` or ``"treatment"`` runs that lasso alone, and
        ``"net"`` runs both after removing each arm's mean from the outcome.
    folds, rng
        For cross-validation: up to 1,000 random folds and their seed, or a column of folds.
    se
        By default HC2, or HC3 after cross-validation, which keeps more controls.
    data, outcome, treatment, treated, versus, blocks, clusters, level
        As in `difference_in_means`.

    Returns
    -------
    Estimate
        The average effect and its interval, with the controls that each lasso selected.

    Examples
    --------
    >>> star = tl.datasets.load("trial_star")
    >>> result = tl.post_double_lasso(
    ...     star, outcome="reading", treatment="small", controls=["female", "free_lunch"]
    ... )
    >>> result.selected_outcome, result.selected_treatment
    (('female', 'free_lunch'), ())
    """
    trial = read_trial(data, outcome, treatment, treated, versus, blocks, clusters)
    y, d, layout, forced = trial.y, trial.d, trial.layout, trial.controls(always)
    kept = as_list(always)
    optional = [name for name in as_list(controls) if name not in kept]
    x = trial.controls(optional, candidates=True)
    lassos = SELECTIONS[one_of("selection", selection, SELECTIONS)]

    # Blocks and forced controls are not penalised, which is the same as partialling them out.
    centred = np.array([y - y.mean(), d - d.mean()])
    (y_left, d_left), absorbed = _partial_out(centred, forced.x, layout)
    candidates, _ = _partial_out(x.x, forced.x, layout)
    idle = np.vecdot(candidates, candidates) < COLLINEAR_BELOW * len(y)

    # Steps 1 and 2: a lasso of y on the controls, and a lasso of d on the controls.
    targets = list(lasso_targets(y_left, d_left, lassos))
    crowded = len(x.x) > CROWDED[one_of("penalty", penalty, PENALTIES)] * len(y)
    if crowded and lassos.outcome and not lassos.net:  # a third lasso, for the interval alone
        targets.append(lasso_targets(y_left, d_left, Lassos(net=True))[0])
    if penalty == "plugin":
        lam = plugin_penalty(len(y), len(x.x), c, len(layout.cluster_names) or len(y))
        lam *= inflation(*_units_and_terms(layout, absorbed))
        picks = list(plugin_lasso(candidates, np.array(targets), lam, layout.clusters)[0])
    else:
        codes = fold_codes(data, folds, trial.rows, layout, rng)
        tuned = cross_validate(candidates, np.array(targets), codes, penalty == "cv1se")
        picks = [lasso.b != 0 for lasso in tuned]
        se = se or (None if len(layout.clusters) else "HC3")
    for_y, for_d, *for_net = picks
    if penalty != "plugin" and np.sum(for_y | for_d) > MOST_SELECTED * len(y):
        raise ValueError(
            f"Cross-validation chose {np.sum(for_y | for_d):,} controls for {len(y):,} rows, so "
            "the regression is nearly saturated. Use penalty='plugin'."
        )

    # Step 3: least squares of y on d and every control that either lasso kept.
    union = forced + x[for_y | for_d]
    # A lasso that cannot see the effect cannot mimic it, so the gap to its answer shows the bias.
    net_estimate = None
    if for_net:
        net_estimate = least_squares(y, d, (forced + x[for_net[0] | for_d]).x, layout).estimate
    return regress(
        replace(trial, notes=trial.notes + dropped_note(x, idle)),
        y,
        union,
        "Post-double lasso" + ("" if penalty == "plugin" else f", {penalty}"),
        se,
        level,
        rival=net_estimate,
        selected=tuple(union.names),
        selected_outcome=tuple(compress(x.names, for_y)),
        selected_treatment=tuple(compress(x.names, for_d)),
    )


def lasso_targets(y: Floats, d: Floats, lassos: Lassos) -> tuple[Floats, Floats]:
    """What each lasso predicts, given the centred y and d. A target of zeros selects nothing."""
    if lassos.net:
        y = net_of(y[..., None, :], d[..., None, :])[0][..., 0, :]
    return y * lassos.outcome, d * lassos.treatment


def inflation(units: int, terms: Any) -> Any:
    """Terms that were partialled out shrink the residuals; uncorrected, noise would be selected."""
    return np.sqrt((units - 1) / np.maximum(units - terms, 1))


def _partial_out(v: Floats, forced: Floats, layout: Layout) -> tuple[Floats, int]:
    """What the blocks and forced controls leave of the centred v, and how many of those count."""
    if layout.block_count > 1:
        v, forced = v - slice_means(v, layout.blocks), forced - slice_means(forced, layout.blocks)
    return net_of(v, forced)


def _units_and_terms(layout: Layout, forced: int) -> tuple[int, int]:
    """What the loadings are summed over, and how many of those sums the fitted terms use up."""
    block, clusters = codes_of(layout.blocks), layout.clusters
    if len(clusters) and nests(block, clusters):
        return len(layout.cluster_names), 1
    if len(clusters) and nests(clusters, block):
        return len(layout.cluster_names), layout.block_count
    return len(block), layout.block_count + forced
