"""From a fit to a confidence interval and its p-value.

The interval is the estimate plus or minus t standard errors, unless an arm's mean is far from
normal. Its variance then depends on its true mean, and a sample that missed the rare large
values understates both. So each arm gets *score* limits, which use the variance that it would
have at the limit (Wilson 1927). Newcombe's rule joins them, and the t interval is widened to
hold the result.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.arguments import Floats
from ..core.estimate import (
    Estimate,
    Reach,
    check_level,
    interval_and_test,
    newcombe,
    satterthwaite,
    t_inference,
    wilson,
)
from ..core.plain import plain
from .regression import Fit
from .trial import Layout, Trial, sums_by
from .variance import UNBIASED, Kind, Variance, robust_variance

HIGHLY_SKEWED = 1.0  # Bulmer's (1979) line; below it, a trial's t interval covers well
FEW_SURPRISES = 5.0  # the usual least n p (1 - p) at which a binomial counts as normal
# From ten, an arm three times as noisy costs under two points of coverage. Twelve equal clusters
# give exactly ten, so the line is drawn where rounding cannot cross it.
FEW_DEGREES = 9.999
MANY_CONTROLS = 0.1  # for each row; with fewer, the bias of HC2 is negligible
EXACT_FIT = 1e-10  # residuals this small, beside the outcome's range, are only rounding


class Arm(NamedTuple):
    """What is known of one arm's mean."""

    variance: Any
    noise: Any  # its sum of squared weights, which is 1 / its effective size
    rate: Any  # if the outcome has just two values, the share with the higher; else NaN
    lean: Any  # if it is highly skewed, how fast the variance grows with the true mean; else 0


class Evidence(NamedTuple):
    """All that an interval needs: numbers for one trial, or arrays for many."""

    estimate: Any
    variance: Any  # NaN if it cannot be estimated
    unseen: Any  # a further variance that the interval allows for
    df: Any
    span: Any  # the outcome's range
    treated: Arm
    control: Arm


class Observations(NamedTuple):
    """What varies independently: rows, or else each cluster's part in each arm."""

    d: Floats
    a: Floats  # total weight
    e: Floats  # mean residual
    terms: Floats  # of the variance
    size: Any


class Workings(NamedTuple):
    """What `benefit_gap` needs to join two estimates."""

    evidence: Evidence
    scores: Floats  # each cluster's term in the variance
    cluster_names: Any


def variance_and_df(fit: Fit, y: Floats, d: Floats, layout: Layout, kind: Kind) -> Workings:
    """The variance and degrees of freedom of a fit to y, and what else its interval needs."""
    variance = robust_variance(fit, layout.units, kind)
    if not len(layout.clusters):
        rows = Observations(d, fit.a, fit.e, variance.terms, size=1)
        return Workings(_evidence(fit, variance, y, d, kind, rows), np.empty(0), [])
    cell, cells = pd.factorize(2 * layout.clusters + d.astype(int))
    a, e, terms, size = (sums_by(cell, v) for v in (fit.a, fit.e, variance.terms, np.ones(len(y))))
    seen = Observations(cells % 2, a, e / size, terms, size)
    scores = sums_by(layout.clusters, variance.terms)
    return Workings(_evidence(fit, variance, y, d, kind, seen), scores, layout.cluster_names)


@np.errstate(divide="ignore", invalid="ignore")  # np.where works out both of its answers
def _evidence(
    fit: Fit, variance: Variance, y: Floats, d: Floats, kind: Kind, seen: Observations
) -> Evidence:
    n, squares = y.shape[-1], np.vecdot(fit.e, fit.e)
    span, rate1, rate0 = _rates(y, d)
    rounding, clustered = (EXACT_FIT * span) ** 2, seen.d.shape[-1] < n
    exact = squares <= n * rounding
    V = np.where(exact & np.isnan(rate1), np.nan, variance.value)
    if kind.textbook:
        nothing = Arm(0.0, 0.0, np.nan, 0.0)
        return Evidence(fit.estimate, V, 0.0, 1.0 * fit.spare, span, nothing, nothing)

    noise1, noise0 = _sums_of_squares(fit.a, d)
    equal_noise = squares / fit.spare * (noise1 + noise0)  # V, if every row were as noisy
    vanishes = exact | ((noise1 + noise0) * rounding >= V)
    part1, part0 = _sums_of_squares(seen.terms, seen.d)
    share = np.where(vanishes, 0.5, part1 / (part1 + part0))  # the treated arm's, of V

    # Welch (1947): information is lost if one arm supplies more of V than equal noise would give.
    treated_count = seen.d.sum(axis=-1)
    spare = np.array([treated_count, seen.d.shape[-1] - treated_count]) - 1
    as_seen = satterthwaite(np.array([share, 1 - share]), spare)
    kept = np.minimum(as_seen / satterthwaite(np.array([noise1, noise0]), spare), 1)
    matters = (is_two_sample(fit, kind) & (not clustered)) | (variance.df < FEW_DEGREES)
    df = variance.df * np.where(matters, kept, 1)

    # Many controls blend each row's noise with the others', so HC2 lies about k / n of the way
    # to the equal-noise variance (Cattaneo, Jansson and Newey 2018 give the exact correction).
    k = np.sum(~fit.dropped, axis=-1)
    shortfall = k / fit.spare * np.maximum(V - equal_noise, 0)
    is_blended = (k > MANY_CONTROLS * n) & (fit.spare > 0)
    unseen = np.where(is_blended & (kind.power == UNBIASED and not clustered), shortfall, 0.0)
    # V is 0 if only rows without weight have residuals, and yet those show that there is noise.
    unseen = np.where(vanishes & ~exact, equal_noise, unseen)

    weighted = seen.size * seen.e if clustered else seen.e
    m2, m3 = np.vecdot(weighted, seen.e) / n, np.vecdot(weighted * seen.e, seen.e) / n
    is_skewed = (abs(m3) > HIGHLY_SKEWED * m2**1.5) & ~exact & (clustered | np.isnan(rate1))
    tail = np.where(is_skewed, m3 / m2, 0.0)  # the size of a typical large residual
    heft1, heft0 = _sums_of_squares(seen.a, seen.d) if clustered else (noise1, noise0)
    treated = Arm(share * V, noise1, rate1, tail * heft1)
    control = Arm((1 - share) * V, noise0, rate0, tail * heft0)
    return Evidence(fit.estimate, V, unseen, df, span, treated, control)


