"""The lasso, solved exactly by following its path as lambda falls (Efron et al. 2004).

It minimises |t - x'b|^2 / 2 + lambda * sum of psi[j] |b[j]|. The path is straight, except at a
kink where one control enters or leaves. Between kinks each control has a line,

    LEVEL[j] + lambda * SLOPE[j].

For a control that is out, this is its gradient x_j (t - x'b), and it enters when that reaches
lambda psi[j] in size. For one that is in, it is -b[j], and it leaves when that reaches zero.
At lambda = 0 the lines give least squares on the controls that are in.

Nothing here allocates. The caller lends a `path`, whose rows are named below. From `BASIS` on,
each row is one of the orthonormal vectors that span the controls that are in. It holds the
weight of each of those controls in that vector, and the vector's product with each other one.
"""

import numpy as np

from .compiler import Floats, step
from .vectors import add, combine, dot, every, first_greatest, where, zeros

TINY = 1e-9  # a sum of squares, or a share of one, that only rounding could leave
ZERO_BELOW = 1e-6  # a coefficient that moves the fit by less is not selected
ROUNDING = 1e-11  # a level below this share of the target's length counts as zero
MAX_TURNS = 10_000  # of one control; a backstop, since more than three are rare
LEVEL, SLOPE, SIGN, TURNS, SPARE, BASIS = range(6)  # SIGN is that of b[j], or 0 if j is out


def new_path(p: int) -> Floats:
    """Room for a path of p controls."""
    return zeros(BASIS + p + 1, p)


@step
def start(path: Floats, products: Floats) -> None:
    """Begin with no control in, given x t."""
    for j in every(len(products)):
        path[LEVEL, j] = products[j]
        path[SLOPE, j] = path[SIGN, j] = path[TURNS, j] = 0.0


@step
def next_kink(path: Floats, psi: Floats, lam: float, rounding: float) -> tuple[int, float]:
    """Which control next enters or leaves as lambda falls from `lam`, and at what lambda."""
    level, slope, sign, kinks = path[LEVEL], path[SLOPE], path[SIGN], path[SPARE]
    for j in every(len(psi)):
        size, is_out = abs(level[j]), sign[j] == 0
        closing = where(is_out, psi[j], 0.0) - np.copysign(1.0, level[j]) * slope[j]
        kink = where(size < lam * closing, size / closing, lam)
        may_turn = is_out | (level[j] * sign[j] * psi[j] > 0)  # with no penalty, it stays in
        kinks[j] = where(may_turn & (size > rounding), kink, 0.0)
    first = first_greatest(kinks, TINY)  # so the first of twins wins, and ties cannot cycle
    return first, kinks[first]


@step
def turn(path: Floats, j: int, products: Floats, psi: float) -> None:
    """Let control j enter or leave, given its `products` with every control."""
    level, slope, sign, column = path[LEVEL], path[SLOPE], path[SIGN], path[SPARE]
    path[TURNS, j] += 1
    if path[TURNS, j] > MAX_TURNS:
        raise ValueError("The lasso did not settle. Leave out controls that nearly copy others.")
    count = int(dot(sign, sign))
    basis, new = path[BASIS : BASIS + count], path[BASIS + count]
    for r in every(count):
        column[r] = basis[r, j]
    combine(new, column, basis)

    if sign[j]:
        # Householder's reflection leaves control j in the last row alone, and that row goes.
        last, squares = basis[count - 1], new[j]
        by_level, by_slope, bound = level[j] / squares, slope[j] / squares, psi * sign[j]
        weight, sign[j] = np.copysign(np.sqrt(squares), last[j]), 0.0
        for k in every(len(new)):
            level[k] -= by_level * new[k]
            slope[k] -= by_slope * new[k]
            new[k] += weight * last[k]
            last[k] = where(sign[k] == 0, 0.0, products[k])
        level[j], slope[j] = -by_level, bound - by_slope
        for r in range(count - 1):
            add(basis[r], -column[r] / new[j], new)
            basis[r, j] = dot(basis[r], last)
        return

    # Gram-Schmidt: the new row is what is left of control j.
    left = products[j] - new[j]
    if left <= TINY * (1 + products[j]):  # it adds nothing, so its level was only rounding
        level[j] = 0.0
        return
    for r in every(count):
        basis[r, j] = 0.0
    side, per_length = np.copysign(1.0, level[j]), 1 / np.sqrt(left)
    by_level, by_slope = level[j] * per_length, (slope[j] - psi * side) * per_length
    for k in every(len(new)):
        new[k] = (where(sign[k] == 0, products[k], 0.0) - new[k]) * per_length
        level[k] -= by_level * new[k]
        slope[k] -= by_slope * new[k]
    new[j], sign[j] = per_length, side
    level[j], slope[j] = -by_level * per_length, -by_slope * per_length


@step
def read_off(b: Floats, path: Floats, lam: float) -> None:
    """Set b to the coefficients at `lam`, which must not lie beyond the next kink."""
    for j in every(len(b)):
        b[j] = where(path[SIGN, j] == 0, 0.0, -path[LEVEL, j] - lam * path[SLOPE, j])
