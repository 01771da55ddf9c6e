"""The lasso along a grid of falling penalties, on a whole sample or with each fold held out."""

import numpy as np

from .compiler import Floats, Integers, Kernel
from .kinks import ROUNDING, TINY, ZERO_BELOW, new_path, next_kink, read_off, start, turn
from .vectors import padded, subtract, zeros

CELLS_AT_ONCE = 1_000_000  # of the folds' Gram matrices: 8 MB


def _follow(
    gram: Floats,
    held_out: Floats,
    psi: Floats,
    penalties: Floats,
    solutions: Floats,
    products: Floats,
    path: Floats,
) -> None:
    """Fill in `solutions`, for each Gram matrix gram - held_out[fold] and each target t."""
    for fold in range(len(held_out)):
        for t in range(penalties.shape[1]):
            subtract(products, gram[t], held_out[fold, t])
            start(path, products)
            rounding = ROUNDING * np.sqrt(gram[t, t])
            j, kink = next_kink(path, psi, np.inf, rounding)
            for at in range(penalties.shape[2]):
                while kink > penalties[fold, t, at]:
                    subtract(products, gram[j], held_out[fold, j])
                    turn(path, j, products, psi[j])
                    j, kink = next_kink(path, psi, kink, rounding)
                read_off(solutions[fold, t, at], path, penalties[fold, t, at])


follow = Kernel(_follow, patience=1_500_000)  # microseconds, roughly


class Sample:
    """Some targets and controls, of moderate mean. Each control's loading is its deviation.

    They become the rows of one matrix z: the targets, a row of ones, the controls, and then zeros.
    Its columns are sorted by fold, and one whose fold is -1 is left out.
    """

    def __init__(self, x: Floats, targets: Floats, folds: Integers) -> None:
        self.ends = np.bincount(folds + 1).cumsum()
        order = np.argsort(folds.astype(np.int16), kind="stable")[self.ends[0] :]
        self.ends -= self.ends[0]
        self.n, self.ones = len(order), len(targets)
        self.controls = slice(self.ones + 1, self.ones + 1 + len(x))
        self.z = np.empty((padded(self.controls.stop), self.n))
        self.z[: self.ones] = targets[:, order]
        self.z[self.ones] = 1
        self.z[self.controls.stop :] = 0
        x.take(order, axis=1, out=self.z[self.controls], mode="clip")  # the default mode copies

        # The first folds' products are kept, which saves working them out twice.
        self.at_once = 1 + CELLS_AT_ONCE // len(self.z) ** 2
        self.first_grams = self._grams(0)
        rest = self.z[:, self.ends[len(self.first_grams)] :]
        self.gram = self.first_grams.sum(axis=0) + rest @ rest.T

        self.means = self.gram[self.ones] / self.n
        self.sd = np.sqrt(np.maximum(self.gram.diagonal() / self.n - self.means**2, 0))
        self.psi = np.where(self.sd**2 > TINY, self.sd, np.inf)  # an infinite loading bars a row
        self.psi[: self.ones], self.psi[self.ones] = np.inf, 0

    def largest_penalties(self) -> Floats:
        """For each target, the least lambda that selects nothing."""
        covariances = self.gram[: self.ones] / self.n - self.means[: self.ones, None] * self.means
        slopes = covariances[:, self.controls] / self.psi[self.controls]
        return 2 * np.abs(slopes).max(axis=1, initial=0)

    def coefficients(self, grids: Floats) -> tuple[Floats, Floats]:
        """The intercepts as [target, penalty], and the slopes as [target, penalty, control]."""
        (w,) = self._paths(zeros(1, *self.gram.shape), grids[None] * self.n / 2)
        b = np.where(np.abs(w) * self.sd > ZERO_BELOW * self.sd[: self.ones, None, None], w, 0)
        return self.means[: self.ones, None] - b @ self.means, b[..., self.controls]

    def held_out_errors(self, grids: Floats) -> Floats:
        """Mean squared errors as [fold, target, penalty], each from a lasso on the other folds."""
        sizes, targets = np.diff(self.ends), np.arange(self.ones)
        errors = np.empty((len(sizes), grids.size))
        for first in range(0, len(sizes), self.at_once):
            grams = self._grams(first) if first else self.first_grams
            kept = self.n - sizes[first : first + len(grams), None, None]
            weights = self._paths(grams, grids * kept / 2)
            weights[:, targets, :, targets] = -1  # so that w @ z is each prediction's miss
            rows = weights.reshape(len(grams), -1, len(self.z))
            for fold, (w, gram) in enumerate(zip(rows, grams, strict=True), first):
                if sizes[fold] > len(gram):
                    errors[fold] = np.vecdot(w, w @ gram)
                else:
                    misses = w @ self._fold(fold)
                    errors[fold] = np.vecdot(misses, misses)
        return errors.reshape(-1, *grids.shape) / sizes[:, None, None]

    def _fold(self, fold: int) -> Floats:
        return self.z[:, self.ends[fold] : self.ends[fold + 1]]

    def _grams(self, first: int) -> Floats:
        """z z' for each of a few folds."""
        grams = np.empty((min(self.at_once, len(self.ends) - 1 - first), len(self.z), len(self.z)))
        for fold, gram in enumerate(grams, first):
            np.matmul(self._fold(fold), self._fold(fold).T, out=gram)
        return grams

    def _paths(self, held_out: Floats, penalties: Floats) -> Floats:
        """Solutions as [fold, target, penalty, row of z]."""
        width = len(self.z)
        solutions, room = zeros(*penalties.shape, width), (zeros(width), new_path(width))
        kinks = len(held_out) * self.ones * min(width, 2 * self.n)
        work = 8 * penalties.size + kinks * (100 + width**2 // 200)
        follow(self.gram, held_out, self.psi, penalties, solutions, *room, work=work)
        return solutions
