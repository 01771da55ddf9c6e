"""The robust variance of a'y, and its degrees of freedom.

HC2 is V = sum of a_i^2 e_i^2 / (1 - h_i). It and CR2 are one formula, for units g that are rows
or clusters:

    V = sum over g of (w_g' e_g)^2,   where w_g = (I - H_gg)^(-1/2) a_g.

Bell and McCaffrey (2002) match V to a chi-squared, as it would be with equal, normal errors:

    df = tr(B)^2 / |B|^2,   where B_gh = w_g' (I - H)_gh w_h.
"""

from typing import Any, NamedTuple

import numpy as np

from .._kernels.hat import diagonal_blocks, weighted_sums
from ..core.arguments import Floats, Integers, one_of
from .regression import Fit, gram
from .trial import Layout, sums_by

UNBIASED = 0.5  # the power of (I - H) at which V is unbiased when the errors are equal
FULL_LEVERAGE = 1 - 1e-7  # any nearer to 1, and rounding would swamp the degrees of freedom


class Kind(NamedTuple):
    """A kind of standard error."""

    power: float  # of (I - H), inverted
    scaled: bool = False  # whether V is multiplied by n / (n - K)
    textbook: bool = False  # whether to match other software: a plain t interval on n - K


KINDS = {
    "HC0": Kind(0.0, textbook=True),
    "HC1": Kind(0.0, scaled=True, textbook=True),
    "HC2": Kind(UNBIASED),
    "HC3": Kind(1.0),
    "CR2": Kind(UNBIASED),
}


class Variance(NamedTuple):
    """V and its degrees of freedom. V is NaN if a unit with leverage 1 carries weight."""

    value: Any
    df: Any
    terms: Floats  # w e, for each row


def choose_se(se: str | None, default: str, layout: Layout) -> str:
    """The kind of standard error: the one asked for, if the design allows it."""
    if len(layout.clusters):
        return one_of("With clusters, se", se or "CR2", ["CR2"])
    return one_of("se", se or default, [name for name in KINDS if name != "CR2"])


def robust_variance(fit: Fit, units: Integers, kind: Kind) -> Variance:
    """The variance in any design. With no `units`, each row is its own."""
    if not len(units) and not fit.absorbed:
        return variance_of_rows(fit, kind)
    if len(units) and kind.power:
        w, hidden = _adjust_units(fit, units, kind.power)
    else:
        units, h = np.arange(len(fit.a)), _leverage(fit)
        w, hidden = _adjust_rows(fit.a, h, kind.power)
    df = _bell_mccaffrey(sums_by(units, w**2), *weighted_sums(fit.basis, fit.absorbed, units, w))
    return Variance(_total(sums_by(units, w * fit.e), hidden, fit, kind), df, w * fit.e)


def variance_of_rows(fit: Fit, kind: Kind) -> Variance:
    """The variance when there are no blocks or clusters."""
    h = _leverage(fit)
    w, hidden = _adjust_rows(fit.a, h, kind.power)
    pairs, own, terms = gram(fit.basis * w[..., None, :]), w * w, w * fit.e
    df = _bell_mccaffrey(own, h * own, np.einsum("...jk,...jk", pairs, pairs))
    return Variance(_total(terms, hidden, fit, kind), df, terms)


def _leverage(fit: Fit) -> Floats:
    """h, the diagonal of H."""
    h = np.einsum("...ji,...ji->...i", fit.basis, fit.basis)
    return sum((values**2 for _, values in fit.absorbed), h)


def _total(scores: Floats, hidden: Any, fit: Fit, kind: Kind) -> Any:
    """V, from each unit's w'e. `hidden` is the squared weight on units that are fitted exactly."""
    V = np.vecdot(scores, scores)
    if kind.scaled:
        V = V * fit.a.shape[-1] / np.maximum(fit.spare, 1)
    shows_no_noise = (fit.spare < 1) | (hidden > (1 - FULL_LEVERAGE) * np.vecdot(fit.a, fit.a))
    return np.where(shows_no_noise, np.nan, V)


def _bell_mccaffrey(own: Floats, lengths: Floats, all_pairs: Any) -> Any:
    """B is diag(own) less a matrix with entries w_g' H_gh w_h.

    `lengths` is that matrix's diagonal, and `all_pairs` the sum of its squared entries.
    """
    diagonal = own - lengths
    size = np.vecdot(diagonal, diagonal) + np.maximum(all_pairs - np.vecdot(lengths, lengths), 0)
    return diagonal.sum(axis=-1) ** 2 / np.where(size > 0, size, np.nan)


def _stretch(h: Floats, power: float) -> Floats:
    """(1 - h)^-power, or 0 where the leverage h is 1."""
    is_full = h >= FULL_LEVERAGE
    room = 1 - h
    room[is_full] = 1
    return ~is_full / room**power


def _adjust_rows(a: Floats, h: Floats, power: float) -> tuple[Floats, Any]:
    """w, and the squared weight on rows with leverage 1."""
    if h.max() < FULL_LEVERAGE:
        return a / (1 - h) ** power, 0.0
    return a * _stretch(h, power), np.vecdot(a * (h >= FULL_LEVERAGE), a)


def _adjust_units(fit: Fit, units: Integers, power: float) -> tuple[Floats, float]:
    """The same for units of several rows, along each eigenvector of H_gg."""
    w, hidden = fit.a.copy(), 0.0
    for rows, h, directions in diagonal_blocks(fit.basis, fit.absorbed, units):
        along = np.einsum("gik,gi->gk", directions, w[rows])
        w[rows] += np.einsum("gik,gk->gi", directions, (_stretch(h, power) - 1) * along)
        hidden += np.sum(along[h >= FULL_LEVERAGE] ** 2)
    return w, hidden
