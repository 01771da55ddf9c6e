"""The RCT: split the population at random, and let each method visit the best of its own half.

Its mean is exact for any population. Its spread comes from every split of a small one, or from
many random splits of a large one.
"""

from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._kernels.splits import (
    HEADS,
    TAILS,
    best_of_side,
    chances_of_even,
    random_of_tails,
    toss,
)
from ..core.arguments import Floats, Seed, as_array, whole_number
from .depth import NEGLIGIBLE, m_distribution, visits_per_arm
from .population import Population, require_population
from .ranking import RANDOM, Method, require_a_ranking

MAX_SPLITS = 200_000  # each is a row of tuples; 20 units have 184,756
MAX_BUDGETS = 50_000  # each takes up to a millisecond

MAX_REPS = 50_000_000  # 400 MB of estimates
MAX_VISITS = 10**10  # reps times k; about a minute's work
VISITS_AT_ONCE, FEWEST_AT_ONCE = 2**19, 32  # splits are walked side by side


def expected_rct_precision(pop: Population, method: Method, k: ArrayLike) -> Any:
    r"""The exact mean, over all splits, of the precision that a method shows in its arm.

    .. math:: \sum_m P(M = m)\, \frac{(j - 1)\, \mu(m - 1) + y_{(m)}}{j}

    Here mu is the method's precision curve, and M is as in `m_distribution`. This is equation 3.3
    of Potash (2018). See :ref:`ch-bias`.

    Parameters
    ----------
    pop, method
        A `Population`, and one of its rankings or `RANDOM`.
    k
        Visits in both arms together: one even number, or up to 50,000 of them.

    Returns
    -------
    float or array
        The expected precision at each k.

    Examples
    --------
    >>> pop = tl.Population(tl.twelve_homes(), outcome="hazard", scores=["S", "T"])
    >>> tl.expected_rct_precision(pop, "S", [2, 4, 6]).round(4)
    array([0.8561, 0.7348, 0.6566])
    """
    require_population(pop)
    budgets = as_array("k", k, MAX_BUDGETS)
    depths = [m_distribution(len(pop), each) for each in budgets.ravel().tolist()]
    deepest = max((M.span(NEGLIGIBLE)[1] for M in depths), default=1)
    y = pop.ranked_outcomes(method, deepest)
    mu = np.append(0, y.cumsum() / np.arange(1, deepest + 1))
    expected = np.empty(len(depths))
    for place, M in enumerate(depths):
        m, P = M.weights(NEGLIGIBLE)
        j = M.k // 2
        nu = ((j - 1) * mu[m - 1] + y[m - 1]) / j  # y counts from 0, so this is rank m's
        expected[place] = P @ nu
    return expected.reshape(budgets.shape) if budgets.ndim else float(expected[0])


def expected_rct_estimate(pop: Population, first: Method, second: Method, k: ArrayLike) -> Any:
    r"""The exact mean of the RCT's estimate of delta: one `expected_rct_precision` minus the other.

    .. math:: \delta_{\text{RCT}} = \sum_m P(M = m)\, [\nu_S(m) - \nu_T(m)]

    This is equation 3.5 of Potash (2018), less a stray factor. See :ref:`ch-bias`.

    Parameters
    ----------
    pop, first, second
        A `Population`, and two of its rankings, of which one may be `RANDOM`.
    k
        As in `expected_rct_precision`.

    Returns
    -------
    float or array
        The expected estimate at each k.

    Examples
    --------
    >>> pop = tl.Population(tl.twelve_homes(), outcome="hazard", scores=["S", "T"])
    >>> round(tl.expected_rct_estimate(pop, "S", "T", 4), 4)
    0.3772
    """
    return expected_rct_precision(pop, first, k) - expected_rct_precision(pop, second, k)


