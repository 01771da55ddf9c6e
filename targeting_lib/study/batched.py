"""Run a built-in estimator on many trials at once, by the very steps that a single call takes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._kernels.plugin import plugin_lassos
from ..adjustment import estimators
from ..adjustment.double_selection import (
    CROWDED,
    SELECTIONS,
    Lassos,
    inflation,
    lasso_targets,
    post_double_lasso,
)
from ..adjustment.estimators import effect_terms, is_rare, with_own_slopes
from ..adjustment.interval import Arm, Evidence, allowing, conclude, is_widened, variance_and_df
from ..adjustment.lasso import DEFAULT_C, plugin_penalty
from ..adjustment.regression import net_of, orthonormalise, unblocked_fit
from ..adjustment.trial import Layout
from ..adjustment.variance import KINDS, Kind, choose_se
from ..core.arguments import Floats, Integers, one_of
from ..core.estimate import Estimate, check_level
from .effects import Effect

COLUMNS = ("estimate", "se", "df", "ci_low", "ci_high", "p_value", "selected")
PRETEST = 0  # its row in Panel.x
FAR = 1e9  # standard deviations: out of any control's reach
CELLS_AT_ONCE = 200_000  # terms times rows, in trials fitted together; more would leave the cache
SHARED_FIELDS, ARM_FIELDS = len(Evidence._fields) - 2, len(Arm._fields)


@dataclass(frozen=True)
class Panel:
    """The people from whom trials are drawn, for one outcome."""

    outcome: str
    pretest: str
    controls: list[str]
    table: pd.DataFrame
    y: Floats
    before: Floats
    x: Floats  # standardised: the pre-test, then the controls if all are complete numbers
    effect: Effect
    notes: list[str]

    @property
    def before_sd(self) -> float:
        return float(self.before.std(ddof=1))


class Trials(NamedTuple):
    """A batch of simulated trials, one a row."""

    rows: Integers
    d: Floats
    y: Floats


def post_double_lasso_forced(data: pd.DataFrame, *, pretest: str, **options: Any) -> Estimate:
    """For `run_study`: `post_double_lasso` with each outcome's own pre-test in ``always``.

    Parameters
    ----------
    data, pretest
        The trial, and the column that is always kept.
    **options
        The other keywords of `post_double_lasso`.

    Returns
    -------
    Estimate
        The average effect, with its standard error, interval and p-value.

    Examples
    --------
    >>> dutch = tl.datasets.panel("panel_dutch")
    >>> forced = [tl.post_double_lasso_forced]
    >>> study = tl.run_study(**dutch, sizes=[50], estimators=forced, rng=0, progress=False)
    >>> float(study.draws["selected"].min())
    1.0
    """
    return post_double_lasso(data, always=pretest, **options)


class Recipe(NamedTuple):
    """How a built-in estimator uses the pre-test and the other controls."""

    subtract_pretest: bool = False
    keep_pretest: bool = False
    own_slopes: bool = False
    select: bool = False


RECIPES: dict[Any, Recipe] = {
    estimators.difference_in_means: Recipe(),
    estimators.change_score: Recipe(subtract_pretest=True),
    estimators.ancova: Recipe(keep_pretest=True),
    estimators.lin: Recipe(keep_pretest=True, own_slopes=True),
    post_double_lasso: Recipe(select=True),
    post_double_lasso_forced: Recipe(keep_pretest=True, select=True),
}


def as_batched(estimator: Any) -> Callable[..., Floats] | None:
    """The batched form of a built-in estimator, if it has one with the options it was given."""
    function, options = estimator, {}
    if isinstance(estimator, partial) and not estimator.args:
        function, options = estimator.func, estimator.keywords
    recipe = next((recipe for known, recipe in RECIPES.items() if known is function), None)
    if recipe is None or set(options) - {"se", "level", *(("c", "selection") * recipe.select)}:
        return None
    return partial(_run, recipe, **options)


def _run(
    recipe: Recipe,
    panel: Panel,
    trials: Trials,
    study_level: float,
    se: str | None = None,
    level: float | None = None,
    c: float = DEFAULT_C,
    selection: str = "double",
) -> Floats:
    """A row of `COLUMNS` for each trial, with no estimate for one that needs a single call."""
    (draws, n), level = trials.y.shape, check_level(study_level if level is None else level)
    kind = KINDS[choose_se(se, "HC2", Layout.simple(n))]
    fitted = trials.y - panel.before[trials.rows] if recipe.subtract_pretest else trials.y
    x = panel.x if recipe.select else panel.x[:1]
    if x.shape[1] > trials.rows.size:  # the steps below copy x, so leave out whoever was not drawn
        x = x.take(trials.rows.ravel(), axis=1)
        trials = trials._replace(rows=np.arange(draws * n).reshape(draws, n))
    table, used = np.full((draws, len(COLUMNS)), np.nan), np.zeros((draws, len(x)), bool)
    if recipe.select:
        if len(panel.x) <= len(panel.controls) or len(panel.controls) > CROWDED["plugin"] * n:
            return table
        forced = [panel.pretest] * recipe.keep_pretest
        candidates = 1 + np.flatnonzero([name not in forced for name in panel.controls])
        lassos = SELECTIONS[one_of("selection", selection, SELECTIONS)]
        lam = plugin_penalty(n, len(candidates), c, n)
        used[:, candidates] = _select_all(trials, x, len(forced), candidates, lam, lassos)
        table[:, COLUMNS.index("selected")] = used.sum(axis=1) + len(forced)
    used[:, PRETEST] = recipe.keep_pretest
    found = _fit_all(trials, fitted, x, used, recipe.own_slopes, kind)

    evidence = _as_evidence(found)
    table[:, :3] = np.column_stack([evidence.estimate, np.sqrt(evidence.variance), evidence.df])
    widened = is_widened(evidence)
    for alike in (widened, ~widened):  # the second sort need only a t interval, which is quicker
        table[alike, 3:-1] = np.column_stack(conclude(_as_evidence(found[alike]), level))
    return table


def _are_rare(x: Floats, d: Floats) -> Any:
    """For each trial, whether the standardised x `is_rare`."""
    # It can be only if the rows of some arm, or all but one, share its least or greatest value.
    rare = np.zeros(len(x), bool)
    for outside in (1 - d, d):
        far, size = FAR * outside, x.shape[1] - outside.sum(axis=1)
        for signed in (far + x, far - x):
            rare |= np.sum(signed == signed.min(axis=1, keepdims=True), axis=1) >= size - 1
    for trial in np.flatnonzero(rare):
        rare[trial] = is_rare(x[trial], d[trial], np.arange(x.shape[1]))
    return rare


def _as_evidence(found: Floats) -> Evidence:
    shared, treated, control = np.split(found.T, [SHARED_FIELDS, SHARED_FIELDS + ARM_FIELDS])
    return Evidence._make([*shared, Arm(*treated), Arm(*control)])


def _centred(x: Floats) -> Floats:
    return x - x.mean(axis=-1, keepdims=True)


def _select_all(
    trials: Trials, x: Floats, forced: int, candidates: Integers, lam: float, lassos: Lassos
) -> Any:
    """For each trial and candidate, whether either plug-in lasso keeps it.

    The first `forced` rows of x are partialled out.
    """
    fixed = _centred(x[:forced, trials.rows].swapaxes(0, 1))
    targets, absorbed = net_of(_centred(np.stack([trials.y, trials.d], axis=1)), fixed)
    if lassos != Lassos():
        targets = np.stack(lasso_targets(targets[:, 0], targets[:, 1], lassos), axis=1)
    penalties = np.full(len(targets), lam) * inflation(trials.y.shape[1], 1 + absorbed)
    basis = orthonormalise(fixed)[0] @ fixed
    return plugin_lassos(x[candidates], trials.rows, targets, basis, penalties)[0].any(axis=1)


def _fit_all(
    trials: Trials, fitted: Floats, x: Floats, used: Any, own_slopes: bool, kind: Kind
) -> Floats:
    """For each trial, its `Evidence` as one row of numbers; NaN if it would be refused."""
    (draws, n), counts, treated = trials.y.shape, used.sum(axis=1), trials.d.sum(axis=1)
    found = np.full((draws, SHARED_FIELDS + 2 * ARM_FIELDS), np.nan)
    # Trials are fitted in order of how many controls they use. One with fewer than the others
    # in its group is filled up with rows of zeros, which the regression drops.
    x = np.vstack([x, np.zeros(x.shape[1])])
    which = np.sort(np.where(used, np.arange(used.shape[1]), used.shape[1]), axis=1)
    waiting = np.flatnonzero((treated >= 2) & (treated <= n - 2))
    waiting = waiting[np.argsort(-counts[waiting], kind="stable")]
    while len(waiting):
        most = counts[waiting[0]]
        some, waiting = np.split(waiting, [1 + CELLS_AT_ONCE // (n * (2 + most))])
        regressors = x.take(which[some, :most, None] * x.shape[1] + trials.rows[some, None])
        y, d = trials.y[some], trials.d[some]
        if own_slopes:  # there is one control, the pre-test
            regressors = own = _centred(regressors)
            own = own * ~_are_rare(own[:, 0], d)[:, None, None]
            regressors = with_own_slopes(regressors, own, d)
        fit = unblocked_fit(y if fitted is trials.y else fitted[some], d, regressors)
        workings = variance_and_df(fit, y, d, Layout.simple(n), kind)
        if own_slopes:
            terms = effect_terms(fit, own)
            workings = allowing(workings, np.vecdot(terms, terms), kind)
        *shared, treated_arm, control_arm = workings.evidence
        for at, values in enumerate([*shared, *treated_arm, *control_arm]):
            found[some, at] = values
        found[some[fit.confounded.any(axis=1) | np.isnan(workings.evidence.variance)]] = np.nan
    return found
