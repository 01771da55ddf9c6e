"""Double machine learning, in the partially linear model."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.arguments import Floats, Integers, Seed, listing, number, whole_number
from ..core.controls import Controls
from ..core.estimate import Estimate
from ..core.labels import Columns
from .interval import Workings, report, variance_and_df
from .lasso import cross_validate, fold_codes
from .regression import COLLINEAR_BELOW, Fit, dropped_note, least_squares
from .trial import Trial, read_trial
from .variance import KINDS, choose_se

REPEATS = 10  # with one split, the seed alone can move a small trial's estimate by a third of an SE
MAX_REPEATS = 1_000
INNER_FOLDS = 5  # scikit-learn's default
# No learner predicts a lottery, so so little left of the treatment means that a control copies it.
LEAST_UNEXPLAINED = 1e-3
IMPLAUSIBLE = 5  # standard errors; a true treated share is this far off once in a million trials


def double_ml(
    data: pd.DataFrame,
    *,
    outcome: str,
    treatment: str,
    controls: Columns,
    learner: Any = "lasso",
    folds: int | str = 5,
    repeats: int | None = None,
    treated_share: float | None = None,
    rng: Seed = None,
    treated: Any = None,
    versus: Any = None,
    blocks: Columns | None = None,
    clusters: Columns | None = None,
    se: str | None = None,
    level: float = 0.95,
) -> Estimate:
    r"""Regress what the controls cannot predict of the outcome on the same for the treatment.

    With each row's predictions made by models fitted to the other folds,

    .. math:: u_i = y_i - \hat m_i, \quad v_i = d_i - \hat q_i, \quad
              \hat\tau = \frac{\sum_i v_i u_i}{\sum_i v_i^2} .

    This is the partially linear model of Chernozhukov et al. (2018). See :ref:`ch-cross-fitting`.

    Parameters
    ----------
    learner
        ``"lasso"``, tuned by five-fold cross-validation in each training set, or any scikit-learn
        regressor. It is given the controls standardised.
    folds
        Up to 1,000 random folds, which keep clusters whole, or a column of folds.
    repeats
        Random splits to run: ten by default, and at most 1,000. The estimate is their median, and
        the standard error includes their disagreement.
    treated_share
        The known chance of treatment, which then replaces the treatment's model. With ``blocks``
        it is only checked: each block's own share is used.
    rng
        Seeds the folds, and any ``random_state`` that the learner leaves unset.
    se
        By default HC0, as in the DoubleML package: the residuals are already out of sample. With
        blocks it is HC2, and with clusters CR2.
    controls
        As in `ancova`.
    data, outcome, treatment, treated, versus, blocks, clusters, level
        As in `difference_in_means`.

    Returns
    -------
    Estimate
        The average effect, with its standard error, interval and p-value.

    Examples
    --------
    >>> star = tl.datasets.load("trial_star")
    >>> result = tl.double_ml(
    ...     star, outcome="reading", treatment="small", controls=["female", "free_lunch"], rng=0
    ... )
    >>> round(result.estimate)
    5
    """
    _check_learner(learner)
    fixed_folds = isinstance(folds, str)
    if repeats is None:
        repeats = 1 if fixed_folds else REPEATS
    if whole_number("repeats", repeats, 1, MAX_REPEATS) > 1 and fixed_folds:
        raise ValueError(f"repeats={repeats} needs random folds, not the fixed column {folds!r}.")
    trial = read_trial(data, outcome, treatment, treated, versus, blocks, clusters)
    y, d, layout, x = trial.y, trial.d, trial.layout, trial.controls(controls, candidates=True)
    _check_treatment(trial, x, treated_share)
    kind = KINDS[choose_se(se, "HC0" if blocks is None else "HC2", layout)]._replace(textbook=False)
    learn_d = treated_share is None and blocks is None
    targets = np.vstack([y - y.mean(), d] if learn_d else [y - y.mean()])

    generator, runs = np.random.default_rng(rng), []
    for _ in range(int(repeats)):
        codes = fold_codes(data, folds, trial.rows, layout, generator)
        left = targets - _out_of_fold(learner, x.x, targets, codes, layout.assigned, generator)
        u = left[0]
        if blocks is not None:
            fit = least_squares(u, d, x.x[:0], layout)
        else:
            v = left[1] if treated_share is None else d - treated_share
            if v @ v < LEAST_UNEXPLAINED * len(v) * d.var():
                raise ValueError(
                    f"Together, the controls {listing(x.names)} reproduce the treatment."
                )
            fit = _through_origin(u, v)
        runs.append(variance_and_df(fit, y, d, layout, kind))

    name = learner if isinstance(learner, str) else type(learner).__name__
    notes = [*trial.notes, *x.notes, *dropped_note(x, ~x.x.any(axis=1))]
    return report(trial, _median_of(runs), level, notes, method=f"Double ML, {name}")


def _through_origin(u: Floats, v: Floats) -> Fit:
    """The regression of u on v alone."""
    tau, none = float(v @ u / (v @ v)), np.empty(0, bool)
    basis = v[None] / np.linalg.norm(v)
    return Fit(tau, v / (v @ v), u - tau * v, len(u) - 1, np.empty(0), none, none, basis, ())


def _median_of(runs: list[Workings]) -> Workings:
    """The split nearest the median, moved there, with the splits' disagreement in its variance."""
    estimates = np.array([run.evidence.estimate for run in runs])
    gaps = (estimates - np.median(estimates)) ** 2
    variance = np.median([run.evidence.variance for run in runs] + gaps)
    typical = runs[np.argsort(gaps)[: 2 - len(runs) % 2].min()]  # the earlier, if two are as near
    evidence = typical.evidence._replace(estimate=np.median(estimates), variance=variance)
    return typical._replace(evidence=evidence)


