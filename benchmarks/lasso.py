"""Double selection against hdmpy and scikit-learn, with the answers checked equal."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import hdmpy
import numpy as np
import pandas as pd
import sklearn
from scipy.special import ndtri
from sklearn.linear_model import LassoCV, lasso_path
from sklearn.model_selection import PredefinedSplit

import targeting_lib as tl

from .timing import race, report, settle

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]
REPS = 5_000


def synthetic_trial(n: int, p: int) -> tuple[pd.DataFrame, list[str]]:
    rng, names = np.random.default_rng(0), [f"x{j}" for j in range(p)]
    x, d = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1)), rng.integers(0, 2, n)
    y = 0.25 * d + x @ (1 / np.arange(1, p + 1)) + rng.normal(size=n)
    return pd.DataFrame(x, columns=names).assign(y=y, d=d, fold=np.arange(n) % 10), names


def refit(x: np.ndarray, y: np.ndarray, d: np.ndarray, chosen: Any) -> float:
    design = np.column_stack([d, np.ones(len(y)), x[:, chosen]])
    return float(np.linalg.lstsq(design, y)[0][0])


def with_hdmpy(x: np.ndarray, y: np.ndarray, d: np.ndarray) -> float:
    """Its two lassos and a refit; its own wrapper fails when nothing is selected."""
    varies = np.ptp(x, axis=0) > 0
    picks = [np.ravel(hdmpy.rlasso(x, t).est["index"]).astype(bool) for t in (y, d)]
    return refit(x, y, d, (picks[0] | picks[1]) & varies)


def with_sklearn(x: np.ndarray, y: np.ndarray, d: np.ndarray) -> float:
    """The same algorithm on scikit-learn's solver, given a Gram matrix and no input checks."""
    n, p = x.shape
    z = x[:, np.ptp(x, axis=0) > 0]
    z = np.asfortranarray(z - z.mean(axis=0))
    gram, squares, union = z.T @ z, z.T**2, np.zeros(z.shape[1], bool)
    alpha = 1.1 * ndtri(1 - 0.1 / np.log(n) / (2 * p)) / np.sqrt(n)
    for t in (y - y.mean(), d - d.mean()):
        zt = z.T @ t

        def residuals(chosen: Any, t: Any = t, zt: Any = zt) -> np.ndarray:
            return t - z[:, chosen] @ np.linalg.lstsq(gram[np.ix_(chosen, chosen)], zt[chosen])[0]

        e, spread = residuals(np.argsort(-(zt**2) / gram.diagonal())[:5]), t.std()
        for done in range(15):
            psi = np.maximum(np.sqrt(squares @ e**2 / n), 1e-12)
            scaled = {"precompute": gram / np.outer(psi, psi), "Xy": zt / psi}
            alphas = [alpha / (2 if done == 0 else 1)]
            b = lasso_path(z, t, alphas=alphas, check_input=False, tol=1e-7, **scaled)[1]
            chosen = np.flatnonzero(np.abs(b[:, 0] / psi) > 1e-6)
            if not len(chosen):
                break
            e, previous = residuals(chosen), spread
            spread = e.std()
            if abs(spread - previous) < 1e-5:
                break
        union[chosen] = True
    return refit(z, y, d, union)


def with_lassocv(x: np.ndarray, y: np.ndarray, d: np.ndarray, tol: float = 1e-4) -> float:
    z, folds = (x - x.mean(axis=0)) / x.std(axis=0), PredefinedSplit(np.arange(len(y)) % 10)
    picks = [np.abs(LassoCV(cv=folds, tol=tol).fit(z, t).coef_) > 1e-9 for t in (y, d)]
    return refit(x, y, d, picks[0] | picks[1])


def run_peer(peer: Callable[..., float], trials: list[Arrays]) -> list[float]:
    return [peer(*trial) for trial in trials]


def inside_the_study(size: int) -> None:
    """Our time includes drawing the samples and summarising; the peers get theirs ready made."""
    panel = tl.datasets.panel("panel_star")
    panel["outcomes"] = {"read1": "readk"}
    study = partial(tl.run_study, **panel, sizes=[size], rng=0, progress=False)
    trials: list[Arrays] = []

    def keep(t: pd.DataFrame, outcome: str, treatment: str, controls: list[str]) -> Any:
        trials.append((t[controls].to_numpy(), t[outcome].to_numpy(), t[treatment].to_numpy()))
        return 0.0, 1.0

    answers = study(estimators=["post_double_lasso", keep], reps=40).draws["estimate"][:40]
    peers = {"hdmpy": with_hdmpy, "scikit-learn": with_sklearn}
    ours, *theirs = race(
        partial(study, estimators=["post_double_lasso"], reps=REPS),
        *(partial(run_peer, peer, trials) for peer in peers.values()),
    )
    report(f"one fit inside run_study, n = {size}, p = 29", 1e6 * ours / REPS, "us")
    for (name, peer), time, target in zip(peers.items(), theirs, [1000, 20], strict=True):
        equal = np.isclose(run_peer(peer, trials), answers).sum()
        ratio = time / len(trials) / (ours / REPS)
        report(f"  against {name} ({equal} of 40 answers equal)", ratio, "x", least=target)


def single_call(n: int, p: int, penalty: str, target: float | None) -> None:
    data, names = synthetic_trial(n, p)
    arrays = data[names].to_numpy(), data["y"].to_numpy(), data["d"].to_numpy(float)
    call = partial(tl.post_double_lasso, data, outcome="y", treatment="d", controls=names)
    ours = partial(call, penalty=penalty, folds="fold")
    peer: Any = with_hdmpy if penalty == "plugin" else with_lassocv
    answer = peer(*arrays) if penalty == "plugin" else peer(*arrays, tol=1e-9)
    assert np.isclose(ours().estimate, answer), "the answers differ"
    settle(ours)
    *times, theirs = race(ours, ours, partial(peer, *arrays))
    time = min(times)
    report(f"one call, {penalty}, {n:,} x {p}", 1e3 * time, "ms")
    name = "hdmpy" if penalty == "plugin" else "LassoCV"
    report(f"  against {name}", theirs / time, "x", least=target)


def main() -> None:
    warnings.simplefilter("ignore")  # the peers' convergence and deprecation warnings
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for size in (50, 200, 500):
            inside_the_study(size)
    for n, p in [(500, 29), (5000, 200)]:
        single_call(n, p, "plugin", None)
    for n, p in [(50, 29), (500, 29), (5000, 200), (60, 90)]:
        single_call(n, p, "cv", 20)


if __name__ == "__main__":
    main()
