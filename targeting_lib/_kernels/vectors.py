"""Operations on vectors, in place, that are quick both in Python and compiled.

Numba's own versions of these allocate, and take seconds longer to compile.
"""

import math
from typing import Any

import numpy as np

from .compiler import Floats, Integers, compiled_as, step

LANES = 8  # numbers that a processor can add at once
TOGETHER = 4  # rows that are added in one pass, which spares writing each partial sum


def padded(length: int) -> int:
    """The length rounded up, so that a loop over it has no slow remainder."""
    return -(-length // LANES) * LANES


def zeros(*shape: int) -> Floats:
    """Zeros that start where a line of the processor's cache does, which halves a loop's time."""
    size = math.prod(shape)
    room = np.zeros(size + LANES)
    start = -room.ctypes.data // room.itemsize % LANES
    return room[start : start + size].reshape(shape)


@compiled_as(lambda count: range(count), inline="always")  # or the loop would not be vectorised
def every(count: int) -> Any:
    """Like `range`, but Python takes all the indices in one turn of the loop, as a slice."""
    return [slice(count)]


@compiled_as(lambda condition, a, b: a if condition else b)
def where(condition: Any, a: Any, b: Any) -> Any:
    """``a if condition else b``, for a loop over `every` index."""
    return np.where(condition, a, b)


def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled_as(_dot)
def dot(a: Floats, b: Floats) -> float:
    """The inner product."""
    return a @ b  # type: ignore[return-value]


@step
def add(out: Floats, weight: float, v: Floats) -> None:
    """Add a multiple of v."""
    for i in every(len(out)):
        out[i] += weight * v[i]


@step
def subtract(out: Floats, a: Floats, b: Floats) -> None:
    """Set to a - b."""
    for i in every(len(out)):
        out[i] = a[i] - b[i]


@step
def clear(out: Floats) -> None:
    """Set to zero."""
    for i in every(len(out)):
        out[i] = 0.0


def _first_greatest(v: Floats, within: float) -> int:
    greatest = 0.0
    for i in range(len(v)):
        greatest = v[i] if v[i] > greatest else greatest
    for i in range(len(v)):
        if v[i] >= greatest * (1 - within):
            return i
    return 0


@compiled_as(_first_greatest)
def first_greatest(v: Floats, within: float) -> int:
    """The first index at which v, which is not negative, comes `within` a share of its greatest."""
    return int(np.argmax(v >= v.max() * (1 - within)))


def _combine(out: Floats, weights: Floats, X: Floats) -> None:
    clear(out)
    for group in range(len(X) // TOGETHER):
        for j in range(len(out)):
            total = out[j]
            for i in range(TOGETHER):
                total += weights[group * TOGETHER + i] * X[group * TOGETHER + i, j]
            out[j] = total
    for i in range(len(X) // TOGETHER * TOGETHER, len(X)):
        add(out, weights[i], X[i])


@compiled_as(_combine)
def combine(out: Floats, weights: Floats, X: Floats) -> None:
    """Set to a weighted sum of the rows of X. Any further weights are ignored."""
    out[:] = weights[: len(X)] @ X


def _combine_squares(out: Floats, weights: Floats, X: Floats, means: Floats) -> None:
    clear(out)
    for group in range(len(X) // TOGETHER):
        for j in range(len(out)):
            total = out[j]
            for i in range(TOGETHER):
                gap = X[group * TOGETHER + i, j] - means[j]
                total += weights[group * TOGETHER + i] * gap * gap
            out[j] = total


@compiled_as(_combine_squares)
def combine_squares(out: Floats, weights: Floats, X: Floats, means: Floats) -> None:
    """The same for the squares of X less its `means`. The number of rows must be `padded`."""
    out[:] = weights @ (X - means) ** 2


def _take(out: Floats, table: Floats, rows: Integers) -> None:
    for i in range(len(rows)):
        row = table[rows[i]]
        for j in range(len(row)):
            out[i, j] = row[j]


@compiled_as(_take)
def take(out: Floats, table: Floats, rows: Integers) -> None:
    """Copy some rows of the table to the top of `out`."""
    out[: len(rows)] = table[rows]