def _out_of_fold(
    learner: Any, x: Floats, targets: Floats, folds: Integers, units: Integers, rng: Any
) -> Floats:
    """Predict each row of `targets` from models that never saw its fold."""
    predictions = np.empty_like(targets)
    for fold in range(folds.max() + 1):
        test, train = folds == fold, folds != fold
        if not len(x):
            predictions[:, test] = targets[:, train].mean(axis=1, keepdims=True)
        elif isinstance(learner, str):
            predictions[:, test] = _lasso(x, targets, units, train)
        else:
            for row, t in enumerate(targets):
                model = _seeded_copy(learner, rng).fit(x[:, train].T, t[train])
                predictions[row, test] = np.ravel(model.predict(x[:, test].T))
    return predictions


def _lasso(x: Floats, targets: Floats, units: Integers, train: Any) -> Floats:
    """Standardise and tune on the training rows alone, and predict the others."""
    inner = np.full(len(train), -1)
    inner[train] = np.unique(units[train], return_inverse=True)[1] % INNER_FOLDS
    if inner.max() == 0:
        raise ValueError("A training set has one cluster, too few to tune the lasso. Raise folds.")
    tuned = cross_validate(x, targets, inner, one_se=False)
    return np.array([lasso.intercept + lasso.b @ x for lasso in tuned])[:, ~train]


def _seeded_copy(learner: Any, rng: np.random.Generator) -> Any:
    from sklearn.base import clone  # slow to import, so not until it is needed

    model = clone(learner)
    unset = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
    return model.set_params(**{name: int(rng.integers(2**31)) for name in unset})


def _check_learner(learner: Any) -> None:
    if isinstance(learner, str) and learner == "lasso":
        return
    from sklearn.base import is_regressor

    if isinstance(learner, type) or not hasattr(learner, "get_params") or not is_regressor(learner):
        raise (ValueError if isinstance(learner, str) else TypeError)(
            f"learner must be 'lasso' or a scikit-learn regressor such as Ridge(), not {learner!r}."
        )


def _check_treatment(trial: Trial, x: Controls, share: float | None) -> None:
    d = trial.d
    correlations = x.x @ (d - d.mean()) / (len(d) * d.std())
    if copies := x[1 - correlations**2 < COLLINEAR_BELOW].names:
        raise ValueError(f"{listing(copies)} reproduces the treatment. Leave it out.")
    if share is not None:
        q, sizes = number("treated_share", share, 0.001, 0.999), np.bincount(trial.layout.assigned)
        if abs(d.mean() - q) > IMPLAUSIBLE * np.sqrt(q * (1 - q) * (sizes @ sizes)) / len(d):
            raise ValueError(
                f"treated_share={share} cannot be right: {d.mean():.1%} of the rows are treated. "
                "Correct it, or leave it out."
            )
