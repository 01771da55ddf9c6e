"""Turn columns of covariates into a numeric matrix, losing no row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .arguments import Floats, Integers, listing
from .columns import YES_NO, as_strings, column, numbers, parse_numbers
from .labels import MISSING, labels_of

# With the copies that a regression makes, these fit in 4 GB.
MAX_COLUMNS, MAX_CELLS = 5_000, 50_000_000
# An indicator of fewer rows fits them exactly, which waives its own lasso penalty.
FEWEST_FOR_A_CANDIDATE = 3
MANY_LEVELS = 20  # with more, a category is quicker to fit as codes than as indicators
DRESSED_NUMBER = r"[-+$€£ ]*\d[\d., ]*[%$€£]?"  # such as 1,200 or 5%: an amount, not a label


class Category(NamedTuple):
    """A category that is kept as codes, from 0."""

    name: str
    codes: Integers


@dataclass(frozen=True)
class Controls:
    """Standardised covariates, with one *row* of `x` for each; a constant is a row of zeros."""

    x: Floats
    names: list[str]
    is_level: Any  # for each, whether it is one of a category's several indicators
    notes: list[str]
    category: Category | None = None  # one more covariate, which is not in `x`

    @property
    def terms(self) -> int:
        """How many slopes they need."""
        return len(self.x) + (int(self.category.codes.max()) if self.category else 0)

    def __getitem__(self, keep: Any) -> "Controls":
        names = list(compress(self.names, keep))
        return replace(self, x=self.x[keep], names=names, is_level=self.is_level[keep])

    def __add__(self, other: "Controls") -> "Controls":
        x = np.vstack([self.x, other.x]) if len(self.x) else other.x
        is_level = np.append(self.is_level, other.is_level)
        return Controls(x, self.names + other.names, is_level, self.notes + other.notes)


class _Column(NamedTuple):
    """One covariate: as numbers or, for a category, as codes and those that get an indicator."""

    names: list[str]
    values: Any
    levels: Any = None
    note: str = ""


def encode_controls(
    data: pd.DataFrame,
    names: Sequence[Any],
    rows: Any = slice(None),
    *,
    candidates: bool = False,
    absorb: bool = False,
) -> Controls:
    """Expand text to indicators, and fill missing values with the mean plus an indicator.

    A regression leaves one level of a category out. The lasso's `candidates` have every level,
    or what it selects would depend on which one that was. With `absorb`, the category that has
    the most levels is kept as codes, if they are many.
    """
    rows = np.arange(len(data))[rows]
    names, n = list(dict.fromkeys(names)), len(rows)
    check_size(len(names), n)
    if not names:
        return Controls(np.empty((0, n)), [], np.empty(0, bool), [])
    if data.columns.is_unique and all(isinstance(name, str) and name in data for name in names):
        table = data.take([data.columns.get_loc(name) for name in names], axis=1)
    else:
        table = pd.concat([column(data, name, "controls") for name in names], axis=1)
    category = None
    if all(dtype.kind in "biuf" for dtype in table.dtypes.tolist()):
        x = table.to_numpy(dtype=float, na_value=np.nan).T.take(rows, axis=1)
        labels, is_level, notes = list(map(str, table.columns.tolist())), [False] * len(x), []
    else:
        parts = [read_control(values.iloc[rows], candidates) for _, values in table.items()]
        notes, most = [p.note for p in parts if p.note], np.argmax([len(p.names) for p in parts])
        if absorb and len(parts[most].names) >= MANY_LEVELS:
            category = Category(str(table.columns[most]), pd.factorize(parts.pop(most).values)[0])
        labels = [name for part in parts for name in part.names]
        check_size(len(labels), n)
        encoded = [p.values if p.levels is None else p.values == p.levels[:, None] for p in parts]
        x = np.vstack([np.empty((0, n)), *encoded])
        is_level = [len(part.names) > 1 for part in parts for _ in part.names]

    flags = []
    for j in np.flatnonzero(~np.isfinite(x).all(axis=1)):
        missing = np.isnan(numbers(pd.Series(x[j], name=labels[j]), "control"))
        x[j, missing] = 0 if missing.all() else x[j, ~missing].mean()
        note = f"{labels[j]!r}: {missing.sum():,} missing, filled with the mean"
        if candidates and missing.sum() < FEWEST_FOR_A_CANDIDATE:
            notes.append(f"{note}.")
        else:
            notes.append(f"{note} and flagged.")
            flags.append(missing)
            labels.append(f"{labels[j]} (missing)")
    if flags:
        check_size(len(labels), n)
        x = np.vstack([x, flags])
    levels = np.array(is_level + [False] * len(flags), bool)
    return Controls(standardise(x, out=x), labels, levels, notes, category)


def standardise(x: Floats, out: Floats | None = None) -> Floats:
    """Give each row mean 0 and variance 1."""
    # First, so that a constant becomes exact zeros, and no digits are lost to a large offset.
    z = np.subtract(x, x[..., :1].copy(), out=out)
    z -= z.mean(axis=-1, keepdims=True)
    sd = np.sqrt(np.vecdot(z, z) / z.shape[-1])
    z *= 1 / np.where(sd > 0, sd, 1)[..., None]
    return z


def check_size(columns: int, rows: int, most: int = MAX_COLUMNS) -> None:
    """Refuse more terms, or more cells, than the limit."""
    if columns > most or columns * rows > MAX_CELLS:
        raise ValueError(
            f"controls: {columns:,} columns of {rows:,} rows pass the limit of {most:,} "
            f"columns or {MAX_CELLS:,} cells. Use fewer, or pass design strata as blocks=."
        )


def read_control(values: pd.Series, candidates: bool) -> _Column:
    """Read one covariate as numbers or as a category, or refuse it if that is in doubt."""
    name = str(values.name)
    if values.dtype.kind in "mM":
        return _Column([name], ((values - values.min()) / pd.Timedelta(days=1)).to_numpy(float))
    if not isinstance(values.dtype, pd.CategoricalDtype):
        parsed, words = parse_numbers(values)
        if words:
            _refuse_doubtful_text(values, parsed, words)
        elif not _are_codes(values, parsed):
            return _Column([name], parsed)
    codes, labels, merged = labels_of(values)
    levels, counts = np.unique(codes, return_counts=True)
    kept = (levels != 0) | (candidates and len(levels) > 2)
    if candidates:
        kept &= np.minimum(counts, len(codes) - counts) >= FEWEST_FOR_A_CANDIDATE
    names = [
        f"{name} (missing)" if at == MISSING else f"{name}={labels[at]}" for at in levels[kept]
    ]
    missing = f", and one for {counts[0]:,} missing" if levels[0] == MISSING else ""
    note = " ".join([f"{name!r}: indicators for {len(labels):,} categories{missing}.", *merged])
    return _Column(names, codes, levels[kept], note)


def _are_codes(values: pd.Series, parsed: Floats) -> bool:
    """Whole numbers that recur, and are held as text, are labels: school "63" is not 63."""
    distinct = np.unique(parsed[~np.isnan(parsed)])
    is_text = pd.api.types.infer_dtype(values) == "string"
    return is_text and 2 < len(distinct) <= values.count() / 2 and not (distinct % 1).any()


def _refuse_doubtful_text(values: pd.Series, parsed: Floats, words: list[Any]) -> None:
    text = as_strings(values).str.strip().replace("", None)
    remedy = "If these really are categories, convert the column with .astype('category')."
    numerals = ~np.isnan(parsed) & ~text.str.lower().isin(YES_NO).to_numpy()
    numerals |= text.str.fullmatch(DRESSED_NUMBER, na=False).to_numpy(bool)
    if numerals.sum() >= text.count() / 2:
        raise ValueError(
            f"control {text.name!r} is mostly numbers but also has {listing(words)}. "
            f"Correct those values or set them to missing. {remedy}"
        )
    if text.nunique() > text.count() / 2:
        raise ValueError(
            f"control {text.name!r} has {text.nunique():,} different values in {text.count():,} "
            f"rows, like an identifier. Leave it out. {remedy}"
        )
