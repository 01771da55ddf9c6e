"""The passes of the plug-in lasso: fit, update the loadings from the residuals, fit again.

The steps and constants are those of R's hdm 0.3.2, but every threshold is relative to the
target's length, so units do not matter. Here x has a row for each person, which is faster.
"""

from typing import Any

import numpy as np

from .compiler import Floats, Integers, Kernel, step
from .kinks import ROUNDING, TINY, ZERO_BELOW, new_path, next_kink, read_off, start, turn
from .vectors import (
    add,
    clear,
    combine,
    combine_squares,
    dot,
    every,
    first_greatest,
    padded,
    take,
    where,
    zeros,
)

FIRST_GUESS = 5  # the first residuals come from this many of the most correlated controls
MAX_PASSES = 15
SETTLED_WITHIN = 1e-5  # the passes stop when the residuals' length changes by less


def plugin_lassos(
    controls: Floats,
    rows: Integers,
    targets: Floats,
    forced: Floats,
    penalties: Floats,
    clusters: Integers | None = None,
    shared: Any = None,
) -> tuple[Any, Floats]:
    """What each lasso selects, and its last loadings, as [sample, target, control].

    Each sample has its `rows`, its centred `targets`, its penalty, and the orthonormal rows
    that are `forced`, and so partialled out. `shared` marks controls that describe a cluster.
    """
    (p, N), (samples, n) = controls.shape, rows.shape
    width, length = padded(p), padded(n)
    table = zeros(N, width)
    table[:, :p] = controls.T
    targets, forced = np.ascontiguousarray(targets), np.ascontiguousarray(forced)
    results = zeros(2, samples, targets.shape[1], width)
    by_person, by_control = zeros(3, length), zeros(7, width)
    by_person[0, :n] = 1
    room = zeros(length, width), zeros(width, length), zeros(width, width)
    grouping = None if clusters is None else (clusters, shared, zeros(3, length + width))
    # The default lambda is over 5 / sqrt(n). A much lower one admits more, and is worth compiling.
    effort = max(1, 5 / max(penalties.min() * np.sqrt(n), 0.01)) ** 4
    # Roughly what one lasso costs in Python.
    steps = 30 * width + n * p // (100 if clusters is None else 4) + n * forced.shape[1] // 4
    each_sample(
        *(table, rows, targets, forced, penalties, grouping, results),
        *(*room, by_person, by_control, new_path(width)),
        work=int(samples * targets.shape[1] * steps * effort),
    )
    return results[0, ..., :p] == 1, results[1, ..., :p]