def enumerate_rct(pop: Population, first: Method, second: Method, k: int) -> pd.DataFrame:
    r"""Run the RCT on every split of a small population into halves X' and X''.

    .. math:: \hat\delta_{\text{RCT}} = \bar y_{S_j(X')} - \bar y_{T_j(X'')}

    The design is that of Potash (2018), section 3. See :ref:`ch-obvious-trial`.

    Parameters
    ----------
    pop, first, second
        A `Population` with at most 200,000 splits, and two of its rankings, of which one may be
        `RANDOM`.
    k
        Visits in both arms together; even.

    Returns
    -------
    DataFrame
        One equally likely split a row: each arm's ``half``, ``visits`` and ``precision``, prefixed
        ``first_`` or ``second_``, and the ``estimate``. An arm given to `RANDOM` has no fixed
        visits, so its precision is the mean of its half.

    Examples
    --------
    >>> pop = tl.Population(tl.twelve_homes(), outcome="hazard", scores=["S", "T"])
    >>> splits = tl.enumerate_rct(pop, "S", "T", 4)
    >>> len(splits), round(float(splits["estimate"].mean()), 4)
    (924, 0.3772)
    """
    require_population(pop)
    N, h, j = len(pop), len(pop) // 2, visits_per_arm(len(pop), k)
    if N > 40 or comb(N, h) * comb(N - h, h) > MAX_SPLITS:  # N > 40 spares a huge comb()
        raise ValueError(
            f"{N:,} units have more than the limit of {MAX_SPLITS:,} splits. Use simulate_rct."
        )
    splits = np.array(
        [
            (half, other)
            for half in combinations(range(N), h)
            for other in combinations([row for row in range(N) if row not in half], h)
        ]
    )
    units, table = pop.units.to_numpy(), {}
    for side, (arm, method) in enumerate([("first", first), ("second", second)]):
        halves = visits = splits[:, side]
        table[f"{arm}_half"] = list(map(tuple, units[halves].tolist()))
        if method is not RANDOM:
            order = pop.rows(method, N)
            visits = order[np.sort(np.argsort(order)[halves], axis=1)[:, :j]]
            table[f"{arm}_visits"] = list(map(tuple, units[visits].tolist()))
        table[f"{arm}_precision"] = pop.y[visits].mean(axis=1)
    result = pd.DataFrame(table).rename_axis("split")
    return result.assign(estimate=result["first_precision"] - result["second_precision"])


def simulate_rct(
    pop: Population, first: Method, second: Method, k: int, *, reps: int = 10_000, rng: Seed = None
) -> Floats:
    r"""Run the RCT on random splits. The two arms share each split, as they would in the field.

    .. math:: \hat\delta_{\text{RCT}} = \bar y_{S_j(X')} - \bar y_{T_j(X'')}

    Potash (2018), section 5, does the same. See :ref:`ch-survey-against-rct`.

    Parameters
    ----------
    pop, first, second
        As in `expected_rct_estimate`.
    k
        As in `enumerate_rct`.
    reps, rng
        How many splits, and their seed. The limits are 50 million splits, and 10 billion visits in
        all.

    Returns
    -------
    array
        The estimate of delta from each split.

    Examples
    --------
    >>> pop = tl.Population(tl.twelve_homes(), outcome="hazard", scores=["S", "T"])
    >>> estimates = tl.simulate_rct(pop, "S", "T", 4, reps=10**6, rng=0)
    >>> round(float(estimates.mean()), 2)
    0.38
    """
    require_population(pop)
    M = m_distribution(len(pop), k)
    reps = whole_number("reps", reps, 1, MAX_REPS)
    if reps * M.k > MAX_VISITS:
        raise ValueError(
            f"reps={reps:,} trials of {M.k:,} visits pass the limit of {MAX_VISITS:,} visits. "
            f"Use reps={MAX_VISITS // M.k:,} or fewer."
        )
    require_a_ranking(first, second)
    if first is RANDOM:
        return 0.0 - simulate_rct(pop, second, first, k, reps=reps, rng=rng)

    # The units that an arm can reach are numbered down the first ranking, and then the second.
    N, j, depth = M.N, M.k // 2, M.span(NEGLIGIBLE)[1]
    rows = np.concatenate([pop.rows(each, depth) for each in (first, second) if each is not RANDOM])
    units, reached = pd.factorize(rows)
    y, chances = pop.y[rows], chances_of_even(N, len(reached))
    if second is RANDOM:
        others = np.delete(pop.y, reached)
        deck = others[others != 0]

    generator, estimates = np.random.default_rng(rng), np.empty(reps)
    batch = max(VISITS_AT_ONCE // j, FEWEST_AT_ONCE)
    for done in range(0, reps, batch):
        coins, tails = toss(chances, min(batch, reps - done), generator)
        found = best_of_side(coins, units[:depth], y[:depth], HEADS, j, idle=N)
        if second is RANDOM:  # a random j of a random half is a random j of all the tails
            found -= random_of_tails(coins, tails, y, deck, N, j, generator)
        else:  # if N is odd, one of the tails is in neither half
            idle = generator.integers(N - N // 2, size=len(tails)) if N % 2 else N
            found -= best_of_side(coins, units[depth:], y[depth:], TAILS, j, idle)
        estimates[done : done + batch] = found / j
    return estimates
