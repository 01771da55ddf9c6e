"""Each compiled loop, against plain NumPy or against itself run as Python."""

import os
import signal
import subprocess
import sys
import time
from copy import copy

import numpy as np
import pytest
from pytest import approx
from scipy.stats import hypergeom
from sklearn.linear_model import Lasso, LassoCV
from sklearn.model_selection import PredefinedSplit

from targeting_lib._kernels import kinks, paths, plugin, splits, vectors
from targeting_lib.adjustment.lasso import cross_validate, plugin_lasso

RNG = np.random.default_rng(0)
X, U, V = RNG.normal(size=(16, 5)), RNG.normal(size=16), RNG.normal(size=5)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("dot", (V, X[0])),
        ("first_greatest", (np.array([0, 2.0, 3.0, 3.001, 1]), 0.01)),
        ("combine", (V, U, X)),
        ("combine", (V, U, X[:7])),
        ("combine_squares", (V, U, X, X[0])),
        ("take", (X[:4], X, np.array([7, 2, 9]))),
    ],
)
def test_each_loop_is_its_numpy_line(name, arguments):
    loop, line = ([copy(argument) for argument in arguments] for _ in range(2))
    assert getattr(vectors, f"_{name}")(*loop) == approx(getattr(vectors, name)(*line))
    for ours, expected in zip(loop, line, strict=True):
        assert ours == approx(expected)


@pytest.fixture(params=[10**9, 0], ids=["python", "compiled"])
def each_form(request, monkeypatch):
    for kernel in (plugin.each_sample, paths.follow, splits.shuffle, splits.walk, splits.sample):
        monkeypatch.setattr(kernel, "patience", request.param)


def problem(n=80, p=12):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(p, n)) + rng.normal(size=n)
    t = x[0] - x[1] / 2 + x[2] / 3 + rng.normal(size=n) * (1 + abs(x[3])) / 2
    return x - x.mean(axis=1, keepdims=True), t - t.mean()


def plain_plugin_lasso(x, t, penalty):
    """hdm's passes, on scikit-learn's solver."""

    def residuals(chosen):
        return t - np.linalg.lstsq(x[chosen].T, t)[0] @ x[chosen]

    e, spread = residuals(np.argsort(-abs(np.corrcoef(t, x)[0, 1:]))[:5]), t.std()
    for done in range(15):
        psi = np.sqrt(np.mean((x * e) ** 2, axis=1))
        chosen = Lasso(penalty / (2 if done else 4), tol=1e-12).fit(x.T / psi, t).coef_ != 0
        e, previous = residuals(chosen), spread
        spread = e.std()
        if abs(spread - previous) < 1e-5 * t.std():
            break
    return chosen, psi


def test_the_plug_in_passes(each_form):
    x, t = problem()
    (chosen,), (psi,) = plugin_lasso(x, t[None], 0.4)
    expected = plain_plugin_lasso(x, t, 0.4)
    assert chosen.any() and (chosen == expected[0]).all() and psi == approx(expected[1])


def lasso_at(x, t, grid):
    return paths.Sample(x, t[None], np.zeros(len(t), int)).coefficients(grid[None])[1][0]


def test_the_path(each_form):
    (x, t), grid = problem(), np.geomspace(1, 0.01, 8)
    z = x.T / x.std(axis=1)
    expected = [Lasso(alpha, tol=1e-14, max_iter=10**5).fit(z, t).coef_ for alpha in grid]
    assert lasso_at(x + 1, t + 2, 2 * grid) * x.std(axis=1) == approx(np.array(expected), abs=1e-10)


@pytest.mark.parametrize("kind", ["correlated", "tied", "nearly twins"])
@pytest.mark.parametrize("seed", range(12))
def test_the_lasso_is_solved_with_twins_and_more_controls_than_rows(kind, seed):
    rng, grid = np.random.default_rng(seed), np.geomspace(2, 1e-4, 60)
    x, noise = rng.normal(size=(60, 25)) + 3 * rng.normal(size=25), rng.normal(size=25)
    if kind == "tied":  # many controls then enter or leave at once
        x, noise = 1.0 * (rng.permuted(np.tile(np.arange(25), (60, 1)), axis=1) < 3), noise > 0
    x[1], x[2], x[3] = x[0], -x[0], (x[4] + x[5]) / 2
    if kind == "nearly twins":
        x[6:12] = x[0] + np.geomspace(1e-2, 1e-12, 6)[:, None] * rng.normal(size=(6, 25))
    x, t = x - x.mean(axis=1, keepdims=True), x[0] + x[4] + noise
    t -= t.mean()
    b = lasso_at(x, t, grid)
    slopes = 2 * (t - b @ x) @ x.T / len(t) / grid[:, None] / x.std(axis=1)
    within = 1e-3 if kind == "nearly twins" else 1e-6
    assert np.abs(slopes).max() < 1 + within
    assert slopes[b != 0] == approx(np.sign(b[b != 0]), abs=within)
    assert not b[:, 1:3].any(), "of twins, only the first is selected"


@pytest.mark.parametrize(("n", "cells"), [(40, 10**6), (400, 10**6), (400, 1_000)])
def test_cross_validation_finds_the_exact_curve_when_it_is_nearly_flat(n, cells, monkeypatch):
    monkeypatch.setattr(paths, "CELLS_AT_ONCE", cells)
    rng = np.random.default_rng(3)
    x = rng.normal(size=(15, n)) + 5 * rng.normal(size=n)
    t, folds = 2 * x[0] + x[1] + rng.normal(size=n), rng.permutation(n) % 6 - 1
    (ours,) = cross_validate(x, t[None], folds, one_se=False)
    z = x.T / x[:, folds >= 0].std(axis=1)
    peer = LassoCV(cv=PredefinedSplit(folds[folds >= 0]), tol=1e-13, max_iter=10**6)
    peer.fit(z[folds >= 0], t[folds >= 0])
    assert ours.error == approx(peer.mse_path_.mean(axis=1), rel=1e-8)
    assert ours.intercept + ours.b @ x == approx(peer.predict(z), abs=1e-7)