def is_two_sample(fit: Fit, kind: Kind) -> Any:
    """Whether nothing is fitted but two means, so that HC2 is Welch's standard error."""
    return (fit.spare == fit.e.shape[-1] - 2) & (kind.power == UNBIASED)


def _sums_of_squares(v: Floats, d: Floats) -> tuple[Any, Any]:
    """Among the treated, and among the rest."""
    treated = v * d
    rest = v - treated
    return np.vecdot(treated, treated), np.vecdot(rest, rest)


def _rates(y: Floats, d: Floats) -> tuple[Any, Any, Any]:
    """The outcome's range and, if it has just two values, each arm's share of the higher."""
    low, high = y.min(axis=-1), y.max(axis=-1)
    never_or_always = (low == high) & ((low == 0) | (low == 1))  # still an event of 0s and 1s
    low, high = np.where(never_or_always, 0.0, low), np.where(never_or_always, 1.0, high)
    is_high = y == high[..., None]
    has_two_values = (is_high != (y == low[..., None])).all(axis=-1)
    if not has_two_values.any():
        return high - low, np.nan * low, np.nan * low
    rates = [np.vecdot(is_high, arm) / arm.sum(axis=-1) for arm in (d, 1 - d)]
    rate1, rate0 = np.where(has_two_values, rates, np.nan)
    return high - low, rate1, rate0


def reach(evidence: Evidence, t: Any, scale: Any = np.asarray, slopes: Any = (1, 1)) -> Reach:
    """How far the interval reaches at the critical value t.

    A ratio compares the rates on a `scale`, such as the logarithm, which has `slopes` there.
    """
    sides, span = [], evidence.span
    for (v, noise, p, lean), slope in zip(
        (evidence.treated, evidence.control), slopes, strict=True
    ):
        # At a distance r, a skewed mean has the variance v + lean r. Solve r^2 = t^2 (v + lean r).
        shift = t**2 * lean / 2
        root = np.sqrt(t**2 * v + shift**2) * (lean != 0)
        down, up = root - shift, root + shift
        if not np.isnan(p).all():
            # Controls raise an arm's effective size, but a handful of residuals cannot prove it.
            binomial = p * (1 - p)
            with np.errstate(divide="ignore", invalid="ignore"):
                least = np.minimum(noise, FEW_SURPRISES * noise**2 / binomial)
                shown = np.where(binomial > 0, v / (slope * span) ** 2 / binomial, 0)
                low, high = wilson(p, np.maximum(shown, least), t)
                down = np.fmax(down, (scale(p) - scale(low)) * span)
                up = np.fmax(up, (scale(high) - scale(p)) * span)
        sides.append(Reach(down, up))
    joined, margin = newcombe(*sides), t * np.sqrt(evidence.variance + evidence.unseen)
    return Reach(np.maximum(joined.down, margin), np.maximum(joined.up, margin))


def infer(estimate: Any, df: Any, reach_at: Callable[[Any], Reach], level: float) -> Any:
    """The interval's limits, and the p-value: the level at which it first holds zero."""

    def limits(t: Any) -> tuple[Any, Any]:
        down, up = reach_at(t)
        return estimate - down, estimate + up

    return interval_and_test(limits, df, level)


def is_widened(evidence: Evidence) -> Any:
    """Whether the interval needs more than the t distribution."""
    return ~np.isnan(evidence.treated.rate) | (evidence.treated.lean != 0)


def conclude(evidence: Evidence, level: float) -> Any:
    """The limits and p-value for one trial, or for many."""
    if np.any(is_widened(evidence)):
        return infer(evidence.estimate, evidence.df, partial(reach, evidence), level)
    error = np.sqrt(evidence.variance + evidence.unseen)
    return t_inference(evidence.estimate, error, evidence.df, level)


def report(
    trial: Trial, workings: Workings, level: float, notes: list[str], **details: Any
) -> Estimate:
    """The result for one trial, or a refusal if its variance is unknown."""
    evidence = workings.evidence
    if np.isnan(evidence.variance):
        raise ValueError(
            f"The estimate is {plain(evidence.estimate, 6)}, "
            "but its standard error cannot be found: the "
            "regression fits every outcome exactly, or a row or cluster on which the estimate "
            "depends. Check that the outcome varies and that no control copies it, or use fewer "
            "controls (the plug-in post_double_lasso keeps few)."
        )
    if evidence.treated.lean:
        notes = [*notes, "The outcome is skewed, so the interval is wider than a t interval."]
    level = check_level(level)
    return Estimate.from_limits(
        evidence.estimate,
        np.sqrt(evidence.variance),
        evidence.df,
        conclude(evidence, level),
        n=len(trial.y),
        level=level,
        notes=tuple(dict.fromkeys(notes)),
        workings=workings,
        **details,
    )


def allowing(workings: Workings, unseen: Any, kind: Kind) -> Workings:
    """The same evidence, with a further variance for the interval to allow for."""
    total = 0 if kind.textbook else workings.evidence.unseen + unseen
    return workings._replace(evidence=workings.evidence._replace(unseen=total))
