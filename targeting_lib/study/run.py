"""Compare estimators on simulated trials drawn from a real panel."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..adjustment.binary import marginal_effect
from ..adjustment.cross_fitting import double_ml
from ..adjustment.double_selection import post_double_lasso
from ..adjustment.survival import rmst_difference
from ..core.arguments import Seed, as_list, number, one_of, whole_number
from ..core.columns import column, numbers, require_table
from ..core.controls import encode_controls, standardise
from ..core.estimate import check_level
from .batched import RECIPES, Panel, as_batched
from .draws import root_seed, run_batch, run_batches
from .effects import Effect
from .results import Study

MAX_DRAWS = 5_000_000  # their table then takes about 400 MB
SPAN, ROWS_IN_A_SPAN = 250, 500_000  # these decide the draws, so changing them changes results
ROWS_IN_A_BATCH = 500_000  # enough that NumPy's time goes on arithmetic, and not on being called
NAMED = {f.__name__: f for f in [*RECIPES, double_ml, marginal_effect, rmst_difference]}
NAMED["post_double_lasso_cv"] = partial(post_double_lasso, penalty="cv")


def run_study(
    data: pd.DataFrame,
    *,
    outcomes: Mapping[str, str],
    controls: Sequence[str] = (),
    sizes: Sequence[int],
    estimators: Sequence[Any] | Mapping[str, Any] = (
        "difference_in_means",
        "change_score",
        "post_double_lasso",
    ),
    reps: int = 1000,
    effect: float = 0.25,
    treated_share: float = 0.5,
    kind: str = "continuous",
    horizon: float | None = None,
    censoring: float = 0.0,
    level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Study:
    r"""Draw a sample, assign it at random, add a known effect, estimate it, and repeat.

    Every estimator sees the same draws. They depend only on the seed, the outcome's name and
    the size, so a study of fewer outcomes or sizes repeats part of a larger one.

    .. math:: \text{RMSE} = \sqrt{\frac1R \sum_r (\hat\tau_r - \tau)^2}

    The measures and their errors follow Morris, White and Crowther (2019). See :ref:`ch-study`.

    Parameters
    ----------
    data
        A panel: one row for each person, with no treatment.
    level
        Confidence level for coverage; a test has size 1 - level.
    rng
        A seed, or a NumPy ``Generator``.
    progress
        Whether to show a progress bar.
    outcomes
        Each outcome column, and the column of its pre-test.
    controls
        The lasso's candidates. ANCOVA and Lin, by name or by ``partial``, adjust for the
        pre-test alone unless given ``controls=`` of their own.
    sizes
        Sample sizes, drawn without replacement.
    estimators
        A list, or a dict that gives them labels. Each is the name of an estimator in this
        library, ``"post_double_lasso_cv"``, ``"post_double_lasso_forced"`` (which always keeps
        the pre-test), a ``functools.partial`` of one, or a function of your own. A function
        receives the sampled rows, and whichever it names of the keywords ``outcome``,
        ``treatment``, ``pretest``, ``controls``, ``level`` and ``rng`` (for survival, also
        ``time``, ``event`` and ``horizon``). It returns an `Estimate`, or ``(estimate, se)``.
        If it raises ``ValueError``, the draw counts as failed.
    reps
        Draws for each outcome and size. A study holds at most five million estimates.
    kind, effect
        For a ``"continuous"`` outcome, `effect` standard deviations of the panel's pre-test
        are added to it. For a ``"binary"`` one, treatment prevents each event with chance
        `effect`, and each estimator is judged against the true value of its own measure. For
        ``"survival"``, the outcome is an uncensored time, which treatment multiplies by
        1 + `effect`; the truth is the gain in restricted mean.
    horizon, censoring
        For survival: the horizon, and the chance of being lost to follow-up before it.
    treated_share
        Each row's chance of treatment.
    n_jobs
        Workers; one by default. Results do not depend on it. Inside
        ``joblib.parallel_config(backend="dask")`` the study runs on that cluster.

    Returns
    -------
    Study
        Every draw, and each estimator's bias, RMSE, power and coverage.

    Examples
    --------
    >>> panel = tl.datasets.load("panel_dutch")
    >>> study = tl.run_study(
    ...     panel, outcomes={"langPOST": "langPRET"}, sizes=[100],
    ...     estimators=["difference_in_means", "ancova"], rng=0, progress=False,
    ... )
    >>> study.summary["rmse"].round(1).tolist()
    [1.8, 1.3]
    """
    require_table(data)
    if not isinstance(outcomes, Mapping):
        raise TypeError(f"outcomes must map each outcome to its pre-test, not be {outcomes!r}.")
    functions = _label(estimators)
    reps, level = whole_number("reps", reps, 2), check_level(level)
    share = number("treated_share", treated_share, 0.01, 0.99)
    treatment = Effect.checked(kind, effect, horizon, censoring)
    sizes = list(dict.fromkeys(whole_number("sizes", size, 4) for size in as_list(sizes)))
    total = len(outcomes) * len(sizes) * len(functions) * reps
    if not 0 < total <= MAX_DRAWS:
        raise ValueError(
            f"outcomes x sizes x estimators x reps is {total:,}; it must be from 1 to the limit "
            f"of {MAX_DRAWS:,}. Run a larger study in parts, with the same rng."
        )
    all_batched = all(as_batched(function) for function in functions.values())
    panels = [
        _panel(data, outcome, pretest, as_list(controls), treatment)
        for outcome, pretest in outcomes.items()
    ]
    for panel in panels:
        whole_number(f"sizes, for {panel.outcome!r},", max(sizes), 4, len(panel.y))

    root, cells = root_seed(rng), list(product(panels, sizes))
    batches = [
        partial(run_batch, panel, list(functions.values()), size, share, level, root, spans)
        for panel, size in cells
        for spans in _batches(reps, size, all_batched)
    ]
    finished = iter(run_batches(batches, n_jobs=n_jobs, threads=all_batched, progress=progress))

    tables, truths = {}, {}
    reasons: dict[str, str] = {}
    for panel, size in cells:
        by_estimator = zip(
            *[next(finished) for _ in _batches(reps, size, all_batched)], strict=True
        )
        for label, parts in zip(functions, by_estimator, strict=True):
            key, measure = (panel.outcome, size, label), max(part.measure for part in parts)
            tables[key] = np.vstack([part.table for part in parts])
            truths[key] = treatment.truth(panel.y, panel.before_sd, measure or "risk_difference")
            for part in parts:
                if np.isnan(part.table[:, 0]).any():
                    reasons.setdefault(label, part.failure)
    notes = [note for panel in panels for note in panel.notes]
    notes += [f"Some draws of {label} failed: {why}." for label, why in reasons.items()]
    return Study.from_tables(tables, truths, level, tuple(dict.fromkeys(notes)))


def _batches(reps: int, size: int, all_batched: bool) -> list[list[tuple[int, int]]]:
    """Each batch's spans of draws, as the first and the length. Each span has its own stream."""
    length = max(1, min(SPAN, ROWS_IN_A_SPAN // size))
    spans = [(first, min(length, reps - first)) for first in range(0, reps, length)]
    joined = max(1, ROWS_IN_A_BATCH // (length * size)) if all_batched else 1
    return [spans[at : at + joined] for at in range(0, len(spans), joined)]


def _label(estimators: Any) -> dict[str, Callable[..., Any]]:
    if not isinstance(estimators, Mapping):
        given = as_list(estimators)
        estimators = {getattr(e, "__name__", e if isinstance(e, str) else None): e for e in given}
        if len(estimators) < len(given) or None in estimators:
            raise ValueError("estimators need different names. Pass a dict of label: estimator.")
    return {
        label: given if callable(given) else NAMED[one_of("estimators", given, NAMED)]
        for label, given in estimators.items()
    }


def _panel(
    data: pd.DataFrame,
    outcome: str,
    pretest: str,
    controls: list[str],
    effect: Effect,
) -> Panel:
    outcome, pretest, *controls = (
        column(data, n, "run_study").name for n in (outcome, pretest, *controls)
    )
    controls = list(dict.fromkeys(controls))
    if outcome in (pretest, *controls):
        raise ValueError(f"{outcome!r} is an outcome, so it cannot be a control or a pre-test.")
    y = numbers(column(data, outcome, "outcomes"), "outcome")
    before = numbers(column(data, pretest, "outcomes"), "pre-test")
    rows = np.flatnonzero(~np.isnan(y + before))
    lost = len(y) - len(rows)
    notes = [f"{outcome!r}: left out {lost:,} row(s) lacking it or its pre-test."] if lost else []
    y, before = y[rows], before[rows]
    if len(rows) < 4 or not np.ptp(before):
        raise ValueError(f"The pre-test {pretest!r} must vary, in four or more complete rows.")
    effect.check_outcome(y, outcome)
    table = data.iloc[rows]
    encoded = encode_controls(table, controls, candidates=True)
    # Categories and gaps are encoded afresh in each sample, which only a single call does.
    plain = not encoded.notes and all(dtype.kind in "biuf" for dtype in table.dtypes.loc[controls])
    x = np.vstack([standardise(before), encoded.x if plain else encoded.x[:0]])
    return Panel(outcome, pretest, controls, table, y, before, x, effect, notes + encoded.notes)