def passes(
    table: Floats,
    rows: Integers,
    targets: Floats,
    forced: Floats,
    penalties: Floats,
    grouping: Any,
    results: Floats,
    x: Floats,
    columns: Floats,
    gram: Floats,
    by_person: Floats,
    by_control: Floats,
    path: Floats,
) -> None:
    """Fill `results` for `plugin_lassos`. The arguments after it are room to work in."""
    n, p = rows.shape[1], table.shape[1]
    ones, e, e_squared = by_person[0], by_person[1], by_person[2]
    squares, products, price, b = by_control[0], by_control[1], by_control[2], by_control[3]
    means, is_copied, is_in_gram = by_control[4], by_control[5], by_control[6]
    for s in range(len(rows)):
        take(x, table, rows[s])
        for u in range(forced.shape[1]):
            combine(products, forced[s, u], x[:n])
            for i in range(n):
                add(x[i], -forced[s, u, i], products)
        # A product with a centred vector needs no centred x, so x is not written again.
        combine(means, ones, x)
        for j in every(p):
            means[j] /= n
        combine_squares(squares, ones, x, means)
        clear(is_copied)
        clear(is_in_gram)
        for target in range(targets.shape[1]):
            t, chosen, psi = targets[s, target], results[0, s, target], results[1, s, target]
            length = spread = np.sqrt(dot(t, t))
            if length == 0:
                continue
            combine(products, t, x[:n])
            for j in every(p):
                # With a floor, since even an uncorrelated control is preferred to a constant.
                explained = products[j] * products[j] / squares[j] + (ROUNDING * length) ** 2
                b[j] = where(squares[j] > TINY * n, explained, 0.0)
            for _ in range(FIRST_GUESS):
                j = first_greatest(b, TINY)
                if b[j]:
                    chosen[j], b[j] = 1.0, 0.0
                    _copy_out(j, x[:n], means, columns, is_copied)
            _least_squares(path, chosen, products, columns, b)

            for done in range(MAX_PASSES):
                # 1. The residuals of least squares on the controls chosen so far.
                _residuals(e, t, path, columns, b)
                if done:
                    previous, spread = spread, np.sqrt(dot(e, e))
                    if abs(spread - previous) < SETTLED_WITHIN * length:
                        break
                # 2. The loadings: the root mean square of each control times the residual.
                if grouping is None:
                    for i in every(len(e)):
                        e_squared[i] = e[i] * e[i]
                    combine_squares(psi, e_squared, x, means)
                else:
                    _in_clusters(psi, grouping, x, e, t, chosen, products, columns, path, b)
                for j in every(p):
                    psi[j] = np.sqrt(psi[j] / n)
                    # After an exact fit every loading is 0, and would leave the order to chance.
                    price[j] = where(squares[j] > TINY * n, psi[j] + ROUNDING * length, np.inf)
                # 3. The lasso. Few controls ever enter, and only those need their row of `gram`.
                lam = n / 2 * penalties[s] * (1.0 if done else 0.5)  # hdm halves the first
                start(path, products)
                kink = np.inf
                while True:
                    j, kink = next_kink(path, price, kink, ROUNDING * length)
                    if kink <= lam:
                        break
                    if not is_in_gram[j]:
                        _copy_out(j, x[:n], means, columns, is_copied)
                        combine(gram[j], columns[j], x)
                        is_in_gram[j] = 1.0
                    turn(path, j, gram[j], price[j])
                read_off(b, path, lam)
                changed, count = False, 0
                for j in range(p):
                    is_in = b[j] * b[j] * squares[j] >= ZERO_BELOW * ZERO_BELOW * length * length
                    changed |= is_in != (chosen[j] != 0)
                    chosen[j] = is_in
                    count += is_in
                if count == 0 or (done and not changed):
                    break


each_sample = Kernel(passes, patience=200_000)  # about a second


@step
def _copy_out(j: int, x: Floats, means: Floats, columns: Floats, is_copied: Floats) -> None:
    if not is_copied[j]:
        column, mean = columns[j], means[j]
        for i in every(len(x)):
            column[i] = x[i, j] - mean
        is_copied[j] = 1.0


@step
def _least_squares(
    path: Floats, chosen: Floats, products: Floats, columns: Floats, room: Floats
) -> None:
    """Start the path again, and bring in the chosen controls with no penalty."""
    start(path, products)
    clear(room)
    for j in range(len(chosen)):
        if chosen[j]:
            for k in range(j, len(chosen)):  # no other product will be read
                if chosen[k]:
                    room[k] = dot(columns[j], columns[k])
            turn(path, j, room, 0.0)


@step
def _residuals(e: Floats, t: Floats, path: Floats, columns: Floats, b: Floats) -> None:
    """Set e to what is left of t after least squares on the controls that are in."""
    read_off(b, path, 0.0)
    for i in every(len(t)):
        e[i] = t[i]
    for j in range(len(b)):
        if b[j]:
            add(e, -b[j], columns[j])


@step
def _in_clusters(
    psi: Floats,
    grouping: Any,
    x: Floats,
    e: Floats,
    t: Floats,
    chosen: Floats,
    products: Floats,
    columns: Floats,
    path: Floats,
    b: Floats,
) -> None:
    """Set psi to the sum of squares of each control times the residual, summed in clusters.

    x must be centred. A few cluster-level controls can fit a few clusters exactly, and so waive
    their own penalty. Their loadings therefore use residuals that were not fitted to them.
    """
    clusters, shared, room = grouping
    individual, unfitted, sums = room[0, : len(psi)], room[1, : len(e)], room[2]
    for j in range(len(shared)):
        individual[j] = 0.0 if shared[j] else chosen[j]
    _least_squares(path, individual, products, columns, b)
    _residuals(unfitted, t, path, columns, b)
    for j in range(len(shared)):
        clear(sums)
        for i in range(len(clusters)):
            sums[clusters[i]] += x[i, j] * (unfitted[i] if shared[j] else e[i])
        psi[j] = dot(sums, sums)