def test_least_squares_follows_controls_in_and_out():
    (x, t), path, b = problem(), kinks.new_path(12), np.empty(12)
    is_in = np.zeros(12, bool)
    kinks.start(path, x @ t)
    for j in np.random.default_rng(0).integers(12, size=60):
        kinks.turn(path, j, x @ x[j], 0.0)
        is_in[j] = ~is_in[j]
        kinks.read_off(b, path, 0.0)
        assert b == approx(np.linalg.lstsq(x.T * is_in, t)[0])


def test_a_path_that_would_not_end_is_refused(monkeypatch):
    monkeypatch.setattr(kinks, "MAX_TURNS", 0)
    monkeypatch.setattr(paths.follow, "patience", 10**9)
    with pytest.raises(ValueError, match="did not settle"):
        lasso_at(*problem(), np.array([0.1]))


def test_samples_are_distinct_and_even(each_form):
    rows = splits.first_of_shuffles(10, np.random.default_rng(0).random((6_000, 3)))
    assert (np.diff(np.sort(rows)) > 0).all()
    assert np.bincount(rows.ravel()) == approx(1_800, rel=0.07)


def test_each_arm_reads_the_coins_of_several_words(each_form):
    rng, N, tossed, j = np.random.default_rng(0), 151, 140, 40
    coins, tails = splits.toss(splits.chances_of_even(N, tossed), 600, rng)
    heads = (coins.T[:, np.arange(tossed) // 64] >> np.arange(tossed) % 64) & 1 == 1
    assert (tails == np.sum(~heads, axis=1)).all() and len(tails) == 600 > splits.TRIALS_AT_ONCE
    assert tails.mean() == approx(tossed * 76 / N, abs=0.3)

    units, y, idle = (
        rng.permutation(tossed),
        rng.normal(size=tossed),
        rng.integers(76, size=len(tails)),
    )
    ours = [np.flatnonzero(~row[units]) for row in heads]
    expected = [y[r[np.arange(len(r)) != i][:j]].sum() for r, i in zip(ours, idle, strict=True)]
    assert splits.best_of_side(coins, units, y, splits.TAILS, j, idle) == approx(expected)

    # An arm that takes all 76 tails must find each known one once.
    found = splits.random_of_tails(coins, tails, y, np.ones(N - tossed), N, 76, rng)
    assert found == approx(~heads @ y + 76 - tails)


@pytest.mark.parametrize("rate", [0.03, 0.25, 0.9])
def test_a_random_arm_finds_a_hypergeometric_number_of_hazards(rate, each_form):
    rng, N, tossed, j, trials = np.random.default_rng(0), 400, 30, 25, 20_000
    y, deck = 1.0 * (np.arange(tossed) % 3 == 0), np.ones(int(rate * (N - tossed)))
    coins, tails = splits.toss(splits.chances_of_even(N, tossed), trials, rng)
    found = splits.random_of_tails(coins, tails, y, deck, N, j, rng)
    exact = hypergeom(N, int(y.sum()) + len(deck), j)
    counts = np.arange(j + 1)
    gaps = np.mean(found[:, None] <= counts, axis=0) - exact.cdf(counts)
    assert np.abs(gaps).max() < 1.95 / trials**0.5  # Kolmogorov's bound, at one in a thousand


def python(code, **environment):
    command = [sys.executable, "-c", f"import targeting_lib as tl, numpy as np, sys\n{code}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, env=os.environ | environment, text=True, **pipes)


def test_a_small_call_compiles_nothing():
    code = """
star = tl.datasets.load("trial_star")
tl.compare_estimators(star, outcome="maths", treatment="small", controls=["birth", "female"])
print("numba" in sys.modules)"""
    assert python(code).communicate()[0] == "False\n"


@pytest.mark.slow
def test_it_runs_with_nowhere_to_cache():
    code = """
import numba.core.caching
numba.core.caching.CacheImpl._locator_classes = []  # as when no folder is writable
pop = tl.Population(tl.twelve_homes(), outcome="hazard", scores=["S", "T"])
print(len(tl.simulate_rct(pop, "S", "T", 4, reps=100_000)))"""
    assert python(code).communicate()[0] == "100000\n"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGINT to one process")
@pytest.mark.parametrize(
    "call",
    [
        "tl.lin(data, outcome='y', treatment='d', controls=list(data)[:300])",
        "tl.post_double_lasso(data[:700], outcome='y', treatment='d', controls=list(data)[:600],"
        " penalty='cv')",
        "tl.run_study(**tl.datasets.panel('panel_star'), sizes=[500], reps=10**5, progress=False)",
    ],
    ids=["lin", "cross-validation", "study"],
)
def test_ctrl_c_interrupts(call):
    process = python(f"""
import pandas as pd, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
data = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 601))).add_prefix("x")
data = data.rename(columns={{"x600": "y"}}).copy().assign(d=np.arange(5000) % 2)
try:
    print("started", flush=True)
    while True:
        {call}
except KeyboardInterrupt:
    print("interrupted")""")
    assert process.stdout.readline() == "started\n"
    time.sleep(1.5)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[0] == "interrupted\n" and process.returncode == 0
