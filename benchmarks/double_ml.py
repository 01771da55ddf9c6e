"""Cross-fitting with the built-in lasso, against DoubleML with LassoCV on the same folds."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from doubleml import DoubleMLData, DoubleMLPLR
from sklearn.linear_model import LassoCV
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import targeting_lib as tl

from .lasso import synthetic_trial
from .timing import race, report, settle


def with_doubleml(data: pd.DataFrame, names: list[str], tol: float = 1e-4) -> float:
    inner = PredefinedSplit(np.arange(len(data) * 4 // 5) % 5)
    learner = make_pipeline(
        StandardScaler(), LassoCV(cv=inner, tol=tol, max_iter=1000 if tol > 1e-6 else 10**5)
    )
    model = DoubleMLPLR(
        DoubleMLData(data, "y", "d", names), learner, learner, draw_sample_splitting=False
    )
    model.set_sample_splitting(list(PredefinedSplit(data["fold"]).split()))
    return float(model.fit().coef[0])


def main() -> None:
    warnings.simplefilter("ignore")  # the peer's convergence warnings
    for n, p in [(50, 29), (500, 29), (5000, 200), (100, 150)]:
        data, names = synthetic_trial(n, p)
        data["fold"] %= 5
        ours = partial(tl.double_ml, data, outcome="y", treatment="d", controls=names, folds="fold")
        assert np.isclose(ours().estimate, with_doubleml(data, names, 1e-9)), "the answers differ"
        settle(ours)
        time, theirs = race(ours, partial(with_doubleml, data, names), rounds=2)
        report(f"double_ml, {n:,} x {p}", 1e3 * time, "ms")
        report("  against DoubleML", theirs / time, "x", least=20)


if __name__ == "__main__":
    main()
